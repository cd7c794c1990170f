//! From a source file to a verified program.

use crate::cache::{self, Cache};
use crate::compile::{self, Built};
use crate::kind::Kind;
use crate::link::Joins;
use crate::worker::batch;
use crate::{CompileOptions, Diagnostic, Error, Language, Worker, files, graph, profile, variants};
use mugo_isa::{File, Program, Width, limits, text};
use mugo_vm::VerifyError;
use std::num::NonZero;
use std::path::{Path, PathBuf};

/// How to build a source.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BuildOptions {
    /// Slots in a bundle, if not as a listing or [`Self::compiler`] has them.
    pub width: Option<Width>,
    /// Lanes in a wave, likewise.
    pub lanes: Option<u8>,
    /// How to compile. A listing is built as it is written.
    pub compiler: CompileOptions,
    /// Uniforms and their values, as `NAME` and `V[,V...]`, for which to add a guarded variant.
    pub specialize: Vec<(String, String)>,
    /// Where to find the functions that the source calls and does not define: the files of
    /// fragments, sources, and [`link::STANDARD`](crate::link::STANDARD).
    pub libraries: Vec<PathBuf>,
    /// Whether the optimiser works across the calls into those.
    pub joins: Joins,
    /// A file that [`profile`] has written, to guide the compiler.
    pub profile: Option<PathBuf>,
    /// Where the front ends run. With none they run in this process, which a source made to that
    /// end can then crash or keep busy for ever.
    pub worker: Option<Worker>,
    /// Where compiled programs are looked for and kept.
    pub cache: Option<Cache>,
}

/// A program file that has passed the verifier.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shader {
    bytes: Vec<u8>,
    warnings: Vec<Diagnostic>,
    printed: String,
}

impl Shader {
    /// Reads a source, a fragment, a listing or a built program, builds it and verifies it.
    ///
    /// Where the extension does not tell which it is, the contents do.
    pub fn open(path: &Path, options: &BuildOptions) -> Result<Self, Error> {
        let bytes = read(path)?;
        match Kind::of(path, &bytes) {
            Kind::Built => {
                let built = Self::from_bytes(bytes).map_err(in_file(path))?;
                let warnings = Vec::from_iter(variants::not_for_machine_code(path, options));
                built.with_warnings(warnings).rebuilt(path, options)
            }
            Kind::Graph => graph::build(path, &bytes, options),
            Kind::Source(language) => Self::compile(path, &bytes, language, options),
            Kind::Listing(text) => Self::assemble(path, &text, options),
            Kind::Unknown => Err(Error::NotASource { path: path.into() }),
        }
    }

    /// [Opens](Self::open) many files, on so many threads or else on all cores.
    ///
    /// `report` is given each one's index and result on this thread, in the order of `paths`.
    pub fn open_each(
        paths: &[impl AsRef<Path> + Sync],
        options: &BuildOptions,
        threads: Option<NonZero<usize>>,
        report: impl FnMut(usize, Result<Self, Error>),
    ) {
        batch::each(
            paths,
            threads,
            |it| Self::open(it.as_ref(), options),
            report,
        );
    }

    /// Compiles and verifies a source. Its errors name `path`, and `#include` looks beside that.
    pub fn compile(
        path: &Path,
        source: &[u8],
        language: Language,
        options: &BuildOptions,
    ) -> Result<Self, Error> {
        let (options, stale) = profile::apply(path, source, options)?;
        let verify = |built| Self::verified(built, path, Some(source));
        let slot = cache::slot(path, source, language, &options);
        let mut shader = match slot.and_then(|(cache, key)| cache.find(key)).map(verify) {
            Some(Ok(kept)) => kept,
            _ => {
                let mut inputs = Vec::new();
                let built = compile::compile(path, source, language, &options, &mut inputs)?.into();
                if let Some((cache, key)) = slot {
                    cache.keep(key, &inputs, &built);
                }
                verify(built)?
            }
        };
        shader.warnings.splice(..0, stale);
        Ok(shader)
    }

    /// Verifies what was built from a source, and puts its warnings on their lines.
    pub(crate) fn verified(
        built: Built,
        path: &Path,
        source: Option<&[u8]>,
    ) -> Result<Self, Error> {
        let warnings = built.warnings.into_iter();
        Ok(Self {
            warnings: (warnings.map(|it| compile::warning(&it.into(), path, source))).collect(),
            printed: built.printed,
            ..Self::from_bytes(built.bytes).map_err(in_file(path))?
        })
    }

    /// Assembles and verifies a listing. Its errors and warnings name `path`.
    pub fn assemble(path: &Path, listing: &str, options: &BuildOptions) -> Result<Self, Error> {
        Ok(Self::assemble_with_spans(path, listing, options)?.0)
    }

    /// The same, with what leads from each operation back to the listing.
    pub(crate) fn assemble_with_spans(
        path: &Path,
        listing: &str,
        options: &BuildOptions,
    ) -> Result<(Self, text::Assembled), Error> {
        let mut machine = text::Options::default();
        (machine.width, machine.lanes) = (options.width, options.lanes);
        let locate = |error: &text::Error| {
            let diagnostic = Diagnostic::new(path, listing, error.span.clone(), &error.message);
            diagnostic.with_help(error.help.as_deref())
        };
        let assembled = text::assemble(listing, &machine).map_err(|error| locate(&error))?;
        if let Some((index, error)) = first_refusal(assembled.bytes())? {
            let span = (error.offset()).and_then(|offset| assembled.span_of(index, offset));
            return Err(match (span, error.cause()) {
                (Some(span), Some(cause)) => {
                    Diagnostic::new(path, listing, span, &cause.to_string()).into()
                }
                _ => in_file(path)(error.into()),
            });
        }
        let warnings = assembled.warnings().iter();
        let shader = Self {
            warnings: (warnings.map(|warning| locate(warning).warning()))
                .chain(variants::not_for_machine_code(path, options))
                .collect(),
            bytes: assembled.bytes().into(),
            printed: String::new(),
        };
        Ok((shader, assembled))
    }

    /// Verifies the bytes of a program file.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, Error> {
        match first_refusal(&bytes)? {
            Some((_, error)) => Err(error.into()),
            None => Ok(Self {
                bytes,
                warnings: Vec::new(),
                printed: String::new(),
            }),
        }
    }

    /// A built program for another machine is made from its listing.
    fn rebuilt(self, path: &Path, options: &BuildOptions) -> Result<Self, Error> {
        let header = *self.program().header();
        if options.width.is_none_or(|width| width == header.width)
            && options.lanes.is_none_or(|lanes| lanes == header.lanes)
        {
            return Ok(self);
        }
        let name = format!("the listing of {}", path.display());
        Self::assemble(name.as_ref(), &self.listing()?, options)
    }

    pub(crate) fn with_warnings(self, warnings: Vec<Diagnostic>) -> Self {
        Self { warnings, ..self }
    }

    /// What the source may do, but probably does not mean to.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The compiler's code after each pass that [`CompileOptions::print_after`] names.
    pub fn printed(&self) -> &str {
        &self.printed
    }

    /// The program file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The program that runs: its header, bindings and uniforms.
    pub fn program(&self) -> Program<'_> {
        Program::parse(&self.bytes).expect("it was parsed when it was verified")
    }

    /// A listing that assembles to the same bytes.
    pub fn listing(&self) -> Result<String, Error> {
        Ok(graph::listings(&self.bytes) + &text::disassemble(&self.bytes)?)
    }
}

/// The listing of a program file. It need not pass the verifier, so that one can see why not.
pub fn disassemble(path: &Path) -> Result<String, Error> {
    let bytes = read(path)?;
    let listing = text::disassemble(&bytes).map_err(|error| in_file(path)(error.into()))?;
    Ok(graph::listings(&bytes) + &listing)
}

/// The index of the first of a file's programs that the verifier refuses, and why it does.
fn first_refusal(file: &[u8]) -> Result<Option<(usize, VerifyError)>, Error> {
    if graph::verify(file)? {
        return Ok(None);
    }
    let refusal = |program| mugo_vm::Program::from(program).verify().err();
    // A general program is refused for its variants' faults too, so those are asked first.
    let (variants, general): (Vec<_>, Vec<_>) =
        (File::parse(file)?.programs().enumerate()).partition(|(_, it)| it.is_variant());
    let mut programs = variants.into_iter().chain(general);
    Ok(programs.find_map(|(index, program)| Some((index, refusal(program)?))))
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    files::read(path, "a source or program file", limits::FILE_BYTES as u64)
}

pub(crate) fn in_file(path: &Path) -> impl FnOnce(Error) -> Error {
    |cause| Error::Program {
        path: path.into(),
        cause: cause.into(),
    }
}
