//! What the profiler and the debugger share: a program with the way back to its source, as a case
//! for the reference model.

mod case;
mod listed;
mod source;
mod text;

pub(crate) use case::case;
pub(crate) use source::Source;

use crate::{Diagnostic, Launch, Work, compile, printable};
use mugo_compiler::Location;
use mugo_compiler::internal::{Lines, Watched};
use mugo_isa::build::Program;
use mugo_isa::{Access, Op, Space};
use mugo_model::Position;
use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use text::Text;

/// A line of a source or of a listing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Line {
    /// The source, or a file that it includes.
    pub file: PathBuf,
    /// From 1.
    pub number: u32,
    /// What it says, made safe for a terminal. It is empty if the file is not to be had.
    pub text: String,
}

/// The file's name without its folder, and the number.
impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.file.file_name().unwrap_or_default().to_string_lossy();
        f.pad(&format!("{}:{}", printable(&name), self.number))
    }
}

/// A program, and where each of its operations was written.
pub(crate) struct Mapped {
    pub program: Program,
    /// The other files that it was built from.
    pub inputs: Vec<compile::Input>,
    places: Places,
    texts: BTreeMap<PathBuf, Text>,
}

enum Places {
    Compiled(Lines),
    Listed(listed::Places),
}

impl Mapped {
    pub fn locate(&self, at: Position) -> Option<&Location> {
        match &self.places {
            Places::Compiled(lines) => lines.of(at.instruction, at.operation),
            Places::Listed(all) => all.get(at.instruction)?.get(at.operation)?.as_ref(),
        }
    }

    /// How many threads a work has along each axis.
    pub fn threads(&self, work: &Work) -> [u32; 3] {
        let group = self.program.header.group;
        match (work.launch, &work.points) {
            (Launch::Dispatch(groups), _) => [0, 1, 2].map(|n| groups[n] * u32::from(group[n])),
            (_, Some(points)) => [points.len() as u32, 1, 1],
            (Launch::Draw { width, height }, None) => [width, height, 1],
        }
    }

    pub fn line(&self, at: &Location) -> Line {
        let text = (self.texts.get(&at.file)).and_then(|text| text.line(at.line));
        Line {
            file: at.file.clone(),
            number: at.line,
            text: printable(text.unwrap_or_default().trim()),
        }
    }

    /// A warning on its line, or with the number of that if its text is not to be had.
    pub fn diagnose(&self, at: &Location, message: &str) -> Diagnostic {
        let text = self.texts.get(&at.file).map_or("", Text::whole);
        let bare = || Diagnostic::of_file(&at.file, &format!("{message}, on line {}", at.line));
        (compile::point_at(text, at, message).unwrap_or_else(bare)).warning()
    }

    /// The words of the source's values that an access shows, if it is no real one.
    pub fn watched(&self, access: &Access, data: [Option<u32>; 4]) -> Vec<(Watched<'_>, u32)> {
        let (Places::Compiled(lines), Op::Store, Space::Scratch) =
            (&self.places, access.op, access.space)
        else {
            return Vec::new();
        };
        let word =
            |(n, bits): (u32, Option<u32>)| Some((lines.watched(access.offset + 4 * n)?, bits?));
        (0..4).zip(data).filter_map(word).collect()
    }

    /// What a message calls a memory.
    pub fn name_of(&self, space: Space) -> String {
        match space {
            Space::Binding(index) => match &self.program.bindings[usize::from(index)] {
                binding if binding.name.is_empty() => format!("binding {}", binding.number),
                binding => format!("`{}`", printable(&binding.name)),
            },
            Space::Table => "the table of constants".into(),
            Space::Scratch => "scratch memory".into(),
            Space::Lds => "the group's shared memory".into(),
            Space::Gds => "GDS".into(),
            _ => "the indexed registers".into(),
        }
    }
}
