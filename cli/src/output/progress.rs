//! Shows on standard error how far a long transfer has come.

use super::{note, notes_are_seen};
use indicatif::{ProgressBar, ProgressStyle};
use mugo_host::board::Progress;
use std::time::{Duration, Instant};

/// A shorter transfer gets no bar, which would only flicker.
const BAR_AFTER: Duration = Duration::from_millis(300);

/// Where there can be no bar, as in a log, a line comes at most this often.
const LINE_PERIOD: Duration = Duration::from_secs(1);

/// And only after this much more has arrived, so that a board that is just busy causes none.
const LINE_BYTES: u64 = 8 << 10;

struct Transfer {
    /// When it began, or last had a line.
    since: Instant,
    /// What had arrived then.
    noted_bytes: u64,
    done_bytes: u64,
    /// It is wiped out when it is dropped.
    bar: Option<ProgressBar>,
}

/// A listener for [`on_progress`](mugo_host::board::Connection::on_progress).
pub fn meter() -> impl FnMut(Progress) + Send {
    let has_bar = notes_are_seen();
    let mut transfer: Option<Transfer> = None;
    move |progress| {
        let (done, total) = (progress.done_bytes, progress.total_bytes);
        transfer.take_if(|old| done >= total || done <= old.done_bytes);
        if done >= total {
            return;
        }
        let transfer = transfer.get_or_insert_with(|| Transfer {
            since: Instant::now(),
            noted_bytes: 0,
            done_bytes: 0,
            bar: None,
        });
        transfer.done_bytes = done;
        let time = transfer.since.elapsed();
        if has_bar && time > BAR_AFTER {
            let bar = transfer.bar.get_or_insert_with(|| new_bar(total));
            bar.set_position(done);
        } else if time > LINE_PERIOD && done - transfer.noted_bytes >= LINE_BYTES {
            (transfer.since, transfer.noted_bytes) = (Instant::now(), done);
            note(&format!("{}% of {total} bytes", 100 * done / total));
        }
    }
}

fn new_bar(bytes: u64) -> ProgressBar {
    let template = "{wide_bar} {bytes} of {total_bytes}, {eta} to go";
    let style = ProgressStyle::with_template(template).expect("the template is sound");
    ProgressBar::new(bytes).with_style(style)
}
