//! A character device of QEMU's that is a socket on this PC.

use std::io;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use super::PATIENCE;

/// QEMU calls here, so that it opens no port that others could use.
pub struct Socket(TcpListener);

impl Socket {
    /// Gives the QEMU that `command` starts a device with these options, its id among them.
    pub fn new(command: &mut Command, options: &str) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let port = listener.local_addr()?.port();
        let device = format!("socket,{options},host=127.0.0.1,port={port},nodelay=on");
        command.args(["-chardev", &device]);
        Ok(Self(listener))
    }

    /// Waits for QEMU's call, as long as it `is_alive`.
    pub fn accept(self, mut is_alive: impl FnMut() -> bool) -> io::Result<TcpStream> {
        let start = Instant::now();
        let stream = loop {
            match self.0.accept() {
                Ok((stream, _)) => break stream,
                Err(error) if error.kind() != io::ErrorKind::WouldBlock => return Err(error),
                Err(_) if is_alive() && start.elapsed() < PATIENCE => {
                    thread::sleep(Duration::from_millis(2));
                }
                Err(_) => return Err(io::ErrorKind::NotConnected.into()),
            }
        };
        stream.set_nonblocking(false)?;
        stream.set_nodelay(true)?;
        Ok(stream)
    }
}
