//! Finds out how often a loop runs, by running the part of it that counts.

use super::simplify::evaluate;
use crate::ir::{End, Loop, Opcode, Shader, Stmt, Value};
use smallvec::SmallVec;

/// A condition that takes more values than this to compute is not a counter's.
const COUNTING_VALUES: usize = 12;

/// An upper bound on the loop's passes, known from constants alone.
pub(super) struct Trips {
    /// How often it goes back to its top.
    pub count: usize,
    /// The values that count.
    pub counters: Vec<Value>,
}

/// Looks for an exit directly in the body that every lane takes within `limit` passes.
pub(super) fn bound(shader: &Shader, repeat: &Loop, limit: usize) -> Option<Trips> {
    let End::Yield(next) = &repeat.body.end else {
        return Some(Trips {
            count: 0,
            counters: Vec::new(),
        });
    };
    repeat.body.stmts.iter().find_map(|stmt| {
        let Stmt::If(exit) = stmt else { return None };
        let breaks_if = exit.arms.iter().position(|arm| !arm.end.yields())? == 0;
        let mut counter = Counter {
            shader,
            repeat,
            values: Vec::new(),
            params: Vec::new(),
        };
        let condition = counter.include(exit.condition, 0)?;
        // Including a parameter's next value may bring in more parameters.
        let mut feeds = Vec::new();
        while let Some(&(place, param)) = counter.params.get(feeds.len()) {
            feeds.push((place, counter.include(next[param], 0)?));
        }
        let mut bits: Vec<u32> = counter.values.iter().map(|slot| slot.start).collect();
        for count in 0..=limit {
            for (place, slot) in counter.values.iter().enumerate() {
                if !slot.args.is_empty() {
                    let args: SmallVec<[u32; 4]> = slot.args.iter().map(|&arg| bits[arg]).collect();
                    bits[place] = evaluate(shader[slot.value].opcode, &args)?;
                }
            }
            if (bits[condition] != 0) == breaks_if {
                let counters = counter.values.iter().map(|slot| slot.value).collect();
                return Some(Trips { count, counters });
            }
            let fed: SmallVec<[_; 4]> = feeds.iter().map(|&(to, from)| (to, bits[from])).collect();
            fed.into_iter().for_each(|(to, value)| bits[to] = value);
        }
        None
    })
}

/// The values that a condition depends on, each after its arguments.
struct Counter<'a> {
    shader: &'a Shader,
    repeat: &'a Loop,
    values: Vec<Slot>,
    /// For each parameter among them, its place there and in the loop.
    params: Vec<(usize, usize)>,
}

struct Slot {
    value: Value,
    /// The bits of a constant, or of a parameter in the first pass.
    start: u32,
    args: Vec<usize>,
}

impl Counter<'_> {
    fn include(&mut self, value: Value, depth: usize) -> Option<usize> {
        if let Some(place) = self.values.iter().position(|slot| slot.value == value) {
            return Some(place);
        }
        let inst = &self.shader[value];
        let (mut start, mut args) = (0, Vec::new());
        match inst.opcode {
            _ if depth + self.values.len() > COUNTING_VALUES => return None,
            Opcode::Constant(bits) => start = bits,
            Opcode::Phi => {
                let param = self
                    .repeat
                    .params
                    .iter()
                    .position(|&param| param == value)?;
                start = self.shader.bits(self.repeat.inits[param])?;
                self.params.push((self.values.len(), param));
            }
            opcode if opcode.is_arithmetic() => {
                for &arg in &inst.args {
                    args.push(self.include(arg, depth + 1)?);
                }
            }
            _ => return None,
        }
        self.values.push(Slot { value, start, args });
        Some(self.values.len() - 1)
    }
}
