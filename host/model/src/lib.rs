//! The reference model: the machine of `docs/isa.md`, one lane and one slot at a time.
//!
//! It is written from the manual alone, to be checked against it by eye, and shares no execution
//! code with the VM. It takes only programs that verify.
//!
//! The tests hold every engine of the VM to it. That is why the debugger and the profiler can
//! observe it in their place, and the VM needs no hooks.
//!
//! This crate serves `mugo-host` and the tests. **Nothing in it is a promise**: all its items are
//! hidden, and may change in any release. To watch a program, use `mugo_host::trace`.
//!
//! ```
//! use mugo_isa::{Program, build, text};
//! use mugo_model::{Case, Launch};
//!
//! let file = text::assemble("ADD R1.x, 1.5, 2.0", &Default::default())?.into_bytes();
//! let program = build::Program::read(&Program::parse(&file)?)?;
//! let output = mugo_model::run(&Case::new(program, Launch::Groups([1; 3]))).unwrap();
//! assert_eq!(output.probes[0].1, 3.5f32.to_bits());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod alu;
mod case;
mod control;
mod image;
mod matrix;
mod memory;
#[doc(hidden)]
pub mod numerics;
mod observer;
#[doc(hidden)]
pub mod ops;
#[doc(hidden)]
pub mod survey;
mod threads;

#[doc(hidden)]
pub use case::{Case, Launch, Memory, OutOfFuel, Outcome, Output, Shape};
#[doc(hidden)]
pub use observer::{Done, Observer, Position, Reach, Transfer};
#[doc(hidden)]
pub use threads::Thread;

use control::{Construct, Pause};
use mugo_isa::{Channel, Operand, Source};
use std::collections::BTreeMap;

const SIGN: u32 = 1 << 31;

/// Runs a case to its end.
#[doc(hidden)]
pub fn run(case: &Case) -> Outcome {
    observe(case, &mut ())
}

/// Runs a case, and tells an observer all that happens. If that leaves some threads out or ends the
/// run, the output is what there is by then.
#[doc(hidden)]
pub fn observe(case: &Case, observer: &mut impl Observer) -> Outcome {
    let mut dispatch = Dispatch::new(case);
    let mut prologue = Wave::new(case, &[Some(Thread::default())], 0, [0; 256]);
    prologue.is_prologue = true;
    prologue.run(&mut dispatch, observer)?;

    let mut first_thread = None;
    for team in threads::teams(case) {
        if observer.has_seen_enough() {
            break;
        } else if !observer.starts(team.iter().flatten().flatten()) {
            continue;
        }
        dispatch.lds.fill(0);
        let main = dispatch.routines[1];
        let start = |threads: &Vec<_>| Wave::new(case, threads, main, prologue.scalars);
        let mut waves: Vec<Wave> = team.iter().map(start).collect();
        dispatch.run_in_turns(&mut waves, observer)?;
        first_thread.get_or_insert_with(|| waves[0].lanes[0].registers.clone());
    }

    let probe = |channel: Channel| Some((channel, first_thread.as_ref()?[channel.index()]));
    Ok(Output {
        memories: dispatch.bindings.into_iter().map(|m| m.words).collect(),
        probes: case.program.live_out.iter().filter_map(probe).collect(),
    })
}

/// What all waves share.
struct Dispatch<'a> {
    case: &'a Case,
    /// Where the prologue, the main routine and each function start.
    routines: Vec<usize>,
    has_helpers: bool,
    bindings: Vec<Memory>,
    gds: Vec<u32>,
    /// That of the group that is running.
    lds: Vec<u32>,
}

impl<'a> Dispatch<'a> {
    fn new(case: &'a Case) -> Self {
        let header = &case.program.header;
        Self {
            case,
            routines: survey::routines(&case.program),
            has_helpers: survey::has_derivatives(&case.program),
            bindings: case.memories.clone(),
            gds: vec![0; header.gds_bytes as usize / 4],
            lds: vec![0; header.lds_bytes as usize / 4],
        }
    }

    fn run_in_turns(
        &mut self,
        waves: &mut [Wave],
        observer: &mut impl Observer,
    ) -> Result<(), OutOfFuel> {
        let mut unfinished: Vec<&mut Wave> = waves.iter_mut().collect();
        while !unfinished.is_empty() {
            for wave in std::mem::take(&mut unfinished) {
                if wave.run(self, observer)? == Pause::AtBarrier {
                    unfinished.push(wave);
                }
            }
            observer.barrier();
        }
        Ok(())
    }
}

/// Whether a lane runs, and if not, what it waits for. A number is a place on the wave's stack.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Active,
    /// For the `ELSE` or the end of this construct.
    Off(usize),
    /// For the end of this loop's pass.
    Continued(usize),
    /// For nothing: it never started, or was discarded.
    Stopped,
}

struct Lane {
    thread: Thread,
    state: State,
    helper: bool,
    test: bool,
    registers: Vec<u32>,
    scratch: Vec<u32>,
    // The rest lasts for one ALU clause.
    locals: BTreeMap<Channel, u32>,
    previous: [u32; 5],
    discarded: bool,
}

impl Lane {
    fn new(case: &Case, thread: Option<Thread>) -> Self {
        let state = thread.map_or(State::Stopped, |_| State::Active);
        let thread = thread.unwrap_or_default();
        let mut registers = vec![0; Channel::COUNT];
        for channel in case.program.live_in.iter() {
            let preset = case.presets.iter().find(|(set, _)| *set == channel);
            let id = thread.entry.as_flattened().get(channel.index());
            registers[channel.index()] = *preset.map(|(_, bits)| bits).or(id).unwrap_or(&0);
        }
        Self {
            thread,
            state,
            helper: thread.off_edge,
            test: true,
            registers,
            scratch: vec![0; case.program.header.scratch_bytes as usize / 4],
            locals: BTreeMap::new(),
            previous: [0; 5],
            discarded: false,
        }
    }
}

/// Lanes that run in step.
#[doc(hidden)]
pub struct Wave {
    is_prologue: bool,
    lanes: Vec<Lane>,
    scalars: [u32; 256],
    next: usize,
    stack: Vec<Construct>,
    fuel_used: u32,
}

impl Wave {
    fn new(case: &Case, threads: &[Option<Thread>], start: usize, scalars: [u32; 256]) -> Self {
        Self {
            is_prologue: false,
            lanes: threads.iter().map(|&t| Lane::new(case, t)).collect(),
            scalars,
            next: start,
            stack: vec![Construct::Routine { caller: None }],
            fuel_used: 0,
        }
    }

    /// The numbers of the active lanes, from the lowest up.
    fn active(&self) -> Vec<usize> {
        (0..self.lanes.len())
            .filter(|&n| self.lanes[n].state == State::Active)
            .collect()
    }

    /// An operand's value in lane `n`.
    fn read(&self, dispatch: &Dispatch, n: usize, operand: Operand) -> u32 {
        let lane = &self.lanes[n];
        let mut bits = match operand.source {
            Source::Register(channel) => match lane.locals.get(&channel) {
                Some(&local) => local,
                None => lane.registers[channel.index()],
            },
            Source::Previous(slot) => lane.previous[slot as usize],
            Source::Scalar(number) => self.scalars[usize::from(number)],
            Source::Constant { binding, word } => {
                let words = &dispatch.bindings[usize::from(binding)].words;
                words.get(usize::from(word)).copied().unwrap_or(0)
            }
            Source::Literal(bits) => bits,
            Source::Id(id) => lane.thread.id(id, n, dispatch.case),
            other => panic!("the model lacks {other:?}"),
        };
        if operand.abs {
            bits &= !SIGN;
        }
        if operand.neg {
            bits ^= SIGN;
        }
        bits
    }
}
