//! The debugger: follows one lane through a program, and finds what goes wrong in any.
//!
//! It runs on the PC, in the reference model, which gives the bits that every board does.
//!
//! ```
//! use mugo_host::trace::{Check, Query, Tracer, View};
//! use mugo_host::{BuildOptions, Setup};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("root.vliw");
//! std::fs::write(&path, "MOV R1.x, -4.0\nSQRT_e R1.y, R1.x").unwrap();
//! let tracer = Tracer::open(&path, &BuildOptions::default(), View::Source)?;
//! let work = Setup::new(tracer.shader()).dispatch([1, 1, 1])?;
//! let mut query = Query::default();
//! query.checks = vec![Check::Nan];
//! let findings = tracer.run(&work, &query, |_| true)?;
//! assert_eq!(findings[0].line.as_ref().unwrap().number, 2);
//! # Ok::<(), mugo_host::Error>(())
//! ```

mod checks;
mod follow;
mod races;
mod session;
#[cfg(test)]
mod tests;
mod values;

use crate::observed::{Mapped, Source, case};
use crate::{
    BuildOptions, CompileOptions, Diagnostic, Error, Level, Line, Precision, Shader, Work,
};
use checks::{Checks, Saturation};
use follow::Follower;
use mugo_compiler::Location;
use session::Session;
use std::collections::HashSet;
use std::path::Path;

/// No run reports more findings.
const MOST_FINDINGS: usize = 50;

/// What a trace is made of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum View {
    /// The lines of the source, with its own names. A listing's lines are its bundles.
    #[default]
    Source,
    /// The bundles of the program as it is built.
    Bundles,
}

/// Something to look out for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Check {
    /// An operation gives a NaN.
    Nan,
    /// A Q16.16 result does not fit.
    Saturation,
    /// An index or an address is outside its array, buffer or image.
    Bounds,
    /// Two threads touch one address with no barrier between them, and one of them writes.
    Race,
}

/// What to show, and what to look for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Query {
    /// The pixel, from the top left, or the global id of the thread to follow. Only that one is
    /// then checked, except for races.
    pub thread: Option<[u32; 3]>,
    /// The run stops at the first of these. Races do not stop it.
    pub checks: Vec<Check>,
    /// Goes on instead, and gives the first finding of each line.
    pub keep_going: bool,
}

/// A source line or a bundle that the followed lane has run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// Where it was written, if that is known.
    pub line: Option<Line>,
    /// The followed lane's number, and a bit for each active lane. The prologue has no lanes.
    pub lanes: Option<(usize, u64)>,
    /// What it made, such as `uv = (0.25, 0.5)`.
    pub values: Vec<String>,
}

/// Something that a [`Check`] has found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// Which one.
    pub check: Check,
    /// In which pixel or thread. What happens in the prologue happens in all.
    pub thread: Option<[u32; 3]>,
    /// What happened.
    pub message: String,
    /// Where, if that is known.
    pub line: Option<Line>,
    /// The message on its line, and for a race the other access on its own.
    pub diagnostics: Vec<Diagnostic>,
}

/// A source, built so that it can be followed.
pub struct Tracer {
    shader: Shader,
    mapped: Mapped,
    is_watched: bool,
    /// The same source with nothing kept alive to be shown, if it is watched and in Q16.16.
    unwatched: Option<Mapped>,
}

impl Tracer {
    /// Reads and builds a source, a listing or a program file.
    pub fn open(path: &Path, options: &BuildOptions, view: View) -> Result<Self, Error> {
        let source = Source::open(path, options)?;
        let is_watched = view == View::Source && source.language.is_some();
        let ((shader, mut mapped), mut unwatched) = (source.build()?, None);
        if is_watched {
            if options.compiler.precision == Precision::Q16 {
                unwatched = Some(source.build_otherwise(follow_the_source)?);
            }
            mapped = source.build_otherwise(|options| {
                follow_the_source(options);
                options.watch = true;
            })?;
        }
        Ok(Self {
            shader,
            mapped,
            is_watched,
            unwatched,
        })
    }

    /// The program as any other command builds it, to make a [`Work`] with.
    pub fn shader(&self) -> &Shader {
        &self.shader
    }

    /// Runs a work. `show` gets each step of the followed lane, and says whether to go on.
    pub fn run(
        &self,
        work: &Work,
        query: &Query,
        mut show: impl FnMut(&Step) -> bool,
    ) -> Result<Vec<Finding>, Error> {
        let case = case(&self.mapped.program, work)?;
        self.check_thread(work, query)?;
        let mut checks = Checks::new(&self.mapped, query, self.is_watched);
        if let Some(unwatched) = &self.unwatched
            && query.checks.contains(&Check::Saturation)
        {
            checks.real_saturations = Some(saturations(unwatched, work, query.thread)?);
        }

        let mut session = Session::new(&self.mapped, query, checks);
        if let Some(thread) = query.thread {
            let follower = Follower::new(&self.mapped, thread, self.is_watched, &mut show);
            session.follower = Some(follower);
        }
        let outcome = mugo_model::observe(&case, &mut session);
        session.follower.iter_mut().for_each(Follower::flush);
        let mut findings = session.checks.findings;
        findings.extend(session.races.into_iter().flat_map(|races| races.findings));
        match outcome {
            Err(_) if findings.is_empty() => {
                Err(mugo_vm::Fault::OutOfFuel { fuel: case.fuel }.into())
            }
            _ => Ok(findings),
        }
    }

    fn check_thread(&self, work: &Work, query: &Query) -> Result<(), Error> {
        let extent = self.mapped.threads(work);
        match query.thread {
            Some(thread) if (0..3).any(|axis| thread[axis] >= extent[axis]) => {
                Err(Error::NoSuchThread { thread, extent })
            }
            _ => Ok(()),
        }
    }
}

/// Those of a program that shows nothing. A value that is only kept to be shown may saturate where
/// the real program does not.
fn saturations(
    mapped: &Mapped,
    work: &Work,
    thread: Option<[u32; 3]>,
) -> Result<HashSet<Saturation>, Error> {
    let all = Query {
        thread,
        checks: vec![Check::Saturation],
        keep_going: true,
    };
    let mut session = Session::new(mapped, &all, Checks::new(mapped, &all, false));
    // If it runs out of fuel, so does the next run.
    _ = mugo_model::observe(&case(&mapped.program, work)?, &mut session);
    Ok(session.checks.saturations)
}

/// Every level gives the same bits, so the one that moves nothing will do. But `--fast-math`'s
/// results come from the optimiser.
fn follow_the_source(options: &mut CompileOptions) {
    if !options.fast_math {
        options.level = Level::O0;
    }
    options.predicates = false;
    options.max_gprs = CompileOptions::MAX_GPRS;
    options.disabled.push("pack".into());
}

impl Finding {
    fn new(
        mapped: &Mapped,
        check: Check,
        thread: Option<[u32; 3]>,
        at: Option<&Location>,
        message: String,
    ) -> Self {
        Self {
            check,
            thread,
            line: at.map(|at| mapped.line(at)),
            diagnostics: at.iter().map(|at| mapped.diagnose(at, &message)).collect(),
            message,
        }
    }
}
