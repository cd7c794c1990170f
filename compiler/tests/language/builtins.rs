//! Operators and built-in functions, at their edges.

use crate::rig::{Case, bits, floats, glsl, hlsl, wgsl};
use std::fmt::Debug;

/// A type of the arguments `a` and `b`, and of the result.
trait Number: Copy + Debug + 'static {
    const WGSL: &str;
    const GLSL: &str;
    const EDGES: &[Self];
    fn word(self) -> u32;
}

impl Number for f32 {
    const WGSL: &str = "f32";
    const GLSL: &str = "float";
    const EDGES: &[Self] = &[
        0.0,
        1.0,
        -2.5,
        0.3,
        3.5,
        -7.25,
        1e-40,
        3e9,
        f32::INFINITY,
        f32::NAN,
    ];
    fn word(self) -> u32 {
        if self.is_nan() { f32::NAN } else { self }.to_bits()
    }
}

impl Number for i32 {
    const WGSL: &str = "i32";
    const GLSL: &str = "int";
    const EDGES: &[Self] = &[0, 1, -1, 7, -20, 32, 2_000_000_001, 0x12fe_80c4, i32::MIN];
    fn word(self) -> u32 {
        self.cast_unsigned()
    }
}

/// An expression of `a` and `b`, and what it means.
type Cases<'a, T> = &'a [(&'a str, fn(T, T) -> T)];

/// Runs a shader whose thread takes a row of `data`: `a`, `b`, and then a word for each result.
fn check<T: Number>(cases: Cases<T>, shader: impl Fn(&str) -> Case) {
    let row = cases.len() + 2;
    let stores = (2..)
        .zip(cases)
        .map(|(n, (case, _))| format!("data[i * {row}u + {n}u] = T({case});\n"));
    let pairs = || (T::EDGES.iter()).flat_map(|&a| T::EDGES.iter().map(move |&b| (a, b)));
    let data = pairs().flat_map(|(a, b)| [vec![a.word(), b.word()], vec![0; row - 2]].concat());
    let case = shader(&stores.collect::<String>()).buffer("data", &Vec::from_iter(data));
    let results = &case.dispatch([pairs().count() as u32, 1, 1])["data"];
    for ((a, b), results) in pairs().zip(results.chunks(row)) {
        for ((case, meaning), &found) in cases.iter().zip(&results[2..]) {
            let found = if T::GLSL == "float" {
                f32::from_bits(found).word()
            } else {
                found
            };
            let expected = meaning(a, b);
            assert_eq!(
                found,
                expected.word(),
                "{case} of {a:?} and {b:?} is {expected:?}"
            );
        }
    }
}

fn in_wgsl<T: Number>(cases: Cases<T>) {
    let (ty, row) = (T::WGSL, cases.len() + 2);
    check(cases, |stores| {
        wgsl(&format!(
            "alias T = {ty}; @group(0) @binding(0) var<storage, read_write> data: array<T>;
            @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {{
                let i = id.x; let a = data[i * {row}]; let b = data[i * {row} + 1]; {stores}
            }}"
        ))
    });
}

fn in_glsl<T: Number>(cases: Cases<T>) {
    let (ty, row) = (T::GLSL, cases.len() + 2);
    check(cases, |stores| {
        glsl(&format!(
            "#define T {ty}\nlayout(local_size_x = 1) in; buffer data {{ T words[]; }};
            #define data words
            void main() {{
                uint i = gl_WorkGroupID.x, u; int n; float x;
                T a = data[i * {row}], b = data[i * {row} + 1]; {stores}
            }}"
        ))
    });
}

fn in_hlsl<T: Number>(cases: Cases<T>) {
    let (ty, row) = (T::GLSL, cases.len() + 2);
    check(cases, |stores| {
        hlsl(&format!(
            "#define T {ty}\nRWStructuredBuffer<T> data;
            [numthreads(1, 1, 1)] void main(uint3 id : SV_GroupID) {{
                uint i = id.x; T a = data[i * {row}], b = data[i * {row} + 1]; {stores}
            }}"
        ))
    });
}

const DIVISION: Cases<i32> = &[
    ("a / b", |a, b| a.checked_div(b).unwrap_or(a)),
    ("a % b", |a, b| a.checked_rem(b).unwrap_or(0)),
];

#[test]
fn integers_divide_toward_zero_in_every_language() {
    in_wgsl(DIVISION);
    in_glsl(DIVISION);
    in_hlsl(DIVISION);
}

#[test]
fn only_glsls_mod_rounds_down() {
    let truncated: fn(f32, f32) -> f32 = |a, b| a - b * (a / b).trunc();
    in_wgsl(&[("a % b", truncated)]);
    in_hlsl(&[("a % b", truncated), ("fmod(a, b)", truncated)]);
    in_glsl::<f32>(&[("mod(a, b)", |a, b| a - b * (a / b).floor())]);
}

#[test]
fn only_not_equal_holds_for_a_nan() {
    let cases: Cases<f32> = &[
        ("a == b", |a, b| (a == b).into()),
        ("a != b", |a, b| (a != b).into()),
        ("a < b", |a, b| (a < b).into()),
        ("a <= b", |a, b| (a <= b).into()),
        ("a > b", |a, b| (a > b).into()),
        ("a >= b", |a, b| (a >= b).into()),
    ];
    in_wgsl(cases);
    in_glsl(cases);
    in_hlsl(cases);
}

#[test]
fn conversions_saturate() {
    in_glsl::<i32>(&[
        ("int(intBitsToFloat(a))", |a, _| {
            f32::from_bits(a as u32) as i32
        }),
        ("int(float(a) * float(b))", |a, b| {
            (a as f32 * b as f32) as i32
        }),
        ("uint(float(uint(a)) * float(b))", |a, b| {
            (a as u32 as f32 * b as f32) as u32 as i32
        }),
    ]);
    in_wgsl::<i32>(&[
        ("i32(f32(a) / f32(b))", |a, b| {
            ((a as f32 / b as f32) as i32).min(2_147_483_520)
        }),
        ("u32(f32(a) / f32(b))", |a, b| {
            ((a as f32 / b as f32) as u32).min(4_294_967_040) as i32
        }),
    ]);
}

#[test]
fn common_functions_of_floats_are_exact() {
    in_glsl::<f32>(&[
        ("abs(-a)", |a, _| a.abs()),
        ("sign(a)", |a, _| f32::from(a > 0.0) - f32::from(a < 0.0)),
        ("round(a)", |a, _| a.round_ties_even()),
        ("ceil(a)", |a, _| a.ceil()),
        ("fract(a)", |a, _| a - a.floor()),
        ("modf(a, x) * 4.0 + x", |a, _| a.fract() * 4.0 + a.trunc()),
        ("min(a, b)", f32::min),
        ("max(a, b)", f32::max),
        ("clamp(a, b, 3.0)", |a, b| a.max(b).min(3.0)),
        ("mix(a, b, 0.3)", |a, b| a + (b - a) * 0.3),
        ("mix(a, b, a < b)", |a, b| if a < b { b } else { a }),
        ("step(a, b)", |a, b| (b >= a).into()),
        ("smoothstep(4.0, a, b)", |a, b| {
            let t = (b - 4.0) / (a - 4.0);
            let t = if t > 0.0 { t.min(1.0) } else { 0.0 };
            t * t * (3.0 - 2.0 * t)
        }),
        ("fma(a, b, -0.09)", |a, b| a.mul_add(b, -0.09)),
        ("inversesqrt(a)", |a, _| a.sqrt().recip()),
        ("radians(a)", |a, _| a.to_radians()),
        ("degrees(a)", |a, _| a.to_degrees()),
        ("isnan(a)", |a, _| a.is_nan().into()),
        ("isinf(-a)", |a, _| a.is_infinite().into()),
        ("ldexp(a, 140)", |a, _| {
            (f64::from(a) * 2f64.powi(140)) as f32
        }),
        ("frexp(a, n)", |a, _| {
            (f64::from(a) / 2f64.powi(exponent(a))) as f32
        }),
        ("n", |a, _| exponent(a) as f32),
    ]);
}

fn exponent(x: f32) -> i32 {
    let log = f64::from(x).abs().log2();
    if log.is_finite() {
        log.floor() as i32 + 1
    } else {
        0
    }
}

#[test]
fn hlsl_has_some_functions_for_more_types() {
    in_hlsl::<i32>(&[
        ("mad(a, b, a)", |a, b| a.wrapping_mul(b).wrapping_add(a)),
        ("abs(uint(a))", |a, _| a),
        ("ldexp(3.0, float(a & 7))", |a, _| 3 << (a & 7)),
    ]);
}

#[test]
fn small_constant_powers_are_products() {
    let cases: Cases<f32> = &[
        ("pow(a, 0.0)", |_, _| 1.0),
        ("pow(a, 0.5)", |a, _| a.sqrt()),
        ("pow(a, 1.0)", |a, _| a),
        ("pow(a, 2.0)", |a, _| a * a),
        ("pow(vec2(a, b), vec2(7.0, 3.0)).y", |_, b| b * b * b),
        ("pow(vec2(a), vec2(4.0)).x", |a, _| (a * a) * (a * a)),
    ];
    in_wgsl(cases);
    in_glsl(cases);
}

#[test]
fn functions_of_bits_are_exact() {
    fn top(x: u32) -> i32 {
        x.checked_ilog2().map_or(-1, u32::cast_signed)
    }
    in_glsl::<i32>(&[
        ("abs(a)", |a, _| a.wrapping_abs()),
        ("sign(a)", |a, _| a.signum()),
        ("clamp(a, -5, b)", |a, b| a.max(-5).min(b)),
        ("a >> b", |a, b| a.wrapping_shr(b as u32)),
        ("uint(a) >> b", |a, b| {
            (a as u32).wrapping_shr(b as u32) as i32
        }),
        ("bitCount(a)", |a, _| a.count_ones() as i32),
        ("bitfieldReverse(a)", |a, _| a.reverse_bits()),
        ("findLSB(a)", |a, _| top((a & a.wrapping_neg()) as u32)),
        ("findMSB(a)", |a, _| top(a.max(!a) as u32)),
        ("findMSB(uint(a))", |a, _| top(a as u32)),
        ("bitfieldExtract(a, 4, 12)", |a, _| a << 16 >> 20),
        ("bitfieldExtract(uint(a), 0, b & 32)", |a, b| {
            if b & 32 == 0 { 0 } else { a }
        }),
        ("bitfieldInsert(a, b, 8, 4)", |a, b| {
            a & !0xf00 | b << 8 & 0xf00
        }),
        ("bitfieldInsert(a, b, 0, 32)", |_, b| b),
        ("(uaddCarry(a, b, u), u)", |a, b| {
            (a as u32).overflowing_add(b as u32).1.into()
        }),
        ("(usubBorrow(a, b, u), u)", |a, b| {
            ((a as u32) < b as u32).into()
        }),
        ("(imulExtended(a, b, n, a), a = data[i * 19], n)", |a, b| {
            ((i64::from(a) * i64::from(b)) >> 32) as i32
        }),
    ]);
}

#[test]
fn bytes_and_halves_are_packed_from_the_bottom() {
    fn dot(a: i32, b: i32, widen: fn(u8) -> i32) -> i32 {
        let pairs = a.to_le_bytes().into_iter().zip(b.to_le_bytes());
        pairs.map(|(a, b)| widen(a) * widen(b)).sum()
    }
    in_wgsl::<i32>(&[
        ("dot4U8Packed(u32(a), u32(b))", |a, b| dot(a, b, i32::from)),
        ("dot4I8Packed(u32(a), u32(b))", |a, b| {
            dot(a, b, |x| (x as i8).into())
        }),
        ("pack4x8unorm(unpack4x8unorm(u32(a)).wzyx)", |a, _| {
            a.swap_bytes()
        }),
        ("pack2x16unorm(unpack2x16unorm(u32(a)).yx)", |a, _| {
            a.rotate_left(16)
        }),
        ("unpack4x8snorm(u32(a)).x * 127.25", |a, _| (a as i8).into()),
        ("pack2x16snorm(vec2(f32(a), 0))", |a, _| {
            (a.signum() * 32767) & 0xffff
        }),
        ("pack2x16float(vec2(f32(a & 1), -2))", |a, _| {
            (0xc000 << 16) | ((a & 1) * 0x3c00)
        }),
        ("unpack2x16float(u32(a & 1) * 0x45000000).y", |a, _| {
            (a & 1) * 5
        }),
        ("quantizeToF16(f32(2048 + (a & 1)))", |_, _| 2048),
        ("countLeadingZeros(a)", |a, _| a.leading_zeros() as i32),
        ("countTrailingZeros(a)", |a, _| a.trailing_zeros() as i32),
    ]);
}

/// The components of a GLSL expression of `v` and `w`, which are `vec3`s, and of the `mat4` `m`.
fn linear(expression: &str, ty: &str, count: usize) -> Vec<f32> {
    let source = format!(
        "layout(local_size_x = 1) in; uniform vec3 v, w; uniform mat4 m;
        layout(std430) buffer data {{ {ty} result; }}; void main() {{ result = {expression}; }}"
    );
    let m = [2, 0, 1, 0, 1, 3, 0, 0, 0, 1, 1, 2, 1, 0, 0, 4].map(|n| n as f32);
    let case = glsl(&source)
        .uniform("v", &bits(&[2.0, -3.0, 6.0]))
        .uniform("w", &bits(&[0.0, 1.0, 0.0]))
        .uniform("m", &bits(&m));
    floats(&case.on(&vec![0; count]))
}

#[test]
fn vectors_and_matrices_follow_their_algebra() {
    let cases: &[(&str, &str, &[f32])] = &[
        (
            "vec3(length(v), distance(v, v + w), length(v.y))",
            "vec3",
            &[7.0, 1.0, 3.0],
        ),
        (
            "vec4(normalize(v) * 7.0, normalize(v.y))",
            "vec4",
            &[2.0, -3.0, 6.0, -1.0],
        ),
        ("cross(v, w)", "vec3", &[-6.0, 0.0, 2.0]),
        ("reflect(v, w)", "vec3", &[2.0, 3.0, 6.0]),
        (
            "faceforward(v, w, v) - faceforward(v, w, w)",
            "vec3",
            &[4.0, -6.0, 12.0],
        ),
        (
            "refract(vec3(0.8, -0.6, 0), w, 0.75)",
            "vec3",
            &[0.6, -0.8, 0.0],
        ),
        ("refract(vec3(0.8, -0.6, 0), w, 1.5)", "vec3", &[0.0; 3]),
        ("mat3(m) * v", "vec3", &[1.0, -3.0, 8.0]),
        ("v * mat2x3(m)", "vec2", &[10.0, -7.0]),
        ("mat3x2(m) * mat2x3(m)", "mat2", &[4.0, 1.0, 5.0, 9.0]),
        (
            "transpose(mat2x3(m))",
            "mat3x2",
            &[2.0, 1.0, 0.0, 3.0, 1.0, 0.0],
        ),
        (
            "outerProduct(v.xy, v)",
            "mat3x2",
            &[4.0, -6.0, -6.0, 9.0, 12.0, -18.0],
        ),
        (
            "vec3(determinant(mat2(m)), determinant(mat3(m)), determinant(m))",
            "vec3",
            &[6.0, 7.0, 34.0],
        ),
        ("inverse(mat2(m)) * 6.0", "mat2", &[3.0, 0.0, -1.0, 2.0]),
        (
            "inverse(mat3(m)) * (mat3(m) * v)",
            "vec3",
            &[2.0, -3.0, 6.0],
        ),
        (
            "inverse(m) * (m * vec4(v, 5))",
            "vec4",
            &[2.0, -3.0, 6.0, 5.0],
        ),
    ];
    for (expression, ty, expected) in cases {
        let found = linear(expression, ty, expected.len());
        let close = found
            .iter()
            .zip(*expected)
            .all(|(a, b)| (a - b).abs() < 1e-5);
        assert!(close, "{expression} is {expected:?}, not {found:?}");
    }
}
