//! Sources, their errors, `build` and `disasm`.

use crate::{Folder, assert_has};
use std::fs::File;

const SQUARE: &str = "; x²\nMUL_e R1.x, R0.x, R0.x\n";

#[test]
fn build_writes_beside_the_source_a_program_that_runs() {
    let folder = Folder::with(SQUARE);
    assert_eq!(folder.ok("build a.vliw"), "");
    let printed = folder.ok("run a.mugo --set R0.x=1.5 --get R1.x");
    assert_eq!(printed, "R1.x = 0x40100000 (2.25)\n");
}

#[test]
fn a_disassembly_builds_back_to_the_same_bytes() {
    for name in ["plasma", "mandelbrot", "ripple", "sum"] {
        let folder = Folder::with_example(name);
        folder.ok("build a.vliw -O0");
        folder.write("b.vliw", folder.ok("disasm a.mugo"));
        folder.ok("build b.vliw -O2");
        assert_eq!(folder.read("a.mugo"), folder.read("b.mugo"), "{name}");
    }
}

#[test]
fn emit_prints_a_listing_and_writes_only_what_is_asked_for() {
    let folder = Folder::with(SQUARE);
    assert_has(&folder.ok("build a.vliw --emit listing"), "x: MUL_e");
    assert_eq!(folder.names(), ["a.vliw"]);
    folder.ok("build a.vliw --emit listing -o b.mugo");
    assert_eq!(folder.names(), ["a.vliw", "b.mugo"]);
}

#[test]
fn the_machine_can_be_chosen_for_a_listing_and_for_a_built_program() {
    let folder = Folder::with(".group 64\nWAVE_ADD_INT R1.x, 1");
    folder.ok("build a.vliw");
    for source in ["a.vliw", "a.mugo"] {
        let printed = folder.ok(&format!("run {source} --lanes 32 --get R1.x"));
        assert_has(&printed, "= 0x00000020");
    }
    folder.refuses(
        2,
        "build a.mugo",
        &[("--lanes 32", "write to another file")],
    );
    folder.write("t.vliw", "0 t: RCP_e R1.x, R0.x");
    assert_has(&folder.fails(1, "build t.vliw --vliw 4"), "t.vliw:1:");
}

#[test]
fn a_mistake_is_shown_on_its_line_with_what_to_do() {
    for end in ["\n", "\r\n", "\r"] {
        let folder = Folder::with(&["; é", "", "  FLOR R0.x, R0.y", ""].join(end));
        let errors = folder.fails(1, "build a.vliw");
        for part in ["a.vliw:3:3", "3 |   FLOR R0.x, R0.y\n", "^^^^\n", "`FLOOR`"] {
            assert_has(&errors, part);
        }
    }
}

#[test]
fn the_verifier_points_into_the_listing() {
    let folder = Folder::with(".stage compute\nMOV R0.y, 1.0\nEXPORT PIX0, R0\nDDX R0.x, R0.y");
    let errors = folder.fails(1, "build a.vliw");
    assert_has(&errors, "a.vliw:4:1");
    assert_has(&errors, "pixel program");
    assert_eq!(folder.names(), ["a.vliw"]);
}

#[test]
fn a_warning_goes_to_standard_error_and_the_program_still_runs() {
    let folder = Folder::with("MUL_e R1.x, 0.0, 2");
    let output = folder.command("run a.vliw --get R1.x").output().unwrap();
    assert!(output.status.success());
    assert_eq!(output.stdout, b"R1.x = 0x00000000 (0.0)\n");
    let errors = String::from_utf8(output.stderr).unwrap();
    assert_has(&errors, "warning:");
    assert_has(&errors, "a.vliw:1:18");
}

#[test]
fn what_is_no_listing_or_program_is_refused_by_its_cause() {
    let folder = Folder::with(SQUARE);
    folder.ok("build a.vliw");
    let mut program = folder.read("a.mugo");
    folder.write("short.mugo", &program[..20]);
    *program.last_mut().unwrap() ^= 1;
    folder.write("damaged.mugo", program);
    folder.write("text.mugo", SQUARE);
    folder.write("a.WGSL", "@compute fn main() {}");
    folder.write("binary.vliw", [0x7f, b'E', b'L', b'F', 0, 0]);
    let huge = File::create(folder.path("huge.vliw")).unwrap();
    huge.set_len((32 << 20) + 1).unwrap();
    let cases = [
        ("missing.vliw", "cannot read missing.vliw"),
        ("short.mugo", "20 bytes long"),
        ("damaged.mugo", "damaged.mugo: the program is damaged"),
        ("text.mugo", "not a mugo program"),
        ("a.WGSL", "workgroup_size"),
        ("binary.vliw", "neither the text of a listing"),
        ("huge.vliw", "33554433 bytes, and the limit"),
    ];
    folder.refuses(1, "build", &cases);
    folder.refuses(1, "disasm", &cases[..4]);
}

#[test]
fn each_command_that_takes_a_file_has_an_example() {
    let folder = Folder::with("");
    for command in ["build", "disasm", "render", "run", "info"] {
        let help = folder.ok(&format!("{command} --help"));
        assert_has(&help, &format!("\n  mugo {command} "));
    }
    assert_has(&folder.fails(2, ""), "Usage:");
}
