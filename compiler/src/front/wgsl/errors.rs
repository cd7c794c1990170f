//! naga's errors, in the user's terms.

use super::key;
use crate::Error;
use crate::front::{text::Text, too_deep};
use naga::back::pipeline_constants::PipelineConstantError;
use naga::valid::ValidationError;
use naga::{Module, Scalar, Span, TypeInner, VectorSize, WithSpan};

/// Parts of the validator's messages, and what to do about each.
const HELP: [(&str, &str); 5] = [
    (
        "can't work with",
        "convert one side, as in `f32(n)`; WGSL converts only literals",
    ),
    (
        "Binding decoration",
        "put `@group(0) @binding(N)` before a buffer or a texture",
    ),
    ("not a boolean", "compare it with something, as in `x != 0`"),
    (
        "array stride",
        "make the elements of a uniform array `vec4`s, or use `var<storage>`",
    ),
    ("permissions", "declare it `var<storage, read_write>`"),
];

fn at(error: Error, text: &Text, span: Option<Span>) -> Error {
    let range = span.and_then(Span::to_range);
    error.at(range.map(|range| text.locate(range.start)))
}

pub(super) fn unparsed(text: &Text, error: &naga::front::wgsl::ParseError) -> Error {
    let message = error.message();
    if error.notes().any(|note| note.contains("recursion limit")) {
        return too_deep();
    }
    let labels = error.labels().take(1).map(|(_, label)| label);
    let help: Vec<_> = (labels.chain(error.notes()))
        .filter(|hint| !message.contains(hint) && !hint.contains("{Abstract"))
        .collect();
    let help = help.join("; ").replace(":; allowed type:", ":");
    let help = help
        .replace("; allowed type:", ",")
        .replace("unknown identifier", "check its spelling, or declare it");
    let mut found = Error::new(message);
    found.help = match message.starts_with("expected `;`") {
        true => Some("add it at the end of the statement before".into()),
        false => Some(help).filter(|help| !help.is_empty()),
    };
    at(found, text, error.labels().next().map(|(span, _)| span))
}

/// naga's causes run from the function inwards, and so do its spans. The last say the most.
pub(super) fn invalid(text: &Text, error: &WithSpan<ValidationError>) -> Error {
    let outermost: &dyn std::error::Error = error.as_inner();
    let causes = std::iter::successors(Some(outermost), |cause| cause.source());
    let causes: Vec<_> = causes.map(ToString::to_string).collect();
    let mut telling: Vec<_> = (causes.iter().map(String::as_str))
        .filter(|cause| !cause.ends_with("is invalid"))
        .collect();
    if telling.is_empty() {
        telling.extend(causes.last().map(String::as_str));
    }
    let mut found = Error::new(without_handles(&with_type_names(telling.join(": "))));
    let known = HELP.iter().find(|(part, _)| found.message.contains(part));
    found.help = known.map(|(_, help)| help.to_string());
    at(found, text, error.spans().last().map(|(span, _)| *span))
}

/// The validator prints types as it holds them.
fn with_type_names(mut message: String) -> String {
    let scalars = [
        (Scalar::F32, "f32"),
        (Scalar::I32, "i32"),
        (Scalar::U32, "u32"),
        (Scalar::BOOL, "bool"),
    ];
    for (scalar, name) in scalars {
        let mut rename = |ty: TypeInner, name: String| {
            message = message.replace(&format!("{ty:?}"), &format!("`{name}`"));
        };
        rename(TypeInner::Scalar(scalar), name.into());
        for size in [VectorSize::Bi, VectorSize::Tri, VectorSize::Quad] {
            let vector = format!("vec{}<{name}>", size as u8);
            rename(TypeInner::Vector { size, scalar }, vector);
        }
    }
    message
}

/// It calls an expression or a type by its number, as in `[7]`.
fn without_handles(message: &str) -> String {
    let is_handle = |word: &str| {
        let number = word.strip_prefix('[').and_then(|rest| rest.split_once(']'));
        number.is_some_and(|(number, _)| number.parse::<u32>().is_ok())
    };
    let words = message.split(' ').map(|word| match word.split_once(']') {
        Some((_, rest)) if is_handle(word) => format!("this{rest}"),
        _ => word.into(),
    });
    let message = words.collect::<Vec<_>>().join(" ");
    (message.replace("this (of type `", "`").replace("`)", "`"))
        .replace("condition this", "condition")
}

pub(super) fn unfixed(text: &Text, module: &Module, error: PipelineConstantError) -> Error {
    match error {
        PipelineConstantError::ValidationError(error) => invalid(text, &error),
        PipelineConstantError::MissingValue(missing) => {
            let mut overrides = module.overrides.iter();
            let found = overrides.find(|(_, item)| key(item).as_ref() == Some(&missing));
            let name = found.and_then(|(_, item)| item.name.as_ref());
            let name = name.unwrap_or(&missing);
            let error = Error::new(format!("the override `{name}` has no value"))
                .with_help(format!("give it a default, or pass `-D {name}=VALUE`"));
            let span = found.map(|(handle, _)| module.overrides.get_span(handle));
            at(error, text, span)
        }
        PipelineConstantError::DstRangeTooSmall | PipelineConstantError::SrcNeedsToBeFinite => {
            Error::new("a value given with `-D` does not fit the type of its override")
        }
        other => Error::new(format!("with these values of the overrides: {other}")),
    }
}
