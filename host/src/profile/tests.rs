//! What a build makes of a profile. The tests of `mugo profile` cover the rest.

use super::{Profiler, apply};
use crate::{BuildOptions, Frame, Language, Setup, Shader};
use std::fs;
use std::path::Path;

/// Profiles a source, and gives the same options with that profile.
fn profiled(path: &Path, options: &BuildOptions) -> BuildOptions {
    let profiler = Profiler::open(path, options).unwrap();
    let mut profile = profiler.start(Default::default());
    let work = Setup::new(profiler.shader()).draw(&Frame::new(4, 4));
    profile.add(&work.unwrap()).unwrap();
    let file = path.with_extension("profile");
    fs::write(&file, profile.to_file(None).unwrap()).unwrap();
    BuildOptions {
        profile: Some(file),
        ..options.clone()
    }
}

fn pixels(declarations: &str, value: &str) -> String {
    format!("{declarations} @fragment fn main() -> @location(0) vec4f {{ return vec4f({value}); }}")
}

fn staleness(path: &Path, options: &BuildOptions) -> Option<String> {
    let shader = Shader::open(path, options).unwrap();
    let mut warnings = shader.warnings().iter().map(ToString::to_string);
    warnings.find(|it| it.contains("is stale"))
}

#[test]
fn a_profile_is_stale_with_another_library_whose_uniforms_differ() {
    let folder = tempfile::tempdir().unwrap();
    let [main, a, b] = ["main.wgsl", "a.wgsl", "b.wgsl"].map(|name| folder.path().join(name));
    fs::write(&main, pixels("", "shade()")).unwrap();
    let library =
        "@group(0) @binding(0) var<uniform> gain: f32; fn shade() -> f32 { return gain; }";
    fs::write(&a, library).unwrap();
    fs::write(&b, "fn shade() -> f32 { return 1.0; }").unwrap();
    let with_a = BuildOptions {
        libraries: vec![a],
        ..BuildOptions::default()
    };
    let mut options = profiled(&main, &with_a);
    assert_eq!(staleness(&main, &options), None);
    options.libraries = vec![b];
    assert!(
        staleness(&main, &options)
            .unwrap()
            .contains("other libraries")
    );
}

#[test]
fn a_profile_of_spirv_is_stale_once_a_small_number_has_changed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.spv");
    let save = |bits: u32| {
        let declaration = "@group(0) @binding(0) var<uniform> n: u32;";
        let source = pixels(declaration, &format!("f32(n + {bits}u)"));
        let (name, options) = ("a.wgsl".as_ref(), Default::default());
        let module = mugo_compiler::translate(name, source.as_bytes(), Language::Wgsl, &options);
        let words = module.unwrap().words;
        fs::write(&path, bytemuck::cast_slice(&words)).unwrap();
    };
    save(5);
    let options = profiled(&path, &BuildOptions::default());
    assert_eq!(staleness(&path, &options), None);
    save(6);
    assert!(staleness(&path, &options).is_some());
}

#[test]
fn a_uniform_and_a_member_of_its_name_are_both_candidates_for_a_variant() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.wgsl");
    let declarations = "struct Knobs { gain: f32 }
        @group(0) @binding(0) var<uniform> gain: f32;
        @group(0) @binding(1) var<uniform> knobs: Knobs;";
    let source = pixels(declarations, "gain + knobs.gain");
    fs::write(&path, &source).unwrap();
    let options = profiled(&path, &BuildOptions::default());
    let (options, _) = apply(&path, source.as_bytes(), &options).unwrap();
    let names = Vec::from_iter(options.specialize.iter().map(|(name, _)| name));
    assert_eq!(names, ["gain", "knobs.gain"]);
}
