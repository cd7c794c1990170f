//! Files as people save them, and those that they include.

use crate::{assert_has, build, refusal, run, translate, wgsl};
use mugo_compiler::Options;

#[test]
fn line_ends_and_encodings_change_nothing() {
    let sources = [
        (
            "a.wgsl",
            wgsl("// café\nb[0] =\u{a0}1u; /* a /* nested */ one */"),
        ),
        #[cfg(feature = "glslang")]
        (
            "a.glsl",
            crate::shadertoy("#version 300 es\n#define A \\\n 1.", "// café\no.x = A;"),
        ),
        #[cfg(feature = "glslang")]
        ("a.hlsl", crate::hlsl("// café\nb[0] = 1;")),
    ];
    for (name, source) in sources {
        let marked = format!("\u{feff}{source}");
        let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
        let latin1 = source.replace('\u{a0}', " ");
        let variants: [Vec<u8>; 6] = [
            marked.clone().into(),
            source.replace('\n', "\r\n").into(),
            source.replace('\n', "\r").into(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
            latin1.chars().map(|c| c as u8).collect(),
        ];
        let plain = translate(name, &source, &Options::default()).unwrap();
        for (index, variant) in variants.iter().enumerate() {
            let spirv = translate(name, variant, &Options::default());
            assert!(spirv.as_ref() == Ok(&plain), "{name}, variant {index}");
        }
    }
    assert_has(
        &refusal("a.wgsl", b"f\0n\0", &Options::default()),
        &["UTF-8"],
    );
}

#[test]
fn spirv_may_be_in_either_byte_order_but_must_be_whole() {
    let options = Options::default();
    let words = translate("a.wgsl", wgsl("b[0] = 5u;"), &options)
        .unwrap()
        .words;
    for order in [u32::to_le_bytes, u32::to_be_bytes] {
        let bytes: Vec<_> = words.iter().copied().flat_map(order).collect();
        assert_eq!(run(&build("a.spv", &bytes, &options))[0], 5);
        assert_has(&refusal("a.spv", &bytes[..41], &options), &["41 bytes"]);
    }
    for bytes in ["", "; SPIR-V\n; Version: 1.0"] {
        assert_has(&refusal("a.spv", bytes, &options), &["magic number"]);
    }
}

#[cfg(feature = "glslang")]
mod includes {
    use super::*;
    use crate::shadertoy;
    use std::fs;
    use tempfile::TempDir;

    fn folder(files: &[(&str, &str)]) -> TempDir {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        folder
    }

    #[test]
    fn a_file_is_looked_for_beside_its_includer_and_then_in_the_folders_given() {
        let folder = folder(&[
            (
                "lib/a.h",
                "#pragma once\n#include \"b.h\"\nconst float A = B + 1.;",
            ),
            ("lib/b.h", "#version 330\n#define B 10."),
            ("b.h", "#error beside the source"),
            ("my lïb/b.h", "#error in the folder given"),
            (
                "my lïb/c.h",
                "#include \"../lib/a.h\"\r\nconst float C = 100.;",
            ),
        ]);
        let mut options = Options::default();
        options.include_dirs = vec![folder.path().join("my lïb")];
        let head = "#include \"lib/a.h\"\n#include <c.h>\n#include \"lib/a.h\"";
        let file = build(
            folder.path().join("a.glsl"),
            shadertoy(head, "o.x = A + C;"),
            &options,
        );
        assert_eq!(f32::from_bits(run(&file)[0]), 111.0);
    }

    #[test]
    fn an_error_names_the_file_that_it_is_in() {
        let folder = folder(&[
            ("good.h", "\n\n\n\n"),
            ("typo.h", "#include \"good.h\"\nfloat f() { return x; }"),
            ("stop.h", "\n #error stop"),
            (
                "cube.h",
                "uniform samplerCube s;\nvec4 f() {\n  return texture(s, vec3(1));\n}",
            ),
            ("self.h", "#include \"self.h\"\n#include \"self.h\""),
        ]);
        let cases: [(_, _, &[_]); 6] = [
            ("good.h", "o = x;", &["a.glsl:3:5: `x`"]),
            ("typo.h", "", &["typo.h:2:20: `x`"]),
            ("stop.h", "", &["stop.h:2:2:", "stop"]),
            ("cube.h", "o = f();", &["cube.h:3:", "cube textures"]),
            ("none.h", "", &["a.glsl:1:1:", "`none.h`", "-I"]),
            ("self.h", "", &["self.h:1:1:", "101 deep", "limit is 100"]),
        ];
        for (name, body, expected) in cases {
            let source = shadertoy(&format!("#include \"{name}\""), body);
            let error = refusal(folder.path().join("a.glsl"), source, &Options::default());
            assert_has(&error, expected);
        }
    }
}
