use std::fs;

use tempfile::TempDir;

use super::*;

const RED: &str = "@fragment fn main() -> @location(0) vec4f { return vec4f(1, 0, 0, 1); }";

/// What Cargo is told of the first of these files, with their folder left out of the paths.
fn told(files: &[(&str, &str)], adjust: impl Fn(Shader) -> Shader) -> (Vec<String>, TempDir) {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let shader = adjust(Shader::new(folder.path().join(files[0].0)));
    let prefix = folder.path().join("").display().to_string();
    let lines = shader.write_to(folder.path()).into_iter();
    let lines = lines.map(|line| line.replace(&prefix, "")).collect();
    (lines, folder)
}

#[test]
fn cargo_watches_the_source_and_what_it_includes() {
    let source = "#include \"tint.h\"\nvoid mainImage(out vec4 c, in vec2 p) { c = TINT * N; }";
    let files = [("a.glsl", source), ("tint.h", "#define TINT vec4(1)\n")];
    for standard in [false, true] {
        let (lines, folder) = told(&files, |shader| match shader.define("N", "0.5").name("b") {
            shader if standard => shader.standard_library(),
            shader => shader,
        });
        assert_eq!(
            lines,
            ["a.glsl", "tint.h"].map(|it| format!("rerun-if-changed={it}"))
        );
        assert!(folder.path().join("b.rs").is_file());
    }
}

#[test]
fn a_mistake_is_an_error_at_its_place_and_writes_nothing() {
    for (name, text, start) in [
        ("a.wgsl", "\nconst x = y;", "error=a.wgsl:2:11: "),
        ("a.vliw", "", "error=a.vliw: this is not named as WGSL"),
        ("a.mugo", RED, "error=a.mugo: "),
    ] {
        let (lines, folder) = told(&[(name, text)], |shader| shader);
        assert!(lines[1].starts_with(start), "{lines:?}");
        assert!(!folder.path().join("a.rs").exists());
    }
    let (lines, _) = told(&[("a.wgsl", RED)], |_| Shader::new("gone.wgsl"));
    assert!(lines[1].starts_with("error=gone.wgsl: cannot read it: "));
}

#[test]
fn the_standard_library_is_there_when_it_is_asked_for() {
    let source = RED.replace("1, 0, 0", "palette_fire(0.5)");
    let files = [("a.wgsl", source.as_str())];
    assert!(told(&files, |shader| shader).0[1].contains("palette_fire"));
    assert_eq!(told(&files, Shader::standard_library).0.len(), 1);
}

#[test]
fn a_built_program_is_taken_as_it_is() {
    let (_, folder) = told(&[("a.wgsl", RED)], |shader| shader);
    let built = folder.path().join("a.mugo");
    let lines = Shader::new(&built).name("b").write_to(folder.path());
    assert_eq!(lines.len(), 1);
    let copy = folder.path().join("b.mugo");
    assert_eq!(fs::read(copy).unwrap(), fs::read(built).unwrap());
}

#[test]
fn a_target_with_no_fpu_gets_the_costs_of_soft_floats() {
    for (target, core) in [
        ("thumbv6m-none-eabi", Core::SoftFloat),
        ("thumbv7em-none-eabihf", Core::Fpu),
        ("riscv32imac-unknown-none-elf", Core::SoftFloat),
        ("riscv32imafc-unknown-none-elf", Core::Fpu),
        ("x86_64-unknown-linux-gnu", Core::Fpu),
    ] {
        assert_eq!(core_of(target), core, "{target}");
    }
}

/// `tests/module.rs` compiles and runs the copy.
#[test]
fn the_copy_of_a_module_among_the_tests_is_fresh() {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let source = fs::read_to_string(tests.join("awkward.wgsl")).unwrap();
    let (lines, folder) = told(&[("awkward.wgsl", &source)], |shader| shader);
    assert_eq!(lines.len(), 1, "{lines:?}");
    let fresh = fs::read_to_string(folder.path().join("awkward.rs")).unwrap();
    // The program's own bytes change with the compiler, so the test builds them anew.
    let fresh = fresh.replace("include_bytes!(\"awkward.mugo\")", "&[]");
    let copy = tests.join("awkward.rs.in");
    if env::var_os("MUGO_UPDATE").is_some() {
        fs::write(&copy, &fresh).unwrap();
    }
    let is_fresh = fs::read_to_string(copy).is_ok_and(|copy| copy == fresh);
    assert!(is_fresh, "run this test with MUGO_UPDATE=1");
}
