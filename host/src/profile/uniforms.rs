//! Notes which uniforms keep their values.

use crate::Value;
use crate::setup::{components, full_name, is_built_in};
use mugo_isa::Program;
use mugo_model::Case;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// What a uniform did while it was watched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct UniformUse {
    /// With the name of its block.
    pub name: String,
    /// Whether it changed.
    pub behaviour: Behaviour,
}

/// Whether a uniform changed. A value is written as `--uniform` takes it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Behaviour {
    /// It always had this value.
    Constant(String),
    /// So did this one, but a frame fills it in, and will give it others on a board.
    Filled(String),
    /// It had several.
    Varied,
}

/// Each uniform so far, in the order in which they were first seen.
#[derive(Default)]
pub(super) struct Seen {
    uses: Vec<UniformUse>,
    places: HashMap<String, usize>,
}

impl Seen {
    pub fn add(&mut self, program: &Program, case: &Case) {
        for uniform in program.uniforms() {
            let bits = components(&uniform, &case.memories[uniform.binding()].words);
            let spell = |&bits| Value::of_type(uniform.ty(), bits).to_string();
            let value = Vec::from_iter(bits.iter().map(spell)).join(",");
            let name = full_name(program, &uniform);
            let behaviour = match is_built_in(&name) {
                true => Behaviour::Filled(value),
                false => Behaviour::Constant(value),
            };
            self.note(UniformUse { name, behaviour });
        }
    }

    pub fn note(&mut self, seen: UniformUse) {
        let place = *self
            .places
            .entry(seen.name.clone())
            .or_insert(self.uses.len());
        match self.uses.get_mut(place) {
            Some(known) if *known != seen => known.behaviour = Behaviour::Varied,
            Some(_) => {}
            None => self.uses.push(seen),
        }
    }

    pub fn list(&self) -> &[UniformUse] {
        &self.uses
    }
}
