//! Finds firmware images, the cycle plugin and QEMU.

use std::env;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{Board, Error};

/// The ELF image of the board of this name, from the folder that [`Options`](super::Options) would
/// find for `firmware`.
pub fn read_image(name: &str, firmware: Option<&Path>) -> Result<Vec<u8>, crate::Error> {
    /// An image with all its debugging information is a tenth of this.
    const LIMIT: u64 = 256 << 20;
    let path = Folder::find(firmware).file("firmware image", &format!("{name}.elf"))?;
    crate::files::read(&path, "a firmware image", LIMIT)
}

/// How to get the images into the folder of a file that is missing.
pub(super) fn how_to_build(missing: &Path) -> String {
    let folder = missing.parent().unwrap_or(missing).display();
    // After `cargo install` from a path or from git, the sources are still where they were.
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("xtask");
    let manifest = xtask.join("Cargo.toml");
    let (place, xtask) = if manifest.is_file() {
        let manifest = manifest.display();
        ("", format!("cargo run --manifest-path \"{manifest}\" --"))
    } else {
        (" in a clone of mugo's repository", "cargo xtask".into())
    };
    format!(
        "To build the images, run this{place}:\n    {xtask} firmware --into \"{folder}\"\n\
         Or name a folder that has them in --firmware or MUGO_FIRMWARE: an unpacked release, or \
         what `cargo xtask dist` makes."
    )
}

/// The folder that holds the images and the plugin, and perhaps a QEMU of its own.
pub(super) struct Folder(PathBuf);

impl Folder {
    /// The folder that was asked for, or else `MUGO_FIRMWARE`, or else the executable's. An installed
    /// command shares its folder with other programs, and so has its images in one below.
    pub fn find(asked: Option<&Path>) -> Self {
        let variable = || env::var_os("MUGO_FIRMWARE").filter(|value| !value.is_empty());
        let beside_executable = || {
            Some(
                env::current_exe()
                    .ok()?
                    .canonicalize()
                    .ok()?
                    .parent()?
                    .to_owned(),
            )
        };
        let folder = asked
            .map(Path::to_owned)
            .or_else(|| variable().map(PathBuf::from));
        if let Some(folder) = folder {
            return Self(folder);
        }
        let beside = Self(beside_executable().unwrap_or_default());
        match beside.images().next() {
            Some(_) => beside,
            None => Self(beside.0.join("mugo-firmware")),
        }
    }

    pub fn image(&self, board: &Board) -> Result<PathBuf, Error> {
        let path = self.file("firmware image", &format!("{}.elf", board.name))?;
        // QEMU would take any other file for raw code, and run it.
        let mut magic = [0; 4];
        match File::open(&path).and_then(|mut file| file.read_exact(&mut magic)) {
            Ok(()) if magic == object::elf::ELFMAG => Ok(path),
            _ => Err(Error::NotAnImage(path)),
        }
    }

    /// Every image, whichever board it is for.
    pub fn images(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let entries = self.0.read_dir().into_iter().flatten().flatten();
        entries
            .map(|entry| entry.path())
            .filter(|path| path.extension().is_some_and(|end| end == "elf"))
    }

    pub fn plugin(&self) -> Result<PathBuf, Error> {
        self.file("cycle plugin", "cycles.so")
    }

    /// The emulator that came with the images, or else its bare name, to be found on `PATH`.
    pub fn emulator(&self, board: &Board) -> PathBuf {
        let file = format!("{}{}", board.emulator, env::consts::EXE_SUFFIX);
        let bundled = self.0.join("qemu/bin").join(file);
        if bundled.is_file() {
            bundled
        } else {
            board.emulator.into()
        }
    }

    fn file(&self, what: &'static str, name: &str) -> Result<PathBuf, Error> {
        let path = self.0.join(name);
        // A bare name would make QEMU look for the plugin among the system's libraries.
        let path = std::path::absolute(&path).unwrap_or(path);
        if path.is_file() {
            Ok(path)
        } else {
            Err(Error::NotBuilt { what, path })
        }
    }
}
