//! `mugo functions`.

use crate::build::worker;
use crate::failure::Failure;
use crate::json;
use crate::output::print;
use clap::ValueEnum;
use mugo_host::{BuildOptions, Language, link};
use serde::Serialize;
use std::collections::HashSet;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mugo functions std
  mugo functions std --json
  mugo functions shapes.mugolib --as hlsl")]
pub struct Args {
    /// A .mugolib file, a source, or `std`
    #[arg(value_name = "LIB")]
    library: PathBuf,
    /// The language to write them in [default: the library's own]
    #[arg(long = "as", value_name = "LANGUAGE")]
    language: Option<Spelling>,
    /// A library that the source calls
    #[arg(short, long, value_name = "LIB")]
    link: Vec<PathBuf>,
    #[command(flatten)]
    json: json::Flag,
}

#[derive(Serialize)]
struct Report<'a> {
    structs: Vec<Struct<'a>>,
    functions: Vec<Function<'a>>,
}

#[derive(Serialize)]
struct Struct<'a> {
    name: &'a str,
    declaration: String,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    declaration: String,
    defined: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Spelling {
    Wgsl,
    Glsl,
    Hlsl,
}

pub fn functions(args: &Args) -> Result<(), Failure> {
    let mut options = BuildOptions::default();
    (options.worker, options.libraries) = (worker(), args.link.clone());
    let library = link::open(&args.library, &options)?;
    let language = match args.language {
        Some(Spelling::Wgsl) => Language::Wgsl,
        Some(Spelling::Glsl) => Language::Glsl,
        Some(Spelling::Hlsl) => Language::Hlsl,
        None => library.language(),
    };
    let mut seen = HashSet::new();
    let structs = library.functions().flat_map(|it| it.structs(language));
    let structs = structs.filter(|(_, declaration)| seen.insert(declaration.clone()));
    let functions = library.functions().map(|function| Function {
        name: function.name(),
        declaration: function.declaration(language),
        defined: function.is_defined(),
    });
    let mut report = Report {
        structs: (structs.map(|(name, declaration)| Struct { name, declaration })).collect(),
        functions: functions.collect(),
    };
    report.functions.sort_by_key(|function| !function.defined);
    print(&args.json.choose(&report, Report::text))
}

impl Report<'_> {
    fn text(&self) -> String {
        let structs = (self.structs.iter()).map(|it| format!("{}\n", it.declaration));
        let functions = self.functions.iter().map(|it| match it.defined {
            true => format!("{};\n", it.declaration),
            false => format!("{}; // needed from another fragment\n", it.declaration),
        });
        structs.chain(functions).collect()
    }
}
