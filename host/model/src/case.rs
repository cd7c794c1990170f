//! A program with all its inputs, and what comes of running it.

use mugo_isa::build::Program;
use mugo_isa::{BindingKind, Channel, Format};
use std::fmt;

/// The threads to run.
#[derive(Clone, Debug)]
pub enum Launch {
    /// This many groups along each axis.
    Groups([u32; 3]),
    /// A picture of this width and height.
    Grid(u32, u32),
    /// A pixel at each of these points.
    Points(Vec<[f32; 3]>),
}

impl Launch {
    /// What the extent ids read, unless the [`Case`] says otherwise.
    pub fn extent(&self) -> [u32; 3] {
        match self {
            Self::Groups(groups) => *groups,
            Self::Grid(width, height) => [*width, *height, 1],
            Self::Points(points) => [points.len() as u32, 1, 1],
        }
    }
}

/// How words make up an image.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Shape {
    pub width: u32,
    pub height: u32,
    pub format: Format,
}

/// What is bound to one slot. The default is nothing.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// Its contents before the run.
    pub words: Vec<u32>,
    /// Whether it is bound for writing.
    pub writable: bool,
    /// Its shape, if it is an image or an export target.
    pub shape: Option<Shape>,
}

impl Memory {
    /// What an export target holds where no pixel has written.
    pub const BACKGROUND: u32 = 0;

    /// A buffer that is bound read-only.
    pub fn read(words: Vec<u32>) -> Self {
        Self {
            words,
            ..Self::default()
        }
    }

    /// A buffer that is bound for writing.
    pub fn write(words: Vec<u32>) -> Self {
        Self {
            writable: true,
            ..Self::read(words)
        }
    }

    /// An export target. In a draw it must have the size of the whole picture.
    pub fn target(width: u32, height: u32, format: Format) -> Self {
        let words = (width * height) as usize * format.words();
        Self {
            shape: Some(Shape {
                width,
                height,
                format,
            }),
            ..Self::write(vec![Self::BACKGROUND; words])
        }
    }
}

/// Everything that decides a result.
#[derive(Clone)]
pub struct Case {
    /// The program.
    pub program: Program,
    /// Its threads.
    pub launch: Launch,
    /// For points: the picture that they lie in, which the extent ids then read.
    pub extent: Option<[u32; 3]>,
    /// What is bound, in the order of the program's bindings.
    pub memories: Vec<Memory>,
    /// Start values for channels.
    pub presets: Vec<(Channel, u32)>,
    /// The limit on one wave's loop passes and calls.
    pub fuel: u32,
}

impl Case {
    /// A case with nothing bound, and enough fuel for any test that is meant to end.
    pub fn new(program: Program, launch: Launch) -> Self {
        Self {
            memories: vec![Memory::default(); program.bindings.len()],
            program,
            launch,
            extent: None,
            presets: Vec::new(),
            fuel: 10_000,
        }
    }

    /// The program's file.
    pub fn file(&self) -> Vec<u8> {
        self.program.to_file().expect("the program has an encoding")
    }

    /// Whether this slot gets its pixels a tile at a time.
    pub fn is_tiled(&self, slot: usize) -> bool {
        matches!(self.program.bindings[slot].kind, BindingKind::Export(_))
            && !matches!(self.launch, Launch::Groups(_))
    }
}

/// The listing and the inputs, for whoever has to debug a failure.
impl fmt::Debug for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 96;
        match mugo_isa::text::disassemble(&self.file()) {
            Ok(listing) => writeln!(f, "\n{listing}")?,
            Err(error) => writeln!(f, "\n{error}\n{:?}", self.program)?,
        }
        writeln!(f, "{:?}, fuel {}", self.launch, self.fuel)?;
        for (channel, bits) in &self.presets {
            writeln!(f, "preset {channel} = {bits:#010x}")?;
        }
        for (slot, memory) in self.memories.iter().enumerate() {
            let (words, shape) = (&memory.words, memory.shape);
            let access = if memory.writable { "write" } else { "read" };
            write!(f, "slot {slot}: {access}, {} words, {shape:?}", words.len())?;
            if words.iter().any(|&word| word != 0) {
                write!(f, ", from {:x?}", &words[..words.len().min(SHOWN)])?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

/// All that a caller can see of a finished job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// The contents of each slot.
    pub memories: Vec<Vec<u32>>,
    /// The channels that are live on exit, as the first thread left them.
    pub probes: Vec<(Channel, u32)>,
}

/// The job was stopped, and has no output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutOfFuel;

/// How a job ends.
pub type Outcome = Result<Output, OutOfFuel>;
