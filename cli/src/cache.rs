//! `mugo cache`.

use crate::failure::Failure;
use crate::json;
use crate::output::{print, warn};
use clap::ValueEnum;
use indicatif::HumanBytes;
use mugo_host::cache::{Cache, SettingError};
use serde::Serialize;
use std::sync::Once;

#[derive(clap::Args)]
#[command(after_help = "\
MUGO_CACHE_DIR names another folder for the cache, and MUGO_CACHE_SIZE another limit, such as 500M.
A limit of 0 turns it off, as --no-cache does for one command.

Examples:
  mugo cache
  mugo cache --json
  mugo cache clear")]
pub struct Args {
    /// What to do
    #[arg(default_value = "show")]
    action: Action,
    #[command(flatten)]
    json: json::Flag,
}

#[derive(Serialize)]
struct Report {
    folder: String,
    entries: usize,
    bytes: u64,
    limit_bytes: u64,
}

#[derive(Clone, Copy, ValueEnum)]
enum Action {
    /// Print where it is, and how full
    Show,
    /// Remove all that it holds
    Clear,
}

pub fn cache(args: &Args) -> Result<(), Failure> {
    let cache = Cache::of_user().map_err(|error| Failure::Input(error.to_string()))?;
    if let Action::Clear = args.action {
        cache.clear()?;
    }
    let contents = cache.contents()?;
    let report = Report {
        folder: cache.folder().to_string_lossy().into(),
        entries: contents.entries,
        bytes: contents.bytes,
        limit_bytes: cache.limit_bytes(),
    };
    print(&args.json.choose(&report, |it| {
        let (folder, entries) = (&it.folder, it.entries);
        let (size, limit) = (HumanBytes(it.bytes), HumanBytes(it.limit_bytes));
        format!("folder   {folder}\nentries  {entries}\nsize     {size} of {limit}\n")
    }))
}

/// The cache for a build, which can well do without one.
pub fn of_user() -> Option<Cache> {
    static WARNED: Once = Once::new();
    let cache = Cache::of_user();
    if let Err(error @ SettingError::BadSize(_)) = &cache {
        WARNED.call_once(|| warn(&format!("{error}, so the cache is not used")));
    }
    cache.ok()
}
