//! Gives each image and buffer its place: in the arena, in the file, or among the stub's bindings.

use super::{Draft, append, place};
use crate::graph::links::{Use, When};
use crate::graph::memory::{self, ALWAYS, Wanted};
use crate::graph::order::Unit;
use crate::graph::resources::{Home, Resource};
use mugo_isa::{BindingKind, Target, build};
use mugo_pipeline::internal::format::{Action, Datum, Place, Region, Space};

impl Draft<'_> {
    /// Gives a resource its place, unless nothing uses it.
    pub(super) fn house(&mut self, index: usize, resource: &Resource, units: &[Unit]) -> Place {
        let users = |is_it: fn(&Use) -> bool| {
            (0..units.len()).filter(move |&it| units[it].has(index, is_it))
        };
        let (Some(first), Some(last)) = (users(|_| true).next(), users(|_| true).next_back())
        else {
            return Place::default();
        };
        match resource.home {
            Home::Outside(kind, number) => self.bind(kind, number, &resource.name),
            Home::Picture => self.bind(BindingKind::Export(Target::Colour), 0, ""),
            Home::Data(ref data, size) => {
                let words = append(&mut self.words, data.iter().copied());
                self.data.push(Datum { words, size });
                self.names.data.push(resource.name.clone());
                place(Space::DATA, self.data.len() - 1)
            }
            Home::Arena(mut region) => {
                let writer = users(|it| it.writes).next();
                let is_late = |reader| writer.is_some_and(|writer| reader >= writer);
                let looks_back = users(|it| it.when == When::Before).next().is_some();
                region.is_double =
                    u8::from(looks_back || users(|it| it.when == When::Last).any(is_late));
                let lasts = resource.keeps
                    || writer.is_none()
                    || users(|it| it.when != When::Now).next().is_some();
                let life = match (lasts, units[last].is_banded) {
                    (true, _) => ALWAYS,
                    (_, true) => first..=usize::MAX,
                    _ => first..=last,
                };
                place(
                    Space::REGION,
                    self.region(&resource.name, region, life).into(),
                )
            }
        }
    }

    pub(super) fn region(
        &mut self,
        name: &str,
        region: Region,
        life: std::ops::RangeInclusive<usize>,
    ) -> u16 {
        self.regions.push(Wanted {
            region,
            life,
            name: name.into(),
        });
        self.regions.len() as u16 - 1
    }

    fn bind(&mut self, kind: BindingKind, number: u16, name: &str) -> Place {
        let is_alike = |it: &&build::Binding| {
            std::mem::discriminant(&it.kind) == std::mem::discriminant(&kind)
        };
        let is_free = |&number: &u16| {
            self.bindings
                .iter()
                .filter(is_alike)
                .all(|it| it.number != number)
        };
        let number = [number]
            .into_iter()
            .chain(0..)
            .find(is_free)
            .unwrap_or(number);
        self.bindings.push(build::Binding::new(kind, number, name));
        place(Space::OUTSIDE, self.bindings.len())
    }

    /// Puts the regions in the order of the arena, and gives them their numbers there.
    pub(super) fn arrange(&mut self) -> Vec<Region> {
        let order = memory::arrange(&mut self.regions);
        let number = |old: u16| {
            order
                .iter()
                .position(|&it| it == usize::from(old))
                .map_or(old, |it| it as u16)
        };
        let moved = |place: Place| match place.space {
            Space::REGION | Space::PREVIOUS => Place {
                index: number(place.index),
                ..place
            },
            _ => place,
        };
        self.places.iter_mut().for_each(|it| *it = moved(*it));
        self.nodes
            .iter_mut()
            .for_each(|it| it.target = moved(it.target));
        self.queues
            .iter_mut()
            .for_each(|it| it.region = number(it.region));
        for constant in &mut self.uniforms.constants {
            (constant.region, constant.source) = (number(constant.region), moved(constant.source));
        }
        for step in self.steps.iter_mut().filter(|it| it.action != Action::PASS) {
            (step.index, step.target) = (number(step.index), moved(step.target));
        }
        self.names.regions = order
            .iter()
            .map(|&it| self.regions[it].name.clone())
            .collect();
        order.iter().map(|&it| self.regions[it].region).collect()
    }
}
