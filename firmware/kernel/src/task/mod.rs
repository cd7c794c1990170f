//! Tasks: programs that the board runs by itself, again and again, as their recipes say.
//!
//! This file has how a task comes and goes in the [`table`]. [`load`] gives one its plan and memory,
//! [`run`] its turns, and [`uniforms`] its inputs.

mod load;
mod run;
mod table;
mod uniforms;

use mugo_link::Hash;
use mugo_link::message::{self, TaskId, TaskState};
use mugo_link::recipe::{Header, Name, Recipe, Role};

use crate::error::Error;
use crate::library::recipe_key;
use crate::pool::{Owner, Part, Pool, bytes};
use crate::time::{Instant, NEVER, Timeline};
use crate::turn::Run;
use crate::{Board, Flash, Hardware, System};
use load::Loading;
pub(crate) use table::Table;
pub(crate) use uniforms::Controls;

/// A place in the kernel's table of tasks. A program takes one, and its fallback another.
// Small fields come first, where the shortest instructions reach them.
#[repr(C)]
pub struct Task {
    pub(crate) role: Role,
    pub(crate) priority: u8,
    pub(crate) is_fallback: bool,
    /// Whether the store has it, or had it when it started.
    pub(crate) is_stored: bool,
    plan_in_flash: bool,
    /// Whether the task that it follows has finished a run since this one last began.
    pub(crate) has_fresh_input: bool,
    /// Whether its next slice is the first of a tile.
    starts_tile: bool,
    pub(crate) id: TaskId,
    /// The id of its name.
    pub(crate) name: Hash,
    /// The id of the name of the task that it follows.
    pub(crate) after: Hash,
    pub(crate) runs: u32,
    pub(crate) late_frames: u32,
    /// The processor time of the run under way, and of the last one that ended.
    pub(crate) micros: u32,
    pub(crate) last_micros: u32,
    /// The processor time since its last tile.
    tile_micros: u32,
    /// The length of a program that it has in RAM.
    program_bytes: u32,
    /// From when it wants to begin a run. For a frame task that is the frame's time.
    pub(crate) due: Instant,
    pub(crate) timeline: Timeline,
    pub(crate) state: State,
}

#[repr(u32)] // A tag of its own needs no decoding, and after a whole word a job is copied in words.
#[allow(clippy::large_enum_variant)] // There is no heap.
pub(crate) enum State {
    Vacant,
    Loading(Loading),
    /// Between two runs.
    Ready,
    Running(Run),
    Done,
    /// It keeps its place, but no memory, until that is needed or its name is played again.
    Failed(Name, Error),
}

impl Task {
    /// A free place.
    pub const NONE: Self = Self {
        id: TaskId(0),
        state: State::Vacant,
        name: Hash::NONE,
        role: Role::FRAME,
        priority: 0,
        is_fallback: false,
        is_stored: false,
        plan_in_flash: false,
        after: Hash::NONE,
        has_fresh_input: false,
        due: NEVER,
        timeline: Timeline::NEW,
        runs: 0,
        late_frames: 0,
        micros: 0,
        last_micros: 0,
        tile_micros: 0,
        starts_tile: false,
        program_bytes: 0,
    };

    pub(crate) fn is_alive(&self) -> bool {
        !matches!(self.state, State::Vacant | State::Failed(..))
    }

    pub(crate) fn is_loading(&self) -> bool {
        matches!(self.state, State::Loading(_))
    }

    pub(crate) fn is_spilling(&self) -> bool {
        matches!(self.state, State::Loading(Loading::Spill { .. }))
    }

    pub(crate) fn is_ready(&self) -> bool {
        matches!(self.state, State::Ready)
    }

    pub(crate) fn is_running(&self) -> bool {
        matches!(self.state, State::Running(_))
    }

    /// Drops the run that is under way, if any.
    pub(crate) fn abandon_run(&mut self) {
        if self.is_running() {
            (self.state, self.has_fresh_input) = (State::Ready, true);
        }
    }
}

/// A task's recipe, which was checked when it was admitted.
pub(crate) fn recipe<'p>(pool: &'p Pool, index: usize) -> Result<Recipe<'p>, Error> {
    Recipe::open(pool.get(Owner::task(index).part(Part::RECIPE))).ok_or(Error::NO_TASK)
}

const BAD_RECIPE: Error = Error::BadRequest("the recipe is damaged, or from a newer mugo");
const RECIPE: &str = "the program's recipe";

impl<B: Board, F: Flash, H: Hardware> System<'_, B, F, H> {
    /// Starts the draft.
    pub(crate) fn play_draft(&mut self, fade_ms: u32) -> Result<TaskId, Error> {
        let header = *Recipe::parse(self.draft()).ok_or(BAD_RECIPE)?.header();
        self.check_leaders(&header)?;
        let index = self.vacancy(Some(&header))?;
        self.leave_safe_mode();
        self.give_up_blob();
        let owner = Owner::task(index);
        self.pool
            .rename(Owner::UPLOAD.part(Part::RECIPE), owner.part(Part::RECIPE));
        let (program, program_bytes) = self.upload.program;
        if program == header.program {
            self.pool
                .rename(Owner::UPLOAD.part(Part::PROGRAM), owner.part(Part::PROGRAM));
        }
        self.end_upload();
        // An old failure of this name has been overtaken.
        self.end_where(&|task| task.name == header.name.id() && !task.is_alive());
        let id = self.admit(index, &header, false);
        self.tasks[index].program_bytes = program_bytes;
        self.start(index, fade_ms, false);
        Ok(id)
    }

    /// Starts a stored recipe. There is nobody to refuse, so an error is logged.
    pub(crate) fn play_stored(&mut self, name: Hash, fade_ms: u32, in_playlist: bool) {
        match self.admit_stored(name) {
            Ok(index) => self.start(index, fade_ms, in_playlist),
            Err(error) => log!(
                error,
                "a stored program cannot start: {}",
                crate::Shown(&error)
            ),
        }
    }

    fn admit_stored(&mut self, name: Hash) -> Result<usize, Error> {
        let key = recipe_key(name);
        let words = self.library.numbered(key).ok_or(BAD_RECIPE)?.1;
        let (header, len) = (
            *Recipe::parse(words).ok_or(BAD_RECIPE)?.header(),
            words.len(),
        );
        let index = self.vacancy(Some(&header))?;
        while len > self.pool.free_words()
            && (self.make_way() || header.role == Role::FRAME && self.suspend_show())
        {}
        let copy = self
            .pool
            .claim(Owner::task(index).part(Part::RECIPE), RECIPE, len)?;
        copy.copy_from_slice(self.library.numbered(key).ok_or(BAD_RECIPE)?.1);
        self.admit(index, &header, true);
        Ok(index)
    }

    /// Makes a task of a frame task's fallback, if it has one.
    pub(crate) fn admit_fallback(&mut self, main: usize) -> Result<Option<usize>, Error> {
        let Some(len) = recipe(&self.pool, main)?.fallback_words().map(<[u32]>::len) else {
            return Ok(None);
        };
        let header = *recipe(&self.pool, main)?.header();
        let index = self.vacancy(None)?;
        while len > self.pool.free_words() && self.make_way() {}
        let tags = [main, index].map(|index| Owner::task(index).part(Part::RECIPE));
        self.pool.claim(tags[1], RECIPE, len)?;
        let [whole, copy] = self.pool.get_both(tags);
        copy.copy_from_slice(
            Recipe::open(whole)
                .and_then(|it| it.fallback_words())
                .ok_or(BAD_RECIPE)?,
        );
        self.admit(index, &header, self.tasks[main].is_stored);
        self.tasks[index].is_fallback = true;
        Ok(Some(index))
    }

    /// Fills a place whose recipe is in the pool.
    fn admit(&mut self, index: usize, header: &Header, is_stored: bool) -> TaskId {
        self.last_id.0 = self.last_id.0.wrapping_add(1);
        self.tasks[index] = Task {
            id: self.last_id,
            state: State::Loading(Loading::FIRST),
            name: header.name.id(),
            role: header.role,
            priority: header.priority,
            is_stored,
            after: header.after,
            due: 0,
            ..Task::NONE
        };
        self.apply_controls(index);
        self.last_id
    }

    /// Has a new task take over from those of its name, and from the show if it draws.
    fn start(&mut self, index: usize, fade_ms: u32, in_playlist: bool) {
        let Task { id, name, role, .. } = self.tasks[index];
        if let Ok(recipe) = recipe(&self.pool, index) {
            log!(info, "starting {=str}", recipe.header().name.as_str());
        }
        let is_replaced = |task: &Task| task.is_alive() && task.name == name && task.id != id;
        if let Some(old) = self
            .tasks
            .iter()
            .find(|task| is_replaced(task) && task.runs > 0)
        {
            self.tasks[index].timeline = old.timeline;
        }
        let fades_out = |task: &Task| role == Role::FRAME && task.role == Role::FRAME;
        self.end_where(&|task| is_replaced(task) && !fades_out(task));
        if role == Role::FRAME {
            self.take_stage(index, fade_ms, in_playlist);
        }
        // What they were reading has just been freed.
        (self.tasks.iter_mut().filter(|task| task.after == name)).for_each(Task::abandon_run);
    }

    /// Finds a free place for a new program, or else for a fallback, which replaces nothing. Ends
    /// what can be spared if there is none.
    fn vacancy(&mut self, program: Option<&Header>) -> Result<usize, Error> {
        let name = program.map(|header| header.name.id());
        let draws = program.is_some_and(|header| header.role == Role::FRAME);
        loop {
            let place = |is_free: &dyn Fn(&Task) -> bool| self.tasks.iter().position(is_free);
            if let Some(index) = place(&|task| matches!(task.state, State::Vacant)) {
                return Ok(index);
            }
            let is_replaced = |task: &Task| task.role != Role::FRAME && Some(task.name) == name;
            if let Some(index) = place(&|task| !task.is_alive() || is_replaced(task)) {
                self.end(index);
            } else if !(self.drop_leaving() || draws && self.suspend_show()) {
                let limit = self.tasks.len();
                return Err(Error::TooMany {
                    what: "tasks",
                    asked: limit + 1,
                    limit,
                });
            }
        }
    }

    /// Fails unless a new task's leader is there, and does not in turn wait for it.
    fn check_leaders(&self, header: &Header) -> Result<(), Error> {
        let mut leader = header.after;
        for _ in 0..=self.tasks.len() {
            if leader == Hash::NONE {
                return Ok(());
            } else if leader == header.name.id() {
                break;
            }
            leader = self.tasks[self.leader(leader).ok_or(Error::NO_LEADER)?].after;
        }
        Err(Error::BadRequest("the tasks would wait for each other"))
    }

    /// The background task of this name.
    pub(crate) fn leader(&self, name: Hash) -> Option<usize> {
        let is_it = |task: &Task| task.name == name && task.role != Role::FRAME && task.is_alive();
        self.tasks.iter().position(is_it)
    }

    pub(crate) fn find(&self, id: TaskId) -> Result<usize, Error> {
        let is_it = |task: &Task| task.id == id && !matches!(task.state, State::Vacant);
        self.tasks.iter().position(is_it).ok_or(Error::NO_TASK)
    }

    /// Frees a task's place and memory.
    pub(crate) fn end(&mut self, index: usize) {
        self.pool.free_all(Owner::task(index));
        self.tasks[index] = Task::NONE;
        self.show.forget(index);
    }

    pub(crate) fn end_where(&mut self, is_to_end: &dyn Fn(&Task) -> bool) {
        for index in 0..self.tasks.len() {
            if is_to_end(&self.tasks[index]) {
                self.end(index);
            }
        }
    }

    /// Stops a task for good, and has the last good one of its kind take over.
    pub(crate) fn fail(&mut self, index: usize, error: Error) {
        let Ok(text) = recipe(&self.pool, index).map(|recipe| recipe.header().name) else {
            return;
        };
        log!(
            error,
            "{=str} was stopped: {}",
            text.as_str(),
            crate::Shown(&error)
        );
        let Task {
            name,
            role,
            is_stored,
            ..
        } = self.tasks[index];
        // A playlist may fail on one program each time round.
        self.end_where(&|task| task.name == name && task.is_stored && !task.is_alive());
        self.pool.free_all(Owner::task(index));
        (self.tasks[index].state, self.tasks[index].due) = (State::Failed(text, error), NEVER);
        if role == Role::FRAME {
            self.recast(index, error);
        }
        if !is_stored {
            self.bring_back(name, role);
        }
    }

    /// Starts the stored program that an ended task of its name has replaced, unless both draw:
    /// then the show sees to it.
    pub(crate) fn bring_back(&mut self, name: Hash, role: Role) {
        if !self.library.can_show(name) {
            if self.library.get(recipe_key(name)).is_some() {
                self.play_stored(name, 0, false);
            }
        } else if role != Role::FRAME {
            self.close_gap(true);
        }
    }

    /// Frees some memory that a new task has more right to. Returns whether there was any.
    pub(crate) fn make_way(&mut self) -> bool {
        if self.pool.words_of(Owner::JOB) > 0 {
            self.job.fail(&mut self.pool, Error::Displaced);
            return true;
        }
        // A PC that has vanished may have left an upload behind.
        if self.clock.now() >= self.upload.busy_until && self.pool.words_of(Owner::UPLOAD) > 0 {
            self.end_upload();
            return true;
        }
        self.drop_leaving()
    }

    /// What the PC is told about a task.
    pub(crate) fn report(&self, index: usize) -> Result<message::Task<'_>, Error> {
        let task = &self.tasks[index];
        let name = match &task.state {
            State::Failed(name, _) => name,
            _ => &recipe(&self.pool, index)?.header().name,
        };
        let state = match task.state {
            State::Failed(..) => TaskState::Failed,
            State::Loading(_) => TaskState::Loading,
            State::Done => TaskState::Done,
            _ if let Some(state) = self.show.off_stage(index) => state,
            _ if task.due <= self.clock.now() && self.blocker(index).is_some() => {
                TaskState::Waiting
            }
            _ => TaskState::Running,
        };
        let mut report = message::Task::default();
        report.id = task.id;
        report.name = name.as_str();
        report.state = state;
        report.is_background = task.role != Role::FRAME;
        report.is_fallback = task.is_fallback;
        report.plan_in_flash = task.plan_in_flash;
        report.priority = task.priority;
        report.runs = task.runs;
        report.late_frames = task.late_frames;
        report.run_micros = task.last_micros;
        report.memory_bytes = bytes(self.pool.words_of(Owner::task(index)));
        Ok(report)
    }
}
