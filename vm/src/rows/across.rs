//! Operations that read other lanes: derivatives and wave operations.

use super::lane::apply;
use super::{Operand, Values, Word, copy_lanes, has_lane, lanes, put};
use crate::num::ONE;
use crate::plan::{Output, Row, Uniform};
use mugo_isa::{Kind, Op};

/// `in_quads` says whether lanes are neighbours in a picture.
#[inline(never)]
pub(crate) fn across_lanes(
    values: &Values<'_>,
    op: Op,
    output: Output,
    [a, b]: &[Operand<'_>; 2],
    active: u64,
    in_quads: bool,
) {
    let is_active = |lane: usize| has_lane(active, lane);
    // The output may be an input, so results gather in the accumulator.
    let results = values.row(Row::ACCUMULATOR);
    let mut total = None;
    let kind = op.kind();
    if kind == Kind::Derivative {
        derive(results, a, op == Op::Ddy, if in_quads { active } else { 0 });
    }
    for lane in lanes(if kind == Kind::Derivative { 0 } else { active }) {
        let own = a.get(lane);
        let result = match kind {
            Kind::WaveReduce(fold) | Kind::WavePrefix(fold) => {
                let identity = match fold {
                    Op::Mul => ONE,
                    Op::MulLoInt => 1,
                    _ => 0,
                };
                let below = total;
                total = Some(below.map_or(own, |below| apply(fold, below, own)));
                below.unwrap_or(identity)
            }
            _ if op == Op::Shuffle => {
                let other = b.get(lane) as usize;
                if is_active(other) { a.get(other) } else { 0 }
            }
            _ if op == Op::First => *total.get_or_insert(own),
            _ => {
                let votes = own != 0 && (lane >= 32) == (op == Op::BallotHigh);
                *total.insert(total.unwrap_or(0) | u32::from(votes) << (lane % 32))
            }
        };
        put(results, lane, result);
    }
    match output {
        Output::Uniform(Uniform(index)) => put(values.uniforms, index.into(), total.unwrap_or(0)),
        Output::Row(row) | Output::Masked(row) => copy_lanes(values.row(row), results, active),
        Output::Test | Output::Discard => {}
    }
}

/// Gives both lanes of each pair of neighbours their difference, or 0 unless both are `known`.
#[inline(never)]
fn derive(results: &[Word], a: &Operand<'_>, is_down: bool, mut known: u64) {
    let (step, other) = if is_down { (2, 1) } else { (1, 2) };
    for quad in (0..results.len()).step_by(4) {
        for place in [0, other] {
            let (first, pair) = (quad + place, (1 | 1 << step) << place);
            let difference = match known as u32 & pair == pair {
                true => apply(Op::Sub, a.get(first + step), a.get(first)),
                false => 0,
            };
            put(results, first, difference);
            put(results, first + step, difference);
        }
        known >>= 4;
    }
}
