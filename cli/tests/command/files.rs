//! Output files, links and pipes.

use crate::{COORDINATES, ENDLESS, Folder, coordinates, succeeded};
use std::{fs, io};

const STORE: &str = "STORE fc0[0], 0x64636261\nMOV R1.x, 1.0";
const RUN: &str = "run a.vliw --buffer 0=zeros:4";

#[test]
fn a_failure_leaves_the_old_files_and_no_others() {
    let folder = Folder::with(ENDLESS);
    folder.write("wrong.vliw", "FLOR");
    folder.write("store.vliw", STORE);
    folder.write("old", "precious");
    for arguments in [
        "build wrong.vliw -o old",
        "render a.vliw --size 8x8 --fuel 9 -o old",
        "run a.vliw --fuel 9 --out PIX0=old",
        "run store.vliw --buffer 0=zeros:4 --out 0=old --out 0=missing/new",
    ] {
        folder.fails(1, arguments);
        assert_eq!(folder.read("old"), b"precious", "{arguments}");
        assert_eq!(
            folder.names(),
            ["a.vliw", "old", "store.vliw", "wrong.vliw"]
        );
    }
}

#[test]
fn a_result_is_not_written_over_the_source_or_another_result() {
    let folder = Folder::with(STORE);
    folder.refuses(2, "build a.vliw", &[("-o ./a.vliw", "is the source")]);
    let cases = [
        ("--out 0=a.vliw", "is the source"),
        ("--out 0=b --out 0=b", "two results"),
    ];
    folder.refuses(2, RUN, &cases);
    assert_eq!(folder.read("a.vliw"), STORE.as_bytes());
}

#[test]
fn a_dash_is_standard_input_and_output() {
    let folder = Folder::with(COORDINATES);
    let mut command = folder.command("render - --size 3x2 -o -");
    command.stdin(fs::File::open(folder.path("a.vliw")).unwrap());
    let picture = image::load_from_memory(&command.output().unwrap().stdout).unwrap();
    assert_eq!(picture.into_rgba8(), coordinates(3, 2));
}

#[test]
fn text_keeps_out_of_a_file_on_standard_output() {
    let folder = Folder::with(STORE);
    let mut command = folder.command(&format!("{RUN} --out 0=/dev/stdout --get R1.x"));
    let output = command.output().unwrap();
    assert_eq!(output.stdout, b"abcd");
    assert_eq!(output.stderr, b"R1.x = 0x3f800000 (1.0)\n");
}

#[test]
fn a_closed_pipe_ends_quietly_and_files_are_still_written() {
    let folder = Folder::with(COORDINATES);
    for arguments in [
        "render a.vliw --size 8x8 -o -",
        "render a.vliw --size 8x8 --frames 2 --out PIX0=b.png",
        "run a.vliw --get R1.x --out PIX0=c.png",
    ] {
        let (_, writer) = io::pipe().unwrap();
        succeeded(folder.command(arguments).stdout(writer).output().unwrap());
    }
    assert_eq!(folder.names(), ["a.vliw", "b.png", "c.png"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_that_changes_no_other_file() {
    let folder = Folder::with(STORE);
    let errors = folder.fails(1, &format!("{RUN} --out 0=new --out 0=/dev/full"));
    crate::assert_has(&errors, "cannot write /dev/full");
    assert_eq!(folder.names(), ["a.vliw"]);
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_a_file_keeps_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with(STORE);
    fs::create_dir(folder.path("links")).unwrap();
    folder.write("old", "old");
    fs::set_permissions(folder.path("old"), fs::Permissions::from_mode(0o640)).unwrap();
    for name in ["old", "new"] {
        let link = folder.path(&format!("links/{name}"));
        symlink(format!("../{name}"), &link).unwrap();
        folder.ok(&format!("{RUN} --out 0=links/{name}"));
        assert!(link.is_symlink());
        assert_eq!(folder.read(name), b"abcd");
    }
    let mode = |name| folder.path(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(mode("old"), 0o640);
    assert_eq!(mode("new"), mode("a.vliw"));
}
