//! Keeps `defmt` records until the kernel sends them. Logging never waits: a record that does not
//! fit is dropped whole, and counted.

use core::cell::RefCell;

use critical_section::Mutex;
use mugo_link::MAX_DATA;

/// A record takes two bytes and its arguments, and the kernel logs a few for each request.
const CAPACITY: usize = 96;

struct Log {
    bytes: heapless::Vec<u8, CAPACITY>,
    /// How many of the bytes belong to finished records.
    whole: usize,
    /// Whether the record being written has lost bytes.
    spoilt: bool,
    dropped: u16,
}

static LOG: Mutex<RefCell<Log>> = Mutex::new(RefCell::new(Log {
    bytes: heapless::Vec::new(),
    whole: 0,
    spoilt: false,
    dropped: 0,
}));

fn with_log<T>(action: impl FnOnce(&mut Log) -> T) -> T {
    critical_section::with(|section| action(&mut LOG.borrow_ref_mut(section)))
}

/// Empties the log into `records`. Returns their length and the number dropped.
pub fn take(records: &mut [u8; MAX_DATA]) -> (usize, u16) {
    with_log(|log| {
        let len = core::mem::take(&mut log.whole);
        records[..len].copy_from_slice(&log.bytes[..len]);
        log.bytes.clear();
        (len, core::mem::take(&mut log.dropped))
    })
}

#[defmt::global_logger]
struct Logger;

// SAFETY: no interrupt handler runs, so records cannot interleave and there is nothing to lock.
unsafe impl defmt::Logger for Logger {
    fn acquire() {}

    unsafe fn write(bytes: &[u8]) {
        with_log(|log| log.spoilt |= log.bytes.extend_from_slice(bytes).is_err());
    }

    unsafe fn flush() {}

    unsafe fn release() {
        with_log(|log| {
            if core::mem::take(&mut log.spoilt) {
                log.bytes.truncate(log.whole);
                log.dropped = log.dropped.saturating_add(1);
            }
            log.whole = log.bytes.len();
        });
    }
}
