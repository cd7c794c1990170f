//! Operands, and the lines of ALU and scalar clauses.

use super::Printer;
use crate::text::names::{self, Family};
use crate::{AluOp, Channel, ChannelSet, Component, Dest, Op, Operand, Scale, Slot, Source, When};
use alloc::string::{String, ToString};
use alloc::{format, vec::Vec};

/// What AMD's forms of operand refer to, in an ALU clause.
#[derive(Default)]
pub struct Context {
    /// A binding and the vectors of it, for each `KCn`.
    windows: Vec<(u8, core::ops::Range<u16>)>,
    /// The channels that hold a local write.
    local: ChannelSet,
    /// The bundle's literals so far.
    pool: Vec<u32>,
}

/// A float in the fewest digits that give its bits, or in the words of AMD's C library.
fn float(bits: u32) -> String {
    let value = f32::from_bits(bits);
    let sign = if value.is_sign_negative() { "-" } else { "" };
    match value {
        _ if value.is_nan() => format!("{sign}1.#QNANf"),
        _ if value.is_infinite() => format!("{sign}1.#INFf"),
        _ => format!("{value:?}f"),
    }
}

fn literal(bits: u32, negated: bool, pool: Option<&mut Vec<u32>>) -> String {
    // A minus before an integer would be part of it, and no modifier.
    match Source::INLINE.iter().position(|&inline| inline == bits) {
        Some(index) if index < 3 || !negated => {
            return ["0.0f", "1.0f", "0.5", "1", "-1"][index].into();
        }
        _ => {}
    }
    let text = format!("(0x{bits:08X}, {})", float(bits));
    let Some(pool) = pool.filter(|_| !Source::INLINE.contains(&bits)) else {
        return text;
    };
    let place = pool
        .iter()
        .position(|&held| held == bits)
        .unwrap_or_else(|| {
            pool.push(bits);
            pool.len() - 1
        });
    format!("{text}.{}", Component::from_index(place).letter())
}

fn temporary(channel: Channel) -> Option<String> {
    let number = names::temporary_number(channel.register())?;
    Some(format!("T{number}.{}", channel.component().letter()))
}

impl Printer<'_> {
    /// An operand. Outside ALU clauses there is no context.
    pub(super) fn operand(&mut self, operand: Operand, context: Option<&mut Context>) -> String {
        let previous = self.counter.wrapping_sub(1);
        let text = match operand.source {
            Source::Register(channel) => {
                let is_local = context.is_some_and(|context| context.local.contains(channel));
                temporary(channel)
                    .filter(|_| is_local)
                    .unwrap_or_else(|| channel.to_string())
            }
            Source::Previous(Slot::T) => format!("PS{previous}"),
            Source::Previous(slot) => format!("PV{previous}.{}", slot.letter()),
            Source::Scalar(number) => format!("S{number}"),
            Source::Constant { binding, word } => self.constant(binding, word, context),
            // Between bars the parser takes a minus as the modifier's, so -1 needs its long form.
            Source::Literal(bits) => {
                let negated = operand.neg || (operand.abs && bits == u32::MAX);
                literal(bits, negated, context.map(|context| &mut context.pool))
            }
            Source::Id(id) => {
                let mut vectors = names::VECTOR_IDS.iter();
                let axis = vectors.find_map(|(name, ids)| {
                    Some((name, ids.iter().position(|&other| other == id)?))
                });
                match axis {
                    Some((name, axis)) => {
                        format!("{name}.{}", Component::from_index(axis).letter())
                    }
                    None => names::name_of(&names::SCALAR_IDS, id).into(),
                }
            }
        };
        let (sign, bar) = (
            if operand.neg { "-" } else { "" },
            if operand.abs { "|" } else { "" },
        );
        format!("{sign}{bar}{text}{bar}")
    }

    pub(super) fn constant(
        &mut self,
        binding: u8,
        word: u16,
        context: Option<&mut Context>,
    ) -> String {
        let (vector, letter) = (word / 4, Component::from_index(word.into()).letter());
        let name = self.mention(binding);
        let windows = context.map_or(&[][..], |context| &context.windows);
        match windows
            .iter()
            .position(|(seen, range)| *seen == binding && range.contains(&vector))
        {
            Some(cache) => format!("KC{cache}[{}].{letter}", vector - windows[cache].1.start),
            None => format!("{name}[{vector}].{letter}"),
        }
    }

    /// Up to four windows on the constants that a clause reads.
    fn windows(&self, bundles: &[Vec<AluOp>]) -> Vec<(u8, core::ops::Range<u16>)> {
        let mut windows: Vec<(u8, core::ops::Range<u16>)> = Vec::new();
        for operand in bundles.iter().flatten().flat_map(AluOp::sources) {
            let Source::Constant { binding, word } = operand.source else {
                continue;
            };
            let start = word / 4 / 16 * 16;
            let same = |window: &&mut (u8, core::ops::Range<u16>)| {
                window.0 == binding && (window.1.start..window.1.start + 32).contains(&start)
            };
            if let Some((_, range)) = windows.iter_mut().find(same) {
                range.end = range.end.max(start + 16);
            } else if windows.len() < 4
                && matches!(self.numbered(binding), Some((Family::Constants, _)))
            {
                windows.push((binding, start..start + 16));
            }
        }
        windows
    }

    /// The lines of an ALU clause, its `KCACHE` flags, and how many 64-bit words AMD's hardware
    /// would take for it.
    pub(super) fn alu_clause(&mut self, bundles: &[Vec<AluOp>]) -> (Vec<String>, String, usize) {
        let mut context = Context {
            windows: self.windows(bundles),
            ..Context::default()
        };
        let (mut lines, mut words) = (Vec::new(), 0);
        for bundle in bundles {
            for (index, op) in bundle.iter().enumerate() {
                let number = if index == 0 {
                    self.counter.to_string()
                } else {
                    String::new()
                };
                let text = self.operation(op, Some(&mut context));
                lines.push(format!("{number:>7}  {}: {text}", op.slot.letter()));
            }
            for op in bundle {
                match op.dest {
                    Dest::Local(channel) => context.local.insert(channel),
                    Dest::Register(channel) => context.local.remove(channel),
                    _ => {}
                }
            }
            words += bundle.len() + context.pool.len().div_ceil(2);
            context.pool.clear();
            self.counter += 1;
        }
        let flags = context
            .windows
            .iter()
            .enumerate()
            .map(|(cache, (binding, range))| {
                let name = self.mention(*binding);
                format!(" KCACHE{cache}({name}:{}-{})", range.start, range.end - 1)
            });
        (lines, flags.collect(), words)
    }

    /// A line from the operation's name on.
    pub(super) fn operation(&mut self, op: &AluOp, mut context: Option<&mut Context>) -> String {
        let scale = match op.scale {
            Scale::None => "",
            Scale::Times2 => "*2",
            Scale::Times4 => "*4",
            Scale::Half => "/2",
        };
        let (dest, local) = match op.dest {
            Dest::None if op.op == Op::Mova => ("A0.x".into(), false),
            Dest::None => ("____".into(), false),
            Dest::Register(channel) => (channel.to_string(), false),
            Dest::Local(channel) => {
                temporary(channel).map_or((channel.to_string(), true), |name| (name, false))
            }
            Dest::Scalar(number) => (format!("S{number}"), false),
        };
        let mut text = format!("{:<11} {dest}", format!("{}{scale}", op.op));
        for &operand in op.sources() {
            let operand = self.operand(operand, context.as_deref_mut());
            text += if operand.starts_with('-') {
                ", "
            } else {
                ",  "
            };
            text += &operand;
        }
        let flags = [
            (op.when == When::Set, " (p)"),
            (op.when == When::Clear, " (!p)"),
            (op.clamp, " CLAMP"),
            (op.update_test, " UPDATE_EXEC_MASK"),
            (op.update_predicate, " UPDATE_PRED"),
            (local, " LOCAL"),
        ];
        text += "     ";
        text.extend(flags.iter().filter(|flag| flag.0).map(|flag| flag.1));
        text
    }
}
