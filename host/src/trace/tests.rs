//! The tests of `mugo trace` cover the rest.

use super::{Query, Tracer, View};
use crate::{BuildOptions, Frame, Setup};

/// The values that pixel 0 makes, in a picture of 12x7 or at some points of that.
fn values(listing: &str, points: Option<Vec<[u32; 3]>>) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.vliw");
    std::fs::write(&path, listing).unwrap();
    let tracer = Tracer::open(&path, &BuildOptions::default(), View::Bundles).unwrap();
    let mut work = Setup::new(tracer.shader())
        .draw(&Frame::new(12, 7))
        .unwrap();
    work.points = points;
    let query = Query {
        thread: Some([0; 3]),
        ..Query::default()
    };
    let mut values = Vec::new();
    let note = |step: &super::Step| {
        values.extend(step.values.iter().cloned());
        true
    };
    tracer.run(&work, &query, note).unwrap();
    values
}

#[test]
fn the_points_of_a_map_see_the_extent_of_their_picture() {
    let listing = "MOV R1.x, extent.x\nMOV R1.y, extent.y\nEXPORT PIX0, R1";
    let values = values(listing, Some(vec![[0; 3]; 3]));
    assert!(values[0].starts_with("R1.x = 0x0000000c"), "{values:?}");
    assert!(values[1].starts_with("R1.y = 0x00000007"), "{values:?}");
}

#[test]
fn temporaries_have_the_names_that_a_listing_gives_them() {
    let listing = "MOV T0.x, 1\nMOV T3.y, 2\nADD_INT R1.x, T0.x, T3.y\nEXPORT PIX0, R1";
    let values = values(listing, None);
    let names = Vec::from_iter(values[..3].iter().map(|value| &value[..4]));
    assert_eq!(names, ["T0.x", "T3.y", "R1.x"]);
}
