//! `mugo render`: pictures, animations and the terminal.

use crate::{COORDINATES, ENDLESS, Folder, assert_has, coordinates, succeeded};
use image::codecs::{gif::GifDecoder, png::PngDecoder};
use image::{AnimationDecoder, Frames};
use std::io::Cursor;

/// Red is 100 times the time, green the frame and blue the height, all as bytes.
const CLOCK: &str = "
    .uniform iTime: f32 = 2.0
    .uniform iFrame: i32
    .uniform iResolution: f32x3
    MUL_e         R1.x, iTime, 100.0
    DIV           R1.x, R1.x, 255.0
    UNPACK_UNORM8 R1.y, iFrame, 0
    DIV           R1.z, iResolution.y, 255.0
    EXPORT        PIX0, R1
";

/// Each frame's first pixel, and its delay in milliseconds.
fn timeline(frames: Frames) -> Vec<([u8; 4], u32)> {
    let frames = frames.map(Result::unwrap).map(|frame| {
        let (above, below) = frame.delay().numer_denom_ms();
        (frame.buffer()[(0, 0)].0, above / below)
    });
    frames.collect()
}

#[test]
fn every_pixel_lands_in_its_place_on_any_number_of_cores() {
    let folder = Folder::with(COORDINATES);
    for (cores, width, height) in [(1, 1, 1), (1, 37, 301), (3, 37, 301), (8, 300, 9)] {
        let mut command =
            folder.command(&format!("render a.vliw --size {width}x{height} -o b.png"));
        command.env("RAYON_NUM_THREADS", cores.to_string());
        assert_eq!(succeeded(command.output().unwrap()), "");
        assert_eq!(folder.picture("b.png"), coordinates(width, height));
    }
}

#[test]
fn a_compute_program_runs_enough_groups_to_cover_the_picture() {
    let folder = Folder::with(&format!(".stage compute\n.group 4, 2\n{COORDINATES}"));
    folder.ok("render a.vliw --size 9x5 -o b.png");
    assert_eq!(folder.picture("b.png"), coordinates(9, 5));
}

#[test]
fn a_program_that_can_tell_the_order_of_pixels_gets_the_defined_one() {
    let folder = Folder::with(
        ".buffer count\nATOMIC_ADD R1.x, count[0], 1\nUNPACK_UNORM8 R1.x, R1.x, 0\nEXPORT PIX0, R1",
    );
    folder.ok("render a.vliw --size 4x32 --lanes 4 --buffer count=zeros:4 --out count=n -o b.png");
    assert_eq!(folder.read("n"), [128, 0, 0, 0]);
    for (x, y, pixel) in folder.picture("b.png").enumerate_pixels() {
        let (block, lane) = (y / 2 * 2 + x / 2, y % 2 * 2 + x % 2);
        assert_eq!(u32::from(pixel[0]), 4 * block + lane);
    }
}

#[test]
fn a_discarded_pixel_is_black() {
    let folder = Folder::with("KILLGT ____, R0.x, 1.0\nEXPORT PIX0, 1.0, 1.0, 1.0, 1.0");
    folder.ok("render a.vliw --size 2x1 -o b.png");
    assert_eq!(*folder.picture("b.png"), [255, 255, 255, 255, 0, 0, 0, 255]);
}

#[test]
fn fuel_is_that_of_the_files_waves_and_not_of_wider_ones() {
    // Each 4x4 block takes one of the loops, so a wave of 8x8 would take both.
    let folder = Folder::with(
        "if R0.x < 4.0\nloop 100\nADD R1.x, R1.x, 0.5\nendloop\n\
         else\nloop 100\nADD R1.y, R1.y, 0.5\nendloop\nendif\nEXPORT PIX0, R1",
    );
    folder.ok("render a.vliw --size 8x8 --fuel 150 -o b.png");
    let picture = folder.picture("b.png");
    assert_eq!(picture[(3, 7)].0, [255, 0, 0, 255]);
    assert_eq!(picture[(4, 7)].0, [0, 255, 0, 255]);
    let cases = [
        ("--fuel 150 --lanes 64", "fuel"),
        ("--fuel 90", "made 90 loop"),
    ];
    folder.refuses(1, "render a.vliw --size 8x8", &cases);
}

#[test]
fn an_endless_shader_fails_at_the_largest_size() {
    let errors = Folder::with(ENDLESS).fails(1, "render a.vliw --size 16384x16384");
    assert_has(&errors, "one wave made 1048576 loop passes");
}

#[test]
fn time_and_resolution_are_filled_unless_they_are_set() {
    let folder = Folder::with(CLOCK);
    for (arguments, pixel) in [
        ("", [200, 0, 3, 255]),
        ("--time 0.25", [25, 0, 3, 255]),
        ("--time -1", [0, 0, 3, 255]),
        (
            "--uniform iTime=1 --uniform iResolution=9,9,1",
            [100, 0, 9, 255],
        ),
    ] {
        folder.ok(&format!("render a.vliw --size 5x3 {arguments} -o b.png"));
        assert_eq!(folder.picture("b.png")[(4, 2)].0, pixel, "{arguments}");
    }
}

#[test]
fn a_gif_keeps_time_at_thirty_frames_a_second() {
    let folder = Folder::with(CLOCK);
    folder.ok("render a.vliw --size 5x3 --time 1 --frames 3 -o b.gif");
    let decoder = GifDecoder::new(Cursor::new(folder.read("b.gif"))).unwrap();
    let expected = [
        ([100, 0, 3, 255], 30),
        ([103, 1, 3, 255], 30),
        ([107, 2, 3, 255], 40),
    ];
    assert_eq!(timeline(decoder.into_frames()), expected);
}

#[test]
fn a_png_of_several_frames_is_animated() {
    let folder = Folder::with(CLOCK);
    folder.ok("render a.vliw --size 5x3 --frames 2 --fps 4 -o b.png");
    let decoder = PngDecoder::new(Cursor::new(folder.read("b.png"))).unwrap();
    let expected = [([200, 0, 3, 255], 250), ([225, 1, 3, 255], 250)];
    assert_eq!(timeline(decoder.apng().unwrap().into_frames()), expected);
}

#[test]
fn with_no_file_the_picture_is_half_blocks() {
    let folder = Folder::with(COORDINATES);
    let printed = succeeded(folder.command("render a.vliw --size 2x3").output().unwrap());
    let expected = "\
        \x1b[38;2;0;0;0m\x1b[48;2;0;1;0m▀\x1b[38;2;1;0;0m\x1b[48;2;1;1;0m▀\x1b[0m\n\
        \x1b[38;2;0;2;0m▀\x1b[38;2;1;2;0m▀\x1b[0m\n";
    assert_eq!(printed, expected);
}

#[test]
fn without_colour_frames_are_shades_that_fit_the_width() {
    let folder = Folder::with("SETGT R1.x, R0.x, 20.0\nEXPORT PIX0, R1.xxx1");
    let mut command = folder.command("render a.vliw --size 40x20 --frames 2");
    command.env("NO_COLOR", "1").env("COLUMNS", "4");
    assert_eq!(succeeded(command.output().unwrap()), "  ██\n  ██\n");
}

#[test]
fn what_cannot_be_drawn_is_refused() {
    let folder = Folder::with(COORDINATES);
    folder.write("b.vliw", "MOV R0.x, 1");
    let usage = [
        ("", "--size"),
        ("--size 0x4", "such as 64x48"),
        ("--size 4x4 --frames 0", "--frames"),
        ("--size 4x4 --time nan", "number of seconds"),
        ("--size 4x4 -o b.jpg", ".png or a .gif"),
    ];
    folder.refuses(2, "render a.vliw", &usage);
    let input = [
        ("b.vliw --size 4x4", "does not export PIX0"),
        (
            "a.vliw --size 4000000000x2",
            "4000000000, and the limit is 16384",
        ),
    ];
    folder.refuses(1, "render", &input);
}
