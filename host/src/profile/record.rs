//! The profile's file, and what a build makes of it.

use super::Profile;
use super::branches::{self, Kind};
use super::counts::Count;
use super::origin::Origin;
use super::uniforms::{Behaviour, Seen, UniformUse};
use crate::{BuildOptions, Diagnostic, Error, files};
use mugo_compiler::Location;
use mugo_compiler::internal::Advice;
use mugo_isa::limits;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    /// Names the format, and holds its version.
    mugo_profile: u32,
    origin: Origin,
    runs: u64,
    /// Of all the runs.
    cycles: f64,
    branches: Vec<Entry<[Count; 3]>>,
    loops: Vec<Entry<f64>>,
    uniforms: Vec<UniformUse>,
}

/// For an `if`, how often it and its two arms were reached. For a loop, its cycles.
#[derive(Serialize, Deserialize)]
struct Entry<T> {
    /// The file's name, the line and the column.
    at: (String, u32, Option<u32>),
    counts: T,
}

impl<T> Entry<T> {
    fn new(at: &Location, counts: T) -> Self {
        let name = at.file.file_name().unwrap_or_default().to_string_lossy();
        let at = (name.into(), at.line, at.column);
        Self { at, counts }
    }

    fn location(&self) -> Location {
        Location::new(&self.at.0, self.at.1, self.at.2)
    }
}

impl Record {
    pub fn of(profile: &Profile) -> Self {
        let (run, source) = (profile.with_branches(), &profile.profiler.source);
        let mut record = Self {
            mugo_profile: VERSION,
            origin: Origin::new(
                &source.path,
                &source.bytes,
                &run.mapped.inputs,
                &source.options,
            ),
            runs: profile.runs.into(),
            cycles: run.prices.total(&run.counts).round(),
            branches: Vec::new(),
            loops: Vec::new(),
            uniforms: profile.uniforms(),
        };
        for ((at, kind), sum) in branches::sums(run) {
            match kind {
                Kind::If => (record.branches)
                    .push(Entry::new(at, [sum.reached, sum.inside[0], sum.inside[1]])),
                Kind::Loop => record.loops.push(Entry::new(at, sum.cycles.round())),
                Kind::Exit => {}
            }
        }
        record
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let text = serde_json::to_string_pretty(self).expect("all its keys are strings");
        (text + "\n").into_bytes()
    }

    fn read(path: &Path) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Head {
            mugo_profile: u32,
        }
        let bytes = files::read(path, "a profile", limits::FILE_BYTES as u64)?;
        let text = mugo_compiler::decode(&bytes);
        let problem = match serde_json::from_str(&text) {
            Ok(Head {
                mugo_profile: VERSION,
            }) => match serde_json::from_str(&text) {
                Ok(record) => return Ok(record),
                Err(error) => error.to_string(),
            },
            Ok(Head { mugo_profile }) => {
                format!("it has version {mugo_profile}, and this mugo reads {VERSION}")
            }
            Err(error) => format!("{error}; `mugo profile SRC -o FILE` writes one"),
        };
        Err(Error::BadProfile {
            path: path.into(),
            problem,
        })
    }

    /// Adds the runs of another file.
    pub fn merge(&mut self, path: &Path) -> Result<(), Error> {
        fn add<T>(sums: &mut Vec<Entry<T>>, more: Vec<Entry<T>>, add: impl Fn(&mut T, T)) {
            let places: BTreeMap<_, _> = sums.iter().map(|it| it.at.clone()).zip(0..).collect();
            for entry in more {
                match places.get(&entry.at) {
                    Some(&n) => add(&mut sums[n as usize].counts, entry.counts),
                    None => sums.push(entry),
                }
            }
        }
        let other = Self::read(path)?;
        if other.origin != self.origin {
            let problem =
                "it is of another source, or of other flags, so nothing can be added to it".into();
            return Err(Error::BadProfile {
                path: path.into(),
                problem,
            });
        }
        (self.runs, self.cycles) = (
            self.runs.saturating_add(other.runs),
            self.cycles + other.cycles,
        );
        add(&mut self.loops, other.loops, |sum, more| *sum += more);
        add(&mut self.branches, other.branches, |sums, more| {
            sums.iter_mut()
                .zip(more)
                .for_each(|(sum, more)| *sum += more);
        });
        let mut seen = Seen::default();
        (self.uniforms.drain(..).chain(other.uniforms)).for_each(|it| seen.note(it));
        self.uniforms = seen.list().into();
        Ok(())
    }

    fn advice(&self) -> Advice {
        let percent = |part: f64, whole: f64| (100.0 * part / whole).round() as u8;
        let mut advice = Advice::default();
        for entry in self.branches.iter().filter(|it| it.counts[0].waves > 0) {
            let [reached, arms @ ..] = entry.counts;
            let spared = |of: fn(Count) -> u64| {
                arms.map(|arm| {
                    percent(
                        of(reached).saturating_sub(of(arm)) as f64,
                        of(reached) as f64,
                    )
                })
            };
            advice.add_branch(
                &entry.location(),
                spared(|it| it.waves),
                spared(|it| it.lanes),
            );
        }
        for entry in &self.loops {
            advice.add_loop(&entry.location(), percent(entry.counts, self.cycles));
        }
        advice
    }
}

/// Turns [`BuildOptions::profile`] into advice and variants. A stale one gives a warning instead.
pub(crate) fn apply(
    path: &Path,
    source: &[u8],
    options: &BuildOptions,
) -> Result<(BuildOptions, Vec<Diagnostic>), Error> {
    let mut options = options.clone();
    let Some(file) = options.profile.take() else {
        return Ok((options, Vec::new()));
    };
    let record = Record::read(&file)?;
    if let Some(change) = record.origin.change(path, source, &options) {
        let file = file.display();
        let message = format!("the profile {file} is stale, and is not used: {change}");
        let help = Some("make it again with `mugo profile`");
        let warning = Diagnostic::of_file(path, &message).with_help(help);
        return Ok((options, vec![warning.warning()]));
    }
    options.compiler.advice = record.advice();
    // What the user has said of a uniform stands.
    let is_named = |name: &str| {
        let mut given = options.specialize.iter();
        given.any(|(given, _)| format!(".{name}").ends_with(&format!(".{given}")))
    };
    let candidate = |UniformUse { name, behaviour }| match behaviour {
        Behaviour::Constant(value) if !is_named(&name) => Some((name, value)),
        _ => None,
    };
    let candidates: Vec<_> = record.uniforms.into_iter().filter_map(candidate).collect();
    options.specialize.extend(candidates);
    Ok((options, Vec::new()))
}
