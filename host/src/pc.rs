//! Runs work on the PC.
//!
//! A pixel program that cannot observe the order of its pixels runs on all cores, in the widest
//! rows. Any other program runs on one core, in the order that the machine defines.

use crate::work::pairs;
use crate::{Contents, Error, Launch, Memory, Outcome, Shape, Slot, Work, graph};
use mugo_vm::{Binding, Bindings, Canvas, DEFAULT_FUEL, Job, Plan, Program, Slice};
use rayon::prelude::*;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

/// The height of the tallest block of pixels. No wave lies across two bands of a multiple of this.
const BLOCK_ROWS: u32 = 8;
/// Enough for cores to share an uneven picture evenly. Each band repeats the prologue.
const BANDS_PER_CORE: usize = 16;
/// The most fuel for wide rows. They cannot prove a loop endless, so they give up early.
const WIDE_FUEL: u32 = DEFAULT_FUEL / 16;
/// How long a core may go on after another has met a fault.
const SLICE: Slice = Slice::cycles(1 << 24);

/// Runs a work to its end. A graph starts afresh; a [`Device`](crate::Device) keeps its frames.
pub fn run(work: &Work) -> Result<Outcome, Error> {
    work.check()?;
    if graph::is_one(&work.program) {
        return graph::Session::new(work)?.run(work);
    }
    let program = Program::parse(&work.program)?.verify()?;
    let mut plan_buffer = zeros(Plan::words_needed(&program))?;
    let plan = Plan::load(&program, &mut plan_buffer)?;
    let run = Run {
        plan: &plan,
        work,
        fuel: work.fuel.unwrap_or(DEFAULT_FUEL),
        stop: AtomicBool::new(false),
    };

    let stores = work.slots.iter().map(|slot| run.store(slot));
    let mut stores = stores.collect::<Result<Vec<_>, _>>()?;
    let mut probes = pairs(&work.probes);
    match work.launch {
        Launch::Draw { width, height }
            if plan.can_regroup() && work.points.is_none() && width > 0 && height > 0 =>
        {
            run.in_bands(width, height, &mut stores, &mut probes)?;
        }
        _ => run.in_order(&mut stores, &mut probes)?,
    }

    let result =
        |(slot, words): (&Slot, Cow<[u32]>)| slot.is_read_back().then(|| words.into_owned());
    Ok(Outcome {
        slots: work.slots.iter().zip(stores).map(result).collect(),
        probes: probes.into_iter().map(|[_, value]| value).collect(),
        ..Outcome::default()
    })
}

pub(crate) fn zeros(words: usize) -> Result<Vec<u32>, Error> {
    bytemuck::allocation::try_zeroed_vec(words).map_err(|()| Error::OutOfMemory {
        bytes: words as u64 * 4,
    })
}

struct Run<'a> {
    plan: &'a Plan<'a>,
    work: &'a Work,
    fuel: u32,
    /// Set at the first fault, which ends the work on all cores.
    stop: AtomicBool,
}

/// Rows of the picture that one core draws, and its share of each slot.
struct Band<'a> {
    rows: Range<u32>,
    views: Vec<View<'a>>,
    probes: &'a mut [[u32; 2]],
}

/// The words of a slot, as one job sees them.
enum View<'a> {
    Shared(&'a [u32]),
    Own(&'a mut [u32]),
}

impl<'a> Run<'a> {
    /// The words of a slot. They are borrowed from the work only if nothing can write them.
    fn store(&self, slot: &'a Slot) -> Result<Cow<'a, [u32]>, Error> {
        Ok(match slot {
            Slot::Empty => Cow::Borrowed(&[]),
            Slot::Memory(memory) => match &memory.contents {
                Contents::Words(words) if memory.writable => Cow::Owned(words.clone()),
                Contents::Words(words) => Cow::Borrowed(words),
                Contents::Zeros(words) => Cow::Owned(zeros(*words)?),
            },
            Slot::Picture(_) => Cow::Owned(zeros(self.work.shape(slot).map_or(0, Shape::words))?),
        })
    }

    fn in_order(&self, stores: &mut [Cow<[u32]>], probes: &mut [[u32; 2]]) -> Result<(), Error> {
        let mut arena = zeros(self.plan.arena_words())?;
        let (job, rows) = match self.work.launch {
            Launch::Dispatch(groups) => (self.plan.dispatch(groups, &mut arena)?, 0),
            Launch::Draw { width, height } => {
                let (canvas, rows) = match &self.work.points {
                    Some(points) => (Canvas::points(points.len() as u32).within(width, height), 1),
                    None => (Canvas::grid(width, height), height),
                };
                (self.plan.draw(canvas, &mut arena)?, rows)
            }
        };
        let views = (self.work.slots.iter().zip(stores)).map(|(slot, words)| match slot {
            Slot::Picture(_) | Slot::Memory(Memory { writable: true, .. }) => {
                View::Own(words.to_mut())
            }
            _ => View::Shared(words),
        });
        let mut whole = Band {
            rows: 0..rows,
            views: views.collect(),
            probes,
        };
        self.finish(job, self.fuel, &mut arena, &mut whole)
    }

    fn in_bands(
        &self,
        width: u32,
        height: u32,
        stores: &mut [Cow<[u32]>],
        probes: &mut [[u32; 2]],
    ) -> Result<(), Error> {
        let most_bands = (rayon::current_num_threads() * BANDS_PER_CORE) as u32;
        let band_rows = height.div_ceil(most_bands).next_multiple_of(BLOCK_ROWS);
        // The first thread is in the first band.
        let mut probes = Some(probes);
        let mut bands: Vec<Band> = (0..height)
            .step_by(band_rows as usize)
            .map(|top| Band {
                rows: top..height.min(top + band_rows),
                views: Vec::new(),
                probes: probes.take().unwrap_or_default(),
            })
            .collect();
        for (slot, words) in self.work.slots.iter().zip(stores) {
            if let Slot::Picture(_) = slot {
                let band_words = words.len() / height as usize * band_rows as usize;
                for (band, words) in bands.iter_mut().zip(words.to_mut().chunks_mut(band_words)) {
                    band.views.push(View::Own(words));
                }
            } else {
                // A program that can be regrouped writes nothing but its exports.
                let words: &[u32] = words;
                (bands.iter_mut()).for_each(|band| band.views.push(View::Shared(words)));
            }
        }
        bands.par_iter_mut().try_for_each(|band| {
            let canvas = Canvas::grid(width, height).rows(band.rows.clone());
            let drawn = self.draw_band(canvas, band);
            drawn.inspect_err(|_| self.stop.store(true, Ordering::Relaxed))
        })
    }

    fn draw_band(&self, canvas: Canvas, band: &mut Band) -> Result<(), Error> {
        let mut draw = |arena_words, fuel| {
            let mut arena = zeros(arena_words)?;
            self.finish(self.plan.draw(canvas, &mut arena)?, fuel, &mut arena, band)
        };
        match draw(self.plan.max_arena_words(), self.fuel.min(WIDE_FUEL)) {
            // A wave counts the passes that any of its lanes makes, so a wide one may run out
            // where none of the file's would. Drawing again rewrites the same pixels.
            Err(error) if error.is_out_of_fuel() => draw(self.plan.arena_words(), self.fuel),
            drawn => drawn,
        }
    }

    /// Runs a job until it is done or meets a fault, or until another has met one.
    fn finish(
        &self,
        mut job: Job,
        fuel: u32,
        arena: &mut [u32],
        band: &mut Band,
    ) -> Result<(), Error> {
        job.set_fuel(fuel);
        let rows = band.rows.len() as u32;
        let mut slots: Vec<Binding> = (self.work.slots.iter().zip(&mut band.views))
            .map(|(slot, view)| {
                let binding = match view {
                    View::Shared(words) => Binding::read(words),
                    View::Own(words) => Binding::write(words),
                };
                match (slot, self.work.shape(slot)) {
                    (Slot::Picture(_), Some(shape)) => {
                        binding.image(shape.width, rows, shape.format)
                    }
                    (_, Some(shape)) => binding.image(shape.width, shape.height, shape.format),
                    (_, None) => binding,
                }
            })
            .collect();
        let points = self.work.points.as_deref().unwrap_or_default();
        let presets = pairs(&self.work.presets);
        let mut bindings = Bindings::new(&mut slots)
            .with_points(bytemuck::cast_slice(points))
            .with_presets(&presets)
            .with_probes(band.probes);
        loop {
            let status = job.run(self.plan, arena, &mut bindings, SLICE)?;
            if !status.is_pending() || self.stop.load(Ordering::Relaxed) {
                return Ok(());
            }
        }
    }
}
