//! A wrong listing gets its line, its column and the cause.

use crate::error;
use mugo_isa::text::{Options, assemble};
use mugo_isa::{Instruction, Program};

/// Each case marks the place at fault with `^`, and gives words that the error must have.
#[track_caller]
fn assert_errors(cases: &[(&str, &str)]) {
    for (marked, words) in cases {
        let before = marked.split('^').next().unwrap();
        let (line, column) = (
            before.split('\n').count(),
            before.rsplit('\n').next().unwrap().len() + 1,
        );
        let error = error(&marked.replace('^', ""));
        assert!(error.to_string().contains(words), "{marked}\ngave {error}");
        assert_eq!(
            (error.line, error.column),
            (line, column),
            "{marked}\ngave {error}"
        );
    }
}

#[test]
fn a_broken_bundle_is_refused_at_its_line() {
    assert_errors(&[
        (
            "0 x: MOV R0.x, 1\n  y: MOV R0.y, 1\n  ^x: MOV R1.x, 1",
            "slot x is used twice",
        ),
        ("0 y: MOV R0.y, 1\n  ^x: MOV R1.x, 1", "out of order"),
        (
            "0 ^x: RCP_e R0.x, R1.x",
            "RCP_e needs slot t, or x, y and z together on VLIW4",
        ),
        ("0 ^x: MULLO_INT R0.x, R1.x, 3", "all four slots"),
        ("0 ^x: SIN R0.x, R1.x\n  t: MOV R0.y, 1", "only in slot t"),
        (".vliw 4\n0 ^t: MOV R0.y, 1", "VLIW4 has no slot t"),
        ("0 ^t: BFI_INT R0.y, 1, 1, 1", "cannot run in slot t"),
        ("0 ^t: LDS_WRITE ____, 1, 1", "cannot run in slot t"),
        ("0 ^x: MOV R0.y, 1", "slot x cannot write R0.y"),
        ("0 x: MOV R0.x, 1\n  ^t: MOV R0.x, 1", "written twice"),
        ("0 ^x: DOT4 R0.x, R0.x, R0.x", "takes slots x to w"),
        (
            "0 x: MOV R0.x, 1\n1 x: ADD R0.x, PV0.x, ^PV0.y",
            "nothing wrote this PV",
        ),
        (
            "ALU:\nt: MOV R0.x, 1\nALU:\nx: MOV R0.x, ^PS",
            "nothing wrote this PS",
        ),
        ("x: LDS_READ_RET QA, 0\nx: MOV R0.x, ^PV.x", "QA.pop"),
        (
            "0 x: MULADD R0.x, 2.0, 3.0, 4.0\n  ^y: ADD R0.y, 5.0, 6.0",
            "literal 5 of its bundle; the limit is 4",
        ),
        (
            "0 x: LDS_READ_RET QA, 0\n  y: MOV R0.y, ^QA.pop",
            "queue A is empty",
        ),
        (
            "LDS_READ_RET QA, 0\nMOV R0.x, QA.pop\nMOV R0.x, ^QA.pop",
            "queue A is empty",
        ),
        ("LDS_READ_RET QA, 0\nALU:\nMOV R0.x, ^QA", "same clause"),
        (
            ".indexed R4..R7\nMOV R0.x, ^R8[A0.x].x",
            "no `.indexed` range",
        ),
    ]);
}

#[test]
fn an_unknown_word_gets_the_nearest_known_one() {
    assert_errors(&[
        ("0 x: ^MULAD_e R0.x, 1, 1, 1", "did you mean `MULADD_e`?"),
        ("0 x: ^FRCAT R0.x, R0.x", "`FRACT`"),
        ("00 ^ALU_PUSH_BEFOR: ADDR(32)", "`ALU_PUSH_BEFORE`"),
        ("MOV R0.x, 1\n^END_OF_PROGRAMM", "`END_OF_PROGRAM`"),
        ("MOV R0.x, R1.x ^CLAMB", "`CLAMP`"),
        (".^unifrom a: f32", "`uniform`"),
        ("^lanes = 8\nEND", "`.lanes`"),
        (".uniform speed: f32\nMOV R0.x, ^sped", "`speed`"),
        ("MOV R0.x, ^c.x", "unknown name `c`"),
        ("call ^shad\nfunc shade\nendfunc", "`shade`"),
        ("^R0.x = 1", "unknown operation"),
        ("0 ^q: MOV R0.x, 1", "unknown slot"),
    ]);
}

#[test]
fn what_the_machine_lacks_is_refused_by_name() {
    assert_errors(&[
        (
            "x: ^ADD_64 R0.x, R0.x, R0.y",
            "`ADD_64` is not supported: this machine has no doubles",
        ),
        ("x: ^F32_TO_F64 R0.x, R0.x", "doubles"),
        ("x: ^CUBE R0.x, R0.x, R0.y", "`CUBE` is not supported"),
        (
            "x: ^INTERP_XY R0.x, R0.y, Param0.x",
            "`INTERP_XY` is not supported",
        ),
        ("^SAMPLE_C_LZ R0, R0, t0, s0", "depth comparison"),
        ("SAMPLE R0, R0, t0, s0 ^XOFFSET(-1)", "texel offsets"),
        (
            "VFETCH R0, R0.x, fc0 ^FORMAT(2_10_10_10)",
            "`2_10_10_10` is not supported",
        ),
    ]);
}

#[test]
fn a_malformed_line_is_refused_at_its_fault() {
    assert_errors(&[
        ("^ADD R0.x, R1.x", "takes 2 sources, but has 1"),
        ("MOV R0.x, R1.x, ^R2.x", "takes 1 source, but has more"),
        ("ADD R0.x, R1.x ^R2.x", "expected `,`"),
        ("MOV ^R128.x, 1", "R0 to R127"),
        ("MOV R0.x, ^R1", "one channel"),
        ("MOV R0.x, R1.^q", "not a swizzle"),
        ("MOV^*3 R0.x, R1.x", "*2, *4 or /2"),
        ("MOV R0.x, ^4294967296", "32 bits"),
        ("MOV R0.x, ^(0x1, 1.4", "not closed"),
        (
            "ALU: KCACHE0(CB0:0-15)\nMOV R0.x, ^KC0[16].x",
            "outside its window",
        ),
        ("STORE fc0[0], ^PV.x", "only an ALU operation"),
        (".buffer a read\n^STORE a[0], 1", "declared `read`"),
        ("^STORE CB0[0], 1", "STORE needs a buffer"),
        ("LOAD R0, fc0[0]\n.^buffer a fc0", "used already"),
        (".reg a = R0\n.const ^a = 1", "declared twice"),
        (".reg ^t1 = R0", "built-in name"),
        (".uniform a: f32x2 = ^1.0", "length is 2"),
        ("if R0.x < ^10\nendif", "`int` or `uint`"),
        ("MOV S0, ^R0.x", "differs between lanes"),
        (
            "prologue\n^MOV R0.x, 1\nendprologue",
            "cannot write a lane's register",
        ),
        ("MOV R0.x, 1\n[...]\n^MOV R0.x, 1", "gap"),
        ("; nothing\n^", "no instructions"),
    ]);
}

#[test]
fn bad_nesting_is_refused() {
    assert_errors(&[
        ("^POP (1) ADDR(1)", "no open `if`"),
        ("^ALU_POP_AFTER:\nx: MOV R0.x, 1", "no open `if`"),
        ("PUSH\nELSE\n^ELSE", "ELSE already"),
        ("PUSH\nloop\n^POP (1)", "is a loop"),
        ("loop\nPUSH\n^ENDLOOP", "still open"),
        ("^ENDLOOP i0", "no open loop"),
        ("^LOOP_BREAK ADDR(3)", "inside a loop"),
        (
            "loop\ncall f\nendloop\nfunc f\n^break\nendfunc",
            "of its own routine",
        ),
        ("^PUSH\nEND_OF_PROGRAM", "not closed"),
        ("^loop\nMOV R0.x, 1", "not closed"),
        ("func ^f\nMOV R0.x, 1", "endfunc"),
        (
            "0 PUSH\n1 JUMP ^ADDR(3)\n2 POP (1)\n3 NOP",
            "does not fit the nesting",
        ),
        ("0 NOP\n1 JUMP ^ADDR(0)", "backwards"),
        (
            "0 JUMP POP_CNT(1) ^ADDR(1)",
            "pops 1, but the stack holds 0",
        ),
        ("0 JUMP ^ADDR(9)\nEND_OF_PROGRAM", "no instruction 9"),
        ("JUMP ^ADDR(@end)", "no label `end`"),
        ("END\n^MOV R0.x, 1", "after the end"),
        ("call f\nfunc f\ncall ^f\nendfunc", "recursive"),
        (
            "0 CALL ADDR(2)\n1 END\n2 CALL ^ADDR(2)\n3 RETURN",
            "recursive",
        ),
    ]);
    let mutual =
        "call a\nfunc c\nendfunc\nfunc a\ncall b\nendfunc\nfunc b\ncall c\ncall a\nendfunc";
    assert!([5, 9].contains(&error(mutual).line));
}

#[test]
fn each_limit_is_refused_by_name_with_both_numbers() {
    let many = |count, line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<String>();
    for (source, message) in [
        (
            "PUSH\n".repeat(33),
            "open ifs, loops and calls: 33; the limit is 32",
        ),
        (
            format!("func f\nPUSH\nPOP\nendfunc\n{}call f", "PUSH\n".repeat(31)),
            "calls: 33; the limit is 32",
        ),
        (
            many(257, &|n| format!("func f{n}\nendfunc\n")),
            "functions: 257; the limit is 256",
        ),
        (
            many(33, &|n| format!("LOAD R0, fc{n}[0]\n")),
            "bindings: 33; the limit is 32",
        ),
        (
            "MOV R0.x, CB0[4096].x".into(),
            "constant buffer: 65552; the limit is 65536",
        ),
        (
            ".uniform a: f32x16385".into(),
            "constant buffer: 65540; the limit is 65536",
        ),
        (
            ".scratch 16388".into(),
            "scratch: 16388; the limit is 16384",
        ),
        (".lds 32772".into(), "LDS: 32772; the limit is 32768"),
        (".gds 65540".into(), "GDS: 65540; the limit is 65536"),
        (
            ".group 32, 33".into(),
            "threads in a group: 1056; the limit is 1024",
        ),
        (
            format!(".buffer {}", "n".repeat(256)),
            "name: 256; the limit is 255",
        ),
        ("LDS_READ_RET QA, 0\n".repeat(125), "the limit is 124"),
        (
            "EXP: PIX0, R0 BRSTCNT(15)\n".repeat(62_501),
            "operations in a program: 1000001; the limit is 1000000",
        ),
        (
            "\n".repeat((32 << 20) + 1),
            "listing: 33554433; the limit is 33554432",
        ),
    ] {
        let error = error(&source);
        assert!(
            error.message.contains(message),
            "expected {message}, found {error}"
        );
    }
}

#[test]
fn lines_and_columns_count_characters_with_any_line_end() {
    for end in ["\n", "\r\n", "\r"] {
        let source = format!("\u{feff}; é{end}{end}\u{a0}\u{a0}BAD");
        let error = error(&source);
        assert_eq!(
            (error.line, error.column, &source[error.span]),
            (3, 3, "BAD")
        );
    }
}

#[test]
fn likely_slips_assemble_with_a_warning() {
    let warnings = |source| {
        assemble(source, &Options::default())
            .unwrap()
            .warnings()
            .to_vec()
    };
    for (source, words) in [
        (
            "0 x: MOV R0.x, 1\n1 x: MOV R0.x, 1\n2 x: MOV R0.x, PV0.x",
            "`PV0` reads bundle 1",
        ),
        ("MUL_e R0.x, R0.x, 2", "integer as a float"),
        ("ADD R0.x, R0.x, global_id.x", "integer as a float"),
        (
            "MOV T0.x, 1\nALU:\nMOV R0.x, T0.x",
            "lost when its clause ends",
        ),
        ("STORE scratch[R0.x], 1", "`.scratch BYTES`"),
        (
            "0 LOOP_DX10 FAIL_JUMP_ADDR(4)\n1 NOP\n2 NOP\n3 ENDLOOP PASS_JUMP_ADDR(2)",
            "goes to 1, the top of the loop's body, and not to 2",
        ),
        (
            "0 LOOP_NO_AL i0 FAIL_JUMP_ADDR(9)\nloop\nendloop\n1 ENDLOOP PASS_JUMP_ADDR(1)",
            "goes to 2, just past the loop, and not to 9",
        ),
    ] {
        let found = warnings(source);
        assert!(
            found.len() == 1 && found[0].to_string().contains(words),
            "{source}\ngave {found:?}"
        );
    }
    assert_eq!(warnings(crate::AMD), []);
    assert_eq!(warnings(crate::BY_HAND), []);
}

#[test]
fn an_offset_in_the_code_leads_back_to_its_line() {
    let source = "call f\nfunc f\n  LOAD R0, fc0[0]\n  STORE fc0[1], R0\nendfunc\nbarrier\nMOV R0.x, 1\nMOV R0.y, 1";
    let assembled = assemble(source, &Options::default()).unwrap();
    let text = |offset| assembled.span_of(0, offset).map(|span| &source[span]);
    let mut found = Vec::new();
    for instruction in Program::parse(assembled.bytes()).unwrap().instructions() {
        let mut note = |offset| {
            found.push(text(offset));
            Ok::<_, mugo_isa::FormatError>(())
        };
        match instruction.unwrap() {
            (_, Instruction::Memory(clause)) => clause.try_for_each(|at, _| note(at)).unwrap(),
            (_, Instruction::Alu(clause)) => clause.try_for_each(|at, _| note(at)).unwrap(),
            (_, Instruction::Control(mugo_isa::Control::End)) => {}
            (offset, _) => found.push(text(offset)),
        }
    }
    let expected = [
        "f",
        "barrier",
        "MOV R0.x, 1",
        "MOV R0.y, 1",
        "LOAD R0, fc0[0]",
        "STORE fc0[1], R0",
    ];
    assert_eq!(found, expected.map(Some));
}
