//! Drawing nodes, from their sources to their pictures.

mod boards;
mod damage;
mod manual;
mod meshes;
mod options;
mod patches;
mod pixels;
mod refusals;
mod stored;
mod vertices;

use mugo_host::{BuildOptions, Error, Frame, Launch, Setup, Shader, Slot, Work, pc};
use mugo_pipeline::{Graph, Plan};
use mugo_vm::{Binding, Slice, Status};
use std::fs;
use tempfile::TempDir;

/// The pictures are square, and have four bands.
const SIDE: u32 = 32;

const NOTHING: [u8; 4] = [0; 4];
const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

/// Adds 1 to the red of each pixel, if it is blended so.
const COUNT: (&str, &str) = (
    "count.frag",
    "#version 450\nout vec4 colour; void main() { colour = vec4(1.0 / 255.0, 0, 0, 0); }",
);
const COUNTING: &str = "pixel = 'count.frag'\nblend = 'add'\ndepth_test = 'always'";

#[derive(Debug, PartialEq)]
struct Picture(Vec<[u8; 4]>);

impl Picture {
    fn at(&self, x: u32, y: u32) -> [u8; 4] {
        self.0[(y * SIDE + x) as usize]
    }

    /// Red, green and blue may each be one level off.
    #[track_caller]
    fn assert_is(&self, expected: impl Fn(f32, f32) -> [f32; 3]) {
        for (x, y) in (0..SIDE * SIDE).map(|n| (n % SIDE, n / SIDE)) {
            let (found, wanted) = (self.at(x, y), expected(x as f32 + 0.5, y as f32 + 0.5));
            let is_near = |n: usize| (f32::from(found[n]) - 255.0 * wanted[n]).abs() <= 1.0;
            assert!(
                (0..3).all(is_near),
                "{found:?} at {x}, {y}, and not {wanted:?}"
            );
        }
    }

    #[track_caller]
    fn assert_is_covered_once(&self) {
        let wrong = self.0.iter().position(|pixel| pixel[0] != 1);
        assert_eq!(wrong.map(|n| (n, self.0[n][0])), None);
    }
}

/// Builds a graph that has these files beside it.
fn build(toml: &str, files: &[(&str, &str)]) -> Result<Shader, Error> {
    build_with(&BuildOptions::default(), toml, files)
}

fn build_with(options: &BuildOptions, toml: &str, files: &[(&str, &str)]) -> Result<Shader, Error> {
    let folder = TempDir::new().unwrap();
    for (name, text) in files.iter().chain(&[("graph.toml", toml), COUNT]) {
        fs::write(folder.path().join(name), text).unwrap();
    }
    Shader::open(&folder.path().join("graph.toml"), options)
}

#[track_caller]
fn work(toml: &str, files: &[(&str, &str)]) -> Work {
    let shader = build(toml, files).unwrap_or_else(|error| panic!("{error}"));
    work_of(&shader, SIDE)
}

fn work_of(shader: &Shader, side: u32) -> Work {
    let mut setup = Setup::new(shader);
    setup.read_colour().unwrap();
    setup.draw(&Frame::new(side, side)).unwrap()
}

/// Draws a graph at once, and checks that the lowest bands and the shortest slices give the same.
#[track_caller]
fn draw(toml: &str, files: &[(&str, &str)]) -> Picture {
    let work = work(toml, files);
    let whole = picture_of(&work);
    let (banded, _) = in_bands(&work, Slice::cycles(500), |_| {}).unwrap();
    assert!(banded == whole, "the bands differ from the whole picture");
    Picture(whole.into_iter().map(u32::to_le_bytes).collect())
}

fn picture_of(work: &Work) -> Vec<u32> {
    let slot = (work.slots.iter()).position(|slot| matches!(slot, Slot::Picture(_)));
    let outcome = pc::run(work).unwrap_or_else(|error| panic!("{error}"));
    outcome.slots[slot.unwrap()].clone().unwrap()
}

/// The picture, and the slices that it took. `between` gets the arena after each of those.
fn in_bands(
    work: &Work,
    slice: Slice,
    mut between: impl FnMut(&mut [u32]),
) -> Result<(Vec<u32>, usize), mugo_pipeline::Fault> {
    let Launch::Draw { width, height } = work.launch else {
        panic!("it draws nothing");
    };
    let graph = Graph::parse(&work.program).unwrap();
    let mut plan = vec![0; graph.load(&mut []).unwrap()];
    graph.load(&mut plan).unwrap();
    let plan = Plan::open(&plan).unwrap();
    let frame = mugo_pipeline::Frame::new(width, height).in_bands_of(0);
    let (mut arena, mut band) = (
        vec![0; plan.arena_words(frame)],
        vec![0; frame.band_pixels()],
    );
    let store = |slot: &Slot| match slot {
        Slot::Memory(memory) => memory.contents.to_vec(),
        _ => Vec::new(),
    };
    let stores: Vec<_> = work.slots.iter().map(store).collect();

    let (mut job, mut picture) = (plan.start(frame, &mut arena).unwrap(), Vec::new());
    for slices in 1.. {
        let colours = Binding::write(&mut band);
        let binding = |(slot, words)| match slot {
            &Slot::Picture(_) => colours,
            _ => Binding::read(Vec::as_slice(words)),
        };
        let bindings: Vec<_> = work.slots.iter().zip(&stores).map(binding).collect();
        let status = job.run(&plan, &mut arena, &bindings, slice)?;
        between(&mut arena);
        if !status.is_pending() {
            picture.extend(&band[..(width * job.tile().height) as usize]);
            band.fill(0);
        }
        if status == Status::Done {
            return Ok((picture, slices));
        }
    }
    unreachable!()
}
