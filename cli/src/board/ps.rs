//! `mugo ps`.

use super::args::Ps;
use crate::failure::Failure;
use crate::json::Float;
use crate::output::{print, table};
use mugo_host::board::{self, TaskState};
use serde::Serialize;
use std::thread;
use std::time::Duration;

/// How long frames are counted for.
const SAMPLE: Duration = Duration::from_millis(500);

#[derive(Serialize)]
struct Report {
    board: String,
    uptime_seconds: Float,
    /// By the board's own clock.
    fps: Float,
    in_playlist: bool,
    safe_mode: bool,
    failed_boots: u8,
    memory: Room,
    store: Room,
    tasks: Vec<Task>,
}

#[derive(Serialize)]
struct Room {
    used_bytes: u32,
    total_bytes: u32,
}

#[derive(Serialize)]
struct Task {
    name: String,
    kind: &'static str,
    state: &'static str,
    priority: u8,
    runs: u32,
    late_frames: u32,
    last_run_seconds: Float,
    memory_bytes: u32,
    plan_in_flash: bool,
    failure: Option<String>,
}

pub fn ps(args: &Ps) -> Result<(), Failure> {
    let mut board = args.link.open()?;
    let before = board.health()?;
    thread::sleep(SAMPLE);
    let (health, tasks) = (board.health()?, board.tasks()?);
    let identity = board.identity();

    let frames = f64::from(health.frames.wrapping_sub(before.frames));
    let micros = health.uptime_micros.saturating_sub(before.uptime_micros);
    let report = Report {
        board: identity.board.clone(),
        uptime_seconds: Float(health.uptime_micros as f64 / 1e6),
        fps: Float(frames * 1e6 / micros.max(1) as f64),
        in_playlist: health.in_playlist,
        safe_mode: health.safe_mode,
        failed_boots: health.failed_boots,
        memory: Room {
            used_bytes: identity.memory_bytes.saturating_sub(health.free_bytes),
            total_bytes: identity.memory_bytes,
        },
        store: Room {
            used_bytes: health.stored_bytes,
            total_bytes: health.store_bytes,
        },
        tasks: tasks.into_iter().map(Task::from).collect(),
    };
    print(&args.json.choose(&report, Report::text))
}

impl From<board::Task> for Task {
    fn from(task: board::Task) -> Self {
        Self {
            kind: match (task.is_fallback, task.is_background) {
                (true, _) => "fallback",
                (_, true) => "background",
                _ => "frames",
            },
            state: match task.state {
                TaskState::Loading => "loading",
                TaskState::Running => "running",
                TaskState::Waiting => "waiting",
                TaskState::Standby => "standby",
                TaskState::Leaving => "leaving",
                TaskState::Done => "done",
                TaskState::Failed => "failed",
                #[allow(unreachable_patterns, reason = "the link may gain states")]
                _ => "other",
            },
            name: task.name,
            priority: task.priority,
            runs: task.runs,
            late_frames: task.late_frames,
            last_run_seconds: Float(task.run_time.as_secs_f64()),
            memory_bytes: task.memory_bytes,
            plan_in_flash: task.plan_in_flash,
            failure: task.failure,
        }
    }
}

impl Report {
    fn text(&self) -> String {
        let seconds = self.uptime_seconds.0 as u64;
        let (hours, minutes, seconds) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
        let board = format!("{}, up for {hours}:{minutes:02}:{seconds:02}", self.board);
        let playlist = self.in_playlist.then_some(", from the playlist");
        let rate = format!("{:.0} a second{}", self.fps.0, playlist.unwrap_or_default());
        let used = |it: &Room| format!("{} of {} bytes in use", it.used_bytes, it.total_bytes);
        let mut rows = vec![
            ["board".into(), board],
            ["frames".into(), rate],
            ["memory".into(), used(&self.memory)],
            ["store".into(), used(&self.store)],
        ];
        if self.safe_mode {
            let boots = self.failed_boots;
            let text = format!(
                "{boots} boots in a row ended early, so nothing was started; \
                 `mugo log` may say why, and `push`, `play` or `setup` ends it"
            );
            rows.push(["safe mode".into(), text]);
        }
        let mut text = table(&rows, 0..0);

        if !self.tasks.is_empty() {
            let head = [
                "TASK", "KIND", "STATE", "PRIORITY", "RUNS", "LATE", "LAST RUN", "RAM",
            ];
            let mut rows = vec![head.map(String::from)];
            rows.extend(self.tasks.iter().map(Task::row));
            text += &format!("\n{}", table(&rows, 0..0));
        }
        for task in &self.tasks {
            if let Some(why) = &task.failure {
                let whose = (task.kind == "fallback").then_some("'s fallback");
                let (name, whose) = (&task.name, whose.unwrap_or_default());
                text += &format!("\n{name}{whose} failed: {why}\n");
            }
        }
        text
    }
}

impl Task {
    fn row(&self) -> [String; 8] {
        let plan = self.plan_in_flash.then_some(" (plan in flash)");
        [
            self.name.clone(),
            self.kind.into(),
            self.state.into(),
            self.priority.to_string(),
            self.runs.to_string(),
            self.late_frames.to_string(),
            format!("{:.1} ms", self.last_run_seconds.0 * 1e3),
            format!("{}{}", self.memory_bytes, plan.unwrap_or_default()),
        ]
    }
}
