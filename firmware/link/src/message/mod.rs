//! What the two ends say to each other.
//!
//! # A job
//!
//! [`Begin`](Request::Begin), [`Write`](Request::Write) the program, [`Load`](Request::Load);
//! [`Bind`](Request::Bind) and write each slot; [`Start`](Request::Start); ask for the
//! [`Status`](Request::Status) until the job is done, and [`Read`](Request::Read) the results. A
//! picture pauses after each tile until [`Resume`](Request::Resume). A graph that is done can be
//! written to and started again, and then goes on from what its last frame has left.
//!
//! # A task
//!
//! [`Offer`](Request::Offer) a [`Recipe`](crate::recipe::Recipe) as the draft, and then each blob
//! that it names, sending the [`Chunk`](Request::Chunk)s of those that the board does not hold.
//! [`Play`](Request::Play) it; [`Check`](Request::Check) the task until it has run once; and
//! [`Keep`](Request::Keep) it. Only that last step changes what the board does after a restart.
//!
//! # Growth
//!
//! A variant is sent as its position and a struct as its fields in order, so both grow only at the
//! end. A board refuses a request that it does not know as [`Reason::UNSUPPORTED`], a PC skips an
//! unknown notice, and both ignore bytes after the fields they know. [`Hello::version`] tells a PC
//! what a board understands. A board fills in a reply that may grow from its `Default`.

mod task;

use serde::{Deserialize, Serialize};

use crate::Hash;
pub use task::{Health, Item, Part, Place, Task, TaskId, TaskState};

/// What the PC asks of a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Request<'a> {
    /// Opens a session. It drops the draft and any upload, and disturbs no job or task. Answered by
    /// [`Reply::Hello`].
    Hello,
    /// Abandons any job, and makes room for a program file.
    Begin {
        /// The length of the file.
        program_bytes: u32,
    },
    /// Copies bytes into an area.
    Write {
        /// Where to.
        area: Area,
        /// In bytes, from the start of the area.
        offset: u32,
        /// At most [`MAX_DATA`](crate::MAX_DATA) bytes.
        data: &'a [u8],
    },
    /// Copies bytes out of an area. Answered by [`Reply::Data`].
    Read {
        /// Where from.
        area: Area,
        /// In bytes, from the start of the area.
        offset: u32,
        /// At most [`MAX_DATA`](crate::MAX_DATA).
        bytes: u16,
    },
    /// Verifies the program, turns it into a plan and frees the file. Answered by
    /// [`Reply::Loaded`].
    Load,
    /// Gives a slot of the program's binding table some memory, filled with zeros.
    Bind {
        /// The position in the table.
        slot: u8,
        /// The size in 32-bit words.
        words: u32,
        /// What the program may do with it.
        access: Access,
        /// Its shape, if it holds texels.
        image: Option<Image>,
    },
    /// Makes room for [`Area::Presets`] and [`Area::Probes`].
    Registers {
        /// How many channels get a start value.
        presets: u16,
        /// How many channels' final values are wanted.
        probes: u16,
    },
    /// Starts the program, with its arena in the memory that is left.
    Start {
        /// Which threads run.
        launch: Launch,
        /// The limit on one wave's loop passes and calls, if not the default.
        fuel: Option<u32>,
        /// The cycles in a slice, if it is to be shorter than the board's own.
        slice: Option<u32>,
    },
    /// Asks how far the job is. Answered by [`Reply::Progress`], or refused with the job's fault.
    Status,
    /// Clears the tile buffers and goes on to the next tile.
    Resume,
    /// Asks for [`Reply::Stack`].
    Stack,
    /// Takes the oldest records from the board's log. Answered by [`Reply::Log`].
    Log,
    /// Announces a blob. Answered by [`Reply::Held`], by [`Reply::Busy`], or by [`Reply::Ok`] if
    /// its chunks are to follow.
    Offer {
        /// Of all its bytes.
        hash: Hash,
        /// Its length, which is not 0.
        bytes: u32,
        /// Where it is to go.
        place: Place,
    },
    /// The next bytes of the blob on offer. With the last, the board checks the hash.
    Chunk {
        /// How many bytes have gone before.
        offset: u32,
        /// At most [`MAX_DATA`](crate::MAX_DATA) bytes.
        data: &'a [u8],
    },
    /// Starts the draft, which is a recipe, in place of any task of its name. A frame task takes
    /// over the lights, and ends the playlist. Answered by [`Reply::Started`].
    Play {
        /// How long the old picture takes to fade into the new.
        fade_ms: u32,
    },
    /// Answered by [`Reply::Task`], or refused with the reason why the task has failed.
    Check(TaskId),
    /// Asks for the first task from this one on, failed or not. Answered by [`Reply::Task`], or by
    /// [`Reply::Ok`] if there is none.
    NextTask(TaskId),
    /// Stores a task's recipe, as it is now, under its name. May be answered by [`Reply::Busy`].
    Keep(TaskId),
    /// Changes a uniform from the task's next run on.
    Set {
        /// Whose.
        task: TaskId,
        /// The uniform's name in the recipe.
        name: &'a str,
        /// A little-endian word for each component.
        values: &'a [u8],
    },
    /// Ends a task, and leaves the store as it is.
    Stop(TaskId),
    /// Removes the recipe with this [`Name::id`](crate::recipe::Name::id), and ends its task.
    Remove(Hash),
    /// Stores the draft, which is a [`Playlist`](crate::playlist::Playlist), and plays it. May be
    /// answered by [`Reply::Busy`].
    PlayList,
    /// Applies and stores a set-up, in the encoding of `mugo-lights`. Its tables must be in the
    /// store. May be answered by [`Reply::Busy`].
    Configure(&'a [u8]),
    /// Answered by [`Reply::Part`], or refused as [`Reason::NOT_FOUND`].
    Fetch {
        /// What to read.
        item: Item,
        /// In bytes, from its start.
        offset: u32,
    },
    /// Asks for [`Reply::Health`].
    Health,
    /// Restarts the board once it has answered.
    Restart {
        /// Whether into the chip's boot loader, to take new firmware. Not every board can.
        to_boot_loader: bool,
    },
    /// Ends a task that could not be kept, and has what is stored take its place.
    Withdraw(TaskId),
}

/// A piece of a job's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Area {
    /// The program file, until it is loaded.
    Program,
    /// What is bound to a slot.
    Slot(u8),
    /// Pairs of little-endian words: a channel (4 x register + component) and its start value.
    Presets,
    /// Pairs like those of [`Area::Presets`]; the job fills in the values.
    Probes,
}

/// What a program may do with a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Access {
    /// Read it.
    Read,
    /// Read and write it.
    Write,
    /// Export one tile of a picture to it. It is cleared between tiles.
    Tile,
}

/// The shape of a slot that holds texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    /// Texels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// How a texel is stored.
    pub format: Format,
}

/// How a texel is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Format {
    /// Four bytes in one word.
    Rgba8,
    /// One word.
    R32,
    /// Four words.
    Rgba32,
}

/// Which threads run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Launch {
    /// This many groups of a compute program, in x, y and z.
    Dispatch([u32; 3]),
    /// A pixel program over a grid.
    Draw {
        /// Pixels in a row.
        width: u32,
        /// Rows.
        height: u32,
        /// The most pixels that a tile buffer holds.
        tile_pixels: u32,
    },
}

/// A board's answer to a request that it carried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Reply<'a> {
    /// Who the board is.
    #[serde(borrow)]
    Hello(Hello<'a>),
    /// Done, with nothing to report.
    Ok,
    /// The bytes asked for.
    Data(&'a [u8]),
    /// The program is ready to run.
    Loaded(Footprint),
    /// How far the job is.
    Progress(Progress),
    /// How much of its stack the board has needed.
    Stack(Stack),
    /// Whole `defmt` records, in the raw encoding. The log is empty if there are none.
    Log {
        /// The records.
        records: &'a [u8],
        /// How many others did not fit the board's buffer.
        dropped: u16,
    },
    /// The board has that blob already.
    Held,
    /// The store is making room, a step for each request. Ask again.
    Busy,
    /// The new task.
    Started(TaskId),
    /// How a task is doing.
    Task(Task<'a>),
    /// Some of an [`Item`].
    Part(Part<'a>),
    /// How the board is doing.
    Health(Health),
}

/// What a board says about itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hello<'a> {
    /// The board's [`VERSION`](crate::VERSION).
    pub version: u16,
    /// The name of the board.
    pub board: &'a str,
    /// The GNU build id of its firmware, by which a PC finds the table for its logs.
    pub build_id: &'a [u8],
    /// The features built in, as the bits of a program file's feature set.
    pub features: u32,
    /// The memory that tasks and jobs share, for their programs, plans, bindings and arenas.
    pub memory_bytes: u32,
    /// How much of that is free now.
    pub free_bytes: u32,
}

/// The memory that a loaded program takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Footprint {
    /// The plan.
    pub plan_bytes: u32,
    /// The arena, with rows at their full width.
    pub arena_bytes: u32,
    /// The least arena that will do.
    pub min_arena_bytes: u32,
    /// What is left for bindings and the arena.
    pub free_bytes: u32,
}

/// How far a job is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Progress {
    /// Whether it runs.
    pub state: State,
    /// The tile that has just been finished, when a picture is paused or done.
    pub tile: Option<Tile>,
    /// A board numbers the stretches of work that it puts between cycle markers, from 0 at boot
    /// and wrapping. This is the number of the job's first.
    pub first_region: u32,
    /// The number that the next stretch will get.
    pub next_region: u32,
}

/// Whether a job runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum State {
    /// It does.
    #[default]
    Running,
    /// It waits for [`Request::Resume`].
    Paused,
    /// It has ended.
    Done,
}

/// A rectangle of a picture. Its buffer holds it row by row, with no gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tile {
    /// The left column.
    pub x: u32,
    /// The top row.
    pub y: u32,
    /// Pixels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
}

/// How much of its stack a board has needed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stack {
    /// The most that has been in use since it booted.
    pub peak_bytes: u32,
    /// All there is.
    pub size_bytes: u32,
}

impl Stack {
    /// One of which `peak_bytes` out of `size_bytes` have been in use.
    pub const fn new(peak_bytes: u32, size_bytes: u32) -> Self {
        Self {
            peak_bytes,
            size_bytes,
        }
    }
}

/// A board's answer to a request that it could not carry out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal<'a> {
    /// For a program to act on.
    pub reason: Reason,
    /// For a person to read.
    pub text: &'a str,
}

/// The kind of a [`Refusal`]. It is a plain number, so that an older PC can still show the text
/// that comes with a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reason(u8);

impl Reason {
    /// The board has had no [`Request::Hello`] since it booted.
    pub const NO_SESSION: Self = Self(0);
    /// The firmware does not know this request.
    pub const UNSUPPORTED: Self = Self(1);
    /// The request makes no sense, or not at this moment.
    pub const BAD_REQUEST: Self = Self(2);
    /// The board has too little memory for this job.
    pub const OUT_OF_MEMORY: Self = Self(3);
    /// The program is invalid, needs a missing feature, or cannot be launched in this way.
    pub const BAD_PROGRAM: Self = Self(4);
    /// The job was stopped while it ran.
    pub const FAULT: Self = Self(5);
    /// The board's floats are not IEEE 754's, so it would compute other bits than the PC.
    pub const INEXACT_ARITHMETIC: Self = Self(6);
    /// There is no such task, recipe, blob or uniform.
    pub const NOT_FOUND: Self = Self(7);
    /// The store has no room, even after compaction.
    pub const STORE_FULL: Self = Self(8);
    /// The flash has failed, or holds a store that this firmware must not change.
    pub const STORE_FAILED: Self = Self(9);
    /// An upload was interrupted, does not match its hash, or met worn flash. Try it again.
    pub const UPLOAD_LOST: Self = Self(10);
    /// The board cannot drive the lights in this way.
    pub const BAD_SETUP: Self = Self(11);
    /// The task was stopped at its time limit.
    pub const TIME_LIMIT: Self = Self(12);
    /// A node of a graph has done more than it declares.
    pub const BROKEN_RULE: Self = Self(13);
}

/// What a board says unasked. A notice is never repeated, so nothing may depend on its arrival.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Notice<'a> {
    /// The board has just started.
    Booted,
    /// The job has stopped running, so it is time to ask for its status.
    Stopped,
    /// The firmware has failed with this message, and is about to restart.
    Crashed(&'a str),
}
