//! A program file that parses reads the same when it has been written again, and one that verifies
//! survives as text. A graph that loads has one plan however that is made, and draws one picture
//! however it is sliced.
//!
//! The input is the file. Its length and checksum are put right here, and so are the checksums of
//! the files inside it.

use crate::Target;
use crate::assembler::survives_as_text;
use crc::{CRC_32_ISO_HDLC, Crc};
use mugo_host_tests::generate::Cases;
use mugo_isa::build::{self, Program};
use mugo_isa::text::{Options, assemble, disassemble};
use mugo_isa::{BindingKind, File, FormatError};
use mugo_pipeline::{Fault, Frame, Graph, Plan};
use mugo_vm::{Binding, Slice, Status};

/// The target.
pub const TARGET: Target = Target {
    name: "file",
    check,
    seeds,
};

static CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);
const PREAMBLE_BYTES: usize = 16;

// A valid graph may take any time. One that needs more than this is not compared.
const MAX_ARENA_WORDS: usize = 1 << 17;
const MAX_SLICES: usize = 500;

fn check(input: &[u8]) -> bool {
    let file = &resealed(input);
    if input != file {
        // The checks that `resealed` gets past.
        _ = File::parse(input);
    }
    if File::parse(file).is_err() {
        return false;
    }
    let programs = match (programs(file), disassemble(file)) {
        (Ok(programs), _) => programs,
        (Err(_), listing) => {
            assert!(listing.is_err() && !survives_as_text(file));
            return false;
        }
    };
    let written = build::write_file(&programs).expect("what was read can be written");
    assert_eq!(self::programs(&written), Ok(programs));
    survives_as_text(file) || check_graph(file).is_some()
}

fn programs(file: &[u8]) -> Result<Vec<Program>, FormatError> {
    let programs = File::parse(file)?.programs();
    programs.map(|program| Program::read(&program)).collect()
}

/// These bytes, with the length and the checksums that get them past the first checks.
pub(crate) fn resealed(bytes: &[u8]) -> Vec<u8> {
    let mut file = bytes.to_vec();
    if let Some(length) = file.get_mut(8..12) {
        length.copy_from_slice(&(bytes.len() as u32).to_le_bytes());
    }
    // From the back, since a file's checksum covers those of the files in it.
    let starts = bytes.array_windows().enumerate().rev();
    for (start, _) in starts.filter(|(_, magic)| *magic == b"MUGO") {
        let Some((preamble, rest)) = file[start..].split_first_chunk_mut::<PREAMBLE_BYTES>() else {
            continue;
        };
        let [_, _, length, checksum] = preamble.as_chunks_mut().0 else {
            unreachable!("a preamble has four words");
        };
        let length = (u32::from_le_bytes(*length) as usize).saturating_sub(PREAMBLE_BYTES);
        *checksum = CRC.checksum(&rest[..length.min(rest.len())]).to_le_bytes();
    }
    file
}

/// Gives something if the file is a graph whose pictures could be compared.
fn check_graph(file: &[u8]) -> Option<()> {
    let graph = Graph::parse(file).ok()?;
    let mut words = vec![0; graph.load(&mut []).ok()?];
    assert_eq!(graph.load(&mut words), Ok(words.len()));
    let first = file.len() % words.len();
    let mut tail = vec![u32::MAX; words.len() - first];
    let loaded = graph.load_part(first, &mut tail, &mut [u32::MAX; _], &mut || {});
    assert!(loaded == Ok(words.len()) && tail == words[first..]);

    let plan = Plan::open(&words).expect("a plan that was loaded opens");
    let stub = &programs(file).expect("a graph's stub decodes")[0];
    let expected = draw(&plan, stub, Slice::cycles(50_000))?;
    assert_eq!(draw(&plan, stub, Slice::cycles(3000))?, expected);
    expected.ok().map(drop)
}

/// The bands of a frame, unless it is too large or takes too long.
fn draw(plan: &Plan, stub: &Program, slice: Slice) -> Option<Result<Vec<u32>, Fault>> {
    let frame = Frame::new(6, 10).in_bands_of(0);
    let words = Some(plan.arena_words(frame)).filter(|&words| words <= MAX_ARENA_WORDS);
    let mut arena = vec![0; words?];
    let mut job = plan.start(frame, &mut arena).ok()?;
    job.set_fuel(40);

    let mut constants = vec![0; 64];
    for uniform in &stub.uniforms {
        let places = constants.iter_mut().skip(uniform.word.into());
        places.zip(&uniform.default).for_each(|(to, &it)| *to = it);
    }
    let (mut band, mut picture) = (vec![0; frame.band_pixels()], Vec::new());
    for _ in 0..MAX_SLICES {
        let pixels = Binding::write(&mut band);
        let bind = |binding: &build::Binding| match binding.kind {
            BindingKind::Export(_) => pixels,
            _ => Binding::read(&constants),
        };
        let bindings: Vec<_> = stub.bindings.iter().map(bind).collect();
        let status = match job.run(plan, &mut arena, &bindings, slice) {
            Ok(Status::Pending) => continue,
            Ok(status) => status,
            Err(fault) => return Some(Err(fault)),
        };
        picture.extend(&band);
        band.fill(0);
        if status == Status::Done {
            return Some(Ok(picture));
        }
    }
    None
}

/// The files of the repository's listings. Some of those are not for the default options.
pub(crate) fn assembled_examples() -> impl Iterator<Item = Vec<u8>> {
    crate::examples("vliw").into_iter().filter_map(|text| {
        let assembled = assemble(str::from_utf8(&text).ok()?, &Options::default());
        Some(assembled.ok()?.into_bytes())
    })
}

fn seeds() -> Vec<Vec<u8>> {
    let generated = (0..20).map(|seed| Cases::Small.with_seed(seed).file());
    let stored = crate::examples("mugo");
    generated
        .chain(assembled_examples())
        .chain(stored)
        .collect()
}
