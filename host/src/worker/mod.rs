//! Runs the front ends in a child process, where they can crash or run on without harm.

pub(crate) mod batch;
mod caps;

use crate::CompileOptions;
use caps::Caps;
use mugo_compiler::internal::interface::Role;
use mugo_compiler::link::Fragment;
use mugo_compiler::{Error, Language, Location, Precision, SOURCE_BYTES, Spirv};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// A command that calls [`Worker::serve`].
///
/// Its process is kept from one source to the next, since glslang takes half a second over its
/// first. It ends with the last clone of this.
#[derive(Clone, Debug)]
pub struct Worker {
    program: PathBuf,
    argument: OsString,
    idle: Arc<Mutex<Vec<Process>>>,
}

impl PartialEq for Worker {
    fn eq(&self, other: &Self) -> bool {
        (&self.program, &self.argument) == (&other.program, &other.argument)
    }
}

impl Eq for Worker {}

impl Worker {
    /// `program`, which must be built with this version of the library, given one argument.
    pub fn new(program: impl Into<PathBuf>, argument: impl Into<OsString>) -> Self {
        Self {
            program: program.into(),
            argument: argument.into(),
            idle: Arc::default(),
        }
    }

    /// Translates each source on standard input, and answers on standard output.
    ///
    /// It caps the memory and the time of the whole process, and ends that when its input ends.
    pub fn serve() -> io::Result<()> {
        let mut spent = Duration::ZERO;
        let (sender, requests) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            while let Some(request) = receive(&mut io::stdin()) {
                _ = sender.send(request);
            }
            // Whoever asked has gone, perhaps killed, and waits for no answer.
            std::process::exit(0)
        })?;
        for request in requests {
            let start = Instant::now();
            let request = postcard::from_bytes(&request).map_err(io::Error::other)?;
            let reply = answer(request, spent);
            Caps::pause();
            spent += start.elapsed();
            send(&mut io::stdout(), &reply)?;
        }
        Ok(())
    }

    pub(crate) fn translate(
        &self,
        path: &Path,
        bytes: &[u8],
        language: Language,
        options: &CompileOptions,
        libraries: Option<&[&Fragment]>,
    ) -> Result<Spirv, Error> {
        let Some(index) = LANGUAGES.iter().position(|&other| other == language) else {
            return translate(path, bytes, language, options, libraries, &|_| {});
        };
        let pack = |&library: &&Fragment| {
            (!library.is_standard()).then(|| (library.name().into(), library.to_bytes()))
        };
        let request = Request {
            path: path.into(),
            bytes,
            language: index,
            defines: options.defines.clone(),
            include_dirs: options.include_dirs.iter().map(Into::into).collect(),
            entry: options.entry.clone(),
            honours_hints: options.precision == Precision::F16,
            watch: options.watch,
            role: options.role.map(|role| role as usize),
            libraries: libraries.map(|all| all.iter().map(pack).collect()),
        };
        let failed = |cause| {
            let program = self.program.display();
            Error::new(format!("cannot run {program} as a front end: {cause}"))
        };
        let mut used = self.idle().pop();
        let (reply, process) = loop {
            let is_fresh = used.is_none();
            let process = used.take().map_or_else(|| self.start(), Ok);
            let mut process = process.map_err(failed)?;
            if let Some(reply) = process.ask(&request) {
                break (reply, process);
            }
            // A used process may die of what went before, though its time starts anew.
            let (status, said) = process.last_words().map_err(failed)?;
            if is_fresh || Caps::time_ended(status) {
                return Err(cause_of_death(status, &said, language));
            }
        };
        self.idle().push(process);
        Ok(reply?.into_spirv(language))
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Process>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start(&self) -> io::Result<Process> {
        let (mut errors, stderr) = io::pipe()?;
        let said = thread::Builder::new().spawn(move || {
            let mut said = Vec::new();
            _ = errors.read_to_end(&mut said);
            String::from_utf8_lossy(&said).into_owned()
        })?;
        let mut command = Command::new(&self.program);
        // Ctrl-C is for the parent, which would else take this one's death for a crash.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let child = command
            .arg(&self.argument)
            // mimalloc would set a gigabyte aside at its start, and that counts against the cap.
            .env("MIMALLOC_ARENA_RESERVE", "32MiB")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(stderr)
            .spawn()?;
        let said = Some(said);
        Ok(Process { child, said })
    }
}

#[derive(Debug)]
struct Process {
    child: Child,
    /// Gathers its standard error, which would else fill up and stop it.
    said: Option<JoinHandle<String>>,
}

impl Process {
    /// Nothing if it has died.
    fn ask(&mut self, request: &Request) -> Option<Reply> {
        send(self.child.stdin.as_mut()?, request).ok()?;
        postcard::from_bytes(&receive(self.child.stdout.as_mut()?)?).ok()
    }

    fn last_words(mut self) -> io::Result<(ExitStatus, String)> {
        self.child.stdout = None;
        let status = self.child.wait()?;
        let said = self.said.take().and_then(|said| said.join().ok());
        Ok((status, said.unwrap_or_default()))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if it has gone already.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Writes a message after its length.
fn send(pipe: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_allocvec(message).map_err(io::Error::other)?;
    pipe.write_all(&(bytes.len() as u64).to_le_bytes())?;
    pipe.write_all(&bytes)?;
    pipe.flush()
}

/// Nothing if the other end has gone.
fn receive(pipe: &mut impl Read) -> Option<Vec<u8>> {
    let (mut length, mut bytes) = ([0; 8], Vec::new());
    pipe.read_exact(&mut length).ok()?;
    let length = u64::from_le_bytes(length);
    (pipe.take(length).read_to_end(&mut bytes).ok()? as u64 == length).then_some(bytes)
}

/// `spent` is no less than the processor time that earlier requests took.
fn answer(request: Request, spent: Duration) -> Reply {
    let mut options = CompileOptions::default();
    options.defines = request.defines;
    options.include_dirs = request.include_dirs.into_iter().map(Into::into).collect();
    options.entry = request.entry;
    options.watch = request.watch;
    options.role = request.role.and_then(|role| Role::ALL.get(role).copied());
    if request.honours_hints {
        options.precision = Precision::F16;
    }

    // Preprocessing does far less for each byte than parsing does, and most of a long file is refused
    // or left out before it.
    Caps::for_text(request.bytes.len().min(SOURCE_BYTES) / 256).impose(spent);
    let unpack = |library: Library| match library {
        Some((name, file)) => Fragment::from_bytes(name, &file),
        None => Ok(Fragment::standard().clone()),
    };
    let is_fragment = request.libraries.is_some();
    let libraries = request.libraries.into_iter().flatten().map(unpack);
    let libraries: Vec<_> = libraries.collect::<Result<_, _>>()?;
    let spirv = translate(
        Path::new(&request.path),
        request.bytes,
        LANGUAGES[request.language % LANGUAGES.len()],
        &options,
        is_fragment.then_some(&libraries.iter().collect::<Vec<_>>()),
        &|bytes| Caps::for_text(bytes).impose(spent),
    );
    spirv.map(Translation::from).map_err(Refusal::from)
}

/// Runs a front end in this process. With `libraries`, even none, the module is one for a fragment.
pub(crate) fn translate(
    path: &Path,
    bytes: &[u8],
    language: Language,
    options: &CompileOptions,
    libraries: Option<&[&Fragment]>,
    meter: &(dyn Fn(usize) + Sync),
) -> Result<Spirv, Error> {
    match libraries {
        Some(all) => Fragment::translate_metered(path, bytes, language, options, all, meter),
        None => mugo_compiler::translate_metered(path, bytes, language, options, meter),
    }
}

/// Those that have a front end.
const LANGUAGES: [Language; 3] = [Language::Wgsl, Language::Glsl, Language::Hlsl];

#[derive(Serialize, Deserialize)]
struct Request<'a> {
    path: OsString,
    bytes: &'a [u8],
    /// Its index in [`LANGUAGES`].
    language: usize,
    defines: Vec<(String, String)>,
    include_dirs: Vec<OsString>,
    entry: Option<String>,
    /// All that a front end needs to know of the precision.
    honours_hints: bool,
    watch: bool,
    role: Option<usize>,
    libraries: Option<Vec<Library>>,
}

/// The name and the file of a fragment, or nothing for the standard one.
type Library = Option<(OsString, Vec<u8>)>;

type Reply = Result<Translation, Refusal>;

/// A [`Spirv`] on its way.
#[derive(Serialize, Deserialize)]
struct Translation {
    words: Vec<u32>,
    defaults: Vec<(String, Vec<u32>)>,
    links_by_name: bool,
    includes: Vec<(OsString, Option<Vec<u8>>)>,
}

impl From<Spirv> for Translation {
    fn from(spirv: Spirv) -> Self {
        let includes = spirv.includes.into_iter();
        Self {
            words: spirv.words,
            defaults: spirv.defaults,
            links_by_name: spirv.links_by_name,
            includes: includes.map(|(path, file)| (path.into(), file)).collect(),
        }
    }
}

impl Translation {
    fn into_spirv(self, language: Language) -> Spirv {
        let mut spirv = Spirv::new(self.words, language);
        let includes = self.includes.into_iter();
        spirv.defaults = self.defaults;
        spirv.links_by_name = self.links_by_name;
        spirv.includes = includes.map(|(path, file)| (path.into(), file)).collect();
        spirv
    }
}

/// An [`Error`] on its way, or in the cache.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Refusal {
    message: String,
    help: Option<String>,
    location: Option<(OsString, u32, Option<u32>)>,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self {
            message: error.message,
            help: error.help,
            location: (error.location).map(|at| (at.file.into(), at.line, at.column)),
        }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        let locate = |(file, line, column)| Location::new(file, line, column);
        let mut error = Self::new(refusal.message);
        (error.help, error.location) = (refusal.help, refusal.location.map(locate));
        error
    }
}

/// What a process says as it dies for want of memory. glslang throws nothing else, and Rust may be
/// the first to see that.
const OUT_OF_MEMORY: [&str; 3] = ["memory allocation", "bad_alloc", "foreign exception"];

fn cause_of_death(status: ExitStatus, said: &str, language: Language) -> Error {
    let doubling = match language {
        Language::Wgsl => "split very long functions, and structs that nest very deep",
        _ => "look for macros, includes or structs that each hold the one before several times",
    };
    let ran_out = |of, limit| format!("ran out of {of} on this source: the limit is {limit}");
    let (what, help) = if Caps::time_ended(status) {
        (ran_out("time", Caps::time_in_words()), doubling)
    } else if OUT_OF_MEMORY.iter().any(|words| said.contains(words)) {
        (ran_out("memory", Caps::memory_in_words()), doubling)
    } else {
        let help = match language {
            Language::Hlsl => "split very long expressions, or compile it with DXC or Slang",
            _ => "if it has a very long expression, split that",
        };
        (format!("crashed ({status}) on this source"), help)
    };
    let mut error = Error::new(format!("the {language} front end {what}"));
    error.help = Some(help.into());
    error
}
