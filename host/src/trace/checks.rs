//! Looks for NaNs, saturation and accesses out of bounds.

use super::{Check, Finding, MOST_FINDINGS, Query, values};
use crate::observed::Mapped;
use crate::printable;
use mugo_compiler::Location;
use mugo_compiler::internal::{Number, Subject, Watched};
use mugo_isa::{Access, AluOp, Features, Kind, Op, limits};
use mugo_model::ops::{NAN, saturates};
use mugo_model::{Done, Position, Reach, Transfer, Wave};
use std::collections::HashSet;

/// The one NaN that arithmetic on halves makes.
const HALF_NAN: u32 = 0x7e00;

/// An operation that has saturated, with what it was given.
pub(super) type Saturation = (Option<Location>, Op, [u32; 3]);

pub(super) struct Checks<'a> {
    mapped: &'a Mapped,
    query: Query,
    is_watched: bool,
    pub findings: Vec<Finding>,
    /// The lines that have one.
    lines: HashSet<(Check, Option<(&'a std::path::Path, u32)>)>,
    /// Those that are among the findings.
    pub saturations: HashSet<Saturation>,
    /// If there are these, no others count.
    pub real_saturations: Option<HashSet<Saturation>>,
    /// Of each lane, in the current step of the source.
    nans: [Cause; limits::MAX_LANES as usize],
}

/// Why a step of the source would give a NaN.
#[derive(Clone, Copy)]
enum Cause {
    /// No operation has had to do with one.
    Read,
    Given,
    /// This one has made it of numbers.
    Made(Op, [u32; 3]),
}

impl<'a> Checks<'a> {
    pub fn new(mapped: &'a Mapped, query: &Query, is_watched: bool) -> Self {
        Self {
            mapped,
            query: query.clone(),
            is_watched,
            findings: Vec::new(),
            lines: HashSet::new(),
            saturations: HashSet::new(),
            real_saturations: None,
            nans: [Cause::Read; _],
        }
    }

    pub fn has_stopped(&self) -> bool {
        match self.query.keep_going {
            true => self.findings.len() >= MOST_FINDINGS,
            false => !self.findings.is_empty(),
        }
    }

    fn wants(&self, check: Check, wave: &Wave, lane: usize) -> bool {
        let is_followed = |id| wave.is_prologue() || self.query.thread.is_none_or(|it| it == id);
        self.query.checks.contains(&check)
            && wave.thread(lane).is_some_and(|it| is_followed(it.global))
    }

    /// Says whether it is the first of its line.
    fn report(
        &mut self,
        check: Check,
        (wave, lane): (&Wave, usize),
        at: Option<&'a Location>,
        what: impl FnOnce() -> String,
    ) -> bool {
        let is_new = self
            .lines
            .insert((check, at.map(|at| (at.file.as_path(), at.line))));
        if is_new {
            let thread = wave
                .thread(lane)
                .filter(|_| !wave.is_prologue())
                .map(|it| it.global);
            let who = thread.map_or("every thread".into(), |it| values::thread(self.mapped, it));
            let message = format!("in {who}, {}", what());
            self.findings
                .push(Finding::new(self.mapped, check, thread, at, message));
        }
        is_new
    }

    pub fn operation(&mut self, wave: &Wave, at: Position, alu: &AluOp, done: Done) {
        let (Done { lane, sources, .. }, op) = (done, alu.op);
        if done.is_written && self.wants(Check::Nan, wave, lane) && gives_nan(op, done.result) {
            let mut floats = op.source_types().chars().zip(sources);
            let is_passed_on = floats.any(|(ty, bits)| ty == 'f' && f32::from_bits(bits).is_nan());
            if self.is_watched {
                // A built-in may make a NaN in a step whose result it does not use.
                self.nans[lane] = match self.nans[lane] {
                    _ if !is_passed_on => Cause::Made(op, sources),
                    Cause::Read => Cause::Given,
                    known => known,
                };
            } else if !is_passed_on || !self.has_found(Check::Nan) {
                let what = || format!("{} is NaN", values::operation(op, sources));
                self.report(Check::Nan, (wave, lane), self.mapped.locate(at), what);
            }
        }
        if done.is_written && self.wants(Check::Saturation, wave, lane) {
            let what = match op {
                // The logarithm of 0 is a step of `pow(0, y)`, which comes out right.
                Op::Log2Q16 => return,
                _ if saturates(op, sources) => values::operation(op, sources),
                _ if self.limits_an_integer(op, done) => {
                    format!("the integer {}", sources[0].cast_signed())
                }
                _ => return,
            };
            let location = self.mapped.locate(at);
            let saturation = (location.cloned(), op, sources);
            let what = || format!("{what} does not fit Q16.16, and saturates");
            if (self.real_saturations.as_ref()).is_none_or(|real| real.contains(&saturation))
                && self.report(Check::Saturation, (wave, lane), location, what)
            {
                self.saturations.insert(saturation);
            }
        }
    }

    fn has_found(&self, check: Check) -> bool {
        self.findings.iter().any(|finding| finding.check == check)
    }

    /// The compiler makes an integer fit before it shifts it into Q16.16.
    fn limits_an_integer(
        &self,
        op: Op,
        Done {
            sources, result, ..
        }: Done,
    ) -> bool {
        let limit = match op {
            Op::MinInt | Op::MinUint => i16::MAX,
            Op::MaxInt => i16::MIN,
            _ => return false,
        };
        let features = self.mapped.program.header.features;
        sources[1].cast_signed() == i32::from(limit)
            && result != sources[0]
            && features.with(Features::Q16) == features
    }

    pub fn access(&mut self, wave: &Wave, at: Position, access: &Access, transfer: Transfer) {
        let watched = self.mapped.watched(access, transfer.data);
        for &(watched, bits) in &watched {
            self.watched((wave, transfer.lane), watched, bits);
        }
        if !watched.is_empty() || !self.wants(Check::Bounds, wave, transfer.lane) {
            return;
        }
        let memory = || self.mapped.name_of(access.space);
        let (verb, effect) = match access.op.data() {
            0 => ("read", "gives 0"),
            _ => ("write", "is dropped"),
        };
        let place = match transfer.reach {
            Reach::Byte(_, 0) | Reach::Texel(_, [0, _]) => {
                format!("{}, to which nothing is bound,", memory())
            }
            Reach::Byte(address, bytes) => {
                let parts = values::parts(access, &transfer, address).into_iter();
                let mut starts = parts.map(|(start, _)| start);
                match starts.find(|start| !(0..bytes as i64).contains(start)) {
                    Some(byte) => format!("byte {byte} of {}, which has {bytes} bytes,", memory()),
                    None => return,
                }
            }
            Reach::Texel([x, y], [width, height]) if x >= width || y >= height => {
                let [x, y] = [x, y].map(u32::cast_signed);
                format!("texel {x},{y} of {}, which is {width}x{height},", memory())
            }
            _ => return,
        };
        let what = || format!("a {verb} of {place} is out of bounds and {effect}");
        self.report(
            Check::Bounds,
            (wave, transfer.lane),
            self.mapped.locate(at),
            what,
        );
    }

    fn watched(&mut self, (wave, lane): (&Wave, usize), watched: Watched<'a>, bits: u32) {
        let Watched {
            watch,
            word,
            number,
            ..
        } = watched;
        let at = watch.location.as_ref();
        match &watch.subject {
            Subject::Index(name, count)
                if bits >= *count && self.wants(Check::Bounds, wave, lane) =>
            {
                let (index, name) = (bits.cast_signed(), printable(name));
                let array = if name.is_empty() {
                    "an array".into()
                } else {
                    format!("`{name}`")
                };
                let what =
                    || format!("index {index} is out of bounds: {array} has {count} elements");
                self.report(Check::Bounds, (wave, lane), at, what);
            }
            Subject::Step if self.wants(Check::Nan, wave, lane) => {
                let is_nan = number == Number::Float && f32::from_bits(bits).is_nan();
                let what = match self.nans[lane] {
                    _ if !is_nan => None,
                    Cause::Made(op, sources) => Some(format!(
                        "this gives NaN, by {}",
                        values::operation(op, sources)
                    )),
                    // It comes from a line that has been named.
                    _ if self.has_found(Check::Nan) => None,
                    Cause::Given => Some("this is given a NaN".into()),
                    Cause::Read => Some("this reads a NaN".into()),
                };
                if let Some(what) = what {
                    self.report(Check::Nan, (wave, lane), at, || what);
                }
                if word + 1 == watch.numbers.len() {
                    self.nans[lane] = Cause::Read;
                }
            }
            _ => {}
        }
    }
}

/// Whether a result is a NaN, and not an integer or a mask with the same bits.
fn gives_nan(op: Op, result: u32) -> bool {
    use Op::*;
    match op {
        AddF16 | SubF16 | MulF16 | FmaF16 | DivF16 | SqrtF16 | DotF16 => {
            [result & 0xffff, result >> 16].contains(&HALF_NAN)
        }
        DotF16ToFloat => result == NAN,
        _ if op.name().starts_with("F_TO_") || op.name().starts_with("PACK_") => false,
        _ if matches!(op.kind(), Kind::Predicate(_) | Kind::Kill(_)) => false,
        _ => {
            result == NAN && op.source_types().starts_with('f') && !op.source_types().contains('b')
        }
    }
}
