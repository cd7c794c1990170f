//! The rules for the operations in a clause.

use super::{Cause, Checked, NEAR_CONSTANTS, Rights, Routine, Verifier};
use mugo_isa::{
    Access, Accesses, AluOp, Bundle, BundleChecker, Bundles, Channel, Component, Dest, Features,
    Id, Kind, Op, Operand, Register, Select, Slot, Source, Space, Stage, When,
};

impl Verifier<'_> {
    #[inline(never)]
    pub(super) fn alu_clause(
        &mut self,
        bundles: &mut Bundles<'_>,
        bundle: &mut Bundle,
        scalar: bool,
    ) -> Checked {
        let mut checker = BundleChecker::new(self.header.width);
        while let Some(offset) = self.decoded(bundles.read(bundle))? {
            self.offset = offset;
            let plain = !scalar && checker.take_plain(bundle);
            let ops = bundle.ops();
            if !plain {
                self.bundle(ops, (!scalar).then_some(&mut checker))?;
            }
            self.ops += ops.len() as u32;
            for op in ops {
                if !plain || op.op.features() != Features::CORE {
                    self.special(op)?;
                }
                for operand in op.sources() {
                    // Half of all operands are these, for which the bundle's rules are all there is.
                    if !matches!(operand.source, Source::Previous(_) | Source::Literal(_)) {
                        self.source(op.op, &operand.source)?;
                    }
                }
            }
            for op in ops {
                if op.dest != Dest::None {
                    self.scan.write(op.dest);
                }
                if !plain {
                    self.scan.write(implied_dest(op));
                }
            }
        }
        self.scan.end_clause();
        Ok(())
    }

    /// A scalar clause has no checker.
    #[inline(never)]
    fn bundle(&mut self, ops: &[AluOp], checker: Option<&mut BundleChecker>) -> Checked {
        match (checker, ops) {
            (Some(checker), _) => self.check(
                checker
                    .check(ops)
                    .map_err(|(_, error)| Cause::Bundle(error)),
            ),
            (None, [op, others @ ..]) => self.scalar(op, others.is_empty()),
            (None, []) => Ok(()),
        }
    }

    #[inline(never)]
    fn special(&mut self, op: &AluOp) -> Checked {
        if op.when != When::Always {
            self.scan.read(Channel::PREDICATE);
            self.scan.may_keep(op.dest);
            self.scan.may_keep(implied_dest(op));
        }
        self.operation(op.op)
    }

    fn scalar(&mut self, op: &AluOp, alone: bool) -> Checked {
        let (kind, routine) = (op.op.kind(), self.nesting.routine());
        let from_lanes = is_same_in_all_lanes(op.op);
        let readable = |operand: &Operand| match operand.source {
            Source::Previous(_) => false,
            Source::Id(Id::Extent(_)) => true,
            Source::Register(_) | Source::Id(_) => from_lanes,
            _ => true,
        };
        let scalar = match kind {
            Kind::Predicate(_) => true,
            _ => !op.update_test && (from_lanes || kind == Kind::Lane && op.op != Op::Mova),
        };
        let plain = alone && op.slot == Slot::X && op.when == When::Always && !op.update_predicate;
        let operands = op.dest.channel().is_none() && op.sources().iter().all(readable);
        self.require(scalar && plain && operands, Cause::NotScalar(op.op))?;
        self.require(!from_lanes || routine != Routine::PROLOGUE, Cause::Prologue)?;

        if let Dest::Scalar(number) = op.dest {
            self.uses_scalar(number);
            if routine != Routine::PROLOGUE {
                self.facts.diverging_scalars |=
                    routine != Routine::MAIN || self.nesting.depth() > 0;
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn memory_clause(&mut self, accesses: &mut Accesses<'_>) -> Checked {
        let mut access = Access::new(Op::Load, Space::Table);
        while let Some(offset) = self.decoded(accesses.read(&mut access))? {
            self.offset = offset;
            self.access(&access)?;
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn access(&mut self, access: &Access) -> Checked {
        let op = access.op;
        self.space(access)?;
        self.operation(op)?;
        self.ops += 1;
        for operand in access.sources() {
            self.source(op, &operand.source)?;
        }
        for operand in access.data.iter().flatten() {
            self.source(op, &operand.source)?;
        }
        let results = if let Space::Registers { .. } = access.space {
            1
        } else {
            op.results()
        };
        for (n, select) in access.select.iter().enumerate() {
            match *select {
                Select::Keep => continue,
                Select::Component(from) => {
                    self.require((from as usize) < results, Cause::Operand(op))?
                }
                Select::Zero | Select::One => {}
            }
            self.scan.write(Dest::Register(
                access.dest.channel(Component::from_index(n)),
            ));
        }
        self.require(access.dest != Register::A0, Cause::Operand(op))
    }

    fn space(&mut self, access: &Access) -> Checked {
        let op = access.op;
        let needed = Rights::needed_by(op);
        let rights = match access.space {
            Space::Binding(index) => {
                let rights = self.rights(index);
                self.require(rights != Rights::NONE, Cause::Binding(index))?;
                rights
            }
            Space::Table => Rights::LOAD,
            Space::Scratch | Space::Gds => Rights::LOAD_STORE,
            Space::Lds => {
                self.compute_only()?;
                self.facts.lds = true;
                Rights::LOAD_STORE
            }
            Space::Registers { first, count }
                if count > 0
                    && first.saturating_add(count) <= Register::GENERAL
                    && matches!(access.data, [_, None, None, None])
                    && matches!(op, Op::Load | Op::Store) =>
            {
                self.scan.index(first, count);
                Rights::LOAD_STORE
            }
            _ => Rights::NONE,
        };
        let shared = matches!(access.space, Space::Binding(_) | Space::Gds);
        self.facts.shares_writes |= shared && needed.writes();
        self.require(rights.allows(needed), Cause::Space(op))
    }

    #[inline(never)]
    fn operation(&mut self, op: Op) -> Checked {
        let undeclared = op.features().without(self.header.features);
        self.require(undeclared == Features::CORE, Cause::UndeclaredFeature(op))?;
        let facts = &mut *self.facts;
        match op.kind() {
            Kind::Kill(_) | Kind::Derivative if self.header.stage != Stage::Pixel => {
                return Err(self.refuse(Cause::PixelOnly(op)));
            }
            Kind::Kill(_) => {
                (facts.discards, facts.early_exits) = (true, true);
                self.update_reach();
            }
            Kind::Derivative => facts.derivatives = true,
            Kind::Wave | Kind::WaveReduce(_) | Kind::WavePrefix(_) => facts.sees_waves = true,
            _ => {}
        }
        Ok(())
    }

    pub(super) fn source(&mut self, op: Op, source: &Source) -> Checked {
        match *source {
            Source::Previous(_) => self.require(!op.is_memory(), Cause::Operand(op))?,
            Source::Register(channel) => self.scan.read(channel),
            Source::Scalar(number) => {
                self.uses_scalar(number);
                self.scan.read_scalar(number);
            }
            Source::Constant { binding, word } => {
                let constants = self.rights(binding).allows(Rights::OPERAND);
                self.require(constants, Cause::Binding(binding))?;
                let bytes = 4 * (u32::from(word) + 1);
                self.check(super::within(crate::Limit::ConstantBytes, bytes))?;
                let near = self.facts.constants.get_mut(usize::from(binding));
                if let Some(end) = near.filter(|_| word < NEAR_CONSTANTS) {
                    *end = (word as u8 + 1).max(*end);
                }
            }
            Source::Id(id) => {
                self.facts.sees_waves |= matches!(id, Id::Lane | Id::Wave);
                if !matches!(id, Id::Global(_) | Id::Extent(_) | Id::Lane) {
                    self.compute_only()?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn uses_scalar(&mut self, number: u8) {
        self.facts.scalars = self.facts.scalars.max(u16::from(number) + 1);
    }
}

/// The channel of `A0` that an operation writes, if any.
fn implied_dest(op: &AluOp) -> Dest {
    match op.op {
        Op::Mova => Dest::Register(Channel::ADDRESS),
        _ if op.update_predicate => Dest::Register(Channel::PREDICATE),
        _ => Dest::None,
    }
}

/// Whether an operation that reads other lanes gives all of them one result.
pub(crate) fn is_same_in_all_lanes(op: Op) -> bool {
    matches!(op, Op::First | Op::Ballot | Op::BallotHigh)
        || matches!(op.kind(), Kind::WaveReduce(_))
}
