//! The operators and built-in functions that work on each component, a line each: how the
//! languages write them, and the bits that `docs/builtins.md` says they give.

use super::tree::Scalar;
use crate::model::numerics;
use mugo_compiler::Language;

#[derive(Debug)]
pub struct Primitive {
    /// A letter for each argument, then `>` and one for the result: `f`, `i`, `u`, `b`, or `n` for
    /// either kind of integer.
    signature: &'static str,
    /// How often it is chosen.
    pub weight: u32,
    /// Empty if WGSL lacks it.
    wgsl: &'static str,
    /// Empty if GLSL lacks it, and `=` if it is as in WGSL. After a `#`, the form for vectors.
    glsl: &'static str,
    pub apply: fn([u32; 3]) -> u32,
}

fn scalar(letter: u8, integer: Scalar) -> Scalar {
    match letter {
        b'f' => Scalar::Float,
        b'i' => Scalar::Int,
        b'u' => Scalar::Uint,
        b'b' => Scalar::Bool,
        _ => integer,
    }
}

impl Primitive {
    /// Those that have `name` in their text, and that take such a first argument.
    pub fn named(name: &str, first: Scalar) -> impl Iterator<Item = &'static Self> {
        PRIMITIVES.iter().filter(move |primitive| {
            let takes = |integer| primitive.takes(integer).next() == Some(first);
            let texts = [primitive.wgsl, primitive.glsl].into_iter();
            let mut words = texts.flat_map(|text| text.split(['(', ' ']));
            words.any(|word| word == name) && (takes(Scalar::Int) || takes(Scalar::Uint))
        })
    }

    /// The types of its arguments, where `n` stands for `integer`.
    pub fn takes(&self, integer: Scalar) -> impl Iterator<Item = Scalar> {
        let letters = self.signature.bytes().take_while(|&letter| letter != b'>');
        letters.map(move |letter| scalar(letter, integer))
    }

    /// The type of its result, likewise.
    pub fn gives(&self, integer: Scalar) -> Scalar {
        scalar(self.signature.as_bytes()[self.signature.len() - 1], integer)
    }

    /// Empty if the language lacks it.
    pub fn template(&self, language: Language, components: usize) -> &'static str {
        if components > 1 && ["($0 && $1)", "($0 || $1)"].contains(&self.wgsl) {
            return "";
        }
        let glsl = match self.glsl.split_once('#') {
            Some((one, _)) if components == 1 => one,
            Some((_, several)) => several,
            None => self.glsl,
        };
        match (language, glsl) {
            (Language::Wgsl, _) | (_, "=") => self.wgsl,
            _ => glsl,
        }
    }

    /// Whether one argument may be a scalar where the other is a vector.
    pub fn spreads(&self) -> bool {
        ["($0 + $1)", "($0 - $1)", "($0 * $1)", "($0 / $1)"].contains(&self.wgsl)
    }

    /// Whether some constants as its arguments are refused, or give it another meaning.
    pub fn is_strict(&self) -> bool {
        let parts = ["/", "%", "<<", ">>", "clamp", "smoothstep", "pow"];
        parts.iter().any(|part| self.wgsl.contains(part))
    }
}

fn x(bits: u32) -> f32 {
    f32::from_bits(bits)
}

fn i(bits: u32) -> i32 {
    bits.cast_signed()
}

fn f(value: f32) -> u32 {
    value.to_bits()
}

fn max(a: f32, b: f32) -> f32 {
    if b.is_nan() || a >= b { a } else { b }
}

fn min(a: f32, b: f32) -> f32 {
    if b.is_nan() || a < b { a } else { b }
}

pub fn clamp(value: f32, low: f32, high: f32) -> f32 {
    min(max(value, low), high)
}

fn smoothstep(low: f32, high: f32, value: f32) -> f32 {
    let t = clamp((value - low) / (high - low), 0.0, 1.0);
    (t * t) * (3.0 - 2.0 * t)
}

/// A NaN's bits are the one thing that a compiler may change, so they never become an integer.
fn unless_nan(a: u32, bits: u32) -> u32 {
    if x(a).is_nan() { 0 } else { bits }
}

macro_rules! primitives {
    ($($signature:literal, $weight:literal, $wgsl:literal, $glsl:literal, |$($name:ident),+| $value:expr;)+) => {
        pub static PRIMITIVES: &[Primitive] = &[$(Primitive {
            signature: $signature,
            weight: $weight,
            wgsl: $wgsl,
            glsl: $glsl,
            apply: |[$($name),+, ..]| u32::from($value),
        }),+];
    };
}

primitives! {
    "ff>f", 30, "($0 + $1)", "=", |a, b| f(x(a) + x(b));
    "ff>f", 20, "($0 - $1)", "=", |a, b| f(x(a) - x(b));
    "ff>f", 30, "($0 * $1)", "=", |a, b| f(x(a) * x(b));
    "ff>f", 8, "($0 / $1)", "=", |a, b| f(x(a) / x(b));
    "ff>f", 1, "($0 % $1)", "", |a, b| f(x(a) - x(b) * (x(a) / x(b)).trunc());
    "ff>f", 1, "", "mod($0, $1)", |a, b| f(x(a) - x(b) * (x(a) / x(b)).floor());
    "f>f", 10, "(- $0)", "=", |a| f(-x(a));
    "f>f", 8, "abs($0)", "=", |a| f(x(a).abs());
    "ff>f", 7, "min($0, $1)", "=", |a, b| f(min(x(a), x(b)));
    "ff>f", 7, "max($0, $1)", "=", |a, b| f(max(x(a), x(b)));
    "fff>f", 4, "clamp($0, $1, $2)", "=", |a, b, c| f(clamp(x(a), x(b), x(c)));
    "f>f", 5, "saturate($0)", "clamp($0, 0.0, 1.0)", |a| f(clamp(x(a), 0.0, 1.0));
    "fff>f", 6, "mix($0, $1, $2)", "=", |a, b, c| f(x(a) + (x(b) - x(a)) * x(c));
    "ff>f", 3, "step($0, $1)", "=", |a, b| f((x(b) >= x(a)).into());
    "fff>f", 3, "smoothstep($0, $1, $2)", "=", |a, b, c| f(smoothstep(x(a), x(b), x(c)));
    "fff>f", 1, "fma($0, $1, $2)", "=", |a, b, c| f(x(a).mul_add(x(b), x(c)));
    "f>f", 2, "sign($0)", "=", |a| f(f32::from(i8::from(x(a) > 0.0) - i8::from(x(a) < 0.0)));
    "f>f", 3, "floor($0)", "=", |a| f(x(a).floor());
    "f>f", 1, "ceil($0)", "=", |a| f(x(a).ceil());
    "f>f", 1, "trunc($0)", "=", |a| f(x(a).trunc());
    "f>f", 1, "round($0)", "roundEven($0)", |a| f(x(a).round_ties_even());
    "f>f", 3, "fract($0)", "=", |a| f(x(a) - x(a).floor());
    "f>f", 1, "sqrt($0)", "=", |a| f(x(a).sqrt());
    "f>f", 2, "sqrt(abs($0))", "=", |a| f(x(a).abs().sqrt());
    "f>f", 1, "inverseSqrt($0)", "inversesqrt($0)", |a| f(1.0 / x(a).sqrt());
    "f>f", 3, "sin($0)", "=", |a| numerics::sin(a);
    "f>f", 2, "cos($0)", "=", |a| numerics::cos(a);
    "f>f", 1, "exp2($0)", "=", |a| numerics::exp2(a);
    "f>f", 1, "log2($0)", "=", |a| numerics::log2(a);
    "ff>f", 2, "pow($0, $1)", "=", |a, b| numerics::exp2(f(x(numerics::log2(a)) * x(b)));
    "ffb>f", 10, "select($0, $1, $2)", "($2 ? $1 : $0)#mix($0, $1, $2)", |a, b, c| [a, b][c as usize];
    "i>f", 4, "$T($0)", "=", |a| f(i(a) as f32);
    "u>f", 2, "$T($0)", "=", |a| f(a as f32);
    "b>f", 3, "$T($0)", "=", |a| f(a as f32);
    "u>f", 1, "bitcast<$T>($0)", "uintBitsToFloat($0)", |a| a;

    "nn>n", 30, "($0 + $1)", "=", |a, b| a.wrapping_add(b);
    "nn>n", 15, "($0 - $1)", "=", |a, b| a.wrapping_sub(b);
    "nn>n", 15, "($0 * $1)", "=", |a, b| a.wrapping_mul(b);
    "ii>i", 5, "($0 / $1)", "=", |a, b| i(a).checked_div(i(b)).map_or(a, i32::cast_unsigned);
    "uu>u", 5, "($0 / $1)", "=", |a, b| a.checked_div(b).unwrap_or(a);
    "ii>i", 5, "($0 % $1)", "=", |a, b| i(a).checked_rem(i(b)).map_or(0, i32::cast_unsigned);
    "uu>u", 5, "($0 % $1)", "=", |a, b| a.checked_rem(b).unwrap_or(0);
    "nn>n", 8, "($0 & $1)", "=", |a, b| a & b;
    "nn>n", 6, "($0 | $1)", "=", |a, b| a | b;
    "nn>n", 10, "($0 ^ $1)", "=", |a, b| a ^ b;
    "n>n", 4, "(~ $0)", "=", |a| !a;
    "i>i", 4, "(- $0)", "=", |a| a.wrapping_neg();
    "nu>n", 8, "($0 << $1)", "=", |a, b| a << (b % 32);
    "iu>i", 8, "($0 >> $1)", "=", |a, b| (i(a) >> (b % 32)).cast_unsigned();
    "uu>u", 8, "($0 >> $1)", "=", |a, b| a >> (b % 32);
    "i>i", 2, "abs($0)", "=", |a| i(a).unsigned_abs();
    "i>i", 1, "sign($0)", "=", |a| i(a).signum().cast_unsigned();
    "ii>i", 3, "min($0, $1)", "=", |a, b| i(a).min(i(b)).cast_unsigned();
    "uu>u", 3, "min($0, $1)", "=", |a, b| a.min(b);
    "ii>i", 3, "max($0, $1)", "=", |a, b| i(a).max(i(b)).cast_unsigned();
    "uu>u", 3, "max($0, $1)", "=", |a, b| a.max(b);
    "iii>i", 2, "clamp($0, $1, $2)", "=", |a, b, c| i(a).max(i(b)).min(i(c)).cast_unsigned();
    "uuu>u", 2, "clamp($0, $1, $2)", "=", |a, b, c| a.max(b).min(c);
    "n>n", 1, "countOneBits($0)", "$T(bitCount($0))", |a| a.count_ones();
    "n>n", 1, "reverseBits($0)", "bitfieldReverse($0)", |a| a.reverse_bits();
    "u>u", 1, "firstLeadingBit($0)", "$T(findMSB($0))", |a| a.checked_ilog2().unwrap_or(!0);
    "n>n", 1, "firstTrailingBit($0)", "$T(findLSB($0))", |a| if a == 0 { !0 } else { a.trailing_zeros() };
    "nnb>n", 10, "select($0, $1, $2)", "($2 ? $1 : $0)#mix($0, $1, $2)", |a, b, c| [a, b][c as usize];
    "u>i", 5, "$T($0)", "=", |a| a;
    "i>u", 5, "$T($0)", "=", |a| a;
    "b>n", 4, "$T($0)", "=", |a| a;
    "f>i", 5, "$T($0)", "", |a| (x(a) as i32).min(2_147_483_520).cast_unsigned();
    "f>u", 4, "$T($0)", "", |a| (x(a) as u32).min(4_294_967_040);
    "f>i", 5, "", "$T($0)", |a| (x(a) as i32).cast_unsigned();
    "f>u", 4, "", "$T($0)", |a| x(a) as u32;
    "f>u", 6, "select(bitcast<$T>($0), $T(), $0 != $0)", "mix(floatBitsToUint($0), $T(0), isnan($0))", |a| unless_nan(a, a);

    "ff>b", 10, "($0 < $1)", "=#lessThan($0, $1)", |a, b| x(a) < x(b);
    "ff>b", 6, "($0 <= $1)", "=#lessThanEqual($0, $1)", |a, b| x(a) <= x(b);
    "ff>b", 10, "($0 > $1)", "=#greaterThan($0, $1)", |a, b| x(a) > x(b);
    "ff>b", 6, "($0 >= $1)", "=#greaterThanEqual($0, $1)", |a, b| x(a) >= x(b);
    "ff>b", 2, "($0 == $1)", "=#equal($0, $1)", |a, b| x(a) == x(b);
    "ff>b", 2, "($0 != $1)", "=#notEqual($0, $1)", |a, b| x(a) != x(b);
    "ii>b", 4, "($0 < $1)", "=#lessThan($0, $1)", |a, b| i(a) < i(b);
    "ii>b", 3, "($0 <= $1)", "=#lessThanEqual($0, $1)", |a, b| i(a) <= i(b);
    "ii>b", 3, "($0 > $1)", "=#greaterThan($0, $1)", |a, b| i(a) > i(b);
    "ii>b", 3, "($0 >= $1)", "=#greaterThanEqual($0, $1)", |a, b| i(a) >= i(b);
    "uu>b", 4, "($0 < $1)", "=#lessThan($0, $1)", |a, b| a < b;
    "uu>b", 2, "($0 <= $1)", "=#lessThanEqual($0, $1)", |a, b| a <= b;
    "uu>b", 2, "($0 > $1)", "=#greaterThan($0, $1)", |a, b| a > b;
    "uu>b", 2, "($0 >= $1)", "=#greaterThanEqual($0, $1)", |a, b| a >= b;
    "nn>b", 4, "($0 == $1)", "=#equal($0, $1)", |a, b| a == b;
    "nn>b", 4, "($0 != $1)", "=#notEqual($0, $1)", |a, b| a != b;
    "b>b", 10, "(! $0)", "=#not($0)", |a| a ^ 1;
    "bb>b", 8, "($0 && $1)", "=", |a, b| a & b;
    "bb>b", 8, "($0 || $1)", "=", |a, b| a | b;
    "bb>b", 3, "($0 & $1)", "", |a, b| a & b;
    "bb>b", 3, "($0 | $1)", "", |a, b| a | b;
    "bb>b", 2, "($0 == $1)", "=#equal($0, $1)", |a, b| a == b;
    "bb>b", 2, "($0 != $1)", "=#notEqual($0, $1)", |a, b| a != b;
    "bbb>b", 2, "select($0, $1, $2)", "($2 ? $1 : $0)#mix($0, $1, $2)", |a, b, c| [a, b][c as usize];
    "n>b", 2, "$T($0)", "=", |a| a != 0;
}
