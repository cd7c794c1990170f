//! The PC's job: one run, from a program file to its results, with the PC asking for each step.

use mugo_isa::{Format, limits};
use mugo_link::message::{self, Access, Area, Footprint, Image, Launch, Progress, State, Tile};
use mugo_link::recipe::{Slot, Source};
use mugo_vm::{Bindings, Canvas, Plan, Slice, Status};

use crate::Board;
use crate::error::Error;
#[cfg(feature = "pipeline")]
use crate::graph;
use crate::load;
use crate::pool::{HEADER_WORDS, Holdings, Owner, Part, Pool, Tag, bytes};
use crate::time::Clock;
use crate::turn::{Run, SLICE_CYCLES, Table, Turn, bind, in_ram};

const SLOT_WORDS: usize = size_of::<Slot>() / 4;

#[allow(clippy::large_enum_variant)] // There is one, and no heap.
enum Stage {
    Idle,
    Receiving {
        program_bytes: usize,
    },
    Loaded,
    Started {
        run: Run,
        slice: Slice,
        state: State,
        is_picture: bool,
        first_region: u32,
    },
    /// A job that faults has no output, so this is all that is left of it.
    Failed(Error),
}

pub struct Job {
    stage: Stage,
    /// See [`Progress::next_region`].
    next_region: u32,
}

fn own(part: Part) -> Tag {
    Owner::JOB.part(part)
}

/// The job's slots, one for each of its program's bindings.
fn slots(words: &mut [u32]) -> &mut [Slot] {
    bytemuck::cast_slice_mut(words.as_chunks_mut::<SLOT_WORDS>().0)
}

impl Job {
    pub const NONE: Self = Self {
        stage: Stage::Idle,
        next_region: 0,
    };

    pub fn is_running(&self) -> bool {
        matches!(
            self.stage,
            Stage::Started {
                state: State::Running,
                ..
            }
        )
    }

    /// Ends it, and frees its memory.
    pub fn fail(&mut self, pool: &mut Pool, error: Error) {
        pool.free_all(Owner::JOB);
        self.stage = Stage::Failed(error);
    }

    pub fn begin(&mut self, pool: &mut Pool, program_bytes: u32) -> Result<(), Error> {
        self.stage = Stage::Idle;
        pool.free_all(Owner::JOB);
        let program_bytes = program_bytes as usize;
        pool.add(own(Part::PROGRAM), "the program", program_bytes.div_ceil(4))?;
        self.stage = Stage::Receiving { program_bytes };
        Ok(())
    }

    /// The error for a request that comes at the wrong stage.
    #[inline(never)]
    fn not_now(&self) -> Error {
        match self.stage {
            Stage::Failed(error) => error,
            _ => Error::NOT_NOW,
        }
    }

    /// Whether it is a graph that has finished a frame, and so can start the next.
    fn can_go_on(&self) -> bool {
        matches!(&self.stage, Stage::Started { run, state: State::Done, .. } if !matches!(run, Run::Program(_)))
    }

    fn check_loaded(&self) -> Result<(), Error> {
        matches!(self.stage, Stage::Loaded)
            .then_some(())
            .ok_or_else(|| self.not_now())
    }

    pub fn write(
        &self,
        pool: &mut Pool,
        area: Area,
        offset: u32,
        data: &[u8],
    ) -> Result<(), Error> {
        if !matches!(self.stage, Stage::Receiving { .. } | Stage::Loaded) && !self.can_go_on() {
            return Err(self.not_now());
        }
        range(pool, area, offset, data.len())?.copy_from_slice(data);
        Ok(())
    }

    pub fn read<'p>(
        &self,
        pool: &'p mut Pool,
        area: Area,
        offset: u32,
        len: u16,
    ) -> Result<&'p [u8], Error> {
        if self.is_running() || matches!(self.stage, Stage::Failed(_)) {
            return Err(self.not_now());
        }
        Ok(range(pool, area, offset, len.into())?)
    }

    // This, `start` and `run` stay out of line, so that their stack frames do not add up.
    #[inline(never)]
    pub fn load(&mut self, pool: &mut Pool, board: &mut impl Board) -> Result<Footprint, Error> {
        let Stage::Receiving { program_bytes } = self.stage else {
            return Err(self.not_now());
        };
        let (file, spare) = pool.get_with_spare(own(Part::PROGRAM));
        let file = bytemuck::cast_slice(file)
            .get(..program_bytes)
            .unwrap_or_default();
        let loaded = load::part(file, 0, spare, board)?;
        loaded.check_whole()?;
        let plan = pool.claim(own(Part::PLAN), load::PLAN, loaded.plan_words)?;
        let arena = load::arena_words(plan);
        pool.free(own(Part::PROGRAM));
        self.stage = Stage::Idle;
        let [min_arena, arena] = arena?;

        let words = loaded.bindings * SLOT_WORDS;
        let table = pool.add(own(Part::RECIPE), "the binding table", words)?;
        (0..)
            .zip(slots(table))
            .for_each(|(index, slot)| slot.index = index);
        self.stage = Stage::Loaded;
        log!(
            info,
            "loaded a program of {=usize} bytes as a plan of {=u32}",
            program_bytes,
            bytes(loaded.plan_words)
        );
        // Each slot, the presets and the probes may yet take a region.
        let headers = (loaded.bindings + 2) * HEADER_WORDS;
        let mut footprint = Footprint::default();
        footprint.plan_bytes = bytes(loaded.plan_words);
        footprint.arena_bytes = bytes(arena);
        footprint.min_arena_bytes = bytes(min_arena);
        footprint.free_bytes = bytes(pool.free_words().saturating_sub(headers));
        Ok(footprint)
    }

    pub fn bind(
        &self,
        pool: &mut Pool,
        index: u8,
        words: u32,
        access: Access,
        image: Option<Image>,
    ) -> Result<(), Error> {
        self.check_loaded()?;
        let source = if access == Access::Tile {
            Source::PICTURE
        } else {
            Source::ZEROS
        };
        let mut slot = Slot::new(index, source, words);
        slot.writable = u8::from(access != Access::Read);
        if let Some(image) = image {
            (slot.size, slot.format) = shape(image)?;
        }
        let count = slots(pool.get_mut(own(Part::RECIPE))).len();
        let part = Part::slot(index).filter(|_| usize::from(index) < count);
        add(
            pool,
            part.ok_or(Error::BadRequest("the program has no such slot"))?,
            words as usize,
        )?;
        slots(pool.get_mut(own(Part::RECIPE)))[usize::from(index)] = slot;
        Ok(())
    }

    pub fn reserve_registers(
        &self,
        pool: &mut Pool,
        presets: u16,
        probes: u16,
    ) -> Result<(), Error> {
        self.check_loaded()?;
        add(pool, Part::PRESETS, 2 * usize::from(presets))?;
        add(pool, Part::PROBES, 2 * usize::from(probes))
    }

    #[inline(never)]
    pub fn start(
        &mut self,
        pool: &mut Pool,
        launch: Launch,
        fuel: Option<u32>,
        slice: Option<u32>,
        board: &mut impl Board,
    ) -> Result<(), Error> {
        if !self.can_go_on() {
            self.check_loaded()?;
        }
        let first_region = self.next_region;
        let run = match pool.get(own(Part::PLAN)) {
            #[cfg(feature = "pipeline")]
            plan if graph::is_one(plan) => self.start_graph(pool, launch, fuel, board)?,
            _ => self.start_program(pool, launch, fuel, board)?,
        };
        self.stage = Stage::Started {
            run,
            slice: Slice::cycles(slice.map_or(SLICE_CYCLES, |cycles| cycles.min(SLICE_CYCLES))),
            state: State::Running,
            is_picture: matches!(launch, Launch::Draw { .. }),
            first_region,
        };
        Ok(())
    }

    #[inline(always)]
    fn start_program(
        &mut self,
        pool: &mut Pool,
        launch: Launch,
        fuel: Option<u32>,
        board: &mut impl Board,
    ) -> Result<Run, Error> {
        let (plan, spare) = pool.get_with_spare(own(Part::PLAN));
        let plan = Plan::open(plan).map_err(Error::Load)?;
        let arena_words = plan.max_arena_words().min(spare.len());
        let arena = &mut spare[..arena_words];
        let run = match launch {
            Launch::Dispatch(groups) => board.measure(|| plan.dispatch(groups, arena)),
            Launch::Draw {
                width,
                height,
                tile_pixels,
            } => {
                let canvas = Canvas::grid(width, height).in_tiles_of(tile_pixels);
                board.measure(|| plan.draw(canvas, arena))
            }
            _ => return Err(Error::Unsupported),
        };
        self.next_region = self.next_region.wrapping_add(1);
        let mut run = run.map_err(Error::Load)?;
        pool.claim(own(Part::ARENA), load::ARENA, arena_words)?;
        if let Some(fuel) = fuel {
            run.set_fuel(fuel);
        }
        Ok(Run::Program(run))
    }

    /// The first frame gets the arena, and later ones find it as the last has left it.
    #[cfg(feature = "pipeline")]
    fn start_graph(
        &mut self,
        pool: &mut Pool,
        launch: Launch,
        fuel: Option<u32>,
        board: &mut impl Board,
    ) -> Result<Run, Error> {
        use mugo_pipeline::Frame;
        let frame = match launch {
            Launch::Draw {
                width,
                height,
                tile_pixels,
            } => Frame::new(width, height).in_bands_of(tile_pixels),
            _ => Frame::new(1, 1),
        };
        if !self.can_go_on() {
            let room = graph::room(pool.get(own(Part::PLAN)), frame, 0)?;
            let [least, best] = room.lanes.map(|lanes| lanes.saturating_add(room.memory));
            let words = best.min(pool.free_words()).max(least);
            pool.add(
                own(Part::ARENA),
                "the graph, with its images, buffers and queues,",
                words,
            )?;
        }
        clear_tiles(pool);
        let [plan, arena] = pool.get_both([Part::PLAN, Part::ARENA].map(own));
        self.next_region = self.next_region.wrapping_add(1);
        board
            .measure(|| graph::start(plan, frame, arena, fuel))
            .map(Run::Graph)
    }

    pub fn progress(&self) -> Result<Progress, Error> {
        let &Stage::Started {
            ref run,
            state,
            is_picture,
            first_region,
            ..
        } = &self.stage
        else {
            return Err(self.not_now());
        };
        let tile = (is_picture && state != State::Running).then(|| run.tile());
        let mut progress = Progress::default();
        progress.state = state;
        progress.tile = tile.map(
            |mugo_vm::Tile {
                 x,
                 y,
                 width,
                 height,
             }| Tile {
                x,
                y,
                width,
                height,
            },
        );
        progress.first_region = first_region;
        progress.next_region = self.next_region;
        Ok(progress)
    }

    pub fn resume(&mut self, pool: &mut Pool) -> Result<(), Error> {
        let Stage::Started {
            state: state @ State::Paused,
            ..
        } = &mut self.stage
        else {
            return Err(self.not_now());
        };
        *state = State::Running;
        clear_tiles(pool);
        Ok(())
    }

    #[inline(never)]
    pub fn run(
        &mut self,
        pool: &mut Pool,
        board: &mut impl Board,
        clock: &mut Clock,
        turn: &mut Turn,
    ) -> Result<(), Error> {
        let Stage::Started {
            run, slice, state, ..
        } = &mut self.stage
        else {
            return Ok(());
        };
        let mut held = Holdings::NONE;
        pool.lend(&mut [(Owner::JOB, &mut held)]);
        let (plan, arena) = (held.take(Part::PLAN), held.take(Part::ARENA));
        let mut table = Table::new();
        for slot in slots(held.take(Part::RECIPE)) {
            let words = Part::slot(slot.index).map(|part| held.take(part));
            bind(
                &mut table,
                slot.index,
                slot,
                in_ram(slot, words.unwrap_or_default()),
            );
        }
        let status = match run {
            Run::Program(job) => {
                let plan = Plan::open(plan);
                let plan = plan.as_ref().map_err(|&error| Error::Load(error))?;
                let mut bindings = Bindings::new(&mut table)
                    .with_presets(held.take(Part::PRESETS).as_chunks().0)
                    .with_probes(held.take(Part::PROBES).as_chunks_mut().0);
                turn.run(board, clock, |board| {
                    self.next_region = self.next_region.wrapping_add(1);
                    board.measure(|| job.run(plan, arena, &mut bindings, *slice))
                })?
            }
            #[cfg(feature = "pipeline")]
            Run::Graph(job) => {
                let mut running = graph::Running {
                    job,
                    plan,
                    arena,
                    bindings: &table,
                    slice: *slice,
                };
                running.take_turn(turn, board, clock, Some(&mut self.next_region))?
            }
        };
        *state = match status {
            Status::TileReady => State::Paused,
            Status::Done => State::Done,
            _ => State::Running,
        };
        Ok(())
    }
}

fn clear_tiles(pool: &mut Pool) {
    let mut held = Holdings::NONE;
    pool.lend(&mut [(Owner::JOB, &mut held)]);
    let all = slots(held.take(Part::RECIPE)).iter();
    let tiles = all.filter(|slot| slot.source == Source::PICTURE);
    for part in tiles.filter_map(|slot| Part::slot(slot.index)) {
        held.take(part).fill(0);
    }
}

/// Gives an area its memory. An empty one needs none.
fn add(pool: &mut Pool, part: Part, words: usize) -> Result<(), Error> {
    if !pool.get(own(part)).is_empty() {
        return Err(Error::BadRequest("the area has its memory already"));
    } else if words > 0 {
        pool.add(own(part), load::BUFFER, words)?;
    }
    Ok(())
}

/// `len` bytes of an area, from `offset` on.
fn range<'p>(
    pool: &'p mut Pool,
    area: Area,
    offset: u32,
    len: usize,
) -> Result<&'p mut [u8], Error> {
    let part = match area {
        Area::Program => Some(Part::PROGRAM),
        Area::Slot(index) => Part::slot(index),
        Area::Presets => Some(Part::PRESETS),
        Area::Probes => Some(Part::PROBES),
        _ => None,
    };
    let words = part.map(|part| pool.get_mut(own(part)));
    bytemuck::cast_slice_mut(words.unwrap_or_default())
        .get_mut(offset as usize..)
        .and_then(|rest| rest.get_mut(..len))
        .ok_or(Error::BadRequest("the bytes are outside the area"))
}

/// An image's size and format, as a [`Slot`] has them.
fn shape(image: Image) -> Result<([u16; 2], u8), Error> {
    let side = |texels: u32| match u16::try_from(texels) {
        Ok(side) if texels <= limits::IMAGE_SIDE => Ok(side),
        _ => Err(Error::TooMany {
            what: "texels along an image's side",
            asked: texels as usize,
            limit: limits::IMAGE_SIDE as usize,
        }),
    };
    let format = match image.format {
        message::Format::Rgba8 => Format::Rgba8,
        message::Format::R32 => Format::R32,
        message::Format::Rgba32 => Format::Rgba32,
        _ => return Err(Error::Unsupported),
    };
    Ok(([side(image.width)?, side(image.height)?], format as u8))
}
