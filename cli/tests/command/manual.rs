//! Does what the README, the tutorial and the page on embedding tell their readers to do.

use crate::{Folder, assert_has};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The commands of the README and the tutorial that are not run here, and why.
const NOT_RUN: [(&str, &str); 9] = [
    ("cargo xtask test", "it is what runs these tests"),
    ("cargo xtask demo", "release-check runs it, as `demo`"),
    ("cargo xtask dist", "release-check runs it, in `archive`"),
    (
        "cargo install --locked --path cli",
        "release-check runs it, in `path`",
    ),
    (
        "cargo xtask firmware --into ~/.cargo/bin/mugo-firmware",
        "release-check runs it for another folder, in `path`",
    ),
    (
        "export PATH=\"$PWD/target/dist:$PATH\"",
        "here `mugo` is the one under test",
    ),
    ("mugo flash --board pico", "it needs a Pico"),
    ("mugo live waves.glsl", "it needs a board on USB"),
    (
        "mugo live fire.glsl --setup lights.toml",
        "it needs a board on USB",
    ),
];

const PAGES: [&str; 2] = ["README.md", "docs/tutorial.md"];

/// What starts a character's colour, and so shows that the lights are being drawn.
const INK: &str = "38;2;";

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn read(path: &str) -> String {
    fs::read_to_string(in_repository(path)).unwrap()
}

/// What a page has its reader do.
enum Step {
    Save {
        name: String,
        text: String,
    },
    /// `output` is what the page shows of it, which may be nothing.
    Run {
        line: String,
        output: String,
    },
}

/// A block of `sh` or `console` holds commands. Any other is a file, and the last name in backticks
/// before it is its name.
fn steps(page: &str) -> Vec<Step> {
    let mut steps = Vec::new();
    let parts: Vec<_> = page.split("```").collect();
    for [before, block] in parts.as_chunks().0 {
        let (language, text) = block.split_once('\n').unwrap();
        if !["sh", "console"].contains(&language) {
            let name = before
                .rsplit('`')
                .nth(1)
                .expect("a file has no name")
                .into();
            let text = text.into();
            steps.push(Step::Save { name, text });
            continue;
        }
        for line in text.lines() {
            let command = line.strip_prefix("$ ");
            match (
                command.or((language == "sh").then_some(line)),
                steps.last_mut(),
            ) {
                (Some(line), _) => steps.push(Step::Run {
                    line: line.split(" #").next().unwrap().trim().into(),
                    output: String::new(),
                }),
                (None, Some(Step::Run { output, .. })) => *output += &format!("{line}\n"),
                (None, _) => panic!("no command has written `{line}`"),
            }
        }
    }
    steps
}

/// Follows a page in an empty folder, and returns that.
fn follow(page: &str) -> Folder {
    let folder = Folder(tempfile::TempDir::new().unwrap());
    for name in ["shaders", "setups"] {
        std::os::unix::fs::symlink(in_repository(name), folder.path(name)).unwrap();
    }
    let mut board = String::new();
    for step in steps(&read(page)) {
        match step {
            Step::Save { name, text } => folder.write(&name, text),
            Step::Run { line, .. } if NOT_RUN.iter().any(|it| it.0 == line) => {}
            Step::Run { line, output } => match line.strip_prefix("BOARD=") {
                Some(value) => board = value.trim_matches('"').into(),
                None => run(&folder, &line.replace("$BOARD", &board), &output),
            },
        }
    }
    folder
}

fn run(folder: &Folder, line: &str, expected: &str) {
    println!("$ {line}");
    let (program, arguments) = line.split_once(' ').unwrap_or((line, ""));
    let words: Vec<_> = arguments.split_whitespace().collect();
    let mut command = match (program, words.first().copied()) {
        ("mugo", Some(verb @ ("live" | "watch"))) => {
            let mut session = folder.start_on_terminal(arguments);
            if verb == "live" {
                session.until("is playing");
            }
            session.until(INK);
            assert_eq!(session.interrupt(), Some(0), "{line}");
            return;
        }
        ("mugo", _) => folder.command(arguments),
        ("cp", _) => {
            let mut copy = Command::new("cp");
            copy.args(words).current_dir(folder.path(""));
            copy
        }
        _ => panic!("teach this test to run `{line}`, or list it in NOT_RUN with the reason"),
    };
    let output = command.output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{line}: {errors}");
    if !expected.is_empty() {
        assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "{line}");
    }
}

#[test]
fn the_commands_of_the_readme_work() {
    let folder = follow(PAGES[0]);
    assert_eq!(folder.picture("waves.gif").dimensions(), (320, 180));
}

#[test]
fn the_commands_of_the_tutorial_work() {
    let folder = follow(PAGES[1]);
    let stored = folder.ok("ls --on qemu:netduinoplus2 --state board");
    assert_eq!(stored.lines().count(), 3, "{stored}");
}

#[test]
fn the_tutorials_edit_turns_the_fire_blue() {
    let (old, new) = ("exp(-glow)", "exp(-glow.bgr)");
    assert_has(&read(PAGES[1]), &format!("change `{old}` to `{new}`"));
    let folder = Folder::with("");
    folder.write("a.glsl", read("shaders/fire.glsl").replace(old, new));
    folder.ok("render a.glsl --size 16x16 --time 4 --uniform speed=3 -o a.png");
    let picture = folder.picture("a.png");
    let sum = |n: usize| picture.pixels().map(|it| u32::from(it[n])).sum::<u32>();
    assert!(sum(2) > 2 * sum(0));
}

#[test]
fn each_command_that_is_not_run_is_still_on_a_page() {
    let steps: Vec<_> = PAGES.iter().flat_map(|it| steps(&read(it))).collect();
    for (excused, _) in NOT_RUN {
        let is_it = |step: &Step| matches!(step, Step::Run { line, .. } if line == excused);
        assert!(steps.iter().any(is_it), "{excused}");
    }
}

#[test]
fn the_embedding_example_shows_the_pcs_pixels() {
    let image = env::var_os("MUGO_EXAMPLE").expect("run this under `cargo xtask with`");
    let config = read("firmware/example/.cargo/config.toml");
    let (_, runner) = config.split_once("runner = \"").unwrap();
    let runner: Vec<_> = runner.split('"').next().unwrap().split(' ').collect();
    let mut qemu = Command::new(runner[0]);
    let output = qemu.args(&runner[1..]).arg(image).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let shown = String::from_utf8(output.stdout).unwrap();
    let colours = shown.split("[48;2;").skip(1);
    let found: Vec<_> = colours.map(|it| it.split('m').next().unwrap()).collect();

    let folder = Folder::with("");
    folder.write("a.wgsl", read("firmware/example/src/ripples.wgsl"));
    folder.ok("render a.wgsl --size 16x16 --time 2 -o a.png");
    let picture = folder.picture("a.png");
    let spell = |it: &image::Rgba<u8>| format!("{};{};{}", it[0], it[1], it[2]);
    assert_eq!(found, picture.pixels().map(spell).collect::<Vec<_>>());
}
