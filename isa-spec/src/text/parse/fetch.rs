//! AMD's fetches, which stand in `TEX` and `VTX` clauses.

use super::Parser;
use super::flags::{Flag, HINTS};
use super::memory::in_texels;
use crate::text::error::{Result, Span, quote};
use crate::text::listing::Line;
use crate::text::names::{Family, GLOBAL_MEMORY};
use crate::text::scan::Word;
use crate::{Access, AluOp, Component, Dest, Op, Operand, Select, Slot, Space};
use alloc::format;

/// For suggestions.
pub const NAMES: &[&str] = &[
    "VFETCH",
    "LD",
    "SAMPLE_L",
    "SAMPLE_LZ",
    "GET_GRADIENTS_H",
    "GET_GRADIENTS_V",
    "GET_TEXTURE_RESINFO",
    "RD_SCRATCH",
];

const VERTEX_FLAGS: &[&str] = &[
    "OFFSET(",
    "STRIDE(",
    "FORMAT(",
    "DATA_FORMAT(",
    "FORMAT_COMP(",
    "NUM_FORMAT(",
    "MEGA(",
    "MINI(",
    "FETCH_TYPE(",
    "SRF_MODE(",
    "USE_CONST_FIELDS",
    "CONST_BUF_NO_STRIDE",
];
const TEXTURE_FLAGS: &[&str] = &[
    "UNNORM(",
    "DENORM(",
    "XOFFSET(",
    "YOFFSET(",
    "ZOFFSET(",
    "LOD(",
    "LOD_BIAS(",
];

/// What a `FORMAT` flag asks for.
#[derive(Clone, Copy)]
struct Layout {
    bits: u16,
    components: u16,
}

fn layout(flag: &Flag<'_>) -> Result<Layout> {
    let name = flag.text().to_ascii_uppercase();
    let name = name.strip_prefix("FMT_").unwrap_or(&name);
    let (bits, components) = match (name.strip_suffix("_FLOAT"), name) {
        (Some("32"), _) | (_, "32") => (32, 1),
        (Some("32_32"), _) | (_, "32_32") => (32, 2),
        (Some("32_32_32"), _) | (_, "32_32_32") => (32, 3),
        (Some("32_32_32_32"), _) | (_, "32_32_32_32") => (32, 4),
        (_, "16") => (16, 1),
        (_, "8") => (8, 1),
        _ => {
            let fault = flag
                .word
                .span
                .fault(format!("the format {} is not supported", quote(name)));
            return Err(
                fault.help("fetch whole words, then use the UNPACK operations or F16_TO_F32")
            );
        }
    };
    Ok(Layout { bits, components })
}

/// Gives the components that a result lacks their defaults: 0, and 1.0 for w.
fn fill(access: &mut Access, components: usize) {
    for select in &mut access.select {
        match *select {
            Select::Component(Component::W) if components < 4 => *select = Select::One,
            Select::Component(component) if component as usize >= components => {
                *select = Select::Zero
            }
            _ => {}
        }
    }
}

impl<'a> Parser<'a> {
    /// Reads the rest of the line, if `name` is that of a fetch.
    pub(super) fn fetch(&mut self, word: Word<'a>, name: &str) -> Result<bool> {
        let start = word.span.range().start;
        let op = match name {
            "VFETCH" | "FETCH" | "VTX_FETCH" => Op::Load,
            "RD_SCRATCH" | "READ_SCRATCH" => return self.scratch_read(word).map(|()| true),
            // With one level, the level and the gradients make no difference.
            "SAMPLE" | "SAMPLE_L" | "SAMPLE_LZ" | "SAMPLE_LB" | "SAMPLE_G" => Op::Sample,
            "SET_GRADIENTS_H" | "SET_GRADIENTS_V" => {
                self.scan.skip_line();
                return Ok(true);
            }
            "LD" => Op::ImageLoad,
            "GET_TEXTURE_RESINFO" | "GET_TEXTURE_INFO" | "RESINFO" => Op::ImageSize,
            "GET_GRADIENTS_H" => return self.gradients(Op::Ddx, word).map(|()| true),
            "GET_GRADIENTS_V" => return self.gradients(Op::Ddy, word).map(|()| true),
            _ => return Ok(false),
        };
        self.enter_memory(word.span);
        let (mut access, values) = self.fetch_operands(op)?;
        for (to, from) in access.address.iter_mut().zip(values).take(op.sources()) {
            *to = from;
        }
        self.comma()?;
        if op == Op::Load {
            self.vertex_fetch(&mut access)?;
        } else {
            let image = self.expect_binding(
                "an image",
                "write one such as t0, or declare it with `.image`",
            )?;
            access.space = Space::Binding(image);
            self.texture_fetch(&mut access)?;
            fill(&mut access, op.results());
        }
        self.add_access(access, self.scan.since(start))?;
        Ok(true)
    }

    fn comma(&mut self) -> Result<()> {
        if self.scan.list_comma() {
            return Ok(());
        }
        Err(self.scan.expected("`,`"))
    }

    /// The destination and the swizzled source that every fetch starts with.
    fn fetch_operands(&mut self, op: Op) -> Result<(Access, [Operand; 4])> {
        let mut access = Access::new(op, Space::Table);
        self.fetch_dest(&mut access)?;
        self.comma()?;
        let start = self.scan.start();
        let values = self.memory_values()?;
        if values.len() < op.sources() {
            return Err(self
                .scan
                .since(start)
                .fault("expected two coordinates, as in `R0.xy`"));
        }
        let value = |index: usize| {
            values
                .get(index)
                .copied()
                .flatten()
                .unwrap_or(Operand::ZERO)
        };
        Ok((access, core::array::from_fn(value)))
    }

    fn vertex_fetch(&mut self, access: &mut Access) -> Result<()> {
        let index = self.expect_binding(
            "a buffer",
            "write one such as fc0, or declare it with `.buffer`",
        )?;
        access.space = Space::Binding(index);
        let binding = self.binding_at(index);
        let global = (binding.family, binding.number) == (Family::Buffer, GLOBAL_MEMORY);
        let mut stride = binding.stride.or(global.then_some(4));
        let (mut format, mut signed) = (
            Layout {
                bits: 32,
                components: 4,
            },
            false,
        );
        while let Some(flag) = self.flag(&[VERTEX_FLAGS, HINTS])? {
            match flag.name {
                "OFFSET" => access.offset = flag.count("bytes of offset", u32::MAX)?,
                "STRIDE" => stride = Some(flag.count("bytes in a stride", u16::MAX.into())? as u16),
                "FORMAT" | "DATA_FORMAT" => format = layout(&flag)?,
                "FORMAT_COMP" => signed = flag.text().eq_ignore_ascii_case("SIGNED"),
                _ => {}
            }
        }
        access.stride = stride.unwrap_or(format.components * format.bits / 8);
        access.op = match (format.bits, signed) {
            (8, false) => Op::LoadU8,
            (8, true) => Op::LoadI8,
            (16, false) => Op::LoadU16,
            (16, true) => Op::LoadI16,
            _ => Op::Load,
        };
        fill(access, format.components.into());
        Ok(())
    }

    /// The sampler and the flags.
    fn texture_fetch(&mut self, access: &mut Access) -> Result<()> {
        let here = self.scan;
        let sampler = if self.scan.list_comma() {
            self.sampler()
        } else {
            None
        };
        if sampler.is_none() {
            self.scan = here;
        }
        let mut sampler = sampler.unwrap_or_default();
        while let Some(flag) = self.flag(&[TEXTURE_FLAGS, HINTS])? {
            match flag.name {
                "UNNORM" | "DENORM" => sampler.in_texels = in_texels(&flag),
                "XOFFSET" | "YOFFSET" if flag.argument(|scan| scan.signed())?.bits() << 1 != 0 => {
                    let fault = flag.word.span.fault("texel offsets are not supported");
                    return Err(fault.help("add the offset to the coordinate"));
                }
                _ => {}
            }
        }
        if access.op == Op::Sample {
            access.sampler = sampler;
        }
        Ok(())
    }

    /// Derivatives are ALU operations here: a bundle with a line for each channel.
    fn gradients(&mut self, op: Op, word: Word<'_>) -> Result<()> {
        self.end_clause();
        let (access, values) = self.fetch_operands(Op::Load)?;
        // The texture and the sampler take no part, so they need no binding.
        while self.scan.list_comma() && self.scan.word().is_some() {}
        self.skip_flags(&[TEXTURE_FLAGS, HINTS])?;
        let span: Span = self.scan.since(word.span.range().start);
        if access.select == [Select::Keep; 4] {
            return Ok(());
        }
        self.enter_alu(span);
        self.begin_bundle(None, true);
        for (component, select) in Component::ALL.into_iter().zip(access.select) {
            let (op, operand) = match select {
                Select::Keep => continue,
                Select::Component(from) => (op, values[from as usize]),
                Select::Zero => (Op::Mov, Operand::ZERO),
                Select::One => (Op::Mov, crate::Source::Literal(1f32.to_bits()).into()),
            };
            let dest = Dest::Register(access.dest.channel(component));
            let op = AluOp::new(Slot::ALL[component as usize], op, dest, &[operand]);
            self.add_line(Line::new(op, span))?;
        }
        self.end_clause();
        Ok(())
    }
}
