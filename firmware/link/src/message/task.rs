//! What is said about tasks and the store.

use serde::{Deserialize, Serialize};

use crate::Hash;

/// A task's number. A board counts them from 1 at boot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TaskId(pub u32);

/// Where a blob goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Place {
    /// To RAM, as the recipe or playlist that is about to be played. It replaces the last draft,
    /// and keeps the blobs that it names from being swept out of the store.
    Draft,
    /// To RAM, as the draft's program, until it has been loaded. One that is in the store counts
    /// as held.
    Memory,
    /// To the store, for as long as a recipe, a task or the set-up names it.
    Store,
}

/// Something that can be read from a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Item {
    /// The stored recipes, counted from 0.
    Recipe(u32),
    /// A stored blob.
    Blob(Hash),
    /// A task's recipe, with its uniforms as they are now.
    TaskRecipe(TaskId),
    /// A slot that a task has in RAM. Its version counts the task's runs, and is odd during one.
    TaskSlot(TaskId, u8),
    /// The stored playlist.
    Playlist,
    /// The set-up that is in use, in the encoding of `mugo-lights`.
    Setup,
    /// The text of the last crash.
    Crash,
    /// The picture that the lights show, before any colour processing: a word of RGBA8 for each
    /// pixel or point. Its version is the frame's time, as the bits of an `f32`. Reading its start
    /// holds it for up to a quarter of a second, until its end has been read.
    Picture,
}

/// Some of an [`Item`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part<'a> {
    /// Parts belong together only if this is the same in all of them.
    pub version: u32,
    /// The length of the whole item.
    pub bytes: u32,
    /// As much as there is from the offset on, up to [`MAX_DATA`](crate::MAX_DATA).
    pub data: &'a [u8],
}

/// How a task is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Task<'a> {
    /// Its number.
    pub id: TaskId,
    /// The name in its recipe.
    pub name: &'a str,
    /// What it is doing.
    pub state: TaskState,
    /// Whether it computes in the background, and draws nothing.
    pub is_background: bool,
    /// Whether it is the fallback of the task with the same name.
    pub is_fallback: bool,
    /// Whether its plan is in flash.
    pub plan_in_flash: bool,
    /// The higher runs first.
    pub priority: u8,
    /// The frames or dispatches that it has finished. It stops counting at `u32::MAX`.
    pub runs: u32,
    /// How many of its frames were late.
    pub late_frames: u32,
    /// The processor time that its last run took.
    pub run_micros: u32,
    /// The RAM that it holds.
    pub memory_bytes: u32,
}

/// What a task is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum TaskState {
    /// Its plan is being made.
    #[default]
    Loading,
    /// It runs whenever it is due.
    Running,
    /// It waits for the task that it follows.
    Waiting,
    /// It is a fallback that is not needed, or a program whose fallback has taken over.
    Standby,
    /// Another task is taking over from it.
    Leaving,
    /// It was to run once, and has.
    Done,
    /// It has been stopped. [`Request::Check`](super::Request::Check) says why.
    Failed,
}

/// How a board is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Health {
    /// The time since it booted.
    pub uptime_micros: u64,
    /// The boots in a row, before this one, that ended within seconds.
    pub failed_boots: u8,
    /// Whether it has therefore started nothing from its store.
    pub safe_mode: bool,
    /// Whether it is working through its playlist.
    pub in_playlist: bool,
    /// The frames that it has shown, wrapping.
    pub frames: u32,
    /// The RAM that no task or job holds.
    pub free_bytes: u32,
    /// What the store holds.
    pub stored_bytes: u32,
    /// What the store can hold.
    pub store_bytes: u32,
}
