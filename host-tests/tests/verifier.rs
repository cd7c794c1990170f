//! The verifier refuses each thing that the manual rules out, for that reason.

use Component::{X, Y};
use Control::*;
use mugo_host_tests::write::{self, lit, previous, reg, register};
use mugo_isa::build::{Binding, Instruction, Program, Uniform};
use mugo_isa::{Access, AluOp, Axis, BindingKind, BundleError, Channel, Component, Control, Dest};
use mugo_isa::{Features, Format, Header, Id, Op, Operand, Register, Scale, Select, Slot, Source};
use mugo_isa::{Space, Stage, Target, UniformType, When, Width};
use mugo_vm::{Cause, VerifyError};

const R0_X: Channel = Register::R0.channel(X);
const CONSTANTS: Space = Space::Binding(0);
const BUFFER: Space = Space::Binding(1);
const WRITABLE_BUFFER: Space = Space::Binding(2);
const IMAGE: Space = Space::Binding(3);
const TARGET: Space = Space::Binding(4);

/// A compute program with this code, and one binding of each kind.
fn with_code(code: &[Instruction]) -> Program {
    let mut program = Program::new(Header::new(Stage::Compute));
    let kinds = [
        BindingKind::Constants { bytes: 16 },
        BindingKind::Buffer { writable: false },
        BindingKind::Buffer { writable: true },
        BindingKind::Image {
            writable: false,
            format: Format::Rgba8,
        },
        BindingKind::Export(Target::Colour),
    ];
    program.bindings = (0..)
        .zip(kinds)
        .map(|(n, kind)| Binding::new(kind, n, ""))
        .collect();
    program.code = code.to_vec();
    program
}

fn controls(controls: &[Control]) -> Program {
    with_code(
        &controls
            .iter()
            .copied()
            .map(Instruction::Control)
            .collect::<Vec<_>>(),
    )
}

fn main(instruction: Instruction) -> Program {
    with_code(&[
        Instruction::Control(End),
        instruction,
        Instruction::Control(End),
    ])
}

fn prologue(instruction: Instruction) -> Program {
    with_code(&[
        instruction,
        Instruction::Control(End),
        Instruction::Control(End),
    ])
}

fn bundle(ops: &[AluOp]) -> Program {
    main(Instruction::Alu(vec![ops.to_vec()]))
}

fn scalar(op: AluOp) -> Program {
    main(Instruction::Scalar(vec![op]))
}

fn memory(access: Access) -> Program {
    main(Instruction::Memory(vec![access]))
}

fn with<T>(mut value: T, change: impl FnOnce(&mut T)) -> T {
    change(&mut value);
    value
}

fn pixel(program: Program) -> Program {
    with(program, |program| program.header.stage = Stage::Pixel)
}

fn vliw4(program: Program) -> Program {
    with(program, |program| program.header.width = Width::Vliw4)
}

fn op(slot: Slot, op: Op) -> AluOp {
    AluOp::new(slot, op, Dest::None, &[])
}

fn mov(source: impl Into<Operand>) -> AluOp {
    AluOp::new(Slot::X, Op::Mov, Dest::None, &[source.into()])
}

/// With all the data that the operation must have.
fn access(op: Op, space: Space) -> Access {
    with(Access::new(op, space), |access| {
        access.data[..op.data()].fill(Some(lit(1)))
    })
}

fn verify(program: &Program) -> Result<(), VerifyError> {
    let file = program.to_file().expect("an encoding");
    mugo_vm::Program::parse(&file)
        .expect("a file")
        .verify()
        .map(drop)
}

#[track_caller]
fn refused(program: Program, cause: Cause) {
    assert_eq!(
        verify(&program).map_err(|error| error.cause()),
        Err(Some(cause))
    );
}

#[track_caller]
fn bad_bundle(program: Program, error: BundleError) {
    refused(program, Cause::Bundle(error));
}

#[test]
fn a_wave_has_a_power_of_two_of_lanes_from_4_to_64() {
    for lanes in 0..=u8::MAX {
        let program = with(controls(&[End, End]), |p| p.header.lanes = lanes);
        match lanes {
            4 | 8 | 16 | 32 | 64 => assert_eq!(verify(&program), Ok(())),
            _ => refused(program, Cause::Lanes(lanes)),
        }
    }
}

#[test]
fn a_group_has_threads_and_a_pixel_program_has_no_groups() {
    let sized = |group| with(controls(&[End, End]), |p| p.header.group = group);
    refused(sized([4, 0, 1]), Cause::GroupSize);
    refused(pixel(sized([1, 1, 2])), Cause::GroupSize);
}

#[test]
fn memories_are_whole_words() {
    let empty = || controls(&[End, End]);
    refused(
        with(empty(), |p| p.header.scratch_bytes = 6),
        Cause::PartWord,
    );
    refused(with(empty(), |p| p.header.lds_bytes = 1), Cause::PartWord);
    refused(with(empty(), |p| p.header.gds_bytes = 7), Cause::PartWord);
}

#[test]
fn a_uniform_lies_inside_a_constant_buffer() {
    let at = |binding, word| {
        let uniform = Uniform::new("pair", binding, word, UniformType::F32, vec![0; 2]);
        with(controls(&[End, End]), |p| p.uniforms.push(uniform))
    };
    assert_eq!(verify(&at(0, 2)), Ok(()));
    for (binding, word) in [(0, 3), (1, 0), (9, 0)] {
        refused(at(binding, word), Cause::Uniform(0));
    }
}

#[test]
fn features_must_be_stated_and_at_hand() {
    let sample = memory(access(Op::Sample, IMAGE));
    refused(sample.clone(), Cause::UndeclaredFeature(Op::Sample));
    let unknown = Features::from_bits(1 << 20);
    let program = with(sample, |p| {
        p.header.features = Features::SAMPLER.with(unknown)
    });
    assert_eq!(verify(&program), Err(VerifyError::MissingFeature(unknown)));
}

#[test]
fn control_flow_nests_within_each_routine() {
    for (code, culprit) in [
        (&[Else][..], Else),
        (&[If, Else, Else, EndIf], Else),
        (&[If, Loop, Else, EndLoop, EndIf], Else),
        (&[EndIf], EndIf),
        (&[Loop, EndIf], EndIf),
        (&[EndLoop], EndLoop),
        (&[Loop, If, EndLoop, EndIf], EndLoop),
        (&[If], End),
        (&[Loop], End),
        (&[If, Break, EndIf], Break),
        (&[BreakUnless], BreakUnless),
        (&[Loop, EndLoop, Continue], Continue),
        (
            &[Loop, Call(0), EndLoop, End, ContinueUnless],
            ContinueUnless,
        ),
    ] {
        refused(
            controls(&[&[End], code, &[End]].concat()),
            Cause::Nesting(culprit),
        );
    }
}

#[test]
fn there_is_a_prologue_and_a_main_routine_and_every_routine_ends() {
    for code in [&[][..], &[End], &[End, Keep], &[End, End, Keep]] {
        refused(controls(code), Cause::Unfinished);
    }
}

#[test]
fn a_call_goes_to_a_later_function() {
    refused(controls(&[End, Call(0), End]), Cause::Call(0));
    refused(controls(&[End, End, Call(0), End]), Cause::Call(0));
    refused(
        controls(&[End, End, Call(1), End, Call(0), End]),
        Cause::Call(0),
    );
}

#[test]
fn the_prologue_holds_only_scalar_clauses_ifs_and_loops() {
    for instruction in [
        Instruction::Alu(vec![vec![mov(lit(1))]]),
        Instruction::Memory(vec![access(Op::Load, BUFFER)]),
        Instruction::Scalar(vec![op(Slot::X, Op::Ballot)]),
        Instruction::Control(Barrier),
        Instruction::Control(Call(0)),
    ] {
        refused(prologue(instruction), Cause::Prologue);
    }
}

#[test]
fn operations_stand_in_their_slots() {
    use BundleError::*;
    let [x, y, w, t] = [Slot::X, Slot::Y, Slot::W, Slot::T];
    bad_bundle(bundle(&[op(x, Op::Add), op(x, Op::Mul)]), SlotTwice(x));
    bad_bundle(bundle(&[op(y, Op::Add), op(x, Op::Mul)]), SlotOrder(x));
    bad_bundle(vliw4(bundle(&[op(t, Op::Add)])), NoSlotT);
    bad_bundle(bundle(&[op(t, Op::Fma)]), NotInT(Op::Fma));
    for only_in_t in [Op::Sin, Op::MulLoInt, Op::IntToFloat] {
        bad_bundle(bundle(&[op(x, only_in_t)]), OnlyInT(only_in_t));
    }
    bad_bundle(
        vliw4(bundle(&[op(x, Op::Sin), op(y, Op::Sin)])),
        Incomplete(Op::Sin, 3),
    );
    bad_bundle(
        vliw4(bundle(&[op(x, Op::MulLoInt)])),
        Incomplete(Op::MulLoInt, 4),
    );
    bad_bundle(
        bundle(&[op(x, Op::Dot3), op(y, Op::Dot3)]),
        Incomplete(Op::Dot3, 3),
    );
    bad_bundle(
        bundle(&[op(w, Op::Dot), op(t, Op::Mul)]),
        NothingAbove(Op::Dot),
    );
    let scaled = with(op(y, Op::Dot2), |alu| alu.scale = Scale::Half);
    bad_bundle(bundle(&[op(x, Op::Dot2), scaled]), Uneven(Op::Dot2));
}

#[test]
fn a_bundle_writes_a_channel_once_and_never_a0_or_a_scalar() {
    use BundleError::*;
    let to = |slot, dest| AluOp::new(slot, Op::Mov, dest, &[]);
    let twice = [
        to(Slot::X, Dest::Register(R0_X)),
        to(Slot::T, Dest::Local(R0_X)),
    ];
    bad_bundle(bundle(&twice), WrittenTwice(R0_X));
    let both = |alu: AluOp| bundle(&[alu, with(alu, |alu| alu.slot = Slot::Y)]);
    bad_bundle(both(op(Slot::X, Op::Mova)), WrittenTwice(Channel::ADDRESS));
    let predicate = with(op(Slot::X, Op::PredEq), |alu| alu.update_predicate = true);
    bad_bundle(both(predicate), WrittenTwice(Channel::PREDICATE));
    bad_bundle(
        bundle(&[to(Slot::X, Dest::Register(Channel::ADDRESS))]),
        WrongDest,
    );
    bad_bundle(bundle(&[to(Slot::X, Dest::Scalar(0))]), WrongDest);
}

#[test]
fn pv_comes_from_the_bundle_before_in_the_same_clause() {
    let [first, reads_x, reads_t] =
        [lit(1), previous(Slot::X), previous(Slot::T)].map(|a| vec![mov(a)]);
    let clause = Instruction::Alu(vec![first.clone(), reads_t]);
    bad_bundle(main(clause), BundleError::NoPrevious(Slot::T));
    let end = || Instruction::Control(End);
    let split = [
        end(),
        Instruction::Alu(vec![first]),
        Instruction::Alu(vec![reads_x]),
        end(),
    ];
    bad_bundle(with_code(&split), BundleError::NoPrevious(Slot::X));
}

#[test]
fn a_bundle_has_four_literals_besides_the_inline_ones() {
    let with_last = |last| {
        let line = |slot, bits: [u32; 3]| AluOp::new(slot, Op::MulAdd, Dest::None, &bits.map(lit));
        bundle(&[line(Slot::X, [10, 11, 12]), line(Slot::Y, [13, 10, last])])
    };
    assert_eq!(verify(&with_last(0.5f32.to_bits())), Ok(()));
    bad_bundle(with_last(14), BundleError::TooManyLiterals);
}

#[test]
fn only_a_pred_operation_updates_the_predicate_or_the_test_flag() {
    let error = BundleError::NotAPredicate(Op::Gt);
    bad_bundle(bundle(&[write::test(Op::Gt, lit(0), lit(0))]), error);
    bad_bundle(
        bundle(&[with(op(Slot::X, Op::Gt), |alu| alu.update_predicate = true)]),
        error,
    );
}

#[test]
fn a_scalar_operation_is_the_same_in_all_lanes() {
    for alu in [
        mov(reg(R0_X)),
        mov(previous(Slot::X)),
        mov(Source::Id(Id::Group(Axis::X))),
        op(Slot::Y, Op::Mov),
        write::to(R0_X, Op::Mov, &[]),
        with(mov(lit(1)), |alu| alu.when = When::Set),
        with(mov(lit(1)), |alu| alu.update_test = true),
        with(op(Slot::X, Op::PredEq), |alu| alu.update_predicate = true),
    ] {
        refused(scalar(alu), Cause::NotScalar(alu.op));
    }
    for other in [
        Op::Mova,
        Op::Dot2,
        Op::Dot,
        Op::Shuffle,
        Op::PrefixAdd,
        Op::Ddx,
        Op::KillEq,
    ] {
        refused(pixel(scalar(op(Slot::X, other))), Cause::NotScalar(other));
    }
}

#[test]
fn each_stage_keeps_to_its_own_operations() {
    for only in [Op::Ddx, Op::Ddy, Op::KillGt] {
        refused(bundle(&[op(Slot::X, only)]), Cause::PixelOnly(only));
    }
    refused(pixel(controls(&[End, Barrier, End])), Cause::ComputeOnly);
    refused(
        pixel(memory(access(Op::Load, Space::Lds))),
        Cause::ComputeOnly,
    );
    for id in [
        Id::Local(Axis::X),
        Id::Group(Axis::Z),
        Id::LocalIndex,
        Id::Wave,
    ] {
        refused(pixel(bundle(&[mov(Source::Id(id))])), Cause::ComputeOnly);
    }
}

#[test]
fn code_names_only_bindings_that_are_declared() {
    for binding in [1, 5, 200] {
        refused(
            bundle(&[mov(Source::Constant { binding, word: 0 })]),
            Cause::Binding(binding),
        );
    }
    refused(
        memory(access(Op::Load, Space::Binding(5))),
        Cause::Binding(5),
    );
}

#[test]
fn each_space_takes_only_its_own_operations() {
    let range = |first, count| Space::Registers { first, count };
    for (op, space) in [
        (Op::Store, CONSTANTS),
        (Op::BufferSize, CONSTANTS),
        (Op::Store8, BUFFER),
        (Op::AtomicAdd, BUFFER),
        (Op::ImageLoad, WRITABLE_BUFFER),
        (Op::Export, WRITABLE_BUFFER),
        (Op::Load, IMAGE),
        (Op::ImageStore, IMAGE),
        (Op::ImageLoad, TARGET),
        (Op::Exchange, Space::Table),
        (Op::BufferSize, Space::Scratch),
        (Op::ImageSize, Space::Gds),
        (Op::Export, Space::Lds),
        (Op::LoadU8, range(0, 1)),
        (Op::AtomicAdd, range(0, 1)),
        (Op::Store, range(0, 1)), // of more than x
        (Op::Load, range(0, 0)),
        (Op::Load, range(127, 2)),
        (Op::Load, range(200, 200)),
    ] {
        refused(memory(access(op, space)), Cause::Space(op));
    }
}

#[test]
fn a_memory_operation_has_no_pv_no_a0_as_destination_and_only_its_own_components() {
    let second = |access| with(access, |a: &mut Access| a.select[0] = Select::Component(Y));
    for access in [
        write::load(register(1), BUFFER, previous(Slot::X), 4, 0),
        with(access(Op::Store, WRITABLE_BUFFER), |a| {
            a.data[2] = Some(previous(Slot::T))
        }),
        write::load(Register::A0, BUFFER, lit(0), 4, 0),
        second(access(Op::LoadU8, BUFFER)),
        second(access(Op::Load, Space::Registers { first: 0, count: 2 })),
    ] {
        refused(memory(access), Cause::Operand(access.op));
    }
}

#[test]
fn a_refusal_says_where_in_the_code_the_fault_is() {
    // Each of these instructions is one byte.
    let error = verify(&controls(&[End, If, EndIf, Else, End])).unwrap_err();
    assert_eq!(error.offset(), Some(3));
    assert!(error.to_string().contains("byte 3"), "{error}");
}
