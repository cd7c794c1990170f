//! Sources that the front ends, left alone, would crash on or never finish.

use crate::{Folder, assert_has};

const WGSL: &str = "@group(0) @binding(0) var<storage, read_write> b: array<f32>;
                    @compute @workgroup_size(1) fn main()";
const GLSL: &str = "void mainImage(out vec4 o, vec2 p)";

#[track_caller]
fn refusal(name: &str, source: &str) -> String {
    let folder = Folder::with("");
    folder.write(name, source);
    folder.fails(1, &format!("build {name}"))
}

/// `line` for each number from 1, with `NEXT` as that number and `LAST` as the one before.
fn doubling(times: u32, line: &str) -> String {
    let nth = |n: u32| (line.replace("NEXT", &n.to_string())).replace("LAST", &(n - 1).to_string());
    (1..=times).map(|n| nth(n) + "\n").collect()
}

#[cfg(unix)]
#[test]
fn a_macro_that_doubles_40_times_meets_a_cap() {
    let macros = doubling(40, "#define MNEXT MLAST MLAST");
    let errors = refusal("a.glsl", &format!("#define M0 ;\n{macros}{GLSL} {{ M40 }}"));
    assert_has(&errors, "a.glsl: the GLSL front end ran out of");
    assert_has(&errors, "on this source: the limit is ");
}

#[cfg(unix)]
#[test]
fn a_struct_that_doubles_30_times_meets_a_cap() {
    let structs = doubling(30, "struct SNEXT { SLAST a, b; };");
    let source = format!("struct S0 {{ float a; }};\n{structs}{GLSL} {{ S30 s; }}");
    assert_has(&refusal("a.glsl", &source), "the GLSL front end ran out of");
}

#[test]
fn a_long_source_is_measured_before_and_after_preprocessing() {
    let macros = doubling(10, "#define MNEXT MLAST MLAST");
    let expands = format!("#define M0 {}\n{macros}M10", "a".repeat(513));
    let (errors, limit) = (refusal("a.hlsl", &expands), "the limit is 524288 bytes");
    assert_has(
        &errors,
        &format!("525312 bytes after preprocessing, and {limit}"),
    );
    let errors = refusal("a.hlsl", &format!("{}\n", ";".repeat(4 << 20)));
    assert_has(
        &errors,
        "4194305 bytes before preprocessing, and the limit is 4194304",
    );
}

#[test]
fn a_chain_that_fills_a_parsers_stack_is_named() {
    let signs = format!("{GLSL} {{ o = {}o; }}", "- ".repeat(20_000));
    let types = format!(
        "alias A = {}f32{};",
        "array<".repeat(999),
        ", 1>".repeat(999)
    );
    assert_has(&refusal("a.glsl", &signs), "nests too deep");
    assert_has(&refusal("a.wgsl", &types), "nests too deep");
}

#[cfg(unix)]
#[test]
fn an_endless_file_is_read_only_to_its_limit() {
    let folder = Folder::with(".buffer b\n.image t\nEXPORT PIX0, R0");
    let cases = [
        ("/dev/zero", "a source or program file is 33554432"),
        ("a.vliw --buffer b=/dev/zero", "from a pipe is 268435456"),
        ("a.vliw --texture t=/dev/zero", "picture file is 268435456"),
        ("a.vliw --setup /dev/zero", "a set-up file is 1048576"),
    ];
    folder.refuses(1, "render --size 1x1", &cases[..3]);
    folder.refuses(1, "render", &cases[3..]);
}

#[test]
fn a_models_header_is_measured_before_it_is_parsed() {
    let folder = Folder::with("");
    let header = format!("{{{}}}", " ".repeat(4 << 20));
    let length = (header.len() as u64).to_le_bytes();
    folder.write("m.safetensors", [&length, header.as_bytes()].concat());
    let errors = folder.fails(1, "import m.safetensors");
    assert_has(
        &errors,
        "4194306 bytes in its header, and the limit is 4194304",
    );
}

#[test]
fn a_file_that_includes_itself_meets_the_limit_on_nesting() {
    let errors = refusal("a.glsl", "#include \"a.glsl\"\n");
    assert_has(&errors, "includes nest 101 deep, and the limit is 100");
}

#[test]
fn brackets_are_counted_before_they_are_parsed() {
    let nested = format!("{}1.0{}", "(".repeat(100_000), ")".repeat(100_000));
    let sources = [
        ("a.wgsl", format!("{WGSL} {{ b[0] = {nested}; }}")),
        ("a.glsl", format!("{GLSL} {{ o.x = {nested}; }}")),
    ];
    for (name, source) in sources {
        let errors = refusal(name, &source);
        assert_has(&errors, "brackets nest 100001 deep, and the limit is 100");
        assert!(errors.len() < 1000, "the line is cut to its fault");
    }
}

#[test]
fn a_sum_of_100_000_terms_overflows_no_stack() {
    let folder = Folder::with("");
    let sum = vec!["a"; 100_000].join("+");
    // The function is parsed, and left out of the program since nothing calls it.
    folder.write(
        "a.glsl",
        format!("float f(float a) {{ return {sum}; }} {GLSL} {{}}"),
    );
    folder.ok("build a.glsl");
}

/// Whether the stack is enough for naga depends on how far that was optimised.
#[test]
fn the_same_sum_in_wgsl_is_built_or_ends_in_an_ordinary_error() {
    let folder = Folder::with("");
    let sum = vec!["a"; 100_000].join("+");
    folder.write(
        "a.wgsl",
        format!("fn f(a: f32) -> f32 {{ return {sum}; }} {WGSL} {{}}"),
    );
    let output = folder.command("build a.wgsl").output().unwrap();
    if !output.status.success() {
        assert_eq!(output.status.code(), Some(1));
        assert_has(
            &String::from_utf8_lossy(&output.stderr),
            "very long expression",
        );
    }
}

#[test]
fn a_call_tree_that_doubles_and_a_huge_array_are_measured_and_not_built() {
    let calls = doubling(
        40,
        "float fNEXT(float x) { return fLAST(x) + fLAST(x + 1.); }",
    );
    let source = format!("float f0(float x) {{ return x; }}\n{calls}{GLSL} {{ o.x = f40(p.x); }}");
    assert_has(&refusal("a.glsl", &source), "1,000,000");
    let source = format!("{WGSL} {{ var a: array<f32, 100000000>; b[0] = a[u32(b[1])]; }}");
    assert_has(&refusal("a.wgsl", &source), "the limit is");
}
