//! Runs the front ends in a child process, where they can crash or run on without harm.

use crate::CompileOptions;
use mugo_compiler::{Error, Language, Location, Spirv};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// A command that calls [`Worker::serve`], and is started once for each source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Worker {
    program: PathBuf,
    argument: OsString,
}

impl Worker {
    /// `program`, which must be built with this version of the library, given one argument.
    pub fn new(program: impl Into<PathBuf>, argument: impl Into<OsString>) -> Self {
        Self {
            program: program.into(),
            argument: argument.into(),
        }
    }

    /// Translates the source on standard input, and answers on standard output.
    ///
    /// It caps the memory and the time of the whole process, which should then end.
    pub fn serve() -> io::Result<()> {
        let mut request = Vec::new();
        io::stdin().read_to_end(&mut request)?;
        let request: Request = postcard::from_bytes(&request).map_err(io::Error::other)?;
        let mut options = CompileOptions::default();
        options.defines = request.defines;
        options.include_dirs = request.include_dirs.into_iter().map(Into::into).collect();
        options.entry = request.entry;

        // Preprocessing does far less for each byte than parsing does.
        Caps::for_text(request.bytes.len() / 64).impose();
        let spirv = mugo_compiler::translate_metered(
            Path::new(&request.path),
            request.bytes,
            LANGUAGES[request.language % LANGUAGES.len()],
            &options,
            &|bytes| Caps::for_text(bytes).impose(),
        );
        let reply: Reply =
            (spirv.map(|spirv| (spirv.words, spirv.defaults))).map_err(Refusal::from);
        let mut stdout = io::stdout();
        stdout.write_all(&postcard::to_allocvec(&reply).map_err(io::Error::other)?)?;
        stdout.flush()
    }

    pub(crate) fn translate(
        &self,
        path: &Path,
        bytes: &[u8],
        language: Language,
        options: &CompileOptions,
    ) -> Result<Spirv, Error> {
        let Some(index) = LANGUAGES.iter().position(|&other| other == language) else {
            return mugo_compiler::translate(path, bytes, language, options);
        };
        let request = Request {
            path: path.into(),
            bytes,
            language: index,
            defines: options.defines.clone(),
            include_dirs: options.include_dirs.iter().map(Into::into).collect(),
            entry: options.entry.clone(),
        };
        let output = self.ask(&request).map_err(|cause| {
            let program = self.program.display();
            Error::new(format!("cannot run {program} as a front end: {cause}"))
        })?;
        let reply: Reply =
            postcard::from_bytes(&output.stdout).map_err(|_| cause_of_death(&output, language))?;
        let mut spirv = Spirv::new(Vec::new(), language);
        (spirv.words, spirv.defaults) = reply?;
        Ok(spirv)
    }

    fn ask(&self, request: &Request) -> io::Result<Output> {
        let request = postcard::to_allocvec(request).map_err(io::Error::other)?;
        let mut child = Command::new(&self.program)
            .arg(&self.argument)
            // mimalloc would set a gigabyte aside at its start, and that counts against the cap.
            .env("MIMALLOC_ARENA_RESERVE", "32MiB")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        // If it has died before reading all of it, its status tells more than this would.
        _ = child.stdin.take().map(|mut pipe| pipe.write_all(&request));
        child.wait_with_output()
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
}

/// The words and the defaults of a [`Spirv`].
type Reply = Result<(Vec<u32>, Vec<(String, Vec<u32>)>), Refusal>;

/// An [`Error`] on its way.
#[derive(Serialize, Deserialize)]
struct Refusal {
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

fn cause_of_death(output: &Output, language: Language) -> Error {
    let doubling = match language {
        Language::Wgsl => "split very long functions, and structs that nest very deep",
        _ => "look for macros, includes or structs that each hold the one before several times",
    };
    let said = String::from_utf8_lossy(&output.stderr);
    let (what, help) = if Caps::time_ended(output.status) {
        ("ran out of time".into(), doubling)
    } else if said.contains("bad_alloc") || said.contains("memory allocation") {
        ("ran out of memory".into(), doubling)
    } else {
        let help = match language {
            Language::Hlsl => "split very long expressions, or compile it with DXC or Slang",
            _ => "if it has a very long expression, split that",
        };
        (format!("crashed ({})", output.status), help)
    };
    let mut error = Error::new(format!("the {language} front end {what} on this source"));
    error.help = Some(help.into());
    error
}

/// What the child may use in all.
struct Caps {
    seconds: u64,
    #[cfg(unix)]
    memory_bytes: u64,
}

impl Caps {
    /// Several times what a sound source of this many bytes takes, even as one function.
    fn for_text(bytes: usize) -> Self {
        // Unoptimised, naga is many times slower.
        let bytes_a_second = if cfg!(debug_assertions) { 1024 } else { 4096 };
        Self {
            seconds: 2 + bytes as u64 / bytes_a_second,
            #[cfg(unix)]
            memory_bytes: (1 << 30) + bytes as u64 * 4096,
        }
    }
}

#[cfg(unix)]
impl Caps {
    /// Only soft limits are set, so that a later call can raise them.
    fn impose(&self) {
        use rlimit::Resource;
        let caps = [
            (Resource::CORE, 0),
            (Resource::CPU, self.seconds),
            (Resource::DATA, self.memory_bytes),
        ];
        for (resource, cap) in caps {
            // A system that lacks one of them still has the others.
            _ = (resource.get()).and_then(|(_, hard)| resource.set(cap.min(hard), hard));
        }
    }

    fn time_ended(status: std::process::ExitStatus) -> bool {
        const SIGXCPU: i32 = 24;
        std::os::unix::process::ExitStatusExt::signal(&status) == Some(SIGXCPU)
    }
}

/// With no limits to ask the system for, a thread watches the clock.
#[cfg(not(unix))]
impl Caps {
    const OUT_OF_TIME: i32 = 124;
    /// The clock also counts the time in which other programs have the core.
    const SLACK: u64 = 5;

    fn impose(&self) {
        use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
        static SECONDS: AtomicU64 = AtomicU64::new(0);
        if SECONDS.swap(self.seconds * Self::SLACK, Relaxed) == 0 {
            std::thread::spawn(|| {
                let start = std::time::Instant::now();
                while start.elapsed().as_secs() < SECONDS.load(Relaxed) {
                    std::thread::sleep(std::time::Duration::from_secs(1));
                }
                std::process::exit(Self::OUT_OF_TIME)
            });
        }
    }

    fn time_ended(status: std::process::ExitStatus) -> bool {
        status.code() == Some(Self::OUT_OF_TIME)
    }
}
