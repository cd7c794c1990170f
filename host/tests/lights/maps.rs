//! Rings, and maps of coordinates in JSON and CSV.

use mugo_host::Error;
use mugo_host::lights::Rig;

use crate::{assert_points, assert_refused, beside, layout, size};

fn map(name: &str, contents: impl AsRef<[u8]>, lines: &str) -> Result<Rig, Error> {
    let lines = format!("type = 'map'\nfile = '{name}'\n{lines}");
    beside(name, contents, &lines)
}

/// Four LEDs in the shape of an L, 2.5 units apart, as every spelling below has them.
#[track_caller]
fn assert_is_the_l(name: &str, contents: impl AsRef<[u8]>) {
    let rig = map(name, contents, "").unwrap();
    let points = [[0.5, 0.5], [0.5, 1.5], [1.5, 1.5], [2.5, 1.5]];
    assert_points(&rig, &points.map(|[x, y]| [x, y, 0.0]));
    assert_eq!(size(&rig), [3, 2]);
}

const L: &str = "[[-1,0],[-1,2.5],[1.5,2.5],[4,2.5]]";

#[test]
fn a_ring_starts_at_the_top_and_runs_clockwise_unless_it_says_otherwise() {
    let [top, right, bottom, left] =
        [[1.5, 0.5], [2.5, 1.5], [1.5, 2.5], [0.5, 1.5]].map(|[x, y]| [x, y, 0.0]);
    for (lines, expected) in [
        ("", [top, right, bottom, left]),
        ("clockwise = false", [top, left, bottom, right]),
        ("start = 90", [right, bottom, left, top]),
        ("rotate = 90", [left, top, right, bottom]),
        ("flip = 'y'", [bottom, right, top, left]),
    ] {
        let rig = layout(&format!("type = 'ring'\nleds = 4\n{lines}")).unwrap();
        assert_points(&rig, &expected);
    }
}

#[test]
fn several_rings_share_a_centre_and_are_evenly_spaced_in_any_order() {
    let rig = layout("type = 'ring'\nleds = [8, 24, 1, 16]").unwrap();
    assert_eq!(size(&rig), [9, 9]);
    let radii = [(8, 4.0 / 3.0), (24, 4.0), (1, 0.0), (16, 8.0 / 3.0)];
    let radii = radii
        .into_iter()
        .flat_map(|(leds, radius)| vec![radius; leds]);
    for (&[x, y, _], radius) in rig.lights().points().unwrap().iter().zip(radii) {
        assert!(((x - 4.5).hypot(y - 4.5) - radius).abs() < 1e-5);
    }
    assert_refused(layout("type = 'ring'\nleds = []"), &["0 LEDs"]);
}

#[test]
fn a_map_of_a_plain_matrix_in_any_unit_gives_that_matrix() {
    for (pitch, origin) in [(1.0, 0.0), (0.0667, -0.5), (12.7, 1e6)] {
        let cells = (0..8).flat_map(|y| (0..16).map(move |x| [x as f32, y as f32]));
        let places = cells
            .clone()
            .map(|it| it.map(|n| origin + pitch * f64::from(n)));
        let rig = map("a.json", format!("{:?}", Vec::from_iter(places)), "").unwrap();
        assert_eq!(size(&rig), [16, 8]);
        let centres = cells.map(|[x, y]| [x + 0.5, y + 0.5, 0.0]);
        assert_points(&rig, &Vec::from_iter(centres));
    }
}

#[test]
fn a_map_keeps_its_shape_in_a_given_size_unless_it_is_to_fill_it() {
    for (lines, picture, first, last) in [
        ("width = 9", [9, 5], [0.5, 0.5], [8.5, 4.5]),
        ("height = 3", [5, 3], [0.5, 0.5], [4.5, 2.5]),
        ("width = 9\nheight = 9", [9, 9], [0.5, 2.5], [8.5, 6.5]),
        (
            "width = 9\nheight = 9\nfit = 'fill'",
            [9, 9],
            [0.5, 0.5],
            [8.5, 8.5],
        ),
        ("axes = ['x', '-y', 'z']", [3, 2], [0.5, 1.5], [2.5, 0.5]),
        ("axes = ['y', 'x', 'z']", [2, 3], [0.5, 0.5], [1.5, 2.5]),
    ] {
        let rig = map("a.json", L, lines).unwrap();
        let points = rig.lights().points().unwrap();
        let ends = [0, 3].map(|led| [points[led][0], points[led][1]]);
        assert_eq!((size(&rig), ends), (picture, [first, last]), "{lines}");
    }
    assert_refused(map("a.json", L, "axes = ['x', 'x', 'z']"), &["each of"]);
}

#[test]
fn depth_runs_through_the_centres_of_its_layers() {
    let expected = [
        [0.5, 0.5, 0.25],
        [1.5, 0.5, 0.25],
        [1.5, 1.5, 0.25],
        [1.5, 1.5, 0.75],
    ];
    for (name, text) in [
        ("a.json", "[[0,0,5],[2,0,5],[2,2,5],[2,2,7]]"),
        ("a.csv", "0,0,5\n2,0,5\n2,2,5\n2,2,7"),
        ("a.csv", "1,0,0,5\n2,2,0,5\n3,2,2,5\n4,2,2,7"),
        ("a.csv", "z,y,x\n5,0,0\n5,0,2\n5,2,2\n7,2,2"),
    ] {
        assert_points(&map(name, text, "").unwrap(), &expected);
    }
}

#[test]
fn leds_in_a_line_on_one_spot_or_far_apart_still_have_a_small_picture_around_them() {
    for json in [
        "[[3,4]]",
        "[[3,4],[3,4]]",
        "[[0],[1],[2]]",
        "[[0,0,0],[0,0,1]]",
        "[[0,0],[1e-300,0],[0,1e-300]]",
        "[[0,0],[5e-324,0],[0,5e-324]]",
        "[[0,0],[1,0],[2,0],[1e15,-1e15]]",
        "[[0,0],[1,0],[2,0],[1e15,0]]",
    ] {
        for lines in ["", "fit = 'fill'", "width = 1", "width = 7\nheight = 1"] {
            let rig = map("a.json", json, lines).unwrap();
            let [width, height] = size(&rig).map(f32::from);
            assert!(width.max(height) <= 1024.0, "{json} {lines}");
            for [x, y, z] in rig.lights().points().unwrap() {
                let is_inside = (0.0..width).contains(x) && (0.0..height).contains(y);
                assert!(is_inside && (0.0..1.0).contains(z), "{json} {lines}");
            }
        }
    }
}

#[test]
fn json_reads_the_same_as_pixelblaze_and_other_tools_write_it() {
    for text in [
        L,
        "// the arm\n[\n  [-1, 0], [-1, 2.5], /* corner */\n  [1.5, 2.5], [4, 2.5],\n];\n",
        "\u{feff}[[-1,0,9],[-1,25e-1,9],[1.5,2.5,9],[4.0,2.5,9]]\r\n",
        r#"[["-1","0"],["-1","2.5"],["1.5","2.5"],["4","2.5"]]"#,
        r#"[{"x":-1,"y":0},{"y":2.5,"x":-1},{"X":1.5,"Y":2.5},{x:4,y:2.5,name:"tip"}]"#,
        &format!(r#"{{"name": "arm", "map": {L}}}"#),
    ] {
        assert_is_the_l("a.json", text);
        assert_is_the_l("a.txt", text);
    }
}

#[test]
fn json_that_is_no_map_is_refused_at_its_place() {
    for (text, place, cause) in [
        ("", ":1:1:", "empty"),
        ("[]", ":1:1:", "empty"),
        ("{}", ":1:1:", "not a map"),
        ("[[0,0],\n[1,0", ":2:", "not JSON"),
        ("[[0,0] [1,0]]", ":1:", "not JSON"),
        (
            "[[0,0],\n[1,0,0]]",
            ":2:1:",
            "has 3 coordinates, and the first has 2",
        ),
        ("[[0,0],[1,null]]", ":1:11:", "not a coordinate"),
        ("[[0,1e999]]", ":1:5:", "not a coordinate"),
        ("[[0,0,0,0]]", ":1:2:", "not a point"),
        (
            "// ring\nfunction (pixelCount) { return [] }",
            ":2:1:",
            "run it once",
        ),
        (&"[".repeat(100_000), ":1:", "not JSON"),
        (&format!("{:?}", [[0, 0]; 16_385]), ":1:1:", "16385 LEDs"),
    ] {
        assert_refused(map("a.json", text, ""), &[cause, "a.json", place]);
    }
}

#[test]
fn csv_reads_the_same_as_spreadsheets_and_scripts_write_it() {
    for text in [
        "-1,0\n-1,2.5\n1.5,2.5\n4,2.5",
        "```csv\n4\n-1,0\n-1,2.5\n1.5,2.5\n4,2.5\n```",
        "\u{feff}x,y\r\n-1,0\r\n-1,2.5\r\n1.5,2.5\r\n4,2.5\r\n,\r\n",
        "X;Y\r-1;0\r-1;2,5\r1,5;2,5\r4;2,5",
        "sep=;\n\"x\";\"y\"\n\u{2212}1;0\n\u{2212}1;2,50\n1,50;2,50\n4;2,50",
        "x,y\n-1,0\n-1,\"2,5\"\n\"1,5\",\"2,5\"\n4,\"2,5\"",
        "x\ty\n-1,000.0\t0\n-1,000.0\t2,500\n1,500\t2,500\n4,000\t2,500",
        "# x y\n-1.0e+00  0\n -1   2.5\n\n# the foot\n1.5 2.5\n4 2.5\n",
        "The 12\" arm, 2 May\n\n,Y (mm),X (mm),note\n,0,-1,\"a, b\"\n,2.5,-1\n,2.5,1.5\n,2.5,4",
        "LED,pos_x,pos_y\n4,4,2.5\n1,-1,0\n3,1.5,2.5\n2,-1,2.5",
        "index, x, y\n0, -1, 0\n1, -1, 2.5\n#2, 9, 9\n2, 1.5, 2.5\n3, 4, 2.5",
        ",x,y\n0,-1,0\n1,-1,2.5\n,x,y\n2,1.5,2.5\n3,4,2.5",
    ] {
        assert_is_the_l("a.csv", text);
    }
    let unicode = "\u{feff}x\ty\r\n-1\t0\r\n-1\t2.5\r\n1.5\t2.5\r\n4\t2.5\r\n";
    let bytes = unicode.encode_utf16().flat_map(u16::to_le_bytes);
    assert_is_the_l("a.txt", Vec::from_iter(bytes));
}

#[test]
fn csv_that_could_be_misread_is_refused_at_its_row() {
    for (text, place, cause) in [
        ("", ":1:", "no row"),
        ("PK\x03\x04\0\0", ":1:", "saved as CSV"),
        ("x,y\n", ":1:", "0 LEDs"),
        ("x,y\n0,0\n1,\n2,0", ":3:", "nothing in column 2"),
        ("x,y\n0,0\n1,NaN", ":3:", "`NaN` is not a number"),
        ("0,O\n1,0\n2,0", ":1:", "`O` is not a number"),
        ("O,0\n1,0\n2,0", ":1:", "`O` is not a number"),
        (",5\n1,0\n2,0", ":1:", "one number"),
        ("Tree\n0.5,\n1,0\n2,0", ":2:", "one number"),
        (
            &"1,2\n".repeat(65_537),
            ":1:",
            "65537 rows, and the limit is 65536",
        ),
        ("x,y\n0,0\n1,0\nTotal,0", ":4:", "`Total`"),
        ("x,y\n0,0\n#DIV/0!,0\n2,0", ":3:", "`#DIV/0!` is not"),
        (",0,0\n5,1,0", ":2:", "more columns"),
        ("index,x\n0,5\n1,7", ":1:", "lacks x or y"),
        ("0,0\n1,5,0", ":2:", "more columns"),
        ("x,y\n0,0\n1,5,0", ":3:", "more columns"),
        ("0,5,5\n1,6,5\n2,7,5", ":1:", "x or the LED's number"),
        ("x\ty\n1,500\t0\n2,500\t0", ":2:", "decimals or thousands"),
        ("led,x,y\n0,0,0\n2,1,0", ":3:", "LED 2, where LED 1 is next"),
        ("5,6,7,8\n5,6,7,8", ":1:", "which columns"),
    ] {
        assert_refused(map("a.csv", text, ""), &[cause, "a.csv", place]);
    }
}
