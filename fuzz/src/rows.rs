//! The tuned rows and the portable ones give the model's bits, for any operations on any values.
//!
//! The input is the values of a wave's lanes, and then operations with their operands and literals.
//! So the fuzzer has each of those in its hands, and nearly every program verifies.

use crate::Target;
use crate::input::Input;
use Component::{W, X, Y, Z};
use fastrand::Rng;
use mugo_host_tests::generate::values::EDGES;
use mugo_host_tests::vm::{self, Schedule};
use mugo_host_tests::write::{self, lit, previous, reg, register};
use mugo_host_tests::{Case, Launch, Memory};
use mugo_isa::build::{Instruction, Program};
use mugo_isa::{AluOp, BindingKind, Channel, Component, Control, Dest, Header, Id, Kind, Op};
use mugo_isa::{Operand, Register, Scale, Select, Slot, Slots, Source, Space, Stage};

/// The target.
pub const TARGET: Target = Target {
    name: "rows",
    check,
    seeds,
};

/// Starts as the lane's values, and takes results.
const WORK: Register = register(1);
/// A hash of the results so far.
const SIGNATURE: Channel = register(2).channel(X);
const SCALARS: u8 = 4;
/// Of `WORK`, for 16 lanes.
const VALUES: usize = 64;
const MAX_STEPS: usize = 24;

const DATA: Space = Space::Binding(0);
const OUTPUT: Space = Space::Binding(1);

fn check(input: &[u8]) -> bool {
    let Some(case) = case(input) else {
        return false;
    };
    let schedules = [Schedule::PLAIN, Schedule::PORTABLE];
    vm::agrees_with_model(&case, &schedules).unwrap_or_else(|why| panic!("{why}\nfor {case:?}"));
    true
}

/// The program that an input stands for, if it verifies.
pub fn case(input: &[u8]) -> Option<Case> {
    let mut input = Input(input);
    let mut header = Header::new(Stage::Compute);
    // The assembly of small cores is for 16 lanes.
    let (lanes, threads) = input.pick(&[(16, 16), (16, 16), (16, 11), (4, 6), (8, 8), (32, 32)]);
    (header.lanes, header.group) = (lanes, [threads, 1, 1]);
    let mut case = Case::new(Program::new(header), Launch::Groups([1; 3]));
    let values = (0..VALUES).map(|_| input.u32()).collect();
    for words in [values, vec![0; 5 * usize::from(threads)]] {
        let kind = BindingKind::Buffer { writable: true };
        write::bind(&mut case, kind, Memory::write(words));
    }

    let thread = Source::Id(Id::LocalIndex).into();
    let mut writer = Writer {
        input,
        program: &mut case.program,
        open_ifs: 0,
    };
    writer.control(Control::End);
    writer.access(write::load(WORK, DATA, thread, 16, 0));
    for _ in 0..MAX_STEPS {
        if !writer.input.is_empty() {
            writer.step();
        }
    }
    (0..writer.open_ifs).for_each(|_| writer.control(Control::EndIf));
    let mut signature = write::store(SIGNATURE.register(), OUTPUT, thread, 20, 16);
    signature.data[1..].fill(None);
    writer.access(write::store(WORK, OUTPUT, thread, 20, 0));
    writer.access(signature);
    writer.control(Control::End);

    let file = case.program.to_file().ok()?;
    mugo_vm::Program::parse(&file).ok()?.verify().ok()?;
    Some(case)
}

// The kinds of steps. All others are runs of operations.
const SCALAR: u8 = 0;
const TRANSFER: u8 = 1;
const IF: u8 = 2;
const END_IF: u8 = 3;
const RUN: u8 = 4;

struct Writer<'a> {
    input: Input<'a>,
    program: &'a mut Program,
    open_ifs: usize,
}

impl Writer<'_> {
    fn step(&mut self) {
        match self.input.u8() % 8 {
            SCALAR => self.scalar(),
            TRANSFER => self.transfer(),
            IF => self.open_if(),
            END_IF if self.open_ifs > 0 => {
                self.control(Control::EndIf);
                self.open_ifs -= 1;
            }
            _ => self.run(),
        }
    }

    /// A few operations, each of which may read the one before, so that an engine can fuse them.
    fn run(&mut self) {
        let (mut bundles, mut last) = (Vec::new(), reg(SIGNATURE));
        for _ in 0..=self.input.u8() % 3 {
            let op = self.op(is_in_reach);
            let (slot, partners) = match (op.slots(), op.kind()) {
                (Slots::First(count), _) => (Slot::X, vec![op; usize::from(count) - 1]),
                (_, Kind::Chain(product)) => (Slot::X, vec![product]),
                (Slots::Vector, _) => (Slot::X, vec![]),
                _ => (Slot::T, vec![]),
            };
            let mut alu = self.alu(slot, op, last);
            let choice = self.input.u8();
            let component = Component::from_index(usize::from(choice % 4));
            if choice & 4 != 0 {
                alu.dest =
                    Dest::Register(WORK.channel(if slot == Slot::T { component } else { X }));
            }
            alu.clamp = choice >> 3 & 3 == 3;
            alu.scale = match choice >> 5 {
                5 => Scale::Times2,
                6 => Scale::Times4,
                7 => Scale::Half,
                _ => Scale::None,
            };
            let mut bundle = vec![alu];
            let places = Slot::ALL[1..].iter().zip(partners);
            bundle.extend(places.map(|(&slot, op)| self.alu(slot, op, last)));
            bundles.push(bundle);
            last = previous(slot);
        }
        bundles.extend(write::hash(SIGNATURE, last).map(|op| vec![op]));
        self.program.code.push(Instruction::Alu(bundles));
    }

    /// Takes a lane's value into a scalar register, and works on it there.
    fn scalar(&mut self) {
        let number = self.input.u8() % SCALARS;
        let op = self.op(|op| op.kind() == Kind::Lane && op != Op::Mova);
        let own = Source::Scalar(number).into();
        let others = [lit(self.input.u32()), Source::Scalar(0).into()];
        let from = self.input.pick(&Component::ALL);
        let to_scalar = |op, operands| AluOp::new(Slot::X, op, Dest::Scalar(number), operands);
        let (first, operands) = ([reg(WORK.channel(from))], [own, others[0], others[1]]);
        self.program.code.push(Instruction::Scalar(vec![
            to_scalar(Op::First, &first[..]),
            to_scalar(op, &operands[..op.sources()]),
        ]));
    }

    fn transfer(&mut self) {
        let index = self.operand(lit(1));
        let (stride, offset) = (self.input.u8().into(), self.input.u8().into());
        let choice = usize::from(self.input.u8());
        let mut load = write::load(WORK, DATA, index, stride, offset);
        let mut store = write::store(WORK, DATA, index, stride, offset);
        load.select[1 + choice % 4..].fill(Select::Keep);
        store.data[1 + choice % 4..].fill(None);
        self.access(if choice & 4 == 0 { load } else { store });
    }

    fn open_if(&mut self) {
        let op = self.op(|op| matches!(op.kind(), Kind::Predicate(_)));
        let mut test = self.alu(Slot::X, op, reg(SIGNATURE));
        test.update_test = true;
        self.program.code.push(Instruction::Alu(vec![vec![test]]));
        self.control(Control::If);
        self.open_ifs += 1;
    }

    /// The operation with the next byte as its code, or the first that suits after that.
    fn op(&mut self, suits: impl Fn(Op) -> bool) -> Op {
        let ops = Op::ALL.iter().copied().cycle();
        let op = ops.skip(self.input.u8().into()).find(|&op| suits(op));
        let (op, header) = (op.expect("the list has no end"), &mut self.program.header);
        header.features = header.features.with(op.features());
        op
    }

    fn alu(&mut self, slot: Slot, op: Op, last: Operand) -> AluOp {
        let operands: Vec<_> = (0..op.sources()).map(|_| self.operand(last)).collect();
        AluOp::new(slot, op, Dest::None, &operands)
    }

    fn operand(&mut self, last: Operand) -> Operand {
        let choice = self.input.u8();
        let mut operand = match choice % 16 {
            n @ 0..4 => reg(WORK.channel([X, Y, Z, W][usize::from(n)])),
            4..8 => last,
            n @ 8..12 => Source::Scalar(n % SCALARS).into(),
            12 => Source::Id(Id::Lane).into(),
            13 => lit(self.input.pick(&EDGES)),
            14 => lit(self.input.u8().into()),
            _ => lit(self.input.u32()),
        };
        (operand.neg, operand.abs) = (choice >> 6 == 3, choice >> 4 & 3 == 3);
        operand
    }

    fn access(&mut self, access: mugo_isa::Access) {
        self.program.code.push(Instruction::Memory(vec![access]));
    }

    fn control(&mut self, control: Control) {
        self.program.code.push(Instruction::Control(control));
    }
}

/// Whether a compute program's bundles can hold it.
fn is_in_reach(op: Op) -> bool {
    !op.is_memory() && !matches!(op.kind(), Kind::Kill(_) | Kind::Derivative)
}

/// Each operation alone on edge values, and some longer programs.
fn seeds() -> Vec<Vec<u8>> {
    let mut rng = Rng::with_seed(0);
    let long = (0..30).map(|_| (0..200).map(|_| rng.u8(..)).collect());
    let long: Vec<Vec<u8>> = long.collect();
    let seed = |steps| {
        let values = (0..VALUES).flat_map(|_| EDGES[rng.usize(..EDGES.len())].to_le_bytes());
        [vec![0], values.collect(), steps].concat()
    };
    operations().map(alone).chain(long).map(seed).collect()
}

fn operations() -> impl Iterator<Item = Op> {
    Op::ALL.iter().copied().filter(|&op| is_in_reach(op))
}

/// The step that has an operation read the lane's values.
fn alone(op: Op) -> Vec<u8> {
    [vec![RUN, 0, op as u8], (0..op.sources() as u8).collect()].concat()
}

#[test]
fn every_operation_makes_a_program_that_verifies() {
    let is_refused = |&op: &Op| case(&[vec![0; 1 + 4 * VALUES], alone(op)].concat()).is_none();
    assert_eq!(Vec::from_iter(operations().filter(is_refused)), []);
}
