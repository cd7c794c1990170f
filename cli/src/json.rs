//! What `--json` prints, and the values that several reports have.
//!
//! Each command's shape is a struct beside it. `docs/json.md` promises every key, so a field may be
//! added, and never renamed or removed.

use crate::failure::Failure;
use mugo_host::{Value, files, printable};
use serde::{Serialize, Serializer};
use std::path::Path;

#[derive(clap::Args, Clone, Copy)]
#[group(skip)]
pub struct Flag {
    /// Print the result as JSON
    #[arg(id = "json", long, help_heading = None)]
    pub is_set: bool,
}

impl Flag {
    /// Refuses a file on standard output, which must then hold nothing but JSON.
    pub fn check_apart_from(self, output: &Path) -> Result<(), Failure> {
        if self.is_set && files::is_stdout(output) {
            let message = "--json takes standard output; write the other result to a file";
            return Err(Failure::Usage(message.into()));
        }
        Ok(())
    }

    /// A report as JSON, or else as the text that `for_people` makes of it.
    pub fn choose<T: Serialize>(self, report: &T, for_people: impl FnOnce(&T) -> String) -> String {
        match self.is_set {
            true => document(report),
            false => for_people(report),
        }
    }
}

/// A report, as one line.
pub fn document(report: &impl Serialize) -> String {
    fragment(report) + "\n"
}

/// A value, in which whatever a terminal would obey is escaped, so that a name survives whole.
pub fn fragment(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).expect("no report has a map or a path");
    let mut escaped = String::with_capacity(json.len());
    for (character, shown) in json.chars().zip(printable(&json).chars()) {
        if character == shown {
            escaped.push(character);
            continue;
        }
        for unit in character.encode_utf16(&mut [0; 2]) {
            escaped += &format!("\\u{unit:04x}");
        }
    }
    escaped
}

/// A float. JSON has no number for one that is not finite, so that is a string.
#[derive(Clone, Copy)]
pub struct Float<T = f64>(pub T);

impl<T: Copy + Into<f64> + Serialize> Serialize for Float<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.into() {
            f64::INFINITY => "Infinity".serialize(serializer),
            f64::NEG_INFINITY => "-Infinity".serialize(serializer),
            float if float.is_nan() => "NaN".serialize(serializer),
            _ => self.0.serialize(serializer),
        }
    }
}

/// A component of a uniform.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Number {
    Float(Float<f32>),
    Integer(i64),
}

impl From<Value> for Number {
    fn from(value: Value) -> Self {
        match value {
            Value::Float(float) => Self::Float(Float(float)),
            Value::Integer(integer) => Self::Integer(integer),
            _ => Self::Integer(value.bits().unwrap_or_default().into()),
        }
    }
}

/// A line of a source.
#[derive(Serialize)]
pub struct Line {
    file: String,
    number: u32,
    text: String,
}

impl From<&mugo_host::Line> for Line {
    fn from(line: &mugo_host::Line) -> Self {
        Self {
            file: line.file.to_string_lossy().into(),
            number: line.number,
            text: line.text.clone(),
        }
    }
}

/// A uniform of a program on a board.
#[derive(Serialize)]
pub struct Uniform {
    name: String,
    /// None while the board fills it in.
    values: Option<Vec<Number>>,
}

impl From<mugo_host::Uniform> for Uniform {
    fn from(uniform: mugo_host::Uniform) -> Self {
        let values = uniform.values.into_iter().map(Number::from).collect();
        Self {
            name: uniform.name,
            values: (!uniform.is_fed).then_some(values),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_float_is_a_number_as_far_as_it_can_be() {
        let floats = [0.1, -0.0, f32::NAN, f32::INFINITY, f32::NEG_INFINITY].map(Float);
        let expected = r#"[0.1,-0.0,"NaN","Infinity","-Infinity"]"#;
        assert_eq!(fragment(&floats), expected);
    }

    #[test]
    fn a_name_is_escaped_and_not_changed() {
        let json = fragment(&"é\x1b\x7f\u{9b}\u{202e}\u{fffd}");
        assert_eq!(json, "\"é\\u001b\\u007f\\u009b\\u202e\u{fffd}\"");
    }
}
