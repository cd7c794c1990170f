//! Drawings that were stored in version 1 of the format. Their sources are in `data/drawing1/`.

use crate::*;

#[test]
fn a_patch_and_a_mesh_in_version_1_keep_their_meaning() {
    let patch = include_bytes!("../data/drawing1/patch.mugo");
    let mesh = include_bytes!("../data/drawing1/mesh.mugo");
    for file in [&patch[..], mesh] {
        let shader = Shader::from_bytes(file.to_vec()).unwrap();
        let pixels = picture_of(&work_of(&shader, SIDE));
        Picture(pixels.into_iter().map(u32::to_le_bytes).collect())
            .assert_is(|x, y| [x / 32.0, 1.0 - y / 32.0, 0.375]);
    }
}
