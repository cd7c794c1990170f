//! Reads and writes an emulated board's memory, through QEMU's gdb stub.

use std::fmt::Write as _;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Command;

use super::PATIENCE;
use super::socket::Socket;

/// The stub's packets hold 4,096 characters, and a byte takes two.
const PACKET_BYTES: usize = 2000;

/// Waits for the stub.
pub struct Invitation(Socket);

impl Invitation {
    /// Has the QEMU that `command` starts wait for a debugger before its first instruction.
    pub fn new(command: &mut Command) -> io::Result<Self> {
        let socket = Socket::new(command, "id=debugger")?;
        command.args(["-gdb", "chardev:debugger", "-S"]);
        Ok(Self(socket))
    }

    /// Waits for QEMU's call, as long as it `is_alive`.
    pub fn accept(self, is_alive: impl FnMut() -> bool) -> io::Result<Debugger> {
        let stream = self.0.accept(is_alive)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        Ok(Debugger(BufReader::new(stream)))
    }
}

/// A session with the stub. Memory can be reached only while the board is halted.
pub struct Debugger(BufReader<TcpStream>);

impl Debugger {
    pub fn halt(&mut self) -> io::Result<()> {
        self.0.get_mut().write_all(b"\x03")?;
        self.receive().map(drop)
    }

    pub fn resume(&mut self) -> io::Result<()> {
        self.send("c")
    }

    pub fn read(&mut self, address: u64, bytes: &mut [u8]) -> io::Result<()> {
        let addresses = (address..).step_by(PACKET_BYTES);
        for (address, chunk) in addresses.zip(bytes.chunks_mut(PACKET_BYTES)) {
            self.send(&format!("m{address:x},{:x}", chunk.len()))?;
            let digits = self.receive()?;
            for (byte, start) in chunk.iter_mut().zip((0..).step_by(2)) {
                let pair = digits.get(start..start + 2).unwrap_or_default();
                *byte = u8::from_str_radix(pair, 16).map_err(|_| refused(&digits))?;
            }
        }
        Ok(())
    }

    pub fn write(&mut self, address: u64, bytes: &[u8]) -> io::Result<()> {
        let addresses = (address..).step_by(PACKET_BYTES);
        for (address, chunk) in addresses.zip(bytes.chunks(PACKET_BYTES)) {
            let mut packet = format!("M{address:x},{:x}:", chunk.len());
            for byte in chunk {
                // Writing to a string cannot fail.
                let _ = write!(packet, "{byte:02x}");
            }
            self.send(&packet)?;
            match &*self.receive()? {
                "OK" => {}
                answer => return Err(refused(answer)),
            }
        }
        Ok(())
    }

    fn send(&mut self, packet: &str) -> io::Result<()> {
        let checksum = packet.bytes().fold(0, u8::wrapping_add);
        let framed = format!("${packet}#{checksum:02x}");
        self.0.get_mut().write_all(framed.as_bytes())
    }

    /// The next packet. TCP changes no byte, so its checksum is skipped.
    fn receive(&mut self) -> io::Result<String> {
        let mut packet = Vec::new();
        self.0.skip_until(b'$')?;
        self.0.read_until(b'#', &mut packet)?;
        self.0.read_exact(&mut [0; 2])?;
        self.0.get_mut().write_all(b"+")?;
        packet.pop();
        String::from_utf8(packet).map_err(io::Error::other)
    }
}

fn refused(answer: &str) -> io::Error {
    io::Error::other(format!("QEMU's gdb stub answered `{answer:.8}`"))
}
