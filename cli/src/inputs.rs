//! `--uniform`, `--texture` and `--buffer`.

use crate::args::Inputs;
use crate::output::warn;
use crate::parse::{BufferData, Named, TextureData};
use mugo_host::{Error, Picture, Setup, Shader, files};
use mugo_isa::BindingKind;
use std::path::Path;

impl Inputs {
    pub fn bind<'a>(&self, shader: &'a Shader) -> Result<Setup<'a>, Error> {
        let mut setups = [Setup::new(shader)];
        self.bind_to(&mut setups)?;
        let [setup] = setups;
        Ok(setup)
    }

    /// Gives each input to those of the programs that have its name, as one at least must.
    pub fn bind_to(&self, setups: &mut [Setup]) -> Result<(), Error> {
        self.offer_each(setups, |bound| bound)
    }

    /// Gives a program the inputs whose names it has. The others are for another.
    pub fn bind_those_of(&self, setup: &mut Setup) -> Result<(), Error> {
        self.offer_each(std::slice::from_mut(setup), |bound| match bound {
            Err(Error::UnknownName { .. }) => Ok(()),
            other => other,
        })
    }

    /// `judge` says whether to go on after each.
    fn offer_each(
        &self,
        setups: &mut [Setup],
        judge: fn(Result<(), Error>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut offer = |bind: &dyn Fn(&mut Setup) -> _| judge(offer(setups, bind));
        for Named { name, value } in &self.buffer {
            offer(&|setup| match value {
                BufferData::File(path) => setup.bind_file(name, path),
                BufferData::Zeros { bytes } => setup.bind_zeros(name, *bytes),
            })?;
        }
        for Named { name, value } in &self.texture {
            match value {
                TextureData::File(path) => {
                    let picture = Picture::open(path)?;
                    offer(&|setup| setup.bind_picture(name, &picture))?;
                }
                TextureData::Zeros(size) => {
                    offer(&|it| it.bind_blank(name, size.width, size.height))?;
                }
            }
        }
        for Named { name, value } in &self.uniform {
            offer(&|setup| setup.set_uniform(name, value))?;
        }
        Ok(())
    }

    /// The files that are bound.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let buffers = self.buffer.iter().filter_map(|it| match &it.value {
            BufferData::File(path) => Some(&**path),
            BufferData::Zeros { .. } => None,
        });
        buffers.chain(self.texture.iter().filter_map(|it| match &it.value {
            TextureData::File(path) => Some(&**path),
            TextureData::Zeros(_) => None,
        }))
    }
}

/// If none knows the name, the error is the first's.
fn offer(
    setups: &mut [Setup],
    bind: impl Fn(&mut Setup) -> Result<(), Error>,
) -> Result<(), Error> {
    let (mut is_taken, mut refusal) = (false, None);
    for setup in setups {
        match bind(setup) {
            Ok(()) => is_taken = true,
            Err(error @ Error::UnknownName { .. }) => refusal = refusal.or(Some(error)),
            Err(error) => return Err(error),
        }
    }
    refusal.filter(|_| !is_taken).map_or(Ok(()), Err)
}

/// A listing is often a pasted part of a program, whose bindings nobody means to fill.
pub fn warn_of_unbound(source: &Path, setup: &Setup) {
    let extension = files::extension(source);
    if extension.as_deref() == Some("vliw") {
        return;
    }
    for binding in setup.unbound().filter(|binding| !binding.name().is_empty()) {
        let name = binding.name();
        let (lost, zero) = ("what is written there is lost", "it reads as zero");
        let (effect, flag, data) = match binding.kind() {
            BindingKind::Image { writable: true, .. } => (lost, "--texture", "zeros:WxH"),
            BindingKind::Image { .. } => (zero, "--texture", "FILE.png"),
            BindingKind::Buffer { writable: true } => (lost, "--buffer", "zeros:BYTES"),
            _ => (zero, "--buffer", "FILE"),
        };
        let or = match (extension.as_deref(), name) {
            (Some("toml"), "records") => "name its node in the `outputs` of another, or ",
            _ => "",
        };
        warn(&format!(
            "nothing is bound to `{name}`, so {effect}; {or}bind it with {flag} {name}={data}"
        ));
    }
}
