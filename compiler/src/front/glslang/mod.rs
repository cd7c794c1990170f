//! GLSL and HLSL, through glslang.
//!
//! 1. glslang's preprocessor runs, on the files that [`sources`] finds.
//! 2. Its output becomes [`tokens`], each of which knows its place in the user's files.
//! 3. [`glsl`] or [`hlsl`] edits them into the dialect that glslang takes for Vulkan.
//! 4. glslang parses them, one token to a line. So each line number that comes back, in the [`log`]
//!    or in the module's [`debug`] instructions, names a token, and with it a line and a column.
//!
//! For a fragment, [`linkage`] adds to the tokens before and after step 3.

mod binding;
mod debug;
mod defaults;
mod glsl;
mod halves;
mod hlsl;
mod linkage;
mod log;
mod sources;
mod tokens;

use super::text::check_nesting;
use super::{Job, Language, Spirv};
use crate::Error;
use crate::link::symbols;
use binding::{Stage, Unit};
use sources::Sources;
use tokens::Token;

/// A source as glslang is to parse it.
struct Edited<'a> {
    tokens: Vec<Token<'a>>,
    stage: Stage,
    /// The function to start at.
    entry: String,
    /// Whether any uniform is declared with a value.
    has_defaults: bool,
    /// Whether `double` stands in for HLSL's `half`.
    has_halves: bool,
}

pub(super) fn translate(job: &Job, language: Language) -> Result<Spirv, Error> {
    let mut sources = Sources::new(job)?;
    let is_hlsl = language == Language::Hlsl;
    let dialect = glsl::Dialect::of(job.path, &sources);
    let (head, tail, macros) = match is_hlsl {
        true => Default::default(),
        false => (glsl::HEAD, glsl::entry::probe(&sources), dialect.macros()),
    };
    let unit = Unit {
        is_hlsl,
        stage: Stage::Fragment,
        code: &format!("{head}{}{tail}", sources.main()),
    };
    let preprocessed = binding::preprocess(&unit, &sources.preamble(macros)?, &mut sources);
    let preprocessed = preprocessed.map_err(|log| sources.explain(&log, language))?;

    // glslang spaces tokens out, which must not count against the user.
    job.admit(tokens::bytes(&preprocessed).max(preprocessed.len().min(sources.bytes)))?;
    let mut tokens = tokens::read(&preprocessed, &sources);
    let firsts = tokens.iter().filter_map(|token| token.text.bytes().next());
    check_nesting(firsts, |index| sources.locate(tokens[index].place))?;
    check_characters(&tokens, &sources)?;

    let is_library = job.libraries.is_some_and(|libraries| {
        linkage::declare(&mut tokens, language, libraries);
        job.may_be_library() && linkage::add_start(&mut tokens, language)
    });
    let mut edited = match is_hlsl {
        true => hlsl::edit(tokens, job.options.entry.as_deref(), &sources)?,
        false => glsl::edit(tokens, job.options, &dialect, &sources)?,
    };
    let functions = job.libraries.map(|_| linkage::define(&mut edited.tokens));
    let unit = Unit {
        is_hlsl,
        stage: edited.stage,
        code: &tokens::print(&edited.tokens),
    };
    let words = binding::compile(&unit, &edited.entry, functions.is_some()).map_err(|log| {
        let mut error = log::explain(&log, &edited.tokens, &sources, language);
        if edited.has_halves {
            error.message = error.message.replace(halves::STAND_IN, "half");
        }
        error
    })?;
    let symbols = functions.map(|it| linkage::symbols(&words, &it, &edited.tokens, &sources));
    let mut words = debug::restore(&words, &edited.tokens, &sources);
    if edited.has_halves {
        words = halves::narrow(&words);
    }
    let mut spirv = Spirv::new(words, language);
    let places_an_input = |statement: &[Token]| {
        let has = |word| statement.iter().any(|token| token.text == word);
        has("location") && !has("out")
    };
    let mut statements = edited.tokens.split(|token| token.text == ";");
    spirv.links_by_name = !is_hlsl && !statements.any(places_an_input);
    if edited.has_defaults {
        spirv.defaults = defaults::read(&spirv.words)?;
    }
    if let Some(symbols) = symbols {
        spirv.words = symbols::mark(&spirv.words, symbols?, is_library)?;
    }
    spirv.includes = sources.includes;
    Ok(spirv)
}

fn check_characters(tokens: &[Token], sources: &Sources) -> Result<(), Error> {
    // What the preprocessor makes of a character that no token has.
    const STRAY: [&str; 4] = ["<", "bad", "token", ">"];
    let is_stray = |four: &&[Token]| four.iter().map(|token| &*token.text).eq(STRAY);
    match tokens.windows(STRAY.len()).find(is_stray) {
        None => Ok(()),
        Some(stray) => Err(Error::new("this character may stand only in a comment")
            .with_help("remove it, or type it again in plain ASCII")
            .at(sources.locate(stray[0].place))),
    }
}
