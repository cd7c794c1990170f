//! `mugo build` and `mugo disasm`.

use crate::args::{Build, Disasm, Emit, Source};
use crate::failure::{Failure, print, show};
use mugo_host::{BuildOptions, Error, Shader, files};
use std::path::Path;

impl Source {
    pub fn load(&self) -> Result<Shader, Error> {
        let mut options = BuildOptions::default();
        options.width = self.vliw;
        options.lanes = self.lanes;
        let shader = Shader::open(&self.path, &options)?;
        shader.warnings().iter().for_each(show);
        Ok(shader)
    }

    /// Refuses to write a result over the source, which may be the only copy.
    pub fn protect_from(&self, output: &Path) -> Result<(), Failure> {
        match (self.path.canonicalize(), output.canonicalize()) {
            (Ok(source), Ok(same)) if source == same && source.is_file() => Err(Failure::Usage(
                format!("{} is the source; write to another file", output.display()),
            )),
            _ => Ok(()),
        }
    }
}

pub fn build(args: &Build) -> Result<(), Failure> {
    let source = &args.source;
    let shader = source.load()?;
    let is_built = files::extension(&source.path).as_deref() == Some("mugo");
    let output = match (&args.output, args.emit) {
        (None, None) if !source.path.is_file() => {
            let message = "the source is not a file, so name the output with -o";
            return Err(Failure::Usage(message.into()));
        }
        // It has now been verified, and is already where it would be written.
        (None, None) if is_built && source.vliw.is_none() && source.lanes.is_none() => None,
        (None, None) => Some(source.path.with_extension("mugo")),
        (output, _) => output.clone(),
    };
    let listing = args
        .emit
        .map(|Emit::Listing| shader.listing())
        .transpose()?;
    if let Some(output) = output {
        source.protect_from(&output)?;
        files::replace(&[(&output, shader.bytes().into())])?;
    }
    print(&listing.unwrap_or_default())
}

pub fn disassemble(args: &Disasm) -> Result<(), Failure> {
    print(&mugo_host::disassemble(&args.program)?)
}
