//! Limits the time and the memory of the process that the front ends run in.

use std::process::ExitStatus;
use std::time::Duration;

const SECONDS: u64 = 2;
/// The bytes of source that earn a second more. Unoptimised, naga is many times slower.
const BYTES_A_SECOND: u64 = if cfg!(debug_assertions) { 1024 } else { 4096 };
const MEMORY_BYTES: u64 = 1 << 30;
/// What each byte of source adds to that.
const MEMORY_A_BYTE: u64 = 4096;

/// What it may use for one source.
pub(super) struct Caps {
    seconds: u64,
    #[cfg(unix)]
    memory_bytes: u64,
}

impl Caps {
    /// Several times what a sound source of this many bytes takes, even as one function.
    pub fn for_text(bytes: usize) -> Self {
        Self {
            seconds: SECONDS + bytes as u64 / BYTES_A_SECOND,
            #[cfg(unix)]
            memory_bytes: MEMORY_BYTES + bytes as u64 * MEMORY_A_BYTE,
        }
    }

    pub fn time_in_words() -> String {
        let kib = BYTES_A_SECOND >> 10;
        format!("{SECONDS} s, and 1 s more for each {kib} KiB of code")
    }

    pub fn memory_in_words() -> String {
        let (base, more) = (MEMORY_BYTES >> 20, MEMORY_A_BYTE >> 10);
        format!("{base} MiB, and {more} MiB more for each KiB of code")
    }
}

#[cfg(unix)]
impl Caps {
    /// Only soft limits are set, so that a later call can raise them.
    pub fn impose(&self, spent: Duration) {
        use rlimit::Resource;
        let caps = [
            (Resource::CORE, 0),
            (
                Resource::CPU,
                self.seconds + spent.as_secs_f64().ceil() as u64,
            ),
            (Resource::DATA, self.memory_bytes),
        ];
        for (resource, cap) in caps {
            // A system that lacks one of them still has the others.
            _ = (resource.get()).and_then(|(_, hard)| resource.set(cap.min(hard), hard));
        }
    }

    /// Waiting takes no processor time.
    pub fn pause() {}

    pub fn time_ended(status: ExitStatus) -> bool {
        const SIGXCPU: i32 = 24;
        std::os::unix::process::ExitStatusExt::signal(&status) == Some(SIGXCPU)
    }
}

/// With no limits to ask the system for, a thread watches the clock.
#[cfg(not(unix))]
mod clock {
    use std::sync::Once;
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
    use std::{process, thread};

    use super::{Caps, Duration, ExitStatus};

    const OUT_OF_TIME: i32 = 124;
    /// The clock also counts the time in which other programs have the core.
    const SLACK: u64 = 5;

    static SECONDS_LEFT: AtomicU64 = AtomicU64::new(u64::MAX);

    impl Caps {
        pub fn impose(&self, _spent: Duration) {
            static WATCHER: Once = Once::new();
            SECONDS_LEFT.store(self.seconds * SLACK, Relaxed);
            WATCHER.call_once(|| {
                thread::spawn(|| {
                    while SECONDS_LEFT.fetch_sub(1, Relaxed) > 0 {
                        thread::sleep(Duration::from_secs(1));
                    }
                    process::exit(OUT_OF_TIME)
                });
            });
        }

        pub fn pause() {
            SECONDS_LEFT.store(u64::MAX, Relaxed);
        }

        pub fn time_ended(status: ExitStatus) -> bool {
            status.code() == Some(OUT_OF_TIME)
        }
    }
}
