//! Files that no tool would write, but that the verifier accepts, have an exact listing too.

use crc::{CRC_32_ISO_HDLC, Crc};
use fastrand::Rng;
use mugo_host_tests::generate::Cases;
use mugo_host_tests::seeded;
use mugo_isa::text::{Options, assemble, disassemble};
use proptest::prelude::*;
use std::cell::Cell;

const PREAMBLE_BYTES: usize = 16;

/// Changes a few bytes, as often among the declarations as in the code, and mends the checksum.
fn mutate(mut file: Vec<u8>, rng: &mut Rng) -> Vec<u8> {
    for _ in 0..rng.u8(1..4) {
        let end = if rng.bool() {
            file.len()
        } else {
            file.len().min(160)
        };
        let byte = &mut file[rng.usize(PREAMBLE_BYTES..end)];
        *byte = [*byte ^ 1 << rng.u8(..8), rng.u8(..4), rng.u8(..)][rng.usize(..3)];
    }
    let checksum = Crc::<u32>::new(&CRC_32_ISO_HDLC).checksum(&file[PREAMBLE_BYTES..]);
    file[PREAMBLE_BYTES - 4..PREAMBLE_BYTES].copy_from_slice(&checksum.to_le_bytes());
    file
}

#[test]
fn a_mutant_that_verifies_assembles_back_to_its_bytes() {
    let verified = Cell::new(0);
    seeded::check(
        100,
        (Cases::Small, any::<u64>()).no_shrink(),
        |(case, seed)| {
            let mut rng = Rng::with_seed(seed);
            for _ in 0..20 {
                let file = mutate(case.file(), &mut rng);
                let listing = disassemble(&file);
                if !mugo_vm::Program::parse(&file).is_ok_and(|program| program.verify().is_ok()) {
                    continue;
                }
                verified.set(verified.get() + 1);
                let listing = listing.map_err(|error| error.to_string())?;
                match assemble(&listing, &Options::default()) {
                    Ok(again) if again.bytes() == file => {}
                    Ok(_) => return Err(format!("other bytes came from:\n{listing}")),
                    Err(error) => return Err(format!("{error}\nin:\n{listing}")),
                }
            }
            Ok(())
        },
    );
    assert!(
        verified.get() >= 100,
        "only {} mutants verify",
        verified.get()
    );
}
