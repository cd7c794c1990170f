//! How an arena is divided.
//!
//! It holds GDS, LDS, the scalars as the prologue left them, and a *frame* for each resident wave.
//! Without barriers, waves run to their ends one after another, so there is one frame.

use super::{Field, Plan, Trait};

/// The words in each part of an arena, for one size of wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    /// GDS, LDS and the prologue's scalars.
    pub shared: [u32; 3],
    /// The state of a wave that waits at a barrier, its control stack, uniforms, rows and scratch.
    pub frame: [u32; 5],
    pub frames: u32,
}

impl Layout {
    /// Words of the state of a waiting wave.
    pub const WAITING_WORDS: u32 = 12;
    /// Words in an entry of the control stack.
    pub const ENTRY_WORDS: u32 = 4;

    pub fn new(plan: &Plan<'_>, lanes: u32) -> Self {
        let only_if = |what, words| if plan.has(what) { words } else { 0 };
        Self {
            shared: [
                plan.get(Field::GdsWords),
                plan.get(Field::LdsWords),
                only_if(Trait::StaleScalars, plan.get(Field::Scalars)),
            ],
            frame: [
                only_if(Trait::Barriers, Self::WAITING_WORDS),
                plan.get(Field::Depth) * Self::ENTRY_WORDS,
                plan.get(Field::Uniforms),
                plan.get(Field::Rows) * lanes,
                plan.get(Field::ScratchWords) * lanes,
            ],
            frames: only_if(Trait::Barriers, plan.group_threads().div_ceil(lanes.max(1))).max(1),
        }
    }

    /// The word at which a frame starts.
    #[inline(never)]
    pub fn frame_start(&self, frame: u32) -> usize {
        let ([a, b, c], [d, e, f, g, h]) = (self.shared, self.frame);
        (a + b + c) as usize + frame as usize * (d + e + f + g + h) as usize
    }

    pub fn words(&self) -> usize {
        self.frame_start(self.frames)
    }
}
