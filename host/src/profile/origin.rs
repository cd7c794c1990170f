//! What a profile was made from, so that a build can tell when it is stale.

use crate::BuildOptions;
use crate::compile::{Input, read_plain};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// All that decides what the lines of a source mean.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Origin {
    source: String,
    /// By their paths from the source's folder, if they are in that.
    others: BTreeMap<String, String>,
    entry: Option<String>,
    defines: BTreeMap<String, String>,
    /// Their names, without folders.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    libraries: BTreeSet<String>,
}

impl Origin {
    pub fn new(path: &Path, source: &[u8], inputs: &[Input], options: &BuildOptions) -> Self {
        let other = |(file, bytes): &Input| {
            let name = match file.strip_prefix(folder(path)) {
                Ok(near) => near.to_owned(),
                Err(_) => std::path::absolute(file).ok()?,
            };
            Some((name.to_string_lossy().into(), digest(bytes.as_ref()?)))
        };
        let libraries = options.libraries.iter().filter_map(|it| it.file_name());
        Self {
            source: digest(source),
            others: inputs.iter().filter_map(other).collect(),
            entry: options.compiler.entry.clone(),
            defines: options.compiler.defines.iter().cloned().collect(),
            libraries: libraries.map(|it| it.to_string_lossy().into()).collect(),
        }
    }

    /// What is no longer as it was.
    pub fn change(&self, path: &Path, source: &[u8], options: &BuildOptions) -> Option<String> {
        let now = Self::new(path, source, &[], options);
        let has_changed = |(name, then): &(&String, &String)| {
            read_plain(&folder(path).join(name)).is_none_or(|bytes| digest(&bytes) != **then)
        };
        Some(match self.others.iter().find(has_changed) {
            _ if now.source != self.source => {
                "it was made from other text than this source's".into()
            }
            Some((name, _)) => format!("{name} has changed since it was made"),
            _ if now.entry != self.entry => "it was made with another --entry".into(),
            _ if now.defines != self.defines => "it was made with other -D flags".into(),
            _ if now.libraries != self.libraries => "it was made with other libraries".into(),
            None => return None,
        })
    }
}

/// That of a text does not depend on how an editor has saved it.
fn digest(bytes: &[u8]) -> String {
    let text = mugo_compiler::decode(bytes);
    let hash = match text.contains('\0') {
        true => blake3::hash(bytes),
        false => blake3::hash(text.trim_end().as_bytes()),
    };
    hash.to_hex()[..16].into()
}

fn folder(source: &Path) -> &Path {
    source.parent().unwrap_or(Path::new(""))
}
