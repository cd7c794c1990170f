//! Words to feed to programs.

use fastrand::Rng;

/// The values at which operations change their behaviour, as floats or as integers.
pub const EDGES: [u32; 48] = [
    0x0000_0000,
    0x8000_0000, // -0, and the most negative integer
    0x0000_0001, // the smallest subnormal
    0x807f_ffff, // the largest one, negated
    0x0080_0000, // the smallest normal, and the sign of 24 bits
    0x7f7f_ffff, // the largest float
    0x7f80_0000, // infinity
    0xff80_0000,
    0x7fc0_0000, // the NaN that arithmetic makes
    0xffc1_2345, // a quiet one with a payload
    0x7f80_0001, // a signalling one
    0x7fff_ffff, // the largest integer
    0xffff_ffff, // -1
    0x3f80_0000, // 1.0
    0xbf80_0000,
    0x3f00_0000, // 0.5
    0xc020_0000, // -2.5: a tie
    0x3f80_0001, // just over 1
    0x3eff_ffff, // just under 0.5
    0x4049_0fdb, // pi
    0xc2f6_e979, // -123.456
    0x4b00_0001, // 2^23 + 1: no fraction bits
    0x4f00_0000, // 2^31
    0xcf00_0001, // just under -2^31
    0x4f80_0000, // 2^32
    0x477f_f000, // 65520: the least that overflows a half
    0xb300_0000, // -2^-25: the most that a half rounds to 0
    2,
    7,
    31,
    32,
    0x0000_8001,
    0x3fc0_0000, // 1.5
    0x3e80_0000, // a quarter turn
    0xbdcc_cccd, // -0.1
    0x3900_0001, // just over 2^-13, where sine stops being its argument
    0x3c23_d70a, // 0.01
    0x47c3_4f80, // 99,999
    0xcaff_ffff, // the last float with a fraction
    0x42ff_ffff, // the most that 2 can be raised to
    0xc315_0000, // -149, the least
    0x1f80_0000, // 2^-64, whose square is subnormal
    0xff7f_ffff,
    0x4000_0000, // 2.0, and an index that wraps with a stride of 4
    0x0100_0001, // the least integer that no float holds
    0xffff_fff9, // -7
    0x7c00_fe01, // halves: infinity and a NaN
    0x80ff_7f81, // bytes at the ends of their ranges
];

/// A float of ordinary size. A quarter are multiples of 1/4, so that some compare equal.
pub fn float(rng: &mut Rng) -> u32 {
    let value = match rng.u8(..4) {
        0 => f32::from(rng.i8(-8..=8)) / 4.0,
        1 => rng.f32(),
        2 => rng.f32() * 4.0 - 1.5,
        _ => rng.f32() * 24.0 - 8.0,
    };
    value.to_bits()
}

/// An integer that is often a fair index or shift count.
pub fn integer(rng: &mut Rng) -> u32 {
    let range = if rng.bool() { 0..4 } else { -3..36 };
    rng.i32(range) as u32
}

/// An edge value, or any bits.
pub fn oddity(rng: &mut Rng) -> u32 {
    if rng.bool() {
        EDGES[rng.usize(..EDGES.len())]
    } else {
        rng.u32(..)
    }
}

/// A word for a source of this type in the table's notation, or now and then of another.
pub fn of_type(rng: &mut Rng, ty: u8) -> u32 {
    match (ty, rng.u8(..8)) {
        (b'f', ..7) | (b'b', ..4) => float(rng),
        (b'i', ..4) | (b'b', 4) => integer(rng),
        _ => oddity(rng),
    }
}

/// Words of every sort.
pub fn mixture(rng: &mut Rng, count: usize) -> Vec<u32> {
    (0..count).map(|_| of_type(rng, b'b')).collect()
}
