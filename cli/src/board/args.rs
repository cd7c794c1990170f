//! The command lines of the commands that look after a board.

use crate::args::{Inputs, Source};
use crate::json;
use crate::parse::{self, Named};
use clap::{ArgGroup, Args, Subcommand, value_parser};
use mugo_host::{Target, Value};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Subcommand)]
pub enum Command {
    /// Start a program on a board, and store it there once it has run
    Push(Push),
    /// Show each save of a source on a board
    Live(Live),
    /// Set the uniforms of a program that runs, or list them
    Set(Set),
    /// Start a stored program, or several in turn
    Play(Play),
    /// End a task, and leave it stored
    Stop(Stop),
    /// Show a board's tasks, frame rate, memory and store
    Ps(Ps),
    /// List the programs that a board has stored
    Ls(Ls),
    /// Remove stored programs, and end their tasks
    Rm(Rm),
    /// Read back a stored program, or a task's buffer
    Pull(Pull),
    /// Tell a board how its lights are wired, or show what it has been told
    Setup(Setup),
    /// Draw a board's lights in the terminal
    Watch(Watch),
    /// Print a board's log, and its last crash
    Log(Log),
    /// Restart a board
    Restart(Restart),
}

#[derive(Args)]
#[command(next_help_heading = "The board")]
pub struct Link {
    /// qemu:BOARD or a serial port [default: the one board on USB]
    #[arg(long, value_name = "TARGET", value_parser = parse::board)]
    pub on: Option<Target>,
    /// Keep an emulated board's flash in this folder, from one command to the next
    #[arg(long, value_name = "DIR")]
    pub state: Option<PathBuf>,
    /// The folder of firmware images [default: $MUGO_FIRMWARE, or else the folder of mugo]
    #[arg(long, value_name = "DIR")]
    pub firmware: Option<PathBuf>,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  mugo push shaders/fire.glsl --setup setups/matrix.toml
  mugo push shaders/planet.wgsl --fallback shaders/rings.wgsl --fade 2
  mugo push life.wgsl --background --every 0.1 --buffer cells=seed.bin
  mugo push cells.wgsl --after life
  mugo push shaders/fire.glsl --on qemu:mps2-an386 --state board")]
pub struct Push {
    #[command(flatten)]
    pub program: Program,
}

#[derive(Args)]
#[command(after_help = "\
A save of the source, of a file that it includes, of a texture or of the set-up is shown at once.
A mistake leaves the last good version running. That is stored after five quiet seconds, and when
you leave with Ctrl-C. Type NAME=VALUE to set a uniform, or an empty line to list them.

Examples:
  mugo live shaders/fire.glsl
  mugo live shaders/fire.glsl --on qemu:mps2-an386")]
pub struct Live {
    #[command(flatten)]
    pub program: Program,
}

/// What `push` and `live` share.
#[derive(Args)]
#[command(group(ArgGroup::new("computes").args(["background", "once"])))]
pub struct Program {
    /// What to store it under [default: the stem of SRC]
    #[arg(long, value_name = "NAME")]
    pub name: Option<String>,
    /// First tell the board how its lights are wired
    #[arg(long, value_name = "FILE.toml")]
    pub setup: Option<PathBuf>,
    /// Fade from the old picture to the new
    #[arg(long, value_name = "SECONDS", value_parser = parse::duration, conflicts_with = "computes")]
    pub fade: Option<Duration>,
    /// A cheaper program, which takes over while this one misses its frames, or `live` builds it
    #[arg(long, value_name = "SRC", conflicts_with = "computes")]
    pub fallback: Option<PathBuf>,
    #[command(flatten)]
    pub task: Task,
    #[command(flatten)]
    pub inputs: Inputs,
    #[command(flatten)]
    pub link: Link,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Args)]
#[command(next_help_heading = "The task")]
pub struct Task {
    /// Draw nothing, and compute between frames, again and again
    #[arg(long)]
    pub background: bool,
    /// Draw nothing, and compute once after each start
    #[arg(long)]
    pub once: bool,
    /// How many groups compute [default: 1]
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = parse::groups, requires = "computes")]
    pub groups: Option<[u32; 3]>,
    /// Start a run in the background no more often than this
    #[arg(long, value_name = "SECONDS", value_parser = parse::duration)]
    #[arg(requires = "computes", conflicts_with = "once")]
    pub every: Option<Duration>,
    /// Take turns with this background task, and share its buffers and images by name
    #[arg(long, value_name = "NAME")]
    pub after: Option<String>,
    /// Of the tasks that are ready, the highest runs [default: 200, or 100 in the background]
    #[arg(long, value_name = "0..255")]
    pub priority: Option<u8>,
    /// Stop the task when a run has had this much of the processor and finished no tile; 0 is never
    /// [default: 10, or never in the background]
    #[arg(long, value_name = "SECONDS", value_parser = parse::duration)]
    pub time_limit: Option<Duration>,
    /// Stop the task when one wave has made this many loop passes and calls
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub fuel: Option<u32>,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  mugo set speed=2
  mugo set
  mugo set --task life --json")]
pub struct Set {
    /// With none, the uniforms are listed
    #[arg(value_name = "NAME=V[,V...]", value_parser = parse::uniform, conflicts_with = "json")]
    pub uniforms: Vec<Named<Vec<Value>>>,
    /// Whose uniforms [default: the program that has the lights]
    #[arg(long, value_name = "NAME")]
    pub task: Option<String>,
    /// Let the values last only until the board restarts
    #[arg(long)]
    pub no_store: bool,
    #[command(flatten)]
    pub json: json::Flag,
    #[command(flatten)]
    pub link: Link,
}

#[derive(Args)]
#[command(after_help = "Examples:\n  mugo play fire\n  mugo play fire planet --for 30 --fade 2")]
pub struct Play {
    /// Stored programs. Several make a playlist, which the board goes round for ever
    #[arg(value_name = "NAME", required = true)]
    pub names: Vec<String>,
    /// How long each program of a playlist plays [default: 60]
    #[arg(long = "for", value_name = "SECONDS", value_parser = parse::duration)]
    pub each: Option<Duration>,
    /// Fade from one picture to the next
    #[arg(long, value_name = "SECONDS", value_parser = parse::duration)]
    pub fade: Option<Duration>,
    #[command(flatten)]
    pub link: Link,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  mugo stop
  mugo stop life")]
pub struct Stop {
    /// Which task [default: the program that has the lights]
    #[arg(value_name = "NAME")]
    pub name: Option<String>,
    #[command(flatten)]
    pub link: Link,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  mugo ps
  mugo ps --on qemu:mps2-an386 --state board --json")]
pub struct Ps {
    #[command(flatten)]
    pub json: json::Flag,
    #[command(flatten)]
    pub link: Link,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  mugo ls
  mugo ls -l
  mugo ls --json")]
pub struct Ls {
    /// Also show each one's kind, size and uniforms, and the playlist
    #[arg(short, long)]
    pub long: bool,
    #[command(flatten)]
    pub json: json::Flag,
    #[command(flatten)]
    pub link: Link,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  mugo rm planet cells")]
pub struct Rm {
    /// Stored programs. If one is not there, none is removed
    #[arg(value_name = "NAME", required = true)]
    pub names: Vec<String>,
    #[command(flatten)]
    pub link: Link,
}

#[derive(Args)]
#[command(after_help = "Examples:\n  mugo pull fire\n  mugo pull life --buffer cells -o cells.bin")]
pub struct Pull {
    /// A stored program
    #[arg(value_name = "NAME")]
    pub name: String,
    /// Read this buffer or image of its task instead, as raw little-endian bytes
    #[arg(long, value_name = "BUFFER")]
    pub buffer: Option<String>,
    /// Where to write; `-` is standard output [default: NAME.mugo, or BUFFER.bin]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub link: Link,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  mugo setup setups/ring.toml
  mugo setup
  mugo setup --json")]
pub struct Setup {
    /// The output, its pins and the layout. With none, the board's set-up is shown
    #[arg(value_name = "FILE.toml", conflicts_with = "json")]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub json: json::Flag,
    #[command(flatten)]
    pub link: Link,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  mugo watch
  mugo watch -o lights.png")]
pub struct Watch {
    /// End after this many frames [default: none on a terminal, and else 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub frames: Option<u32>,
    /// Write one frame to a file instead
    #[arg(short, long, value_name = "OUT.png", conflicts_with = "frames")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub link: Link,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  mugo log
  mugo log --follow
  mugo log --json")]
pub struct Log {
    /// Go on printing new lines until Ctrl-C
    #[arg(short, long)]
    pub follow: bool,
    #[command(flatten)]
    pub json: json::Flag,
    #[command(flatten)]
    pub link: Link,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  mugo restart
  mugo restart --on /dev/ttyACM0")]
pub struct Restart {
    #[command(flatten)]
    pub link: Link,
}
