//! Virtual code, a listing that is right for it, and faults that an allocator could make in that.

use crate::back::code::{Action, Bank, Code, Input, Origin, Reg, Step};
use crate::ir::Memory;
use mugo_isa::build::Program;
use mugo_isa::{Control, Id, Op, Source, Space, text};

/// Reads lines such as `v1 ADD v0 7`, with registers `v0` to `v9` and `s0` to `s9`. A load or store
/// is of the first binding, and `id` is the local index.
fn code(lines: &str) -> Code {
    let reg = |word: &str| {
        let first = [("v", 0), ("s", 10)]
            .iter()
            .find(|(p, _)| word.starts_with(p))?;
        Some(Reg(first.1 + word[1..].parse::<u32>().ok()?))
    };
    let input = |word: &&str| match (reg(word), word.parse()) {
        (Some(reg), _) => reg.into(),
        (_, Ok(bits)) => Input::literal(bits),
        _ => Input::new(Origin::Fixed(Source::Id(Id::LocalIndex))),
    };
    let step = |line: &str| {
        use Control::*;
        let words: Vec<_> = line.split_whitespace().collect();
        let controls = [
            If,
            Else,
            EndIf,
            Loop,
            Break,
            BreakUnless,
            EndLoop,
            Barrier,
            End,
        ];
        if let Some(&control) = controls.iter().find(|c| format!("{c:?}") == words[0]) {
            return Step::control(control);
        }
        let output = reg(words[0]);
        let (name, inputs) = words[output.iter().count()..].split_first().unwrap();
        let inputs: Vec<_> = inputs.iter().map(input).collect();
        match Op::from_name(name).unwrap() {
            op @ (Op::Load | Op::Store) => {
                let mut memory = Memory::new(op, Space::Binding(0));
                memory.stride = 4;
                Step::new(Action::Memory(memory), output, &inputs)
            }
            op => Step::alu(op, output, &inputs),
        }
    };
    Code {
        steps: format!("End; {lines}; End").split(';').map(step).collect(),
        banks: [[Bank::Vector; 10], [Bank::Scalar; 10]].concat(),
    }
}

fn check(code: &Code, listing: &str) -> Result<(), String> {
    let listing = format!(
        ".buffer out\n.scratch 8\n.live_in none\n{}",
        listing.replace(';', "\n")
    );
    let assembled = text::assemble(&listing, &text::Options::default()).unwrap();
    let program = Program::read(&mugo_isa::Program::parse(assembled.bytes()).unwrap()).unwrap();
    super::run(code, &program, 0, 2)
}

/// The listing passes, and with any one of the replacements it does not.
#[track_caller]
fn assert_catches(lines: &str, listing: &str, faults: &[(&str, &str)]) {
    let code = code(lines);
    assert_eq!(check(&code, listing), Ok(()));
    for (right, wrong) in faults {
        assert!(listing.contains(right), "there is no `{right}`");
        let checked = check(&code, &listing.replace(right, wrong));
        assert!(checked.is_err(), "`{wrong}` passes for `{right}`");
    }
}

#[test]
fn faults_in_bundles_are_caught() {
    assert_catches(
        "v0 LOAD id; v1 FLOOR v0; v2 CEIL v0; v3 SUB v1 v2; v4 MAX v3 v1; STORE id v4",
        "LOAD R0.x, out[local_index];
         0 x: FLOOR T0.x, R0.x;   y: CEIL ____, R0.x;
         1 z: SUB ____, PV.x, PV.y;
         2 w: MAX R1.w, PV.z, T0.x;
         STORE out[local_index], R1.w",
        &[
            ("PV.x, PV.y", "PV.y, PV.x"),
            ("PV.z, T0.x", "PV.z, R0.x"),
            ("PV.z, T0.x", "PV.z, -T0.x"),
            ("CEIL", "CEIL*2"),
            // A slot does not see what its own bundle writes.
            (
                "1 z: SUB ____, PV.x, PV.y;\n         2 w: MAX R1.w, PV.z",
                "1 z: SUB R0.z, PV.x, PV.y; w: MAX R1.w, R0.z",
            ),
            ("PV.z, T0.x", "PV.z, T0.x LOCAL"),
            ("R1.w", "R2.w"),
            ("R1.w", "T1.w"),
        ],
    );
}

#[test]
fn a_register_that_is_spoilt_on_one_path_of_many_is_caught() {
    let nested = |open: &str, inner: &str, close: &str| open.repeat(30) + inner + &close.repeat(30);
    assert_catches(
        &format!(
            "v0 LOAD id; {} STORE id v0",
            nested("PREDE_INT v0 1; If;", "v1 FLOOR v0; STORE 0 v1;", "EndIf;")
        ),
        &format!(
            "LOAD R0.x, out[local_index]; {} STORE out[local_index], R0.x",
            nested(
                "ALU_TEST:; PREDE_INT ____, R0.x, 1 UPDATE_EXEC_MASK; IF;",
                "FLOOR R0.y, R0.x; STORE out[0], R0.y;",
                "endif;"
            )
        ),
        &[("R0.y", "R0.x"), ("R0.x, 1", "R0.x, 2")],
    );
}

#[test]
fn the_arms_of_a_branch_may_share_a_vector_register_but_not_a_scalar_one() {
    assert_catches(
        "v0 LOAD id; s0 NOT_INT 5; PREDE_INT id 1; If; v1 MOV 3; s1 NOT_INT 6; STORE s1 v1;
         Else; STORE s0 v0; EndIf",
        "LOAD R0.x, out[local_index]; NOT_INT S0, 5;
         ALU_TEST:; PREDE_INT ____, local_index, 1 UPDATE_EXEC_MASK; IF;
         MOV R0.x, 3; NOT_INT S1, 6; STORE out[S1], R0.x; else; STORE out[S0], R0.x; endif",
        &[("S1", "S0")],
    );
}

#[test]
fn an_else_may_go_only_if_it_has_become_empty() {
    assert_catches(
        "v0 LOAD id; PREDE_INT v0 1; If; v1 FLOOR v0; Else; v1 MOV v0; EndIf; STORE id v1",
        "LOAD R0.x, out[local_index]; ALU_TEST:; PREDE_INT ____, R0.x, 1 UPDATE_EXEC_MASK;
         IF; FLOOR R0.x, R0.x; endif; STORE out[local_index], R0.x",
        &[
            ("IF;", "IF; else;"),
            ("R0.x; endif", "R0.x; else; MOV R0.x, 0; endif"),
        ],
    );
}

#[test]
fn faults_that_show_only_in_a_later_pass_are_caught() {
    assert_catches(
        "v0 LOAD 0; v1 LOAD 1; v2 LOAD 2;
         Loop; PREDGT v0 v2; BreakUnless; v3 MOV v0; v4 FLOOR v1; v0 MOV v4; v1 MOV v3; EndLoop;
         STORE id v0",
        "LOAD R0.x, out[0]; LOAD R0.y, out[1]; LOAD R0.z, out[2];
         loop; ALU_TEST:; PREDGT ____, R0.x, R0.z UPDATE_EXEC_MASK; BREAK_UNLESS;
         0 x: FLOOR R0.x, R0.y; y: MOV R0.y, R0.x; z: MOV ____, 0; endloop;
         STORE out[local_index], R0.x",
        &[
            ("z: MOV ____", "z: MOV R0.z"),
            ("y: MOV R0.y, R0.x", "1 y: MOV R0.y, R0.x"),
            ("out[local_index], R0.x", "out[local_index], R0.y"),
            ("BREAK_UNLESS", "KEEP"),
        ],
    );
}

#[test]
fn faults_in_spilling_and_recomputing_are_caught() {
    assert_catches(
        "v0 LOAD 0; v1 LOAD 1; v2 NOT_INT id; STORE 1 v2; Barrier; STORE v0 v1; STORE 2 v2",
        "LOAD R0.x, out[0]; STORE scratch[0], R0.x STRIDE(0);
         LOAD R0.x, out[1]; STORE scratch[0], R0.x STRIDE(0) OFFSET(4);
         NOT_INT R0.x, local_index; STORE out[1], R0.x; barrier;
         LOAD R0.xy, scratch[0] STRIDE(0); STORE out[R0.x], R0.y;
         NOT_INT R0.x, local_index; STORE out[2], R0.x",
        &[
            (" OFFSET(4)", ""),
            ("OFFSET(4)", "OFFSET(8)"),
            // The word has been overwritten since it was loaded.
            ("STORE out[R0.x]", "LOAD R0.y, out[1]; STORE out[R0.x]"),
            ("; STORE out[2], R0.x", ""),
            ("STORE out[1], R0.x; barrier", "barrier; STORE out[1], R0.x"),
        ],
    );
}

#[test]
fn nothing_may_cross_a_discard_that_would_notice() {
    assert_catches(
        "v0 LOAD 0; KILLGT v0 0; v1 WAVE_ADD v0; STORE 1 v1",
        "LOAD R0.x, out[0]; KILLGT ____, R0.x, 0; ALU:; WAVE_ADD R0.y, R0.x; STORE out[1], R0.y",
        &[("ALU:;", ""), ("KILLGT ____, R0.x, 0;", "")],
    );
}

#[test]
fn nested_loops_take_passes_in_proportion_to_their_depth() {
    let lines =
        "Loop; PREDE_INT id 0; BreakUnless;".repeat(32) + "STORE 0 0" + &"; EndLoop".repeat(32);
    let events = super::paths::run(&code(&lines), &[], super::Scalars::FollowTheLane).unwrap();
    assert!(
        (100..100 * 2 * 32).contains(&events.len()),
        "{}",
        events.len()
    );
}
