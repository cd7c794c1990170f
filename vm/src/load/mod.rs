//! The loader: turns a verified program into a plan, one clause at a time.
//!
//! 1. [`lower`] reads a clause's bundles and their [`operands`] into a [`graph`] of values. Bundles,
//!    slots, `PV` and modifiers end there.
//! 2. [`emit`] writes the graph out depth first, so that short-lived values share a few rows. Where
//!    there is an engine, [`chain`] passes results from step to step in its accumulator.
//! 3. [`memory`], `matrix` and [`flow`] write the steps between those clauses.
//!
//! Each of the program's [`variants`] then goes the same way.
//!
//! The same pass measures a plan when it is given nowhere to write, and makes one that is larger
//! than RAM a part at a time.

mod chain;
mod emit;
mod flow;
mod graph;
mod lower;
#[cfg(feature = "matrix")]
mod matrix;
mod memory;
mod operands;
mod pool;
mod variants;
mod writer;

pub(crate) use graph::Scratch;

use crate::arch::{self, HAS_ENGINE};
use crate::plan::{Field, Plan, RegisterRow, Row, Step, Trait, Uniform};
use crate::verify::Routine;
use crate::{LoadError, Verified};
use chain::Accumulator;
use flow::{Clock, Constructs};
use graph::{Graph, Value};
use lower::Writes;
use mugo_isa::{Access, Bundle, FormatError, Instruction, Op, Space, Stage, limits};
use pool::Pool;
use writer::{Writer, Written};

/// How many words of all its constant buffers a frame keeps a copy of, at most.
const KEPT_CONSTANTS: u16 = 1024;

impl<'a> Plan<'a> {
    /// The words that [`load_part`](Self::load_part) works in. A later version may need more.
    pub const SCRATCH_WORDS: usize = size_of::<Scratch>() / 4;

    /// The words that the program's plan takes. Finding out takes as long as loading it.
    pub fn words_needed(program: &Verified<'_>) -> usize {
        Self::load_part(program, 0, &mut [], &mut [0; _], &mut || {})
    }

    /// Writes the program's plan at the start of `buffer`. The program is not needed after that.
    ///
    /// Takes about 5 KiB of stack.
    pub fn load(program: &Verified<'_>, buffer: &'a mut [u32]) -> Result<Self, LoadError> {
        match Self::load_part(program, 0, buffer, &mut [0; _], &mut || {}) {
            words if words <= buffer.len() => Self::open(buffer),
            words => Err(LoadError::PlanTooSmall {
                needed: 4 * words,
                available: 4 * buffer.len(),
            }),
        }
    }

    /// Writes the plan's words from `first` on, as many as fit, and returns the length of the whole
    /// plan. So a plan that is larger than RAM can be copied to flash in parts, and
    /// [opened](Plan::open) there. Each part takes about as long as the whole.
    ///
    /// With `scratch` from the caller, it takes under 2 KiB of stack. `between_clauses` is called
    /// after each, and may feed a watchdog.
    pub fn load_part(
        program: &Verified<'_>,
        first: usize,
        buffer: &mut [u32],
        scratch: &mut [u32; Plan::SCRATCH_WORDS],
        between_clauses: &mut dyn FnMut(),
    ) -> usize {
        let mut window = Window {
            buffer,
            first,
            scratch,
        };
        let end = window.plan(program, 0, between_clauses);
        match crate::RUNS_VARIANTS && program.facts.has_variants {
            true => window.variants(program, end, between_clauses),
            false => end,
        }
    }
}

/// The words of a plan that are wanted, and the room to make them in.
struct Window<'a> {
    buffer: &'a mut [u32],
    first: usize,
    scratch: &'a mut [u32; Plan::SCRATCH_WORDS],
}

impl Window<'_> {
    /// Writes one program's plan from word `base` on, and returns its end.
    #[inline(never)]
    fn plan(
        &mut self,
        program: &Verified<'_>,
        base: usize,
        between_clauses: &mut dyn FnMut(),
    ) -> usize {
        let before = base.saturating_sub(self.first);
        let buffer = self.buffer.get_mut(before..).unwrap_or_default();
        let mut starts = None;
        loop {
            let out = Writer::new(buffer, self.first.saturating_sub(base), starts);
            let scratch = arch::scratch::lend(self.scratch);
            match write(program, out, scratch, between_clauses) {
                Written::All { words } => return base + words,
                Written::AllButStarts { at } => starts = Some(at),
            }
        }
    }
}

#[inline(always)]
fn write<'a>(
    verified: &'a Verified<'a>,
    out: Writer<'_>,
    scratch: &'a mut Scratch,
    between_clauses: &mut dyn FnMut(),
) -> Written {
    let (header, can_regroup) = (verified.program().header(), verified.can_regroup());
    let lanes = match u32::from(header.lanes) {
        stated if can_regroup => arch::best_lanes(stated),
        stated => stated,
    };
    let mut loader = Loader {
        graph: Graph::new(scratch),
        accumulator: Accumulator::UNKNOWN,
        chains: HAS_ENGINE && arch::engine::takes(lanes),
        whole_waves: HAS_ENGINE && arch::engine::takes_at_once(lanes),
        discards: false,
        starts: false,
        previous: [Value::NONE; 5],
        out,
        clock: Clock::default(),
        verified,
        routine: Routine::PROLOGUE,
        main: 0,
        function_table: 0,
        writes: Writes::default(),
        words: [0; _],
        rows: Pool::default(),
        uniforms: Pool::default(),
        constants: [0; limits::BINDINGS + 1],
        constructs: Constructs::default(),
    };
    loader.tables();
    // This cannot fail, since the verifier has decoded the same bytes.
    let _ = arch::with_exact_floats(|| loader.code(between_clauses));
    loader.fields(can_regroup);
    loader.out.finish()
}

#[repr(C)] // The busiest fields come first, where short instructions can reach them.
struct Loader<'a, 'b> {
    graph: Graph<'a>,
    accumulator: Accumulator,
    /// An engine will run the plan's rows, and its scalars and control flow too.
    chains: bool,
    whole_waves: bool,
    /// The clause has a discard.
    discards: bool,
    /// See [`Trait::Starts`].
    starts: bool,
    /// The results of the clause's last bundle, by slot.
    previous: [Value; 5],
    out: Writer<'b>,
    clock: Clock,
    verified: &'a Verified<'a>,
    routine: Routine,
    /// The main routine's first step.
    main: u32,
    function_table: usize,
    writes: Writes,
    /// Where a general step is put together.
    words: [u32; Step::LONGEST],
    /// For short-lived values.
    rows: Pool,
    uniforms: Pool,
    /// The first uniform of each binding's kept constants, and the end of the last binding's.
    constants: [u16; limits::BINDINGS + 1],
    constructs: Constructs,
}

impl Loader<'_, '_> {
    /// Writes what stands before the steps, and so settles where registers and constants live.
    #[inline(never)]
    fn tables(&mut self) {
        let (program, facts) = (self.verified.program(), &self.verified.facts);
        let registers = &self.verified.registers;
        self.out.reserve(Field::COUNT);

        let first = Uniform::FIRST_SCALAR.0 + facts.scalars;
        let mut next = first;
        self.constants[0] = first;
        let bindings = facts
            .constants
            .iter()
            .rposition(|&used| used > 0)
            .map_or(0, |last| last + 1);
        let used = facts.constants.iter().take(bindings);
        for (&used, end) in used.zip(&mut self.constants[1..]) {
            let kept = u16::from(used).min(KEPT_CONSTANTS - (next - first));
            self.out.push(kept.into());
            next += kept;
            *end = next;
        }
        self.uniforms.first = next;
        self.out.end_part(Field::Bindings);

        let (live_in, live_out) = (program.live_in(), program.live_out());
        let mut started = 0;
        self.rows.first = Row::FIRST_REGISTER.0;
        for channel in registers.rows.iter() {
            let flag =
                |set: &mugo_isa::ChannelSet, flag| if set.contains(channel) { flag } else { 0 };
            self.out.push(
                channel.index() as u32
                    | flag(&registers.started, RegisterRow::STARTED)
                    | flag(&live_in, RegisterRow::LIVE_IN)
                    | flag(&live_out, RegisterRow::LIVE_OUT),
            );
            if registers.started.contains(channel) {
                started = self.rows.first;
            }
            self.rows.first += 1;
        }
        self.out.set_field(Field::Started, started.into());
        self.starts = started > 0 || facts.lds || program.header().scratch_bytes > 0;
        self.out.end_part(Field::Registers);

        self.function_table = self.out.reserve(facts.functions.into());
        self.out.end_part(Field::Functions);
        if !facts.shares_table {
            program.table().for_each(|word| self.out.push(word));
        }
        self.out.end_part(Field::TableWords);
    }

    #[inline(never)]
    fn code(&mut self, between_clauses: &mut dyn FnMut()) -> Result<(), FormatError> {
        let (mut bundle, mut access) = (Bundle::default(), Access::new(Op::Load, Space::Table));
        let mut instructions = self.verified.program().instructions();
        // Each stays where it is returned, since a move would call `memcpy`.
        while let Some(Ok((_, instruction))) = &mut instructions.next() {
            match instruction {
                Instruction::Alu(bundles) | Instruction::Scalar(bundles) => {
                    self.clause(bundles, &mut bundle)?
                }
                Instruction::Memory(accesses) => {
                    while accesses.read(&mut access)?.is_some() {
                        self.access(&access);
                    }
                }
                #[cfg(feature = "matrix")]
                Instruction::Matrix(clause) => clause.clone().with(|mma| {
                    self.matrix(mma);
                    Ok::<_, FormatError>(())
                })?,
                Instruction::Control(control) => self.control(*control),
                _ => {}
            }
            between_clauses();
        }
        Ok(())
    }

    fn fields(&mut self, can_regroup: bool) {
        let (header, facts) = (self.verified.program().header(), &self.verified.facts);
        let pixel = header.stage == Stage::Pixel;
        let bit = |what: Trait, holds: bool| u32::from(holds) << what as u32;
        let traits = bit(Trait::Pixel, pixel)
            | bit(Trait::Barriers, facts.barriers)
            | bit(Trait::Helpers, facts.derivatives)
            | bit(Trait::SharesWaves, self.verified.shares_waves())
            | bit(Trait::Regroupable, can_regroup)
            | bit(Trait::StaleScalars, facts.stale_scalars)
            | bit(Trait::Starts, self.starts)
            | bit(Trait::Variants, facts.has_variants);

        let out = &mut self.out;
        out.set_field(Field::Magic, Field::MAGIC);
        out.set_field(Field::Traits, traits);
        out.set_field(Field::Main, self.main);
        out.set_field(Field::Lanes, header.lanes.into());
        out.set_field(Field::GroupX, header.group[0].into());
        out.set_field(Field::GroupY, header.group[1].into());
        out.set_field(Field::GroupZ, header.group[2].into());
        out.set_field(Field::Depth, facts.depth.into());
        out.set_field(Field::Scalars, facts.scalars.into());
        out.set_field(Field::Uniforms, self.uniforms.end().into());
        out.set_field(Field::Rows, self.rows.end().into());
        out.set_field(Field::ScratchWords, header.scratch_bytes / 4);
        out.set_field(
            Field::LdsWords,
            if facts.lds { header.lds_bytes / 4 } else { 0 },
        );
        out.set_field(Field::GdsWords, header.gds_bytes / 4);
    }
}

// A step must be able to name every row and uniform that a frame can have.
const _: () = {
    let indices = crate::plan::INDICES as usize;
    assert!(1 + mugo_isa::Channel::COUNT + Pool::CAPACITY <= indices);
    assert!(3 + 256 + KEPT_CONSTANTS as usize + Pool::CAPACITY <= indices);
    assert!(graph::NODES + graph::NAMES <= Pool::CAPACITY);
};
