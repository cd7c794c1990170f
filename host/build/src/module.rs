//! The Rust module that describes a program to the firmware.

use std::collections::HashSet;

use mugo_isa::{Binding, BindingKind, Program, Target, Uniform, UniformType};

/// The module of a program, whose file lies beside it under this name.
pub fn generate(program: &Program<'_>, file: &str) -> String {
    // All constant buffers lie in one array, each from its start to the next one's.
    let mut starts = vec![0];
    for (index, binding) in program.bindings().enumerate() {
        let described = program.uniforms().filter(|it| it.binding() == index);
        let words = match binding.kind() {
            BindingKind::Constants { bytes } => bytes.div_ceil(4) as usize,
            _ => 0,
        };
        starts.push(starts[index] + described.map(|it| it.end()).fold(words, usize::max));
    }
    let (count, words) = (starts.len() - 1, starts[starts.len() - 1]);

    let (mut slots, mut indices, mut names) = (String::new(), String::new(), Names::default());
    for (index, binding) in program.bindings().enumerate() {
        let (name, range) = (label(&binding), starts[index]..starts[index + 1]);
        slots += &match range.is_empty() {
            true => "        ::mugo_vm::Binding::none(),\n".into(),
            false => format!("        ::mugo_vm::Binding::read(&uniforms[{range:?}]),\n"),
        };
        let constant = names.give(&name.to_ascii_uppercase());
        indices += &format!("    /// That of `{}`.\n", name.escape_debug());
        indices += &format!("    pub const {constant}: usize = {index};\n");
    }

    let (mut fields, mut defaults, mut stores) = (String::new(), String::new(), String::new());
    let mut names = Names::default();
    for uniform in program.uniforms() {
        let field = names.give(uniform.name());
        let (ty, default) = type_and_default(&uniform);
        fields += &format!("    /// `{}`.\n", uniform.name().escape_debug());
        fields += &format!("    pub {field}: {ty},\n");
        defaults += &format!("            {field}: {default},\n");
        stores += &store(&uniform, &field, starts[uniform.binding()] + uniform.word());
    }

    format!(
        "// Written by mugo-build.

/// The program file.
#[allow(dead_code)]
pub static PROGRAM: &[u8] = include_bytes!({file:?});

/// The shader's uniforms.
#[allow(dead_code, non_snake_case)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Uniforms {{
{fields}}}

#[allow(clippy::all, clippy::pedantic)]
impl Default for Uniforms {{
    fn default() -> Self {{
        Self {{
{defaults}        }}
    }}
}}

#[allow(dead_code, unused_mut, clippy::all, clippy::pedantic)]
impl Uniforms {{
    /// Lays them out as the shader reads them, for [`slots`].
    pub fn to_words(&self) -> [u32; {words}] {{
        let mut words = [0; {words}];
{stores}        words
    }}
}}

/// A slot for each binding. Those of the uniforms read these words, and the others are empty.
#[allow(dead_code, unused_variables, clippy::all, clippy::pedantic)]
pub fn slots(uniforms: &[u32; {words}]) -> [::mugo_vm::Binding<'_>; {count}] {{
    [
{slots}    ]
}}

/// Where each binding is among the [`slots`].
#[allow(dead_code)]
pub mod slot {{
{indices}}}
"
    )
}

/// Its name, or else what a listing calls it.
fn label(binding: &Binding<'_>) -> String {
    let family = match binding.kind() {
        _ if !binding.name().is_empty() => return binding.name().into(),
        BindingKind::Constants { .. } => "CB",
        BindingKind::Image { .. } => "t",
        BindingKind::Export(Target::Colour) => "PIX",
        BindingKind::Export(Target::Position) => "POS",
        BindingKind::Export(_) => "PARAM",
        _ => "RAT",
    };
    format!("{family}{}", binding.number())
}

fn type_and_default(uniform: &Uniform<'_>) -> (String, String) {
    let value = |bits: u32| match uniform.ty() {
        UniformType::I32 => ("i32", bits.cast_signed().to_string()),
        UniformType::U32 => ("u32", bits.to_string()),
        _ => ("f32", format!("f32::from_bits({bits:#x})")),
    };
    let (ty, _) = value(0);
    let values: Vec<_> = uniform.default().map(|bits| value(bits).1).collect();
    match &values[..] {
        [one] => (ty.into(), one.clone()),
        all => (
            format!("[{ty}; {}]", all.len()),
            format!("[{}]", all.join(", ")),
        ),
    }
}

/// The loop that puts a field's components into `words`, from `first` on.
fn store(uniform: &Uniform<'_>, field: &str, first: usize) -> String {
    let components = match uniform.default().len() {
        1 => format!("[self.{field}]"),
        _ => format!("self.{field}"),
    };
    let statement = match (uniform.ty().locate(0), uniform.ty().is_float()) {
        ((_, Some(bit)), _) => {
            let half = format!("(n + {})", bit / 16);
            let bits = "::mugo_vm::num::f32_to_f16(value.to_bits())";
            format!("words[{first} + {half} / 2] |= {bits} << ({half} % 2 * 16)")
        }
        (_, true) => format!("words[{first} + n] = value.to_bits()"),
        (_, false) => format!("words[{first} + n] = *value as u32"),
    };
    format!(
        "        for (n, value) in {components}.iter().enumerate() {{\n            {statement};\n        }}\n"
    )
}

/// Gives out Rust identifiers, no two alike.
#[derive(Default)]
struct Names(HashSet<String>);

impl Names {
    /// `light.colour` becomes `light_colour`, and `weights[2]` becomes `weights_2`.
    fn give(&mut self, name: &str) -> String {
        /// Not even a raw identifier may be one of these.
        const RESERVED: [&str; 6] = ["", "_", "crate", "self", "Self", "super"];
        let is_foreign = |c: char| !c.is_ascii_alphanumeric();
        let mut name = name.replace(']', "").replace(is_foreign, "_");
        if name.starts_with(|c: char| c.is_ascii_digit()) {
            name.insert(0, '_');
        }
        while RESERVED.contains(&name.as_str()) || !self.0.insert(name.clone()) {
            name.push('_');
        }
        format!("r#{name}")
    }
}
