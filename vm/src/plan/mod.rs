//! A loaded program: plain words, with offsets and no pointers.
//!
//! In order, a plan holds
//!
//! 1. its [`Field`]s,
//! 2. for each binding, how many of its constants a frame keeps,
//! 3. a [`RegisterRow`] for each register channel that has a row,
//! 4. the first step of each function,
//! 5. the program's table,
//! 6. the [`Step`]s,
//! 7. where there is an engine, a bit for each word of those: does a step start here?
//! 8. its [`variants`], if it has any.

mod form;
pub(crate) mod kernels;
mod layout;
#[cfg_attr(not(feature = "matrix"), allow(dead_code))]
pub(crate) mod matrix;
mod safety;
mod step;
mod transfer;
mod variants;

pub(crate) use form::{Form, Kind, Second};
pub(crate) use kernels::{Code, Kernels};
pub(crate) use layout::Layout;
pub(crate) use matrix::Product;
pub(crate) use step::{Action, Count, Flow, INDICES, Input, Output, Row, Step, Uniform};
pub(crate) use transfer::{Transfer, image_input, space, space_code};
pub(crate) use variants::Body;

use crate::LoadError;
use crate::arch::{self, HAS_ENGINE};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use mugo_isa::limits;

/// The words at the start of a plan.
#[derive(Clone, Copy)]
pub(crate) enum Field {
    /// [`Field::MAGIC`].
    Magic,
    /// [`Trait`]s, a bit each.
    Traits,
    Lanes,
    GroupX,
    GroupY,
    GroupZ,
    /// Entries of the control stack.
    Depth,
    Scalars,
    Uniforms,
    Rows,
    ScratchWords,
    LdsWords,
    GdsWords,
    /// The first step of the main routine. The prologue starts at 0.
    Main,
    /// No register row from this one on needs a start value.
    Started,
    // The lengths of the parts that follow.
    Bindings,
    Registers,
    Functions,
    TableWords,
    StepWords,
}

impl Field {
    pub const COUNT: usize = Self::StepWords as usize + 1;
    /// Changes whenever the meaning of a plan's words does. A plan is a cache: it can always be
    /// made again from its program.
    pub const MAGIC: u32 = u32::from_le_bytes([b'p', b'l', arch::engine::LETTER, b'4']);

    /// The most that each field may be, from `Lanes` to `GdsWords`. With these no size overflows.
    const MOST: [u16; 11] = [
        limits::MAX_LANES as u16,
        limits::GROUP_THREADS as u16,
        limits::GROUP_THREADS as u16,
        limits::GROUP_THREADS as u16,
        limits::CONTROL_DEPTH as u16,
        256,
        INDICES as u16,
        INDICES as u16,
        (limits::SCRATCH_BYTES / 4) as u16,
        (limits::LDS_BYTES / 4) as u16,
        (limits::GDS_BYTES / 4) as u16,
    ];
}

/// Something that is true of a program, or not.
#[derive(Clone, Copy)]
pub(crate) enum Trait {
    Pixel,
    /// All waves of a group are resident.
    Barriers,
    /// Lanes without a pixel run on for the sake of derivatives.
    Helpers,
    /// Small groups share a wave.
    SharesWaves,
    Regroupable,
    /// Each wave needs the prologue's scalars afresh.
    StaleScalars,
    /// A wave has registers or memory that need a start value.
    Starts,
    Variants,
}

/// The part that a register channel's row plays when a wave starts and ends.
#[derive(Clone, Copy)]
pub(crate) struct RegisterRow(pub u32);

impl RegisterRow {
    /// It needs a start value.
    pub const STARTED: u32 = 1 << 16;
    pub const LIVE_IN: u32 = 1 << 17;
    pub const LIVE_OUT: u32 = 1 << 18;

    pub fn has(self, flag: u32) -> bool {
        self.0 & flag != 0
    }

    pub fn channel(self) -> usize {
        usize::from(self.0 as u16)
    }

    pub fn holds(self, channel: u32) -> bool {
        self.channel() == channel as usize
    }
}

/// A program as a list of operations on whole rows. It never changes, so it can lie in flash, and
/// any number of jobs can run it at once.
#[derive(Debug)]
pub struct Plan<'a> {
    words: &'a [u32],
    fields: &'a [u32; Field::COUNT],
    pub(crate) constants: &'a [u32],
    registers: &'a [u32],
    pub(crate) functions: &'a [u32],
    pub(crate) table: &'a [u32],
    steps: &'a [u32],
    starts: &'a [u32],
    variants: &'a [u32],
    /// If it has variants, the [`Body`] whose steps were last found safe.
    checked: AtomicUsize,
}

impl Clone for Plan<'_> {
    fn clone(&self) -> Self {
        let checked = self.checked.load(Relaxed).into();
        Self { checked, ..*self }
    }
}

impl<'a> Plan<'a> {
    /// The plan at the start of `words`, which came from [`Plan::words`] in this build of the VM.
    ///
    /// This checks every step, so keep the plan open where time counts. It finds the damage that
    /// would be unsafe, not all damage. In a plan with variants, the steps that a job has chosen
    /// are checked when it first runs them from here.
    #[inline(never)] // In line it takes more flash, even for one caller.
    pub fn open(words: &'a [u32]) -> Result<Self, LoadError> {
        Self::split(words)
            .filter(|plan| plan.has_variants() || plan.is_safe())
            .ok_or(LoadError::NotAPlan)
    }

    /// The words that the plan takes, to store and to [open](Plan::open) again.
    pub fn words(&self) -> &'a [u32] {
        self.words
    }

    /// The words of arena that a job needs, in waves of the size that the program states.
    pub fn arena_words(&self) -> usize {
        self.arena_words_for(self.get(Field::Lanes))
    }

    /// The fewest words of arena that a job can run in.
    pub fn min_arena_words(&self) -> usize {
        self.arena_words_for(*self.lane_counts().start())
    }

    /// The most words of arena that make a job faster on this target.
    pub fn max_arena_words(&self) -> usize {
        let lanes = *self.lane_counts().end();
        self.arena_words_for(lanes).max(self.arena_words())
    }

    /// The rows of one wave: its registers, and those that clauses borrow for short-lived values.
    pub fn rows(&self) -> usize {
        self.get(Field::Rows) as usize
    }

    /// Those of the [`rows`](Self::rows) that hold register channels.
    pub fn register_rows(&self) -> usize {
        self.registers.len()
    }

    /// Whether the program cannot tell how its pixels form waves, or in which order they run. Then
    /// a job narrows or widens its rows to suit its arena, and several jobs may share a picture.
    pub fn can_regroup(&self) -> bool {
        self.has(Trait::Regroupable)
    }

    /// The sizes of wave that a job may use.
    pub(crate) fn lane_counts(&self) -> core::ops::RangeInclusive<u32> {
        let stated = self.get(Field::Lanes);
        if self.can_regroup() {
            limits::MIN_LANES.into()..=arch::best_lanes(stated)
        } else {
            stated..=stated
        }
    }

    #[inline]
    pub(crate) fn get(&self, field: Field) -> u32 {
        self.fields[field as usize]
    }

    #[inline]
    pub(crate) fn has(&self, what: Trait) -> bool {
        self.get(Field::Traits) >> what as u32 & 1 == 1
    }

    pub(crate) fn group(&self) -> [u32; 3] {
        [
            self.get(Field::GroupX),
            self.get(Field::GroupY),
            self.get(Field::GroupZ),
        ]
    }

    pub(crate) fn group_threads(&self) -> u32 {
        let [x, y, z] = self.group();
        x * y * z
    }

    pub(crate) fn registers(&self) -> impl Iterator<Item = (Row, RegisterRow)> + use<'a> {
        let rows = (Row::FIRST_REGISTER.0..INDICES as u16).map(Row);
        rows.zip(self.registers.iter().copied().map(RegisterRow))
    }

    /// The steps. Each that a tuned engine runs has passed the checks of [`safety`], and the
    /// engine cannot run on beyond the last.
    #[inline]
    pub(crate) fn steps(&self) -> &'a [u32] {
        self.steps
    }

    /// Whether `pc` is the start of a step.
    #[inline(always)]
    pub(crate) fn starts_step(&self, pc: u32) -> bool {
        self.starts
            .get(pc as usize / 32)
            .is_some_and(|bits| bits >> (pc % 32) & 1 == 1)
    }

    /// The words of the bits that follow so many words of steps.
    pub(crate) fn start_words(step_words: usize) -> usize {
        if HAS_ENGINE {
            step_words.div_ceil(32)
        } else {
            0
        }
    }

    /// The plan at the start of `words`, with its fields checked but not its steps.
    fn split(words: &'a [u32]) -> Option<Self> {
        let (fields, mut rest) = words.split_first_chunk::<{ Field::COUNT }>()?;
        let mut parts = [&[][..]; 5];
        for (part, &length) in parts.iter_mut().zip(&fields[Field::Bindings as usize..]) {
            *part = rest.split_off(..length as usize)?;
        }
        let [constants, registers, functions, table, steps] = parts;
        let starts = rest.split_off(..Self::start_words(steps.len()))?;
        let mut plan = Self {
            words,
            fields,
            constants,
            registers,
            functions,
            table,
            steps,
            starts,
            variants: &[],
            checked: Body::NONE.0.into(),
        };
        if plan.has_variants() {
            plan.variants = variants::counted(&mut rest)?;
        }
        plan.words = words.get(..words.len() - rest.len())?;
        plan.has_sound_fields().then_some(plan)
    }

    fn is_safe(&self) -> bool {
        !HAS_ENGINE || self.steps_are_safe()
    }

    fn has_sound_fields(&self) -> bool {
        let mut sizes = self.fields[Field::Lanes as usize..]
            .iter()
            .zip(&Field::MOST);
        let lanes = self.get(Field::Lanes);
        self.get(Field::Magic) == Field::MAGIC
            && sizes.all(|(&size, &most)| size <= u32::from(most))
            && lanes >= u32::from(limits::MIN_LANES)
            && lanes.is_power_of_two()
            && (1..=limits::GROUP_THREADS).contains(&self.group_threads())
            && self.get(Field::Rows) > 0
    }
}
