//! WGSL as a fragment. A function may be declared with a `;` for its body, and none is left out.

use super::errors::{invalid, unfixed};
use crate::front::text::Text;
use crate::link::symbols::{self, Symbol};
use crate::link::{Fragment, offers};
use crate::{Error, Language, Location, OrderedMap};
use naga::back::PipelineConstants;
use naga::back::pipeline_constants::process_overrides;
use naga::valid::{Capabilities, ModuleInfo, ShaderStages, ValidationFlags, Validator};
use naga::{AddressSpace, Expression, Handle, Module, ShaderStage, Span, TypeInner};
use rustc_hash::{FxHashMap, FxHashSet};

/// The functions that others must define, each with where it is declared or else first called.
pub(super) type Imports = FxHashMap<String, Location>;

/// What a source has at its top level, as far as its words tell.
#[derive(Default)]
struct Outline<'a> {
    declared: FxHashSet<&'a str>,
    /// Each name that comes before a `(`, and the offset at which it first does.
    called: OrderedMap<&'a str, usize>,
    prototypes: Vec<Prototype<'a>>,
}

struct Prototype<'a> {
    name: &'a str,
    /// The offsets of its name and of its `;`.
    start: usize,
    end: usize,
}

impl<'a> Outline<'a> {
    fn new(code: &'a str) -> Self {
        let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
        let (mut outline, mut depth, mut function) = (Self::default(), 0, None);
        let (mut last, mut rest) = (("", 0), code.trim_start());
        while let Some(first) = rest.chars().next() {
            let word = rest.find(|c| !is_in_word(c)).unwrap_or(rest.len());
            let sign = first.len_utf8() + usize::from(rest.starts_with("->"));
            let (token, at) = (&rest[..word.max(sign)], code.len() - rest.len());
            match (last.0, token, depth) {
                // The `>` is that of `var<private>`.
                ("fn" | "struct" | "alias" | "const" | "override" | "var" | ">", _, 0)
                    if word > 0 =>
                {
                    outline.declared.insert(token);
                    function = (last.0 == "fn").then_some((token, at)).or(function);
                }
                (_, "(", _) => _ = outline.called.entry(last.0).or_insert(last.1),
                (_, "{", _) => (depth, function) = (depth + 1, None),
                (_, "}", _) => depth -= 1,
                (_, ";", _) if let Some((name, start)) = function.take() => {
                    let end = at;
                    outline.prototypes.push(Prototype { name, start, end });
                }
                _ => {}
            }
            last = (token, at);
            rest = rest[token.len()..].trim_start();
        }
        outline
    }
}

/// A better error, if naga's is about a function with no body in a source that is not to be linked.
pub(super) fn unlinked(text: &Text, error: &Error) -> Option<Error> {
    let &Prototype { name, start, end } = Outline::new(&text.code).prototypes.first()?;
    let better = || crate::front::no_body(name).at(Some(text.locate(start)));
    (error.location == Some(text.locate(end))).then(better)
}

/// Gives naga a body for each function that the source declares, or calls in a library. Every line
/// stays where it is.
pub(super) fn declare(text: &mut Text, libraries: &[&Fragment]) -> Imports {
    let mut outline = Outline::new(&text.code);
    let (mut imports, mut code, mut copied) = (Imports::default(), String::new(), 0);
    let locate = text.locator();
    for &Prototype { name, start, end } in &outline.prototypes {
        imports.insert(name.into(), locate(start));
        code += &text.code[copied..end];
        code += &body(&text.code[start..end]);
        copied = end + 1;
    }
    code += &text.code[copied..];

    for (&name, &at) in &outline.called {
        if outline.declared.contains(name) {
            continue;
        }
        for offer in offers::of(name, Language::Wgsl, libraries) {
            imports.insert(name.into(), locate(at));
            code += &format!("\n{} {}", offer.prototype, body(&offer.prototype));
            for (name, declaration) in offer.structs {
                if outline.declared.insert(name) {
                    code += &declaration;
                }
            }
        }
    }
    drop(locate);
    text.code = code;
    imports
}

/// One that suits a function's head.
fn body(head: &str) -> String {
    match head.rsplit_once("->") {
        Some((_, result)) => format!("{{ return {}(); }}", result.replace('\n', " ")),
        None => "{}".into(),
    }
}

/// Sets the overrides, and keeps only the entry point of this name, if any.
pub(super) fn finish(
    mut module: Module,
    entry: Option<&str>,
    values: &PipelineConstants,
    text: &Text,
) -> Result<(Module, ModuleInfo), Error> {
    let validate = |module: &Module| {
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
        validator.validate(module).map_err(|it| invalid(text, &it))
    };
    module.entry_points.retain(|it| Some(&*it.name) == entry);
    if !module.overrides.is_empty() {
        let (entries, info) = (module.entry_points.len(), validate(&module)?);
        // With the overrides naga would drop each function that no entry point calls.
        let functions: Vec<_> = module.functions.iter().map(|(handle, _)| handle).collect();
        for function in functions {
            let anchor = anchor(&mut module, function, &info);
            module.entry_points.extend(anchor);
        }
        let info = validate(&module)?;
        let fixed = process_overrides(&module, &info, None, values);
        module = fixed
            .map_err(|it| unfixed(text, &module, it))?
            .0
            .into_owned();
        module.entry_points.truncate(entries);
    }
    let info = validate(&module)?;
    Ok((module, info))
}

/// An entry point that calls a function.
fn anchor(
    module: &mut Module,
    function: Handle<naga::Function>,
    info: &ModuleInfo,
) -> Option<naga::EntryPoint> {
    let (callee, span) = (&module.functions[function], Span::UNDEFINED);
    let (mut caller, mut arguments) = (naga::Function::default(), Vec::new());
    for (binding, &naga::FunctionArgument { ty, .. }) in (0..).zip(&callee.arguments) {
        let (name, init) = (None, None);
        let mut global = |ty, space, binding| {
            let global = naga::GlobalVariable {
                name: None,
                space,
                binding,
                ty,
                init,
                memory_decorations: naga::MemoryDecorations::empty(),
            };
            Expression::GlobalVariable(module.global_variables.append(global, span))
        };
        let argument = match module.types[ty].inner {
            TypeInner::Pointer { base: ty, space } => match space {
                AddressSpace::Function => {
                    let local = naga::LocalVariable { name, ty, init };
                    Expression::LocalVariable(caller.local_variables.append(local, span))
                }
                AddressSpace::Private => global(ty, space, None),
                _ => return None,
            },
            TypeInner::Image { .. } | TypeInner::Sampler { .. } => {
                let group = u32::MAX;
                let binding = naga::ResourceBinding { group, binding };
                global(ty, AddressSpace::Handle, Some(binding))
            }
            _ => Expression::ZeroValue(ty),
        };
        arguments.push(caller.expressions.append(argument, span));
    }
    let result = callee
        .result
        .as_ref()
        .map(|_| Expression::CallResult(function));
    let call = naga::Statement::Call {
        function,
        arguments,
        result: result.map(|result| caller.expressions.append(result, span)),
    };
    caller.body.push(call, span);
    let (stage, side) = match info[function].available_stages {
        stages if stages.contains(ShaderStages::COMPUTE) => (ShaderStage::Compute, 1),
        stages if stages.contains(ShaderStages::FRAGMENT) => (ShaderStage::Fragment, 0),
        _ => return None,
    };
    Some(naga::EntryPoint {
        name: format!("anchor {}", function.index()),
        stage,
        early_depth_test: None,
        workgroup_size: [side; 3],
        workgroup_size_overrides: None,
        function: caller,
        mesh_info: None,
        task_payload: None,
        incoming_ray_payload: None,
    })
}

/// Marks the functions in the `words` that naga has written for a module.
pub(super) fn mark(
    words: &[u32],
    module: &Module,
    imports: &Imports,
    text: &Text,
) -> Result<Vec<u32>, Error> {
    let functions = symbols::functions(words)?;
    let ids: FxHashMap<_, _> = functions.iter().map(|it| (&it.name, it.id)).collect();
    let locate = text.locator();
    let symbol = |(handle, function): (_, &naga::Function)| {
        let name = function.name.as_ref()?;
        let is_pointer = |argument: &naga::FunctionArgument| {
            matches!(module.types[argument.ty].inner, TypeInner::Pointer { .. })
        };
        let span = module.functions.get_span(handle).to_range();
        let defined_at = || span.map(|span| locate(span.start));
        let symbol = Symbol {
            name: name.clone(),
            is_import: imports.contains_key(name),
            by_reference: function.arguments.iter().map(is_pointer).collect(),
            location: imports.get(name).cloned().or_else(defined_at),
        };
        Some((*ids.get(name)?, symbol))
    };
    let symbols = module.functions.iter().filter_map(symbol).collect();
    symbols::mark(words, symbols, module.entry_points.is_empty())
}
