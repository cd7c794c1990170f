//! What reaches a terminal: colour only where it is wanted, and no code of a file's or a board's.

use crate::{COORDINATES, Folder, TINTED, assert_has};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::{env, fs};

/// It sets the title, clears the screen by a C1 control, and turns the line round.
const TRAP: &str = "\x1b]0;x\x07\u{9b}2J\u{202e}";
const SHOWN: &str = "\u{fffd}]0;x\u{fffd}\u{fffd}2J\u{fffd}";

const SHADER: &str = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {";

/// Both outputs of a command that takes them for a terminal's, and so strips nothing.
#[track_caller]
fn seen(folder: &Folder, arguments: &str) -> String {
    let mut command = folder.command(arguments);
    let output = command.env("CLICOLOR_FORCE", "1").output().unwrap();
    assert!(matches!(output.status.code(), Some(0..=2)), "{arguments:?}");
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    for code in ["\x1b]", "\x07", "\u{9b}", "\u{202e}", "\r"] {
        assert!(!text.contains(code), "{arguments:?}: {text:?}");
    }
    text
}

/// The same bytes, with each `old` replaced by a `new` of its length.
fn patched(mut bytes: Vec<u8>, old: &str, new: &str) -> Vec<u8> {
    for at in 0..=bytes.len() - old.len() {
        if bytes[at..].starts_with(old.as_bytes()) {
            bytes[at..at + old.len()].copy_from_slice(new.as_bytes());
        }
    }
    bytes
}

#[test]
fn a_quoted_line_is_plain_in_every_language() {
    let folder = Folder::with(&format!("FLOR R0.x ; {TRAP}"));
    folder.write("a.wgsl", format!("fn f() {{ g(); /* {TRAP} */ }}"));
    folder.write("a.glsl", format!("#error {TRAP}\nvoid main() {{}}"));
    folder.write("a.toml", "\"\\u001b]0;x\\u0007\\u009b2J\\u202e\" = 1");
    folder.write("b.wgsl", format!("{SHADER}\nreturn sin(p); }} // {TRAP}"));
    for arguments in [
        "build a.vliw",
        "build a.wgsl",
        #[cfg(feature = "glslang")]
        "build a.glsl",
        "build a.toml",
        "render b.wgsl --setup a.toml",
        "profile b.wgsl --size 4x4",
        "trace b.wgsl --pixel 0,0",
    ] {
        assert_has(&seen(&folder, arguments), SHOWN);
    }
}

#[test]
fn the_name_of_a_file_is_plain() {
    let folder = Folder::with(COORDINATES);
    folder.write(&format!("{TRAP}.vliw"), COORDINATES);
    folder.write(&format!("{TRAP}.wgsl"), "fn");
    for arguments in [
        format!("build {TRAP}.wgsl"),
        format!("build {TRAP}.vliw a.vliw --emit listing"),
        format!("profile {TRAP}.vliw --size 4x4"),
        format!("trace {TRAP}.vliw --pixel 0,0"),
        format!("disasm {TRAP}"),
    ] {
        assert_has(&seen(&folder, &arguments), SHOWN);
    }
    // As from `mugo disasm *`, which is clap's to refuse.
    assert_has(&seen(&folder, &format!("disasm a {TRAP}")), "unexpected");
}

#[test]
fn a_name_in_a_program_is_plain_and_survives_json_and_a_listing() {
    let name = r#""\x1b]0;x\x07\xc2\x9b2J\xe2\x80\xae""#;
    let folder = Folder::with(&format!(".buffer {name}\nMOV R0.x, 1"));
    folder.ok("build a.vliw");
    for arguments in ["info a.mugo", "run a.mugo", "run a.mugo --out b=c"] {
        assert_has(&seen(&folder, arguments), SHOWN);
    }
    let info: serde_json::Value = seen(&folder, "info a.mugo --json").parse().unwrap();
    assert_eq!(info["buffers"][0]["name"], TRAP);
    folder.write("b.vliw", seen(&folder, "disasm a.mugo"));
    folder.ok("build b.vliw");
    assert_eq!(folder.read("b.mugo"), folder.read("a.mugo"));

    let mut session = folder.start_on_terminal("build a.vliw -o -");
    assert!(!session.until("is a terminal").contains("MUGO"));
    assert_eq!(session.wait(), Some(1));
}

#[test]
fn what_a_board_or_its_emulator_says_is_plain() {
    let folder = Folder::with(TINTED);
    let image = Path::new(&env::var_os("MUGO_FIRMWARE").unwrap()).join("mps2-an386.elf");
    let image = patched(
        fs::read(image).unwrap(),
        "mps2-an386",
        "\x1b]0;x\x07\u{9b}2J",
    );
    folder.write("mps2-an386.elf", image);
    let on = "--on qemu:mps2-an386 --firmware . --state board";
    for command in ["ps", "log"] {
        assert_has(&seen(&folder, &format!("{command} {on}")), "\u{fffd}]0;x");
    }
    for command in ["push a.vliw --name a\u{202e}b", "ls", "ls -l", "rm c"] {
        assert_has(&seen(&folder, &format!("{command} {on}")), "a\u{fffd}b");
    }

    let emulator = "qemu/bin/qemu-system-arm";
    fs::create_dir_all(folder.path("qemu/bin")).unwrap();
    folder.write(emulator, format!("#!/bin/sh\necho '{TRAP}' >&2"));
    fs::set_permissions(folder.path(emulator), fs::Permissions::from_mode(0o755)).unwrap();
    assert_has(&seen(&folder, &format!("ls {on}")), SHOWN);
}

#[test]
fn a_pipe_gets_only_a_pictures_colours_and_no_color_gets_none() {
    let folder = Folder::with(COORDINATES);
    folder.write("b.vliw", "FLOR");
    for arguments in [
        "--help",
        "render",
        "build b.vliw",
        "build missing.vliw",
        "render a.vliw --size 2x2",
    ] {
        let has_codes = |mut session: crate::session::Session| session.rest().contains('\x1b');
        assert!(
            has_codes(folder.start_on_terminal(arguments)),
            "{arguments}"
        );
        let is_picture = arguments.contains("--size");
        let in_a_pipe = has_codes(folder.start(arguments));
        assert_eq!(in_a_pipe, is_picture, "{arguments}");
        let mut command = folder.command(arguments);
        command.env("NO_COLOR", "1");
        assert!(
            !has_codes(crate::session::on_terminal(command)),
            "{arguments}"
        );
    }
}
