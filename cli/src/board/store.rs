//! `mugo ls`, `rm` and `pull`.

use super::args::{Ls, Pull, Rm};
use crate::failure::Failure;
use crate::json;
use crate::output::{note, one_line, print, table, warn};
use mugo_host::{Recipe, Role, files};
use serde::Serialize;
use std::fs;
use std::path::PathBuf;

#[derive(Serialize)]
struct Report<'a> {
    programs: Vec<Program<'a>>,
    playlist: &'a [String],
}

#[derive(Serialize)]
struct Program<'a> {
    name: &'a str,
    kind: &'static str,
    fallback: bool,
    bytes: u64,
    uniforms: Vec<json::Uniform>,
}

pub fn ls(args: &Ls) -> Result<(), Failure> {
    let mut board = args.link.open()?;
    let stored = board.stored()?;
    if !args.long && !args.json.is_set {
        // Not as a table, which would trim a name that ends in a space.
        let lines = stored.iter().map(|it| one_line(it.name()) + "\n");
        return print(&lines.collect::<String>());
    }
    let sizes = stored.iter().map(|recipe| board.stored_bytes(recipe));
    let sized = stored.iter().zip(sizes.collect::<Result<Vec<_>, _>>()?);
    let playlist = &board.playlist()?;
    if args.json.is_set {
        let programs = sized.map(|(recipe, bytes)| Program {
            name: recipe.name(),
            kind: kind(recipe),
            fallback: recipe.has_fallback(),
            bytes,
            uniforms: recipe.uniforms().into_iter().map(Into::into).collect(),
        });
        let programs = programs.collect();
        return print(&json::document(&Report { programs, playlist }));
    }
    let rows: Vec<_> = sized.map(|(recipe, bytes)| row(recipe, bytes)).collect();
    let mut text = table(&rows, 0..0);
    if !playlist.is_empty() {
        text += &format!("\nplaylist: {}\n", one_line(&playlist.join(", ")));
    }
    print(&text)
}

fn kind(recipe: &Recipe) -> &'static str {
    match recipe.role() {
        Role::Frames => "frames",
        Role::Once => "once",
        _ => "background",
    }
}

fn row(recipe: &Recipe, bytes: u64) -> [String; 4] {
    let kind = match recipe.has_fallback() {
        true => format!("{}, with a fallback", kind(recipe)),
        false => kind(recipe).into(),
    };
    let fixed = recipe.uniforms().into_iter().filter(|it| !it.is_fed);
    let fixed: Vec<_> = fixed.map(|uniform| uniform.to_string()).collect();
    let size = format!("{bytes} bytes");
    [recipe.name().into(), kind, size, fixed.join(" ")]
}

pub fn rm(args: &Rm) -> Result<(), Failure> {
    Ok(args.link.open()?.remove(&args.names)?)
}

pub fn pull(args: &Pull) -> Result<(), Failure> {
    let path = args.output.clone().map_or_else(|| default_path(args), Ok)?;
    files::check_writable(&path)?;
    let mut board = args.link.open()?;
    let bytes = if let Some(buffer) = &args.buffer {
        let task = board.task(Some(&args.name))?;
        let snapshot = board.snapshot(&task, buffer)?;
        if snapshot.is_torn {
            warn(
                "the task never paused, so the bytes may be from several runs; push it with --every",
            );
        }
        snapshot.bytes
    } else {
        let recipe = board.stored_as(&args.name)?;
        board.program(&recipe)?
    };
    if args.output.is_some() {
        return Ok(files::replace(&[(&path, bytes)])?);
    }
    // Nobody has said that this file may go.
    if path.exists() && fs::read(&path).ok().as_ref() != Some(&bytes) {
        let message = format!(
            "{} exists, and differs; name the output with -o",
            path.display()
        );
        return Err(Failure::Usage(message));
    }
    files::replace(&[(&path, bytes)])?;
    note(&format!("wrote {}", path.display()));
    Ok(())
}

fn default_path(args: &Pull) -> Result<PathBuf, Failure> {
    let name = match &args.buffer {
        Some(buffer) => format!("{buffer}.bin"),
        None => format!("{}.mugo", args.name),
    };
    if name.contains(std::path::is_separator) {
        let message = format!("{name} is not a file's name; name the output with -o");
        return Err(Failure::Usage(message));
    }
    Ok(name.into())
}
