//! `mugo run`: registers, uniforms, buffers and images.

use crate::{COORDINATES, ENDLESS, Folder, assert_has, bytes_of};
use image::{RgbImage, RgbaImage};

const INCREMENT: &str = "
    .buffer data fc3
    .group 2
    LOAD    R2.x, data[global_id.x]
    ADD_INT R2.x, R2.x, 1
    STORE   data[global_id.x], R2.x
";

const UNIFORMS: &str = "
    .constants params CB0
    .uniform gain: f32 = 0.5
    .uniform shift: i32x2 = 1, 2
    MOV R1.x, gain
    MOV R1.y, shift.y
";

const COPY_IMAGE: &str = "
    .image from t0
    .image to t1 write
    .group 1
    IMAGE_LOAD  R2, from[global_id.x, global_id.y]
    IMAGE_STORE to[global_id.x, global_id.y], R2
";

#[test]
fn get_prints_what_set_spells_in_the_order_asked() {
    let folder = Folder::with("ADD R3.x, R0.x, CB0[1].x\nMOV R3.y, R0.z\nMOV R3.z, R1.w");
    let printed = folder.ok(
        "run a.vliw --set R0.x=9.0 --set R0.x=0.25 --set CB0[1].x=0.125 --set r0.Z=-1 \
         --set R1.w=0x3f800000 --get R3.z --get r3.x --get R3.y",
    );
    let expected = "R3.z = 0x3f800000 (1.0)\nR3.x = 0x3ec00000 (0.375)\nR3.y = 0xffffffff (NaN)\n";
    assert_eq!(printed, expected);
}

#[test]
fn what_the_program_never_names_ends_as_it_started() {
    let folder = Folder::with("EXPORT PIX0, R5");
    let printed =
        folder.ok("run a.vliw --set R9.x=2.0 --set CB7[9].w=1 --get R9.x --get R8.x --get R0.y");
    let expected = "R9.x = 0x40000000 (2.0)\nR8.x = 0x00000000 (0.0)\nR0.y = 0x3f000000 (0.5)\n";
    assert_eq!(printed, expected);
}

#[test]
fn a_channel_that_the_program_keeps_to_itself_is_refused() {
    let folder = Folder::with(
        ".live_in none\n.live_out none\nMOV R1.x, R2.x\nMOV T0.y, 1\nLOAD R3.y, fc0[0]",
    );
    let cases = [
        ("--set R2.x=1", "R2.x; add it to `.live_in`"),
        ("--get R1.x", "R1.x to its end; add it to `.live_out`"),
        ("--get R3.y", "R3.y to its end"),
        ("--get T0.y", "R127.y is a temporary"),
    ];
    folder.refuses(1, "run a.vliw", &cases);
}

#[test]
fn a_uniform_has_its_default_until_it_is_set_in_its_own_type() {
    let folder = Folder::with(UNIFORMS);
    folder.write("block.bin", 8.0_f32.to_le_bytes());
    for (arguments, gain, shift) in [
        ("", 0.5_f32, 2),
        ("--uniform gain=3 --uniform params.shift=0,-7", 3.0, -7),
        ("--buffer params=block.bin", 8.0, 2),
        ("--uniform gain=3 --buffer CB0=block.bin", 3.0, 2),
        ("--set CB0[0].x=4.0 --uniform gain=3", 4.0, 2),
    ] {
        let printed = folder.ok(&format!("run a.vliw {arguments} --get R1.x --get R1.y"));
        assert_has(&printed, &format!("R1.x = {:#010x}", gain.to_bits()));
        assert_has(&printed, &format!("R1.y = {shift:#010x}"));
    }
}

#[test]
fn a_wrong_uniform_is_refused_with_what_would_be_right() {
    let cases = [
        (
            "gian=1",
            "no uniform `gian`; it has params.gain, params.shift",
        ),
        ("shift=1", "takes 2 values, not 1"),
        ("shift=1,2.5", "i32, which cannot hold 2.5"),
    ];
    Folder::with(UNIFORMS).refuses(1, "run a.vliw --uniform", &cases);
}

#[test]
fn a_buffer_is_found_by_name_by_number_and_as_a_listing_spells_it() {
    let folder = Folder::with(INCREMENT);
    let input = bytes_of([10, 20, 30, 40, 50]);
    folder.write("in.bin", &input);
    for name in ["data", "3", "fc3", "RAT(3)"] {
        folder.ok(&format!(
            "run a.vliw --groups 2 --buffer {name}=in.bin --out {name}={name}.bin"
        ));
        let output = folder.read(&format!("{name}.bin"));
        assert_eq!(output, bytes_of([11, 21, 31, 41, 50]));
    }
    assert_eq!(folder.read("in.bin"), input);
}

#[test]
fn a_buffer_that_is_not_whole_words_keeps_its_length_and_its_last_bytes() {
    let folder = Folder::with(INCREMENT);
    folder.write("io.bin", [1, 2, 3, 4, 5, 6]);
    folder.ok("run a.vliw --buffer data=io.bin --out data=io.bin");
    assert_eq!(folder.read("io.bin"), [2, 2, 3, 4, 6, 6]);
    folder.ok("run a.vliw --buffer data=zeros:5 --out data=io.bin");
    assert_eq!(folder.read("io.bin"), [1, 0, 0, 0, 1]);
}

#[test]
fn a_binding_that_is_given_nothing_is_empty() {
    let printed = Folder::with(INCREMENT).ok("run a.vliw --groups 1,2,2 --get R2.x");
    assert_has(&printed, "R2.x = 0x00000001");
}

#[test]
fn wrong_bindings_and_absurd_sizes_are_refused() {
    let folder = Folder::with(&format!("{INCREMENT}\n.image photo write rgba32"));
    folder.write("cut.png", b"\x89PNG\r\n\x1a\n\0\0");
    let cases = [
        ("--buffer dat=zeros:4", "no buffer `dat`; it has data (3)"),
        (
            "--texture data=zeros:4x4",
            "no image `data`; it has photo (t0)",
        ),
        ("--buffer 3=zeros:4 --buffer data=zeros:4", "bound twice"),
        ("--buffer data=missing.bin", "cannot read missing.bin"),
        ("--out data=b.bin", "--buffer data=zeros:BYTES"),
        ("--out photo=b.png", "--texture photo=zeros:WxH"),
        ("--texture photo=a.vliw", "not a PNG or a JPEG"),
        ("--texture photo=cut.png", "cannot decode cut.png"),
        (
            "--buffer data=zeros:1073741825",
            "1073741825, and the limit is 1073741824",
        ),
        (
            "--texture photo=zeros:1x16385",
            "16385, and the limit is 16384",
        ),
        (
            "--texture photo=zeros:16384x16384",
            "4294967296, and the limit",
        ),
        ("--groups 1,65536", "65536, and the limit is 65535"),
    ];
    folder.refuses(1, "run a.vliw", &cases);
}

#[test]
fn malformed_arguments_are_bad_usage() {
    let cases = [
        ("--set R0.x", "such as R0.x=0.25"),
        ("--set R128.x=1", "R0.x to R127.w"),
        ("--set R0.x=one", "not a 32-bit number"),
        ("--set R0.x=4294967296", "does not fit 32 bits"),
        ("--get R0", "one channel"),
        ("--groups 1,2,3,4", "one to three counts"),
        ("--buffer data=zeros:-1", "number of bytes"),
        ("--lanes 12", "4, 8, 16, 32 or 64"),
        ("--on microbit", "qemu:microbit"),
        ("--cycles", "under QEMU only"),
        ("-O3", "0..=2"),
    ];
    Folder::with(INCREMENT).refuses(2, "run a.vliw", &cases);
}

#[test]
fn a_png_passes_through_a_storage_image_of_any_format_with_its_alpha() {
    let picture = RgbaImage::from_fn(16, 16, |x, y| [(16 * y + x) as u8, 2, 3, y as u8].into());
    for format in ["rgba8", "rgba32"] {
        let folder = Folder::with(&COPY_IMAGE.replace("write", &format!("write {format}")));
        picture.save(folder.path("in.png")).unwrap();
        folder.ok("run a.vliw --groups 16,16 --texture from=in.png --texture 1=zeros:16x16 --out to=b.PNG");
        assert_eq!(folder.picture("b.PNG"), picture);
    }
}

#[test]
fn a_jpeg_is_told_by_its_contents() {
    let folder = Folder::with(COPY_IMAGE);
    let grey = RgbImage::from_pixel(8, 8, [128; 3].into());
    let path = folder.path("photo.png");
    grey.save_with_format(path, image::ImageFormat::Jpeg)
        .unwrap();
    folder.ok("run a.vliw --texture from=photo.png --texture to=zeros:1x1 --out to=b.bin");
    assert_eq!(folder.read("b.bin"), [128, 128, 128, 255]);
}

#[test]
fn a_group_of_a_pixel_program_is_one_block() {
    let folder = Folder::with(COORDINATES);
    for (lanes, size) in [(4, (6, 4)), (8, (12, 4)), (32, (24, 8)), (64, (24, 16))] {
        folder.ok(&format!(
            "run a.vliw --lanes {lanes} --groups 3,2 --out PIX0=b.png"
        ));
        assert_eq!(folder.picture("b.png").dimensions(), size);
    }
    folder.refuses(1, "run a.vliw", &[("--groups 1,1,2", "no third dimension")]);
}

#[test]
fn a_raw_export_has_four_words_for_each_thread() {
    let folder = Folder::with(".group 2\nEXPORT POS0, global_id.x, 7, -2.0, 1.0");
    folder.ok("run a.vliw --groups 2 --out POS0=b.bin");
    let texels = (0..4).flat_map(|x| [x, 7, 0xc000_0000, 0x3f80_0000]);
    assert_eq!(folder.read("b.bin"), bytes_of(texels));
}

#[test]
fn fuel_ends_an_endless_loop() {
    let cases = [("--fuel 1000", "made 1000 loop"), ("", "made 1048576 loop")];
    Folder::with(ENDLESS).refuses(1, "run a.vliw --get R1.x", &cases);
}
