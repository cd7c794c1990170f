//! Literals and inputs.

use super::Generator;
use crate::source::interface;
use crate::source::tree::{Expression, Scalar, Type};

/// Those that algebra has rules for.
const PLAIN_FLOATS: [f32; 10] = [0.0, 1.0, 1.0, -1.0, 2.0, 0.5, 4.0, 3.0, -2.0, 0.25];
/// Those that break such rules, or overflow.
const ODD_FLOATS: [f32; 10] = [
    -0.0,
    0.0,
    3e38,
    -3e38,
    1e-38,
    1e-45,
    16_777_216.0,
    2_147_483_648.0,
    1.701_411_8e38,
    -4_294_967_296.0,
];
const PLAIN_INTEGERS: [i32; 14] = [0, 1, 1, 2, 3, 4, 5, 7, 8, 16, 24, 255, -1, -2];
const ODD_INTEGERS: [i32; 10] = [
    i32::MIN,
    i32::MAX,
    -1,
    0,
    31,
    32,
    33,
    1 << 30,
    -256,
    1 << 16,
];

impl Generator {
    pub fn constant(&mut self, ty: &Type) -> Expression {
        Expression::constant(ty, &mut |scalar| self.bits(scalar, 60))
    }

    /// In a hundred, `plain` are round numbers.
    fn bits(&mut self, scalar: Scalar, plain: u32) -> u32 {
        let is_odd = self.percent(self.oddness);
        match scalar {
            Scalar::Bool => self.rng.bool().into(),
            Scalar::Float if is_odd => self.pick(&ODD_FLOATS).to_bits(),
            Scalar::Float if self.percent(plain) => self.pick(&PLAIN_FLOATS).to_bits(),
            Scalar::Float => (self.rng.i32(-400..400) as f32 / 100.0).to_bits(),
            _ if is_odd => self.pick(&ODD_INTEGERS).cast_unsigned(),
            _ if self.percent(plain) => self.pick(&PLAIN_INTEGERS).cast_unsigned(),
            _ if self.percent(25) => self.rng.u32(..),
            Scalar::Int => self.rng.i32(-12..20).cast_unsigned(),
            Scalar::Uint => self.rng.u32(..40),
        }
    }

    /// The words of an [`interface::record`]. Unlike literals, they may be infinite or NaN.
    pub fn record(&mut self) -> Vec<u32> {
        let word = |scalar| match scalar {
            Scalar::Float if self.percent(self.oddness / 2) => {
                (self.pick(&[f32::NAN, f32::INFINITY, f32::NEG_INFINITY])).to_bits()
            }
            _ => self.bits(scalar, 20),
        };
        (interface::record().scalars().into_iter())
            .map(word)
            .collect()
    }
}
