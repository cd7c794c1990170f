//! Each error has its place in the user's file, and says what to do.

use crate::{assert_has, refusal, translate, wgsl};
use mugo_compiler::{NESTING, Options, SOURCE_BYTES};

/// Each source must be refused at `LINE:COLUMN`, with these words.
#[track_caller]
fn assert_refused(name: &str, cases: &[(String, &str, &[&str])]) {
    for (source, place, words) in cases {
        let error = refusal(name, source, &Options::default());
        assert_has(&error, &[&format!("{name}:{place}: ")]);
        assert_has(&error, words);
    }
}

#[test]
fn mistakes_in_wgsl() {
    let cases: [(_, _, &[_]); 5] = [
        (wgsl("/* é */ b[0] = x;"), "3:16", &["`x`", "spelling"]),
        (wgsl("let a = 1; a = 2;"), "3:12", &["`var`"]),
        (
            wgsl("let a = b[0] + f32(b[1]);"),
            "3:9",
            &["with `u32` and `f32`", "convert"],
        ),
        (wgsl("let a = 1\nlet c = 2;"), "4:1", &["`;`", "add it"]),
        (wgsl("  /* /* */"), "3:3", &["never ends"]),
    ];
    assert_refused("a.wgsl", &cases);
}

#[cfg(feature = "glslang")]
#[test]
fn mistakes_in_glsl() {
    use crate::shadertoy;
    let body = |body| shadertoy("#define R iResolution.xy", body);
    let cases: [(_, _, &[_]); 16] = [
        (
            body("/* é */\to.xy  =  R+typo*R;"),
            "3:20",
            &["`typo`", "spelling"],
        ),
        (shadertoy("#line 500", "o = x;"), "3:5", &["`x`"]),
        (body("float a = 1.0\no.x = a;"), "3:11", &["expected `;`"]),
        (
            body("float buffer = p;"),
            "3:7",
            &["from `vec2` to `float`"],
        ),
        (
            body("float buffer, buffer;"),
            "3:15",
            &["`buffer`: redefinition"],
        ),
        (
            body("o = mix(o, p, 1.);"),
            "3:5",
            &["`mix`", "types of the arguments"],
        ),
        (body("o = vec4(sin(1.);"), "3:9", &["`(` is never closed"]),
        (body("if (p.x > 0.) {"), "2:39", &["`{` is never closed"]),
        (body("o.x = −1.;"), "3:7", &["ASCII"]),
        (
            body("o = texture(iChannel0, o.xyz);"),
            "3:5",
            &["cube and 3-D"],
        ),
        (body("gl_Position = o;"), "3:1", &["vertex shaders"]),
        (
            shadertoy("float f() { return f(); }", "o.x = f();"),
            "1:7",
            &["`f`", "loop"],
        ),
        (
            shadertoy(
                "uniform samplerCube iChannel0;",
                "o = textureCube(iChannel0, o.xyz);",
            ),
            "3:17",
            &["cube textures"],
        ),
        (
            shadertoy("float f();", "o.x = f();"),
            "1:7",
            &["`f`", "no body"],
        ),
        (shadertoy("#if 1", ""), "4:1", &["#endif"]),
        (
            "void mainImage(vec4 o) {}".into(),
            "1:6",
            &["out vec4 colour, in vec2"],
        ),
    ];
    assert_refused("a.glsl", &cases);
    assert_has(&refusal("a.glsl", "", &Options::default()), &["mainImage"]);
}

#[cfg(feature = "glslang")]
#[test]
fn mistakes_in_hlsl_and_what_is_too_new() {
    use crate::hlsl;
    let cases: [(_, _, &[_]); 5] = [
        (hlsl("unsigned int a = x;"), "3:18", &["`x`"]),
        (hlsl("b[0] = 1\nb[1] = 2;"), "3:8", &["expected `;`"]),
        (
            hlsl("float3 a = float2(1, 2);"),
            "3:8",
            &["`float2` to `float3`"],
        ),
        (hlsl("b[0] = select(true, 1, 2);"), "3:8", &["dxc", "Slang"]),
        (
            format!("template<typename T> T f();{}", hlsl("")),
            "1:1",
            &["dxc"],
        ),
    ];
    assert_refused("a.hlsl", &cases);
}

#[cfg(not(feature = "glslang"))]
#[test]
fn without_glslang_its_languages_are_refused_by_naming_the_feature() {
    assert_has(&refusal("a.glsl", "", &Options::default()), &["`glslang`"]);
}

#[test]
fn nesting_is_taken_up_to_its_limit() {
    type Frame = fn(&str) -> String;
    let languages: &[(_, Frame)] = &[
        ("a.wgsl", wgsl),
        #[cfg(feature = "glslang")]
        ("a.glsl", |body| crate::shadertoy("", body)),
        #[cfg(feature = "glslang")]
        ("a.hlsl", crate::hlsl),
    ];
    for (name, frame) in languages {
        // The function's own braces are the first.
        let nested = |depth| frame(&("{".repeat(depth - 1) + &"}".repeat(depth - 1)));
        translate(name, nested(NESTING), &Options::default()).unwrap();
        assert_refused(
            name,
            &[(nested(101), "3:100", &["101 deep", "limit is 100"])],
        );
    }
}

#[test]
fn a_source_is_taken_up_to_its_limit() {
    let source = wgsl("");
    let padded = |bytes: usize| source.clone() + &" ".repeat(bytes - source.len());
    translate("a.wgsl", padded(SOURCE_BYTES), &Options::default()).unwrap();
    let error = refusal("a.wgsl", padded(SOURCE_BYTES + 1), &Options::default());
    assert_has(&error, &["524289 bytes", "524288 bytes (512 KiB)"]);
}

#[cfg(feature = "glslang")]
#[test]
fn what_the_preprocessor_makes_counts_towards_the_limit_and_what_it_drops_does_not() {
    let dropped = format!("/*{}*/", "x".repeat(SOURCE_BYTES));
    translate(
        "a.glsl",
        crate::shadertoy(&dropped, ""),
        &Options::default(),
    )
    .unwrap();
    let head = format!("#define A {}", "a".repeat(1000));
    let made = crate::shadertoy(&head, &"A ".repeat(600));
    assert_has(
        &refusal("a.glsl", made, &Options::default()),
        &["it has 600", "512 KiB"],
    );
}
