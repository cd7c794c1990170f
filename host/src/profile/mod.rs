//! The profiler: where a program's time goes, and how fast it should run on each board.
//!
//! 1. `counts` runs the program in the reference model, and counts the waves and lanes that reach
//!    each instruction. Those are the same on every target, so no target needs a counter.
//! 2. `prices` says what each operation costs on each kind of core.
//! 3. `branches` and `heat` sum that up by construct and by pixel, and this file by line.
//!    `speed` turns the whole into a rate for each board.
//! 4. `record` keeps what the compiler can use, for [`BuildOptions::profile`].
//!
//! ```
//! use mugo_host::profile::Profiler;
//! use mugo_host::{BuildOptions, Frame, Setup};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("wave.vliw");
//! std::fs::write(&path, "ADD R1.x, R0.x, R0.y\nSIN_RAD R1.x, R1.x\nEXPORT PIX0, R1").unwrap();
//! let profiler = Profiler::open(&path, &BuildOptions::default())?;
//! let work = Setup::new(profiler.shader()).draw(&Frame::new(8, 8))?;
//! let mut profile = profiler.start(Default::default());
//! profile.add(&work)?;
//! let dearest = profile.lines().remove(0);
//! assert_eq!(dearest.line.unwrap().text, "EXPORT PIX0, R1");
//! # Ok::<(), mugo_host::Error>(())
//! ```

mod branches;
mod counts;
mod heat;
mod origin;
mod prices;
mod record;
mod speed;
#[cfg(test)]
mod tests;
mod uniforms;

pub use branches::{Branch, Construct};
pub use prices::Processor;
pub(crate) use record::apply;
pub use speed::Speed;
pub use uniforms::{Behaviour, UniformUse};

use crate::observed::{Mapped, Source, case};
use crate::{BuildOptions, CompileOptions, Error, Line, Picture, Shader, Work, flash};
use counts::Counts;
use heat::Heat;
use mugo_model::Position;
use prices::Prices;
use record::Record;
use std::collections::BTreeMap;
use std::path::Path;

/// A source, built so that it can be profiled.
pub struct Profiler {
    source: Source,
    shader: Shader,
    built: Mapped,
    /// The same with every `if` and loop still there, if the compiler has taken some away.
    plain: Option<Mapped>,
}

impl Profiler {
    /// Reads and builds a source, a listing or a program file.
    pub fn open(path: &Path, options: &BuildOptions) -> Result<Self, Error> {
        let source = Source::open(path, options)?;
        let (shader, built) = source.build()?;
        let keep_branches = |options: &mut CompileOptions| {
            options.predicates = false;
            options.disabled.push("unroll".into());
        };
        // It may nest too deep that way, and then the real program must do.
        let plain = (source.language).and_then(|_| source.build_otherwise(keep_branches).ok());
        let plain = plain.filter(|plain| plain.program != built.program);
        Ok(Self {
            source,
            shader,
            built,
            plain,
        })
    }

    /// The program as any other command builds it, to make a [`Work`] with.
    pub fn shader(&self) -> &Shader {
        &self.shader
    }

    /// An empty profile, whose lines and pixels have the costs of this processor.
    pub fn start(&self, processor: Processor) -> Profile<'_> {
        Profile {
            profiler: self,
            processor,
            runs: 0,
            built: Run::new(&self.built, processor),
            plain: self.plain.as_ref().map(|plain| Run::new(plain, processor)),
            heat: Heat::default(),
            uniforms: uniforms::Seen::default(),
            measured: BTreeMap::new(),
        }
    }
}

/// One build, and what it has done so far.
struct Run<'a> {
    mapped: &'a Mapped,
    prices: Prices,
    counts: Counts,
}

impl<'a> Run<'a> {
    fn new(mapped: &'a Mapped, processor: Processor) -> Self {
        Self {
            mapped,
            prices: Prices::of(&mapped.program, processor),
            counts: Counts::new(&mapped.program),
        }
    }
}

/// What some frames or dispatches have done. Cycles are for the average one.
pub struct Profile<'a> {
    profiler: &'a Profiler,
    processor: Processor,
    runs: u32,
    built: Run<'a>,
    plain: Option<Run<'a>>,
    heat: Heat,
    uniforms: uniforms::Seen,
    /// The sum and the number of the cycle counts from emulated boards.
    measured: BTreeMap<Processor, (u64, u32)>,
}

/// What one line costs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LineCost {
    /// None for what belongs to no line, such as starting a wave.
    pub line: Option<Line>,
    /// The model's estimate.
    pub cycles: f64,
    /// The share of the lanes that were idle there, from 0 to 1.
    pub idle: f64,
}

impl Profile<'_> {
    /// Runs one frame or dispatch, and adds what it did.
    pub fn add(&mut self, work: &Work) -> Result<(), Error> {
        let Run {
            mapped,
            prices,
            counts,
        } = &mut self.built;
        let case_as_built = case(&mapped.program, work)?;
        self.heat.fit(mapped.threads(work));
        counts.add(&case_as_built, Some((prices, &mut self.heat)))?;
        self.uniforms
            .add(&self.profiler.shader().program(), &case_as_built);
        if let Some(Run { mapped, counts, .. }) = &mut self.plain {
            let mut case = case(&mapped.program, work)?;
            // Unrolled passes took no fuel, and the real program has just been seen to end.
            case.fuel = u32::MAX;
            counts.add(&case, None)?;
        }
        self.runs += 1;
        Ok(())
    }

    /// Takes the [`cycles`](crate::Outcome::cycles) of one run in place of the estimate.
    pub fn add_counted(&mut self, processor: Processor, cycles: u64) {
        let (sum, runs) = self.measured.entry(processor).or_default();
        (*sum, *runs) = (*sum + cycles, *runs + 1);
    }

    /// The estimate for a processor.
    pub fn estimate(&self, processor: Processor) -> f64 {
        let prices = Prices::of(&self.built.mapped.program, processor);
        prices.total(&self.built.counts) / f64::from(self.runs.max(1))
    }

    /// Each line that has run, the dearest first. A function's lines sum up all its calls.
    pub fn lines(&self) -> Vec<LineCost> {
        let Run {
            mapped,
            prices,
            counts,
        } = &self.built;
        let mut sums = BTreeMap::from([(None, [prices.starts(counts), 0.0])]);
        for (instruction, count) in counts.reached.iter().enumerate() {
            for (operation, price) in prices.operations[instruction].iter().enumerate() {
                let line = mapped.locate(Position {
                    instruction,
                    operation,
                });
                let [cycles, idle] = sums.entry(line.map(|at| mapped.line(at))).or_default();
                *cycles += price.of(count);
                *idle += price.of(count) * count.idle();
            }
        }
        let cost = |(line, [cycles, idle]): (_, [f64; 2])| LineCost {
            line,
            cycles: cycles / f64::from(self.runs),
            idle: idle / cycles,
        };
        let mut lines: Vec<_> = sums
            .into_iter()
            .filter(|(_, sum)| sum[0] > 0.0)
            .map(cost)
            .collect();
        lines.sort_by(|a, b| b.cycles.total_cmp(&a.cycles));
        lines
    }

    /// Each `if`, loop and way out of one, in the order of the source.
    pub fn branches(&self) -> Vec<Branch> {
        branches::list(self.with_branches(), &self.built)
    }

    fn with_branches(&self) -> &Run<'_> {
        self.plain.as_ref().unwrap_or(&self.built)
    }

    /// What each uniform did.
    pub fn uniforms(&self) -> Vec<UniformUse> {
        self.uniforms.list().into()
    }

    /// What to expect of each real board.
    pub fn speeds(&self) -> Vec<Speed> {
        let speed = |board: &'static flash::Board| {
            let processor = Processor::named(board.core);
            match self.measured.get(&processor) {
                Some(&(sum, runs)) => Speed::new(board, sum as f64 / f64::from(runs), true),
                None => Speed::new(board, self.estimate(processor), false),
            }
        };
        flash::BOARDS.iter().map(speed).collect()
    }

    /// The work that each pixel or thread asks for, from black for none through blue, red and
    /// yellow to white for the most. With it come the cycles of the cheapest and of the dearest.
    pub fn heat_map(&self) -> Option<(Picture, [f64; 2])> {
        self.heat.picture(self.runs)
    }

    /// The processor whose cycles the lines and the heat map have.
    pub fn processor(&self) -> Processor {
        self.processor
    }

    /// The file for [`BuildOptions::profile`]. If `earlier` names one of the same source, the new
    /// one sums up both.
    pub fn to_file(&self, earlier: Option<&Path>) -> Result<Vec<u8>, Error> {
        let mut record = Record::of(self);
        if let Some(path) = earlier {
            record.merge(path)?;
        }
        Ok(record.to_bytes())
    }
}
