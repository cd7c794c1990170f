//! What Ctrl-C does, and a request from the system to end.
//!
//! The command ends at once and by that signal, with no draft of a file left and the terminal as it
//! was. QEMU and the front ends' process see to their own ends, as they must after a kill.

use crate::output;
use mugo_host::files;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static IS_AWAITED: AtomicBool = AtomicBool::new(false);
static HAS_COME: AtomicBool = AtomicBool::new(false);

pub use system::listen;

/// The way out of a command that runs until it is told to end.
#[derive(Clone, Copy)]
pub struct Interrupt(());

impl Interrupt {
    /// From now on the first one only asks the command to end.
    pub fn catch() -> Self {
        IS_AWAITED.store(true, Relaxed);
        system::hear_hang_ups();
        Self(())
    }

    pub fn has_come(self) -> bool {
        HAS_COME.load(Relaxed)
    }
}

/// Tells the command, or else tidies up and says that the process must end now.
fn must_end(can_insist: bool) -> bool {
    let insists = HAS_COME.swap(true, Relaxed) && can_insist;
    let must_end = insists || !IS_AWAITED.load(Relaxed);
    if must_end {
        files::abandon();
        output::restore();
    }
    must_end
}

#[cfg(unix)]
mod system {
    use crate::output;
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    use signal_hook::iterator::{Handle, Signals};
    use signal_hook::low_level::emulate_default_handler;
    use std::sync::OnceLock;
    use std::thread;

    static LISTENER: OnceLock<Handle> = OnceLock::new();

    /// If the system has no thread to spare, signals do what they do to any process.
    pub fn listen() {
        let Ok(mut signals) = Signals::new([0; 0]) else {
            return;
        };
        let listener = signals.handle();
        let spawned = thread::Builder::new().spawn(move || {
            // Once it is caught, a file that grows past its limit is an error like a full disk.
            for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
                // A terminal that closes may well hang up twice.
                if super::must_end(signal != SIGHUP) {
                    _ = emulate_default_handler(signal);
                }
            }
        });
        if spawned.is_ok() {
            for signal in [SIGINT, SIGTERM, SIGXFSZ] {
                _ = listener.add_signal(signal);
            }
            _ = LISTENER.set(listener);
        }
        // `nohup` takes the terminal from both, and a handler would undo what else it does.
        if output::is_terminal() || output::notes_are_seen() {
            hear_hang_ups();
        }
    }

    pub fn hear_hang_ups() {
        _ = LISTENER.get().map(|listener| listener.add_signal(SIGHUP));
    }
}

#[cfg(not(unix))]
mod system {
    /// What a shell reports of a command that Ctrl-C has ended.
    const INTERRUPTED: i32 = 130;

    pub fn listen() {
        _ = ctrlc::set_handler(|| {
            if super::must_end(true) {
                std::process::exit(INTERRUPTED);
            }
        });
    }

    /// A console that closes is heard as Ctrl-C is.
    pub fn hear_hang_ups() {}
}
