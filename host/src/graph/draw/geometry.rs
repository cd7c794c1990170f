//! The stages that make vertices: what each gives to the next, and its ports.

use super::ports::{Program, Records, clauses};
use crate::graph::layout::{Record, Scalar};
use crate::graph::reflect::Types;
use crate::{Error, Language};
use mugo_compiler::internal::interface::{self, Interface, Varying};
use mugo_isa::{Access, Axis, BindingKind, Id, Op, Operand, Register, Source, Space, Target};
use mugo_pipeline::internal::draw::{self, BATCH, Detail, FIRST_CONTROL_WORD, Input, Port, Stage};

const READ: BindingKind = BindingKind::Buffer { writable: false };
const WRITE: BindingKind = BindingKind::Buffer { writable: true };

/// What a stage gives to the next one. Notes the sizes that follow from that.
pub(super) fn interface(
    program: &mut Program,
    upstream: &Interface,
    detail: &mut Detail,
) -> Result<Interface, Error> {
    let mut interface = program.interface.clone().unwrap_or_default();
    if program.is_listing() && program.stage != Stage::Hull {
        interface.vertex_words = exported_words(program)?;
        interface.modes.clone_from(&upstream.modes);
    }
    match program.stage {
        Stage::Vertex if upstream.points > 0 => {
            (interface.points, interface.first_word) = (upstream.points, upstream.first_word);
            detail.control_words = interface.vertex_words as u8;
            return Ok(interface);
        }
        Stage::Hull => {
            let controls = usize::from(detail.control_points) * usize::from(detail.control_words);
            let own = program.first().header.lds_bytes as usize / 4;
            detail.patch_words = own.max(FIRST_CONTROL_WORD + controls) as u16;
            return Ok(interface);
        }
        Stage::Mesh => mesh(program, &mut interface, detail)?,
        _ if !exports(program).any(|word| word == 0) => {
            return Err(program.refusal("gives no position", "export one to `POS0`"));
        }
        _ => detail.is_flat_from_last = interface.is_opengl,
    }
    detail.vertex_words = interface.vertex_words as u8;
    Ok(interface)
}

/// The word of a vertex that an access exports to, if it is such an export.
fn exported_word(program: &mugo_isa::build::Program, access: &Access) -> Option<usize> {
    let (Op::Export, Space::Binding(index)) = (access.op, access.space) else {
        return None;
    };
    let binding = program.bindings.get(usize::from(index))?;
    match (binding.kind, usize::from(binding.number)) {
        (BindingKind::Export(Target::Position), 0) => Some(0),
        (BindingKind::Export(Target::Parameter), number) => Some(4 + 4 * number),
        _ => None,
    }
}

fn exports(program: &Program) -> impl Iterator<Item = usize> {
    (program.accesses()).filter_map(|access| exported_word(program.first(), access))
}

fn exported_words(program: &Program) -> Result<u32, Error> {
    let last = exports(program).max().unwrap_or(0);
    if last / 4 > draw::MOST_PARAMETERS {
        let what = format!(
            "exports to PARAM{}, and the last is PARAM{}",
            last / 4 - 1,
            draw::MOST_PARAMETERS - 1
        );
        return Err(program.refusal(&what, ""));
    }
    Ok(last as u32 + 4)
}

/// Finds a mesh shader's buffers, and the layouts that it declares for them.
fn mesh(
    program: &mut Program,
    interface: &mut Interface,
    detail: &mut Detail,
) -> Result<(), Error> {
    const VERTICES: &str = "`vertices` is an array of structs of 32-bit numbers and vectors, of which the first is the position";
    const TRIANGLES: &str =
        "`triangles` is an array of vectors of three integers, or of integers, three to a triangle";
    let Some(triangles) = program.binding_called("triangles") else {
        return Err(program.refusal("has no buffer called `triangles`", TRIANGLES));
    };
    program.bind(Port::Triangles, triangles);
    let Some(source) = &program.part.source else {
        return match exports(program).any(|word| word == 0) {
            true => Ok(()),
            false => Err(program.refusal("gives no position", "export one to `POS0`")),
        };
    };
    let Some(vertices) = program.binding_called("vertices") else {
        return Err(program.refusal("has no buffer called `vertices`", VERTICES));
    };
    let spirv = source.translate()?;
    let types = Types::of(&spirv);
    let record = |index: u8| types.record(&program.first().bindings[usize::from(index)].name);

    let is_triangle = |it: &Record| it.scalars.iter().all(|it| it.kind != 'f' && it.bytes == 4);
    detail.triangle_words = match record(triangles)
        .filter(is_triangle)
        .and_then(|it| it.stride)
    {
        Some(4 | 12) => 3,
        Some(16) => 4,
        _ => return Err(program.refusal("has `triangles` of the wrong type", TRIANGLES)),
    };
    let wrong = || program.refusal("has `vertices` of the wrong type", VERTICES);
    let vertex = record(vertices)
        .filter(|it| it.stride.is_some())
        .ok_or_else(wrong)?;
    interface.outputs = Some(members(&vertex).ok_or_else(wrong)?);
    interface.vertex_words = vertex.bytes() / 4;
    interface.is_opengl = spirv.language == Language::Glsl;
    if interface.vertex_words > interface::VERTEX_WORDS {
        let what = format!(
            "has vertices of {} bytes, and the limit is {}",
            vertex.bytes(),
            4 * interface::VERTEX_WORDS
        );
        return Err(program.refusal(&what, ""));
    }
    program.bind(Port::Vertices, vertices);
    Ok(())
}

/// The members that follow a vertex's position, at one location after another.
fn members(vertex: &Record) -> Option<Vec<Varying>> {
    let varying = |location: u32, name: &str, range: std::ops::Range<usize>| {
        let scalars = vertex.scalars.get(range)?;
        let first = scalars.first()?;
        let is_next = |(n, it): (u32, &Scalar)| it.bytes == 4 && it.offset == first.offset + 4 * n;
        let words = first.offset / 4..first.offset / 4 + scalars.len() as u32;
        ((0..).zip(scalars).all(is_next))
            .then(|| Varying::new(name, location, words, first.kind == 'f'))
    };
    varying(0, "", 0..4).filter(|position| position.word == 0 && position.is_float)?;
    let others = vertex.members.iter().filter(|(_, range)| range.start >= 4);
    let others = (0..).zip(others);
    (others.map(|(location, (name, range))| varying(location, name, range.clone()))).collect()
}

/// Gives a stage its ports. Of a vertex it stores only what is among the pixel stage's inputs.
pub(super) fn tie(
    program: &mut Program,
    inputs: &[Input],
    detail: &mut Detail,
) -> Result<(), Error> {
    check(program)?;
    let index = match program.stage {
        Stage::Hull | Stage::Mesh => Id::LocalIndex,
        _ => {
            for variant in &mut program.variants {
                variant.header.group = [variant.header.lanes.into(), 1, 1];
            }
            Id::Global(Axis::X)
        }
    };
    let index = Operand::from(Source::Id(index));
    if program.stage != Stage::Mesh {
        tie_threads(program, index)?;
    }
    if matches!(program.stage, Stage::Hull | Stage::Domain) {
        tie_patch(program)?;
    }
    if exports(program).next().is_some() {
        tie_exports(program, index, inputs, detail)?;
    }
    Ok(())
}

fn check(program: &Program) -> Result<(), Error> {
    let threads: u32 = program.first().header.group.map(u32::from).iter().product();
    if program.stage == Stage::Hull && threads as usize > BATCH {
        return Err(program.refusal(
            &format!("has {threads} threads, and the limit is {BATCH}"),
            "",
        ));
    }
    for access in program.accesses().filter(|access| access.op.data() > 0) {
        let is_own =
            matches!(access.space, Space::Binding(index) if program.part.own >> index & 1 == 1);
        match program.binding(access.space) {
            None if access.space == Space::Lds && program.stage == Stage::Domain => {
                return Err(program.refusal(
                    "writes to LDS",
                    "it may only read the patch that the hull stage has left there",
                ));
            }
            Some(_) if access.op == Op::Export && program.stage == Stage::Hull => {
                return Err(program.refusal("has an export", "it leaves its results in LDS"));
            }
            Some(binding) if access.op != Op::Export && !is_own => {
                let help = "geometry is made anew for each band of the picture, so write it in a pass before the drawing";
                return Err(program.refusal(&format!("writes to `{}`", binding.name), help));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Loads `R0`.
fn tie_threads(program: &mut Program, index: Operand) -> Result<(), Error> {
    let (space, words) = (program.add(Port::Threads, READ)?, 4);
    let threads = Records {
        space,
        index,
        words,
    };
    if let Some(inputs) = program.binding_called(interface::INPUTS) {
        program.keep(inputs);
        program.rewrite(|access| match access.space == Space::Binding(inputs) {
            true => vec![threads.redirect(access, access.offset as usize / 4)],
            false => vec![access],
        });
    }
    program.begin_with(|live| {
        let wanted = live.iter().filter(|it| it.register() == Register::R0);
        clauses(wanted.map(|channel| threads.load(channel, channel.index())))
    });
    Ok(())
}

/// Has LDS last from the hull program to the domain program.
fn tie_patch(program: &mut Program) -> Result<(), Error> {
    if let Some(constants) = program.binding_called(interface::PATCH) {
        program.bind(Port::Patch, constants);
        return Ok(());
    }
    let patch = program.add(Port::Patch, WRITE)?;
    program.rewrite(|mut access| {
        if access.space == Space::Lds {
            access.space = patch;
        }
        vec![access]
    });
    (program.variants.iter_mut()).for_each(|variant| variant.header.lds_bytes = 0);
    Ok(())
}

fn tie_exports(
    program: &mut Program,
    index: Operand,
    inputs: &[Input],
    detail: &Detail,
) -> Result<(), Error> {
    let feeds_a_patch = program.stage == Stage::Vertex && detail.control_points > 0;
    let (port, words) = match feeds_a_patch {
        true => (Port::Controls, detail.control_words.into()),
        false => (Port::Vertices, detail.vertex_words.into()),
    };
    let before = program.first().clone();
    for (slot, binding) in (0..).zip(&before.bindings) {
        if matches!(binding.kind, BindingKind::Export(_)) {
            program.keep(slot);
        }
    }
    let space = program.add(port, WRITE)?;
    let vertices = Records {
        space,
        index,
        words,
    };
    let is_wanted = |word: usize| {
        feeds_a_patch || word < 4 || inputs.iter().any(|it| usize::from(it.word) == word)
    };
    program.rewrite(|access| match exported_word(&before, &access) {
        Some(first) => {
            let mut store = Access::new(Op::Store, space);
            for (n, data) in store
                .data
                .iter_mut()
                .enumerate()
                .filter(|(n, _)| is_wanted(first + n))
            {
                let default = Source::Literal(if n == 3 { 1f32.to_bits() } else { 0 });
                *data = Some(access.data[n].unwrap_or(default.into()));
            }
            let is_idle = store.data == [None; 4];
            Vec::from_iter((!is_idle).then(|| vertices.redirect(store, first)))
        }
        None => vec![access],
    });
    Ok(())
}
