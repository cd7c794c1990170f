//! Puts the common file before a GLSL source, and a `main` after a Shadertoy tab.
//!
//! A small source includes the user's files, so errors keep their own lines.

use super::source_text::{has_main, mentions, without_comments};
use crate::{Diagnostic, Error, Shader, printable};
use std::path::Path;

/// The `main` of a Shadertoy tab. The compiler's own would drop the alpha, which buffers keep.
const TAB_MAIN: &str = "layout(location = 0) out vec4 mugo_tab;
void main() { vec4 mugo_colour; mainImage(mugo_colour, gl_FragCoord.xy); mugo_tab = mugo_colour; }";

/// The file that goes before each GLSL source.
pub(super) struct Common<'a> {
    pub name: &'a str,
    /// Its text, with no comments.
    pub code: String,
}

/// A source that includes the GLSL file of this name, if that needs anything before or after it.
pub(super) fn wrapped(common: Option<&Common>, name: &str, text: &str) -> Option<String> {
    let own = without_comments(text);
    // A macro of the common file's may declare either function.
    let code = format!("{}\n{own}", common.map_or("", |it| &it.code));
    let is_tab = mentions(&code, "mainImage") && !has_main(&code);
    (is_tab || common.is_some()).then(|| {
        let is_version = |line: &&str| line.replace([' ', '\t'], "").starts_with("#version");
        let version = own.lines().find(is_version).unwrap_or_default();
        let includes = common.map(|it| it.name).into_iter().chain([name]);
        let includes: String = includes.map(|it| format!("#include \"{it}\"\n")).collect();
        let main = if is_tab { TAB_MAIN } else { "" };
        format!("{version}\n{includes}{main}\n")
    })
}

/// Has all that is said of a `wrapper`, which the user has never seen, name the `file` within.
pub(super) fn unwrapped(
    built: Result<Shader, Error>,
    wrapper: &Path,
    file: &Path,
) -> Result<Shader, Error> {
    let name = printable(&wrapper.to_string_lossy());
    let moved = |it: &Diagnostic| {
        let text = it.to_string();
        let (_line_and_column, message) = text.strip_prefix(&name)?.split_once(": ")?;
        Some(Diagnostic::of_file(file, message))
    };
    match built {
        _ if wrapper == file => built,
        Ok(shader) => {
            let warning =
                |it: &Diagnostic| moved(it).map_or_else(|| it.clone(), Diagnostic::warning);
            let warnings = shader.warnings().iter().map(warning).collect();
            Ok(shader.with_warnings(warnings))
        }
        Err(Error::Source(it)) => Err(moved(&it).unwrap_or(*it).into()),
        Err(Error::Program { path, cause }) if path == wrapper => Err(Error::Program {
            path: file.into(),
            cause,
        }),
        Err(other) => Err(other),
    }
}
