//! Tells what a file is: by its name, and where that does not tell, by its contents.

use crate::{Language, files, link};
use mugo_isa::text;
use std::path::Path;

pub(crate) enum Kind {
    /// A program file, which may be that of a graph.
    Built,
    /// The TOML of a graph.
    Graph,
    /// What the compiler takes. A fragment counts as SPIR-V.
    Source(Language),
    /// Any other text.
    Listing(String),
    Unknown,
}

impl Kind {
    pub fn of(path: &Path, bytes: &[u8]) -> Self {
        let extension = files::extension(path).unwrap_or_default();
        if extension == "mugo" || bytes.starts_with(b"MUGO") {
            return Self::Built;
        } else if extension == "toml" {
            return Self::Graph;
        }
        let is_spirv = bytes.starts_with(b"\x03\x02\x23\x07") || link::is_fragment(path, bytes);
        if let Some(language) = Language::of(path).or(is_spirv.then_some(Language::Spirv)) {
            return Self::Source(language);
        }
        let text = mugo_compiler::decode(bytes);
        // A listing may quote its source in comments.
        let is_listing =
            || extension == "vliw" || text::assemble(&text, &Default::default()).is_ok();
        match guess(&text) {
            _ if text.contains('\0') => Self::Unknown,
            Some(language) if !is_listing() => Self::Source(language),
            _ => Self::Listing(text),
        }
    }

    pub fn language(&self) -> Option<Language> {
        match *self {
            Self::Source(language) => Some(language),
            _ => None,
        }
    }
}

/// The language of a source whose name does not tell, as that of a pipe does not.
fn guess(text: &str) -> Option<Language> {
    const SIGNS: [(&str, Language); 8] = [
        ("@compute", Language::Wgsl),
        ("@fragment", Language::Wgsl),
        ("numthreads", Language::Hlsl),
        ("SV_T", Language::Hlsl),
        ("mainImage", Language::Glsl),
        ("gl_Frag", Language::Glsl),
        ("#version", Language::Glsl),
        ("void main", Language::Glsl),
    ];
    let found = SIGNS.into_iter().find(|(sign, _)| text.contains(sign));
    found.map(|(_, language)| language)
}
