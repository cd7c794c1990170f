//! WGSL's directives, overrides and entry points.

use crate::{assert_has, build, defining, entering, refusal, run, wgsl};
use mugo_compiler::Options;

#[test]
fn the_directive_for_subgroups_is_taken_alone_or_among_others() {
    let heads = [
        "enable subgroups;",
        "// Why.\nenable\n  subgroups ,\n;",
        "diagnostic(off, derivative_uniformity);enable f16,subgroups;",
        "enable f16; enable subgroups;",
    ];
    for head in heads {
        let source = format!("{head}{}", wgsl("b[0] = subgroupAdd(7u);"));
        assert_eq!(run(&build("a.wgsl", source, &Options::default()))[0], 7);
    }
    let source = format!("enable\nsubgroups;\n{}", wgsl("b[0] = x;"));
    let error = refusal("a.wgsl", source, &Options::default());
    assert_has(&error, &["a.wgsl:5:8:"]);
}

#[test]
fn an_argument_may_point_into_a_variable() {
    let head = "struct S { x: u32, a: array<u32, 2> }
        var<private> kept: S;
        fn add(to: ptr<function, u32>, n: u32) -> u32 { *to += n; return *to; }
        fn pass_on(s: ptr<function, S>) { add(&s.a[1], 1u); }
        fn twice(to: ptr<private, u32>) { *to = 2 * *to + 1; }";
    let body = "var s: S;
        for (var i = 0; i < 3; i++) { if i > 0 { b[3] = add(&s.a[b[2]], 5u); } twice(&kept.x); }
        pass_on(&s);
        b[0] = s.a[0]; b[1] = s.a[1]; b[2] = kept.x;";
    let file = build(
        "a.wgsl",
        format!("{head}{}", wgsl(body)),
        &Options::default(),
    );
    assert_eq!(run(&file), [10, 1, 7, 10]);
}

#[test]
fn bytes_are_packed_with_no_8_bit_type() {
    let source = wgsl("b[0] = pack4xU8(unpack4xU8(b[1] + 0x01020304).wzyx);");
    assert_eq!(
        run(&build("a.wgsl", source, &Options::default()))[0],
        0x0403_0201
    );
}

const OVERRIDES: &str = "
    override threads = 2u;
    @id(7) override gain: f32 = 1.5;
    override twice = 2.0 * gain;
    override on = false;
    @group(0) @binding(0) var<storage, read_write> b: array<atomic<u32>>;
    @compute @workgroup_size(threads) fn main() {
        atomicAdd(&b[0], 1u);
        atomicStore(&b[1], u32(twice));
        atomicStore(&b[2], u32(on));
    }";

#[test]
fn an_override_has_its_default_or_the_value_given_by_name_or_id() {
    let with = |defines| run(&build("a.wgsl", OVERRIDES, &defining(defines)));
    assert_eq!(with(&[]), [2, 3, 0, 0]);
    assert_eq!(
        with(&[("threads", "5u"), ("gain", "4"), ("on", "true")]),
        [5, 8, 1, 0]
    );
    assert_eq!(with(&[("threads", "0x10"), ("7", "2.5f")]), [16, 5, 0, 0]);
}

#[test]
fn an_override_sizes_an_array_that_stands_before_other_constants() {
    let source = format!(
        "override n = 2u; var<workgroup> tile: array<u32, n>; var<private> v = vec2(7u, 8u);\n{}",
        wgsl("for (var i = 0u; i < 4; i++) { tile[i] = v.x; b[i] = tile[i]; }")
    );
    let with = |defines| run(&build("a.wgsl", &source, &defining(defines)));
    assert_eq!(with(&[]), [7, 7, 0, 0]);
    assert_eq!(with(&[("n", "3")]), [7, 7, 7, 0]);
}

#[test]
fn a_value_that_no_override_can_take_is_refused() {
    let cases = [
        (("thread", "1"), "it has threads, gain, twice, on"),
        (("threads", "1.5"), "whole number"),
        (("threads", "-1"), "does not fit"),
        (("threads", "0"), "workgroup_size"),
        (("gain", "loud"), "`gain` cannot be `loud`"),
    ];
    for (define, expected) in cases {
        assert_has(
            &refusal("a.wgsl", OVERRIDES, &defining(&[define])),
            &[expected],
        );
    }
    let source = format!("override n: u32;\n{}", wgsl("b[0] = n;"));
    let error = refusal("a.wgsl", source, &Options::default());
    assert_has(&error, &["a.wgsl:1:1:", "-D n=VALUE"]);
}

#[test]
fn the_entry_point_is_the_one_named_or_the_only_one_that_can_run() {
    let vertex = "@vertex fn v() -> @builtin(position) vec4f { return vec4f(); }";
    let fragment = |name, red| {
        format!("@fragment fn {name}() -> @location(0) vec4u {{ return vec4u({red}); }}")
    };
    let one = format!("{vertex}{}", fragment("f", 1));
    let two = format!("{one}{}", fragment("g", 2));
    assert_eq!(run(&build("a.wgsl", &one, &Options::default()))[0], 1);
    assert_eq!(run(&build("a.wgsl", &two, &entering("g")))[0], 2);
    assert_has(
        &refusal("a.wgsl", &two, &Options::default()),
        &["--entry", "f, g"],
    );
    assert_has(&refusal("a.wgsl", &two, &entering("v")), &["`v`", "f, g"]);
    assert_has(
        &refusal("a.wgsl", vertex, &Options::default()),
        &["@fragment"],
    );
}
