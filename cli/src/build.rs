//! `mugo build` and `mugo disasm`.

use crate::args::{Build, Compiler, Costs, Disasm, Emit, Source, Switch};
use crate::failure::Failure;
use crate::job;
use crate::output::{note, one_line, print, show};
use mugo_host::link::{self, Fragment, Joins};
use mugo_host::{BuildOptions, CompileOptions, Core, Error, Level, Shader, Target, Worker};
use mugo_host::{Language, files};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// The argument that makes this command the child process in which the front ends run.
pub const WORKER: &str = "--front-end-worker";

pub fn worker() -> Option<Worker> {
    let this = std::env::current_exe().ok();
    this.map(|program| Worker::new(program, WORKER))
}

impl Compiler {
    fn options(&self, core: Core) -> CompileOptions {
        let mut options = CompileOptions::default();
        options.defines = self.define.clone();
        options.include_dirs = self.include.clone();
        options.entry = self.entry.clone();
        options.level = [Level::O0, Level::O1, Level::O2][usize::from(self.level)];
        options.max_gprs = self.max_gprs.unwrap_or(options.max_gprs);
        options.core = match self.costs {
            Some(Costs::SoftFloat) => Core::SoftFloat,
            Some(Costs::Fpu) => Core::Fpu,
            None => core,
        };
        options.precision = self.precision;
        options.predicates = !self.no_predicates;
        options.fast_math = self.fast_math;
        options.newton_raphson = self.newton_raphson.map(|switch| switch == Switch::On);
        options.disabled = self.disable_pass.clone();
        options.print_after = self.print_after.clone();
        options
    }
}

impl Source {
    /// Builds it with the costs of the target that it is to run on.
    pub fn load(&self, target: &Target) -> Result<Shader, Error> {
        load(&self.path, &self.build_options(core_of(target)))
    }

    /// `core` is the kind to build for, unless `--costs` names another.
    pub fn build_options(&self, core: Core) -> BuildOptions {
        let mut options = BuildOptions::default();
        options.width = self.vliw;
        options.lanes = self.lanes;
        options.compiler = self.compiler.options(core);
        options.specialize = self.compiler.specialize.clone();
        options.profile = self.compiler.profile.clone();
        options.libraries = self.compiler.link.clone();
        if self.compiler.no_lto {
            options.joins = Joins::Kept;
        }
        options.worker = worker();
        options.cache = (!self.no_cache).then(crate::cache::of_user).flatten();
        options
    }

    /// Refuses to write a result over the source, which may be the only copy.
    pub fn protect_from(&self, output: &Path) -> Result<(), Failure> {
        match (self.path.canonicalize(), output.canonicalize()) {
            (Ok(source), Ok(same)) if source == same && source.is_file() => {
                Err(overwritten(output))
            }
            _ => Ok(()),
        }
    }
}

pub fn core_of(target: &Target) -> Core {
    match target {
        Target::Qemu(board) if !board.has_fpu => Core::SoftFloat,
        _ => Core::Fpu,
    }
}

/// Builds a source, and shows what the assembler or the compiler has to say of it.
pub fn load(path: &Path, options: &BuildOptions) -> Result<Shader, Error> {
    Shader::open(path, options).inspect(remark)
}

pub fn remark(shader: &Shader) {
    shader.warnings().iter().for_each(show);
    shader.printed().lines().for_each(note);
}

pub fn build(args: &Build) -> Result<(), Failure> {
    let (sources, outputs) = args.plan()?;
    let options = args.source.build_options(Core::Fpu);
    let mut tally = Tally::of(sources.len());
    if args.library {
        link::open_each(&sources, &options, args.jobs, |index, fragment| {
            let write = |it: Fragment| args.write(outputs[index].as_deref(), &it.to_bytes());
            tally.count(fragment.and_then(write).map_err(Failure::from));
        });
    } else {
        Shader::open_each(&sources, &options, args.jobs, |index, shader| {
            tally.count(args.deliver(sources[index], outputs[index].as_deref(), shader));
        });
    }
    tally.end()
}

impl Build {
    /// Each source once, and where its program goes.
    fn plan(&self) -> Result<(Vec<&Path>, Vec<Option<PathBuf>>), Failure> {
        let named = [&self.source.path].into_iter().chain(&self.more);
        let mut seen = HashSet::new();
        let sources = named.map(PathBuf::as_path);
        let sources: Vec<_> = sources.filter(|it| seen.insert(true_name(it))).collect();
        let outputs = sources.iter().map(|source| self.output_of(source));
        let outputs: Vec<_> = outputs.collect::<Result<_, _>>()?;

        seen.extend(self.source.compiler.link.iter().map(|it| true_name(it)));
        let mut writers = HashMap::new();
        for (source, output) in sources.iter().zip(&outputs) {
            let Some(output) = output else { continue };
            let name = true_name(output);
            if seen.contains(&name) && name.is_file() {
                return Err(overwritten(output));
            }
            check_extension(output)?;
            if let Some(other) = writers.insert(name, source) {
                let [other, source, output] = [other, *source, output].map(Path::display);
                return Err(Failure::Usage(format!(
                    "{other} and {source} would both be written to {output}; build them apart"
                )));
            }
        }
        Ok((sources, outputs))
    }

    /// The folder that `-o` names, if it is not a file that it names.
    fn folder(&self) -> Option<&Path> {
        let is_folder = |path: &&Path| {
            let has_slash = path.to_string_lossy().ends_with(std::path::is_separator);
            !self.more.is_empty() || has_slash || path.is_dir()
        };
        self.output.as_deref().filter(is_folder)
    }

    fn output_of(&self, source: &Path) -> Result<Option<PathBuf>, Failure> {
        let extension = if self.library {
            Fragment::EXTENSION
        } else {
            "mugo"
        };
        let is_built = files::extension(source).as_deref() == Some(extension);
        let is_kept = is_built && self.source.vliw.is_none() && self.source.lanes.is_none();
        let is_stream = source == "-"
            || source
                .metadata()
                .is_ok_and(|it| !it.is_file() && !it.is_dir());
        let is_file = |path: &Path| {
            let is_program = files::extension(path).as_deref() == Some(extension);
            !path.is_dir() && (path.exists() || is_program || files::is_stdout(path))
        };
        let beside = source.with_extension(extension);
        match (self.folder(), &self.output) {
            (None, Some(file)) => Ok(Some(file.clone())),
            (None, None) if self.emit.is_some() => Ok(None),
            _ if is_stream => Err(Failure::Usage(
                "the source is not a file, so name the output with -o".into(),
            )),
            (Some(folder), _) if is_file(folder) => Err(Failure::Usage(format!(
                "several programs cannot all be written to {}; give -o a folder",
                folder.display()
            ))),
            (Some(folder), _) => Ok(Some(folder.join(beside.file_name().unwrap_or_default()))),
            // It will be verified, and is already where it would be written.
            (None, None) => Ok((!is_kept).then_some(beside)),
        }
    }

    fn deliver(
        &self,
        source: &Path,
        output: Option<&Path>,
        shader: Result<Shader, Error>,
    ) -> Result<(), Failure> {
        let shader = shader.inspect(remark)?;
        let listing = self.emit.map(|Emit::Listing| shader.listing());
        let listing = listing.transpose()?;
        self.write(output, shader.bytes())?;
        match listing {
            Some(listing) if !self.more.is_empty() => {
                let name = one_line(&source.to_string_lossy());
                print(&format!("; {name}\n{listing}\n"))
            }
            listing => print(&listing.unwrap_or_default()),
        }
    }

    fn write(&self, output: Option<&Path>, bytes: &[u8]) -> Result<(), Error> {
        if let Some(folder) = self.folder() {
            let path = folder.into();
            std::fs::create_dir_all(folder).map_err(|cause| Error::Write { path, cause })?;
        }
        output.map_or(Ok(()), |output| files::replace(&[(output, bytes.into())]))
    }
}

/// Under such a name a program would pass for something else, or take the place of a shader.
fn check_extension(output: &Path) -> Result<(), Failure> {
    let advice = match job::picture_format(output) {
        Ok(Some(_)) | Err(_) => "`mugo render` draws a picture",
        _ if Language::of(output).is_some() => "it translates to no other language",
        _ => return Ok(()),
    };
    Err(Failure::Usage(format!(
        "`mugo build` writes a .mugo file, not {}; {advice}",
        output.display()
    )))
}

/// One name for all the paths to a file, as far as its folder exists.
fn true_name(path: &Path) -> PathBuf {
    let in_folder = || {
        let folder = Path::new(".").join(path.parent()?).canonicalize().ok()?;
        Some(folder.join(path.file_name()?))
    };
    (path.canonicalize().ok().or_else(in_folder)).unwrap_or_else(|| path.into())
}

fn overwritten(source: &Path) -> Failure {
    let source = source.display();
    Failure::Usage(format!("{source} is the source; write to another file"))
}

/// How the sources of one command have fared.
struct Tally {
    sources: usize,
    failed: usize,
    /// That of a lone source is the command's.
    failure: Option<Failure>,
}

impl Tally {
    fn of(sources: usize) -> Self {
        Self {
            sources,
            failed: 0,
            failure: None,
        }
    }

    fn count(&mut self, result: Result<(), Failure>) {
        match result {
            Ok(()) | Err(Failure::OutputClosed) => {}
            Err(failure) if self.sources == 1 => self.failure = Some(failure),
            Err(failure) => {
                self.failed += 1;
                failure.explain();
            }
        }
    }

    fn end(self) -> Result<(), Failure> {
        let Self {
            sources, failed, ..
        } = self;
        let summary = || Failure::Input(format!("{failed} of {sources} sources were not built"));
        (self.failure.or((failed > 0).then(summary))).map_or(Ok(()), Err)
    }
}

pub fn disassemble(args: &Disasm) -> Result<(), Failure> {
    let path = &args.program;
    let is_source = Language::of(path).is_some()
        || matches!(files::extension(path).as_deref(), Some("vliw" | "toml"));
    match mugo_host::disassemble(path) {
        Err(error @ Error::Program { .. }) if is_source => Err(Failure::Input(format!(
            "{error}; for a source, use `mugo build {} --emit listing`",
            path.display()
        ))),
        listing => print(&listing?),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::args::{Cli, Command};
    use clap::Parser;

    fn options(flags: &str) -> CompileOptions {
        let words = ["mugo", "run", "a.wgsl"].into_iter();
        let Command::Run(run) = Cli::parse_from(words.chain(flags.split_whitespace())).command
        else {
            unreachable!()
        };
        run.job
            .source
            .compiler
            .options(core_of(&run.job.machine.on))
    }

    #[test]
    fn costs_are_those_of_the_board_unless_they_are_named() {
        let cases = [
            ("", Core::Fpu),
            ("--on qemu:netduinoplus2", Core::Fpu),
            ("--on qemu:microbit", Core::SoftFloat),
            ("--on qemu:riscv32-virt", Core::SoftFloat),
            ("--on qemu:microbit --costs fpu", Core::Fpu),
            ("--costs soft-float", Core::SoftFloat),
        ];
        for (flags, core) in cases {
            assert_eq!(options(flags).core, core, "{flags}");
        }
    }

    /// Whether these change a given program is for the table of costs to say.
    #[test]
    fn switches_reach_the_compiler() {
        let mut expected = CompileOptions::default();
        assert_eq!(options(""), expected);
        expected.predicates = false;
        expected.disabled = vec!["unroll".into()];
        expected.defines = vec![("A".into(), "1".into()), ("B".into(), "x==y".into())];
        assert_eq!(
            options("--no-predicates --disable-pass unroll -DA -D B=x==y"),
            expected
        );
    }
}
