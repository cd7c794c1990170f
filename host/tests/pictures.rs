//! Picture files of every kind, and ones whose header lies.

use flate2::{Compression, write::ZlibEncoder};
use jpeg_encoder::{ColorType, Encoder, SamplingFactor};
use mugo_host::Picture;
use std::io::Write;

fn open(file: &[u8]) -> Result<Picture, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Été 1.PNG");
    std::fs::write(&path, file).unwrap();
    Picture::open(&path).map_err(|error| error.to_string())
}

#[track_caller]
fn assert_refused(file: &[u8], cause: &str) {
    let error = open(file).map(drop).expect_err(cause);
    assert!(error.contains(cause) && error.contains("Été"), "{error}");
}

/// A chunk's type and data.
type Chunk<'a> = (&'a [u8; 4], &'a [u8]);

/// `kind` is the bits of a sample, the colour type, and whether it is interlaced.
fn png(size: [u32; 2], kind: [u8; 3], before: &[Chunk], rows: &[u8]) -> Vec<u8> {
    let [width, height] = size.map(u32::to_be_bytes);
    let header = [&width[..], &height, &[kind[0], kind[1], 0, 0, kind[2]]].concat();
    let mut deflater = ZlibEncoder::new(Vec::new(), Compression::fast());
    deflater.write_all(rows).unwrap();
    let data = deflater.finish().unwrap();
    let (first, second) = data.split_at(data.len() / 2);
    let after: [Chunk; 3] = [(b"IDAT", first), (b"IDAT", second), (b"IEND", &[])];
    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    for (kind, data) in [&[(b"IHDR", &header[..])], before, &after].concat() {
        let body = [kind, data].concat();
        file.extend((data.len() as u32).to_be_bytes());
        file.extend(&body);
        file.extend(crc32fast::hash(&body).to_be_bytes());
    }
    file
}

#[test]
fn a_png_may_be_grey_paletted_deep_interlaced_or_have_alpha() {
    let two = |kind, before: &[Chunk], row: &[u8]| {
        let picture = open(&png([2, 1], kind, before, &[&[0], row].concat()));
        picture.unwrap().bytes().to_vec()
    };
    let greys = [85, 85, 85, 255, 255, 255, 255, 255];
    assert_eq!(two([2, 0, 0], &[], &[0b0111_0000]), greys);
    assert_eq!(two([8, 0, 0], &[], &[85, 255]), greys);
    assert_eq!(two([8, 0, 1], &[], &[85, 0, 255]), greys);
    assert_eq!(two([16, 0, 0], &[], &[85, 85, 255, 255]), greys);
    assert_eq!(two([8, 4, 0], &[], &[1, 2, 3, 4]), [1, 1, 1, 2, 3, 3, 3, 4]);

    let colours = [1, 2, 3, 4, 5, 6, 7, 255];
    let palette: [Chunk; 2] = [(b"PLTE", &[1, 2, 3, 5, 6, 7]), (b"tRNS", &[4])];
    let deep = colours.map(|byte| [byte; 2]);
    assert_eq!(two([1, 3, 0], &palette, &[0b0100_0000]), colours);
    assert_eq!(two([8, 6, 0], &[], &colours), colours);
    assert_eq!(two([16, 6, 0], &[], deep.as_flattened()), colours);
}

#[test]
fn an_interlaced_png_takes_the_bytes_of_its_seven_passes() {
    // The passes of 9x9 are 2x2, 1x2, 3x1, 2x3, 5x2, 4x5 and 9x4: 81 pixels in 19 rows.
    assert!(open(&png([9, 9], [8, 0, 1], &[], &[0; 100])).is_ok());
    assert_refused(&png([9, 9], [8, 0, 1], &[], &[0; 99]), "take 100 bytes");
}

#[test]
fn a_png_whose_header_lies_is_refused_with_both_numbers() {
    let lie = |size, depth| png(size, [depth, 6, 0], &[], &[0; 4 * (1 + 4 * 4)]);
    assert!(open(&lie([4, 4], 8)).is_ok());
    for (size, depth, cause) in [
        (
            [4, 5],
            8,
            "4x5 pixels, which take 85 bytes, and it holds 68",
        ),
        ([2, 2], 8, "take 18 bytes, and it holds 27 or more"),
        ([16_384; 2], 8, "take 1073758208 bytes, and it holds 68"),
        ([16_384; 2], 16, "2147483648, and the limit is 1073741824"),
        ([1, 16_385], 8, "16385, and the limit is 16384"),
        ([i32::MAX as u32; 2], 8, "2147483647, and the limit is"),
    ] {
        assert_refused(&lie(size, depth), cause);
    }
    let whole = lie([4, 4], 8);
    (0..whole.len() - 20).for_each(|length| assert_refused(&whole[..length], ""));
}

fn jpeg(
    [width, height]: [u16; 2],
    kind: ColorType,
    pixels: &[u8],
    adjust: impl FnOnce(&mut Encoder<&mut Vec<u8>>),
) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, 100);
    adjust(&mut encoder);
    encoder.encode(pixels, width, height, kind).unwrap();
    file
}

#[track_caller]
fn assert_near(found: &[u8], expected: &[u8]) {
    let is_near = found.iter().zip(expected).all(|(a, b)| a.abs_diff(*b) <= 2);
    assert!(is_near && found.len() == expected.len(), "{found:?}");
}

#[test]
fn a_jpeg_of_any_size_may_be_grey_cmyk_or_progressive() {
    let orange = [255, 102, 51, 255];
    let kinds: [(_, &[u8], _); 4] = [
        (ColorType::Luma, &[85], [85, 85, 85, 255]),
        (ColorType::Rgb, &orange[..3], orange),
        (ColorType::Cmyk, &[0, 153, 204, 0], orange),
        (ColorType::CmykAsYcck, &[0, 153, 204, 0], orange),
    ];
    for (kind, pixel, expected) in kinds {
        for size in [[1, 1], [8, 8], [3, 17], [33, 16]] {
            for way in 0..4 {
                let count = usize::from(size[0] * size[1]);
                let file = jpeg(size, kind, &pixel.repeat(count), |it| {
                    it.set_progressive(way & 1 != 0);
                    if way & 2 != 0 {
                        it.set_sampling_factor(SamplingFactor::F_2_2);
                        it.set_restart_interval(2);
                    }
                });
                let picture =
                    open(&file).unwrap_or_else(|e| panic!("{kind:?} {size:?} {way}: {e}"));
                assert_near(picture.bytes(), &expected.repeat(count));
            }
        }
    }
}

#[test]
fn a_jpeg_is_turned_as_its_camera_says_whatever_follows_its_end() {
    // One entry, the orientation, which says to turn it clockwise.
    let exif = b"Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let dark_left = [[0; 8], [255; 8]].as_flattened().repeat(8);
    let mut file = jpeg([16, 8], ColorType::Luma, &dark_left, |it| {
        it.add_app_segment(1, exif.into()).unwrap();
    });
    file.extend(file.clone());
    let picture = open(&file).unwrap();
    assert_eq!((picture.width(), picture.height()), (8, 16));
    let dark_top = [[[0, 0, 0, 255]; 64], [[255; 4]; 64]].concat();
    assert_near(picture.bytes(), dark_top.as_flattened());
}

#[test]
fn a_jpeg_whose_header_lies_or_that_is_cut_off_is_refused() {
    let mut noise = vec![0; 256 * 256];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    for frame in [0xc0, 0xc2] {
        let file = jpeg([256, 256], ColorType::Luma, &noise, |it| {
            it.set_progressive(frame == 0xc2);
        });
        let at = file.windows(2).position(|it| it == [0xff, frame]).unwrap() + 5;
        let lie =
            |side: u16| [&file[..at], &side.to_be_bytes().repeat(2), &file[at + 4..]].concat();
        assert!(open(&lie(256)).is_ok());
        assert_refused(&lie(8), "8x8 pixels, and it holds more");
        if frame == 0xc0 {
            assert_refused(&lie(272), &format!("its {} bytes do not hold", file.len()));
        }
        assert_refused(&lie(16_384), "take at least 524288 bytes, and it holds");
        assert_refused(&lie(65_535), "65535, and the limit is 16384");
        assert_refused(&file[..file.len() / 2], "do not hold them");
    }
}
