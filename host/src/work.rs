//! One run of a program and its results, in the same terms for every target.

use crate::{Error, graph, limit};
use mugo_isa::{BindingKind, Channel, Format, Program};

/// Everything that one run needs. Running it leaves it as it is, so it can be run again.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Work {
    /// The program file.
    pub program: Vec<u8>,
    /// Which threads run.
    pub launch: Launch,
    /// For a draw on the PC: the bits of x, y and z of the only points at which it runs. Its
    /// pictures are then one row, with a texel for each.
    pub points: Option<Vec<[u32; 3]>>,
    /// What is bound, in the order of the program's bindings. Any beyond the end are empty.
    pub slots: Vec<Slot>,
    /// Start values for every lane.
    pub presets: Vec<(Channel, u32)>,
    /// The channels whose final values are wanted, each with the value to report if it is not
    /// live on exit.
    pub probes: Vec<(Channel, u32)>,
    /// The limit on one wave's loop passes and calls, if not the default.
    pub fuel: Option<u32>,
    /// On a board, the cycles in a slice, if it is to be shorter than the board's own. That never
    /// changes a result.
    pub slice: Option<u32>,
    /// Whether it is a later frame of the work that a [`Device`](crate::Device) ran last. A graph
    /// then goes on from what that has left in its memory, and in whatever else it can write.
    pub follows: bool,
}

impl Work {
    /// A run with nothing bound, preset or probed.
    pub fn new(program: impl Into<Vec<u8>>, launch: Launch) -> Self {
        Self {
            program: program.into(),
            launch,
            points: None,
            slots: Vec::new(),
            presets: Vec::new(),
            probes: Vec::new(),
            fuel: None,
            slice: None,
            follows: false,
        }
    }

    /// Whether it goes on from the memory of a graph's earlier frame.
    pub(crate) fn goes_on_from(&self, earlier: &Self) -> bool {
        // A frame changes only the first slot, which holds the uniforms.
        let words = |work: &Self| match work.slots.first() {
            Some(Slot::Memory(memory)) => memory.contents.words(),
            _ => 0,
        };
        self.follows
            && (self.launch, &self.program) == (earlier.launch, &earlier.program)
            && self.slots.get(1..) == earlier.slots.get(1..)
            && words(self) == words(earlier)
    }

    /// The shape of one of its slots, if that holds texels.
    pub(crate) fn shape(&self, slot: &Slot) -> Option<Shape> {
        match (slot, self.launch) {
            (Slot::Memory(memory), _) => memory.image,
            (&Slot::Picture(format), Launch::Draw { width, height }) => {
                let row = self.points.as_ref().map(|points| [points.len() as u32, 1]);
                let [width, height] = row.unwrap_or([width, height]);
                Some(Shape {
                    width,
                    height,
                    format,
                })
            }
            _ => None,
        }
    }

    /// Refuses what is too large or does not fit together, in the same words for every target.
    pub(crate) fn check(&self) -> Result<(), Error> {
        match self.launch {
            Launch::Dispatch(groups) => limit::check_groups(groups)?,
            Launch::Draw { width, height } => limit::check_sides(width.into(), height.into())?,
        }
        let drawn = matches!(self.launch, Launch::Draw { .. });
        let mut bindings = Program::parse(&self.program)?.bindings();
        for (index, slot) in self.slots.iter().enumerate() {
            let image_words = self.shape(slot).map_or(Ok(0), Shape::checked_words)?;
            let kind = bindings.next().map(|binding| binding.kind());
            let tiled = drawn && matches!(kind, Some(BindingKind::Export(_)));
            let problem = match slot {
                Slot::Empty => continue,
                _ if kind.is_none() => "has no binding in the program",
                Slot::Picture(_) if tiled => continue,
                Slot::Picture(_) => "is a picture, which only an export of a draw can be",
                Slot::Memory(_) if tiled => "is an export of a draw, so it must be a picture",
                Slot::Memory(memory) if memory.contents.words() < image_words => {
                    "has fewer words than its shape takes"
                }
                Slot::Memory(memory) => {
                    limit::check_words(memory.contents.words())?;
                    continue;
                }
            };
            return Err(Error::BadSlot {
                slot: index,
                problem,
            });
        }
        Ok(())
    }
}

/// Which threads run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Launch {
    /// This many groups of a compute program, in x, y and z.
    Dispatch([u32; 3]),
    /// A pixel program, over a picture.
    Draw {
        /// Pixels in a row.
        width: u32,
        /// Rows.
        height: u32,
    },
}

/// What is bound to one of a program's bindings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Slot {
    /// Nothing: reads give zero and writes are dropped.
    #[default]
    Empty,
    /// Words that the target holds all at once. Not for the exports of a draw.
    Memory(Memory),
    /// Only for the exports of a draw: an image of the draw's size, which starts as zeros and is
    /// read back. A board holds just one tile of it at a time.
    Picture(Format),
}

impl Slot {
    /// Whether the [`Outcome`] holds its final words.
    pub(crate) fn is_read_back(&self) -> bool {
        match self {
            Self::Empty => false,
            Self::Memory(memory) => memory.read_back,
            Self::Picture(_) => true,
        }
    }
}

/// A constant buffer, a buffer or an image.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// What it starts with.
    pub contents: Contents,
    /// Its shape, if it holds texels.
    pub image: Option<Shape>,
    /// Whether the program's writes reach it.
    pub writable: bool,
    /// Whether the [`Outcome`] holds its final words.
    pub read_back: bool,
}

impl Memory {
    /// Memory that the program can only read.
    pub fn input(contents: Contents) -> Self {
        Self {
            contents,
            image: None,
            writable: false,
            read_back: false,
        }
    }

    /// Memory that the program can also write, and that is read back.
    pub fn output(contents: Contents) -> Self {
        Self {
            writable: true,
            read_back: true,
            ..Self::input(contents)
        }
    }

    /// The same memory, as an image.
    #[must_use]
    pub fn image(self, shape: Shape) -> Self {
        Self {
            image: Some(shape),
            ..self
        }
    }
}

impl From<Memory> for Slot {
    fn from(memory: Memory) -> Self {
        Self::Memory(memory)
    }
}

/// What memory starts with.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Contents {
    /// These words.
    Words(Vec<u32>),
    /// This many words of zero, which a board makes for itself.
    Zeros(usize),
}

impl Contents {
    /// How many words there are.
    pub fn words(&self) -> usize {
        match self {
            Self::Words(words) => words.len(),
            Self::Zeros(count) => *count,
        }
    }

    /// A copy of the words.
    pub fn to_vec(&self) -> Vec<u32> {
        match self {
            Self::Words(words) => words.clone(),
            Self::Zeros(count) => vec![0; *count],
        }
    }
}

/// The size and format of an image, whose rows follow one another from the top with no gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// Texels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// How a texel is stored.
    pub format: Format,
}

impl Shape {
    /// How many words the image takes.
    pub fn words(self) -> usize {
        (self.width as usize)
            .saturating_mul(self.height as usize)
            .saturating_mul(self.format.words())
    }

    /// The same, if the image is within the limits.
    pub(crate) fn checked_words(self) -> Result<usize, Error> {
        limit::check_sides(self.width.into(), self.height.into())?;
        limit::check_words(self.words())?;
        Ok(self.words())
    }
}

/// The results of a [`Work`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// For each of the work's slots, its final words if it is read back.
    pub slots: Vec<Option<Vec<u32>>>,
    /// For each of the work's probes, the value that the first thread left.
    pub probes: Vec<u32>,
    /// The cycles that the run took, if the target was asked to count them.
    pub cycles: Option<u64>,
    /// For a graph on the PC: the name of each node, with its records, switches and stalls.
    pub nodes: Vec<(String, graph::Counts)>,
}

/// Presets or probes, as the VM takes them.
pub(crate) fn pairs(list: &[(Channel, u32)]) -> Vec<[u32; 2]> {
    let pair = |&(channel, value): &(Channel, u32)| [channel.index() as u32, value];
    list.iter().map(pair).collect()
}
