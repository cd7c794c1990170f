//! A board on a serial port: the kernel in a thread, at the far end of a pseudo-terminal.

use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use mugo_host::board::{Connection, Error, Options};
use mugo_kernel::Kernel;
use serialport::{SerialPort, TTYPort};

use crate::assert_squares;

struct Terminal(TTYPort);

impl embedded_io::ErrorType for Terminal {
    type Error = io::Error;
}

impl embedded_io::ReadReady for Terminal {
    fn read_ready(&mut self) -> io::Result<bool> {
        Ok(self.0.bytes_to_read()? > 0)
    }
}

impl embedded_io::Read for Terminal {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.0.read(bytes)
    }
}

impl embedded_io::Write for Terminal {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl mugo_kernel::Board for Terminal {
    fn name(&self) -> &'static str {
        "terminal"
    }

    fn build_id(&self) -> &'static [u8] {
        &[0xab, 0xcd]
    }
}

/// Calls `test` with the path of a port that has a running board on it.
fn with_board(test: impl FnOnce(&str) + Send) {
    let (far, near) = TTYPort::pair().unwrap();
    let path = near.name().unwrap();
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            let mut memory = [0; 4096];
            let mut kernel = Kernel::new(Terminal(far), &mut memory);
            while !is_done.load(Ordering::Relaxed) {
                if !kernel.poll() {
                    thread::sleep(Duration::from_millis(1));
                }
            }
        });
        let outcome = scope.spawn(|| test(&path)).join();
        is_done.store(true, Ordering::Relaxed);
        outcome.unwrap();
    });
}

#[test]
fn a_board_on_a_serial_port_serves_one_connection_after_another() {
    with_board(|path| {
        for _ in 0..2 {
            assert_squares(&mut Connection::open_serial(path, &Options::default()).unwrap());
        }
    });
}

#[test]
fn the_log_of_an_unknown_build_is_not_decoded_with_another_table() {
    with_board(|path| {
        let mut options = Options::default();
        options.firmware = Some(crate::firmware());
        let (sender, lines) = mpsc::channel();
        Connection::open_serial(path, &options)
            .unwrap()
            .on_log(move |line| sender.send(line.text.clone()).unwrap());
        let lines: Vec<_> = lines.iter().collect();
        assert!(
            matches!(&lines[..], [line] if line.ends_with("build id, abcd")),
            "{lines:?}"
        );
    });
}

#[test]
fn a_port_that_does_not_exist_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ttyNone");
    let error = Connection::open_serial(path.to_str().unwrap(), &Options::default())
        .err()
        .unwrap();
    assert!(
        matches!(error, Error::Serial { .. }) && error.to_string().contains("ttyNone"),
        "{error}"
    );
}
