//! WGSL, through naga.

mod errors;
mod lets;
mod lines;
mod linkage;
mod pointers;

use super::text::{Comments, Text, check_nesting};
use super::{Job, Language, Spirv, no_such_entry};
use crate::Error;
use crate::interface::Role;
use errors::{invalid, unfixed, unparsed};
use lines::Lines;
use naga::back::pipeline_constants::process_overrides;
use naga::back::spv::Capability;
use naga::back::{PipelineConstants, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{ArraySize, Block, EntryPoint, FastHashSet, Module, ShaderStage, Statement};
use naga::{Type, TypeInner};
use rspirv::spirv::Op;
use std::num::NonZero;
use std::sync::LazyLock;

const HEADER_WORDS: usize = 5;

/// All but 8-bit integers, without which naga packs and unpacks bytes in words.
static CAPABILITIES: LazyLock<FastHashSet<Capability>> = LazyLock::new(|| {
    let all = (0..=u16::MAX.into()).filter_map(Capability::from_u32);
    all.filter(|&it| it != Capability::Int8).collect()
});

pub(super) fn translate(job: &Job) -> Result<Spirv, Error> {
    let mut text = Text::new(job.path, job.bytes, Comments::Wgsl)?;
    job.admit(text.code.len())?;
    check_nesting(text.code.bytes(), |offset| Some(text.locate(offset)))?;
    drop_enable_subgroups(&mut text.code);
    let imports = job.libraries.map(|it| linkage::declare(&mut text, it));

    let mut module = naga::front::wgsl::parse_str(&text.code).map_err(|error| {
        let error = unparsed(&text, &error);
        linkage::unlinked(&text, &error).unwrap_or(error)
    })?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    let mut validate = |module: &Module| validator.validate(module).map_err(|e| invalid(&text, &e));
    let mut info = validate(&module)?;
    if pointers::pass_copies(&mut module) {
        info = validate(&module)?;
    }
    if job.options.watch {
        lets::store_all(&mut module, &info);
        info = validate(&module)?;
    }
    let values = override_values(&module, &job.options.defines)?;
    fix_array_sizes(&mut module, &values);
    let entry = choose_entry(&module, job.options.entry.as_deref(), job.options.role);
    let mut words = match &imports {
        None => {
            let entry = entry?;
            let chosen = Some((entry.stage, &*entry.name));
            let (fixed, info) = process_overrides(&module, &info, chosen, &values)
                .map_err(|error| unfixed(&text, &module, error))?;
            write(&mut fixed.into_owned(), &info, Some(entry), &text)?
        }
        Some(imports) => {
            let is_library = module.entry_points.is_empty() && job.may_be_library();
            let entry = (!is_library).then_some(entry).transpose()?;
            let entry = entry.map(|entry| entry.name.clone());
            let (mut fixed, info) = linkage::finish(module, entry.as_deref(), &values, &text)?;
            let words = write(&mut fixed, &info, None, &text)?;
            linkage::mark(&words, &fixed, imports, &text)?
        }
    };
    if !text.code.contains("wgpu_int16") {
        widen_exponents(&mut words);
    }
    Ok(Spirv::new(words, Language::Wgsl))
}

/// The SPIR-V of what an entry point uses, or else of the whole module.
fn write(
    module: &mut Module,
    info: &ModuleInfo,
    entry: Option<&EntryPoint>,
    text: &Text,
) -> Result<Vec<u32>, Error> {
    let lines = Lines::take(module);
    // The machine itself bounds loops and accesses, zeroes memory and divides as WGSL does.
    let options = spv::Options {
        lang_version: (1, 5),
        flags: spv::WriterFlags::DEBUG | spv::WriterFlags::LABEL_VARYINGS,
        capabilities: Some(CAPABILITIES.clone()),
        bounds_check_policies: naga::proc::BoundsCheckPolicies::default(),
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        force_loop_bounding: false,
        emit_int_div_checks: false,
        debug_info: Some(spv::DebugInfo {
            source_code: &lines.blanks(),
            file_name: &text.path.to_string_lossy(),
            language: spv::SourceLanguage::WGSL,
        }),
        ..spv::Options::default()
    };
    let pipeline = entry.map(|entry| spv::PipelineOptions {
        shader_stage: entry.stage,
        entry_point: entry.name.clone(),
    });
    let mut words =
        spv::write_vec(module, info, &options, pipeline.as_ref()).map_err(Error::new)?;
    lines.restore(&mut words, text);
    Ok(words)
}

/// naga gives the exponent of an f16's `frexp` 16 bits, where WGSL has 32.
fn widen_exponents(module: &mut [u32]) {
    edit_each(module, Op::TypeInt, |operands| {
        if let [_, bits @ 16, ..] = operands {
            *bits = 32;
        }
    });
}

/// Hands out the operands of each instruction of one kind, in a module that naga has written.
fn edit_each(module: &mut [u32], op: Op, mut edit: impl FnMut(&mut [u32])) {
    let mut rest = &mut module[HEADER_WORDS..];
    while let Some(&head) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at_mut(head as usize >> 16);
        if head & 0xffff == op as u32 {
            edit(&mut instruction[1..]);
        }
    }
}

/// The blocks that stand directly in a statement.
fn inner_blocks(statement: &mut Statement) -> impl Iterator<Item = &mut Block> {
    let blocks = match statement {
        Statement::Block(inner) => vec![inner],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Loop {
            body, continuing, ..
        } => vec![body, continuing],
        Statement::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
        _ => Vec::new(),
    };
    blocks.into_iter()
}

/// naga has subgroups always, and refuses the standard's directive that asks for them.
fn drop_enable_subgroups(code: &mut String) {
    let mut start = 0;
    while let Some(length) = code[start..].find(';') {
        let range = start..start + length + 1;
        let directive = &code[range.clone()];
        let mut words = directive.split(|c: char| c.is_whitespace() || ",;(".contains(c));
        match words.find(|word| !word.is_empty()) {
            Some("enable") => {
                let others: Vec<_> = words.filter(|w| !["", "subgroups"].contains(w)).collect();
                let mut kept = match others[..] {
                    [] => String::new(),
                    _ => format!("enable {};", others.join(",")),
                };
                if directive.contains("subgroups") {
                    kept.extend(directive.matches('\n'));
                    let padded = format!("{kept:length$} ");
                    code.replace_range(range.clone(), &padded);
                }
            }
            Some("requires" | "diagnostic") => {}
            _ => return,
        }
        start = code.floor_char_boundary(range.end);
    }
}

/// The one named; else the only one that mugo can run; else `main`.
fn choose_entry<'a>(
    module: &'a Module,
    wanted: Option<&str>,
    role: Option<Role>,
) -> Result<&'a EntryPoint, Error> {
    let runs = |e: &&EntryPoint| {
        matches!(
            (e.stage, role),
            (ShaderStage::Compute, None | Some(Role::Mesh))
                | (ShaderStage::Fragment, None | Some(Role::Fragment))
                | (ShaderStage::Vertex, Some(Role::Vertex))
        )
    };
    let entries: Vec<_> = module.entry_points.iter().filter(runs).collect();
    let named = |name| entries.iter().copied().find(|entry| entry.name == name);
    let chosen = match (wanted, &entries[..]) {
        (_, []) if let Some(role) = role => return Err(role.is_missing(None)),
        (_, []) => {
            let error = Error::new("the source has no compute or fragment entry point");
            return Err(error.with_help("mark a function `@compute` or `@fragment`"));
        }
        (Some(name), _) => named(name),
        (None, [only]) => Some(*only),
        (None, _) => named("main"),
    };
    let names: Vec<_> = entries.iter().map(|entry| entry.name.as_str()).collect();
    chosen.ok_or_else(|| no_such_entry(wanted, &names))
}

/// What naga calls an override: its `@id` if it has one.
fn key(of: &naga::Override) -> Option<String> {
    of.id.map(|id| id.to_string()).or_else(|| of.name.clone())
}

fn override_values(
    module: &Module,
    defines: &[(String, String)],
) -> Result<PipelineConstants, Error> {
    let overrides = || module.overrides.iter().map(|(_, item)| item);
    let entry = |(name, value): &(String, String)| {
        let is_it =
            |item: &&naga::Override| [&item.name, &key(item)].contains(&&Some(name.clone()));
        let Some(item) = overrides().find(is_it) else {
            let known: Vec<_> = overrides().filter_map(|o| o.name.as_deref()).collect();
            let error = Error::new(format!("the source has no override called `{name}`"));
            return Err(error.with_help(match known[..] {
                [] => format!("for WGSL, `-D` sets what is declared as `override {name}`"),
                _ => format!("it has {}", known.join(", ")),
            }));
        };
        let is_float = module.types[item.ty].inner.scalar_kind() == Some(naga::ScalarKind::Float);
        let number = number(value).filter(|number| is_float || number.fract() == 0.0);
        let number = number.ok_or_else(|| {
            let wanted = if is_float { "a" } else { "a whole" };
            Error::new(format!("the override `{name}` cannot be `{value}`"))
                .with_help(format!("give {wanted} number, `true` or `false`"))
        })?;
        Ok((key(item).unwrap_or_default(), number))
    };
    defines.iter().map(entry).collect()
}

/// Gives an array whose size is an override the value that was set for that. Left to itself, naga
/// puts the value after all other constants, and then refuses the order of its own types.
fn fix_array_sizes(module: &mut Module, values: &PipelineConstants) {
    let sized = |(handle, ty): (naga::Handle<Type>, &Type)| {
        let TypeInner::Array {
            base,
            size: ArraySize::Pending(count),
            stride,
        } = ty.inner
        else {
            return None;
        };
        let count = *values.get(&key(&module.overrides[count])?)?;
        let size = ArraySize::Constant(NonZero::new(count as u32)?);
        // No two types may be equal, so it gets a name that no source can spell.
        let name = Some(format!("array {}", handle.index()));
        Some((
            handle,
            Type {
                name,
                inner: TypeInner::Array { base, size, stride },
            },
        ))
    };
    let fixed: Vec<_> = module.types.iter().filter_map(sized).collect();
    for (handle, ty) in fixed {
        module.types.replace(handle, ty);
    }
}

/// The value of a literal, with or without WGSL's suffix.
fn number(text: &str) -> Option<f64> {
    match (text, text.strip_prefix("0x")) {
        ("true", _) => Some(1.0),
        ("false", _) => Some(0.0),
        (_, Some(hex)) => u32::from_str_radix(hex.trim_end_matches(['u', 'i']), 16)
            .ok()
            .map(f64::from),
        _ => text.trim_end_matches(['u', 'i', 'f', 'h']).parse().ok(),
    }
}
