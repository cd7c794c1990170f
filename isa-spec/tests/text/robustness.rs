//! No text makes the assembler panic, hang or overflow its stack.

use crate::{AMD, BY_HAND};
use mugo_isa::text::{Options, assemble, disassemble};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

/// Either outcome is allowed, but an error must point into the text, and a file must have a listing.
fn check(source: &str) {
    match assemble(source, &Options::default()) {
        Ok(assembled) => _ = disassemble(assembled.bytes()).unwrap(),
        Err(error) => {
            assert!(source.get(error.span.clone()).is_some(), "{error:?}");
            assert!(
                error.line >= 1 && error.column >= 1 && error.message.len() < 400,
                "{error:?}"
            );
        }
    }
}

/// Words, numbers and single signs.
fn tokens(text: &'static str) -> Vec<&'static str> {
    let in_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let chunks = text
        .as_bytes()
        .chunk_by(|&a, &b| (in_word(a) && in_word(b)) || (a == b' ' && b == b' '));
    chunks
        .map(|chunk| std::str::from_utf8(chunk).unwrap())
        .collect()
}

fn token() -> impl Strategy<Value = String> {
    let extremes = [
        "4294967295",
        "65535",
        "16383",
        "255",
        "128",
        "R127",
        "X30",
        "T127",
        "[...]",
        "\u{a0}",
        "é",
        "\\",
    ];
    prop_oneof![
        6 => select([tokens(AMD), tokens(BY_HAND)].concat()).prop_map(String::from),
        2 => select(extremes.to_vec()).prop_map(String::from),
        1 => any::<char>().prop_map(String::from),
    ]
}

proptest! {
    #![proptest_config(Config {
        cases: std::env::var("MUGO_CASES").map_or(1500, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn arbitrary_text_is_assembled_or_refused(tokens in prop::collection::vec(token(), 0..30)) {
        check(&tokens.concat());
    }

    #[test]
    fn listings_with_other_tokens_are_assembled_or_refused(
        listing in select(vec![AMD, BY_HAND]),
        edits in prop::collection::vec((any::<Index>(), prop::option::of(token())), 1..3),
    ) {
        let mut text = tokens(listing);
        for (place, token) in &edits {
            *place.get_mut(&mut text) = token.as_deref().unwrap_or("");
        }
        check(&text.concat());
    }

    #[test]
    fn shuffled_and_cut_listings_are_assembled_or_refused(
        listing in select(vec![AMD, BY_HAND]),
        copies in prop::collection::vec(any::<(Index, Index)>(), 0..3),
        cut in any::<Index>(),
        ending in select(vec!["", "\n[...]", "\nEND"]),
    ) {
        let mut lines: Vec<_> = listing.lines().collect();
        for (from, to) in copies {
            *to.get_mut(&mut lines) = *from.get(&lines);
        }
        check(&(lines[..=cut.index(lines.len())].join("\n") + ending));
    }
}

#[test]
fn a_paste_assembles_wherever_it_is_cut() {
    let lines: Vec<_> = AMD.lines().collect();
    // After the call, the subroutine would be missing.
    let call = lines
        .iter()
        .position(|line| line.contains("CALL_CNT"))
        .unwrap();
    for end in 5..=call {
        crate::bytes(&format!("{}\n[...]", lines[..end].join("\n")));
    }
}

/// Work that grew with the square of these sizes would not end, nor would recursion survive them.
#[test]
fn long_runs_of_anything_are_assembled_or_refused() {
    for piece in [
        "(",
        "[",
        "-",
        "|",
        "a",
        "1",
        ".",
        ":",
        " ",
        ",",
        "\"",
        "a ",
        "[1]",
        "\n",
        ";\n",
        "POP (0)\n",
    ] {
        for start in ["", "MOV R0.x, ", "LDS_ADD_RET ", "MOV R0.x, CB0"] {
            check(&format!("{start}{}", piece.repeat(50_000)));
        }
    }
    let names: String = (0..20_000)
        .map(|n| format!(".const n{n} = {n}\n@l{n}: MOV R0.x, n{n}, CLAMP\n"))
        .collect();
    crate::bytes(&names);
    crate::bytes(&"x: ADD T0.x, T0.x, R1[A0.x].x\n".repeat(20_000));
}
