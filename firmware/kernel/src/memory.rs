//! The layout of a job's memory.
//!
//! ```text
//! until the load:  | free, for the plan                              | program |
//! after it:        | plan | part | part | ... | free, for the arena            |
//! ```

use mugo_isa::{Format, limits};
use mugo_link::message::Area;

use crate::error::Error;

/// Every slot, the presets and the probes.
const MAX_PARTS: usize = limits::BINDINGS + 2;

/// A stretch of memory that the PC has asked for.
#[derive(Clone, Copy)]
pub struct Part {
    pub area: Area,
    pub words: u32,
    pub writable: bool,
    /// Whether it is cleared between tiles.
    pub holds_tile: bool,
    /// Width, height and format, if it holds texels.
    pub image: Option<(u16, u16, Format)>,
}

impl Part {
    /// Words with no shape.
    pub fn plain(area: Area, words: u32) -> Self {
        Self {
            area,
            words,
            writable: false,
            holds_tile: false,
            image: None,
        }
    }
}

/// The memory of a loaded job, in pieces that can be borrowed at once.
pub struct Pieces<'a, P> {
    pub plan: &'a [u32],
    /// Yields each [`Part`] with its words.
    pub parts: P,
    pub arena: &'a mut [u32],
}

/// The words that a board has for jobs, and what lies where.
pub struct Memory<'m> {
    words: &'m mut [u32],
    program_bytes: usize,
    plan_words: usize,
    parts: heapless::Vec<Part, MAX_PARTS>,
}

/// A count of words in bytes, as the link states it.
pub fn bytes(words: usize) -> u32 {
    u32::try_from(words.saturating_mul(4)).unwrap_or(u32::MAX)
}

impl<'m> Memory<'m> {
    pub fn new(words: &'m mut [u32]) -> Self {
        Self {
            words,
            program_bytes: 0,
            plan_words: 0,
            parts: heapless::Vec::new(),
        }
    }

    pub fn total_bytes(&self) -> u32 {
        bytes(self.words.len())
    }

    pub fn free_bytes(&self) -> u32 {
        bytes(self.free_words())
    }

    fn free_words(&self) -> usize {
        self.program_start() - self.parts_end()
    }

    fn program_start(&self) -> usize {
        self.words.len() - self.program_bytes.div_ceil(4)
    }

    fn parts_end(&self) -> usize {
        self.plan_words
            + self
                .parts
                .iter()
                .map(|part| part.words as usize)
                .sum::<usize>()
    }

    /// Fails unless this many words are free.
    pub fn check_room(&self, what: &'static str, words: usize) -> Result<(), Error> {
        if words <= self.free_words() {
            return Ok(());
        }
        Err(Error::OutOfMemory {
            what,
            needed_bytes: words as u64 * 4,
            free_bytes: self.free_bytes(),
        })
    }

    /// Frees everything, and makes room for a program file.
    pub fn begin(&mut self, program_bytes: usize) -> Result<(), Error> {
        (self.program_bytes, self.plan_words) = (0, 0);
        self.parts.clear();
        self.check_room("the program", program_bytes.div_ceil(4))?;
        self.program_bytes = program_bytes;
        let start = self.program_start();
        self.words[start..].fill(0);
        Ok(())
    }

    /// The program file, and the room for its plan.
    pub fn program(&mut self) -> (&[u8], &mut [u32]) {
        let start = self.program_start();
        let (room, program) = self.words.split_at_mut(start);
        (&bytemuck::cast_slice(program)[..self.program_bytes], room)
    }

    /// Keeps the plan that has been written, and frees the program file.
    pub fn keep_plan(&mut self, words: usize) {
        (self.program_bytes, self.plan_words) = (0, words);
    }

    /// Adds a part, filled with zeros.
    pub fn add(&mut self, part: Part) -> Result<(), Error> {
        self.check_room("a buffer or image", part.words as usize)?;
        let start = self.parts_end();
        if self.parts.iter().any(|other| other.area == part.area) || self.parts.push(part).is_err()
        {
            return Err(Error::BadRequest("the area has its memory already"));
        }
        self.words[start..][..part.words as usize].fill(0);
        Ok(())
    }

    pub fn pieces(&mut self) -> Pieces<'_, impl Iterator<Item = (Part, &mut [u32])>> {
        let end = self.parts_end();
        let (used, arena) = self.words.split_at_mut(end);
        let (plan, mut rest) = used.split_at_mut(self.plan_words);
        let parts = self
            .parts
            .iter()
            .map_while(move |&part| Some((part, rest.split_off_mut(..part.words as usize)?)));
        Pieces { plan, parts, arena }
    }

    /// The words of a part.
    pub fn part(&mut self, area: Area) -> Option<&mut [u32]> {
        self.pieces()
            .parts
            .find_map(|(part, words)| (part.area == area).then_some(words))
    }

    /// `len` bytes of an area, from `offset` on.
    pub fn range(&mut self, area: Area, offset: u32, len: usize) -> Result<&mut [u8], Error> {
        let all: &mut [u8] = if area == Area::Program {
            let start = self.program_start();
            &mut bytemuck::cast_slice_mut(&mut self.words[start..])[..self.program_bytes]
        } else {
            bytemuck::cast_slice_mut(self.part(area).unwrap_or_default())
        };
        all.get_mut(offset as usize..)
            .and_then(|rest| rest.get_mut(..len))
            .ok_or(Error::BadRequest("the bytes are outside the area"))
    }
}
