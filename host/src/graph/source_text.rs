//! What can be seen in the text of a source without compiling it.

pub(super) fn mentions(text: &str, name: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .any(|word| word == name)
}

pub(super) fn without_comments(mut text: &str) -> String {
    let mut code = String::new();
    while let Some(start) = text.find('/') {
        code += &text[..start];
        let (skipped, rest) = text[start..].split_at(1);
        text = match rest.chars().next() {
            Some('/') => rest.find('\n').map_or("", |end| &rest[end..]),
            Some('*') => rest[1..].split_once("*/").map_or("", |(_, after)| after),
            _ => {
                code += skipped;
                rest
            }
        };
    }
    code + text
}

/// Whether GLSL with no comments has `void main(`.
pub(super) fn has_main(code: &str) -> bool {
    code.match_indices("main").any(|(at, name)| {
        let (before, after) = (&code[..at], &code[at + name.len()..]);
        before.trim_end().ends_with("void") && after.trim_start().starts_with('(')
    })
}
