//! What the text of a GLSL stage says, and its SPIR-V does not.

use crate::files;
use crate::graph::source_text::mentions;
use mugo_compiler::internal::interface::Interface;
use std::path::Path;

/// Each stage's key, the extension of its files, and the words that no other stage has.
const SIGNS: [(&str, &str, &[&str]); 5] = [
    ("vertex", "vert", &["gl_VertexID", "gl_VertexIndex"]),
    ("hull", "tesc", &["gl_InvocationID", "gl_out"]),
    ("domain", "tese", &["gl_TessCoord"]),
    ("mesh", "comp", &["local_size_x"]),
    (
        "pixel",
        "frag",
        &["gl_FragCoord", "gl_FragColor", "mainImage"],
    ),
];

/// The key that a source belongs under, if all its signs point to one.
pub(super) fn stage(path: &Path, code: &str) -> Option<&'static str> {
    // One file may hold several stages, for the preprocessor to choose from.
    let has = |word: &&str| !code.contains("#if") && mentions(code, word);
    let mut found = SIGNS.into_iter().filter(|(_, extension, words)| {
        files::extension(path).is_some_and(|it| it == *extension) || words.iter().any(has)
    });
    let (key, ..) = found.next()?;
    found.next().is_none().then_some(key)
}

/// The outputs of the stage `before`, as the stage `after` is to see them.
///
/// The compiler joins an input to its namesake, for glslang numbers even those that state no
/// location. Where the two state different ones they are strangers, so the output gets another name.
pub(super) fn offered(mut upstream: Interface, before: &str, after: &str) -> Interface {
    for output in upstream.outputs.iter_mut().flatten() {
        let given = location(before, "out", &output.name);
        let wanted = location(after, "in", &output.name);
        if given.zip(wanted).is_some_and(|(a, b)| a != b) {
            output.name.insert_str(0, "out ");
        }
    }
    upstream
}

/// The location that every declaration of an `in` or `out` variable or block states, as it is written.
fn location<'a>(code: &'a str, direction: &str, name: &str) -> Option<&'a str> {
    let declares = |it: &&str| {
        let is_function = it.trim_end().ends_with(')');
        !is_function && mentions(it, direction) && mentions(it, name)
    };
    let stated = |declaration: &'a str| {
        let (_, rest) = declaration.rsplit_once("location")?;
        let value = rest
            .trim_start()
            .strip_prefix('=')?
            .split([',', ')'])
            .next()?;
        // The preprocessor may leave it out.
        (!rest.contains('#')).then_some(value.trim())
    };
    let mut all = code.split([';', '{', '}']).filter(declares).map(stated);
    let first = all.next()??;
    all.all(|it| it == Some(first)).then_some(first)
}
