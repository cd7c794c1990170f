//! `mugo live`, and the lights in the terminal.

use crate::proxy::{self, Line};
use crate::{BLUE, BOARDS, ENDLESS, Folder, GREEN, RED, TINTED, assert_has};
use std::fs;
use std::process::Command;

const ON: &str = "--on qemu:mps2-an386 --state board";

const ALL_BLUE: &str = "EXPORT PIX0, R0.0011";

/// What gives a character this colour.
fn ink([red, green, blue]: [u8; 3]) -> String {
    format!("38;2;{red};{green};{blue}")
}

/// As an editor does that never leaves half a file.
fn save_by_renaming(folder: &Folder, name: &str, text: &str) {
    folder.write("new", text);
    fs::rename(folder.path("new"), folder.path(name)).unwrap();
}

#[test]
fn every_board_shows_each_save_in_the_terminal_and_keeps_the_last_good_one() {
    for board in BOARDS {
        let on = format!("--on qemu:{board} --state board");
        let folder = Folder::with(TINTED);
        let mut session = folder.start_on_terminal(&format!("live a.vliw --fuel 100 {on}"));
        session.until(&ink(RED));
        save_by_renaming(&folder, "a.vliw", ALL_BLUE);
        let mut shown = session.until(&ink(BLUE));

        folder.write("a.vliw", "EXPROT PIX0, R0.0101");
        shown += &session.until("a.vliw:1:1");
        shown += &session.until(&ink(BLUE));
        folder.write("a.vliw", ENDLESS);
        shown += &session.until("made 100 loop passes");
        shown += &session.until("the last good a is back");
        shown += &session.until(&ink(BLUE));
        assert!(!shown.contains(&ink([0; 3])), "{board}: a dark frame");

        assert_eq!(session.interrupt(), Some(0));
        assert_eq!(folder.first_led(&on), BLUE, "{board}");
    }
}

#[test]
fn a_version_is_stored_after_a_quiet_spell_with_the_values_that_were_typed() {
    let folder = Folder::with(TINTED);
    let mut session = folder.start(&format!("live a.vliw {ON}"));
    session.until("a is playing");
    session.type_line("tnit=0,1,0");
    session.until("it has tint");
    session.type_line("tint = 0, 1, 0\n");
    session.until("tint=0.0,1.0,0.0\n");
    session.until("a is stored");

    let refusal = folder.fails(1, &format!("ls {ON}"));
    assert_has(&refusal, "another command is running the mps2-an386");
    // Killed, so it can store nothing more.
    drop(session);
    assert_eq!(folder.first_led(ON), GREEN);
}

#[cfg(feature = "glslang")]
#[test]
fn an_included_file_is_followed_from_before_it_exists() {
    let folder = Folder::with("");
    let source = "#include \"tint.h\"\nvoid mainImage(out vec4 c, in vec2 p) { c = TINT; }";
    folder.write("a.glsl", source);
    let mut session = folder.start_on_terminal(&format!("live a.glsl {ON}"));
    session.until("a.glsl:1:");
    for (tint, colour) in [("1, 0, 0", RED), ("0, 0, 1", BLUE)] {
        save_by_renaming(
            &folder,
            "tint.h",
            &format!("#define TINT vec4({tint}, 1)\n"),
        );
        session.until(&ink(colour));
    }
}

#[test]
fn a_save_of_the_set_up_is_applied_and_a_bad_one_is_not() {
    let setup = |leds: &str| {
        format!("output = {{ type = 'ws2812', pin = 2 }}\n[layout]\ntype = 'strip'\nleds = {leds}")
    };
    let folder = Folder::with(TINTED);
    folder.write("a.toml", setup("3"));
    let mut session = folder.start(&format!("live a.vliw --setup a.toml {ON}"));
    session.until("a is playing");
    save_by_renaming(&folder, "a.toml", &setup("5"));
    session.until("the set-up is in use");
    session.until("a is playing");
    save_by_renaming(&folder, "a.toml", &setup("many"));
    session.until("a.toml:4:8");
    assert_eq!(session.interrupt(), Some(0));
    assert_has(&folder.ok(&format!("setup {ON}")), "5 WS2812 LEDs on pin 2");
}

#[test]
fn a_board_that_is_plugged_in_again_gets_what_was_saved_meanwhile() {
    let (folder, on) = (Folder::with(TINTED), proxy::ON);
    let board = folder.plug_in(Line::Perfect);
    let mut session = folder.start(&format!("live a.vliw {on}"));
    session.until("a is playing");
    assert_has(&folder.fails(1, &format!("ls {on}")), "is `mugo live`");

    drop(board);
    session.until("waiting for it");
    save_by_renaming(&folder, "a.vliw", ALL_BLUE);
    let _board = folder.plug_in(Line::Perfect);
    session.until("a is playing");
    assert_eq!(session.interrupt(), Some(0));
    assert_eq!(folder.first_led(on), BLUE);
}

#[test]
fn leaving_while_the_board_is_away_is_an_error_if_work_is_not_stored() {
    let folder = Folder::with(TINTED);
    let board = folder.plug_in(Line::Perfect);
    let mut session = folder.start(&format!("live a.vliw {}", proxy::ON));
    session.until("a is playing");
    drop(board);
    session.until("waiting for it");
    session.type_line("tint=0,1,0");
    session.until("set tint");
    assert_eq!(session.interrupt(), Some(1));
    session.until("the last changes are not stored");
}

#[test]
fn push_and_watch_draw_an_emulated_boards_lights() {
    let folder = Folder::with(TINTED);
    let mut push = folder.start_on_terminal(&format!("push a.vliw {ON}"));
    push.until(&ink(RED));
    assert_eq!(push.wait(), Some(0));

    let mut watch = folder.start_on_terminal(&format!("watch {ON}"));
    for _ in 0..3 {
        assert_has(&watch.until("time "), &ink(RED));
    }
    assert_eq!(watch.interrupt(), Some(0));
    let piped = folder.ok(&format!("watch --frames 2 {ON}"));
    assert_eq!(piped.lines().count(), 2 * (16 / 2 + 1));
}

#[test]
fn the_fallback_plays_during_a_long_build_and_is_never_stored() {
    let folder = Folder::with(TINTED);
    folder.write("cheap.vliw", "EXPORT PIX0, R0.0101");
    let arguments = format!("live a.vliw --fallback cheap.vliw --uniform tint=0,0,1 {ON}");
    let mut session = folder.start_on_terminal(&arguments);
    session.until(&ink(BLUE));
    // A pipe makes a build last until something is written to it.
    let save_slowly = || {
        let made = Command::new("mkfifo").arg(folder.path("new")).status();
        assert!(made.unwrap().success());
        fs::rename(folder.path("new"), folder.path("a.vliw")).unwrap();
    };

    save_slowly();
    session.until("the fallback is playing while a is built");
    session.until(&ink(GREEN));
    session.type_line("tint=1,0,0");
    session.until("set tint");
    save_by_renaming(&folder, "a.vliw", "EXPROT");
    session.until("the last good a is back");
    session.until(&ink(RED));

    save_slowly();
    session.until("the fallback is playing while a is built");
    assert_eq!(session.interrupt(), Some(0));
    session.until("had not been built yet");
    // Not by the lights, which the fallback rightly takes if a busy PC makes frames late.
    assert_eq!(folder.ok(&format!("set {ON}")), "tint=1.0,0.0,0.0\n");
}
