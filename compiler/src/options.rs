//! What the caller may choose.

use crate::interface::{Interface, Role};
use crate::opt::is_optional;
use crate::{Advice, Error, passes};
use mugo_isa::{Width, limits};
use std::fmt::Display;
use std::path::PathBuf;

/// How hard the optimiser works. Every level gives the same bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Level {
    /// Only what the machine needs: the code follows the source.
    O0,
    /// Every pass that makes the code no larger.
    O1,
    /// Unrolling too.
    #[default]
    O2,
}

/// The kind of core whose costs guide selection. It never changes a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Core {
    /// One with an FPU, as the Cortex-M4F has.
    #[default]
    Fpu,
    /// One that computes floats in software.
    SoftFloat,
}

/// What becomes of a shader's 32-bit floats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// They stay as they are, and hints such as `mediump` are ignored.
    #[default]
    F32,
    /// Those that have such a hint become f16, and so does what cannot show in an 8-bit picture.
    F16,
    /// They become Q16.16 fixed point.
    Q16,
}

/// How to compile.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Macros for GLSL and HLSL; values of WGSL's overrides and SPIR-V's specialisation constants.
    pub defines: Vec<(String, String)>,
    /// Where `#include` looks, after the folder of the file that it stands in.
    pub include_dirs: Vec<PathBuf>,
    /// The entry point, where a source has several.
    pub entry: Option<String>,
    /// The shader's part in drawing triangles, if it has one.
    #[doc(hidden)]
    pub role: Option<Role>,
    /// What the stage before it gives, if it has a role.
    #[doc(hidden)]
    pub upstream: Interface,
    /// How hard the optimiser works.
    pub level: Level,
    /// Slots in a bundle.
    pub width: Width,
    /// Lanes in a wave: a power of two from 4 to 64.
    pub lanes: u8,
    /// The most registers to use, besides `T0` to `T3`.
    pub max_gprs: u8,
    /// Whose costs guide selection.
    pub core: Core,
    /// What becomes of 32-bit floats.
    pub precision: Precision,
    /// Whether a short `if` may become selects.
    pub predicates: bool,
    /// Allows rewrites that change rounding, or assume that there is no NaN, infinity or -0.
    pub fast_math: bool,
    /// Under `fast_math`: whether a reciprocal square root becomes an estimate and Newton-Raphson
    /// steps. If unset, the costs of all cores together decide, since the choice changes results.
    pub newton_raphson: Option<bool>,
    /// What a profile says of the branches and loops.
    #[doc(hidden)]
    pub advice: Advice,
    /// Makes the program show the source's values to a debugger: see [`Watch`](crate::internal::Watch).
    #[doc(hidden)]
    pub watch: bool,
    /// Those of the [`passes`] to leave out.
    pub disabled: Vec<String>,
    /// Those of the [`passes`] after which to print the code, or `all`.
    pub print_after: Vec<String>,
    /// No rewrite may let one NaN stand for another.
    pub(crate) keeps_nans: bool,
    /// Whether scalar registers may be written after the prologue, which can rule out regrouping.
    pub(crate) wave_scalars: bool,
}

impl Options {
    /// The least that [`Options::max_gprs`] may be: an image store reads six channels.
    pub const MIN_GPRS: u8 = 2;
    /// The most that it may be: the four registers above are `T0` to `T3`.
    pub const MAX_GPRS: u8 = 124;

    pub(crate) fn check(&self) -> Result<(), Error> {
        let Self {
            lanes, max_gprs, ..
        } = *self;
        let (narrowest, widest) = (limits::MIN_LANES, limits::MAX_LANES);
        if !lanes.is_power_of_two() || !(narrowest..=widest).contains(&lanes) {
            return Err(Error::new(format!(
                "a wave of {lanes} lanes is not a power of two from {narrowest} to {widest}"
            )));
        }
        let (least, most) = (Self::MIN_GPRS, Self::MAX_GPRS);
        if max_gprs < least {
            return Err(Error::new(format!(
                "a limit of {max_gprs} is too few registers; a program may have {least} to {most}"
            )));
        }
        let printed = self.print_after.iter().filter(|name| *name != "all");
        for name in self.disabled.iter().chain(printed) {
            if !passes().any(|pass| pass == name) {
                let known = passes().collect::<Vec<_>>().join(", ");
                let error = Error::new(format!("there is no pass called `{name}`"));
                return Err(error.with_help(format!("the passes are {known}")));
            }
        }
        match self.disabled.iter().find(|name| !is_optional(name)) {
            Some(name) => Err(Error::new(format!(
                "the pass `{name}` cannot be switched off, since the machine needs what it does"
            ))),
            None => Ok(()),
        }
    }

    /// The same, for passes that must keep every bit of every value.
    pub(crate) fn exact(&self) -> Self {
        Self {
            fast_math: false,
            keeps_nans: true,
            ..self.clone()
        }
    }

    /// Whether a pass runs that is optional, and starts at this level.
    pub(crate) fn runs(&self, pass: &str, from: Level) -> bool {
        self.level >= from && !self.disabled.iter().any(|name| name == pass)
    }

    /// Adds the code to `printed`, if it is wanted after this pass.
    pub(crate) fn print(&self, pass: &str, code: &dyn Display, printed: &mut String) {
        if (self.print_after.iter()).any(|name| name == pass || name == "all") {
            *printed += &format!("; after {pass}\n{code}\n");
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            defines: Vec::new(),
            include_dirs: Vec::new(),
            entry: None,
            role: None,
            upstream: Interface::default(),
            level: Level::default(),
            width: Width::Vliw5,
            lanes: 16,
            max_gprs: Self::MAX_GPRS,
            core: Core::default(),
            precision: Precision::default(),
            predicates: true,
            fast_math: false,
            newton_raphson: None,
            advice: Advice::default(),
            watch: false,
            disabled: Vec::new(),
            print_after: Vec::new(),
            keeps_nans: false,
            wave_scalars: true,
        }
    }
}
