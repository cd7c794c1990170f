//! Sources: registers, constants, literals, ids and queues, with their modifiers and swizzles.

use super::Parser;
use super::constant::Subscript;
use super::scope::Symbol;
use crate::text::error::{Result, Span, quote};
use crate::text::listing::Late;
use crate::text::names::{self, Family, Named};
use crate::text::scan::{Number, Word};
use crate::{Component, Id, Operand, Register, Select, Slot, Source, UniformType};
use alloc::{format, vec, vec::Vec};

const HELP: &str = "registers are R0 to R127, T0 to T3, X0 to X30 and S0 to S255; \
    other names need `.reg`, `.const` or `.uniform` first";

/// An operand as it was written.
#[derive(Clone, Copy)]
pub struct Argument {
    pub operand: Operand,
    pub late: Option<Late>,
    /// Whether it is surely an integer other than 0, which would be a mistake for a float.
    pub integer: bool,
    pub span: Span,
}

/// What stands before a swizzle.
#[derive(Clone, Copy)]
pub enum Base {
    /// A single value, which takes none.
    One(Source),
    Late(Late),
    Register(Named),
    IndexedRegister(Register),
    Constants {
        binding: u8,
        word: u16,
        len: u16,
    },
    IndexedConstants {
        binding: u8,
        word: u16,
    },
    Ids([Id; 3]),
}

/// The select that each letter of a swizzle stands for.
pub fn selects(swizzle: Word<'_>) -> Result<Vec<Select>> {
    let select = |letter: u8| {
        let index = b"xyzw01_"
            .iter()
            .position(|known| known.eq_ignore_ascii_case(&letter))?;
        Some(Select::ALL[index])
    };
    let selects: Option<Vec<_>> = swizzle.text.bytes().take(5).map(select).collect();
    selects.filter(|selects| selects.len() <= 4).ok_or_else(|| {
        let fault = swizzle
            .span
            .fault(format!("{} is not a swizzle", quote(swizzle.text)));
        fault.help("write up to four of x, y, z, w, 0, 1 and _")
    })
}

impl<'a> Parser<'a> {
    /// One value.
    pub(super) fn argument(&mut self) -> Result<Argument> {
        let start = self.scan.start();
        match self.values()?[..] {
            [Some(argument)] => Ok(argument),
            _ => {
                let fault = self.scan.since(start).fault("expected one channel");
                Err(fault.help("end it in `.x`, `.y`, `.z` or `.w`"))
            }
        }
    }

    /// An operand with a swizzle of any length, or none: a value for each letter, `None` for `_`.
    pub(super) fn values(&mut self) -> Result<Vec<Option<Argument>>> {
        let start = self.scan.start();
        let mut neg = self.scan.minus();
        let abs = self.scan.eat("|");
        let (base, integer) = match self.plain_number()? {
            Some(mut number) => {
                // As AMD has it, `-1.0f` is the inline 1.0 with a modifier, and `-1` is an integer.
                let inline =
                    matches!(number, Number::Float(_)) && Source::INLINE.contains(&number.bits());
                if neg && !abs && !inline {
                    (number, neg) = (number.negated(self.scan.since(start))?, false);
                }
                let integer = matches!(number, Number::Integer(value) if value != 0);
                (Base::One(Source::Literal(number.bits())), integer)
            }
            None => self.base()?,
        };
        let swizzle = match base {
            Base::One(_) | Base::Late(_) => None,
            _ => self.scan.swizzle(),
        };
        if abs {
            self.scan.expect("|")?;
        }
        let span = self.scan.since(start);
        let len = match base {
            Base::One(_) | Base::Late(_) => 1,
            Base::Constants { len, .. } => usize::from(len).min(4),
            Base::Ids(ids) => ids.len(),
            _ => 4,
        };
        let selects = swizzle.map_or_else(|| Ok(Select::ALL[..len].to_vec()), selects)?;
        let mut values = vec![None; selects.len()];
        for (value, select) in values.iter_mut().zip(selects) {
            let (source, late) = match select {
                Select::Keep => continue,
                Select::Zero => (Source::Literal(0), None),
                Select::One => (Source::Literal(1f32.to_bits()), None),
                Select::Component(component) if component as usize >= len => {
                    let letter = component.letter();
                    return Err(span.fault(format!("this has no {letter}: its length is {len}")));
                }
                Select::Component(component) => self.component_of(base, component, span),
            };
            let operand = Operand { source, abs, neg };
            *value = Some(Argument {
                operand,
                late,
                integer,
                span,
            });
        }
        Ok(values)
    }

    fn component_of(
        &mut self,
        base: Base,
        component: Component,
        span: Span,
    ) -> (Source, Option<Late>) {
        let late = |late| (Operand::ZERO.source, Some(late));
        match base {
            Base::One(source) => (source, None),
            Base::Late(source) => late(source),
            Base::Register(named) => (self.read(named, component, span), None),
            Base::IndexedRegister(register) => late(Late::Register(register.channel(component))),
            Base::Constants { binding, word, .. } => {
                let word = word + component as u16;
                (Source::Constant { binding, word }, None)
            }
            Base::IndexedConstants { binding, word } => {
                let word = word + component as u16;
                late(Late::Constant {
                    binding,
                    word,
                    stride: 16,
                })
            }
            Base::Ids(ids) => (Source::Id(ids[component as usize]), None),
        }
    }

    pub(super) fn read(&mut self, named: Named, component: Component, span: Span) -> Source {
        let channel = named.register.channel(component);
        if !named.temporary {
            self.listing.read.insert(channel);
        } else if !self.clause.temporaries.contains(channel) {
            let warning = span.fault("nothing in this clause has written this T register");
            self.warn(warning.help("a T register is lost when its clause ends; use an R register"));
        }
        Source::Register(channel)
    }

    /// A number with no sign or brackets, or the name of one.
    pub(super) fn plain_number(&mut self) -> Result<Option<Number>> {
        match self
            .scan
            .peek_word()
            .and_then(|word| self.scope.symbol(word.text))
        {
            Some(Symbol::Number(number)) => Ok(self.scan.word().and(Some(number))),
            _ => self.scan.number(),
        }
    }

    /// What stands before the swizzle, and whether it is surely an integer.
    fn base(&mut self) -> Result<(Base, bool)> {
        let start = self.scan.start();
        if let Some(mut inside) = self.scan.brackets()? {
            // Only the first number counts. The letter is its place in the pool, which is ours to choose.
            let bits = inside.signed()?.bits();
            if !inside.eat(",") {
                inside.close_brackets()?;
            }
            self.scan
                .attempt(|scan| names::component(scan.swizzle()?.text));
            return Ok((Base::One(Source::Literal(bits)), false));
        }
        if let Some((named, component)) = self.register() {
            return Ok((self.register_base(named, component, start)?, false));
        }
        if let Some(binding) = self.binding()? {
            if self.binding_at(binding).family != Family::Constants {
                let fault = self
                    .scan
                    .since(start)
                    .fault("this is not a constant buffer");
                return Err(fault.help("read it into a register first, with LOAD or SAMPLE"));
            }
            let subscript = self.expect_subscript()?;
            return Ok((self.constants(binding, subscript, start)?, false));
        }
        let word = self.scan.expect_word("an operand")?;
        Ok(match self.scope.symbol(word.text) {
            Some(Symbol::Scalar(number)) => (Base::One(Source::Scalar(number)), false),
            Some(Symbol::Uniform {
                binding,
                word,
                len,
                ty,
            }) => (
                self.uniform_base(binding, word, len, start)?,
                ty != UniformType::F32,
            ),
            Some(_) => return Err(self.scope.unknown(word, "an operand", HELP)),
            None if let Some(ids) = names::value_of(&names::VECTOR_IDS, word.text) => {
                (Base::Ids(ids), true)
            }
            None if let Some(id) = names::value_of(&names::SCALAR_IDS, word.text) => {
                (Base::One(Source::Id(id)), true)
            }
            None => (self.built_in(word, start)?, false),
        })
    }

    /// Takes the name of a register, or a declared one that may stand for a single channel.
    pub(super) fn register(&mut self) -> Option<(Named, Option<Component>)> {
        let scope = &self.scope;
        self.scan.attempt(|scan| {
            let name = scan.word()?.text;
            match scope.symbol(name) {
                Some(Symbol::Register(named, component)) => Some((named, component)),
                _ => Some((Named::parse(name)?, None)),
            }
        })
    }

    pub(super) fn expect_register(&mut self) -> Result<(Named, Option<Component>)> {
        self.register()
            .ok_or_else(|| self.not_a("a register", HELP))
    }

    /// Takes the name of a scalar register.
    pub(super) fn scalar_register(&mut self) -> Option<u8> {
        let scope = &self.scope;
        self.scan.attempt(|scan| {
            let name = scan.word()?.text;
            match scope.symbol(name) {
                Some(Symbol::Scalar(number)) => Some(number),
                _ => names::numbered(name, "S"),
            }
        })
    }

    fn register_base(
        &mut self,
        named: Named,
        component: Option<Component>,
        start: usize,
    ) -> Result<Base> {
        if let Some(component) = component {
            return Ok(Base::One(self.read(
                named,
                component,
                self.scan.since(start),
            )));
        }
        Ok(match self.register_index(named, start)? {
            Some(register) => Base::IndexedRegister(register),
            None => Base::Register(named),
        })
    }

    /// Takes the `[A0.x]` after a register, and gives the register that `A0.x` is added to.
    pub(super) fn register_index(
        &mut self,
        named: Named,
        start: usize,
    ) -> Result<Option<Register>> {
        let Some(subscript) = self.subscript()? else {
            return Ok(None);
        };
        let number = u32::from(named.register.number()).saturating_add(subscript.offset);
        if named.temporary || !subscript.indexed || number >= Register::GENERAL.into() {
            let fault = self
                .scan
                .since(start)
                .fault("only R0 to R127 can be indexed, and only by A0.x");
            return Err(fault.help("load A0.x with MOVA_INT, then write `R4[A0.x].y`"));
        }
        Ok(Register::new(number as u8))
    }

    fn built_in(&mut self, word: Word<'a>, start: usize) -> Result<Base> {
        let name = word.text;
        let bare_c = word.is("C") && self.scan.rest().starts_with('[');
        if let Some(number) = names::numbered(name, "S") {
            Ok(Base::One(Source::Scalar(number)))
        } else if word.is("PS") || names::numbered::<u32>(name, "PS").is_some() {
            self.check_previous(names::numbered(name, "PS"), word);
            self.scan
                .attempt(|scan| names::component(scan.swizzle()?.text));
            Ok(Base::One(Source::Previous(Slot::T)))
        } else if word.is("PV") || names::numbered::<u32>(name, "PV").is_some() {
            self.check_previous(names::numbered(name, "PV"), word);
            Ok(Base::One(Source::Previous(
                Slot::ALL[self.component()? as usize],
            )))
        } else if let Some(queue) = names::value_of(&[("QA", 0), ("QB", 1)], name) {
            let from = self.subscript()?.map(|subscript| subscript.offset);
            let pop = self
                .scan
                .attempt(|scan| scan.swizzle().filter(|word| word.is("pop")))
                .is_some();
            Ok(Base::Late(Late::Queue { queue, pop, from }))
        } else if let Some(cache @ 0..4) = names::numbered(name, "KC") {
            self.window(cache, start)
        } else if let Some(offset) = names::numbered::<u32>(name, "C").or(bare_c.then_some(0)) {
            let binding = self.use_binding(Family::Constants, 0, word.span)?;
            let more = self.subscript()?;
            let subscript = Subscript {
                offset: offset.saturating_add(more.map_or(0, |more| more.offset)),
                indexed: more.is_some_and(|more| more.indexed),
            };
            self.constants(binding, subscript, start)
        } else {
            Err(self.scope.unknown(word, "an operand", HELP))
        }
    }

    /// The hardware has no such number: it always reads the bundle before. So a wrong one, which
    /// editing by hand leaves behind, is only worth a warning.
    fn check_previous(&mut self, number: Option<u32>, word: Word<'_>) {
        if let (Some(number), [.., previous, _]) = (number, self.bundles())
            && let Some(actual) = previous.number.filter(|&actual| actual != number)
        {
            let name = quote(word.text);
            let warning = word
                .span
                .fault(format!("{name} reads bundle {actual}, the one before"));
            self.warn(
                warning.help("correct the number or drop it; keep older results in registers"),
            );
        }
    }

    /// A dot and one letter.
    pub(super) fn component(&mut self) -> Result<Component> {
        let what = "`.x`, `.y`, `.z` or `.w`";
        let letter = self
            .scan
            .swizzle()
            .ok_or_else(|| self.scan.expected(what))?;
        let wrong = || {
            letter
                .span
                .fault(format!("expected {what}, found {}", quote(letter.text)))
        };
        names::component(letter.text).ok_or_else(wrong)
    }
}
