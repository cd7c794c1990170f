//! Every kind of text file, in every way that editors, spreadsheets and web pages save it.

use crate::{Folder, assert_has, succeeded};
use mugo_host::lights::Rig;
use std::fs;
use std::process::Command;

/// A way to save a file: what it is called, its bytes for a text, and its name for a name.
type Way = (&'static str, fn(&str) -> Vec<u8>, fn(&str) -> String);

const WAYS: [Way; 11] = [
    ("plain", utf8, same),
    ("mark", |text| utf8(&format!("\u{feff}{text}")), same),
    ("crlf", |text| utf8(&text.replace('\n', "\r\n")), same),
    ("cr", |text| utf8(&text.replace('\n', "\r")), same),
    ("utf-16le", |text| utf16(text, u16::to_le_bytes), same),
    ("utf-16be", |text| utf16(text, u16::to_be_bytes), same),
    ("latin-1", latin1, same),
    ("unended", |text| utf8(text.trim_end()), same),
    ("web", |text| utf8(&text.replace(' ', "\u{a0}")), same),
    ("upper", utf8, str::to_uppercase),
    ("à la main", utf8, |name| format!("Noël {name}")),
];

fn utf8(text: &str) -> Vec<u8> {
    text.into()
}

/// As Notepad saves it.
fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    text.encode_utf16().flat_map(order).collect()
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|c| c as u8).collect()
}

fn same(name: &str) -> String {
    name.into()
}

/// Saves files, which may name each other, in a folder for each way. Gives each way's paths.
fn save<const N: usize>(folder: &Folder, files: [(&str, &str); N]) -> [[String; N]; WAYS.len()] {
    WAYS.map(|(way, bytes, rename)| {
        fs::create_dir_all(folder.path(way)).unwrap();
        files.map(|(name, text)| {
            let renamed = |text: String, (name, _): &(&str, _)| text.replace(name, &rename(name));
            let path = format!("{way}/{}", rename(name));
            folder.write(&path, bytes(&files.iter().fold(text.into(), renamed)));
            path
        })
    })
}

#[track_caller]
fn ok(command: &mut Command) -> String {
    println!("{command:?}");
    succeeded(command.output().unwrap())
}

#[track_caller]
fn assert_draws_steel_blue(folder: &Folder, command: &mut Command) {
    ok(command.args(["--size", "1x1", "-o", "a.png"]));
    assert_eq!(folder.picture("a.png").into_raw(), [51, 102, 153, 255]);
}

/// One command builds them all, since each process takes long over its first GLSL.
#[track_caller]
fn assert_each_way_draws<const N: usize>(files: [(&str, &str); N]) {
    let folder = Folder::with("");
    let sources = save(&folder, files).map(|paths| paths[0].clone());
    ok(folder.command("build").args(&sources));
    for source in sources {
        let built = folder.path(&source).with_extension("mugo");
        assert_draws_steel_blue(&folder, folder.command("render").arg(built));
    }
}

const WGSL: &str = "// Café
@fragment fn main() -> @location(0) vec4f {
    return vec4f(0.2, /* à */ 0.4, 0.6, 1.0);
} // Voilà
";

const LISTING: &str = "; Café\nMOV R1.x, 0.2 ; à\nEXPORT PIX0, R1.x, 0.4, 0.6, 1.0\n";

#[cfg(feature = "glslang")]
const HEADER: &str = "#pragma once // Café\n#define GREEN \\\n    0.4\n";

#[test]
fn wgsl_and_listings() {
    assert_each_way_draws([("a.wgsl", WGSL)]);
    assert_each_way_draws([("a.vliw", LISTING)]);
    assert_each_way_draws([("a.txt", WGSL)]);
}

#[cfg(feature = "glslang")]
#[test]
fn glsl_and_hlsl_with_what_they_include() {
    let glsl = "#version 300 es\n#include \"green.h\" // à
        void mainImage(out vec4 o, vec2 p) { o = vec4(0.2, GREEN, 0.6, 1.0); }\n";
    let hlsl = "#include \"green.h\" // à
        float4 main() : SV_Target { return float4(0.2, GREEN, 0.6, 1.0); }\n";
    assert_each_way_draws([("a.glsl", glsl), ("green.h", HEADER)]);
    assert_each_way_draws([("a.hlsl", hlsl), ("green.h", HEADER)]);
}

#[cfg(feature = "glslang")]
#[test]
fn a_graph_and_the_shaders_that_it_names() {
    let graph = "common = \"green.h\" # Café
        [node.first]\nshader = \"first.wgsl\"
        [node.second]\nshader = \"second.vliw\"
        [node.show]\nshader = \"show.glsl\"
        bind = { iChannel0 = \"first\", iChannel1 = \"second\" }\n";
    let tab = "// Café\nvoid mainImage(out vec4 o, vec2 p) {
        o = vec4(texture(iChannel0, p).r, GREEN, texture(iChannel1, p).b, 1.0); }\n";
    assert_each_way_draws([
        ("a.toml", graph),
        ("first.wgsl", WGSL),
        ("second.vliw", LISTING),
        ("show.glsl", tab),
        ("green.h", HEADER),
    ]);
}

#[test]
fn a_library() {
    let folder = Folder::with("");
    let source = WGSL.replace("0.4", "green()");
    let library = "// Café\nfn green() -> f32 { return 0.4; }\n";
    for [source, library] in save(&folder, [("a.wgsl", &source), ("lib.wgsl", library)]) {
        let mut render = folder.command("render --link");
        assert_draws_steel_blue(&folder, render.args([library, source]));
    }
}

#[test]
fn a_set_up_and_its_map() {
    let csv = "Sapin de Noël\n\nx; y\n0; 0\n;\n2,5; 0\n2,5; 2,5\n";
    let json = "// Noël\n[[0, 0],\n [2.5, 0],\n [2.5, 2.5]]\n";
    for (name, map) in [("tree.csv", csv), ("tree.json", json)] {
        let folder = Folder::with("");
        let toml = format!(
            "fps = 25 # Café\n[output]\ntype = \"ws2812\"\npin = 2
             [layout]\ntype = \"map\"\nwidth = 2\nheight = 2\nfile = \"{name}\"\n"
        );
        for [toml, _] in save(&folder, [("a.toml", &toml), (name, map)]) {
            let rig = Rig::from_file(&folder.path(&toml)).unwrap();
            let centres = [0.5, 0.5, 0.0, 1.5, 0.5, 0.0, 1.5, 1.5, 0.0].map(f32::to_bits);
            assert_eq!(rig.tables(), centres, "{toml}");
        }
    }
}

#[test]
fn a_profile_and_its_source_and_what_the_profiler_and_the_debugger_show() {
    let folder = Folder::with("");
    let source = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
        let red = 0.4 * p.x;
        return vec4f(red, 0.4, 0.6, 1.0);\n}\n";
    folder.write("a.wgsl", source);
    folder.ok("profile a.wgsl --size 1x1 -o a.profile");
    let profile = String::from_utf8(folder.read("a.profile")).unwrap();
    for [source, profile] in save(&folder, [("a.wgsl", source), ("a.profile", &profile)]) {
        let mut render = folder.command("render --profile");
        assert_draws_steel_blue(&folder, render.args([&profile, &source]));
        for command in ["profile --size 1x1", "trace --size 1x1 --pixel 0,0"] {
            let shown = ok(folder.command(command).arg(&source));
            assert_has(&shown, "let red = 0.4 * p.x;");
        }
    }
}

#[test]
fn samples_for_a_network_and_the_shader_that_it_goes_into() {
    let folder = Folder::with("");
    let header = r#"{"weight":{"dtype":"F32","shape":[1,2],"data_offsets":[0,8]}}"#;
    let weights = [0.25_f32, 0.5].map(f32::to_le_bytes).concat();
    let length = (header.len() as u64).to_le_bytes();
    folder.write(
        "m.safetensors",
        [&length, header.as_bytes(), &weights].concat(),
    );
    let source = WGSL.replace("0.4", "m_net(vec2f(0.8, 0.4))");
    let samples = "Entrées\n\"x\"; \"y\"\n0,5; 1\n\n-1; 0,25\n";
    let saved = save(&folder, [("a.wgsl", &source), ("a.csv", samples)]);
    for [source, samples] in saved {
        let before = folder.read(&source);
        let import = || {
            let mut import = folder.command("import m.safetensors --samples");
            let report = ok(import.args([&samples, "--into", &source]));
            assert_has(&report, "2 of your samples");
            folder.read(&source)
        };
        let after = import();
        assert!(after.starts_with(&before) && import() == after, "{source}");
        assert_draws_steel_blue(&folder, folder.command("render").arg(source));
    }
}

#[test]
fn a_mistake_keeps_its_line_and_column() {
    let layout = "# é\noutput = { type = \"ws2812\", pin = 2 }\n[layout]\ntype = \"map\"\n";
    let (bad_key, good) = (
        format!("{layout}  fiel = 1\n"),
        format!("{layout}file = \"m.json\""),
    );
    let setup = "render a.vliw --setup";
    let cases = [
        (
            "build",
            ("a.wgsl", "// é\n\nconst a = /* é */ b;\n"),
            ":3:19",
        ),
        ("build", ("b.vliw", "; é\n\n  MOV R1.x, b\n"), ":3:13"),
        ("build", ("g.toml", "# é\n[node.a]\n  sahder = 1\n"), ":3:3"),
        #[cfg(feature = "glslang")]
        (
            "build",
            ("a.hlsl", "// é\n\n/* é */ #include \"b\"\n"),
            ":3:9",
        ),
        (setup, ("s.toml", &bad_key), ":5:3"),
        (setup, ("t.toml", &good), ":3:14"),
    ];
    let folder = Folder::with(LISTING);
    for (command, file, place) in cases {
        for [path, map] in save(&folder, [file, ("m.json", "[[0, 0],\n\n /* é */ [1, x]]")]) {
            let output = folder.command(command).arg(&path).output().unwrap();
            let blamed = if file.1 == good { map } else { path };
            let errors = String::from_utf8(output.stderr).unwrap();
            assert_has(&errors.replace('\\', "/"), &format!("{blamed}{place}\n"));
        }
    }
}

#[test]
fn a_file_that_cannot_be_read_for_sure_is_refused_with_the_cause() {
    let folder = Folder::with("");
    folder.write("unmarked.wgsl", &utf16(WGSL, u16::to_le_bytes)[2..]);
    folder.write(
        "g.toml",
        latin1("[node.a]\nshader = \"a.vliw\"\n[image.b]\nfile = \"é.png\""),
    );
    let cases = [
        ("unmarked.wgsl", "save it as UTF-8"),
        ("g.toml", "a letter that is not in UTF-8"),
    ];
    folder.refuses(1, "build", &cases);
}
