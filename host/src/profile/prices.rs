//! What each operation costs on each kind of core, by the compiler's measured table.

use super::counts::{Count, Counts};
use mugo_compiler::internal::measured_cycles;
use mugo_isa::build::{Instruction, Program};
use mugo_isa::{Access, AluOp, Control, Dest, Kind, Op, Scale, Select, Source};
use std::collections::HashMap;
use std::fmt;
use std::ops::Add;

/// The lanes of the wave that the table was measured on.
const LANES: f64 = 16.0;

/// A kind of core that there is a cycle model for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Processor {
    /// It also stands for the Cortex-M33.
    #[default]
    CortexM4F,
    /// With M and C, and no FPU.
    Rv32,
    /// It also stands for the Cortex-M0+.
    CortexM0,
}

impl Processor {
    /// The one that stands for a board's `core`.
    pub fn named(core: &str) -> Self {
        match core {
            _ if core.starts_with("RV32") => Self::Rv32,
            _ if core.starts_with("Cortex-M0") => Self::CortexM0,
            _ => Self::CortexM4F,
        }
    }
}

impl fmt::Display for Processor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["Cortex-M4F", "RV32", "Cortex-M0"][*self as usize])
    }
}

/// Cycles for each wave that runs something, and for each lane that is active in it.
#[derive(Clone, Copy, Default)]
pub(super) struct Price {
    wave: f64,
    lane: f64,
}

impl Price {
    pub fn of(self, count: &Count) -> f64 {
        self.wave * count.waves as f64 + self.lane * count.lanes as f64
    }

    fn times(self, factor: f64) -> Self {
        Self {
            wave: self.wave * factor,
            lane: self.lane * factor,
        }
    }
}

impl Add for Price {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            wave: self.wave + other.wave,
            lane: self.lane + other.lane,
        }
    }
}

pub(super) struct Prices {
    /// By instruction and operation.
    pub operations: Vec<Vec<Price>>,
    /// Of starting a wave.
    start: f64,
    width: f64,
}

impl Prices {
    pub fn of(program: &Program, processor: Processor) -> Self {
        let width = f64::from(program.header.lanes);
        let mut table = Table {
            processor,
            width,
            known: HashMap::new(),
        };
        Self {
            operations: program
                .code
                .iter()
                .map(|it| table.instruction(it))
                .collect(),
            start: table.row("wave").wave + table.row("wave").lane * width,
            width,
        }
    }

    pub fn instruction(&self, index: usize) -> Price {
        self.operations[index]
            .iter()
            .copied()
            .fold(Price::default(), Add::add)
    }

    pub fn starts(&self, counts: &Counts) -> f64 {
        self.start * counts.waves() as f64
    }

    pub fn total(&self, counts: &Counts) -> f64 {
        let reached = counts.reached.iter().enumerate();
        self.starts(counts)
            + reached
                .map(|(index, count)| self.instruction(index).of(count))
                .sum::<f64>()
    }

    /// What each instruction would cost a lane in a wave with none idle.
    pub fn for_one_lane(&self) -> Vec<f32> {
        let share = |Price { wave, lane }| (wave / self.width + lane) as f32;
        (0..self.operations.len())
            .map(|index| share(self.instruction(index)))
            .collect()
    }
}

struct Table {
    processor: Processor,
    width: f64,
    known: HashMap<&'static str, Option<f64>>,
}

impl Table {
    fn find(&mut self, name: &'static str) -> Option<f64> {
        let measured = || measured_cycles(name, self.processor as usize).map(f64::from);
        *self.known.entry(name).or_insert_with(measured)
    }

    /// What is paid once, however wide the wave is.
    fn step(&mut self, name: &'static str) -> Price {
        let wave = self.find(name).unwrap_or_default();
        Price { wave, lane: 0.0 }
    }

    /// Cheap operations run over the whole row, and dear ones visit the active lanes.
    fn row(&mut self, name: &'static str) -> Price {
        let cycles = self.find(name).unwrap_or_default();
        let (dearest_row, dispatch) = match self.processor {
            Processor::CortexM4F => (600.0, 60.0),
            Processor::Rv32 => (270.0, 60.0),
            Processor::CortexM0 => (450.0, 120.0),
        };
        match cycles > dearest_row {
            true => Price {
                wave: dispatch,
                lane: (cycles - dispatch) / LANES,
            },
            false => Price {
                wave: cycles * self.width / LANES,
                lane: 0.0,
            },
        }
    }

    fn op(&mut self, op: Op) -> Price {
        match (self.find(op.name()), op.kind()) {
            (Some(_), _) => self.row(op.name()),
            (_, Kind::Predicate(_) | Kind::Kill(_)) if op.source_types().starts_with('f') => {
                self.row("test")
            }
            (_, Kind::Predicate(_) | Kind::Kill(_)) => self.row("test_int"),
            (_, Kind::Reduce(with) | Kind::Chain(with)) => self.op(with) + self.op(Op::Add),
            // The table leaves out what is rare, and the ISA has a rough figure for that.
            _ => self.row("LSHL").times(f64::from(op.cost()) / 4.0 + 1.0),
        }
    }

    fn alu(&mut self, alu: &AluOp) -> Price {
        let literal = |n: usize| match alu.operands[n].source {
            Source::Literal(bits) => Some(bits),
            _ => None,
        };
        let mut price = match alu.op {
            Op::Shl | Op::Shr | Op::Sar if literal(1).is_some() => self.op(Op::And),
            Op::ExtractUint if literal(2) == Some(8) => self.row("byte"),
            Op::Mov => self.row("masked"),
            op => self.op(op),
        };
        if alu.scale != Scale::None {
            price = price + self.op(Op::Mul);
        }
        // The table has a link in a chain, whose result stays in an engine's accumulator. These
        // shares of a copy fit the example shaders best.
        let moves = match (self.processor, alu.dest) {
            (Processor::CortexM0, _) => 0.0,
            _ if alu.op == Op::Mov => 0.0,
            (_, Dest::Register(_)) => 0.8,
            _ => 0.15,
        };
        price + self.op(Op::Mov).times(moves)
    }

    fn access(&mut self, access: &Access) -> Price {
        let read = access
            .select
            .iter()
            .filter(|&&it| it != Select::Keep)
            .count();
        let words = read.max(access.data.iter().flatten().count()) as f64;
        match access.op {
            Op::Load | Op::Store => self.op(access.op).times(0.5 + 0.5 * words),
            Op::Sample | Op::Export => self.op(access.op),
            Op::ImageLoad | Op::ImageStore => self.op(Op::Sample).times(0.2),
            Op::BufferSize | Op::ImageSize => self.op(Op::Load),
            _ => self.op(Op::Load) + self.op(Op::Store),
        }
    }

    fn instruction(&mut self, instruction: &Instruction) -> Vec<Price> {
        let one = match instruction {
            Instruction::Alu(bundles) => {
                let price = |bundle: &Vec<AluOp>| -> Vec<Price> {
                    let mut price = |alu: &AluOp| match alu.op.slots() {
                        // On VLIW4 such an operation stands in several slots, and runs once.
                        mugo_isa::Slots::Trans | mugo_isa::Slots::Wide => {
                            let copies = bundle.iter().filter(|it| it.op == alu.op).count();
                            self.alu(alu).times(1.0 / copies as f64)
                        }
                        _ => self.alu(alu),
                    };
                    bundle.iter().map(&mut price).collect()
                };
                return bundles.iter().flat_map(price).collect();
            }
            Instruction::Scalar(ops) => {
                let scalar = |alu: &AluOp| match (alu.op, alu.op.kind()) {
                    (Op::AddInt | Op::SubInt | Op::Mov, _) | (_, Kind::Predicate(_)) => {
                        self.step("scalar")
                    }
                    (op, _) => {
                        let Price { wave, lane } = self.op(op);
                        let wave = wave / self.width + lane;
                        self.step("scalar_call") + Price { wave, lane: 0.0 }
                    }
                };
                return ops.iter().map(scalar).collect();
            }
            Instruction::Memory(accesses) => {
                return accesses.iter().map(|it| self.access(it)).collect();
            }
            Instruction::Matrix(mma) => {
                let products = f64::from(mma.shape.rows) * f64::from(mma.shape.columns);
                match mma.shape.sum {
                    mugo_isa::Element::I32 => self.row("mma_int").times(products / 128.0),
                    _ => self.row("mma").times(products / 64.0),
                }
            }
            Instruction::Control(Control::If | Control::Call(_) | Control::Barrier) => {
                self.step("if")
            }
            Instruction::Control(Control::EndLoop) => self.step("loop"),
            Instruction::Control(Control::EndIf | Control::End) => Price::default(),
            _ => self.step("else"),
        };
        vec![one]
    }
}
