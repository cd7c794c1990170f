//! Preprocessed code as tokens that know where they came from.

use super::sources::Sources;
use std::borrow::Cow;

/// What is appended to a name of the user's that glslang would not take. It never shows.
pub(super) const RENAMED: &str = "_mugo0";

/// A place in one of the [`Sources`]. Lines and columns count from 1.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Place {
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

/// A token, a directive, or some code of ours. It is never more than a line.
#[derive(Clone)]
pub(super) struct Token<'a> {
    pub text: Cow<'a, str>,
    pub place: Option<Place>,
}

impl Token<'_> {
    /// Code that is not the user's, but may be there because of what is at `place`.
    pub fn ours(text: impl Into<Cow<'static, str>>, place: Option<Place>) -> Self {
        let text = text.into();
        Self { text, place }
    }

    pub fn is_word(&self) -> bool {
        (self.text).starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
    }
}

/// The text of a token, or nothing beyond either end.
pub(super) fn text<'a>(tokens: &'a [Token], index: usize) -> &'a str {
    tokens.get(index).map_or("", |token| &token.text)
}

/// Tokens on one line.
pub(super) fn spell(tokens: &[Token]) -> String {
    let texts: Vec<_> = tokens.iter().map(|token| &*token.text).collect();
    texts.join(" ")
}

/// The index after the bracket that closes the one at `open`.
pub(super) fn after_brackets(tokens: &[Token], open: usize) -> usize {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate().skip(open) {
        match &*token.text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        if depth <= 0 {
            return index + 1;
        }
    }
    tokens.len()
}

/// The tokens of a line, with their offsets.
pub(super) fn lex(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut rest = line;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let offset = line.len() - rest.len();
        let token;
        (token, rest) = rest.split_at(token_length(rest)?);
        Some((offset, token))
    })
}

fn token_length(text: &str) -> Option<usize> {
    const OPERATORS: [&str; 22] = [
        "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "++", "--", "+=", "-=",
        "*=", "/=", "%=", "&=", "|=", "^=", "::",
    ];
    let bytes = text.as_bytes();
    let in_word = |at: usize| bytes[at].is_ascii_alphanumeric() || bytes[at] == b'_';
    let in_number = |at: usize| match bytes[at] {
        b'.' => true,
        b'+' | b'-' => matches!(bytes[at - 1], b'e' | b'E'),
        _ => in_word(at),
    };
    let run = |goes_on: &dyn Fn(usize) -> bool| {
        ((1..bytes.len()).find(|&at| !goes_on(at))).unwrap_or(bytes.len())
    };
    Some(match bytes {
        [] => return None,
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => run(&in_number),
        [b'"', ..] => text[1..].find('"').map_or(text.len(), |end| end + 2),
        _ if in_word(0) => run(&in_word),
        _ => match OPERATORS.iter().find(|op| text.starts_with(**op)) {
            Some(operator) => operator.len(),
            None => text.ceil_char_boundary(1),
        },
    })
}

/// The bytes of the tokens in the preprocessor's output.
pub(super) fn bytes(preprocessed: &str) -> usize {
    let lines = preprocessed.lines().map(str::trim);
    let code = lines.filter(|line| !line.starts_with("#line "));
    code.flat_map(str::split_ascii_whitespace)
        .map(str::len)
        .sum()
}

/// Reads the preprocessor's output, which keeps lines, and marks each change of file with `#line`.
pub(super) fn read<'a>(preprocessed: &'a str, sources: &Sources) -> Vec<Token<'a>> {
    let files = sources.files.iter();
    let originals: Vec<Vec<_>> = files.map(|file| file.code.lines().collect()).collect();
    let mut tokens = Vec::new();
    let (mut file, mut line) = (0, 1);
    for code in preprocessed.lines().map(str::trim) {
        let place = |column| Some(Place { file, line, column });
        if let Some(mark) = code.strip_prefix("#line ") {
            let mut numbers = mark.split(' ').map(|n| n.trim_matches('"').parse().ok());
            line = numbers.next().flatten().unwrap_or(line);
            file = numbers.next().flatten().unwrap_or(file);
            continue;
        } else if code.starts_with('#') {
            let (text, place) = (code.into(), place(1));
            tokens.push(Token { text, place });
        } else if !code.is_empty() {
            let original = (originals.get(file as usize))
                .and_then(|lines| lines.get((line as usize).checked_sub(1)?));
            let texts: Vec<_> = lex(code).map(|(_, text)| text).collect();
            let offsets = align(&texts, original.unwrap_or(&""));
            tokens.extend(texts.iter().zip(offsets).map(|(text, offset)| Token {
                text: Cow::Borrowed(text),
                place: place(offset as u32 + 1),
            }));
        }
        line += 1;
    }
    tokens
}

/// The offset of each token in the line that it came from. One that a macro made has that of the
/// macro, or of something near it.
fn align(tokens: &[&str], original: &str) -> Vec<usize> {
    /// How far past a macro's name its arguments, and what follows it, are looked for.
    const REACH: usize = 12;
    let original: Vec<_> = lex(original).collect();
    let pairs = tokens.iter().rev().zip(original.iter().rev());
    let tail = pairs.take_while(|(a, (_, b))| *a == b).count();
    let (head, same) = original.split_at(original.len() - tail);
    let mut next = 0;
    let mut offset_of = |token: &&str| {
        let is_telling = token.starts_with(|c: char| c.is_alphanumeric());
        let mut ahead = head[next..].iter().take(if is_telling { REACH } else { 1 });
        match ahead.position(|(_, text)| text == token) {
            Some(skipped) => {
                next += skipped + 1;
                head[next - 1].0
            }
            None => (head.get(next).or(head.last())).map_or(0, |(offset, _)| *offset),
        }
    };
    let expanded = tokens[..tokens.len() - tail].iter().map(&mut offset_of);
    (expanded.chain(same.iter().map(|(offset, _)| *offset))).collect()
}

/// One token to a line.
pub(super) fn print(tokens: &[Token]) -> String {
    (tokens.iter().flat_map(|token| [&*token.text, "\n"])).collect()
}

/// The index of the token that [`print`] put on a line.
pub(super) fn index_of_line(tokens: &[Token], line: u32) -> Option<usize> {
    (line as usize).min(tokens.len()).checked_sub(1)
}

/// Changes to tokens, which take effect together, so that indices hold until then.
#[derive(Default)]
pub(super) struct Edits {
    inserted: Vec<(usize, String)>,
    removed: Vec<std::ops::Range<usize>>,
}

impl Edits {
    /// Puts code after the token at `index`.
    pub fn append(&mut self, index: usize, code: String) {
        self.inserted.push((index, code));
    }

    pub fn remove(&mut self, range: std::ops::Range<usize>) {
        self.removed.push(range);
    }

    pub fn apply(mut self, mut tokens: Vec<Token<'_>>) -> Vec<Token<'_>> {
        for index in self.removed.into_iter().flatten() {
            if let Some(token) = tokens.get_mut(index) {
                token.text = Cow::Borrowed("");
            }
        }
        self.inserted.sort_by_key(|(index, _)| *index);
        let mut inserted = self.inserted.into_iter().peekable();
        let mut edited = Vec::with_capacity(tokens.len() + inserted.len());
        for (index, token) in tokens.into_iter().enumerate() {
            let place = token.place;
            edited.extend((!token.text.is_empty()).then_some(token));
            while let Some((_, code)) = inserted.next_if(|(after, _)| *after == index) {
                edited.push(Token::ours(code, place));
            }
        }
        edited
    }
}
