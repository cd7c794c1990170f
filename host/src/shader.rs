//! From a source file to a verified program.

use crate::{Diagnostic, Error, files};
use mugo_isa::{File, Program, Width, limits, text};
use mugo_vm::VerifyError;
use std::path::Path;

/// The machine to build for, where it is not to be as the source has it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BuildOptions {
    /// Slots in a bundle.
    pub width: Option<Width>,
    /// Lanes in a wave.
    pub lanes: Option<u8>,
}

/// A program file that has passed the verifier.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shader {
    bytes: Vec<u8>,
    warnings: Vec<Diagnostic>,
}

impl Shader {
    /// Reads a listing or a built program, and verifies it.
    pub fn open(path: &Path, options: &BuildOptions) -> Result<Self, Error> {
        let extension = files::extension(path).unwrap_or_default();
        let bytes = read(path)?;
        if extension == "mugo" || bytes.starts_with(b"MUGO") {
            let built = Self::from_bytes(bytes).map_err(in_file(path))?;
            return built.rebuilt(path, options);
        }
        if let Some(language) = language(&extension) {
            let path = path.into();
            return Err(Error::NoCompiler { path, language });
        }
        let (listing, ..) = encoding_rs::UTF_8.decode(&bytes);
        if listing.contains('\0') {
            return Err(Error::NotASource { path: path.into() });
        }
        Self::assemble(path, &listing, options)
    }

    /// Assembles and verifies a listing. Its errors and warnings name `path`.
    pub fn assemble(path: &Path, listing: &str, options: &BuildOptions) -> Result<Self, Error> {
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
        Ok(Self {
            warnings: warnings.map(|warning| locate(warning).warning()).collect(),
            bytes: assembled.into_bytes(),
        })
    }

    /// Verifies the bytes of a program file.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, Error> {
        match first_refusal(&bytes)? {
            Some((_, error)) => Err(error.into()),
            None => Ok(Self {
                bytes,
                warnings: Vec::new(),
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

    /// What the source may do, but probably does not mean to.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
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
        Ok(text::disassemble(&self.bytes)?)
    }
}

/// The listing of a program file. It need not pass the verifier, so that one can see why not.
pub fn disassemble(path: &Path) -> Result<String, Error> {
    text::disassemble(&read(path)?).map_err(|error| in_file(path)(error.into()))
}

/// The index of the first of a file's programs that the verifier refuses, and why it does.
fn first_refusal(file: &[u8]) -> Result<Option<(usize, VerifyError)>, Error> {
    let refusal = |program| mugo_vm::Program::from(program).verify().err();
    let mut programs = File::parse(file)?.programs().enumerate();
    Ok(programs.find_map(|(index, program)| Some((index, refusal(program)?))))
}

fn read(path: &Path) -> Result<Vec<u8>, Error> {
    files::read(path, "a listing or program file", limits::FILE_BYTES as u64)
}

fn in_file(path: &Path) -> impl FnOnce(Error) -> Error {
    |cause| Error::Program {
        path: path.into(),
        cause: cause.into(),
    }
}

/// The language of a source that needs a compiler.
fn language(extension: &str) -> Option<&'static str> {
    Some(match extension {
        "wgsl" => "WGSL",
        "glsl" | "frag" | "comp" | "vert" => "GLSL",
        "hlsl" => "HLSL",
        "spv" => "SPIR-V",
        _ => return None,
    })
}
