//! A source and the files that it includes.

use super::binding::Includer;
use super::log;
use super::tokens::{Place, lex};
use crate::front::text::{Comments, Text};
use crate::front::{Job, NESTING, SOURCE_BYTES, too_long};
use crate::{Error, Language, Location, Options};
use mugo_isa::limits::FILE_BYTES;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// WebGL 1's extensions, which later versions have built in and glslang would refuse.
pub(super) const BUILT_IN_EXTENSIONS: [&str; 4] = [
    "GL_OES_standard_derivatives",
    "GL_EXT_shader_texture_lod",
    "GL_EXT_draw_buffers",
    "GL_EXT_frag_depth",
];

/// The most bytes of code in all the files, which the preprocessor gets through in a second.
const UNPROCESSED_BYTES: usize = 8 * SOURCE_BYTES;

/// glslang knows each file by its index here, so no path needs quoting. The source is the first.
pub(super) struct Sources<'a> {
    options: &'a Options,
    pub files: Vec<Text>,
    /// As [`Spirv::includes`](crate::Spirv::includes).
    pub includes: Vec<(PathBuf, Option<Vec<u8>>)>,
    /// The bytes of all lines, but for blanks and comments at their ends.
    pub bytes: usize,
    /// The words after the source's `#version`.
    pub version: Vec<String>,
    /// The files that have said `#pragma once`.
    once: Vec<PathBuf>,
    /// Why an `#include` failed, which glslang has no way to hear.
    failure: Option<Error>,
}

impl<'a> Sources<'a> {
    pub fn new(job: &Job<'a>) -> Result<Self, Error> {
        let mut sources = Self {
            options: job.options,
            files: Vec::new(),
            includes: Vec::new(),
            bytes: 0,
            version: Vec::new(),
            once: Vec::new(),
            failure: None,
        };
        sources.add(job.path, job.bytes)?;
        Ok(sources)
    }

    /// The source for the preprocessor.
    pub fn main(&self) -> String {
        format!("#line 1 \"0\"\n{}\n", self.files[0].code)
    }

    /// The language's own macros, and then those of the options, which may replace them.
    pub fn preamble(&self, macros: String) -> Result<String, Error> {
        let mut preamble = macros;
        for (name, value) in &self.options.defines {
            if self.is_specialisation_constant(name) {
                continue;
            }
            let bare = name.split('(').next().unwrap_or_default();
            let is_name = bare.starts_with(|c: char| !c.is_ascii_digit())
                && bare.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            if !is_name || format!("{name}{value}").contains(['\n', '\r', '\0', '\\']) {
                let error = Error::new(format!("cannot define `{name}` as `{value}`"));
                return Err(error.with_help("write `-D NAME=VALUE`, on one line"));
            }
            preamble += &format!("#undef {bare}\n#define {name} {value}\n");
        }
        Ok(preamble)
    }

    /// Whether the source declares one of this name or id. The reader sets it, so it is no macro.
    fn is_specialisation_constant(&self, name: &str) -> bool {
        let statements = self.files[0].code.split(';');
        statements
            .filter_map(|statement| statement.split_once("_id"))
            .any(|(start, rest)| {
                let words: Vec<_> = lex(rest).map(|(_, word)| word).collect();
                let declared = words.windows(2).find(|pair| pair[1] == "=");
                let has_id = matches!(words[..], ["=", id, ..] if id == name);
                let is_constant = start.ends_with("constant");
                has_id && (is_constant || start.contains("local_size_"))
                    || is_constant && declared.is_some_and(|pair| pair[0] == name)
            })
    }

    pub fn locate(&self, place: Option<Place>) -> Option<Location> {
        let Place { file, line, column } = place?;
        let path = &self.files.get(file as usize)?.path;
        Some(Location::new(path, line, Some(column)))
    }

    /// The first error in the preprocessor's log.
    pub fn explain(&self, log: &str, language: Language) -> Error {
        let entry = log::Entry::first(log);
        let location = entry.line.and_then(|line| {
            let file = self.files.get(entry.file.parse::<usize>().ok()?)?;
            // An error at the end of the input is past the last line.
            let lines = file.code.lines().zip(1..=line.max(1));
            let (code, line) = lines.last()?;
            let found = lex(code).find(|(_, text)| *text == entry.token);
            let offset = found.or(lex(code).next()).map_or(0, |(offset, _)| offset);
            Some(Location::new(&file.path, line, Some(offset as u32 + 1)))
        });
        let error = self
            .failure
            .clone()
            .unwrap_or_else(|| entry.error(language));
        error.at(location)
    }

    /// Takes out the directives that are ours to follow. `#line` would hide the true lines.
    fn add(&mut self, path: &Path, bytes: &[u8]) -> Result<(), Error> {
        let mut text = Text::new(path, bytes, Comments::C)?;
        let lines = || text.code.lines().map(str::trim_ascii_end);
        self.bytes += lines().map(|line| line.len() + 1).sum::<usize>();
        if self.bytes > UNPROCESSED_BYTES {
            return Err(too_long(self.bytes, "before", UNPROCESSED_BYTES));
        }
        let mut code = String::new();
        for line in lines() {
            let words: Vec<_> = match line.trim_start().strip_prefix('#') {
                Some(directive) => lex(directive).map(|(_, word)| word).take(3).collect(),
                None => Vec::new(),
            };
            match words[..] {
                ["version", ref version @ ..] if self.files.is_empty() => {
                    self.version = version.iter().map(ToString::to_string).collect();
                }
                ["version" | "line", ..] => {}
                ["pragma", "once"] => self.once.extend(fs::canonicalize(path)),
                ["extension", name, ..] if BUILT_IN_EXTENSIONS.contains(&name) => {}
                // glslang would refuse a lone quote even in code that `#if` leaves out.
                _ if line.matches('"').count() == 1 => code += &line.replace('"', "@"),
                // glslang's own `__VERSION__` is not the source's, and it garbles HLSL's infinity.
                _ => {
                    code +=
                        &(line.replace("__VERSION__", "MUGOVERSION")).replace("1.#INF", "1e1000")
                }
            }
            code.push('\n');
        }
        text.code = code;
        self.files.push(text);
        Ok(())
    }

    fn open(&mut self, name: &str, from: &str, depth: usize) -> Result<usize, Error> {
        if depth > NESTING {
            let error = format!("includes nest {depth} deep, and the limit is {NESTING}");
            return Err(Error::new(error)
                .with_help("if a file includes itself, put `#pragma once` at its top"));
        }
        // To glslang the source itself has no name.
        let from = self.files.get(from.parse().unwrap_or(0));
        let beside = from.and_then(|file| file.path.parent());
        let folders = (beside.into_iter()).chain(self.options.include_dirs.iter().map(|d| &**d));
        let name = name.replace('\\', "/");
        let mut paths = folders.map(|folder| folder.join(&name));
        let found = paths.find(|path| {
            let is_file = path.is_file();
            if !is_file && self.includes.iter().all(|(seen, _)| seen != path) {
                self.includes.push((path.clone(), None));
            }
            is_file
        });
        let path = found.ok_or_else(|| {
            Error::new(format!("cannot find `{name}` to include"))
                .with_help("put it beside this file, or name its folder with `-I`")
        })?;
        if let Some(index) = self.files.iter().position(|file| file.path == path) {
            return Ok(index);
        }
        let bytes = read(&path)
            .map_err(|cause| Error::new(format!("cannot read {}: {cause}", path.display())))?;
        self.add(&path, &bytes)?;
        self.includes.push((path, Some(bytes)));
        Ok(self.files.len() - 1)
    }
}

impl Includer for Sources<'_> {
    fn include(&mut self, name: &str, from: &str, depth: usize) -> Option<(String, String)> {
        // Going on after a failure could take for ever, where a file includes itself twice.
        if self.failure.is_some() {
            return None;
        }
        let said_once = self.once.len();
        let opened = self.open(name, from, depth);
        let index = opened.map_err(|error| self.failure = Some(error)).ok()?;
        let Text { path, code } = &self.files[index];
        let is_spent = fs::canonicalize(path).is_ok_and(|p| self.once[..said_once].contains(&p));
        let code = if is_spent { "\n" } else { code };
        Some((index.to_string(), code.into()))
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let length = file.metadata()?.len();
    if length > FILE_BYTES as u64 {
        let error = format!("it has {length} bytes, and the limit is {FILE_BYTES}");
        return Err(io::Error::other(error));
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).map(|_| bytes)
}
