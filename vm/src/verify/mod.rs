//! The verifier: one pass over a program that checks every rule of the machine.
//!
//! On the way it gathers the few [`Facts`] about the whole program that the loader needs, so that
//! the loader can work on one clause at a time.

mod clause;
mod declarations;
mod error;
#[cfg(feature = "matrix")]
mod matrix;
mod nesting;
mod registers;
mod rights;
mod variants;

pub(crate) use clause::is_same_in_all_lanes;
pub use error::{Cause, VerifyError};
pub(crate) use nesting::Routine;
pub(crate) use registers::Registers;

use crate::Limit;
use mugo_isa::{Bundle, Control, FormatError, Header, Instruction, Stage, limits};
use nesting::Nesting;
use registers::{Reach, RegisterScan};
use rights::Rights;

/// A program that is yet to be verified: a view over the bytes of its file.
#[derive(Clone, Debug)]
pub struct Program<'a>(mugo_isa::Program<'a>);

impl<'a> From<mugo_isa::Program<'a>> for Program<'a> {
    fn from(program: mugo_isa::Program<'a>) -> Self {
        Self(program)
    }
}

impl<'a> Program<'a> {
    /// The first program of a `.mugo` file, which may lie at any alignment.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, FormatError> {
        mugo_isa::Program::parse(bytes).map(Self)
    }

    /// Checks that the program and its variants keep every rule of the machine, and that this build
    /// can run them.
    pub fn verify(self) -> Result<Verified<'a>, VerifyError> {
        self.verify_with(&mut || {})
    }

    /// The same, with a call of `between_clauses` after each, which may feed a watchdog.
    #[inline(never)] // Its stack is free again when the loader needs its own.
    pub fn verify_with(
        self,
        between_clauses: &mut dyn FnMut(),
    ) -> Result<Verified<'a>, VerifyError> {
        let mut verified = Verified::unchecked(&self.0);
        verified.check(between_clauses)?;
        if crate::RUNS_VARIANTS {
            verified.facts.has_variants = verified.check_variants(between_clauses)?;
        }
        Ok(verified)
    }
}

/// A program that may run. Only [`Program::verify`] makes one.
#[derive(Clone, Debug)]
pub struct Verified<'a> {
    program: mugo_isa::Program<'a>,
    pub(crate) facts: Facts,
    pub(crate) registers: Registers,
}

impl<'a> Verified<'a> {
    /// The program: its header, bindings and uniforms.
    pub fn program(&self) -> &mugo_isa::Program<'a> {
        &self.program
    }

    /// It must not be used or let out until it has been checked.
    #[inline(never)] // It is written in place.
    pub(crate) fn unchecked(program: &mugo_isa::Program<'a>) -> Self {
        Self {
            program: program.clone(),
            facts: Facts::default(),
            registers: Registers::default(),
        }
    }

    /// Checks its program, and gathers the facts.
    #[inline(never)] // Its stack is free again when the loader needs its own.
    fn check(&mut self, between_clauses: &mut dyn FnMut()) -> Result<(), VerifyError> {
        let program = &self.program;
        let missing = program.header().features.without(crate::FEATURES);
        if missing != crate::Features::CORE {
            return Err(VerifyError::MissingFeature(missing));
        }
        let mut verifier = Verifier {
            facts: &mut self.facts,
            ops: 0,
            offset: 0,
            header: program.header(),
            error: VerifyError::MissingFeature(missing),
            bindings: [Rights::NONE; _],
            nesting: Nesting::new(),
            scan: RegisterScan::new(&mut self.registers),
        };
        verifier
            .declarations(program)
            .map_err(VerifyError::Declaration)?;
        match verifier.code(program, between_clauses) {
            Ok(()) => Ok(()),
            Err(Refused) => Err(verifier.error),
        }
    }

    /// Whether small groups share a wave.
    pub(crate) fn shares_waves(&self) -> bool {
        !(self.facts.barriers || self.facts.lds || self.facts.sees_waves)
    }

    /// Whether it is a pixel program that cannot tell how its pixels form waves.
    #[inline(never)]
    pub(crate) fn can_regroup(&self) -> bool {
        let facts = &self.facts;
        let sees_order = facts.sees_waves || facts.shares_writes || facts.diverging_scalars;
        self.program.header().stage == Stage::Pixel && !sees_order
    }
}

/// How far into a constant buffer the VM keeps a copy of the words that are used, at most.
/// Words beyond are fetched at each use.
const NEAR_CONSTANTS: u16 = 128;

/// What holds for a program as a whole.
#[derive(Clone, Debug, Default)]
#[repr(align(4))] // Copied and cleared by words.
pub(crate) struct Facts {
    /// One more than the highest scalar register.
    pub scalars: u16,
    /// For each binding, one more than the highest near constant that is read.
    pub constants: [u8; limits::BINDINGS],
    pub functions: u16,
    /// The most constructs and calls that are ever open.
    pub depth: u8,
    pub barriers: bool,
    pub lds: bool,
    pub derivatives: bool,
    pub discards: bool,
    /// A lane can finish before its wave does.
    pub early_exits: bool,
    /// It has a wave operation, or reads a lane's or a wave's number.
    pub sees_waves: bool,
    /// It writes memory that other threads can read.
    pub shares_writes: bool,
    /// A wave may read a scalar register before it writes it, and so must not find the last wave's value.
    pub stale_scalars: bool,
    /// It writes a scalar register where some lanes may be waiting, which can then tell what the others did.
    pub diverging_scalars: bool,
    pub has_variants: bool,
    /// It is a variant, and is loaded after the plan that holds its table.
    pub shares_table: bool,
}

#[repr(C)] // The busiest fields come first, where short instructions can reach them.
struct Verifier<'a> {
    facts: &'a mut Facts,
    ops: u32,
    /// Where in the code the part is that is being checked.
    offset: u32,
    header: &'a Header,
    /// Means nothing until a check has given [`Refused`].
    error: VerifyError,
    bindings: [Rights; limits::BINDINGS],
    nesting: Nesting,
    scan: RegisterScan<'a>,
}

/// The code breaks a rule, and the verifier has noted which. To pass the cause up through every
/// check would take more code than the checks do.
struct Refused;

type Checked<T = ()> = Result<T, Refused>;

fn require(holds: bool, cause: Cause) -> Result<(), Cause> {
    if holds { Ok(()) } else { Err(cause) }
}

fn within(limit: Limit, found: u32) -> Result<(), Cause> {
    require(found <= limit.most(), Cause::Limit { limit, found })
}

impl Verifier<'_> {
    #[inline(never)]
    fn code(
        &mut self,
        program: &mugo_isa::Program<'_>,
        between_clauses: &mut dyn FnMut(),
    ) -> Checked {
        let mut bundle = Bundle::default();
        let mut between_routines = false;
        for mut next in program.instructions() {
            // By reference, since to move it out is a call of `memcpy`.
            let &mut (offset, ref mut instruction) = self.decoded(next.as_mut().map_err(|e| *e))?;
            let (routine, ops_before) = (self.nesting.routine(), self.ops);
            self.offset = offset;
            match instruction {
                &mut Instruction::Control(control) => {
                    self.control(control)?;
                    if control == Control::End && routine == Routine::MAIN {
                        self.scan.end_main(program);
                    }
                }
                Instruction::Scalar(ops) => self.alu_clause(ops, &mut bundle, true)?,
                _ if routine == Routine::PROLOGUE => return Err(self.refuse(Cause::Prologue)),
                Instruction::Alu(bundles) => self.alu_clause(bundles, &mut bundle, false)?,
                Instruction::Memory(accesses) => self.memory_clause(accesses)?,
                #[cfg(feature = "matrix")]
                Instruction::Matrix(clause) => self.matrix_clause(clause)?,
                _ => return self.decoded(Err(FormatError::Code { offset })),
            }
            self.offset = offset;
            self.check(within(Limit::ClauseOps, self.ops - ops_before))?;
            self.check(within(Limit::ProgramOps, self.ops))?;
            between_routines = routine != self.nesting.routine();
            between_clauses();
        }
        self.require(between_routines, Cause::Unfinished)?;
        self.facts.stale_scalars = self.scan.has_stale_scalars();
        (self.facts.functions, self.facts.depth) = self.check(self.nesting.finish())?;
        Ok(())
    }

    fn control(&mut self, control: Control) -> Checked {
        match control {
            Control::Barrier | Control::Call(_) if self.nesting.routine() == Routine::PROLOGUE => {
                return Err(self.refuse(Cause::Prologue));
            }
            Control::Barrier => {
                self.compute_only()?;
                self.facts.barriers = true;
            }
            // The function is yet to be seen, and may discard.
            Control::Keep | Control::Return | Control::Call(_) => self.facts.early_exits = true,
            _ => {}
        }
        let step = self.nesting.step(control);
        self.check(step)?;
        if self.nesting.routine() == Routine::MAIN {
            self.scan.control(control, self.nesting.depth());
        }
        self.update_reach();
        Ok(())
    }

    #[inline(never)]
    fn update_reach(&mut self) {
        self.scan.reach = match (self.nesting.routine(), self.nesting.depth()) {
            (Routine::MAIN, 0) if !self.facts.early_exits => Reach::All,
            (Routine::MAIN, 1) => Reach::Arm,
            _ => Reach::Some,
        };
    }

    #[inline]
    fn compute_only(&mut self) -> Checked {
        self.require(self.header.stage == Stage::Compute, Cause::ComputeOnly)
    }

    #[inline]
    fn rights(&self, binding: u8) -> Rights {
        let rights = self.bindings.get(usize::from(binding));
        rights.copied().unwrap_or(Rights::NONE)
    }

    #[cold]
    #[inline(never)]
    fn refuse(&mut self, cause: Cause) -> Refused {
        let offset = self.offset;
        self.error = VerifyError::Code { offset, cause };
        Refused
    }

    #[inline(always)]
    fn check<T>(&mut self, result: Result<T, Cause>) -> Checked<T> {
        result.map_err(|cause| self.refuse(cause))
    }

    #[inline(always)]
    fn require(&mut self, holds: bool, cause: Cause) -> Checked {
        self.check(require(holds, cause))
    }

    #[inline(always)]
    fn decoded<T>(&mut self, result: Result<T, FormatError>) -> Checked<T> {
        result.map_err(|error| {
            self.error = error.into();
            Refused
        })
    }
}
