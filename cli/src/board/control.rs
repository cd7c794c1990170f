//! `mugo set`, `play` and `stop`.

use super::args::{Play, Set, Stop};
use super::push;
use crate::failure::Failure;
use crate::json;
use crate::output::{note, print};
use crate::parse::Named;
use mugo_host::{Uniform, Value};
use serde::Serialize;
use std::time::Duration;

/// How long each program of a playlist plays, unless that is given.
const TURN: Duration = Duration::from_secs(60);

#[derive(Serialize)]
struct Report {
    task: String,
    uniforms: Vec<json::Uniform>,
}

pub fn set(args: &Set) -> Result<(), Failure> {
    let mut board = args.link.open()?;
    let task = board.task(args.task.as_deref())?;
    if args.uniforms.is_empty() {
        let uniforms = board.recipe(&task)?.uniforms();
        return print(&match args.json.is_set {
            true => json::document(&Report {
                task: task.name,
                uniforms: uniforms.into_iter().map(Into::into).collect(),
            }),
            false => list(&uniforms),
        });
    }
    board.set(&task, &pairs(&args.uniforms))?;
    if !args.no_store {
        board.store(&task)?;
    }
    Ok(())
}

/// A line for each uniform, which `set` would take again unless the board fills that one in.
pub fn list(uniforms: &[Uniform]) -> String {
    let line = |uniform: &Uniform| match uniform.is_fed {
        true => format!("{} (filled in by the board)\n", uniform.name),
        false => format!("{uniform}\n"),
    };
    uniforms.iter().map(line).collect()
}

pub fn pairs(uniforms: &[Named<Vec<Value>>]) -> Vec<(&str, &[Value])> {
    uniforms.iter().map(|it| (&*it.name, &*it.value)).collect()
}

pub fn play(args: &Play) -> Result<(), Failure> {
    let (each, fade) = (args.each.unwrap_or(TURN), args.fade.unwrap_or_default());
    if let ([name], None) = (&args.names[..], args.each) {
        let mut board = args.link.open()?;
        let recipe = board.stored_as(name)?;
        board.push(&recipe, fade)?;
        note(&format!("{name} {}", push::doing(&recipe)));
    } else if each <= fade {
        let message = format!("--for is {each:?}, and must be longer than --fade, {fade:?}");
        return Err(Failure::Usage(message));
    } else {
        args.link.open()?.play_list(&args.names, each, fade)?;
        note(&format!(
            "playing {}, each for {each:?}",
            args.names.join(", ")
        ));
    }
    Ok(())
}

pub fn stop(args: &Stop) -> Result<(), Failure> {
    Ok(args.link.open()?.stop(args.name.as_deref())?)
}
