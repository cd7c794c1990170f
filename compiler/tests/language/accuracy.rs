//! The elementary functions against the standard library's, in f64.

use crate::rig::{bits, floats, wgsl};
use std::f32::consts::{FRAC_PI_2, PI};
use std::ops::RangeInclusive;

/// An expression of `x`, what it means, magnitudes of `x`, and the most error allowed, in ulp.
type Row = (&'static str, fn(f64) -> f64, RangeInclusive<f32>, f64);

const TINY: f32 = 1e-30;

const ROWS: &[Row] = &[
    ("asin(x)", f64::asin, TINY..=1.0, 8.0),
    ("acos(x)", f64::acos, TINY..=1.0, 8.0),
    ("atan(x)", f64::atan, TINY..=1e30, 8.0),
    (
        "atan2(x, 0.7)",
        |x| x.atan2(0.7f32.into()),
        TINY..=1e30,
        8.0,
    ),
    ("atan2(-3, x)", |x| (-3f64).atan2(x), TINY..=1e30, 8.0),
    ("tan(x)", f64::tan, TINY..=1.3, 8.0),
    ("exp(x)", f64::exp, TINY..=4.0, 8.0),
    ("exp(x)", f64::exp, 4.0..=87.0, 80.0),
    ("log(abs(x))", |x| x.abs().ln(), TINY..=1e30, 8.0),
    ("sinh(x)", f64::sinh, TINY..=4.0, 8.0),
    ("cosh(x)", f64::cosh, TINY..=4.0, 8.0),
    ("tanh(x)", f64::tanh, TINY..=1e30, 8.0),
    ("asinh(x)", f64::asinh, TINY..=1e30, 8.0),
    ("acosh(abs(x))", |x| x.abs().acosh(), 1.1..=1e30, 8.0),
    ("atanh(x)", f64::atanh, TINY..=0.999_999, 8.0),
];

fn evaluate(expression: &str, xs: &[f32]) -> Vec<f32> {
    let source = format!(
        "@group(0) @binding(0) var<storage, read_write> data: array<f32>;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
            let x = data[id.x]; data[id.x] = {expression};
        }}"
    );
    let case = wgsl(&source).buffer("data", &bits(xs));
    floats(&case.dispatch([xs.len().div_ceil(64) as u32, 1, 1])["data"])
}

/// Tries `count` evenly spaced bit patterns of each range, and as many again from 0.1 to 10, where
/// the functions change their forms. Every other one is negative.
fn sweep(count: u32) {
    for (expression, meaning, range, limit) in ROWS {
        let (start, end) = (*range.start(), *range.end());
        let spread = |[start, end]: [f32; 2]| {
            let step = (end.to_bits() - start.to_bits()) / count;
            (0..count).map(move |n| f32::from_bits((end.to_bits() - n * step) | n << 31))
        };
        let ranges = [[start, end], [start.max(0.1), end.min(10.0)]];
        let xs = Vec::from_iter(ranges.into_iter().flat_map(spread));
        let errors = xs.iter().zip(evaluate(expression, &xs)).map(|(&x, found)| {
            let exact = meaning(x.into());
            let ulp = (exact.abs().log2().floor().max(-126.0) - 23.0).exp2();
            ((f64::from(found) - exact).abs() / ulp, x)
        });
        let (error, x) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        println!("{expression} in {range:?}: {error:.1} ulp at {x}");
        assert!(error <= *limit, "{expression} is {error} ulp out at {x}");
    }
}

#[test]
fn functions_are_within_their_limits() {
    sweep(4_000);
}

#[test]
#[ignore = "takes a minute"]
fn functions_are_within_their_limits_on_a_fine_grid() {
    sweep(2_000_000);
}

#[test]
fn functions_are_exact_at_their_ends() {
    const INFINITY: f32 = f32::INFINITY;
    let rows: &[(&str, &[f32], &[f32])] = &[
        ("tanh(x)", &[-0.0, 100.0, -INFINITY], &[-0.0, 1.0, -1.0]),
        ("asin(x)", &[0.0, 1.0, -1.0], &[0.0, FRAC_PI_2, -FRAC_PI_2]),
        ("acos(x)", &[1.0, -1.0], &[0.0, PI]),
        ("atan(x)", &[0.0, INFINITY], &[0.0, FRAC_PI_2]),
        (
            "atan2(x, 0)",
            &[0.0, 2.0, -2.0],
            &[0.0, FRAC_PI_2, -FRAC_PI_2],
        ),
        ("atan2(x, -1)", &[0.0, -0.0], &[PI, -PI]),
        ("exp(x)", &[0.0, -INFINITY], &[1.0, 0.0]),
        ("cosh(x)", &[0.0, -100.0], &[1.0, INFINITY]),
        ("sinh(x)", &[0.0, -100.0], &[0.0, -INFINITY]),
        ("acosh(x)", &[1.0], &[0.0]),
        ("atanh(x)", &[1.0, -1.0], &[INFINITY, -INFINITY]),
        ("pow(x, 2.5)", &[0.0, 1.0, 4.0], &[0.0, 1.0, 32.0]),
    ];
    for (expression, xs, expected) in rows {
        assert_eq!(
            bits(&evaluate(expression, xs)),
            bits(expected),
            "{expression}"
        );
    }
}
