//! Runs a compiled random shader on the lane array, and compares what it leaves.

use super::interface::{self, Inputs, Outputs, THREADS, WIDTH};
use super::tree::{Scalar, Stage};
use mugo_host::{Contents, Launch, Memory, Shader, Slot, Work, pc};
use mugo_isa::{BindingKind, Format};

pub fn run(shader: &Shader, stage: Stage, inputs: &Inputs) -> Result<Outputs, mugo_host::Error> {
    let (launch, pixels) = match stage {
        Stage::Compute(size) => (Launch::Dispatch([(THREADS / size) as u32, 1, 1]), 0),
        Stage::Fragment => {
            let (width, height) = (WIDTH as u32, (THREADS / WIDTH) as u32);
            (Launch::Draw { width, height }, THREADS)
        }
    };
    let mut outputs = Outputs {
        cells: vec![0; THREADS * interface::cell().words()],
        colours: vec![0; 4 * pixels],
        total: 0,
    };
    let program = shader.program();
    let bindings = || program.bindings().map(|b| (b.kind(), b.number()));
    let input = |words: &[u32]| Memory::input(Contents::Words(words.into())).into();
    let output = |words| Memory::output(Contents::Zeros(words)).into();

    let mut work = Work::new(shader.bytes(), launch);
    work.slots = bindings()
        .map(|binding| match binding {
            (BindingKind::Export(_), _) => Slot::Picture(Format::Rgba32),
            (BindingKind::Constants { .. }, _) => input(&inputs.uniforms),
            (_, 1) => input(&inputs.records),
            (_, 2) => output(outputs.cells.len()),
            _ => output(1),
        })
        .collect();
    for (binding, words) in bindings().zip(pc::run(&work)?.slots) {
        match (binding, words) {
            (_, None) => {}
            ((BindingKind::Export(_), _), Some(words)) => outputs.colours = words,
            ((_, 2), Some(words)) => outputs.cells = words,
            (_, Some(words)) => outputs.total = words[0],
        }
    }
    Ok(outputs)
}

/// Describes the first difference. Any NaN may stand for another.
pub fn compare(expected: &Outputs, found: &Outputs, inputs: &Inputs) -> Result<(), String> {
    let cell = interface::cell().parts();
    let cell = cell.iter().enumerate().flat_map(|(member, ty)| {
        let scalars = ty.scalars().into_iter().enumerate();
        scalars.map(move |(n, scalar)| (format!("word {n} of cells[thread].m{member}"), scalar))
    });
    let colour = (0..4).map(|n| (format!("colour[{n}]"), Scalar::Float));
    let parts: [(Vec<_>, _, _); 2] = [
        (cell.collect(), &expected.cells, &found.cells),
        (colour.collect(), &expected.colours, &found.colours),
    ];
    for (words, expected, found) in parts {
        for (n, (&expected, &found)) in expected.iter().zip(found).enumerate() {
            let (thread, (name, scalar)) = (n / words.len(), &words[n % words.len()]);
            let is_nan = |bits| *scalar == Scalar::Float && f32::from_bits(bits).is_nan();
            if expected != found && !(is_nan(expected) && is_nan(found)) {
                let size = inputs.uniforms.len();
                return Err(format!(
                    "in thread {thread}, {name} is {} ({found:#x}), and should be {} ({expected:#x})\n\
                     u is {}\ninputs[thread] is {}",
                    show(*scalar, found),
                    show(*scalar, expected),
                    record(&inputs.uniforms),
                    record(&inputs.records[thread * size..][..size]),
                ));
            }
        }
    }
    match (expected.total, found.total) {
        (expected, found) if expected == found => Ok(()),
        (expected, found) => Err(format!("total is {found}, and should be {expected}")),
    }
}

fn show(scalar: Scalar, bits: u32) -> String {
    match scalar {
        Scalar::Float => format!("{:?}", f32::from_bits(bits)),
        Scalar::Int => bits.cast_signed().to_string(),
        _ => bits.to_string(),
    }
}

fn record(words: &[u32]) -> String {
    let scalars = interface::record().scalars().into_iter().zip(words);
    let words: Vec<_> = scalars.map(|(scalar, &bits)| show(scalar, bits)).collect();
    let members: Vec<_> = words.chunks(4).map(|member| member.join(", ")).collect();
    format!("({})", members.join("), ("))
}
