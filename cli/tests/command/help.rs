//! `--help` and `mugo completions`. That every example parses is tested beside the parser.

use crate::{Folder, assert_has};

fn commands(folder: &Folder) -> Vec<String> {
    let help = folder.ok("--help");
    let lines = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let names = lines.map_while(|line| line.split_whitespace().next());
    names.filter(|&it| it != "help").map(Into::into).collect()
}

#[cfg(all(unix, feature = "glslang"))]
mod examples {
    use super::*;
    use std::path::Path;
    use std::process::Command;
    use std::{env, fs, os};

    /// The files that the examples leave to the reader.
    const FILES: [(&str, &str); 8] = [
        ("pasted.vliw", "MUL_e R3.x, R0.x, CB0[1].x"),
        (
            "pasted.wgsl",
            "@fragment fn main() -> @location(0) vec4f { return vec4f(1); }",
        ),
        ("shader.wgsl", ""),
        ("shapes.wgsl", "fn disc(p: vec2f) -> f32 { return p.x; }"),
        (
            "scene.wgsl",
            "@fragment fn main() -> @location(0) vec4f { return vec4f(disc(vec2f(1))); }",
        ),
        (
            "kernels.hlsl",
            "RWBuffer<float> b; [numthreads(1, 1, 1)] void Blur() { b[0] = RADIUS; }",
        ),
        ("life.wgsl", LIFE),
        ("cells.wgsl", LIFE),
    ];

    const LIFE: &str = "@group(0) @binding(0) var<storage, read_write> cells: array<u32>;
        @compute @workgroup_size(1) fn main() { cells[0] += 1; }";

    fn workshop() -> Folder {
        let (folder, root) = (Folder::with(""), Path::new(env!("CARGO_MANIFEST_DIR")));
        for (name, place) in [
            ("shaders", "shaders"),
            ("setups", "setups"),
            ("model.safetensors", "networks/digits/digits.safetensors"),
            ("siren.safetensors", "networks/dunes/dunes.safetensors"),
        ] {
            os::unix::fs::symlink(root.join("..").join(place), folder.path(name)).unwrap();
        }
        for (name, text) in FILES {
            folder.write(name, text);
        }
        folder.write("in.bin", [1; 1024]);
        folder.write("seed.bin", [0; 4]);
        let samples = fs::read_to_string(root.join("../networks/digits/samples.csv")).unwrap();
        let samples: Vec<_> = samples.lines().take(8).collect();
        folder.write("inputs.csv", samples.join("\n"));
        let cat = image::RgbImage::new(4, 4);
        cat.save(folder.path("cat.jpg")).unwrap();
        folder
    }

    #[test]
    fn each_that_ends_by_itself_and_needs_no_real_board_works() {
        let folder = workshop();
        let mugo = Path::new(env!("CARGO_BIN_EXE_mugo")).parent().unwrap();
        let path = format!("{}:{}", mugo.display(), env::var("PATH").unwrap());
        let mut done = Vec::new();
        for command in commands(&folder).into_iter().chain([String::new()]) {
            let help = folder.ok(&format!("{command} --help")).replace("\\\n", "");
            let (_, examples) = help.split_once("Examples:\n").unwrap();
            for example in examples.lines().take_while(|line| !line.is_empty()) {
                assert!(example.starts_with("  mugo "), "it is wrapped: {example}");
                let has = |words: &str| example.contains(words);
                if ["mugo live", "--follow", "/dev/", "cache clear"].map(has) != [false; 4]
                    || (has("mugo flash") && !has(" -o "))
                {
                    continue;
                }
                let mut line = example.to_owned();
                if help.contains("--state <DIR>") && !has("--on") {
                    line += " --on qemu:mps2-an386 --state board";
                }
                let mut shell = Command::new("sh");
                shell.args(["-c", &line]).env("PATH", &path);
                let output = shell.current_dir(folder.path("")).output().unwrap();
                let errors = String::from_utf8_lossy(&output.stderr);
                assert!(output.status.success(), "{line}\n{errors}");
                done.push(line);
            }
        }
        assert!(done.len() > 50, "{done:#?}");
    }
}

#[test]
fn each_shell_gets_a_script_that_knows_every_command() {
    let folder = Folder::with("");
    let commands = commands(&folder);
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = folder.ok(&format!("completions {shell}"));
        for word in commands.iter().map(String::as_str).chain(["max-gprs"]) {
            assert_has(&script, word);
        }
    }
    folder.refuses(2, "completions", &[("csh", "bash, elvish, fish")]);
}

#[test]
fn common_slips_are_met_with_what_to_do() {
    let folder = Folder::with("MOV R0.x, 1");
    std::fs::create_dir(folder.path("d")).unwrap();
    let usage = [
        ("a.vliw", "mugo render a.vliw --size"),
        ("build a.vliw -o b.png", "`mugo render` draws a picture"),
        ("build a.vliw -o b.wgsl", "writes a .mugo file, not b.wgsl"),
    ];
    folder.refuses(2, "", &usage);
    let input = [
        ("disasm a.vliw", "use `mugo build a.vliw --emit listing`"),
        ("info d", "cannot read d: it is a folder"),
        ("build a.vliw -o no/b.mugo", "there is no folder no"),
        ("ls --on qemu:microbit --state a.vliw", "name a folder"),
        ("ls --on ./port", "is the board plugged in?"),
    ];
    folder.refuses(1, "", &input);
}

#[test]
fn with_no_qemu_the_message_says_how_to_get_one() {
    let folder = Folder::with("");
    folder.write("microbit.elf", b"\x7fELF");
    let mut command = folder.command("ls --on qemu:microbit --firmware .");
    let output = command.env("PATH", folder.path("")).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    let errors = String::from_utf8_lossy(&output.stderr);
    assert_has(&errors, "cannot start qemu-system-arm");
    assert_has(&errors, "Install QEMU");
}
