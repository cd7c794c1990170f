//! Coverage, clipping and interpolation, against what geometry says of them.

use fastrand::Rng;
use mugo_pipeline::internal::raster::{Cull, Primitive, Sample, Viewport};

const WIDTH: u32 = 32;
const HEIGHT: u32 = 16;
const PIXELS: usize = (WIDTH * HEIGHT) as usize;

type Position = [f32; 4];

fn draw(given: &[Position], cull: Cull, mut plot: impl FnMut(u32, u32, Sample)) {
    let viewport = Viewport::new(WIDTH, HEIGHT);
    let positions = [0, 1, 2].map(|n| &given[n.min(given.len() - 1)]);
    let vertices = positions.map(|&position| viewport.project(position));
    let primitive = Primitive::new(positions, vertices.each_ref(), given.len());
    for number in 0..7 {
        let (corners, is_last) = primitive.part(&viewport, cull, number);
        if let Some(corners) = corners {
            let triangle = corners.set_up();
            for y in corners.rows(HEIGHT) {
                let span = triangle.span(y, corners.columns(WIDTH));
                for x in span.clone() {
                    let first = triangle.sample(span.start, y);
                    plot(x, y, triangle.further(&first, x - span.start));
                }
            }
        }
        if is_last {
            return;
        }
    }
    panic!("{given:?} has more than seven parts");
}

/// How often each pixel is covered.
fn hits<const N: usize>(primitives: &[[Position; N]], cull: Cull) -> Vec<u32> {
    let mut hits = vec![0; PIXELS];
    for primitive in primitives {
        draw(primitive, cull, |x, y, _| {
            hits[(y * WIDTH + x) as usize] += 1
        });
    }
    hits
}

fn covered(primitive: &[Position]) -> Vec<(u32, u32)> {
    let mut pixels = Vec::new();
    draw(primitive, Cull::None, |x, y, _| pixels.push((x, y)));
    pixels.sort();
    pixels
}

/// A place in pixels from the top left.
fn at(x: f32, y: f32) -> Position {
    let [half_width, half_height] = [WIDTH, HEIGHT].map(|side| side as f32 / 2.0);
    [x / half_width - 1.0, 1.0 - y / half_height, 0.5, 1.0]
}

/// The triangles of a grid of 8 x 8 cells.
fn grid(mut position: impl FnMut(f32, f32) -> Position) -> Vec<[Position; 3]> {
    let points: Vec<_> = (0..81)
        .map(|n| position((n % 9) as f32 - 4.0, (n / 9) as f32 - 4.0))
        .collect();
    let cells = (0..71).filter(|n| n % 9 < 8);
    let corners = cells.flat_map(|n| [[n, n + 1, n + 10], [n, n + 10, n + 9]]);
    corners.map(|three| three.map(|n| points[n])).collect()
}

#[test]
fn a_centre_on_a_top_or_a_left_edge_is_covered_and_one_on_another_is_not() {
    let [a, b, c, d] = [at(1.5, 1.5), at(3.5, 1.5), at(3.5, 3.5), at(1.5, 3.5)];
    assert_eq!(covered(&[a, b, c]), [(1, 1), (2, 1), (2, 2)]);
    assert_eq!(covered(&[c, b, a]), [(1, 1), (2, 1), (2, 2)]);
    assert_eq!(covered(&[a, c, d]), [(1, 2)]);
}

#[test]
fn a_mesh_covers_each_pixel_exactly_once() {
    let mut rng = Rng::with_seed(21);
    for round in 0..200 {
        // In every other round, corners and edges run through the centres of pixels.
        let mut jitter = || match round % 2 {
            0 => rng.i8(-1..=1) as f32 * 0.5,
            _ => rng.f32() - 0.5,
        };
        let mesh = grid(|x, y| at(16.0 + 5.0 * x + jitter(), 8.0 + 3.0 * y + jitter()));
        assert_eq!(hits(&mesh, Cull::None), [1; PIXELS]);
    }
}

#[test]
fn a_clipped_mesh_covers_each_pixel_exactly_once() {
    let mut rng = Rng::with_seed(22);
    for _ in 0..300 {
        // A slope that fills the view, and reaches far around it and behind the eye.
        let (cell, slope) = (10f32.powf(rng.f32() * 4.0), rng.f32() - 0.5);
        let mesh = grid(|x, y| {
            let [x, y] = [x, y].map(|a| (a + 0.4 * rng.f32() - 0.2) * cell);
            let w = 1.0 + slope * (x + 0.5 * y);
            [x, y, w - 0.1, w]
        });
        assert_eq!(hits(&mesh, Cull::Clockwise), [1; PIXELS], "{cell} {slope}");
        assert_eq!(hits(&mesh, Cull::Anticlockwise), [0; PIXELS]);
    }
}

#[test]
fn only_what_lies_between_the_near_and_far_planes_is_drawn() {
    // z goes from -0.5 at the left to 1.5 at the right.
    let mesh = grid(|x, y| [x * 0.3, y, 0.5 + x * 0.3, 1.0]);
    let row = (0..WIDTH).map(|x| u32::from((8..24).contains(&x)));
    let expected = row.collect::<Vec<_>>().repeat(HEIGHT as usize);
    assert_eq!(hits(&mesh, Cull::None), expected);
}

#[test]
fn weights_lead_to_the_point_that_the_pixel_sees() {
    let (mut rng, mut seen) = (Rng::with_seed(23), 0);
    for _ in 0..300 {
        let triangle = [(); 3].map(|()| {
            let w = rng.f32() * 6.0 - 1.0;
            [rng.f32() * 8.0 - 4.0, rng.f32() * 8.0 - 4.0, w - 0.5, w]
        });
        draw(&triangle, Cull::None, |column, row, sample| {
            let ([second, third], inverse_w) = sample.weights();
            let [a, b, c] = triangle;
            let [x, y, z, w] =
                [0, 1, 2, 3].map(|n| a[n] + (b[n] - a[n]) * second + (c[n] - a[n]) * third);
            let centre = at(column as f32 + 0.5, row as f32 + 0.5);
            let pairs = [x / w, y / w, z / w, 1.0 / w].into_iter();
            let mut pairs = pairs.zip([centre[0], centre[1], sample.depth(), inverse_w]);
            assert!(pairs.all(|(a, b)| (a - b).abs() < 5e-4), "{triangle:?}");
            seen += 1;
        });
    }
    assert!(seen > 10_000);
}

#[test]
fn a_huge_triangle_fills_the_picture() {
    for size in [1e2, 1e5, 1e10, 1e20, 1e37] {
        let corners = [[-size, -size], [size, -size], [0.0, size]];
        let triangle = corners.map(|[x, y]| [x, y, 0.5, 1.0]);
        assert_eq!(hits(&[triangle], Cull::Clockwise), [1; PIXELS], "{size}");
    }
}

#[test]
fn a_nan_or_an_infinity_in_a_position_draws_nothing() {
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        for place in 0..12 {
            let mut triangle = [at(0.0, 0.0), at(30.0, 0.0), at(0.0, 15.0)];
            triangle.as_flattened_mut()[place] = bad;
            assert_eq!(covered(&triangle), []);
        }
    }
}

#[test]
fn any_bits_as_positions_give_depths_that_can_be_compared() {
    let (mut rng, mut seen) = (Rng::with_seed(24), 0);
    let odd = [0.0, -0.0, 1.0, -1.0, 1e-45, 1e-38, f32::MAX, f32::MIN];
    for _ in 0..20_000 {
        let mut number = || match rng.u8(..3) {
            0 => f32::from_bits(rng.u32(..)),
            1 => rng.choice(odd).unwrap(),
            _ => rng.f32() * 2.0 - 0.5,
        };
        let positions = [(); 3].map(|()| [(); 4].map(|()| number()));
        draw(
            &positions[..rng.usize(1..=3)],
            Cull::None,
            |_, _, sample| {
                assert!(sample.depth().to_bits() < f32::NAN.to_bits());
                seen += 1;
            },
        );
    }
    assert!(seen > 10_000);
}

#[test]
fn a_line_covers_one_pixel_at_each_step_of_its_longer_axis() {
    let steep = covered(&[at(2.0, 1.0), at(4.0, 5.0)]);
    assert_eq!(steep, [(2, 1), (2, 2), (3, 3), (3, 4)]);
    let chain = [[at(0.0, 3.2), at(7.3, 5.1)], [at(7.3, 5.1), at(1e6, 9.0)]];
    for cull in [Cull::Clockwise, Cull::Anticlockwise] {
        let hits = hits(&chain, cull);
        let column = |x: usize| hits[x..].iter().step_by(WIDTH as usize).sum::<u32>();
        assert!((0..WIDTH as usize).all(|x| column(x) == 1));
    }
}

#[test]
fn a_point_covers_the_pixel_that_it_is_in() {
    assert_eq!(covered(&[at(5.1, 7.9)]), [(5, 7)]);
    assert_eq!(covered(&[at(-0.1, 7.9)]), []);
}
