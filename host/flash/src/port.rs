//! Boards on serial ports: finding them, and asking one to enter its boot loader.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

use mugo_link::message::{Notice, Reply, Request};
use mugo_link::{Client, Timing};
use serialport::{SerialPort, SerialPortInfo, SerialPortType};

use crate::Error;

/// Long enough for a board to finish an erase.
const TIMING: Timing = Timing {
    retry: Duration::from_millis(250),
    patience: Duration::from_secs(5),
};

/// What has the USB side of a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usb {
    /// mugo's firmware, or anything else with pid.codes' id for tests.
    Mugo,
    /// The USB serial/JTAG controller in an Espressif chip.
    Espressif,
    /// The debug probe on a micro:bit, or on another maker's board.
    DapLink,
}

/// The serial ports whose USB ids are those of a board that mugo runs on. None is opened.
pub fn ports() -> Vec<String> {
    usb_ports().into_iter().map(|(path, _)| path).collect()
}

pub fn usb_ports() -> Vec<(String, Usb)> {
    let ports = serialport::available_ports().unwrap_or_default();
    let mut ports: Vec<_> = ports.into_iter().filter_map(recognise).collect();
    ports.sort_by(|a, b| a.0.cmp(&b.0));
    ports
}

fn recognise(port: SerialPortInfo) -> Option<(String, Usb)> {
    let SerialPortType::UsbPort(usb) = port.port_type else {
        return None;
    };
    let usb = match (usb.vid, usb.pid) {
        (0x1209, 0x0001) => Usb::Mugo,
        (0x303a, 0x1001) => Usb::Espressif,
        (0x0d28, 0x0204) => Usb::DapLink,
        _ => return None,
    };
    // macOS lists each port twice, and this twin waits for a carrier.
    (!port.port_name.starts_with("/dev/tty.")).then_some((port.port_name, usb))
}

/// A board that runs mugo, and has answered.
pub struct Running {
    pub port: String,
    pub board: String,
    client: Client<Line>,
}

impl Running {
    pub fn open(port: &str) -> Result<Self, Error> {
        let serial = serialport::new(port, 115_200).dtr_on_open(true).open();
        let line = Line {
            serial: serial.map_err(|cause| failed(port, cause))?,
            opened: Instant::now(),
        };
        let mut client = Client::new(line, TIMING, RandomState::new().hash_one(()) as u16);
        let board = match client.call(&Request::Hello) {
            Ok(Ok(Reply::Hello(hello))) => hello.board.to_owned(),
            Ok(_) => return Err(failed(port, "it does not say which board it is")),
            Err(cause) => return Err(failed(port, cause)),
        };
        Ok(Self {
            port: port.into(),
            board,
            client,
        })
    }

    pub fn enter_boot_loader(mut self) -> Result<(), Error> {
        let request = Request::Restart {
            to_boot_loader: true,
        };
        match self.client.call(&request) {
            Ok(Err(refusal)) => Err(failed(&self.port, refusal.text.escape_debug())),
            // The port may vanish before the answer arrives. The boot loader is the proof.
            Ok(Ok(_)) | Err(_) => Ok(()),
        }
    }
}

fn failed(port: &str, problem: impl ToString) -> Error {
    Error::Port {
        port: port.into(),
        problem: problem.to_string(),
    }
}

struct Line {
    serial: Box<dyn SerialPort>,
    opened: Instant,
}

impl mugo_link::Port for Line {
    type Error = io::Error;

    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.serial.set_timeout(TIMING.patience)?;
        self.serial.write_all(bytes)
    }

    fn receive(&mut self, timeout: Duration) -> io::Result<Option<u8>> {
        let mut byte = [0];
        self.serial.set_timeout(timeout)?;
        match self.serial.read_exact(&mut byte) {
            Err(error) if error.kind() == ErrorKind::TimedOut => Ok(None),
            outcome => outcome.map(|()| Some(byte[0])),
        }
    }

    fn now(&self) -> Duration {
        self.opened.elapsed()
    }

    fn notice(&mut self, _: Notice) {}
}

#[cfg(test)]
mod tests {
    use serialport::UsbPortInfo;

    use super::*;

    #[test]
    fn a_board_is_listed_once_and_a_modem_never() {
        let usb = |name: &str, vid, pid| {
            recognise(SerialPortInfo {
                port_name: name.into(),
                port_type: SerialPortType::UsbPort(UsbPortInfo {
                    vid,
                    pid,
                    serial_number: None,
                    manufacturer: None,
                    product: None,
                }),
            })
        };
        let found = Some(("/dev/cu.usbmodem1".into(), Usb::Espressif));
        assert_eq!(usb("/dev/cu.usbmodem1", 0x303a, 0x1001), found);
        assert_eq!(usb("/dev/tty.usbmodem1", 0x303a, 0x1001), None);
        assert_eq!(usb("/dev/ttyACM0", 0x12d1, 0x1001), None);
    }
}
