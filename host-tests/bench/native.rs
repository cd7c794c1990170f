//! Scalar twins of the six WGSL workloads: the baseline for speed and the
//! reference for results. Needs only `core`; include it with `#[path]`.

use math::Math;

pub const SIZE: usize = 32;
pub const COUNT: usize = SIZE * SIZE;
pub type Image = [u32; COUNT];

/// The functions that `core` lacks.
pub mod math {
    use core::f32::consts::FRAC_1_PI;

    pub trait Math {
        fn sin(x: f32) -> f32;
        fn cos(x: f32) -> f32;
        fn sqrt(x: f32) -> f32;
        fn floor(x: f32) -> f32;
    }

    /// Polynomial sine and cosine, and the target's quickest exact root and floor.
    pub struct Fast;

    /// Adding this rounds to an integer and leaves its parity in the lowest bit.
    const ROUND: f32 = 12_582_912.0;

    /// sin(pi * t).
    #[inline(always)]
    fn sin_half_turns(t: f32) -> f32 {
        let k = t + ROUND;
        let r = t - (k - ROUND);
        let s = r * r;
        let y = r * (3.141582 + s * (-5.1671428 + s * (2.541899 + s * -0.5546362)));
        f32::from_bits(y.to_bits() ^ (k.to_bits() << 31))
    }

    impl Math for Fast {
        #[inline(always)]
        fn sin(x: f32) -> f32 {
            sin_half_turns(x * FRAC_1_PI)
        }
        #[inline(always)]
        fn cos(x: f32) -> f32 {
            sin_half_turns(x * FRAC_1_PI + 0.5)
        }
        #[inline(always)]
        fn sqrt(x: f32) -> f32 {
            sqrtf(x)
        }
        /// Exact within the range of `i32`.
        #[inline(always)]
        fn floor(x: f32) -> f32 {
            if cfg!(all(target_arch = "arm", target_abi = "eabihf")) {
                let t = x as i32 as f32;
                if t > x { t - 1.0 } else { t }
            } else {
                floorf(x)
            }
        }
    }

    // The toolchain supplies both symbols, also on bare metal. With an FPU, LLVM
    // turns `sqrtf` of a sum of squares into the bare instruction.
    unsafe extern "C" {
        safe fn sqrtf(x: f32) -> f32;
        safe fn floorf(x: f32) -> f32;
    }
}

// Inputs and checksum.

/// The `time` uniform of plasma, noise and raymarch.
pub const TIME: f32 = 1.25;
pub const VIEW: View = View {
    origin: [-2.0, -1.25],
    step: 0.078125,
};
pub const WORLD: World = World {
    gravity: [0.5, -9.8],
    dt: 0.02,
    bounce: 0.8,
};

#[repr(C)]
pub struct View {
    pub origin: [f32; 2],
    pub step: f32,
}

#[repr(C)]
pub struct World {
    pub gravity: [f32; 2],
    pub dt: f32,
    pub bounce: f32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Particle {
    pub pos: [f32; 2],
    pub vel: [f32; 2],
}

/// Element `i` of the buffer that particles starts from.
pub fn initial_particle(i: u32) -> Particle {
    let r = |k| hash(i + 1, k);
    Particle {
        pos: [r(1) * 2.0 - 1.0, r(2)],
        vel: [r(3) * 16.0 - 8.0, r(4) * 16.0 - 12.0],
    }
}

/// Element `i` of the image that blur reads.
pub fn source_pixel(i: u32) -> u32 {
    hash_bits(i + 1, 5)
}

/// 32-bit FNV-1a over the little-endian bytes of an output buffer.
pub fn checksum(words: impl IntoIterator<Item = u32>) -> u32 {
    let bytes = words.into_iter().flat_map(u32::to_le_bytes);
    bytes.fold(0x811c_9dc5, |h, b| {
        (h ^ u32::from(b)).wrapping_mul(0x0100_0193)
    })
}

/// Particles as their buffer holds them.
pub fn particle_words(particles: &[Particle]) -> impl Iterator<Item = u32> {
    let floats = particles.iter().flat_map(|p| [p.pos, p.vel]).flatten();
    floats.map(f32::to_bits)
}

// Shared pieces.

/// `pack4x8unorm` with an alpha of one. The cast clamps at zero.
#[inline(always)]
fn pack(r: f32, g: f32, b: f32) -> u32 {
    let byte = |v: f32| ((v * 255.0 + 0.5) as u32).min(255);
    0xff00_0000 | byte(b) << 16 | byte(g) << 8 | byte(r)
}

/// `f32::min` handles NaN, which costs a library call on these cores.
#[inline(always)]
fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
fn mix(a: f32, b: f32, t: f32) -> f32 {
    a + (b - a) * t
}

#[inline(always)]
fn hash_bits(x: u32, y: u32) -> u32 {
    let mut h = x.wrapping_mul(0x27d4_eb2d) ^ y.wrapping_mul(0x1656_67b1);
    h ^= h >> 15;
    h = h.wrapping_mul(0x2c1b_3c6d);
    h ^ h >> 13
}

#[inline(always)]
fn hash(x: u32, y: u32) -> f32 {
    (hash_bits(x, y) >> 8) as f32 / 16_777_216.0
}

// The workloads.

pub fn plasma<M: Math>(t: f32, pixels: &mut Image) {
    for (y, row) in pixels.chunks_exact_mut(SIZE).enumerate() {
        let py = y as f32 / SIZE as f32 - 0.5;
        let row_wave = M::sin(py * 8.0 - t);
        for (x, pixel) in row.iter_mut().enumerate() {
            let px = x as f32 / SIZE as f32 - 0.5;
            let v = M::sin(px * 10.0 + t)
                + row_wave
                + M::sin((px + py) * 6.0 + t * 0.5)
                + M::sin(M::sqrt(px * px + py * py) * 14.0 - t);
            let a = v * 1.5;
            *pixel = pack(
                0.5 + 0.5 * M::cos(a),
                0.5 + 0.5 * M::cos(a + 2.1),
                0.5 + 0.5 * M::cos(a + 4.2),
            );
        }
    }
}

/// One axis of value noise: the cell, and the smoothed position within it.
#[inline(always)]
fn lattice<M: Math>(p: f32) -> (u32, f32) {
    let corner = M::floor(p);
    let f = p - corner;
    (corner as i32 as u32, f * f * (3.0 - 2.0 * f))
}

pub fn noise<M: Math>(t: f32, pixels: &mut Image) {
    for (y, row) in pixels.chunks_exact_mut(SIZE).enumerate() {
        let py = y as f32 * 0.11 + t;
        let along_y = [
            lattice::<M>(py),
            lattice::<M>(py * 2.0),
            lattice::<M>(py * 4.0),
            lattice::<M>(py * 8.0),
        ];
        for (x, pixel) in row.iter_mut().enumerate() {
            let mut px = x as f32 * 0.11 + t;
            let mut amplitude = 0.5;
            let mut v = 0.0;
            for (y0, uy) in along_y {
                let (x0, ux) = lattice::<M>(px);
                let (x1, y1) = (x0.wrapping_add(1), y0.wrapping_add(1));
                let top = mix(hash(x0, y0), hash(x1, y0), ux);
                let bottom = mix(hash(x0, y1), hash(x1, y1), ux);
                v += amplitude * mix(top, bottom, uy);
                px *= 2.0;
                amplitude *= 0.5;
            }
            *pixel = pack(v, v, v);
        }
    }
}

#[inline(always)]
fn scene<M: Math>(ball_x: f32, x: f32, y: f32, z: f32) -> f32 {
    let (dx, dy, dz) = (x - ball_x, y - 0.25, z - 3.0);
    min(M::sqrt(dx * dx + dy * dy + dz * dz) - 1.0, y + 1.0)
}

#[inline(always)]
fn normalize<M: Math>(x: f32, y: f32, z: f32) -> [f32; 3] {
    let k = 1.0 / M::sqrt(x * x + y * y + z * z);
    [x * k, y * k, z * k]
}

#[inline(always)]
fn trace<M: Math>(ball_x: f32, dir: [f32; 3]) -> u32 {
    const E: f32 = 0.01;
    let mut t = 0.0;
    for _ in 0..32 {
        let (x, y, z) = (dir[0] * t, dir[1] * t, dir[2] * t);
        let d = scene::<M>(ball_x, x, y, z);
        if d < 0.01 {
            let n = normalize::<M>(
                scene::<M>(ball_x, x + E, y, z) - scene::<M>(ball_x, x - E, y, z),
                scene::<M>(ball_x, x, y + E, z) - scene::<M>(ball_x, x, y - E, z),
                scene::<M>(ball_x, x, y, z + E) - scene::<M>(ball_x, x, y, z - E),
            );
            let light = max(n[0] * 0.48 + n[1] * 0.64 + n[2] * -0.6, 0.0) + 0.1;
            return pack(0.9 * light, 0.7 * light, 0.5 * light);
        }
        t += d;
        if t > 12.0 {
            break;
        }
    }
    pack(0.1, 0.2, 0.4)
}

pub fn raymarch<M: Math>(time: f32, pixels: &mut Image) {
    for (y, row) in pixels.chunks_exact_mut(SIZE).enumerate() {
        let v = (y as f32 - 15.5) / SIZE as f32;
        for (x, pixel) in row.iter_mut().enumerate() {
            let u = (x as f32 - 15.5) / SIZE as f32;
            *pixel = trace::<M>(time * 0.25, normalize::<M>(u, -v, 0.8));
        }
    }
}

pub fn mandelbrot(view: &View, pixels: &mut Image) {
    for (y, row) in pixels.chunks_exact_mut(SIZE).enumerate() {
        let cy = view.origin[1] + y as f32 * view.step;
        for (x, pixel) in row.iter_mut().enumerate() {
            let cx = view.origin[0] + x as f32 * view.step;
            let (mut zx, mut zy, mut n) = (0.0f32, 0.0f32, 0);
            while n < 48 && zx * zx + zy * zy <= 4.0 {
                (zx, zy) = (zx * zx - zy * zy + cx, 2.0 * zx * zy + cy);
                n += 1;
            }
            *pixel = 0xff00_0000 | (n * 0x05_0505);
        }
    }
}

pub fn particles(world: &World, particles: &mut [Particle; COUNT]) {
    for p in particles {
        for axis in 0..2 {
            p.vel[axis] += world.gravity[axis] * world.dt;
            p.pos[axis] += p.vel[axis] * world.dt;
        }
        if p.pos[1] < 0.0 {
            p.pos[1] = -p.pos[1];
            p.vel[1] *= -world.bounce;
        }
        if p.pos[0].abs() > 1.0 {
            p.pos[0] = 1.0f32.copysign(p.pos[0]);
            p.vel[0] *= -world.bounce;
        }
    }
}

pub fn blur(source: &Image, pixels: &mut Image) {
    let around = |i: usize| [i.saturating_sub(1), i, (i + 1).min(SIZE - 1)];
    for (y, row) in pixels.chunks_exact_mut(SIZE).enumerate() {
        let [up, middle, down] = around(y);
        for (x, pixel) in row.iter_mut().enumerate() {
            let [left, centre, right] = around(x);
            let mut packed = 0;
            for shift in [0, 8, 16, 24] {
                let texel = |x: usize, y: usize| source[y * SIZE + x] >> shift & 0xff;
                let line = |y| texel(left, y) + 2 * texel(centre, y) + texel(right, y);
                packed |= ((line(up) + 2 * line(middle) + line(down)) / 16) << shift;
            }
            *pixel = packed;
        }
    }
}

/// Q16.16 twins of plasma and mandelbrot, for cores without an FPU.
pub mod q16 {
    use super::{Image, SIZE};

    pub const fn q(x: f32) -> i32 {
        (x * 65536.0 + if x < 0.0 { -0.5 } else { 0.5 }) as i32
    }

    #[inline(always)]
    fn mul(a: i32, b: i32) -> i32 {
        ((i64::from(a) * i64::from(b)) >> 16) as i32
    }

    #[inline(always)]
    fn mul_high(a: i32, b: i32) -> i32 {
        ((i64::from(a) * i64::from(b)) >> 32) as i32
    }

    /// The sine of a phase in which 2^32 is one turn: the polynomial of `math::Fast`.
    #[inline(always)]
    fn sin_phase(phase: i32) -> i32 {
        const fn c(x: f64, bits: u32) -> i32 {
            (x * (1u64 << bits) as f64) as i32
        }
        let r = (phase ^ ((phase ^ phase << 1) >> 31)) << 1; // half turns, Q0.32
        let s = mul_high(r, r);
        let y = const { c(2.541899, 28) } + mul_high(s, const { c(-0.5546362, 28) });
        let y = const { c(-5.1671428, 28) } + mul_high(s, y);
        let y = const { c(3.141582, 28) } + mul_high(s, y);
        mul_high(r, y) >> 12
    }

    /// 2^32 / (2 pi).
    const PHASE_PER_RADIAN: i32 = 683_565_276;

    #[inline(always)]
    pub fn sin(x: i32) -> i32 {
        sin_phase(mul(x, PHASE_PER_RADIAN))
    }

    #[inline(always)]
    pub fn cos(x: i32) -> i32 {
        sin_phase(mul(x, PHASE_PER_RADIAN).wrapping_add(1 << 30))
    }

    /// The root of a value in 0..1.
    #[inline(always)]
    fn sqrt_unit(x: i32) -> i32 {
        ((x as u32) << 16).isqrt() as i32
    }

    pub fn plasma(t: i32, pixels: &mut Image) {
        const HALF: i32 = q(0.5);
        let byte = |a| (((HALF + (cos(a) >> 1)) * 255 + HALF) >> 16).clamp(0, 255) as u32;
        for (y, row) in pixels.chunks_exact_mut(SIZE).enumerate() {
            let py = ((y << 16) / SIZE) as i32 - HALF;
            let row_wave = sin(py * 8 - t);
            for (x, pixel) in row.iter_mut().enumerate() {
                let px = ((x << 16) / SIZE) as i32 - HALF;
                let v = sin(px * 10 + t)
                    + row_wave
                    + sin((px + py) * 6 + (t >> 1))
                    + sin(sqrt_unit(mul(px, px) + mul(py, py)) * 14 - t);
                let a = v + (v >> 1);
                let (r, g, b) = (
                    byte(a),
                    byte(a + const { q(2.1) }),
                    byte(a + const { q(4.2) }),
                );
                *pixel = 0xff00_0000 | b << 16 | g << 8 | r;
            }
        }
    }

    pub fn mandelbrot(origin: [i32; 2], step: i32, pixels: &mut Image) {
        for (y, row) in pixels.chunks_exact_mut(SIZE).enumerate() {
            let cy = origin[1] + y as i32 * step;
            for (x, pixel) in row.iter_mut().enumerate() {
                let cx = origin[0] + x as i32 * step;
                let (mut zx, mut zy, mut n) = (0, 0, 0);
                while n < 48 && mul(zx, zx) + mul(zy, zy) <= 4 << 16 {
                    (zx, zy) = (mul(zx, zx) - mul(zy, zy) + cx, mul(2 * zx, zy) + cy);
                    n += 1;
                }
                *pixel = 0xff00_0000 | (n * 0x05_0505);
            }
        }
    }
}
