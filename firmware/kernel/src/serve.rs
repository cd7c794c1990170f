//! Carries out the PC's requests.

use mugo_isa::Features;
use mugo_link::message::{Health, Hello, Item, Part, Reply, Request, TaskId};
use mugo_link::playlist::Playlist;
use mugo_link::recipe::Role;
use mugo_link::{Answer, Answered, Hash, MAX_DATA};
use mugo_store::{Key, Room};

use crate::black_box::TEXT_BYTES;
use crate::error::Error;
use crate::library::{self, recipe_key};
use crate::pool::{self, Owner, Tag, bytes};
use crate::screen::pictures;
use crate::task::{State, Task, recipe};
use crate::time::MILLISECOND;
use crate::{Board, Ending, Flash, Hardware, System};

/// The optional parts of the machine that this build has.
const FEATURES: Features = mugo_vm::FEATURES.with(match cfg!(feature = "pipeline") {
    true => Features::PIPELINE,
    false => Features::CORE,
});

/// The longest that a PC which is reading the picture holds up the next.
const HOLD: u64 = 250 * MILLISECOND;

/// The longest that the board waits for the answer to a restart to go out.
const FAREWELL: u64 = 100 * MILLISECOND;

impl<B: Board, F: Flash, H: Hardware> System<'_, B, F, H> {
    // Requests that need a buffer have functions of their own, to keep it off the stack in a load.
    pub(crate) fn serve(&mut self, request: Request, answer: Answer) -> Answered {
        match request {
            Request::Log => self.send_log(answer),
            Request::Fetch { item, offset } => self.fetch(item, offset, answer),
            Request::Load => {
                let footprint = self.job.load(&mut self.pool, &mut self.board);
                answer.send(footprint.map(Reply::Loaded))
            }
            _ => self.serve_plain(request, answer),
        }
    }

    #[inline(never)]
    fn serve_plain(&mut self, request: Request, answer: Answer) -> Answered {
        answer.send(self.handle(request))
    }

    #[inline(never)] // Or the answer would tie up three registers all the way through.
    fn handle(&mut self, request: Request) -> Result<Reply<'_>, Error> {
        let (job, pool) = (&mut self.job, &mut self.pool);
        match request {
            Request::Hello => return Ok(Reply::Hello(self.hello())),
            Request::Health => return Ok(Reply::Health(self.health())),
            Request::Stack => return Ok(Reply::Stack(self.board.stack())),
            Request::Restart { to_boot_loader } => self.plan_restart(to_boot_loader),

            Request::Begin { program_bytes } => job.begin(pool, program_bytes),
            Request::Write { area, offset, data } => job.write(pool, area, offset, data),
            Request::Read {
                area,
                offset,
                bytes,
            } => {
                return self
                    .job
                    .read(&mut self.pool, area, offset, bytes)
                    .map(Reply::Data);
            }
            Request::Bind {
                slot,
                words,
                access,
                image,
            } => job.bind(pool, slot, words, access, image),
            Request::Registers { presets, probes } => job.reserve_registers(pool, presets, probes),
            Request::Start {
                launch,
                fuel,
                slice,
            } => job.start(pool, launch, fuel, slice, &mut self.board),
            Request::Status => return job.progress().map(Reply::Progress),
            Request::Resume => job.resume(pool),

            Request::Offer { hash, bytes, place } => return self.offer(hash, bytes, place),
            Request::Chunk { offset, data } => self.chunk(offset, data),
            Request::Play { fade_ms } => return self.play_draft(fade_ms).map(Reply::Started),
            Request::Check(id) => return self.check(id),
            Request::NextTask(id) => return self.next_task(id),
            Request::Set { task, name, values } => self.set(self.find(task)?, name, values),
            Request::Stop(id) => self.stop(id, false),
            Request::Withdraw(id) => self.stop(id, true),
            Request::Keep(id) => return self.keep(id),
            Request::Remove(name) => self.remove(name),
            Request::PlayList => return self.play_list(),
            Request::Configure(setup) => return self.configure(setup),
            _ => Err(Error::Unsupported),
        }
        .map(|()| Reply::Ok)
    }

    fn hello(&mut self) -> Hello<'static> {
        self.end_upload();
        let mut hello = Hello::default();
        hello.version = mugo_link::VERSION;
        hello.board = self.board.name();
        hello.build_id = self.board.build_id();
        hello.features = FEATURES.bits();
        hello.memory_bytes = bytes(self.pool.total_words());
        hello.free_bytes = bytes(self.pool.free_words());
        hello
    }

    fn health(&self) -> Health {
        let usage = self.library.usage();
        let mut health = Health::default();
        health.uptime_micros = self.clock.now();
        health.failed_boots = self.failed_boots;
        health.safe_mode = self.is_in_safe_mode;
        health.in_playlist = self.show.in_playlist();
        health.frames = self.screen.frames;
        health.free_bytes = bytes(self.pool.free_words());
        health.stored_bytes = usage.used_bytes;
        health.store_bytes = usage.total_bytes;
        health
    }

    fn plan_restart(&mut self, to_boot_loader: bool) -> Result<(), Error> {
        if to_boot_loader && !self.board.has_boot_loader() {
            return Err(Error::Unsupported);
        }
        self.ending = Some(Ending {
            at: self.clock.now() + FAREWELL,
            to_boot_loader,
        });
        Ok(())
    }

    fn check(&self, id: TaskId) -> Result<Reply<'_>, Error> {
        self.report(self.find_alive(id)?).map(Reply::Task)
    }

    /// Fails with the task's own error if it has one.
    fn find_alive(&self, id: TaskId) -> Result<usize, Error> {
        let index = self.find(id)?;
        match self.tasks[index].state {
            State::Failed(_, error) => Err(error),
            _ => Ok(index),
        }
    }

    fn next_task(&self, from: TaskId) -> Result<Reply<'_>, Error> {
        let ids = self.tasks.iter().map(|task| task.id);
        match ids.filter(|&id| id >= from.max(TaskId(1))).min() {
            Some(id) => self.report(self.find(id)?).map(Reply::Task),
            None => Ok(Reply::Ok),
        }
    }

    /// Ends a task. If it `gives_way`, what the store has takes its place.
    fn stop(&mut self, id: TaskId, gives_way: bool) -> Result<(), Error> {
        let Task { name, role, .. } = self.tasks[self.find(id)?];
        self.end_where(&|task| task.name == name);
        if gives_way {
            self.bring_back(name, role);
        }
        if role == Role::FRAME {
            self.close_gap(gives_way);
        }
        Ok(())
    }

    fn remove(&mut self, name: Hash) -> Result<(), Error> {
        if !self.library.remove(recipe_key(name))? {
            return Err(Error::NotFound("program of that name"));
        }
        let draws = self
            .tasks
            .iter()
            .any(|task| task.name == name && task.role == Role::FRAME);
        self.end_where(&|task| task.name == name);
        if draws {
            self.close_gap(true);
        }
        self.end_upload();
        self.sweep()
    }

    fn keep(&mut self, id: TaskId) -> Result<Reply<'static>, Error> {
        let index = self.find_alive(id)?;
        let task = &self.tasks[index];
        if task.is_fallback {
            return Err(Error::BadRequest("a fallback is kept with its program"));
        }
        for blob in recipe(&self.pool, index)?.blobs() {
            self.library.blob(blob)?;
        }
        // Keeping new values of a stored program must not end a playlist.
        let (name, key) = (task.name, recipe_key(task.name));
        let old = self.library.numbered(key).filter(|_| task.is_stored);
        let serial = old.map_or_else(|| self.library.next_serial(), |(serial, _)| serial);
        let has_drawn = self.library.can_show(name);
        if self.store_region(key, serial, Owner::task(index).part(pool::Part::RECIPE))?
            == Room::Busy
        {
            return Ok(Reply::Busy);
        }
        self.tasks[index].is_stored = true;
        self.tasks
            .iter_mut()
            .filter(|it| it.name == name && it.id > id && it.is_fallback)
            .for_each(|it| it.is_stored = true);
        self.upload.busy_until = 0;
        // A task that draws nothing may have replaced the one that had the lights.
        if has_drawn {
            self.close_gap(true);
        }
        self.sweep().map(|()| Reply::Ok)
    }

    fn play_list(&mut self) -> Result<Reply<'static>, Error> {
        let list =
            Playlist::parse(self.draft()).ok_or(Error::BadRequest("the playlist is damaged"))?;
        if list.entries.is_empty()
            || !list
                .entries
                .iter()
                .all(|entry| self.library.can_show(entry.name))
        {
            return Err(Error::NotFound("program of a name in the playlist"));
        }
        let draft = Owner::UPLOAD.part(pool::Part::RECIPE);
        if self.store_region(library::PLAYLIST, self.library.next_serial(), draft)? == Room::Busy {
            return Ok(Reply::Busy);
        }
        self.end_upload();
        self.leave_safe_mode();
        self.show.start_playlist();
        Ok(Reply::Ok)
    }

    /// Stores a recipe or the playlist, or takes a step towards room for it.
    fn store_region(&mut self, key: Key, serial: u32, region: Tag) -> Result<Room, Error> {
        let serial = serial.to_le_bytes();
        let words = self.pool.get(region);
        if self
            .library
            .holds(key, [&serial, bytemuck::cast_slice(words)])
        {
            return Ok(Room::Ready);
        }
        let room = self.make_room(key, serial.len() + size_of_val(words))?;
        if room == Room::Ready {
            self.library
                .put(key, [&serial, bytemuck::cast_slice(self.pool.get(region))])?;
        }
        Ok(room)
    }

    #[inline(never)]
    fn send_log(&mut self, answer: Answer) -> Answered {
        let mut records = [0; MAX_DATA];
        let (len, dropped) = self.board.take_log(&mut records);
        let records = records.get(..len).unwrap_or_default();
        answer.send(Ok::<_, Error>(Reply::Log { records, dropped }))
    }

    #[inline(never)]
    fn fetch(&mut self, item: Item, offset: u32, answer: Answer) -> Answered {
        let mut buffer = [0; MAX_DATA];
        let found = self.item(item, offset, &mut buffer);
        answer.send(found.map(|(version, all)| {
            let rest = all.get(offset as usize..).unwrap_or_default();
            Reply::Part(Part {
                version,
                bytes: all.len() as u32,
                data: &rest[..rest.len().min(MAX_DATA)],
            })
        }))
    }

    /// An item's version and bytes.
    fn item<'a>(
        &'a mut self,
        item: Item,
        offset: u32,
        buffer: &'a mut [u8; MAX_DATA],
    ) -> Result<(u32, &'a [u8]), Error> {
        let (version, words) = match item {
            Item::Blob(hash) => return Ok((0, self.library.blob(hash)?.bytes())),
            Item::Setup => return Ok((0, self.screen.setup.encode(buffer))),
            Item::Crash => {
                let text = buffer
                    .first_chunk_mut::<TEXT_BYTES>()
                    .map_or("", |buffer| self.black_box.text(buffer));
                let stored = || {
                    self.library
                        .get(library::CRASH)
                        .map(|record| record.bytes())
                };
                let text = (!text.is_empty())
                    .then_some(text.as_bytes())
                    .or_else(stored);
                return Ok((0, text.ok_or(Error::NotFound("record of a crash"))?));
            }
            Item::Recipe(position) => self
                .library
                .recipes()
                .nth(position as usize)
                .ok_or(Error::NotFound("more programs"))?,
            Item::Playlist => self
                .library
                .numbered(library::PLAYLIST)
                .ok_or(Error::NotFound("playlist"))?,
            Item::TaskRecipe(id) => (
                0,
                self.pool
                    .get(Owner::task(self.find_alive(id)?).part(pool::Part::RECIPE)),
            ),
            Item::TaskSlot(id, slot) => {
                let index = self.find_alive(id)?;
                let words =
                    pool::Part::slot(slot).map(|part| self.pool.get(Owner::task(index).part(part)));
                let words = words
                    .filter(|words| !words.is_empty())
                    .ok_or(Error::NotFound("such buffer in RAM"))?;
                let task = &self.tasks[index];
                (task.runs << 1 | u32::from(task.is_running()), words)
            }
            Item::Picture => {
                let tables = self.library.tables(&self.screen.setup);
                let front = self.screen.front(tables, self.pool.get_mut(pictures()));
                let front = front.ok_or(Error::NotFound("picture in its memory"))?;
                if size_of_val(front).saturating_sub(offset as usize) <= MAX_DATA {
                    self.show.held_until = 0;
                } else if offset == 0 {
                    self.show.held_until = self.clock.now() + HOLD;
                }
                (self.screen.shown.map_or(0, f32::to_bits), front)
            }
            _ => return Err(Error::Unsupported),
        };
        Ok((version, bytemuck::cast_slice(words)))
    }
}
