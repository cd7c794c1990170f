//! What `render` and `run` share: binding the inputs, reaching the target and writing `--out`.

use crate::args::{Job, Machine};
use crate::failure::Failure;
use crate::inputs;
use crate::output::{note, notes_are_seen, print, progress};
use crate::parse::Named;
use mugo_host::{Device, Error, FileFormat, Outcome, Output, Setup, Shader, Target, Work};
use mugo_host::{board, files};
use std::path::Path;

/// Files with their new bytes.
pub type Files<'a> = Vec<(&'a Path, Vec<u8>)>;

/// A file that `--out` asks for. One with no format is raw bytes.
pub struct OutFile<'a> {
    path: &'a Path,
    output: Output,
    format: Option<FileFormat>,
}

impl Job {
    /// Refuses arguments that do not go together, before any file is read.
    pub fn check_usage(&self, picture: Option<&Path>) -> Result<(), Failure> {
        if self.machine.cycles && !matches!(self.machine.on, Target::Qemu(_)) {
            let message = "--cycles counts under QEMU only; add --on qemu:mps2-an386";
            return Err(Failure::Usage(message.into()));
        }
        let outs = self.out.iter().map(|out| out.value.as_path());
        let paths: Vec<&Path> = outs.chain(picture).collect();
        for (index, path) in paths.iter().enumerate() {
            self.source.protect_from(path)?;
            self.json.check_apart_from(path)?;
            let is_stream = files::is_stdout(path) || (path.exists() && !path.is_file());
            if paths[..index].contains(path) && !is_stream {
                let message = format!("two results would be written to {}", path.display());
                return Err(Failure::Usage(message));
            }
        }
        Ok(())
    }

    pub fn bind<'a>(&self, shader: &'a Shader) -> Result<Setup<'a>, Failure> {
        let mut setup = self.inputs.bind(shader)?;
        for &(place, bits) in &self.set {
            setup.set(place, bits)?;
        }
        if let Some(fuel) = self.machine.fuel {
            setup.set_fuel(fuel);
        }
        Ok(setup)
    }

    /// Asks for what `--out` names.
    pub fn outs(&self, setup: &mut Setup) -> Result<Vec<OutFile<'_>>, Failure> {
        let mut outs = Vec::new();
        for Named { name, value: path } in &self.out {
            let format = picture_format(path)?;
            let output = match format {
                Some(_) => setup.read_picture(name)?,
                None => setup.read_bytes(name)?,
            };
            files::check_writable(path)?;
            outs.push(OutFile {
                path,
                output,
                format,
            });
        }
        Ok(outs)
    }

    pub fn warn_of_unbound(&self, setup: &Setup) {
        inputs::warn_of_unbound(&self.source.path, setup);
    }
}

impl Machine {
    pub fn open(&self) -> Result<Device, Error> {
        let mut options = board::Options::default();
        options.firmware = self.firmware.clone();
        options.cycles = self.cycles;
        let mut device = Device::open(&self.on, &options)?;
        if let Some(board) = device.board() {
            // In a log, each tile of each frame would have its lines.
            if notes_are_seen() {
                board.on_progress(progress::meter());
            }
            board.on_log(|line| {
                if line.level >= board::Level::Warn {
                    note(&format!("board: {line}"));
                }
            });
        }
        Ok(device)
    }
}

/// The picture format that a file's name asks for, if it asks for one.
pub fn picture_format(path: &Path) -> Result<Option<FileFormat>, Failure> {
    match files::extension(path).as_deref() {
        Some("png" | "apng") => Ok(Some(FileFormat::Png)),
        Some("gif") => Ok(Some(FileFormat::Gif)),
        // Raw bytes under such a name would pass for a broken picture.
        Some("jpg" | "jpeg" | "bmp" | "webp" | "tif" | "tiff") => Err(unknown_format(path)),
        _ => Ok(None),
    }
}

pub fn unknown_format(path: &Path) -> Failure {
    let path = path.display();
    Failure::Usage(format!(
        "cannot write {path}: a picture is a .png or a .gif"
    ))
}

pub fn encode<'a>(
    outs: &[OutFile<'a>],
    work: &Work,
    outcome: &Outcome,
) -> Result<Files<'a>, Error> {
    let bytes = |out: &OutFile| match out.format {
        Some(format) => format.encode(out.output.picture(work, outcome)?),
        None => Ok(out.output.bytes(outcome)),
    };
    outs.iter().map(|out| Ok((out.path, bytes(out)?))).collect()
}

/// Writes the results. Printing comes first, so that if it fails no file has changed.
pub fn deliver(text: &str, files: &Files) -> Result<(), Failure> {
    // Text in the middle of a picture or a buffer would spoil both.
    if files.iter().any(|(path, _)| files::is_stdout(path)) {
        text.lines().for_each(note);
    } else if let Err(Failure::Error(error)) = print(text) {
        return Err(error.into());
    }
    Ok(files::replace(files)?)
}

/// The line that `--cycles` asks for.
pub fn cycles_line(cycles: u64) -> String {
    format!("cycles: {cycles}\n")
}
