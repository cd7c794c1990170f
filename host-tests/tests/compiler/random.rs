//! Random shaders give the bits of a plain evaluator, however they are compiled.

use mugo_compiler::Language;
use mugo_host_tests::source;

#[test]
fn random_wgsl_gives_the_evaluators_bits() {
    source::check(Language::Wgsl, 24);
}

#[test]
fn random_glsl_gives_the_evaluators_bits() {
    source::check(Language::Glsl, 12);
}

#[test]
#[ignore = "takes minutes; for release checks"]
fn much_more_random_source_gives_the_evaluators_bits() {
    source::check(Language::Wgsl, 5000);
    source::check(Language::Glsl, 2500);
}
