//! `mugo push`, and the making of a recipe, which `live` shares.

use super::args::Program;
use super::watch;
use crate::build;
use crate::failure::Failure;
use crate::inputs::warn_of_unbound;
use crate::output::{is_terminal, note, warn};
use mugo_host::board::{Connection, Traffic};
use mugo_host::lights::Rig;
use mugo_host::{BuildOptions, Error, Recipe, Role, Schedule, Setup, Shader};
use std::path::Path;

pub fn push(args: &Program) -> Result<(), Failure> {
    let schedule = args.schedule()?;
    args.check_files()?;
    let rig = args.setup.as_deref().map(Rig::from_file).transpose()?;
    let mut board = args.link.open()?;
    let options = args.source.build_options(board.identity().core());
    let leader = args.leader(&mut board)?;
    let recipe = args.recipe(&schedule, &options, leader.as_ref())?;
    if let Some(rig) = &rig {
        board.configure(rig)?;
    }
    let traffic = board.push(&recipe, args.fade.unwrap_or_default())?;
    let (name, stored) = (recipe.name(), args.link.stored());
    let (doing, traffic) = (doing(&recipe), describe(traffic));
    note(&format!("{name} {doing}, and is {stored}; {traffic}"));
    if recipe.has_fallback() {
        warn_of_failed_fallback(&mut board, name)?;
    }
    // An emulated board has no other way to show it.
    if args.link.is_emulated() && recipe.role() == Role::Frames && is_terminal() {
        watch::show_one_frame(&mut board)?;
    }
    Ok(())
}

impl Program {
    pub(super) fn schedule(&self) -> Result<Schedule, Failure> {
        let path = &self.source.path;
        let stem = path.file_stem().filter(|_| path != Path::new("-"));
        let name = (self.name.clone()).or(stem.map(|stem| stem.to_string_lossy().into()));
        let message = "the source has no name to be stored under; give it one with --name";
        let mut schedule = Schedule::new(name.ok_or_else(|| Failure::Usage(message.into()))?);
        let task = &self.task;
        if task.background {
            schedule.role = Role::Background;
        } else if task.once {
            schedule.role = Role::Once;
        }
        schedule.groups = task.groups.unwrap_or(schedule.groups);
        schedule.period = task.every.unwrap_or(schedule.period);
        (schedule.priority, schedule.time_limit) = (task.priority, task.time_limit);
        Ok(schedule)
    }

    /// Finds a mistyped path before a board is looked for, which can take seconds.
    pub(super) fn check_files(&self) -> Result<(), Error> {
        let named = [&self.fallback, &self.setup].into_iter().flatten();
        let paths = [&self.source.path].into_iter().chain(named).map(Path::new);
        let mut paths = paths.chain(self.inputs.files()).filter(|&it| it != "-");
        paths.try_for_each(|path| {
            let path = path.to_owned();
            (path.metadata().map(drop)).map_err(|cause| Error::Read { path, cause })
        })
    }

    /// The task that `--after` names.
    pub(super) fn leader(&self, board: &mut Connection) -> Result<Option<Recipe>, Failure> {
        let Some(name) = &self.task.after else {
            return Ok(None);
        };
        let task = board.task(Some(name))?;
        Ok(Some(board.recipe(&task)?))
    }

    fn recipe(
        &self,
        schedule: &Schedule,
        options: &BuildOptions,
        leader: Option<&Recipe>,
    ) -> Result<Recipe, Failure> {
        let paths = [&self.source.path].into_iter().chain(&self.fallback);
        let shaders = paths.map(|path| build::load(path, options));
        self.recipe_of(&shaders.collect::<Result<Vec<_>, _>>()?, schedule, leader)
    }

    /// `shaders` are the program, and then its fallback if it has one.
    pub(super) fn recipe_of(
        &self,
        shaders: &[Shader],
        schedule: &Schedule,
        leader: Option<&Recipe>,
    ) -> Result<Recipe, Failure> {
        let paths = [&self.source.path].into_iter().chain(&self.fallback);
        let mut setups: Vec<_> = shaders.iter().map(Setup::new).collect();
        self.inputs.bind_to(&mut setups)?;
        for setup in &mut setups {
            if let Some(fuel) = self.task.fuel {
                setup.set_fuel(fuel);
            }
            if let Some(leader) = leader {
                setup.follow(leader)?;
            }
        }
        let fallback = setups.get_mut(1).map(|it| it.recipe(schedule, None));
        let recipe = setups[0].recipe(schedule, fallback.transpose()?.as_ref())?;
        (paths.zip(&setups)).for_each(|(path, setup)| warn_of_unbound(path, setup));
        Ok(recipe)
    }
}

pub fn doing(recipe: &Recipe) -> &'static str {
    match recipe.role() {
        Role::Frames => "is playing",
        Role::Once => "has run",
        _ => "is running",
    }
}

fn describe(traffic: Traffic) -> String {
    match (traffic.sent_bytes, traffic.held_bytes) {
        (0, held) => format!("the board already had its {held} bytes"),
        (sent, 0) => format!("sent {sent} bytes"),
        (sent, held) => format!("sent {sent} bytes, and the board already had {held}"),
    }
}

fn warn_of_failed_fallback(board: &mut Connection, name: &str) -> Result<(), Failure> {
    let tasks = board.tasks()?;
    let fallback = tasks.iter().rfind(|it| it.is_fallback && it.name == name);
    if let Some(why) = fallback.and_then(|task| task.failure.as_ref()) {
        warn(&format!("its fallback has failed: {why}"));
    }
    Ok(())
}
