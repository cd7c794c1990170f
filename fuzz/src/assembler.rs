//! Any text is refused with an error that points into it, or gives a file that has a listing. If
//! the verifier accepts that file, its listing assembles to the same bytes.
//!
//! The input is the text. A last byte that is not ASCII chooses the options.

use crate::Target;
use mugo_host_tests::Case;
use mugo_host_tests::generate::Cases;
use mugo_isa::text::{Error, Options, assemble, disassemble};
use mugo_isa::{File, Width};

/// The target.
pub const TARGET: Target = Target {
    name: "assembler",
    check,
    seeds,
};

fn check(input: &[u8]) -> bool {
    let (mut text, mut options) = (input, Options::default());
    if let Some((&last @ 0x80.., rest)) = input.split_last() {
        options.width = [None, Some(Width::Vliw4), Some(Width::Vliw5)][usize::from(last) % 3];
        options.lanes = Some(last & 0x7c).filter(|&lanes| lanes > 0);
        text = rest;
    }
    let text = &*String::from_utf8_lossy(text);
    let assembled = assemble(text, &options).inspect_err(|error| assert_points_into(text, error));
    let Ok(assembled) = assembled else {
        return false;
    };
    for warning in assembled.warnings() {
        assert_points_into(text, warning);
    }
    let file = File::parse(assembled.bytes()).expect("the assembler's file parses");
    for (index, program) in file.programs().enumerate() {
        for instruction in program.instructions() {
            let (offset, _) = instruction.expect("the assembler's code decodes");
            let span = assembled.span_of(index, offset).unwrap_or_default();
            assert!(text.get(span).is_some(), "the source of offset {offset}");
        }
    }
    disassemble(assembled.bytes()).expect("the assembler's file has a listing");
    survives_as_text(assembled.bytes())
}

fn assert_points_into(text: &str, error: &Error) {
    assert!(text.get(error.span.clone()).is_some(), "{error:?}");
    assert!(error.line >= 1 && error.column >= 1, "{error:?}");
    assert!((1..400).contains(&error.message.len()), "{error:?}");
}

/// Checks the round trip of a file if all its programs verify, and returns whether they do.
pub(crate) fn survives_as_text(file: &[u8]) -> bool {
    let mut programs = File::parse(file).expect("the file parses").programs();
    if !programs.all(|program| mugo_vm::Program::from(program).verify().is_ok()) {
        return false;
    }
    let listing = disassemble(file).expect("a file that verifies has a listing");
    match assemble(&listing, &Options::default()) {
        Ok(again) => assert!(again.bytes() == file, "other bytes come of\n{listing}"),
        Err(error) => panic!("{error}\nin\n{listing}"),
    }
    true
}

fn seeds() -> Vec<Vec<u8>> {
    let operations = (crate::rows::TARGET.seeds)().into_iter();
    let operations = operations.filter_map(|seed| crate::rows::case(&seed));
    let generated = (0..10).map(|seed| Cases::Small.with_seed(seed));
    let listing = |case: Case| disassemble(&case.file()).expect("a listing").into();
    let listings = operations.chain(generated).map(listing);
    listings.chain(crate::examples("vliw")).collect()
}
