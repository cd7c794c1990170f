//! Turns glslang's log into an error that says what to do.

use super::hlsl::USE_DXC;
use super::sources::Sources;
use super::tokens::{RENAMED, Token, index_of_line, text};
use crate::front::too_deep;
use crate::{Error, Language};

/// Parts of glslang's messages, and what to do about each.
const HELP: [(&str, &str); 20] = [
    ("undeclared identifier", DECLARE),
    ("unknown variable", DECLARE),
    ("no matching overloaded", ARGUMENTS),
    (
        "ambiguous",
        "give the arguments the very types of one overload",
    ),
    ("cannot convert", CONVERT),
    ("wrong operand types", CONVERT),
    ("does not match type", CONVERT),
    ("redefinition", "rename or remove one of the two"),
    ("already has a body", "rename or remove one of the two"),
    (
        "for construction",
        "give one scalar, or as many components as the type has",
    ),
    (
        "too many arguments",
        "give no more components than the type has",
    ),
    (
        "swizzle",
        "use components that the vector has, all from `xyzw`, `rgba` or `stpq`",
    ),
    (
        "l-value required",
        "copy it into a variable, and change that",
    ),
    (
        "boolean expression expected",
        "compare it with something, as in `x != 0`",
    ),
    (
        "does not return a value",
        "add a `return`, or make the function `void`",
    ),
    (
        "must be constant",
        "take `const` away, or use only constants in its value",
    ),
    (
        "Macro redefined",
        "`#undef` it first; if `-D` sets it, put `#ifndef` around this",
    ),
    (
        "extension not requested",
        "add `#extension NAME : enable` after `#version`",
    ),
    (
        "extension not supported",
        "check its spelling, or remove the line",
    ),
    ("missing #endif", "close each `#if` with an `#endif`"),
];
const DECLARE: &str = "check its spelling, or declare it before this line";
const ARGUMENTS: &str =
    "check the name and the types of the arguments; a function must be declared before its use";
const CONVERT: &str = "make the types agree, with a constructor or a swizzle";

/// One error of a log, which has the form `ERROR: FILE:LINE: 'TOKEN' : MESSAGE`.
pub(super) struct Entry<'a> {
    pub file: &'a str,
    pub line: Option<u32>,
    pub token: &'a str,
    message: &'a str,
    /// The line after it, which may name a function or an extension.
    sequel: &'a str,
}

impl<'a> Entry<'a> {
    /// Later errors mostly follow from the first.
    pub fn first(log: &'a str) -> Self {
        let from_first = log.split_once("ERROR: ").map_or(log, |(_, rest)| rest);
        let mut lines = from_first.lines().map(str::trim);
        let first = lines.next().unwrap_or("glslang gave no reason");
        let placed = first.split_once(": ").and_then(|(place, rest)| {
            let (file, line) = place.rsplit_once(':')?;
            Some((file, Some(line.parse().ok()?), rest))
        });
        let (file, line, rest) = placed.unwrap_or(("", None, first));
        let quoted = rest.strip_prefix('\'').and_then(|r| r.split_once("' :"));
        let (token, message) = quoted.unwrap_or(("", rest));
        Self {
            file,
            line,
            token,
            message: message.trim(),
            sequel: lines.next().unwrap_or_default(),
        }
    }

    pub fn error(&self, language: Language) -> Error {
        // That is how the parser says that its stack is full.
        if self.message == "memory exhausted" {
            return too_deep();
        }
        // Types stand in quotes.
        let parts = self.message.split('\'').enumerate();
        let spelled = parts.map(|(index, part)| match index % 2 {
            1 => format!("`{}`", type_name(part, language)),
            _ => part.into(),
        });
        let spelled: String = match self.message.matches('\'').count() % 2 {
            0 => spelled.collect(),
            _ => self.message.into(),
        };
        // A message that ends in a colon goes on in the next line.
        let sequel = spelled.ends_with(':').then_some(self.sequel);
        let words: Vec<_> = spelled.split_whitespace().chain(sequel).collect();
        let message = words.join(" ");
        let message = match self.token {
            "" => message,
            token => format!("`{token}`: {message}"),
        };
        let mut error = Error::new(message.replace(RENAMED, ""));
        let known = HELP.iter().find(|(part, _)| self.message.contains(part));
        error.help = known.map(|(_, help)| help.to_string());
        error
    }
}

/// `temp highp 3-component vector of float` as the language writes it.
fn type_name(description: &str, language: Language) -> String {
    const NOISE: &str =
        "temp const global uniform buffer in out inout smooth flat highp mediump lowp";
    let words = description.split_whitespace();
    let telling = words.filter(|word| !NOISE.split(' ').any(|noise| noise == *word));
    let words: Vec<_> = telling.collect();
    let is_hlsl = language == Language::Hlsl;
    match words[..] {
        [.., size, "vector", "of", scalar] if !words.contains(&"array") => {
            let size = size.trim_end_matches("-component");
            match scalar {
                _ if is_hlsl => format!("{scalar}{size}"),
                "float" => format!("vec{size}"),
                _ => format!("{}vec{size}", &scalar[..scalar.ceil_char_boundary(1)]),
            }
        }
        [.., size, "matrix", "of", scalar] if !words.contains(&"array") => {
            format!(
                "{}{}",
                if is_hlsl { scalar } else { "mat" },
                size.to_lowercase()
            )
        }
        [] => description.trim().into(),
        _ => words.join(" "),
    }
}

/// The first error in the log of compiling `tokens`.
pub(super) fn explain(log: &str, tokens: &[Token], sources: &Sources, language: Language) -> Error {
    let entry = Entry::first(log);
    let (mut error, index) = unpaired_bracket(tokens)
        .or_else(|| unlinked(&entry, tokens))
        .unwrap_or_else(|| unparsed(&entry, tokens, language));
    if language == Language::Hlsl && entry.message.contains("no matching overloaded") {
        error.help = Some(format!("{ARGUMENTS}; {USE_DXC}"));
    }
    error.at(index.and_then(|index| sources.locate(tokens[index].place)))
}

/// An error, and the index of the token that it is about.
type Finding = (Error, Option<usize>);

/// glslang would complain far from it.
fn unpaired_bracket(tokens: &[Token]) -> Option<Finding> {
    let unclosed = |(index, closer): (usize, &str)| {
        let error = Error::new(format!("this `{}` is never closed", text(tokens, index)));
        (error.with_help(format!("add a `{closer}`")), Some(index))
    };
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match &*token.text {
            "(" => open.push((index, ")")),
            "[" => open.push((index, "]")),
            "{" => open.push((index, "}")),
            closer @ (")" | "]" | "}") => match open.pop() {
                Some((_, wanted)) if wanted == closer => {}
                Some(last) if last.1 != "}" => return Some(unclosed(last)),
                _ => {
                    let error = Error::new(format!("this `{closer}` closes nothing"));
                    return Some((error.with_help("remove it, or open it"), Some(index)));
                }
            },
            _ => {}
        }
    }
    open.pop().map(unclosed)
}

/// The linker's errors have no line, but name a function.
fn unlinked(entry: &Entry, tokens: &[Token]) -> Option<Finding> {
    let name = entry.sequel.split('(').next()?.trim_start_matches('@');
    let shown = name.replace(RENAMED, "");
    let error = if entry.message.contains("Recursion") {
        Error::new(format!(
            "`{shown}` calls itself, and a shader may not recurse"
        ))
        .with_help("write it as a loop")
    } else if entry.message.contains("No function definition") {
        crate::front::no_body(&shown)
    } else {
        return None;
    };
    Some((error, tokens.iter().position(|token| token.text == name)))
}

fn unparsed(entry: &Entry, tokens: &[Token], language: Language) -> Finding {
    /// How far back from where glslang noticed an error the token that it names may be.
    const REACH: usize = 200;
    let error = entry.error(language);
    let Some(index) = entry.line.and_then(|line| index_of_line(tokens, line)) else {
        return (error, None);
    };
    let found = text(tokens, index).replace(RENAMED, "");
    let line = |index: usize| tokens[index].place.map(|place| (place.file, place.line));
    let is_hlsl_syntax = entry.message.starts_with("Expected");
    if is_hlsl_syntax || entry.message.starts_with("syntax error") {
        let wants_end = entry.token == ";" || entry.message.ends_with("SEMICOLON");
        if wants_end && index > 0 && line(index - 1) != line(index) {
            let error = Error::new(format!("expected `;` before `{found}`"));
            return (
                error.with_help("add it at the end of this line"),
                Some(index - 1),
            );
        }
        let error = match is_hlsl_syntax {
            true => Error::new(format!("expected `{}`, found `{found}`", entry.token)),
            false => Error::new(format!("syntax error: `{found}` cannot stand here")),
        };
        let help = match language {
            Language::Hlsl => format!("check what comes just before it; {USE_DXC}"),
            _ => {
                "look just before it for a missing `;`, `,` or operator, or a misspelt type".into()
            }
        };
        return (error.with_help(help), Some(index));
    }

    let mut before = (0..=index).rev().take(REACH);
    let named = before.find(|&index| text(tokens, index) == entry.token);
    let error = match (entry.token, language) {
        _ if entry.message.starts_with("Reserved word") && language == Language::Hlsl => {
            error.with_help(USE_DXC)
        }
        _ if entry.message.starts_with("Reserved word") => error.with_help("choose another name"),
        ("mainImage", _) if entry.message.contains("no matching") => {
            error.with_help("define it as `void mainImage(out vec4 colour, in vec2 pixel)`")
        }
        ("texture" | "textureLod", Language::Glsl) if entry.message.contains("no matching") => {
            error.with_help(
                "give a `sampler2D` and a `vec2`; cube and 3-D textures are not supported",
            )
        }
        _ => error,
    };
    (error, named.or(Some(index)))
}
