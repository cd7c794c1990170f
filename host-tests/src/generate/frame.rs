//! What surrounds the random statements: header, bindings, inputs and outputs.

use super::{Cases, FLOATS, Generator, Habits, INTEGERS, ODDITIES, SIGNATURE, THREAD, WINDOW};
use super::{register, values};
use crate::write::{self, lit, reg};
use crate::{Case, Launch, Memory};
use Component::{X, Y};
use fastrand::Rng;
use mugo_isa::build::{Instruction, Program};
use mugo_isa::{Axis, BindingKind, Channel, Component, Features, Format, Header, Id, Op};
use mugo_isa::{Operand, Register, Source, Space, Stage, Target, Width, limits};

/// The program's bindings, by what they are for.
#[derive(Default)]
pub struct Slots {
    pub inputs: u8,
    /// Where each register goes at the end: one buffer, or a target for each.
    pub outputs: Vec<u8>,
    pub constants: Vec<u8>,
    pub readable: Vec<u8>,
    pub writable: Vec<u8>,
    pub images: Vec<u8>,
    pub writable_image: u8,
    pub target: u8,
}

impl Generator {
    pub(super) fn new(size: Cases, mut rng: Rng) -> Self {
        let stage = if rng.bool() {
            Stage::Compute
        } else {
            Stage::Pixel
        };
        let mut this = Self {
            rng,
            size,
            case: Case::new(Program::new(Header::new(stage)), Launch::Grid(1, 1)),
            habits: Habits::default(),
            work: Vec::new(),
            work_in_a_row: 0,
            temporary: None,
            scalars: Vec::new(),
            slots: Slots::default(),
            place: Default::default(),
        };
        this.choose_habits();
        this.choose_header();
        this.choose_launch();
        this.choose_registers();
        this.choose_bindings();
        this
    }

    pub(super) fn is_pixel(&self) -> bool {
        self.case.program.header.stage == Stage::Pixel
    }

    /// The first for the PC, the second for a board.
    pub(super) fn sized<T>(&self, large: T, small: T) -> T {
        if self.size == Cases::Large {
            large
        } else {
            small
        }
    }

    fn choose_habits(&mut self) {
        let pixel = self.is_pixel();
        // The others may be regrouped, or share waves.
        let rigid = self.chance(if pixel { 45 } else { 65 });
        self.habits = Habits {
            wave_ops: rigid && self.chance(60),
            lane_ids: rigid && self.chance(40),
            barriers: rigid && !pixel && self.chance(60),
            lds: rigid && !pixel && self.chance(60),
            derivatives: pixel && self.chance(45),
            shared_writes: !pixel || rigid && self.chance(60),
            scalars_anywhere: !pixel || rigid && self.chance(60),
            branches: self.chance(35),
            kills: if pixel { self.pick(&[0, 0, 1, 2]) } else { 0 },
        };
    }

    fn choose_header(&mut self) {
        let mut header = self.case.program.header;
        header.width = self.pick(&[Width::Vliw4, Width::Vliw5, Width::Vliw5]);
        // The tuned rows of small cores are for 16 lanes.
        let sixteen = self.chance(self.sized(15, 45));
        let others = self.sized(&[4, 8, 16, 32, 64][..], &[4, 4, 4, 8, 8, 8, 32, 64]);
        header.lanes = if sixteen { 16 } else { self.pick(others) };
        header.scratch_bytes = 4 * self.pick(&[0, 0, 1, 3, 8]);
        header.gds_bytes = 4 * self.pick(&[0, 1, 5, 20]);
        if self.habits.lds {
            header.lds_bytes = 4 * self.pick(&[0, 1, 6, 20, 37]);
        }
        if !self.is_pixel() {
            header.group = self.pick(self.sized(
                &[
                    [1, 1, 1],
                    [2, 1, 1],
                    [3, 1, 1],
                    [1, 3, 2],
                    [7, 1, 1],
                    [2, 2, 2],
                    [16, 1, 1],
                    [3, 3, 2],
                    [5, 2, 3],
                    [8, 8, 1],
                    [67, 1, 1],
                    [3, 7, 5],
                ][..],
                &[
                    [1, 1, 1],
                    [3, 1, 1],
                    [1, 3, 2],
                    [16, 1, 1],
                    [3, 3, 2],
                    [21, 1, 1],
                ],
            ));
        }
        self.case.program.header = header;
    }

    fn choose_launch(&mut self) {
        let most = self.sized(260, 32);
        loop {
            self.case.launch = if !self.is_pixel() {
                Launch::Groups([7, 3, 2].map(|most| self.rng.u32(1..=most)))
            } else if self.chance(15) {
                let count = self.rng.u32(1..80);
                let mut point =
                    || [(); 3].map(|()| f32::from_bits(values::of_type(&mut self.rng, b'f')));
                Launch::Points((0..count).map(|_| point()).collect())
            } else {
                Launch::Grid(self.rng.u32(1..=27), self.rng.u32(1..=20))
            };
            if self.threads() <= most {
                return;
            }
        }
    }

    /// Threads along each axis of the whole launch.
    fn span(&self) -> [u32; 3] {
        let (extent, group) = (self.case.launch.extent(), self.case.program.header.group);
        [0, 1, 2].map(|axis| extent[axis] * u32::from(group[axis]))
    }

    fn threads(&self) -> u32 {
        self.span().iter().product()
    }

    fn choose_registers(&mut self) {
        self.work_in_a_row = self.rng.u8(1..=self.sized(6, 2));
        self.work = (0..self.work_in_a_row).map(register).collect();
        for high in [64, 127, Register::X0.number(), Register::COUNT - 1] {
            if self.chance(self.sized(20, 4)) {
                self.work.push(register(high));
            }
        }
        self.scalars = vec![0, 1, 2, self.pick(&[3, 100, 255])];

        let work: Vec<Channel> = self
            .work
            .iter()
            .flat_map(|r| Component::ALL.map(|c| r.channel(c)))
            .collect();
        let [live_in, live_out] = [(); 2].map(|()| self.pick(&[0, 50, 100, 100]));
        for channel in work {
            if self.chance(live_in) {
                self.case.program.live_in.insert(channel);
            }
            if self.chance(live_out) {
                self.case.program.live_out.insert(channel);
            }
            if self.case.program.live_in.contains(channel) && self.chance(25) {
                let bits = values::of_type(&mut self.rng, b'b');
                self.case.presets.push((channel, bits));
            }
        }
    }

    fn choose_bindings(&mut self) {
        let read_only = BindingKind::Buffer { writable: false };
        let writable = BindingKind::Buffer { writable: true };
        let sections = [values::float, values::integer, values::oddity];
        let words = sections
            .iter()
            .flat_map(|value| vec![value; self.threads() as usize + 3])
            .collect::<Vec<_>>();
        let words = words.iter().map(|value| value(&mut self.rng)).collect();
        self.slots.inputs = write::bind(&mut self.case, read_only, Memory::read(words));

        let far = self.size == Cases::Large && self.chance(20);
        for words in [12, if far { limits::CONSTANT_BYTES / 4 } else { 4 }] {
            // Some are bound shorter than the program expects.
            let bound = words - self.pick(&[0, 0, 0, 3]);
            let memory = Memory::read(values::mixture(&mut self.rng, bound as usize));
            let slot = self.bind_mostly(BindingKind::Constants { bytes: words * 4 }, memory);
            self.slots.constants.push(slot);
        }

        for kind in [read_only, writable, writable] {
            let count = self.pick(&[1, 5, 16, self.sized(50, 9)]);
            let mut memory = Memory::read(values::mixture(&mut self.rng, count));
            memory.writable = kind == writable && self.chance(92);
            let slot = self.bind_mostly(kind, memory);
            self.slots.readable.push(slot);
            self.slots
                .writable
                .extend((kind == writable).then_some(slot));
        }
        let count = self.pick(&[0, 3, 14]);
        self.case.program.table = values::mixture(&mut self.rng, count);

        for writable in [false, true] {
            let mut image = self.image();
            image.words = values::mixture(&mut self.rng, image.words.len());
            image.writable = writable && self.chance(92);
            let format = image.shape.expect("an image").format;
            self.slots.writable_image =
                self.bind_mostly(BindingKind::Image { writable, format }, image);
            self.slots.images.push(self.slots.writable_image);
        }

        let [width, height, _] = self.span();
        let (family, target) = if self.is_pixel() {
            let format = self.pick(self.sized(Format::ALL, &[Format::Rgba8]));
            (Target::Colour, Memory::target(width, height, format))
        } else {
            (
                self.pick(&[Target::Position, Target::Parameter]),
                self.image(),
            )
        };
        self.slots.target = self.bind_mostly(BindingKind::Export(family), target);

        let registers = self.results().len();
        self.slots.outputs = if self.is_pixel() {
            let target = Memory::target(width, height, Format::Rgba32);
            let kind = BindingKind::Export(Target::Colour);
            (0..registers)
                .map(|_| write::bind(&mut self.case, kind, target.clone()))
                .collect()
        } else {
            let words = vec![0; self.threads() as usize * registers * 4];
            vec![write::bind(&mut self.case, writable, Memory::write(words))]
        };
    }

    /// Declares a binding, and now and then leaves nothing bound to it.
    fn bind_mostly(&mut self, kind: BindingKind, memory: Memory) -> u8 {
        let memory = if self.chance(94) {
            memory
        } else {
            Memory::default()
        };
        write::bind(&mut self.case, kind, memory)
    }

    fn image(&mut self) -> Memory {
        let most = self.sized(8, 3);
        let [width, height] = [(); 2].map(|()| self.rng.u32(1..=most));
        Memory::target(width, height, self.pick(Format::ALL))
    }

    /// The registers that are written out. A board sends the signature alone.
    fn results(&self) -> Vec<Register> {
        [self.sized(&self.work[..], &[]), &[SIGNATURE]].concat()
    }

    pub(super) fn require(&mut self, features: Features) {
        let header = &mut self.case.program.header;
        header.features = header.features.with(features);
    }

    pub(super) fn load_inputs(&mut self) {
        let [width, height, _] = self.span();
        let [x, y, z] = Axis::ALL.map(|axis| Source::Id(Id::Global(axis)).into());
        let thread = THREAD.channel(X);
        self.emit(Instruction::Alu(vec![
            vec![write::to(thread, Op::MulAddUint24, &[z, lit(height), y])],
            vec![write::to(
                thread,
                Op::MulAddUint24,
                &[reg(thread), lit(width), x],
            )],
        ]));

        let (inputs, section) = (Space::Binding(self.slots.inputs), 4 * (self.threads() + 3));
        let load = |dest, offset| write::load(dest, inputs, reg(thread), 4, offset);
        let mut loads = vec![
            load(FLOATS, 0),
            load(INTEGERS, section),
            load(ODDITIES, 2 * section),
        ];
        for n in 0..self.work.len() {
            if self.chance(60) {
                loads.push(load(self.work[n], 4 * self.rng.u32(..16)));
            }
        }
        self.emit(Instruction::Memory(loads));
    }

    /// Hashes values into the signature.
    pub(super) fn witness(&mut self, values: &[Operand]) {
        // Each value takes two operations.
        for values in values.chunks(limits::CLAUSE_OPS / 2) {
            let mut bundles = Vec::new();
            for values in values.chunks(4) {
                let steps = Component::ALL
                    .iter()
                    .zip(values)
                    .map(|(&c, &value)| write::hash(SIGNATURE.channel(c), value));
                let (adds, rotations) = steps.map(<(_, _)>::from).unzip();
                bundles.extend([adds, rotations]);
            }
            self.emit(Instruction::Alu(bundles));
        }
    }

    pub(super) fn witness_registers(&mut self, registers: &[Register]) {
        let channels = registers
            .iter()
            .flat_map(|r| Component::ALL.map(|c| reg(r.channel(c))));
        self.witness(&channels.collect::<Vec<_>>());
    }

    /// Writes out all that the thread can see of the machine's state.
    pub(super) fn write_outputs(&mut self) {
        let header = self.case.program.header;
        let thread = reg(THREAD.channel(X));
        let mut state = vec![reg(Channel::ADDRESS), reg(Channel::PREDICATE)];
        state.extend(
            self.scalars
                .iter()
                .map(|&n| Operand::from(Source::Scalar(n))),
        );
        self.witness(&state);
        if self.size == Cases::Small {
            self.witness_registers(&self.work.clone());
        }

        let mut windows = Vec::new();
        windows.extend(
            (0..header.scratch_bytes)
                .step_by(16)
                .map(|at| (Space::Scratch, lit(0), at)),
        );
        for (space, bytes) in [
            (Space::Lds, header.lds_bytes),
            (Space::Gds, header.gds_bytes),
        ] {
            if bytes > 0 {
                let place = if bytes > 16 {
                    reg(INTEGERS.channel(Y))
                } else {
                    lit(0)
                };
                windows.push((space, place, 0));
            }
        }
        for (space, index, offset) in windows {
            self.emit(Instruction::Memory(vec![write::load(
                WINDOW, space, index, 4, offset,
            )]));
            self.witness_registers(&[WINDOW]);
        }

        let results = self.results();
        let stride = 16 * results.len() as u16;
        let write = |(n, &result): (usize, &Register)| match self.is_pixel() {
            true => write::export(self.slots.outputs[n], result),
            false => write::store(
                result,
                Space::Binding(self.slots.outputs[0]),
                thread,
                stride,
                16 * n as u32,
            ),
        };
        self.emit(Instruction::Memory(
            results.iter().enumerate().map(write).collect(),
        ));
    }
}
