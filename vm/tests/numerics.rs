//! `mugo_vm::num` against f64, the standard library and `half`.
//!
//! With `--nocapture` the sweeps print the errors that `docs/numerics.md` states.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use half::f16;
use mugo_vm::num::{self, NAN};

type Function = fn(u32) -> u32;

const SIGN: u32 = 1 << 31;
const INFINITY: u32 = f32::INFINITY.to_bits();
/// A prime, so that a sweep meets every pattern of low bits.
const QUICK: usize = 4099;

fn call(function: Function, x: f32) -> f32 {
    f32::from_bits(function(x.to_bits()))
}

/// Tests the bits, since the optimiser may take one NaN for another and drop an `is_nan` test.
fn canonical(x: f32) -> u32 {
    let bits = x.to_bits();
    if bits & !SIGN > INFINITY { NAN } else { bits }
}

/// The floats at and around every power of two, its one-and-a-half and its √2, of both signs.
fn edges() -> impl Iterator<Item = u32> {
    (0..512u32)
        .flat_map(|top| [0, 0x35_04f3, 0x40_0000].map(|fraction| top << 23 | fraction))
        .flat_map(|bits| (-4..=4).map(move |step| bits.wrapping_add_signed(step)))
}

/// Every `stride`th bit pattern, and the edges.
fn sweep(stride: usize) -> impl Iterator<Item = u32> {
    (0..=u32::MAX).step_by(stride).chain(edges())
}

fn absolute(got: f64, want: f64) -> f64 {
    (got - want).abs()
}

/// The error in units of the last place of an f32 as large as `want`.
fn ulps(got: f64, want: f64) -> f64 {
    if got.is_infinite() && got == f64::from(want as f32) {
        return 0.0;
    }
    let binade = f64::from_bits(want.to_bits() & 0x7ff << 52);
    absolute(got, want) / binade.max(f32::MIN_POSITIVE.into()) * f64::from(1 << 23)
}

/// A function and the f64 function that it approximates.
struct Approximation(&'static str, Function, fn(f64) -> f64);

const SIN: Approximation = Approximation("sin", num::sin, f64::sin);
const COS: Approximation = Approximation("cos", num::cos, f64::cos);
const SIN_TURNS: Approximation =
    Approximation("sin_turns", num::sin_turns, |x| (x.fract() * TAU).sin());
const COS_TURNS: Approximation =
    Approximation("cos_turns", num::cos_turns, |x| (x.fract() * TAU).cos());
const EXP2: Approximation = Approximation("exp2", num::exp2, f64::exp2);
const LOG2: Approximation = Approximation("log2", num::log2, f64::log2);
const RCP: Approximation = Approximation("rcp", |x| canonical(1.0 / f32::from_bits(x)), f64::recip);
const RSQ: Approximation = Approximation(
    "rsq",
    |x| canonical(1.0 / f32::from_bits(num::sqrt(x))),
    |x| x.sqrt().recip(),
);

impl Approximation {
    /// `range` goes away from zero, so that its bit patterns ascend.
    fn check(
        &self,
        range: RangeInclusive<f32>,
        stride: usize,
        measure: fn(f64, f64) -> f64,
        limit: f64,
    ) {
        let Self(name, function, reference) = *self;
        let bits = range.start().to_bits()..=range.end().to_bits();
        assert!(!bits.is_empty());
        let edges = edges().filter(|x| bits.contains(x));
        let mut worst = (0.0, 0.0);
        for x in bits.clone().step_by(stride).chain(edges) {
            let x = f32::from_bits(x);
            let error = measure(call(function, x).into(), reference(x.into()));
            assert!(error <= limit, "{name}({x:e}) is off by {error:e}");
            if error > worst.0 {
                worst = (error, x);
            }
        }
        println!("{name} on {range:?}: {:.3e} at {:e}", worst.0, worst.1);
    }
}

fn check_errors(stride: usize) {
    for wave in [SIN, COS] {
        wave.check(0.0..=4294967040.0, stride, absolute, 5e-8);
    }
    for wave in [SIN_TURNS, COS_TURNS] {
        wave.check(0.0..=f32::MAX, stride, absolute, 5e-8);
    }
    SIN.check(0.0..=3.0, stride, ulps, 3.0);
    SIN_TURNS.check(f32::MIN_POSITIVE..=0.49, stride, ulps, 3.0);
    EXP2.check(0.0..=f32::MAX, stride, ulps, 4.0);
    EXP2.check(-0.0..=f32::MIN, stride, ulps, 4.0);
    let positive = f32::from_bits(1)..=f32::MAX;
    LOG2.check(positive.clone(), stride, ulps, 2.0);
    RCP.check(positive.clone(), stride, ulps, 0.5);
    RSQ.check(positive, stride, ulps, 1.5);
}

fn check_symmetry_and_range(stride: usize) {
    for x in sweep(stride).filter(|&x| x < INFINITY) {
        let x = f32::from_bits(x);
        for (function, parity) in [(SIN, -1.), (COS, 1.), (SIN_TURNS, -1.), (COS_TURNS, 1.)] {
            let Approximation(name, function, _) = function;
            let y = call(function, x);
            assert!(y.abs() <= 1.0, "{name}({x:e}) is {y:e}");
            assert_eq!(call(function, -x), parity * y, "{name}({x:e})");
        }
    }
}

fn check_exact(inputs: impl Iterator<Item = u32>) {
    for bits in inputs {
        let x = f32::from_bits(bits);
        assert_eq!(num::sqrt(bits), canonical(x.sqrt()), "sqrt({x:e})");
        assert_eq!(num::floor(bits), canonical(x.floor()), "floor({x:e})");
        assert_eq!(num::ceil(bits), canonical(x.ceil()), "ceil({x:e})");
        assert_eq!(num::trunc(bits), canonical(x.trunc()), "trunc({x:e})");
        let even = canonical(x.round_ties_even());
        assert_eq!(num::round_even(bits), even, "round_even({x:e})");
        let narrow = f16::from_f32(x).to_bits().into();
        let narrow = if x.is_nan() { 0x7e00 } else { narrow };
        assert_eq!(num::f32_to_f16(bits), narrow, "f32_to_f16({x:e})");
    }
}

fn check_fma(a: u32, b: u32, c: u32) {
    let want = f32::from_bits(a).mul_add(f32::from_bits(b), f32::from_bits(c));
    assert_eq!(num::fma(a, b, c), canonical(want), "{a:#x} {b:#x} {c:#x}");
}

fn check_random_fma(rounds: usize) {
    let mut state = 1u64;
    let mut random = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
        (state >> 32) as u32
    };
    for _ in 0..rounds {
        // Short significands make ties.
        let [a, b, c] = [(); 3].map(|()| random() & u32::MAX << (random() % 24));
        check_fma(a, b, c);
        let product = (f32::from_bits(a) * f32::from_bits(b)).to_bits();
        check_fma(a, b, (product ^ SIGN).wrapping_add(c % 5).wrapping_sub(2));
        let overlapping = (product & INFINITY).wrapping_add(((c as i32) >> 3) as u32);
        check_fma(a, b, overlapping ^ (random() & SIGN));
    }
}

#[test]
fn transcendentals_are_within_their_stated_errors() {
    check_errors(QUICK);
}

#[test]
#[ignore = "takes minutes in a release build"]
fn transcendentals_are_within_their_stated_errors_for_every_input() {
    check_errors(1);
}

#[test]
fn log2_keeps_its_relative_accuracy_near_one() {
    LOG2.check(0.999..=1.001, 1, ulps, 2.0);
}

#[test]
fn sine_is_odd_cosine_is_even_and_neither_exceeds_one() {
    check_symmetry_and_range(QUICK);
}

#[test]
#[ignore = "takes minutes in a release build"]
fn sine_is_odd_cosine_is_even_and_neither_exceeds_one_for_every_input() {
    check_symmetry_and_range(1);
}

#[test]
fn quarter_turns_are_exact() {
    let wave = [0.0, 1.0, 0.0, -1.0];
    for quarter in (-1000..1000).chain(16_777_000..16_777_216i32) {
        let (x, index) = (quarter as f32 / 4.0, quarter.rem_euclid(4) as usize);
        assert_eq!(call(num::sin_turns, x), wave[index], "{x}");
        assert_eq!(call(num::cos_turns, x), wave[(index + 1) % 4], "{x}");
    }
}

#[test]
fn sine_of_huge_arguments_is_spread_like_a_sine() {
    for field in 150..255 {
        let (mut sum, mut squares) = (0.0, 0.0);
        for step in 0..4096 {
            let y = f32::from_bits(num::sin(field << 23 | (step * 2039)));
            (sum, squares) = (sum + y, squares + y * y);
        }
        assert!((sum / 4096.0).abs() < 0.05, "exponent field {field}");
        assert!((squares / 4096.0 - 0.5).abs() < 0.05, "field {field}");
    }
}

#[test]
fn powers_of_two_are_exact_both_ways() {
    for whole in -149..=127 {
        let power = 2f64.powi(whole) as f32;
        assert_eq!(num::exp2((whole as f32).to_bits()), power.to_bits());
        assert_eq!(num::log2(power.to_bits()), (whole as f32).to_bits());
    }
    assert_eq!(call(num::exp2, -150.0), 0.0);
    assert_eq!(call(num::exp2, 128.0), f32::INFINITY);
}

#[test]
fn zeros_infinities_and_nans_follow_ieee() {
    let nans = [NAN, INFINITY + 1, 0xffc1_2345, u32::MAX];
    for Approximation(name, function, reference) in [SIN, COS, SIN_TURNS, COS_TURNS, EXP2, LOG2] {
        for x in [0, SIGN, INFINITY, SIGN | INFINITY].into_iter().chain(nans) {
            let x64 = f64::from(f32::from_bits(x));
            // `fract` loses the sign of a zero.
            let want = match (name, x) {
                ("sin_turns", SIGN) => SIGN,
                _ => canonical(reference(x64) as f32),
            };
            assert_eq!(function(x), want, "{name}({x:#x})");
        }
    }
    for x in sweep(QUICK).filter(|&x| x > SIGN) {
        assert_eq!(num::log2(x), NAN, "{x:#x}");
    }
}

#[test]
fn exact_functions_match_std_and_half() {
    // Every f16 and every tie between two, with their neighbours.
    let ties = (0..1u32 << 20).step_by(3).map(|top| top << 12);
    let near_ties = ties.flat_map(|x| [x.wrapping_sub(1), x, x + 1]);
    let quarters = (-4000..4000).map(|quarter| (quarter as f32 / 4.0).to_bits());
    check_exact(sweep(QUICK).chain(near_ties).chain(quarters));
}

#[test]
#[ignore = "takes minutes in a release build"]
fn exact_functions_match_std_and_half_for_every_input() {
    check_exact(0..=u32::MAX);
}

#[test]
fn sqrt_is_exact_for_every_significand() {
    for x in 1f32.to_bits()..4f32.to_bits() {
        assert_eq!(num::sqrt(x), f32::from_bits(x).sqrt().to_bits(), "{x:#x}");
    }
}

#[test]
fn every_f16_widens_exactly_whatever_the_high_bits() {
    for half in 0..=u16::MAX {
        let want = canonical(f16::from_bits(half).to_f32());
        assert_eq!(num::f16_to_f32(half.into()), want, "{half:#x}");
        assert_eq!(num::f16_to_f32(u32::from(half) | 0xffff_0000), want);
    }
}

#[test]
fn fma_rounds_once() {
    let small = [0, 1, 3, 0x7f_ffff, 0x80_0000, 0x1a00_0000, 0x3380_0000];
    let near_one = [0x3f00_0000, 0x3f7f_ffff, 0x3f80_0000, 0x3f80_0001];
    let large = [0x7300_0000, INFINITY - 1, INFINITY, INFINITY + 1];
    let sizes = small.into_iter().chain(near_one).chain(large);
    let values: Vec<u32> = sizes.flat_map(|x| [x, x | SIGN]).collect();
    for &a in &values {
        for &b in &values {
            values.iter().for_each(|&c| check_fma(a, b, c));
        }
    }
    check_random_fma(500_000);
}

#[test]
#[ignore = "takes minutes in a debug build"]
fn fma_rounds_once_for_many_more_inputs() {
    check_random_fma(100_000_000);
}

/// The expected values are those of a separate implementation of `docs/numerics.md`.
#[test]
fn the_bits_of_transcendentals_never_change() {
    let checksums = [SIN, COS, SIN_TURNS, COS_TURNS, EXP2, LOG2].map(|function| {
        let outputs = (0..=u32::MAX).step_by(QUICK).map(function.1);
        outputs.fold(0u32, |sum, y| {
            (sum.rotate_left(5) ^ y).wrapping_mul(0x9e37_79b1)
        })
    });
    let pinned = [
        0x35369394, 0xf30e5e86, 0x903b8b4f, 0x4ae86b96, 0xce1e49c2, 0xceaf1423,
    ];
    assert_eq!(checksums, pinned);
}
