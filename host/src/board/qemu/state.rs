//! Keeps an emulated board's flash in a folder, as `BOARD.flash`.
//!
//! Where QEMU can put a file behind the store, every write reaches the file as it is made. On the
//! other machines the store is copied in before the first instruction, and out after each change.
//! QEMU's own loader would not do for that: it loads its file again at each reset of the board,
//! which would undo all that has been stored since.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use object::{Object, ObjectSymbol};

use super::debugger::{Debugger, Invitation};
use super::escaped;
use crate::board::{Board, Error};
use crate::files;

const MIB: u64 = 1 << 20;

/// One board's files in a state folder, which no other command can use while this lives.
pub struct State {
    flash: PathBuf,
    lock: File,
    mirror: Option<Mirror>,
}

/// A store that has to be copied.
struct Mirror {
    address: u64,
    /// What the file holds.
    saved: Vec<u8>,
    invitation: Option<Invitation>,
    /// There is none until the board holds what the file does, so no blank store can replace it.
    debugger: Option<Debugger>,
}

impl State {
    /// Locks the board's files, making them if need be, and adds QEMU's options to `command`.
    pub fn open(
        folder: &Path,
        board: &Board,
        image: &Path,
        command: &mut Command,
    ) -> Result<Self, Error> {
        // QEMU takes what comes before a colon in a relative path for a protocol.
        let folder = &std::path::absolute(folder).map_err(failure(folder))?;
        let mut state = Self {
            lock: lock(folder, board)?,
            flash: folder.join(board.name).with_extension("flash"),
            mirror: None,
        };
        let flash = &*state.flash;
        let path = escaped(flash);
        match board.name {
            "mps2-an386" => {
                prepare(flash, 16 * MIB).map_err(failure(flash))?;
                let memory =
                    format!("memory-backend-file,id=ram,size=16M,share=on,mem-path={path}");
                command.args(["-object", &memory, "-machine", "memory-backend=ram"]);
            }
            "riscv32-virt" => {
                prepare(flash, 32 * MIB).map_err(failure(flash))?;
                let drive = format!("if=pflash,unit=1,format=raw,file={path}");
                command.args(["-drive", &drive]);
            }
            _ => {
                let store = store_of(image).ok_or_else(|| Error::NotAnImage(image.into()))?;
                let mirror = Mirror::new(flash, store, command);
                state.mirror = Some(mirror.map_err(failure(flash))?);
            }
        }
        Ok(state)
    }

    /// Lets the board boot, with its store in place. Call it once QEMU has been started.
    pub fn restore(&mut self, qemu_is_alive: impl FnMut() -> bool) -> Result<(), Error> {
        let restored = (self.mirror.as_mut()).map_or(Ok(()), |it| it.restore(qemu_is_alive));
        restored.map_err(failure(&self.flash))
    }

    /// Brings the file up to date.
    pub fn save(&mut self) -> Result<(), Error> {
        let saved = (self.mirror.as_mut()).map_or(Ok(()), |it| it.save(&self.flash));
        saved.map_err(failure(&self.flash))
    }
}

impl Drop for State {
    fn drop(&mut self) {
        // Closing is not enough while a child that another thread is starting has the file too.
        let _ = self.lock.unlock();
    }
}

impl Mirror {
    fn new(flash: &Path, store: Range<u64>, command: &mut Command) -> io::Result<Self> {
        prepare(flash, store.end - store.start)?;
        Ok(Self {
            address: store.start,
            saved: fs::read(flash)?,
            invitation: Some(Invitation::new(command)?),
            debugger: None,
        })
    }

    fn restore(&mut self, qemu_is_alive: impl FnMut() -> bool) -> io::Result<()> {
        if let Some(invitation) = self.invitation.take() {
            let mut debugger = invitation.accept(qemu_is_alive)?;
            debugger.write(self.address, &self.saved)?;
            debugger.resume()?;
            self.debugger = Some(debugger);
        }
        Ok(())
    }

    /// Wherever the board is halted, the copy is what a power cut there would leave.
    fn save(&mut self, flash: &Path) -> io::Result<()> {
        // A session that fails halfway is out of step, and is not used again.
        let mut debugger = self.debugger.take().ok_or(io::ErrorKind::NotConnected)?;
        let mut store = vec![0; self.saved.len()];
        debugger.halt()?;
        debugger.read(self.address, &mut store)?;
        debugger.resume()?;
        self.debugger = Some(debugger);

        if store != self.saved {
            files::replace(&[(flash, store.clone())]).map_err(|error| match error {
                crate::Error::Write { cause, .. } => cause,
                other => io::Error::other(other),
            })?;
            self.saved = store;
        }
        Ok(())
    }
}

fn lock(folder: &Path, board: &Board) -> Result<File, Error> {
    if folder.is_file() {
        let cause = io::Error::other("it is a file; name a folder");
        return Err(failure(folder)(cause));
    }
    fs::create_dir_all(folder).map_err(failure(folder))?;
    let path = folder.join(board.name).with_extension("lock");
    let file = File::create(&path).map_err(failure(&path))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::Error(cause)) => Err(failure(&path)(cause)),
        Err(TryLockError::WouldBlock) => Err(Error::StateInUse {
            board: board.name,
            folder: folder.into(),
        }),
    }
}

/// Makes a file of zeros if there is none. One of another size is left as it is.
fn prepare(flash: &Path, bytes: u64) -> io::Result<()> {
    let mut options = File::options();
    let mut file = options
        .write(true)
        .create(true)
        .truncate(false)
        .open(flash)?;
    match file.metadata()?.len() {
        0 => {
            // A hole would meet a full disk later, when only QEMU hears of it.
            let zeros = &mut io::BufReader::with_capacity(MIB as usize, io::repeat(0).take(bytes));
            let filled = file.set_len(bytes);
            let filled = filled.and_then(|()| io::copy(zeros, &mut file).map(drop));
            filled.inspect_err(|_| _ = fs::remove_file(flash))
        }
        found if found == bytes => Ok(()),
        found => Err(io::Error::other(format!(
            "it has {found} bytes, and the board's flash has {bytes}; \
             remove it to start with an empty store"
        ))),
    }
}

/// The addresses of an image's store.
fn store_of(image: &Path) -> Option<Range<u64>> {
    let bytes = fs::read(image).ok()?;
    let file = object::File::parse(&*bytes).ok()?;
    let address = |name| Some(file.symbol_by_name(name)?.address());
    let store = address("_mugo_store_start")?..address("_mugo_store_end")?;
    (!store.is_empty() && store.end - store.start <= 16 * MIB).then_some(store)
}

fn failure(path: &Path) -> impl FnOnce(io::Error) -> Error {
    |cause| Error::State {
        path: path.into(),
        cause,
    }
}
