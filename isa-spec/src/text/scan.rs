//! The tokens of a listing. Blanks may stand between any two, and only `next_line` leaves a line.

use super::error::{Fault, Result, Span, quote};
use alloc::{format, string::String, vec::Vec};
use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take, take_while, take_while1};
use nom::character::complete::{char, digit1, hex_digit1, one_of, satisfy};
use nom::combinator::{opt, recognize};
use nom::sequence::preceded;
use nom::{IResult, Parser};

/// A number as it was written.
#[derive(Clone, Copy, Debug)]
pub enum Number {
    /// In decimal: from -2^31 to 2^32 - 1.
    Integer(i64),
    /// In hexadecimal, so of no particular type.
    Bits(u32),
    Float(f32),
}

impl Number {
    pub fn bits(self) -> u32 {
        match self {
            Self::Integer(value) => value as u32,
            Self::Bits(bits) => bits,
            Self::Float(value) => value.to_bits(),
        }
    }

    pub fn negated(self, span: Span) -> Result<Self> {
        Ok(match self {
            Self::Integer(value) if value > 1 << 31 => return Err(too_large(span)),
            Self::Integer(value) => Self::Integer(-value),
            Self::Bits(bits) => Self::Bits(bits.wrapping_neg()),
            Self::Float(value) => Self::Float(-value),
        })
    }
}

fn too_large(span: Span) -> Fault {
    span.fault("this number does not fit in 32 bits")
}

/// A token and where it stands.
#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
}

impl Word<'_> {
    pub fn is(&self, keyword: &str) -> bool {
        self.text.eq_ignore_ascii_case(keyword)
    }

    pub fn upper(&self) -> String {
        self.text.to_ascii_uppercase()
    }

    /// Says that there is no `what` of this name.
    pub fn unknown(&self, what: &str) -> Fault {
        self.span
            .fault(format!("unknown {what} {}", quote(self.text)))
    }
}

/// A place in the source. Copy it to look ahead.
#[derive(Clone, Copy, Debug)]
pub struct Scanner<'a> {
    source: &'a str,
    at: usize,
}

const LINE_ENDS: [char; 2] = ['\n', '\r'];

fn is_blank(c: char) -> bool {
    (c.is_whitespace() && !LINE_ENDS.contains(&c)) || matches!(c, '\u{feff}' | '\u{200b}')
}

fn in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

type Token<'a> = IResult<&'a str, &'a str, ()>;

fn identifier(input: &str) -> Token<'_> {
    let first = satisfy(|c| in_word(c) && !c.is_ascii_digit());
    recognize((first, take_while(in_word))).parse(input)
}

fn hexadecimal(input: &str) -> Token<'_> {
    preceded(tag_no_case("0x"), hex_digit1).parse(input)
}

fn decimal(input: &str) -> Token<'_> {
    // Not `digit0`: at the end of the input, nom 8.0 leaves its digits out of what is recognised.
    let mantissa = alt((
        recognize((digit1, opt((char('.'), opt(digit1))))),
        recognize((char('.'), digit1)),
    ));
    let exponent = (one_of("eE"), opt(one_of("+-")), digit1);
    recognize((mantissa, opt(exponent), opt(one_of("fF")))).parse(input)
}

impl<'a> Scanner<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, at: 0 }
    }

    /// The source from the next token on.
    pub fn rest(&self) -> &'a str {
        self.source[self.at..].trim_start_matches(is_blank)
    }

    /// Where the next token starts.
    pub fn start(&self) -> usize {
        self.source.len() - self.rest().len()
    }

    /// From `start` to the end of the last token taken.
    pub fn since(&self, start: usize) -> Span {
        Span::new(start, self.at.max(start))
    }

    /// Takes the next token if `parser` recognises it.
    fn take(&mut self, parser: impl FnOnce(&'a str) -> Token<'a>) -> Option<Word<'a>> {
        let start = self.start();
        let (rest, text) = parser(&self.source[start..]).ok()?;
        self.at = self.source.len() - rest.len();
        let span = self.since(start);
        Some(Word { text, span })
    }

    /// Runs `parse`, and takes nothing if that gives `None`.
    pub fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let found = parse(&mut ahead)?;
        *self = ahead;
        Some(found)
    }

    pub fn at_end(&self) -> bool {
        self.rest().is_empty()
    }

    /// Whether at most a comment is left of this line.
    pub fn at_line_end(&self) -> bool {
        let rest = self.rest();
        rest.is_empty() || rest.starts_with(['\n', '\r', ';']) || rest.starts_with("//")
    }

    /// Takes all that is left of this line.
    pub fn skip_line(&mut self) {
        let end = self.source[self.at..].find(LINE_ENDS);
        self.at = end.map_or(self.source.len(), |end| self.at + end);
    }

    /// Moves to the next line that holds more than a comment.
    pub fn next_line(&mut self) {
        loop {
            self.skip_line();
            self.at = self.source.len().min(self.at + 1);
            if self.at_end() || !self.at_line_end() {
                return;
            }
        }
    }

    pub fn eat(&mut self, symbol: &str) -> bool {
        self.take(|input| tag(symbol)(input)).is_some()
    }

    /// Takes a minus sign, or a dash that a web page has made of one.
    pub fn minus(&mut self) -> bool {
        self.take(|input| recognize(one_of("-\u{2212}\u{2013}")).parse(input))
            .is_some()
    }

    /// Takes a comma, after which a list may go on on the next line.
    pub fn list_comma(&mut self) -> bool {
        let found = self.eat(",");
        if found && self.at_line_end() {
            self.next_line();
        }
        found
    }

    pub fn expect(&mut self, symbol: &str) -> Result<()> {
        if self.eat(symbol) {
            return Ok(());
        }
        Err(self.expected(&quote(symbol)))
    }

    /// Says that the next token is not `what`.
    pub fn expected(&self, what: &str) -> Fault {
        if self.at_line_end() {
            let span = Span::new(self.at, self.at);
            return span.fault(format!("expected {what}, but the line ends"));
        }
        let rest = self.rest();
        let length = match rest.find(|c| !in_word(c)) {
            Some(0) => rest.chars().next().map_or(0, char::len_utf8),
            end => end.unwrap_or(rest.len()),
        };
        let span = Span::new(self.start(), self.start() + length);
        span.fault(format!("expected {what}, found {}", quote(&rest[..length])))
    }

    pub fn word(&mut self) -> Option<Word<'a>> {
        self.take(identifier)
    }

    pub fn peek_word(mut self) -> Option<Word<'a>> {
        self.word()
    }

    pub fn expect_word(&mut self, what: &str) -> Result<Word<'a>> {
        self.word().ok_or_else(|| self.expected(what))
    }

    pub fn keyword(&mut self, keyword: &str) -> bool {
        self.attempt(|scan| scan.word().filter(|word| word.is(keyword)))
            .is_some()
    }

    /// Takes one of these keywords, and gives its value.
    pub fn choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        let (_, value) = choices.iter().find(|(keyword, _)| self.keyword(keyword))?;
        Some(*value)
    }

    /// The letters after a dot.
    pub fn swizzle(&mut self) -> Option<Word<'a>> {
        self.attempt(|scan| {
            scan.eat(".").then_some(())?;
            scan.take(|input| take_while1(in_word)(input))
        })
    }

    /// The number at the start of a line. Only a few digits are ever meant, so it saturates.
    pub fn ordinal(&mut self) -> Option<u32> {
        Some(self.take(digit1)?.text.parse().unwrap_or(u32::MAX))
    }

    /// A number with no sign.
    pub fn number(&mut self) -> Result<Option<Number>> {
        if let Some(Word { text, span }) = self.take(hexadecimal) {
            let bits = u32::from_str_radix(text, 16).map_err(|_| too_large(span))?;
            return Ok(Some(Number::Bits(bits)));
        }
        let Some(Word { text, span }) = self.take(decimal) else {
            return Ok(None);
        };
        let number = if text.bytes().all(|byte| byte.is_ascii_digit()) {
            text.parse()
                .ok()
                .map(|value: u32| Number::Integer(value.into()))
        } else {
            let value = text.trim_end_matches(['f', 'F']).parse::<f32>().ok();
            value.filter(|value| value.is_finite()).map(Number::Float)
        };
        number.map(Some).ok_or_else(|| too_large(span))
    }

    /// A number that may have a sign.
    pub fn signed(&mut self) -> Result<Number> {
        let start = self.start();
        let negative = self.minus();
        match self.number()? {
            Some(number) if negative => number.negated(self.since(start)),
            Some(number) => Ok(number),
            None => Err(self.expected("a number")),
        }
    }

    /// A whole number of `what`, up to `limit`.
    pub fn count(&mut self, what: &str, limit: u32) -> Result<u32> {
        let start = self.start();
        let count = match self.number()? {
            Some(Number::Float(_)) => Err(self.since(start).fault("expected a whole number")),
            Some(number) => Ok(number.bits()),
            None => Err(self.expected("a whole number")),
        }?;
        self.since(start).within(what, count.into(), limit.into())?;
        Ok(count)
    }

    /// Takes a pair of round brackets, and gives a scanner for what they hold.
    pub fn brackets(&mut self) -> Result<Option<Self>> {
        if !self.eat("(") {
            return Ok(None);
        }
        let (inside, mut depth) = (self.at, 1);
        for (offset, byte) in self.source[inside..].bytes().enumerate() {
            match byte {
                b'(' => depth += 1,
                b')' if depth > 1 => depth -= 1,
                b')' => {
                    self.at = inside + offset + 1;
                    let source = &self.source[..inside + offset];
                    return Ok(Some(Self { source, at: inside }));
                }
                b'\n' | b'\r' => break,
                _ => {}
            }
        }
        Err(Span::new(inside - 1, inside).fault("this `(` is not closed on its line"))
    }

    /// Skips to just after the next comma of this line that is not in brackets, if there is one.
    pub fn skip_operand(&mut self) -> bool {
        while !self.at_line_end() {
            if self.eat(",") {
                return true;
            }
            match self.brackets() {
                Ok(Some(_)) => {}
                Ok(None) => _ = self.take(|input| take(1usize)(input)),
                Err(_) => break,
            }
        }
        false
    }

    /// Fails unless all that the brackets hold has been taken.
    pub fn close_brackets(&self) -> Result<()> {
        if self.at_end() {
            return Ok(());
        }
        Err(self.expected("`)`"))
    }

    /// The bytes between double quotes, where `\xNN` stands for any byte.
    pub fn string(&mut self) -> Result<Option<Vec<u8>>> {
        let start = self.start();
        if !self.eat("\"") {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        loop {
            let digit = |byte: u8| char::from(byte).to_digit(16);
            let (byte, length) = match self.source.as_bytes()[self.at..] {
                [b'"', ..] => break,
                [] | [b'\n' | b'\r', ..] => {
                    return Err(self
                        .since(start)
                        .fault("this string is not closed on its line"));
                }
                [b'\\', byte @ (b'"' | b'\\'), ..] => (byte, 2),
                [b'\\', b'x', high, low, ..]
                    if let (Some(high), Some(low)) = (digit(high), digit(low)) =>
                {
                    ((high * 16 + low) as u8, 4)
                }
                [b'\\', ..] => {
                    let fault = Span::new(self.at, self.at + 1).fault("unknown escape");
                    return Err(fault.help(r#"write `\\`, `\"` or `\xNN`"#));
                }
                [byte, ..] => (byte, 1),
            };
            bytes.push(byte);
            self.at += length;
        }
        self.at += 1;
        Ok(Some(bytes))
    }
}
