//! Listings give their known bits, and text stands for any program exactly.

use mugo_host_tests::generate::Cases;
use mugo_host_tests::vm::{self, Schedule};
use mugo_host_tests::{Case, known, model, seeded, write};
use mugo_isa::text::{self, Options};

#[test]
fn each_known_listing_gives_its_bits_on_the_model_and_the_pc() {
    let listings = known::listings();
    assert!(listings.len() >= 25);
    for known in listings {
        let case = &known.case;
        known.assert_gave("the model", model::run(case));
        known.assert_gave("the portable rows", vm::run(case, Schedule::PORTABLE));
        known.assert_gave("the tuned rows", vm::run(case, Schedule::PLAIN));
    }
}

fn round_trip(case: Case) -> Result<(), String> {
    let file = case.file();
    let listing = text::disassemble(&file).map_err(|error| error.to_string())?;
    let again = text::assemble(&listing, &Options::default()).map_err(|error| error.to_string())?;
    if again.bytes() == file {
        return Ok(());
    }
    Err(format!(
        "{:?}\ncame back as\n{:?}",
        case.program,
        write::read(again.bytes())
    ))
}

#[test]
fn disassembling_and_assembling_gives_the_same_bytes() {
    seeded::check(200, Cases::Small, round_trip);
    seeded::check(40, Cases::Large, round_trip);
}

#[test]
#[ignore = "takes minutes; for release checks"]
fn disassembling_and_assembling_many_more_programs_gives_the_same_bytes() {
    seeded::check(5000, Cases::Large, round_trip);
}
