//! At each limit in the manual a program runs as the model says, and one step beyond it is refused
//! with both numbers.

use Component::X;
use Control::*;
use mugo_host_tests::vm::{self, Schedule};
use mugo_host_tests::write::{self, lit, reg, register};
use mugo_host_tests::{Case, Launch, Memory, OutOfFuel, model};
use mugo_isa::build::{Instruction, Program, WriteError};
use mugo_isa::{AluOp, BindingKind, Channel, Component, Control, Dest, Header, Id, Op, Register};
use mugo_isa::{Slot, Source, Space, Stage};
use mugo_vm::{Bindings, Canvas, Cause, Fault, Limit, LoadError, Plan, Slice};

const COUNT: Channel = Register::R0.channel(X);

/// One thread runs this as its main routine and functions, and shows `R0.x`.
fn case(code: impl IntoIterator<Item = Instruction>) -> Case {
    let mut program = Program::new(Header::new(Stage::Compute));
    program.code = [control(End)]
        .into_iter()
        .chain(code)
        .chain([control(End)])
        .collect();
    program.live_out.insert(COUNT);
    Case::new(program, Launch::Groups([1; 3]))
}

fn control(control: Control) -> Instruction {
    Instruction::Control(control)
}

/// A clause that adds one to `R0.x` this many times.
fn count(times: u32) -> Instruction {
    Instruction::Alu(vec![
        vec![write::to(
            COUNT,
            Op::AddInt,
            &[reg(COUNT), lit(1)]
        )];
        times as usize
    ])
}

/// `make` gives a case of some size, and the `R0.x` that it ends with.
#[track_caller]
fn holds(limit: Limit, most: u32, step: u32, make: impl Fn(u32) -> (Case, u32)) {
    let (case, result) = make(most);
    assert_eq!(model::run(&case).unwrap().probes, [(COUNT, result)]);
    vm::agrees_with_model(&case, &[Schedule::PORTABLE, Schedule::PLAIN]).unwrap();

    let found = most + step;
    let file = make(found).0.file();
    let error = mugo_vm::Program::parse(&file)
        .unwrap()
        .verify()
        .map(drop)
        .unwrap_err();
    assert_eq!(error.cause(), Some(Cause::Limit { limit, found }));
    let message = error.to_string();
    assert!(
        [most, found]
            .iter()
            .all(|n| message.contains(&n.to_string())),
        "{message}"
    );
}

#[test]
fn a_clause_has_128_operations() {
    holds(Limit::ClauseOps, 128, 1, |n| (case([count(n)]), n));
    holds(Limit::ClauseOps, 128, 1, |n| {
        let add = AluOp::new(
            Slot::X,
            Op::AddInt,
            Dest::Scalar(0),
            &[Source::Scalar(0).into(), lit(1)],
        );
        let show = write::to(COUNT, Op::Mov, &[Source::Scalar(0).into()]);
        (
            case([
                Instruction::Scalar(vec![add; n as usize]),
                Instruction::Alu(vec![vec![show]]),
            ]),
            n,
        )
    });
    holds(Limit::ClauseOps, 128, 1, |n| {
        let mut add = write::load(Register::R0, Space::Gds, lit(0), 0, 0);
        (add.op, add.data[0]) = (Op::AtomicAdd, Some(lit(1)));
        add.select = [add.select[0]; 4];
        let mut case = case([Instruction::Memory(vec![add; n as usize])]);
        case.program.header.gds_bytes = 4;
        (case, n - 1)
    });
}

#[test]
fn a_program_has_a_million_operations() {
    holds(Limit::ProgramOps, 1_000_000, 1, |n| {
        (
            case((0..n).step_by(125).map(|done| count(125.min(n - done)))),
            n,
        )
    });
}

#[test]
fn the_stack_holds_32_ifs_loops_and_calls() {
    let nest = |n: u32, open: &[Control], close: &[Control]| {
        let [open, close] =
            [open, close].map(|part| part.repeat(n as usize).into_iter().map(control));
        (case(open.chain([count(1)]).chain(close)), 1)
    };
    holds(Limit::ControlDepth, 32, 1, |n| nest(n, &[If], &[EndIf]));
    holds(Limit::ControlDepth, 32, 1, |n| {
        nest(n, &[Loop], &[Break, EndLoop])
    });
    holds(Limit::ControlDepth, 32, 1, |n| {
        let calls = (0..n as u8).flat_map(|callee| [control(Call(callee)), count(1), control(End)]);
        (case(calls), n)
    });
}

#[test]
fn a_program_has_256_functions() {
    holds(Limit::Functions, 256, 1, |n| {
        let functions = (0..n).flat_map(|f| [control(End), count(f % 100 + 1)]);
        (case([control(Call(255))].into_iter().chain(functions)), 56)
    });
}

#[test]
fn a_program_has_32_bindings() {
    holds(Limit::Bindings, 32, 1, |n| {
        let load = write::load(Register::R0, Space::Binding(31), lit(0), 0, 0);
        let mut case = case([Instruction::Memory(vec![load])]);
        for slot in 0..n {
            write::bind(
                &mut case,
                BindingKind::Buffer { writable: false },
                Memory::read(vec![slot]),
            );
        }
        (case, 31)
    });
}

#[test]
fn a_constant_buffer_has_64_kib() {
    holds(Limit::ConstantBytes, 65_536, 4, |bytes| {
        let last = Source::Constant {
            binding: 0,
            word: 16_383,
        };
        let mut case = case([Instruction::Alu(vec![vec![write::to(
            COUNT,
            Op::Mov,
            &[last.into()],
        )]])]);
        write::bind(
            &mut case,
            BindingKind::Constants { bytes },
            Memory::read((0..bytes / 4).collect()),
        );
        (case, 16_383)
    });
}

#[test]
fn scratch_has_16_kib_lds_32_and_gds_64() {
    for (limit, most, space) in [
        (Limit::ScratchBytes, 16_384, Space::Scratch),
        (Limit::LdsBytes, 32_768, Space::Lds),
        (Limit::GdsBytes, 65_536, Space::Gds),
    ] {
        holds(limit, most, 4, |bytes| {
            let store = write::store(Register::R0, space, lit(0), 0, bytes - 4);
            let load = write::load(Register::R0, space, lit(0), 0, bytes - 4);
            let mut case = case([
                count(2),
                Instruction::Memory(vec![store]),
                count(1),
                Instruction::Memory(vec![load]),
            ]);
            let header = &mut case.program.header;
            match space {
                Space::Scratch => header.scratch_bytes = bytes,
                Space::Lds => header.lds_bytes = bytes,
                _ => header.gds_bytes = bytes,
            }
            (case, 2)
        });
    }
}

#[test]
fn a_group_has_1024_threads() {
    holds(Limit::GroupThreads, 1024, 32, |threads| {
        let mut add = write::store(register(1), Space::Lds, lit(0), 0, 0);
        (add.op, add.data) = (
            Op::AtomicAdd,
            [Some(Source::Id(Id::LocalIndex).into()), None, None, None],
        );
        let sum = write::load(Register::R0, Space::Lds, lit(0), 0, 0);
        let mut case = case([
            Instruction::Memory(vec![add]),
            control(Barrier),
            Instruction::Memory(vec![sum]),
        ]);
        let header = &mut case.program.header;
        (header.group, header.lanes, header.lds_bytes) = ([8, 4, threads as u16 / 32], 4, 4);
        (case, 1023 * 1024 / 2)
    });
}

fn with_plan(stage: Stage, test: impl FnOnce(Plan, &mut [u32])) {
    let mut case = case([control(Loop), count(1), control(EndLoop)]);
    case.program.header.stage = stage;
    let words = vm::load(&case.file(), 0);
    let plan = Plan::open(&words).unwrap();
    let mut arena = vec![0; plan.arena_words()];
    test(plan, &mut arena);
}

#[test]
fn a_dispatch_has_65535_groups_along_an_axis() {
    with_plan(Stage::Compute, |plan, arena| {
        assert!(plan.dispatch([65_535; 3], arena).is_ok());
        for groups in [[65_536, 1, 1], [1, 65_536, 1], [1, 1, 65_536]] {
            let error = LoadError::Limit {
                limit: Limit::Groups,
                found: 65_536,
            };
            assert_eq!(plan.dispatch(groups, arena).err(), Some(error));
        }
    });
}

#[test]
fn a_picture_has_16384_pixels_along_a_side() {
    with_plan(Stage::Pixel, |plan, arena| {
        assert!(plan.draw(Canvas::grid(16_384, 16_384), arena).is_ok());
        for canvas in [Canvas::grid(16_385, 1), Canvas::grid(1, 16_385)] {
            let error = LoadError::Limit {
                limit: Limit::ImageSide,
                found: 16_385,
            };
            assert_eq!(plan.draw(canvas, arena).err(), Some(error));
        }
    });
}

#[test]
fn a_file_has_32_mib() {
    let mut program = case([]).program;
    program.table = vec![0; 8 << 20];
    assert!(matches!(
        program.to_file(),
        Err(WriteError::TooLarge { .. })
    ));
}

#[test]
fn an_endless_loop_stops_after_2_to_the_20_passes() {
    with_plan(Stage::Compute, |plan, arena| {
        let mut job = plan.dispatch([1; 3], arena).unwrap();
        let end = job.run(&plan, arena, &mut Bindings::new(&mut []), Slice::UNLIMITED);
        assert_eq!(end, Err(Fault::OutOfFuel { fuel: 1_048_576 }));
    });
}

#[test]
fn a_wave_stops_when_its_passes_and_calls_reach_the_fuel() {
    // Five calls, and four times back to the top.
    let below_five = Instruction::Alu(vec![vec![write::test(Op::PredGtInt, lit(5), reg(COUNT))]]);
    let code = [
        control(Loop),
        control(Call(0)),
        below_five,
        control(BreakUnless),
        control(EndLoop),
        control(End),
        count(1),
    ];
    let mut case = case(code);
    // Each wave has a count of its own.
    case.launch = Launch::Groups([40, 1, 1]);
    for (fuel, expected) in [(9, Err(OutOfFuel)), (10, Ok(vec![(COUNT, 5)]))] {
        case.fuel = fuel;
        assert_eq!(model::run(&case).map(|output| output.probes), expected);
        vm::agrees_with_model(&case, &[Schedule::PORTABLE, Schedule::PLAIN]).unwrap();
    }
}

#[test]
fn too_little_memory_is_refused_with_the_bytes_needed_and_at_hand() {
    let file = case([count(3)]).file();
    let program = mugo_vm::Program::parse(&file).unwrap().verify().unwrap();
    let mut buffer = vec![0; Plan::words_needed(&program)];
    let (needed, available) = (4 * buffer.len(), 4 * (buffer.len() - 1));
    let error = Plan::load(&program, &mut buffer[1..]).err();
    assert_eq!(error, Some(LoadError::PlanTooSmall { needed, available }));

    let plan = Plan::load(&program, &mut buffer).unwrap();
    let mut arena = vec![0; plan.min_arena_words() - 1];
    let (needed, available) = (4 * (arena.len() + 1), 4 * arena.len());
    let error = plan.dispatch([1; 3], &mut arena).err();
    assert_eq!(error, Some(LoadError::ArenaTooSmall { needed, available }));
}
