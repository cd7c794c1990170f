//! `mugo watch`, and the other ways to see a board's lights in the terminal.

use super::args::Watch;
use crate::failure::Failure;
use crate::interrupt::Interrupt;
use crate::output::{self, Screen, Stage};
use crate::render;
use mugo_host::board::{self, Connection, Shown};
use mugo_host::lights::Rig;
use mugo_host::{Error, Frame, files};
use std::time::{Duration, Instant};

pub fn watch(args: &Watch) -> Result<(), Failure> {
    let file = match args.output.as_deref() {
        Some(path) => Some((path, render::file_format(path)?)),
        None => None,
    };
    if let Some((path, _)) = file {
        files::check_writable(path)?;
    }
    let mut board = args.link.open()?;
    let rig = board.rig()?;
    // There is a picture while a fallback stands in for a program that has failed.
    if board.shown()?.is_none() {
        let task = board.task(None)?;
        board.wait_for_run(&task)?;
    }
    if let Some((path, format)) = file {
        let picture = rig.portrait(&shown(&mut board)?.pixels);
        return Ok(files::replace(&[(path, format.encode(picture)?)])?);
    }

    let interrupt = Interrupt::catch();
    let endless = if output::is_animated() { u32::MAX } else { 1 };
    let mut screen = Screen::new(Frame::DEFAULT_FPS).in_real_time();
    for _ in (0..args.frames.unwrap_or(endless)).take_while(|_| !interrupt.has_come()) {
        let shown = shown(&mut board)?;
        let caption = format!("time {:.2}\n", shown.time);
        screen.show(&rig.preview(&shown.pixels), &caption)?;
    }
    Ok(())
}

pub fn show_one_frame(board: &mut Connection) -> Result<(), Failure> {
    let rig = board.rig()?;
    match board.shown()? {
        Some(shown) => Screen::new(Frame::DEFAULT_FPS).show(&rig.preview(&shown.pixels), ""),
        None => Ok(()),
    }
}

fn shown(board: &mut Connection) -> Result<Shown, board::Error> {
    board.shown()?.ok_or(board::Error::NoPicture)
}

/// A board's lights, at the top of the terminal.
pub struct Monitor {
    stage: Stage,
    rig: Option<Rig>,
    due: Instant,
}

impl Monitor {
    const PERIOD: Duration = Duration::from_millis(33);

    pub fn open() -> Option<Self> {
        Some(Self {
            stage: Stage::open()?,
            rig: None,
            due: Instant::now(),
        })
    }

    /// Has the set-up read from the board again.
    pub fn forget_rig(&mut self) {
        self.rig = None;
    }

    /// Draws the lights if it is time to.
    pub fn draw(&mut self, board: &mut Connection) -> Result<(), Error> {
        if Instant::now() < self.due {
            return Ok(());
        }
        self.due = Instant::now() + Self::PERIOD;
        let rig = match &self.rig {
            Some(rig) => rig,
            None => self.rig.insert(board.rig()?),
        };
        if let Some(shown) = board.shown()? {
            self.stage.show(&rig.preview(&shown.pixels));
        }
        Ok(())
    }
}
