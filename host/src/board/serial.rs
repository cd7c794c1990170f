//! A board on a serial port.

use std::io;
use std::path::Path;
use std::time::Duration;

use serialport::{ErrorKind, SerialPort};

use super::Error;
use super::wire::Transport;

const BAUD: u32 = 115_200;

/// How long a write may block, on a port whose other end has stopped reading.
const WRITE_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) struct Serial {
    port: Box<dyn SerialPort>,
    path: String,
}

impl Serial {
    pub fn open(path: &str) -> Result<Self, Error> {
        // Windows takes its ports for files.
        if cfg!(unix)
            && let Ok(about) = Path::new(path).metadata()
            && (about.is_file() || about.is_dir())
        {
            let what = if about.is_dir() { "folder" } else { "file" };
            let cause = io::Error::other(format!("it is a {what}, not a port"));
            let path = path.into();
            return Err(Error::Serial { path, cause });
        }
        // Some USB devices send nothing until DTR is set. An ESP32 resets when RTS is set while DTR
        // is not, so DTR is only ever raised, and RTS is left alone.
        let port = serialport::new(path, BAUD).dtr_on_open(true).open();
        let path = path.to_owned();
        match port {
            Ok(port) => Ok(Self { port, path }),
            Err(cause) => Err(Error::Serial {
                path,
                cause: with_advice(cause),
            }),
        }
    }

    fn with_timeout<T>(
        &mut self,
        timeout: Duration,
        action: impl FnOnce(&mut dyn SerialPort) -> io::Result<T>,
    ) -> Result<T, Error> {
        let timed = self.port.set_timeout(timeout).map_err(io::Error::from);
        timed
            .and_then(|()| action(&mut *self.port))
            .map_err(|cause| Error::Serial {
                path: self.path.clone(),
                cause,
            })
    }
}

fn with_advice(error: serialport::Error) -> io::Error {
    let advice = match error.kind() {
        ErrorKind::NoDevice if cfg!(unix) => "is `mugo live` or a serial monitor using it?",
        ErrorKind::Io(io::ErrorKind::PermissionDenied) if cfg!(target_os = "linux") => {
            "join the group that owns it, usually `dialout`"
        }
        ErrorKind::NoDevice | ErrorKind::Io(io::ErrorKind::NotFound) => {
            "is the board plugged in? With no --on, `mugo ps` looks for it"
        }
        _ => return error.into(),
    };
    let text = format!("{error}; {advice}");
    io::Error::new(io::Error::from(error).kind(), text)
}

impl Transport for Serial {
    fn send(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.with_timeout(WRITE_TIMEOUT, |port| port.write_all(bytes))
    }

    fn receive(&mut self, timeout: Duration) -> Result<Vec<u8>, Error> {
        use io::ErrorKind::{Interrupted, TimedOut};
        let mut bytes = [0; 1024];
        let count = self.with_timeout(timeout, |port| match port.read(&mut bytes) {
            Err(error) if matches!(error.kind(), TimedOut | Interrupted) => Ok(0),
            outcome => outcome,
        })?;
        Ok(bytes[..count].to_vec())
    }
}
