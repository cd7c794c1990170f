//! The real kernel and the real client, joined by a wire in memory that can damage bytes.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::convert::Infallible;
use std::rc::Rc;
use std::time::Duration;

use fastrand::Rng;
use mugo_isa::text::{Options, assemble};
use mugo_kernel::{Board, Kernel};
use mugo_link::message::{Access, Area, Launch, Notice, Progress, Reason, Reply, Request, State};
use mugo_link::{Client, MAX_DATA, Port, Timing};

/// One direction of the wire.
type Line = Rc<RefCell<VecDeque<u8>>>;

#[derive(Clone, Default)]
pub struct Uart {
    rx: Line,
    tx: Line,
}

impl embedded_io::ErrorType for Uart {
    type Error = Infallible;
}

impl embedded_io::ReadReady for Uart {
    fn read_ready(&mut self) -> Result<bool, Infallible> {
        Ok(!self.rx.borrow().is_empty())
    }
}

impl embedded_io::Read for Uart {
    fn read(&mut self, bytes: &mut [u8]) -> Result<usize, Infallible> {
        bytes[0] = self
            .rx
            .borrow_mut()
            .pop_front()
            .expect("the kernel reads only when a byte is ready");
        Ok(1)
    }
}

impl embedded_io::Write for Uart {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        self.tx.borrow_mut().extend(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}

impl Board for Uart {
    fn name(&self) -> &'static str {
        "rig"
    }

    fn build_id(&self) -> &'static [u8] {
        &[1, 2, 3]
    }
}

/// The PC's end of the wire. Its clock is the number of turns that the kernel has had.
pub struct Wire {
    kernel: Kernel<'static, Uart>,
    uart: Uart,
    received: VecDeque<u8>,
    turns: u64,
    rng: Rng,
    /// One byte in this many is damaged, and one burst in four is lost or repeated whole.
    pub noise: Option<u32>,
    pub damaged: u32,
}

impl Wire {
    pub fn reboot(&mut self) {
        self.kernel = boot(&self.uart);
    }

    fn carry(&mut self, sent: &[u8]) -> Vec<u8> {
        let Some(noise) = self.noise.filter(|_| !sent.is_empty()) else {
            return sent.to_vec();
        };
        let copies = [0, 2, 1, 1, 1, 1, 1, 1][self.rng.usize(..8)];
        let mut arrived = Vec::new();
        for byte in sent.repeat(copies) {
            let fate = self.rng.u32(..3 * noise);
            self.damaged += u32::from(fate < 3);
            match fate {
                0 => {}
                1 => arrived.extend([byte, byte]),
                2 => arrived.push(byte ^ self.rng.u8(1..)),
                _ => arrived.push(byte),
            }
        }
        arrived
    }
}

impl Port for Wire {
    type Error = Infallible;

    fn send(&mut self, bytes: &[u8]) -> Result<(), Infallible> {
        let arrived = self.carry(bytes);
        self.uart.rx.borrow_mut().extend(arrived);
        Ok(())
    }

    fn receive(&mut self, _: Duration) -> Result<Option<u8>, Infallible> {
        if self.received.is_empty() {
            self.turns += 1;
            self.kernel.poll();
            let sent = Vec::from(self.uart.tx.take());
            self.received = self.carry(&sent).into();
        }
        Ok(self.received.pop_front())
    }

    fn now(&self) -> Duration {
        Duration::from_secs(self.turns)
    }

    fn notice(&mut self, _: Notice) {}
}

/// What the board has for jobs.
pub const MEMORY_BYTES: u32 = 8192;

fn boot(uart: &Uart) -> Kernel<'static, Uart> {
    // RAM holds anything at power-up.
    Kernel::new(
        uart.clone(),
        vec![0xdead_beef; MEMORY_BYTES as usize / 4].leak(),
    )
}

/// A refusal's reason and text.
pub type Refused = (Reason, String);

/// A PC in session with a board.
pub struct Rig(pub Client<Wire>);

impl Rig {
    pub fn new(seed: u64, noise: Option<u32>) -> Self {
        let uart = Uart::default();
        let mut rng = Rng::with_seed(seed);
        let sequence = rng.u16(..);
        let wire = Wire {
            kernel: boot(&uart),
            uart,
            received: VecDeque::new(),
            turns: 0,
            rng,
            noise,
            damaged: 0,
        };
        let timing = Timing {
            retry: Duration::from_secs(4),
            patience: Duration::from_secs(1000),
        };
        let mut rig = Self(Client::new(wire, timing, sequence));
        rig.call(Request::Hello).unwrap();
        rig
    }

    pub fn call(&mut self, request: Request) -> Result<Reply<'_>, Refused> {
        let answer = self.0.call(&request).expect("the board answers");
        answer.map_err(|refusal| (refusal.reason, refusal.text.to_owned()))
    }

    pub fn write(&mut self, area: Area, bytes: &[u8]) -> Result<(), Refused> {
        for (offset, data) in (0..).step_by(MAX_DATA).zip(bytes.chunks(MAX_DATA)) {
            self.call(Request::Write { area, offset, data })?;
        }
        Ok(())
    }

    pub fn read(&mut self, area: Area, words: u32) -> Result<Vec<u32>, Refused> {
        let mut all = Vec::new();
        for offset in (0..4 * words).step_by(MAX_DATA) {
            let bytes = (4 * words - offset).min(MAX_DATA as u32) as u16;
            let Reply::Data(data) = self.call(Request::Read {
                area,
                offset,
                bytes,
            })?
            else {
                panic!("no data")
            };
            all.extend(
                data.as_chunks()
                    .0
                    .iter()
                    .map(|&word| u32::from_le_bytes(word)),
            );
        }
        Ok(all)
    }

    pub fn load_file(&mut self, file: &[u8]) -> Result<(), Refused> {
        self.call(Request::Begin {
            program_bytes: file.len() as u32,
        })?;
        self.write(Area::Program, file)?;
        self.call(Request::Load).map(drop)
    }

    pub fn load(&mut self, listing: &str) -> Result<(), Refused> {
        self.load_file(&file(listing))
    }

    pub fn bind(&mut self, slot: u8, words: u32) -> Result<(), Refused> {
        self.call(Request::Bind {
            slot,
            words,
            access: Access::Write,
            image: None,
        })
        .map(drop)
    }

    pub fn dispatch(&mut self, groups: u32, fuel: Option<u32>) -> Result<(), Refused> {
        self.call(Request::Start {
            launch: Launch::Dispatch([groups, 1, 1]),
            fuel,
            slice: None,
        })
        .map(drop)
    }

    pub fn status(&mut self) -> Result<Progress, Refused> {
        let Reply::Progress(progress) = self.call(Request::Status)? else {
            panic!("no progress")
        };
        Ok(progress)
    }

    /// Waits until the job has paused or ended.
    pub fn finish(&mut self) -> Result<Progress, Refused> {
        loop {
            self.0.wait().expect("the wire never fails");
            let progress = self.status()?;
            if progress.state != State::Running {
                return Ok(progress);
            }
        }
    }
}

pub fn file(listing: &str) -> Vec<u8> {
    assemble(listing, &Options::default())
        .unwrap()
        .bytes()
        .to_vec()
}

pub fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}
