//! Splitting a clause changes nothing that it computes.

use crate::{Run, assert_lanes};
use fastrand::Rng;
use mugo_host_tests::seeded;

#[test]
fn results_and_temporaries_outlive_the_limit_on_a_clause() {
    let step = "x: ADD_INT ____, PV.x, T0.y\nt: ADD_INT ____, PS, 1\n";
    let code = format!(
        "x: MOV ____, 0\ny: MOV T0.y, R0.x\nt: MOV ____, 0\n{}x: ADD_INT R2.x, PV.x, PS",
        step.repeat(200)
    );
    assert_lanes(&code, "200 400 600 800");
}

/// A random clause of at most 128 operations, as it is and with lines and operands that force
/// splits. `A0.x` is 1 throughout, so `R2[A0.x]` is `R3`.
fn twins(rng: &mut Rng) -> [String; 2] {
    let start = ".lanes 4\n.indexed R2..R5\n.lds 4\n.live_in R0\n.live_out R2, R3, R4, R5, R127\nMOVA_INT ____, 1\n";
    let mut texts = [start.to_owned(), start.to_owned()];
    let mut previous: Vec<String> = Vec::new();
    for number in 0..24 {
        let mut lines = [Vec::new(), Vec::new()];
        let (mut results, mut has_test) = (Vec::new(), false);
        for slot in ['x', 'y', 'z', 'w', 't'] {
            if rng.u8(..4) == 0 && slot != 't' {
                let splitters = [
                    "GROUP_BARRIER",
                    "LDS_WRITE ____, 0, T0.x",
                    "LDS_ADD ____, 0, 1 (p)",
                    "NOP",
                ];
                lines[1].push(format!("{slot}: {}", rng.choice(splitters).unwrap()));
                continue;
            }
            // Slot t keeps to registers of its own, so that no channel is written twice.
            let (letter, register, temporary) = match slot {
                't' => (rng.choice(['x', 'y', 'z', 'w']).unwrap(), 5, 2),
                _ => (slot, rng.u8(3..5), rng.u8(..2)),
            };
            let mut operands = vec![match rng.u8(..3) {
                0 => ["____".to_owned(), "____".to_owned()],
                1 => [0, 1].map(|_| format!("T{temporary}.{letter}")),
                _ => register_twins(rng, register, letter),
            }];
            for _ in 0..2 {
                let (letter, register) = (rng.choice(['x', 'y', 'z', 'w']).unwrap(), rng.u8(3..6));
                let plain = match rng.u8(..6) {
                    0 | 1 if !previous.is_empty() => rng.choice(&previous).unwrap().clone(),
                    0..=2 => format!("T{}.{letter}", rng.u8(..3)),
                    3 => rng
                        .choice(["R0.x", "1", "77", "0x12345"])
                        .unwrap()
                        .to_owned(),
                    _ => {
                        operands.push(register_twins(rng, register, letter));
                        continue;
                    }
                };
                operands.push([plain.clone(), plain]);
            }
            let (op, flag) = match rng.u8(..8) {
                0 if !std::mem::replace(&mut has_test, true) => ("PREDGT_INT", "UPDATE_PRED"),
                1 => ("ADD_INT", "(p)"),
                2 => ("SUB_INT", "(!p)"),
                3 => ("XOR_INT", ""),
                _ => ("ADD_INT", ""),
            };
            for (twin, lines) in lines.iter_mut().enumerate() {
                let operands: Vec<_> = operands.iter().map(|pair| pair[twin].as_str()).collect();
                lines.push(format!("{slot}: {op} {} {flag}", operands.join(", ")));
            }
            results.push(if slot == 't' {
                "PS".into()
            } else {
                format!("PV.{slot}")
            });
        }
        for (text, lines) in texts.iter_mut().zip(lines) {
            *text += &format!("{number} {}\n", lines.join("\n"));
        }
        previous = results;
    }
    texts.map(|text| text + "STORE fc0[R0.x], R3 STRIDE(48)\nSTORE fc0[R0.x], R4 STRIDE(48) OFFSET(16)\nSTORE fc0[R0.x], R5 STRIDE(48) OFFSET(32)")
}

fn register_twins(rng: &mut Rng, register: u8, letter: char) -> [String; 2] {
    let plain = format!("R{register}.{letter}");
    let other = if rng.u8(..6) == 0 {
        format!("R{}[A0.x].{letter}", register - 1)
    } else {
        plain.clone()
    };
    [plain, other]
}

#[test]
fn a_split_clause_computes_what_its_whole_twin_does() {
    seeded::check(100, proptest::num::u64::ANY, |seed| {
        let texts = twins(&mut Rng::with_seed(seed));
        let [whole, split] = texts
            .each_ref()
            .map(|text| Run::new(text).bind("fc0", &"0 ".repeat(48)).go());
        assert!(whole.0.program.code.len() == 4 && split.0.program.code.len() > 10);
        if whole.1 == split.1 {
            Ok(())
        } else {
            Err(texts[1].clone())
        }
    });
}
