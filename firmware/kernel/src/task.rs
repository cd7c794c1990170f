//! One job, from a program file to its results.

use mugo_isa::{Channel, Format, limits};
use mugo_link::message::{self, Access, Area, Footprint, Image, Launch, Progress, State, Tile};
use mugo_vm::{Binding, Bindings, Canvas, Job, Plan, Program, Slice, Status};

use crate::Board;
use crate::error::Error;
use crate::memory::{Memory, Part, Pieces, bytes};

/// How long a job keeps the core at a time: under a millisecond at 64 MHz.
const SLICE_CYCLES: u32 = 50_000;

/// Opening a plan checks all its steps, so it is kept open for this many slices if the link is quiet.
const SLICES_PER_TURN: usize = 64;

/// Presets and probes together. They are on the stack while a slice runs.
const MAX_REGISTERS: usize = 256;

enum Stage {
    Idle,
    Receiving,
    Loaded,
    Started {
        job: Job,
        slice: Slice,
        state: State,
        is_picture: bool,
        first_region: u32,
    },
    /// A job that faults has no output, so this is all that is left of it.
    Failed(Error),
}

/// The board's one job, and its memory.
pub struct Task<'m> {
    memory: Memory<'m>,
    stage: Stage,
    /// The length of the program's binding table.
    slots: usize,
    /// See [`Progress::next_region`].
    next_region: u32,
    arithmetic_is_exact: bool,
}

impl<'m> Task<'m> {
    pub fn new(words: &'m mut [u32]) -> Self {
        let arithmetic_is_exact = mugo_vm::arithmetic_is_exact();
        if !arithmetic_is_exact {
            log!(
                error,
                "float arithmetic is not IEEE 754's, so no program will be run"
            );
        }
        Self {
            memory: Memory::new(words),
            stage: Stage::Idle,
            slots: 0,
            next_region: 0,
            arithmetic_is_exact,
        }
    }

    pub fn memory(&self) -> &Memory<'m> {
        &self.memory
    }

    pub fn is_running(&self) -> bool {
        matches!(
            self.stage,
            Stage::Started {
                state: State::Running,
                ..
            }
        )
    }

    pub fn begin(&mut self, program_bytes: u32) -> Result<(), Error> {
        self.stage = Stage::Idle;
        if !self.arithmetic_is_exact {
            return Err(Error::InexactArithmetic);
        }
        self.memory.begin(program_bytes as usize)?;
        self.stage = Stage::Receiving;
        Ok(())
    }

    pub fn write(&mut self, area: Area, offset: u32, data: &[u8]) -> Result<(), Error> {
        if !matches!(self.stage, Stage::Receiving | Stage::Loaded) {
            return Err(Error::NOT_NOW);
        }
        self.memory
            .range(area, offset, data.len())?
            .copy_from_slice(data);
        Ok(())
    }

    pub fn read(&mut self, area: Area, offset: u32, len: u16) -> Result<&[u8], Error> {
        match &self.stage {
            Stage::Failed(error) => Err(error.clone()),
            _ if self.is_running() => Err(Error::NOT_NOW),
            _ => Ok(self.memory.range(area, offset, len.into())?),
        }
    }

    // This, `start` and `run` stay out of line, so that their stack frames do not add up.
    #[inline(never)]
    pub fn load(&mut self) -> Result<Footprint, Error> {
        let Stage::Receiving = self.stage else {
            return Err(Error::NOT_NOW);
        };
        let (file, room) = self.memory.program();
        // Borrowed where it is returned, since each move would be another copy on the stack.
        let verified = Program::parse(file).map_err(Error::Format)?.verify();
        let program = verified.as_ref().map_err(|error| Error::Verify(*error))?;
        let plan = Plan::load(program, room).map_err(Error::Load)?;
        let (plan_words, arena, min_arena) = (
            plan.words().len(),
            plan.arena_words(),
            plan.min_arena_words(),
        );
        log!(
            info,
            "loaded a program of {=usize} bytes as a plan of {=u32}",
            file.len(),
            bytes(plan_words)
        );
        self.slots = program.program().bindings().count();
        self.memory.keep_plan(plan_words);
        self.stage = Stage::Loaded;
        Ok(Footprint {
            plan_bytes: bytes(plan_words),
            arena_bytes: bytes(arena),
            min_arena_bytes: bytes(min_arena),
            free_bytes: self.memory.free_bytes(),
        })
    }

    pub fn bind(
        &mut self,
        slot: u8,
        words: u32,
        access: Access,
        image: Option<Image>,
    ) -> Result<(), Error> {
        let Stage::Loaded = self.stage else {
            return Err(Error::NOT_NOW);
        };
        if usize::from(slot) >= self.slots {
            return Err(Error::BadRequest("the program has no such slot"));
        }
        self.memory.add(Part {
            writable: access != Access::Read,
            holds_tile: access == Access::Tile,
            image: image.map(shape).transpose()?,
            ..Part::plain(Area::Slot(slot), words)
        })
    }

    pub fn reserve_registers(&mut self, presets: u16, probes: u16) -> Result<(), Error> {
        let Stage::Loaded = self.stage else {
            return Err(Error::NOT_NOW);
        };
        let asked = usize::from(presets) + usize::from(probes);
        if asked > MAX_REGISTERS {
            return Err(Error::TooMany {
                what: "registers to set and get",
                asked,
                limit: MAX_REGISTERS,
            });
        }
        self.memory
            .add(Part::plain(Area::Presets, 2 * u32::from(presets)))?;
        self.memory
            .add(Part::plain(Area::Probes, 2 * u32::from(probes)))
    }

    #[inline(never)]
    pub fn start(
        &mut self,
        launch: Launch,
        fuel: Option<u32>,
        slice: Option<u32>,
        board: &mut impl Board,
    ) -> Result<(), Error> {
        let Stage::Loaded = self.stage else {
            return Err(Error::NOT_NOW);
        };
        let Pieces { plan, arena, .. } = self.memory.pieces();
        let plan = Plan::open(plan).map_err(Error::Load)?;
        let job = match launch {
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
        let first_region = self.next_region;
        self.next_region = first_region.wrapping_add(1);
        let mut job = job.map_err(Error::Load)?;
        if let Some(fuel) = fuel {
            job.set_fuel(fuel);
        }
        let is_picture = matches!(launch, Launch::Draw { .. });
        self.stage = Stage::Started {
            job,
            slice: Slice::cycles(slice.map_or(SLICE_CYCLES, |cycles| cycles.min(SLICE_CYCLES))),
            state: State::Running,
            is_picture,
            first_region,
        };
        Ok(())
    }

    pub fn progress(&self) -> Result<Progress, Error> {
        match &self.stage {
            Stage::Started {
                job,
                state,
                is_picture,
                first_region,
                ..
            } => {
                let tile = (*is_picture && *state != State::Running).then(|| job.tile());
                Ok(Progress {
                    state: *state,
                    tile: tile.map(|tile| Tile {
                        x: tile.x,
                        y: tile.y,
                        width: tile.width,
                        height: tile.height,
                    }),
                    first_region: *first_region,
                    next_region: self.next_region,
                })
            }
            Stage::Failed(error) => Err(error.clone()),
            _ => Err(Error::NOT_NOW),
        }
    }

    pub fn resume(&mut self) -> Result<(), Error> {
        let Stage::Started {
            state: state @ State::Paused,
            ..
        } = &mut self.stage
        else {
            return Err(Error::NOT_NOW);
        };
        *state = State::Running;
        let tiles = self
            .memory
            .pieces()
            .parts
            .filter(|(part, _)| part.holds_tile);
        tiles.for_each(|(_, words)| words.fill(0));
        Ok(())
    }

    /// Runs the job until it stops, the link has a byte, or its turn is over.
    #[inline(never)]
    pub fn run(&mut self, board: &mut impl Board) {
        if let Err(error) = self.run_slices(board) {
            self.stage = Stage::Failed(error);
        }
    }

    fn run_slices(&mut self, board: &mut impl Board) -> Result<(), Error> {
        let Stage::Started {
            job, slice, state, ..
        } = &mut self.stage
        else {
            return Ok(());
        };

        let mut registers = heapless::Vec::<_, MAX_REGISTERS>::new();
        read_registers(self.memory.part(Area::Presets), &mut registers)?;
        let preset_count = registers.len();
        read_registers(self.memory.part(Area::Probes), &mut registers)?;
        let (presets, probes) = registers.split_at_mut(preset_count);

        let Pieces { plan, parts, arena } = self.memory.pieces();
        let plan = Plan::open(plan).map_err(Error::Load)?;
        let mut slots: [_; limits::BINDINGS] = core::array::from_fn(|_| Binding::none());
        for (part, words) in parts {
            if let Area::Slot(slot) = part.area {
                slots[usize::from(slot)] = binding(part, words);
            }
        }
        let mut bindings = Bindings::new(&mut slots[..self.slots])
            .with_presets(presets)
            .with_probes(probes);

        for _ in 0..SLICES_PER_TURN {
            let status = board.measure(|| job.run(&plan, arena, &mut bindings, *slice));
            self.next_region = self.next_region.wrapping_add(1);
            *state = match status.map_err(Error::Fault)? {
                Status::TileReady => State::Paused,
                Status::Done => State::Done,
                _ => State::Running,
            };
            if *state != State::Running || board.read_ready().unwrap_or(true) {
                break;
            }
        }

        let pairs = self
            .memory
            .part(Area::Probes)
            .unwrap_or_default()
            .as_chunks_mut()
            .0;
        for ([_, word], (_, value)) in pairs.iter_mut().zip(probes) {
            *word = *value;
        }
        Ok(())
    }
}

fn shape(image: Image) -> Result<(u16, u16, Format), Error> {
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
    Ok((side(image.width)?, side(image.height)?, format))
}

fn binding(part: Part, words: &mut [u32]) -> Binding<'_> {
    let binding = if part.writable {
        Binding::write(words)
    } else {
        Binding::read(words)
    };
    match part.image {
        Some((width, height, format)) => binding.image(width.into(), height.into(), format),
        None => binding,
    }
}

fn read_registers(
    words: Option<&mut [u32]>,
    registers: &mut heapless::Vec<(Channel, u32), MAX_REGISTERS>,
) -> Result<(), Error> {
    for &[index, value] in words.unwrap_or_default().as_chunks().0 {
        Channel::from_index(index as usize)
            .and_then(|channel| registers.push((channel, value)).ok())
            .ok_or(Error::BadRequest("there is no such register"))?;
    }
    Ok(())
}
