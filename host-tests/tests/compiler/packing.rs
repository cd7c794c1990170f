//! The scheduler against LLVM's R600 back end, on the graphs of `tests/data/vliw-cases`.

use crate::{bundles, compile, decoded, output, work};
use mugo_compiler::{Language, Options};
use mugo_host::pc;
use mugo_host_tests::known;
use mugo_isa::Width;

/// Checks each twin's results, and gives the bundles of all twins and those of all listings.
fn bundles_beside_llvms(width: Width, folder: &str) -> (usize, usize) {
    let mut options = Options::default();
    options.width = width;
    let (mut ours, mut llvms) = (0, 0);
    let mut cases = known::listings();
    cases.retain(|known| {
        known
            .path
            .parent()
            .is_some_and(|path| path.ends_with(folder))
    });
    assert_eq!(cases.len(), 12);
    for known in cases {
        let path = known.path.with_extension("wgsl");
        let source = std::fs::read_to_string(&path).unwrap();
        let shader = compile(&source, Language::Wgsl, &options);

        let mut presets = known.case.presets.clone();
        presets.sort_by_key(|(channel, _)| channel.index());
        let inputs: Vec<_> = presets.iter().map(|&(_, bits)| bits).collect();
        let (r1, r2) = inputs.split_at(4);
        let buffers = [("r1", r1), ("r2", r2), ("results", &[0; 4])];
        let results = output(pc::run(&work(&shader, 1, &buffers)).unwrap());
        let expected: Vec<_> = known.expected.iter().map(|&(_, bits)| bits).collect();
        assert_eq!(results, expected, "{}", path.display());

        ours += bundles(&decoded(&shader)).count();
        llvms += bundles(&known.case.program).count();
    }
    println!("{folder}: {ours} bundles, and {llvms} from LLVM");
    (ours, llvms)
}

#[test]
fn the_twins_give_their_bits_in_no_more_vliw5_bundles_than_llvm_needs() {
    let (ours, llvms) = bundles_beside_llvms(Width::Vliw5, "vliw5");
    assert!(ours <= llvms, "{ours} against {llvms}");
}

#[test]
fn the_twins_give_their_bits_in_no_more_vliw4_bundles_than_llvm_needs() {
    let (ours, llvms) = bundles_beside_llvms(Width::Vliw4, "vliw4");
    assert!(ours <= llvms, "{ours} against {llvms}");
}
