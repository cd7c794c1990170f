//! The files of a graph, and the data in them. `host-tests` has the tests of what graphs compute.

use crate::{BuildOptions, Error, Frame, Setup, Shader, pc};

const RED: (&str, &[u8]) = ("red.vliw", b"EXPORT PIX0, 1.0, 0.0, 0.0, 1.0");

fn build_with(
    options: &BuildOptions,
    toml: &str,
    files: &[(&str, &[u8])],
) -> Result<Shader, Error> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files.iter().chain(&[RED, ("graph.toml", toml.as_bytes())]) {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    Shader::open(&folder.path().join("graph.toml"), options)
}

fn build(toml: &str, files: &[(&str, &[u8])]) -> Result<Shader, Error> {
    build_with(&BuildOptions::default(), toml, files)
}

fn first_pixel(shader: &Shader) -> [u8; 4] {
    let mut setup = Setup::new(shader);
    let colour = setup.read_colour().unwrap();
    let work = setup.draw(&Frame::new(1, 1)).unwrap();
    let picture = colour.picture(&work, &pc::run(&work).unwrap()).unwrap();
    picture.bytes().try_into().unwrap()
}

#[track_caller]
fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "no {part:?} in: {text}");
}

/// As Notepad saves it.
fn utf16(text: &str) -> Vec<u8> {
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[cfg(feature = "glslang")]
#[test]
fn a_tab_keeps_its_alpha_and_gets_the_common_file_however_it_is_saved() {
    let tab = "// A tab.\nvoid mainImage(out vec4 c, vec2 p) { c = vec4(RED, 0, 0, 0.2); }";
    let common = utf16("// Shared.\n#define RED 0.4\n");
    for (name, bytes) in [("a.glsl", utf16(tab)), ("a.txt", tab.into())] {
        let toml = format!("common = 'common.glsl'\nshadertoy.Image.shader = '{name}'");
        let shader = build(&toml, &[(name, &bytes), ("common.glsl", &common)]).unwrap();
        assert_eq!(first_pixel(&shader), [102, 0, 0, 51], "{name}");
    }
}

#[test]
fn a_definition_reaches_a_node_that_is_saved_as_utf16() {
    let source = utf16(
        "override red = 0.0;\n@fragment fn main() -> @location(0) vec4f { return vec4f(red, 0, 0, 1); }",
    );
    let mut options = BuildOptions::default();
    options.compiler.defines = vec![("red".into(), "0.4".into())];
    let shader = build_with(&options, "node.a.shader = 'a.wgsl'", &[("a.wgsl", &source)]);
    assert_eq!(first_pixel(&shader.unwrap()), [102, 0, 0, 255]);
}

#[test]
fn an_element_that_is_named_after_its_array_counts_for_a_node_as_for_the_graph() {
    let source = b"@group(0) @binding(0) var<uniform> tints: array<vec3f, 2>;
        @fragment fn main() -> @location(0) vec4f { return vec4f(tints[1], 1); }";
    let values = "{ tints = [[0, 0, 0], [1, 0, 0]], 'tints[1]' = [0, 1, 0] }";
    for key in ["uniforms", "node.a.uniforms"] {
        let toml = format!("node.a.shader = 'a.wgsl'\n{key} = {values}");
        let shader = build(&toml, &[("a.wgsl", source)]).unwrap();
        assert_eq!(first_pixel(&shader), [0, 255, 0, 255], "{key}");
    }
}

#[test]
fn too_long_a_file_too_many_buffers_and_too_much_data_are_refused_with_both_numbers() {
    let node = "node.a.shader = 'red.vliw'\n";
    let long = format!("{node}{}", "\n".repeat(4 << 20));
    let numbers = format!("has {} bytes, and the limit is 4194304", long.len());
    assert_has(build(&long, &[]).unwrap_err(), &numbers);

    let buffers = |count, keys: &str| -> String {
        let tables = (0..count).map(|n| format!("[buffer.b{n}]\n{keys}\n"));
        [node.into()].into_iter().chain(tables).collect()
    };
    build(&buffers(512, ""), &[]).unwrap();
    let error = build(&buffers(513, ""), &[]).unwrap_err();
    assert_has(error, "buffers in a graph: 513, and the limit is 512");

    let error = build(&buffers(500, "file = 'b'"), &[("b", &vec![0; 1 << 20])]).unwrap_err();
    assert_has(error, "data to 34603008 bytes, and the limit is 33554432");
}

/// Draws three vertices. `inputs` are the vertex shader's, of which `x` is a float.
fn drawing(inputs: &str, x: &str, more: &str) -> Result<Shader, Error> {
    let source = format!(
        "@vertex fn corner({inputs}) -> @builtin(position) vec4f {{ return vec4f({x}, 0, 0, 1); }}
         @fragment fn paint() -> @location(0) vec4f {{ return vec4f(1); }}"
    );
    let toml = format!("[node.a]\nvertex = 'a.wgsl'\npixel = 'a.wgsl'\ncount = 3\n{more}");
    build(&toml, &[("a.wgsl", source.as_bytes())])
}

#[test]
fn attributes_of_the_wrong_kind_get_a_warning() {
    let warnings = |list: &str| {
        let inputs = "@location(1) n: u32, @location(0) x: f32";
        let shader = drawing(inputs, "x + f32(n)", &format!("[buffer.vertices]\n{list}")).unwrap();
        Vec::from_iter(shader.warnings().iter().map(ToString::to_string)).concat()
    };
    let wrong = warnings("integers = [0, 7,  -1, 8,  1, 9]");
    assert_has(wrong, "reads the bits of -1 as a float");
    let wrong = warnings("floats = [0.5, 0,  -1, 2,  1, 0]");
    assert_has(wrong, "reads the bits of 2.0 as an integer");
    assert_eq!(
        warnings("integers = [0, 7,  0x3f800000, 8,  0xbf800000, 9]"),
        ""
    );
    assert_eq!(warnings("floats = [0.5, 0,  -1, 0,  1, 0]"), "");
}

#[test]
fn indices_are_checked_though_the_shader_has_no_attributes() {
    let with = |list: &str| {
        let more = format!("indices = 'order'\n[buffer.order]\n{list}");
        drawing("@builtin(vertex_index) n: u32", "f32(n)", &more)
    };
    with("integers = [0, 1, 2]").unwrap();
    let error = with("integers = [0, 1]").unwrap_err();
    assert_has(error, "`order` has 2 indices, and 3 are drawn");
    let error = with("floats = [0, 1, 2]").unwrap_err();
    assert_has(error, "`order` lists floats, and indices are integers");
}
