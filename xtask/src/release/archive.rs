//! Uses the archive of `cargo xtask dist` as someone would who has nothing else.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, ensure};

use crate::dist::{self, GLSL_SHADER, ensure_same, mugo_in, save};
use crate::firmware::BOARDS;
use crate::shell::{Run, announce, list_dir, make_dir, unpack};

pub fn check(elsewhere: &Path) -> Result<()> {
    let archive = dist::build()?;
    announce("using the unpacked archive, with an empty environment");
    unpack(&archive, elsewhere)?;
    let top = elsewhere.join(dist::archive_name());
    let mugo = || {
        let mut command = Command::new(mugo_in(&top));
        command.current_dir(elsewhere).env_clear();
        command.env("MUGO_CACHE_DIR", elsewhere.join("cache"));
        if !top.join("qemu").exists() {
            command.env("PATH", env::var_os("PATH").unwrap_or_default());
        }
        command
    };

    let render = |flags: &[&str]| {
        let mut command = mugo();
        command.arg("render").arg(top.join(GLSL_SHADER));
        command.args(["--time", "4", "--size", "48x32"]).args(flags);
        command
    };
    let expected = save(render(&[]), "host", elsewhere)?;
    for (board, _) in BOARDS {
        let flags: &[_] = if cfg!(unix) { &["--cycles"] } else { &[] };
        let found = save(render(flags), &format!("qemu:{board}"), elsewhere)?;
        ensure_same(&expected, &found)?;
    }

    // A folder stands in for the drive of a Pico in its boot loader.
    let drive = elsewhere.join("drive");
    make_dir(&drive)?;
    fs::write(drive.join("INFO_UF2.TXT"), "Board-ID: RPI-RP2\n")?;
    let flash = ["flash", "--board", "pico", "--drive"];
    mugo().args(flash).arg(&drive).run()?;
    let mut written = list_dir(&drive)?;
    written.retain(|file| file.extension().is_some_and(|end| end == "uf2"));
    ensure!(written.len() == 1, "`mugo flash` wrote {written:?}");
    ensure_same(&top.join("pico.uf2"), &written[0])
}
