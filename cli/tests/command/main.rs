//! Runs the `mugo` command as a user would, and checks what it prints, writes and returns.

mod boards;
mod build;
mod cache;
#[cfg(target_os = "linux")]
mod endings;
mod files;
mod flash;
mod graphs;
mod halves;
mod help;
mod import;
mod info;
mod json;
mod link;
#[cfg(unix)]
mod live;
#[cfg(all(unix, feature = "glslang"))]
mod manual;
#[cfg(feature = "glslang")]
mod oversized;
#[cfg(unix)]
mod plugged;
mod profile;
#[cfg(unix)]
mod proxy;
mod render;
mod run;
mod saved;
#[cfg(unix)]
mod session;
mod shaders;
#[cfg(feature = "glslang")]
mod sources;
mod specialize;
mod store;
#[cfg(unix)]
mod terminal;
mod trace;

use image::RgbaImage;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};
use tempfile::TempDir;

/// Red is the column and green the row, mod 256. Alpha is 0.
const COORDINATES: &str = "
    AND_INT       R1.x, global_id.x, 255
    AND_INT       R1.y, global_id.y, 255
    UNPACK_UNORM8 R1.x, R1.x, 0
    UNPACK_UNORM8 R1.y, R1.y, 0
    EXPORT        PIX0, R1.x, R1.y, 0.0, 0.0
";

const ENDLESS: &str = "loop\nADD R1.x, R1.x, 1.0\nendloop\nEXPORT PIX0, R1";

const BOARDS: [&str; 4] = ["mps2-an386", "netduinoplus2", "microbit", "riscv32-virt"];

/// All red, until its uniform is set.
const TINTED: &str = "
    .uniform tint: f32x3 = 1.0, 0.0, 0.0
    MOV    R1.x, tint.x
    MOV    R1.y, tint.y
    MOV    R1.z, tint.z
    EXPORT PIX0, R1.x, R1.y, R1.z, 1.0
";

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// An empty folder to run commands in.
struct Folder(TempDir);

impl Folder {
    /// A folder that holds `a.vliw`.
    fn with(listing: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("a.vliw", listing);
        folder
    }

    /// The same, with one of the example shaders.
    fn with_example(name: &str) -> Self {
        let path = format!("{}/../shaders/{name}.vliw", env!("CARGO_MANIFEST_DIR"));
        Self::with(&fs::read_to_string(path).unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn picture(&self, name: &str) -> RgbaImage {
        image::open(self.path(name)).unwrap().into_rgba8()
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let name = |entry: fs::DirEntry| entry.file_name().into_string().unwrap();
        let mut names: Vec<_> = entries.map(|entry| name(entry.unwrap())).collect();
        names.sort();
        names
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mugo"));
        command.args(arguments.split_whitespace());
        command.current_dir(self.0.path());
        for variable in ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "COLUMNS"] {
            command.env_remove(variable);
        }
        command
    }

    /// The standard output of a command that must succeed and have nothing else to say.
    #[track_caller]
    fn ok(&self, arguments: &str) -> String {
        succeeded(self.command(arguments).output().unwrap())
    }

    /// The standard error of a command that must succeed and give no result.
    #[track_caller]
    fn says(&self, arguments: &str) -> String {
        self.fails(0, arguments)
    }

    /// The colour of the LED at the top left of the board that these arguments name.
    #[track_caller]
    fn first_led(&self, board: &str) -> [u8; 3] {
        self.ok(&format!("watch {board} -o leds.png"));
        let [red, green, blue, _] = self.picture("leds.png").get_pixel(16, 16).0;
        [red, green, blue]
    }

    /// The standard error of a command that must fail with this status and give no result.
    #[track_caller]
    fn fails(&self, status: i32, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        let errors = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{arguments}: {errors}");
        assert_eq!(output.stdout, b"", "{arguments}");
        errors
    }

    /// Runs commands that must each fail with this status and say this.
    #[track_caller]
    fn refuses(&self, status: i32, command: &str, cases: &[(&str, &str)]) {
        for (arguments, expected) in cases {
            let errors = self.fails(status, &format!("{command} {arguments}"));
            assert_has(&errors, expected);
        }
    }
}

#[track_caller]
fn succeeded(output: Output) -> String {
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

/// Bytes that are all but sure to differ from those of any other seed.
fn noise(seed: u64, bytes: usize) -> Vec<u8> {
    let mut noise = vec![0; bytes];
    fastrand::Rng::with_seed(seed).fill(&mut noise);
    noise
}

fn bytes_of(words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// What [`COORDINATES`] draws, once it is opaque.
fn coordinates(width: u32, height: u32) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| [x as u8, y as u8, 0, 255].into())
}
