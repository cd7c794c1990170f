//! `--json`.

use crate::{ENDLESS, Folder, TINTED, succeeded};
use serde_json::{Value, json};

const ON: &str = "--on qemu:mps2-an386 --state board";

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// The one document of a command, all of whose keys must be in the manual.
#[track_caller]
fn report(folder: &Folder, arguments: &str) -> Value {
    parse(&folder.ok(&format!("{arguments} --json")))
}

#[track_caller]
fn parse(printed: &str) -> Value {
    fn check(value: &Value, manual: &str) {
        for (key, member) in value.as_object().into_iter().flatten() {
            assert!(manual.contains(&format!("`{key}`")), "no `{key}`");
            check(member, manual);
        }
        (value.as_array().into_iter().flatten()).for_each(|item| check(item, manual));
    }
    assert_eq!(printed.lines().count(), 1);
    let value = serde_json::from_str(printed).unwrap();
    let manual = std::fs::read_to_string(format!("{REPOSITORY}/docs/json.md")).unwrap();
    check(&value, &manual);
    value
}

/// Some members of an object.
fn pick(object: &Value, keys: &str) -> Value {
    keys.split(' ').map(|key| object[key].clone()).collect()
}

#[test]
fn run_gives_bits_and_values_also_of_what_is_no_number() {
    let folder = Folder::with("MUL_e R1.x, R0.x, R0.x");
    let run = "run a.vliw --set R0.x=0.5 --set R2.x=nan --set R3.x=-inf";
    assert_eq!(
        report(&folder, &format!("{run} --get R1.x --get R2.x --get R3.x")),
        json!({"cycles": null, "registers": [
            {"name": "R1.x", "bits": 0x3e80_0000, "value": 0.25},
            {"name": "R2.x", "bits": 0x7fc0_0000, "value": "NaN"},
            {"name": "R3.x", "bits": 0xff80_0000_u32, "value": "-Infinity"},
        ]})
    );
}

#[test]
fn render_gives_the_cycles_of_each_frame_and_no_picture() {
    let folder = Folder::with(TINTED);
    let render = "render a.vliw --size 4x2 --frames 2 --on qemu:microbit --cycles";
    let lines = folder.ok(&format!("{render} -o b.gif"));
    let count = |line: &str| line["cycles: ".len()..].parse().unwrap();
    let cycles: Vec<u64> = lines.lines().map(count).collect();
    assert_eq!(
        report(&folder, render),
        json!({"width": 4, "height": 2, "frames": 2, "fps": 30, "cycles": cycles})
    );
}

#[test]
fn nothing_else_gets_onto_standard_output() {
    let folder = Folder::with(TINTED);
    let cases = [
        ("render a.vliw --size 1x1 -o -", "--json takes"),
        ("run a.vliw --out PIX0=-", "--json takes"),
        ("profile a.vliw -o -", "--json takes"),
        ("import a.safetensors -o -", "--json takes"),
        ("set tint=1,1,1", "--json"),
    ];
    for (arguments, expected) in cases {
        folder.refuses(2, arguments, &[("--json", expected)]);
    }
    folder.refuses(1, "info missing.wgsl", &[("--json", "cannot read")]);
}

#[test]
fn info_has_one_shape_for_a_program_and_a_graph() {
    let folder = Folder::with("");
    folder.write(
        "a.wgsl",
        "@group(0) @binding(0) var<uniform> gain: vec2f;
         @group(0) @binding(3) var<storage, read_write> data: array<f32>;
         @compute @workgroup_size(4, 2) fn main() {
             var x = data[0];
             if gain.x > 1 { x = sin(x); }
             data[0] = pow(x, gain.y);
         }",
    );
    let flags = "a.wgsl --vliw 4 --lanes 8 --specialize gain=0.5,2";
    let info = report(&folder, &format!("info {flags}"));
    folder.ok(&format!("build {flags}"));
    assert_eq!(info["file_bytes"], folder.read("a.mugo").len());
    assert_eq!(
        pick(&info["programs"][0], "node stage group vliw lanes"),
        json!([null, "compute", [4, 2, 1], 4, 8])
    );
    assert_eq!(
        pick(&info, "buffers textures uniforms graph"),
        json!([
            [{"name": "data", "number": 3, "writable": true}],
            [],
            [{"name": "gain", "type": "f32", "components": 2}],
            null
        ])
    );
    let assumed = json!({"uniform": "gain", "component": 0, "value": 0.5});
    assert_eq!(info["variants"][0]["assumes"][0], assumed);

    let graph = report(
        &folder,
        &format!("info {REPOSITORY}/shaders/plant/plant.toml"),
    );
    let keys = |it: &Value| it.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert_eq!(keys(&graph), keys(&info));
    assert_eq!(graph["programs"][0]["node"], "seed");
    let small = json!({"name": "microbit", "fits": false, "waves": null});
    assert_eq!(graph["boards"][2], small);
}

#[test]
fn equal_pictures_have_an_infinite_psnr() {
    let folder = Folder::with("");
    folder.write(
        "a.wgsl",
        "@fragment fn main() -> @location(0) vec4f { return vec4f(1); }",
    );
    let info = report(&folder, "info a.wgsl --precision q16 --size 2x1");
    let found = pick(&info["difference"], "width largest psnr");
    assert_eq!(found, json!([2, 0, "Infinity"]));
}

#[test]
fn a_profile_has_every_line_and_its_cycles_add_up() {
    let listing = ".uniform gain: f32x2 = 1.5, 2.0
        if R0.x < 1.0
        SIN R1.x, gain.x
        endif
        EXPORT PIX0, R1";
    let arguments = "profile a.vliw --size 4x4 --lines 1 --heat-map b.png";
    let profile = report(&Folder::with(listing), arguments);
    assert_eq!(pick(&profile, "runs size"), json!([4, [4, 4]]));
    let branch = &profile["branches"][0];
    assert_eq!(pick(branch, "kind lanes waves"), json!(["if", 0.25, 1.0]));
    let line = json!({"file": "a.vliw", "number": 2, "text": "if R0.x < 1.0"});
    assert_eq!(branch["line"], line);
    let gain = json!([{"name": "gain", "behaviour": "constant", "values": [1.5, 2.0]}]);
    assert_eq!(profile["uniforms"], gain);

    let cycles = |it: &Value| it["cycles"].as_f64().unwrap();
    let sum: f64 = profile["lines"]
        .as_array()
        .unwrap()
        .iter()
        .map(cycles)
        .sum();
    let boards = profile["boards"].as_array().unwrap();
    let board = boards.iter().find(|it| it["core"] == profile["core"]);
    assert!((sum - cycles(board.unwrap())).abs() < 1e-6);

    let graph = format!("profile {REPOSITORY}/shaders/plant/plant.toml --size 8x8 --frames 1");
    let graph = report(&Folder::with(""), &graph);
    assert_eq!(graph["nodes"][0]["name"], "seed");
}

#[test]
fn a_trace_is_one_document_whatever_it_comes_to() {
    let folder = Folder::with(".group 2\nMOV R1.x, -4.0\nSQRT_e R1.y, R1.x");
    let trace = report(&folder, "trace a.vliw --thread 1");
    assert_eq!(trace["findings"], json!([]));
    assert_eq!(trace["steps"][1]["line"]["number"], 3);
    assert_eq!(
        pick(&trace["steps"][1], "lane active_lanes"),
        json!([1, [0, 1]])
    );

    let failed = |arguments: &str| {
        let output = folder.command(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        parse(&String::from_utf8(output.stdout).unwrap())
    };
    let found = &failed("trace a.vliw --stop-at nan --json")["findings"][0];
    assert_eq!(pick(found, "check thread"), json!(["nan", [0, 0, 0]]));
    folder.write("b.vliw", ENDLESS);
    let stopped = failed("trace b.vliw --pixel 0,0 --fuel 3 --json");
    assert!(stopped["findings"].is_null() && stopped["steps"][2].is_object());
}

#[test]
fn boards_functions_and_the_cache_are_listed() {
    let folder = Folder::with("");
    assert_eq!(
        report(&folder, "boards")["boards"][2],
        json!({"name": "microbit", "core": "Cortex-M0", "ram_bytes": 16384, "fpu": false,
               "emulated": true, "real": true, "tested": "run in QEMU"})
    );
    folder.write("a.wgsl", "fn twice(x: f32) -> f32 { return x + x; }");
    let function = &report(&folder, "functions a.wgsl")["functions"][0];
    assert_eq!(pick(function, "name defined"), json!(["twice", true]));

    let mut command = folder.command("cache --json");
    command.envs([("MUGO_CACHE_DIR", "c"), ("MUGO_CACHE_SIZE", "8192")]);
    let cache = parse(&succeeded(command.output().unwrap()));
    assert_eq!(
        pick(&cache, "entries bytes limit_bytes"),
        json!([0, 0, 8192])
    );
}

#[test]
fn an_import_gives_its_layers_and_its_error() {
    let model = format!("{REPOSITORY}/networks/digits/digits.safetensors");
    let import = report(&Folder::with(""), &format!("import {model} -o a.wgsl"));
    let layers = import["layers"].as_array().unwrap();
    assert_eq!(layers[0]["inputs"], 64);
    assert_eq!(layers.last().unwrap()["outputs"], 10);
    let bytes = layers.iter().map(|layer| layer["bytes"].as_u64().unwrap());
    assert_eq!(import["bytes"], bytes.sum::<u64>());
    assert!(import["rms_error"].as_f64() < import["largest_error"].as_f64());
}

#[test]
fn a_board_reports_its_store_tasks_uniforms_set_up_and_log() {
    let folder = Folder::with(TINTED);
    let ask = |command: &str| report(&folder, &format!("{command} {ON}"));
    assert_eq!(ask("ls"), json!({"programs": [], "playlist": []}));
    folder.says(&format!("push a.vliw --uniform tint=0.1,inf,2 {ON}"));
    folder.ok("build a.vliw");

    let uniforms = json!([{"name": "tint", "values": [0.1, "Infinity", 2.0]}]);
    assert_eq!(
        ask("ls")["programs"],
        json!([{"name": "a", "kind": "frames", "fallback": false,
                "bytes": folder.read("a.mugo").len(), "uniforms": uniforms}])
    );
    assert_eq!(ask("set"), json!({"task": "a", "uniforms": uniforms}));
    assert_eq!(
        pick(&ask("ps")["tasks"][0], "name kind state priority failure"),
        json!(["a", "frames", "running", 200, null])
    );
    assert_eq!(
        pick(&ask("setup"), "output leds width limit_milliamps"),
        json!(["ws2812", 256, 16, 500])
    );
    let log = ask("log");
    assert!(log["crash"].is_null());
    assert_eq!(log["lines"][0]["level"], "info");
}
