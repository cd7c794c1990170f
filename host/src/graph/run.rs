//! Runs a graph on the PC, frame after frame.

use crate::pc::{self, zeros};
use crate::{Contents, Error, Launch, Memory, Outcome, Shape, Slot, Work, limit};
use mugo_isa::{BindingKind, Program};
use mugo_pipeline::internal::format::{Node, Place, Space};
use mugo_pipeline::{Frame, Graph, Plan};
use mugo_vm::{Binding, DEFAULT_FUEL, Slice, Status};

/// Any will do that has an end, since the job then returns between its steps.
const SLICE: Slice = Slice::cycles(1 << 30);
/// A smaller pass is done on one core before the others have woken up.
const LEAST_SHARED_PIXELS: u32 = 64 * 64;

/// A graph that is loaded, and all that its last frame has left.
pub(crate) struct Session {
    frame: Frame,
    programs: Vec<Vec<u8>>,
    plan: Vec<u32>,
    arena: Vec<u32>,
    /// The words of each slot.
    stores: Vec<Vec<u32>>,
}

impl Session {
    /// Before the first frame.
    pub fn new(work: &Work) -> Result<Self, Error> {
        let graph = Graph::parse(&work.program)?;
        let mut plan = zeros(graph.load(&mut [])?)?;
        graph.load(&mut plan)?;
        let frame = match work.launch {
            Launch::Draw { width, height } => Frame::new(width, height),
            _ => Frame::new(1, 1),
        };
        let words = Plan::open(&plan)?.arena_words(frame);
        limit::check(
            "bytes in a graph's images, buffers and queues",
            (words as u64).saturating_mul(4),
            4 * limit::MEMORY_BYTES,
        )?;
        Ok(Self {
            frame,
            programs: graph.programs().map(Vec::from).collect(),
            plan,
            arena: zeros(words)?,
            stores: Vec::new(),
        })
    }

    /// Runs the next frame. What the graph can write keeps its contents, as on a board.
    pub fn run(&mut self, work: &Work) -> Result<Outcome, Error> {
        self.stores.resize(work.slots.len(), Vec::new());
        for (slot, words) in work.slots.iter().zip(&mut self.stores) {
            match slot {
                Slot::Memory(memory) if memory.writable && !words.is_empty() => {}
                Slot::Memory(memory) => *words = memory.contents.to_vec(),
                _ => *words = zeros(work.shape(slot).map_or(0, Shape::words))?,
            }
        }
        let bindings: Vec<_> = work
            .slots
            .iter()
            .zip(&mut self.stores)
            .map(|(slot, words)| bind(work, slot, words))
            .collect();
        let plan = Plan::open(&self.plan)?;
        let mut job = plan.start(self.frame, &mut self.arena)?;
        job.set_fuel(work.fuel.unwrap_or(DEFAULT_FUEL));
        while job.run(&plan, &mut self.arena, &bindings, SLICE)? != Status::Done {
            if let Some(node) = job.next_pass(&plan) {
                let mut pass = Pass {
                    work,
                    plan: &plan,
                    arena: &mut self.arena,
                    outside: &bindings,
                };
                // If it meets a fault, the job meets the same, and names the node.
                if pass.draw_on_all_cores(node, &self.programs).is_some() {
                    job.skip_pass();
                }
            }
        }

        let result = |(slot, words): (&Slot, &Vec<u32>)| slot.is_read_back().then(|| words.clone());
        let counts = plan.counts(&self.arena);
        Ok(Outcome {
            slots: work.slots.iter().zip(&self.stores).map(result).collect(),
            probes: work.probes.iter().map(|&(_, start)| start).collect(),
            cycles: None,
            nodes: counts.map(|(name, it)| (name.into(), it)).collect(),
        })
    }
}

fn bind<'a>(work: &Work, slot: &Slot, words: &'a mut [u32]) -> Binding<'a> {
    let binding = match slot {
        Slot::Memory(Memory {
            writable: false, ..
        }) => Binding::read(words),
        _ => Binding::write(words),
    };
    work.shape(slot)
        .map_or(binding, |it| binding.image(it.width, it.height, it.format))
}

/// A frame that has come to a pixel pass.
struct Pass<'a, 'p> {
    work: &'a Work,
    plan: &'a Plan<'p>,
    arena: &'a mut [u32],
    outside: &'a [Binding<'a>],
}

impl Pass<'_, '_> {
    fn binding(&mut self, place: Place) -> Binding<'_> {
        match self.outside.get(usize::from(place.index)) {
            Some(&binding) if place.space == Space::OUTSIDE => binding,
            _ => self.plan.binding(place, self.arena),
        }
    }

    /// Runs the pass as a work of its own, on copies of what it reads, if that is worth the copies.
    fn draw_on_all_cores(&mut self, node: &Node, programs: &[Vec<u8>]) -> Option<()> {
        let tables = *self.plan.tables();
        let call = node.calls.of(tables.calls)?.first()?;
        let (file, places) = (
            programs.get(usize::from(call.program))?,
            call.places.of(tables.places)?,
        );
        let ([width, height], _) = self.binding(node.target).shape();
        (width * height >= LEAST_SHARED_PIXELS).then_some(())?;

        let mut work = Work::new(&**file, Launch::Draw { width, height });
        work.fuel = self.work.fuel;
        for (declared, &place) in Program::parse(file).ok()?.bindings().zip(places) {
            let binding = self.binding(place);
            let ([width, height], format) = binding.shape();
            let words = (0..binding.word_count()).map(|it| binding.word(it));
            work.slots.push(match declared.kind() {
                _ if binding.word_count() == 0 => Slot::Empty,
                // A pixel that is discarded must stay as it is.
                BindingKind::Export(_) => words
                    .clone()
                    .all(|it| it == 0)
                    .then_some(Slot::Picture(format))?,
                _ => Memory::input(Contents::Words(words.collect()))
                    .image(Shape {
                        width,
                        height,
                        format,
                    })
                    .into(),
            });
        }
        for (&place, words) in places.iter().zip(pc::run(&work).ok()?.slots) {
            let cells = self.binding(place).cells();
            cells
                .iter()
                .zip(words.unwrap_or_default())
                .for_each(|(cell, word)| cell.set(word));
        }
        Some(())
    }
}
