//! Writes the program that stands for a graph, and holds its tables in a section.

use super::Draft;
use crate::graph::outline::Names;
use crate::{Error, limit};
use mugo_isa::build::{Binding, Instruction, Program};
use mugo_isa::{BindingKind, Control, Features, Header, Stage};
use mugo_pipeline::internal::format::{self, Space, Summary, Tables, limits};

impl Draft<'_> {
    pub(super) fn finish(mut self, summary: Summary) -> Result<Vec<u8>, Error> {
        self.check_limits()?;
        let section = self.section(summary);
        let mut stub = Program::new(Header::new(match summary.picture.space {
            Space::NONE => Stage::Compute,
            _ => Stage::Pixel,
        }));
        stub.header.features = Features::PIPELINE;
        for file in &self.programs {
            let features = mugo_isa::Program::parse(file)?.header().features;
            stub.header.features = stub.header.features.with(features);
        }
        let bytes = 4 * self.uniforms.words as u32;
        stub.bindings = vec![Binding::new(BindingKind::Constants { bytes }, 0, "")];
        stub.bindings.extend(self.bindings);
        stub.uniforms = self.uniforms.merged;
        stub.code = vec![Instruction::Control(Control::End); 2];
        stub.skipped_sections =
            [(format::TAG, section), (Names::TAG, self.names.to_bytes())].into();
        Ok(stub.to_file()?)
    }

    fn check_limits(&self) -> Result<(), Error> {
        use mugo_isa::limits::{BINDINGS, CONSTANT_BYTES};
        let check = |what, found: usize, most: usize| limit::check(what, found as u64, most as u64);
        let (programs, regions) = (self.programs.len(), self.regions.len());
        check("different programs in a graph", programs, limits::PROGRAMS)?;
        let what = "images, buffers and queues in a graph";
        check(what, regions, limits::REGIONS)?;
        check("steps in a graph", self.steps.len(), u16::MAX.into())?;
        let (bindings, bytes) = (self.bindings.len() + 1, 4 * self.uniforms.words);
        check("bindings outside a graph", bindings, BINDINGS)?;
        let what = "bytes of uniforms in a graph";
        check(what, bytes, CONSTANT_BYTES as usize)
    }

    fn section(&mut self, summary: Summary) -> Vec<u8> {
        let regions = self.arrange();
        let tables = Tables {
            summary,
            steps: &self.steps,
            regions: &regions,
            constants: &self.uniforms.constants,
            nodes: &self.nodes,
            calls: &self.calls,
            places: &self.places,
            queues: &self.queues,
            edges: &self.edges,
            data: &self.data,
            words: bytemuck::cast_slice(&self.words),
            details: &self.details,
        };
        let mut section = Vec::new();
        tables.write(&self.programs, &mut |bytes| section.extend(bytes));
        section
    }
}
