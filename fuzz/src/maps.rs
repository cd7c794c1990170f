//! A set-up file and its map are refused with a message, or give a set-up that comes back from a
//! board unchanged, has every LED inside its picture, and keeps to its current limit.
//!
//! The input is the set-up file, a form feed, and the map. Or it is a zero, and a set-up and its
//! tables as a board stores them.

use crate::Target;
use crate::input::{Input, chunk, words};
use mugo_host::lights::{Rig, Setup};
use mugo_link::Hash;
use std::fs;

/// The target.
pub const TARGET: Target = Target {
    name: "maps",
    check,
    seeds,
};

const FORM_FEED: u8 = 0x0c;

fn check(input: &[u8]) -> bool {
    let rig = match input {
        [0, stored @ ..] => from_board(Input(stored)),
        _ => from_files(input).inspect(assert_leds_are_in_the_picture),
    };
    let Some(rig) = rig else {
        return false;
    };
    let again = Rig::from_board(&rig.setup_bytes(), rig.tables()).expect("a board takes it");
    // As text, since a stored range may hold a NaN.
    let [before, after] = [&rig, &again].map(|it| format!("{:?}", it.setup()));
    assert_eq!((before, rig.tables()), (after, again.tables()));
    if !rig.setup().is_display() {
        assert_keeps_to_its_limit(&rig, input.len() as u32);
    }
    true
}

fn from_files(input: &[u8]) -> Option<Rig> {
    let mut parts = input.splitn(2, |&byte| byte == FORM_FEED);
    let (toml, map) = (parts.next()?, parts.next().unwrap_or_default());
    // With these it could name a file outside its folder.
    if toml.iter().any(|byte| b"/\\:".contains(byte)) {
        return None;
    }
    let folder = tempfile::tempdir().expect("a temporary folder");
    for name in ["map.csv", "map.json"] {
        if toml.windows(name.len()).any(|it| it == name.as_bytes()) {
            fs::write(folder.path().join(name), map).expect("the map can be written");
        }
    }
    let path = folder.path().join("setup.toml");
    Rig::from_toml(&path, &String::from_utf8_lossy(toml))
        .inspect_err(|error| assert!(!error.to_string().is_empty()))
        .inspect_err(|error| {
            if let mugo_host::Error::Source(place) = error {
                assert!(place.line() >= 1 && !place.render(false).is_empty());
            }
        })
        .ok()
}

fn from_board(mut input: Input) -> Option<Rig> {
    let mut setup = Setup::decode(input.chunk()).ok()?;
    let tables = words(input.0);
    setup.tables = (!tables.is_empty()).then(|| Hash::of(bytemuck::cast_slice(&tables)).into());
    Rig::from_board(setup.encode(&mut [0; _]), &tables).ok()
}

fn assert_leds_are_in_the_picture(rig: &Rig) {
    let (setup, lights) = (rig.setup(), rig.lights());
    let limits = [setup.width.into(), setup.height.into(), 1.0];
    for point in lights.points().unwrap_or_default() {
        let is_inside = |axis: usize| (0.0..limits[axis]).contains(&point[axis]);
        assert!((0..3).all(is_inside), "{point:?} in {limits:?}");
    }
    let is_placed = |pixel| pixel < lights.pixels() || pixel == usize::MAX;
    assert!(lights.chain().all(is_placed));
    assert_eq!(lights.chain().count(), usize::from(setup.leds));
}

fn assert_keeps_to_its_limit(rig: &Rig, refresh: u32) {
    let (leds, power) = (rig.setup().leds, rig.setup().power);
    // No LED shows a later pixel than a table can name.
    let white = vec![u32::MAX; rig.lights().pixels().min(u16::MAX.into())];
    let steps: u64 = rig.wire(&white, refresh).into_iter().map(u64::from).sum();
    let idle_ua = u64::from(leds) * u64::from(power.idle_ua);
    let drawn_ua = idle_ua + steps * u64::from(power.channel_ua) / 255;
    let limit_ua = power.limit_ma.map_or(u64::MAX, |it| 1000 * u64::from(it));
    assert!(drawn_ua <= limit_ua, "{drawn_ua} uA with {power:?}");
}

/// A layout's keys, and the file that they name.
const MAPS: [(&str, &str); 8] = [
    ("type = 'map'\nfile = 'map.csv'", "0,0\n1,0\n1,1.5\n"),
    (
        "type = 'map'\nfile = 'map.csv'\naxes = ['x', '-z', 'y']\nfit = 'fill'\nwidth = 9",
        "A title\nindex;x;y;z;note\n1;0,5;2;3;\"a;b\"\n0;1e2;-2;0;c # the first\n",
    ),
    ("type = 'map'\nfile = 'map.csv'\nrotate = 90", "1\t2 \n3\t4"),
    (
        "type = 'map'\nfile = 'map.json'\nheight = 4",
        "[[0, 0, 1], /* two */ [1, 0.5, -2],]",
    ),
    (
        "type = 'map'\nfile = 'map.json'\nflip = 'x'",
        r#"[{"x": 1, "y": 2}, {"x": 3, "y": 2, "z": 1}]"#,
    ),
    (
        "type = 'map'\nfile = 'map.json'\nleds = 5",
        r#"{"width": 2, "height": 2, "map": [2, -1, 0, 1]}"#,
    ),
    (
        "type = 'matrix'\nwidth = 2\nheight = 2\ngaps = 'map.json'",
        "[1, 0, -1, 1]",
    ),
    (
        "type = 'matrix'\nwidth = 3\nheight = 2\npanels = [2, 1]\nmissing = [[0, 1]]\ndark = [[1, 1]]",
        "",
    ),
];

fn seeds() -> Vec<Vec<u8>> {
    let with_map = |(layout, map)| {
        format!("output = {{ type = 'ws2812', pin = 2 }}\n[layout]\n{layout}\n\x0c{map}").into()
    };
    let mut seeds: Vec<Vec<u8>> = MAPS.map(with_map).into();
    for path in crate::files(&crate::repository().join("setups")) {
        if path.extension().is_some_and(|it| it == "toml") {
            let text = String::from_utf8(crate::read(&path)).expect("TOML is UTF-8");
            let lines = text.lines().filter_map(|line| line.split('#').next());
            seeds.push(Vec::from_iter(lines).join("\n").into());

            let rig = Rig::from_file(&path).expect("an example is valid");
            let tables = bytemuck::cast_slice(rig.tables());
            seeds.push([&[0], &chunk(&rig.setup_bytes())[..], tables].concat());
        }
    }
    seeds
}
