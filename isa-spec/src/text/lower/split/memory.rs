//! The memory operations that stand for indexed operands, and for LDS and GDS lines.

use super::{Splitter, write};
use crate::text::error::{Result, Span};
use crate::text::listing::{Late, Second, Share};
use crate::{Access, AluOp, Channel, Component, Dest, Op, Operand, Select, Source, Space, When};
use alloc::{format, vec};

/// An index that is out of bounds at any stride, for lanes whose predicate forbids an access.
const NOWHERE: Source = Source::Literal(1 << 31);

/// Makes the access give its x to this channel.
fn into(mut access: Access, channel: Channel) -> Access {
    access.dest = channel.register();
    access.select[channel.component() as usize] = Select::Component(Component::X);
    access
}

impl Splitter<'_> {
    pub(super) fn load(&mut self, late: Late, span: Span) -> Result<Channel> {
        if let Some(&(_, channel)) = self.loaded.iter().find(|entry| entry.0 == late) {
            return Ok(channel);
        }
        let mut access = match late {
            Late::Queue { queue, pop, from } => return self.queues[queue].read(pop, from, span),
            Late::Register(base) => self.indexed(Op::Load, base, span)?,
            Late::Constant {
                binding,
                word,
                stride,
            } => Access {
                stride,
                offset: 4 * u32::from(word),
                ..Access::new(Op::Load, Space::Binding(binding))
            },
        };
        access.address[0] = Source::Register(Channel::ADDRESS).into();
        let channel = self.hold(None, span)?;
        self.push_access(into(access, channel), span);
        self.loaded.push((late, channel));
        Ok(channel)
    }

    /// An access to the range of registers that holds `base`, which is at index 0.
    pub(super) fn indexed(&self, op: Op, base: Channel, span: Span) -> Result<Access> {
        let register = base.register();
        let Some(range) = self
            .machine
            .ranges
            .iter()
            .find(|range| range.contains(&register.number()))
        else {
            let fault = span.fault(format!(
                "{register} is indexed, but is in no `.indexed` range"
            ));
            return Err(fault
                .help("declare the registers that the index may reach, as in `.indexed R4..R7`"));
        };
        let (first, count) = (range.start, range.end - range.start);
        Ok(Access {
            stride: 16,
            offset: 4 * (base.index() as u32 - 4 * u32::from(first)),
            ..Access::new(op, Space::Registers { first, count })
        })
    }

    /// Copies an index to `place` before the bundle, making it out of bounds in the lanes that
    /// `when` leaves out.
    pub(super) fn guard(
        &mut self,
        index: Operand,
        when: When,
        place: Channel,
        span: Span,
    ) -> Operand {
        let predicate = Source::Register(Channel::PREDICATE).into();
        let op = match when {
            When::Always => write(place, Op::Mov, &[index]),
            When::Set => write(place, Op::SelectEqInt, &[predicate, NOWHERE.into(), index]),
            When::Clear => write(place, Op::SelectEqInt, &[predicate, index, NOWHERE.into()]),
        };
        self.push_bundle(vec![op], span);
        self.flush();
        Source::Register(place).into()
    }

    /// Runs an LDS or GDS operation, and leaves `op` as the `MOV` of its result.
    pub(super) fn share(
        &mut self,
        share: Share,
        op: &mut AluOp,
        bundle: Option<u32>,
        span: Span,
    ) -> Result<()> {
        let [a, b, c] = op.operands;
        let at = |this: &mut Self, mut address: Operand| {
            if op.when != When::Always {
                let place = this.hold(None, span)?;
                address = this.guard(address, op.when, place, span);
            }
            let address = [address, Operand::ZERO];
            Ok(Access {
                address,
                stride: 1,
                ..Access::new(share.op, share.space)
            })
        };
        let mut first = at(self, a)?;
        let second = match share.second {
            None => None,
            Some(Second::Read) => {
                let (access, channel) = (at(self, b)?, self.machine.spare.take(None, span)?);
                self.queues[1].push(channel, bundle);
                Some(into(access, channel))
            }
            Some(Second::Write(offset)) => Some(Access {
                offset,
                data: [Some(c), None, None, None],
                ..first
            }),
        };
        first.data[0] = (share.op.data() > 0).then_some(b);
        first.data[1] = (share.op == Op::CompareExchange).then_some(c);
        if share.returns {
            let channel = self.machine.spare.take(None, span)?;
            first = into(first, channel);
            op.operands = [
                Source::Register(channel).into(),
                Operand::ZERO,
                Operand::ZERO,
            ];
            match op.dest {
                Dest::None => self.queues[0].push(channel, bundle),
                _ => self.held.push(channel),
            }
        }
        [Some(first), second]
            .into_iter()
            .flatten()
            .for_each(|access| self.push_access(access, span));
        Ok(())
    }
}
