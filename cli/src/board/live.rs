//! `mugo live`.

use super::args::Program;
use super::watch::Monitor;
use super::{control, keyboard, push};
use crate::build;
use crate::failure::Failure;
use crate::interrupt::Interrupt;
use crate::output::{note, warn};
use crate::parse::{self, Named};
use mugo_host::lights::Rig;
use mugo_host::live::{Builder, Event, Live, Saves};
use mugo_host::{BuildOptions, Error, Recipe, Schedule, Setup, Shader};
use std::thread;
use std::time::{Duration, Instant};

/// Between two looks at the files, the keyboard and the board.
const TICK: Duration = Duration::from_millis(10);

/// How long a build may take before the fallback is shown. For less it would only flash by.
const LONG_BUILD: Duration = Duration::from_millis(400);

struct Session<'a> {
    args: &'a Program,
    schedule: &'a Schedule,
    /// They hold the compiler's process, which stays warm from one save to the next.
    options: BuildOptions,
    /// The program's, and then its fallback's if it has one.
    builders: Vec<Builder>,
    build: Option<Build>,
    leader: Option<Recipe>,
    live: Live<'a>,
    saves: Saves,
    /// The last set-up that the board was given.
    rig: Option<Rig>,
    voice: Voice<'a>,
}

/// A save that is being built.
struct Build {
    /// What each builder has made of it so far.
    results: Vec<Option<Result<Shader, Error>>>,
    /// When the fallback is to be shown, unless it has been.
    long_at: Option<Instant>,
}

/// What the user sees of a session.
struct Voice<'a> {
    name: &'a str,
    stored: &'a str,
    monitor: Option<Monitor>,
    /// When the last save was made, or else the session began.
    saved_at: Instant,
    /// What the board does with the last version that was built, if any was.
    doing: Option<&'static str>,
}

pub fn live(args: &Program) -> Result<(), Failure> {
    let path = &args.source.path;
    if path.as_os_str() == "-" || (path.exists() && !path.is_file()) {
        let message = format!("{} is not a file that can be watched", path.display());
        return Err(Failure::Usage(message));
    }
    let schedule = args.schedule()?;
    args.check_files()?;
    let mut board = args.link.open()?;
    let interrupt = Interrupt::catch();
    let options = args.source.build_options(board.identity().core());
    let sources = [path].into_iter().chain(&args.fallback);
    let mut session = Session {
        args,
        schedule: &schedule,
        builders: (sources.map(|it| Builder::new(it, options.clone()))).collect(),
        build: None,
        options,
        leader: args.leader(&mut board)?,
        live: Live::new(board, || args.link.connect(), args.fade.unwrap_or_default()),
        saves: Saves::default(),
        rig: None,
        voice: Voice {
            name: &schedule.name,
            stored: args.link.stored(),
            monitor: args.link.is_emulated().then(Monitor::open).flatten(),
            saved_at: Instant::now(),
            doing: None,
        },
    };
    note(&format!(
        "watching {}; type NAME=VALUE to set a uniform, or Ctrl-C to leave",
        path.display()
    ));

    let typed = keyboard::lines();
    session.rebuild();
    while !interrupt.has_come() {
        if let Some(time) = session.saves.poll() {
            session.voice.saved_at = time;
            session.rebuild();
        }
        session.tend_build();
        // What is typed ahead of the first version waits for its uniforms.
        let is_ready = session.voice.doing.is_some() || session.build.is_none();
        if is_ready && let Ok(line) = typed.try_recv() {
            session.obey(&line).unwrap_or_else(Failure::explain);
        }
        match session.live.step() {
            Some(event) => session.voice.tell(event),
            None => thread::sleep(TICK),
        }
        if let Some(monitor) = &mut session.voice.monitor {
            session.live.ask(|board| monitor.draw(board));
        }
    }

    if session.build.is_some() {
        warn("the last save had not been built yet, so it is not stored");
    }
    let Session {
        live, mut voice, ..
    } = session;
    Ok(live.finish(|event| voice.tell(event))?)
}

impl Session<'_> {
    fn rebuild(&mut self) {
        let args = self.args;
        self.saves = Saves::default();
        for source in [&args.source.path].into_iter().chain(&args.fallback) {
            self.saves.watch_build(source, &self.options);
        }
        args.inputs.files().for_each(|path| self.saves.watch(path));
        self.read_setup().unwrap_or_else(Failure::explain);
        self.builders.iter_mut().for_each(Builder::start);
        self.build = Some(Build {
            results: self.builders.iter().map(|_| None).collect(),
            long_at: Some(Instant::now() + LONG_BUILD),
        });
    }

    /// Shows what has been built, or the fallback if that is long in coming.
    fn tend_build(&mut self) {
        let Some(mut build) = self.build.take() else {
            return;
        };
        for (result, builder) in build.results.iter_mut().zip(&mut self.builders) {
            *result = result.take().or_else(|| builder.poll());
        }
        if build.results.iter().all(Option::is_some) {
            self.live.withdraw_stand_in();
            let results = build.results.into_iter().flatten();
            return self.show(results).unwrap_or_else(Failure::explain);
        }
        if let [None, Some(Ok(fallback))] = &build.results[..]
            && (build.long_at.take_if(|at| *at <= Instant::now())).is_some()
            // What is wrong with it will be said when the program is there too.
            && let Ok(recipe) = self.recipe_alone(fallback)
        {
            self.live.stand_in(recipe);
        }
        self.build = Some(build);
    }

    /// The fallback as a program of its own, with those of the inputs that it has.
    fn recipe_alone(&self, fallback: &Shader) -> Result<Recipe, Error> {
        let mut setup = Setup::new(fallback);
        self.args.inputs.bind_those_of(&mut setup)?;
        if let Some(fuel) = self.args.task.fuel {
            setup.set_fuel(fuel);
        }
        if let Some(leader) = &self.leader {
            setup.follow(leader)?;
        }
        setup.recipe(self.schedule, None)
    }

    fn read_setup(&mut self) -> Result<(), Failure> {
        let Some(path) = &self.args.setup else {
            return Ok(());
        };
        self.saves.watch(path);
        if let Some(map) = Rig::map_file(path) {
            self.saves.watch(&map);
        }
        let rig = Rig::from_file(path)?;
        if self.rig.as_ref() != Some(&rig) {
            self.live.configure(self.rig.insert(rig).clone());
        }
        Ok(())
    }

    fn show(&mut self, built: impl Iterator<Item = Result<Shader, Error>>) -> Result<(), Failure> {
        let shaders = built.map(|shader| shader.inspect(build::remark));
        let shaders = shaders.collect::<Result<Vec<_>, _>>()?;
        let recipe = (self.args).recipe_of(&shaders, self.schedule, self.leader.as_ref())?;
        if self.voice.doing.replace(push::doing(&recipe)).is_none() {
            match self.live.inherit(&recipe) {
                Ok(kept) => {
                    (kept.iter()).for_each(|it| note(&format!("keeping {it}, as set before")))
                }
                Err(error) => warn(&format!("values that were set before are lost: {error}")),
            }
        }
        self.live.show(recipe);
        Ok(())
    }

    /// Sets what a typed line names, or lists the uniforms.
    fn obey(&mut self, line: &str) -> Result<(), Failure> {
        let line = line.trim();
        if line.is_empty() {
            control::list(&self.live.uniforms()).lines().for_each(note);
            return Ok(());
        }
        // One setting may have spaces in it; several have them in between.
        let settings: Vec<_> = match line.matches('=').count() {
            0 | 1 => vec![line],
            _ => line.split_whitespace().collect(),
        };
        let parse = |text| parse::uniform(text).map_err(|why| Failure::Usage(why.to_string()));
        let uniforms: Vec<Named<_>> = settings.into_iter().map(parse).collect::<Result<_, _>>()?;
        self.live.set(&control::pairs(&uniforms))?;
        note(&format!("set {line}"));
        Ok(())
    }
}

impl Voice<'_> {
    fn tell(&mut self, event: Event) {
        let name = self.name;
        match event {
            Event::Shown => {
                let (doing, time) = (self.doing.unwrap_or_default(), self.saved_at.elapsed());
                note(&format!("{name} {doing} ({:.2} s)", time.as_secs_f32()));
            }
            Event::StoodIn => note(&format!("the fallback is playing while {name} is built")),
            Event::Restored => note(&format!("the last good {name} is back")),
            Event::Stored => note(&format!("{name} is {}", self.stored)),
            Event::Configured => {
                note("the set-up is in use");
                self.monitor.iter_mut().for_each(Monitor::forget_rig);
            }
            Event::Failed(error) | Event::Refused(error) => Failure::from(error).explain(),
            Event::Abandoned => warn("the last save had not run yet, so it is not stored"),
            Event::Lost(error) => warn(&format!("{error}; waiting for it")),
            Event::Found => note("the board is back"),
            _ => {}
        }
    }
}
