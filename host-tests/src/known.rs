//! The listings in `tests/data/vliw-cases`, whose results are known from elsewhere.

use crate::{Case, Launch, Outcome};
use mugo_isa::Channel;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};

/// A listing, ready to run.
pub struct Known {
    /// Where it is.
    pub path: PathBuf,
    /// One full wave of it, with its start values.
    pub case: Case,
    /// What it ends with, in the order of its file.
    pub expected: Vec<(Channel, u32)>,
}

/// All of them, and any in the folder that `MUGO_LISTINGS` names.
pub fn listings() -> Vec<Known> {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/vliw-cases");
    let folders = ["vliw5", "vliw4", "cut-off"].map(|name| data.join(name));
    let more = std::env::var_os("MUGO_LISTINGS").map(PathBuf::from);
    folders
        .into_iter()
        .chain(more)
        .flat_map(|folder| in_folder(&folder))
        .collect()
}

fn in_folder(folder: &Path) -> Vec<Known> {
    let entries = fs::read_dir(folder).unwrap_or_else(|e| panic!("{}: {e}", folder.display()));
    let mut paths: Vec<PathBuf> = entries
        .map(|entry| entry.expect("an entry").path())
        .collect();
    paths.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "vliw")
    });
    paths.sort();
    assert!(!paths.is_empty(), "{} has no listings", folder.display());
    paths.into_iter().map(Known::read).collect()
}

impl Known {
    fn read(path: PathBuf) -> Self {
        let read = |path: &Path| {
            fs::read_to_string(path).unwrap_or_else(|e| panic!("{}: {e}", path.display()))
        };
        let text = read(&path.with_extension("json"));
        let values: Value = serde_json::from_str(&text).expect("JSON");
        let mut expected = channels(&values["expect"]);
        expected.sort_by_key(|(channel, _)| text.rfind(&channel.to_string()));
        let program = crate::write::assemble(&read(&path));
        let mut case = Case::new(program, Launch::Groups([16, 1, 1]));
        case.presets = channels(&values["set"]);
        Self {
            path,
            case,
            expected,
        }
    }

    /// Panics unless a run of the listing, on the target that is named, gave the known bits.
    pub fn assert_gave(&self, target: &str, outcome: Outcome) {
        let probes = outcome.expect("the listing has no loop").probes;
        for &(channel, bits) in &self.expected {
            let found = probes.iter().find(|(probed, _)| *probed == channel);
            assert_eq!(
                found,
                Some(&(channel, bits)),
                "{channel} of {} on {target}",
                self.path.display()
            );
        }
    }
}

fn channels(values: &Value) -> Vec<(Channel, u32)> {
    let entry = |(name, bits): (&String, &Value)| {
        let channel = (0..)
            .map_while(Channel::from_index)
            .find(|c| c.to_string() == *name)?;
        Some((
            channel,
            u32::from_str_radix(bits.as_str()?.strip_prefix("0x")?, 16).ok()?,
        ))
    };
    let entries = values
        .as_object()
        .and_then(|map| map.iter().map(entry).collect());
    entries.unwrap_or_else(|| panic!("{values} is not channels with their bits in hex"))
}
