//! The GLSL of browsers, of OpenGL and of Vulkan.

use crate::{assert_has, build, defining, refusal, run, shadertoy};
use mugo_compiler::Options;

#[track_caller]
fn colour(source: &str) -> [f32; 4] {
    run(&build("a.glsl", source, &Options::default())).map(f32::from_bits)
}

#[track_caller]
fn red(head: &str, body: &str) -> f32 {
    colour(&shadertoy(head, body))[0]
}

#[test]
fn main_image_gets_the_centre_of_its_pixel_and_is_made_opaque() {
    let source = shadertoy("", "o = vec4(p, 3, 0);");
    assert_eq!(colour(&source), [0.5, 0.5, 3.0, 1.0]);
}

#[test]
fn main_image_may_be_a_macro() {
    let golfed = "#define mainImage(O, U) for (float i; i++ < 3.;) O.xy += U";
    assert_eq!(colour(golfed), [1.5, 1.5, 0.0, 1.0]);
    let wrapped = "#define mainImage inner(out vec4, vec2); \\
        void mainImage(out vec4 o, vec2 p) { inner(o, p); o *= 2.; } void inner";
    assert_eq!(red(wrapped, "o.x = 4.;"), 8.0);
}

#[test]
fn only_the_inputs_that_are_mentioned_and_not_declared_are_added_small_ones_first() {
    let source = shadertoy(
        "uniform float iTime; struct S { float iFrame; }; // iMouse",
        "S s; o = iChannelResolution[1].xyzz + iTime + s.iFrame + float(iFrame) + texture(iChannel2, p);",
    );
    let file = build("a.glsl", source, &Options::default());
    let program = mugo_isa::Program::parse(&file).unwrap();
    let names: Vec<_> = program.uniforms().map(|uniform| uniform.name()).collect();
    assert_eq!(names, ["iFrame", "iChannelResolution", "iTime"]);
    let channels = program
        .bindings()
        .filter(|b| b.name().starts_with("iChannel"));
    assert_eq!(channels.map(|b| b.number()).collect::<Vec<_>>(), [2]);
}

#[test]
fn a_plain_fragment_shader_may_be_of_any_version() {
    let old = "invariant varying vec2 uv; uniform sampler2D texture; float uint;
        #if 0
        a 5\" disc
        #endif
        void main() { gl_FragColor = vec4(uv, V, 0.25) + 0.0 * texture2D(texture, uv); }";
    let new = "in vec2 uv; out vec4 colour; void main() { colour = vec4(uv, V, 0.25); }";
    let data = "void main() { gl_FragData[0] = gl_Color * vec4(gl_TexCoord[0].st, V, 0.25); }";
    let cases = [
        ("", old, -100),
        (
            "#version 100\n#extension GL_OES_standard_derivatives : require",
            old,
            -100,
        ),
        ("#version 120", data, 120),
        ("", new, -300),
        ("// First a comment.\n  # version 300 es", new, -300),
        ("#version 330 core", new, 330),
        ("#version 450", new, 450),
    ];
    for (head, body, version) in cases {
        let source = format!(
            "{head}\n#ifdef GL_ES\nprecision mediump float;\n#define V -__VERSION__\n\
             #else\n#define V __VERSION__\n#endif\n{body}"
        );
        assert_eq!(colour(&source), [0.5, 0.5, version as f32, 0.25], "{head}");
    }
}

#[test]
fn precision_changes_nothing() {
    let with = |precision: &str, statement: &str| {
        let body = format!("{precision} float x = iTime * 1e6; o = vec4(x + 0.1);");
        build("a.glsl", shadertoy(statement, &body), &Options::default())
    };
    assert_eq!(with("mediump", "precision lowp float;"), with("", ""));
}

#[test]
fn words_that_a_browser_leaves_free_may_be_names() {
    let words = "sampler buffer shared precise sample patch texture2D texture3D samplerShadow \
                 subpassInput fma frexp noise1 bitCount average min3 texture";
    for word in words.split_whitespace() {
        let variable = format!("float a = 1., {word} = 2.; o.x = a + {word};");
        assert_eq!(red("", &variable), 3.0, "{word}");
        let member = format!("struct S {{ float {word}; }};");
        assert_eq!(red(&member, &format!("o.x = S(3.).{word};")), 3.0, "{word}");
        let function = format!("float {word}(float x) {{ return x + 1.; }}");
        assert_eq!(red(&function, &format!("o.x = {word}(2.);")), 3.0, "{word}");
    }
}

#[test]
fn a_function_of_the_sources_own_replaces_a_later_built_in() {
    let head =
        "uint bitCount(uint n) { return 40u; } float fma(float a, float b, float c) { return c; }";
    assert_eq!(
        red(head, "o.x = float(bitCount(1u)) + fma(5., 5., 2.);"),
        42.0
    );
    assert_eq!(
        red("", "o.x = float(bitCount(7u)) + fma(5., 5., 2.);"),
        30.0
    );
    let old = "int round(float x) { return 9; } void main() { gl_FragColor = vec4(round(0.2)); }";
    assert_eq!(colour(old), [9.0; 4]);
}

#[test]
fn a_renamed_uniform_keeps_its_name_and_any_uniform_its_value() {
    let source = shadertoy(
        "const float K = 2.; uniform float buffer = K * 3., unset; uniform bool on = true;
         uniform vec2 pair[2] = vec2[](vec2(1), vec2(7, 8)); uniform int n = -4;",
        "o = vec4(buffer + unset, pair[1].y, on ? n : 0, 1);",
    );
    assert_eq!(colour(&source), [6.0, 8.0, -4.0, 1.0]);
    let file = build("a.glsl", source, &Options::default());
    let program = mugo_isa::Program::parse(&file).unwrap();
    assert_eq!(program.uniforms().next().unwrap().name(), "buffer");
}

#[test]
fn an_unset_variable_is_zero_each_time_its_declaration_is_reached() {
    let head = "struct S { float a[2]; }; void f(out float x, out S s, float[2] y) { x += 1.; s.a[1] += 1.; }";
    let bodies = [
        "float x; x += 1.; o.x += x;",
        "float a = 1., x, b = x + a; x += b; o.x += x;",
        "mat2 m; ivec2 v; m[1].y += 1.; v.y += 1; o.x += m[1].y * float(v.y);",
        "float a[2], b; a[i % 2] += 1.; o.x += a[0] + a[1] + b;",
        "float[2] a; a[1] += 1.; o.x += a[1];",
        "S s, t[2]; s.a[1] += 0.5; t[1].a[0] += 0.5; o.x += s.a[1] + t[1].a[0];",
        "struct T { float b; } t; t.b += 1.; o.x += t.b;",
        "for (int j; j < 1; j++) o.x += 1.;",
        "float x = 5.; S s; f(x, s, s.a); o.x += x * s.a[1];",
        "switch (i) { default: bool seen; o.x += float(!seen); seen = true; }",
    ];
    for body in bodies {
        let passes = format!("for (int i = 0; i < 3 + iFrame; i++) {{ {body} }}");
        assert_eq!(red(head, &passes), 3.0, "{body}");
    }
}

#[test]
fn a_global_may_start_from_what_is_not_constant() {
    let head = "float a = iTime + 2.; vec2 b = gl_FragCoord.xy * a;";
    assert_eq!(red(head, "o.x = a + b.x;"), 3.0);
}

#[test]
fn lines_go_on_after_a_backslash_and_through_comments() {
    let head =
        "#define A 1. + \\\n 2. /* déjà\n vu */ + 4. // it's \\\n + 8.\nfloat sp\\\nlit = A;";
    assert_eq!(red(head, "o.x = split;"), 7.0);
}

const COMPUTE: &str = "
    layout(local_size_x = 2) in;
    layout(constant_id = 3) const uint GAIN = 1u;
    layout(std430, binding = 0) buffer B { uint b[]; };
    shared uint total;
    void main() { atomicAdd(total, STEP * GAIN); barrier(); b[0] = total; }";

#[test]
fn a_compute_shader_is_known_by_its_contents() {
    for head in ["", "#version 310 es", "#version 430", "#version 460 core"] {
        let file = build(
            "a.glsl",
            format!("{head}{COMPUTE}"),
            &defining(&[("STEP", "4u")]),
        );
        assert_eq!(run(&file)[0], 8, "{head}");
    }
}

#[test]
fn a_definition_sets_a_macro_or_a_specialisation_constant() {
    for constant in ["GAIN", "3"] {
        let options = defining(&[("STEP", "9u"), ("STEP", "2u"), (constant, "10")]);
        assert_eq!(run(&build("a.comp", COMPUTE, &options))[0], 40);
    }
    let options = defining(&[("HW_PERFORMANCE", "1"), ("F(x)", "x * 5")]);
    let source = shadertoy("", "o.x = float(F(HW_PERFORMANCE));");
    assert_eq!(run(&build("a.glsl", &source, &options))[0], 5_f32.to_bits());
    let error = refusal("a.glsl", &source, &defining(&[("1x", "1")]));
    assert_has(&error, &["cannot define `1x`"]);
}
