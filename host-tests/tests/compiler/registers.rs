//! `--max-gprs`: the limit holds, values are computed again where that is cheap, and only the rest
//! are spilled.

use crate::{accesses, bundles, compile, decoded, output, work};
use mugo_compiler::{Language, Options};
use mugo_host::pc;
use mugo_isa::build::Program;
use mugo_isa::{Op, Source, Space};

const VALUES: u32 = 24;
const THREADS: u32 = 20;

/// A shader that needs each of its values before a loop and again after it.
fn source(value: impl Fn(u32) -> String) -> String {
    let lets: String = (0..VALUES)
        .map(|n| format!("let v{n} = {};\n", value(n)))
        .collect();
    let uses: String = (0..VALUES)
        .map(|n| format!("h = (h ^ v{n}) * 31u;\n"))
        .collect();
    format!(
        "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size({THREADS})
        fn main(@builtin(local_invocation_index) thread: u32) {{
            let at = thread * {VALUES}u;
            let seed = data[at];
            {lets}
            var h = 1u;
            {uses}
            while h % 4u != 0u {{
                h = h / 3u;
                data[at + 1u] = h;
            }}
            {uses}
            data[at] = h;
        }}"
    )
}

/// Compiles that shader, and checks it against the same steps in Rust.
fn checked(source: &str, max_gprs: u8, value: impl Fn(&[u32], u32) -> u32) -> Program {
    let mut options = Options::default();
    options.max_gprs = max_gprs;
    let shader = compile(source, Language::Wgsl, &options);

    let hash = |n: u32| n.wrapping_mul(0x9e37_79b1).rotate_left(9);
    let mut data: Vec<_> = (0..THREADS * VALUES).map(hash).collect();
    let found = output(pc::run(&work(&shader, 1, &[("data", &data)])).unwrap());
    for own in data.chunks_mut(VALUES as usize) {
        let values: Vec<_> = (0..VALUES).map(|n| value(own, n)).collect();
        let uses = |h| (values.iter()).fold(h, |h: u32, value| (h ^ value).wrapping_mul(31));
        let mut h = uses(1);
        while h % 4 != 0 {
            h /= 3;
            own[1] = h;
        }
        own[0] = uses(h);
    }
    assert_eq!(found, data, "with {max_gprs} registers");
    decoded(&shader)
}

/// Each value is one addition away from the seed.
fn with_cheap_values(max_gprs: u8) -> Program {
    let source = source(|n| format!("seed + {}u", 1000 + n));
    checked(&source, max_gprs, |own, n| own[0].wrapping_add(1000 + n))
}

/// Each value comes from memory that the loop writes, so it cannot be had again.
fn with_loaded_values(max_gprs: u8) -> Program {
    let source = source(|n| format!("data[at + {n}u]"));
    checked(&source, max_gprs, |own, n| own[n as usize])
}

/// One more than the highest register that the code reads, below `T0` to `T3`.
fn registers(program: &Program) -> u8 {
    let alu = bundles(program).flatten().flat_map(|op| op.sources());
    let memory = accesses(program).flat_map(|access| access.sources());
    let numbers = alu.chain(memory).map(|operand| match operand.source {
        Source::Register(channel) => channel.register().number() + 1,
        _ => 0,
    });
    numbers.filter(|&n| n <= Options::MAX_GPRS).max().unwrap()
}

fn spills(program: &Program) -> usize {
    let stores = accesses(program).filter(|access| access.op == Op::Store);
    stores.filter(|store| store.space == Space::Scratch).count()
}

#[test]
fn with_no_limit_all_values_stay_in_registers() {
    let program = with_loaded_values(Options::MAX_GPRS);
    assert!(u32::from(registers(&program)) >= VALUES / 4);
    assert_eq!(spills(&program), 0);
}

#[test]
fn cheap_values_are_computed_again_and_none_is_spilled() {
    for max_gprs in [2, 3, 4] {
        let program = with_cheap_values(max_gprs);
        assert!(registers(&program) <= max_gprs);
        assert_eq!(spills(&program), 0, "with {max_gprs} registers");
        assert_eq!(program.header.scratch_bytes, 0);
    }
}

#[test]
fn other_values_are_spilled_and_fewer_of_them_as_the_limit_rises() {
    let scratch = [2, 4, 6].map(|max_gprs| {
        let program = with_loaded_values(max_gprs);
        assert!(registers(&program) <= max_gprs);
        assert!(spills(&program) > 0);
        program.header.scratch_bytes
    });
    assert!(scratch.is_sorted_by(|a, b| a > b), "{scratch:?}");
}
