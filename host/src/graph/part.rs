//! One program of a node, and what its code does with its bindings.

use crate::{BuildOptions, Error, Language, Shader};
use mugo_compiler::Spirv;
use mugo_isa::build::{self, Instruction};
use mugo_isa::{Access, File, Filter, Kind, Op, Space, Wrap, limits};
use std::path::PathBuf;

pub(super) struct Part {
    pub shader: Shader,
    /// A bit for each binding that a drawing binds by itself.
    pub own: u32,
    /// What it was compiled from. A listing or a built program has none.
    pub source: Option<Source>,
}

pub(super) struct Source {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    pub language: Language,
    pub options: BuildOptions,
}

impl Source {
    /// Its SPIR-V, which has the types that a program has lost.
    pub fn translate(&self) -> Result<Spirv, Error> {
        let Self {
            path,
            bytes,
            language,
            options,
        } = self;
        crate::link::translate(path, bytes, *language, options, &mut Vec::new())
    }
}

/// What a graph says about how an image is sampled. The rest stays as the shader has it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Sampling {
    pub filter: Option<Filter>,
    pub wrap: Option<Wrap>,
}

impl Part {
    pub fn new(shader: Shader, source: Option<Source>) -> Self {
        Self {
            shader,
            own: 0,
            source,
        }
    }

    /// Whether it has an operation that discards a pixel.
    pub fn discards(&self) -> bool {
        let kills = |instruction: &Instruction| match instruction {
            Instruction::Alu(bundles) => bundles
                .iter()
                .flatten()
                .any(|it| matches!(it.op.kind(), Kind::Kill(_))),
            _ => false,
        };
        build::Program::read(&self.shader.program()).is_ok_and(|it| it.code.iter().any(kills))
    }

    /// Changes how one of its bindings is sampled.
    pub fn resample(&mut self, binding: usize, sampling: Sampling) -> Result<(), Error> {
        let programs = File::parse(self.shader.bytes())?.programs();
        let mut programs = programs
            .map(|it| build::Program::read(&it))
            .collect::<Result<Vec<_>, _>>()?;
        for instruction in programs.iter_mut().flat_map(|program| &mut program.code) {
            let Instruction::Memory(accesses) = instruction else {
                continue;
            };
            let is_it =
                |it: &&mut Access| it.op == Op::Sample && it.space == Space::Binding(binding as u8);
            for Access { sampler, .. } in accesses.iter_mut().filter(is_it) {
                sampler.wrap = sampling.wrap.map_or(sampler.wrap, |wrap| [wrap; 2]);
                // A gather is four samples of the nearest texel.
                if sampler.in_texels != [true; 2] || sampler.filter == Filter::Linear {
                    sampler.filter = sampling.filter.unwrap_or(sampler.filter);
                }
            }
        }
        self.shader = Shader::from_bytes(build::write_file(&programs)?)?;
        Ok(())
    }
}

/// How a program's code reaches one of its bindings.
#[derive(Clone, Default)]
pub(super) struct Reached {
    pub is_used: bool,
    pub is_written: bool,
    /// The bytes for each step of an index that is not a literal.
    pub strides: Vec<u16>,
}

/// That of each binding, over all the variants in a program file.
pub(super) fn reached(file: &[u8]) -> Result<Vec<Reached>, Error> {
    let mut all = vec![Reached::default(); limits::BINDINGS];
    let mut note = |access: &Access| {
        if let Space::Binding(index) = access.space
            && let Some(reached) = all.get_mut(usize::from(index))
        {
            reached.is_used = true;
            reached.is_written |= access.op.data() > 0;
            let is_literal = matches!(access.address[0].source, mugo_isa::Source::Literal(_));
            reached
                .strides
                .extend((access.op.is_addressed() && !is_literal).then_some(access.stride));
        }
    };
    for program in File::parse(file)?.programs() {
        for instruction in build::Program::read(&program)?.code {
            match instruction {
                Instruction::Memory(accesses) => accesses.iter().for_each(&mut note),
                Instruction::Matrix(mma) => note(&mma.access()),
                _ => {}
            }
        }
    }
    Ok(all)
}
