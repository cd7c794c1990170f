//! Every message of version 1, as it is on the wire. Boards and PCs of different releases must
//! understand each other, so these bytes never change.

use mugo_link::message::{Notice, Reason, Refusal, Reply, Request};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// Checks that the bytes read as the message that is written beside them, and are sent again as
/// they were.
#[track_caller]
fn assert_means<'a, T>(bytes: &'a [u8], text: &str)
where
    T: Debug + Serialize + Deserialize<'a>,
{
    let (message, rest) = postcard::take_from_bytes::<T>(bytes).expect(text);
    assert_eq!((&*format!("{message:?}"), rest), (text, &[][..]));
    assert_eq!(postcard::to_slice(&message, &mut [0; 64]).unwrap(), bytes);
}

#[test]
#[rustfmt::skip]
fn requests_keep_their_bytes() {
    let is = assert_means::<Request>;
    is(&[0], "Hello");
    is(&[1, 0xac, 2], "Begin { program_bytes: 300 }");
    is(&[2, 0, 4, 2, 8, 9], "Write { area: Program, offset: 4, data: [8, 9] }");
    is(&[3, 1, 200, 4, 5], "Read { area: Slot(200), offset: 4, bytes: 5 }");
    is(&[3, 2, 4, 5], "Read { area: Presets, offset: 4, bytes: 5 }");
    is(&[3, 3, 4, 0x80, 2], "Read { area: Probes, offset: 4, bytes: 256 }");
    is(&[4], "Load");
    is(&[5, 6, 7, 0, 0], "Bind { slot: 6, words: 7, access: Read, image: None }");
    is(&[5, 6, 7, 0, 1, 8, 9, 0], "Bind { slot: 6, words: 7, access: Read, image: Some(Image { width: 8, height: 9, format: Rgba8 }) }");
    is(&[5, 6, 7, 1, 1, 8, 9, 1], "Bind { slot: 6, words: 7, access: Write, image: Some(Image { width: 8, height: 9, format: R32 }) }");
    is(&[5, 6, 7, 2, 1, 8, 9, 2], "Bind { slot: 6, words: 7, access: Tile, image: Some(Image { width: 8, height: 9, format: Rgba32 }) }");
    is(&[6, 1, 2], "Registers { presets: 1, probes: 2 }");
    is(&[7, 0, 1, 2, 3, 1, 4, 0], "Start { launch: Dispatch([1, 2, 3]), fuel: Some(4), slice: None }");
    is(&[7, 1, 1, 2, 3, 0, 1, 4], "Start { launch: Draw { width: 1, height: 2, tile_pixels: 3 }, fuel: None, slice: Some(4) }");
    is(&[8], "Status");
    is(&[9], "Resume");
    is(&[10], "Stack");
    is(&[11], "Log");
    is(&[12, 1, 2, 3, 0], "Offer { hash: Hash(1, 2), bytes: 3, place: Draft }");
    is(&[12, 1, 2, 3, 1], "Offer { hash: Hash(1, 2), bytes: 3, place: Memory }");
    is(&[12, 1, 2, 3, 2], "Offer { hash: Hash(1, 2), bytes: 3, place: Store }");
    is(&[13, 4, 1, 9], "Chunk { offset: 4, data: [9] }");
    is(&[14, 1], "Play { fade_ms: 1 }");
    is(&[15, 1], "Check(TaskId(1))");
    is(&[16, 1], "NextTask(TaskId(1))");
    is(&[17, 1], "Keep(TaskId(1))");
    is(&[18, 3, 1, b'a', 1, 9], r#"Set { task: TaskId(3), name: "a", values: [9] }"#);
    is(&[19, 1], "Stop(TaskId(1))");
    is(&[20, 1, 2], "Remove(Hash(1, 2))");
    is(&[21], "PlayList");
    is(&[22, 1, 9], "Configure([9])");
    is(&[23, 0, 1, 9], "Fetch { item: Recipe(1), offset: 9 }");
    is(&[23, 1, 1, 2, 9], "Fetch { item: Blob(Hash(1, 2)), offset: 9 }");
    is(&[23, 2, 1, 9], "Fetch { item: TaskRecipe(TaskId(1)), offset: 9 }");
    is(&[23, 3, 1, 2, 9], "Fetch { item: TaskSlot(TaskId(1), 2), offset: 9 }");
    is(&[23, 4, 9], "Fetch { item: Playlist, offset: 9 }");
    is(&[23, 5, 9], "Fetch { item: Setup, offset: 9 }");
    is(&[23, 6, 9], "Fetch { item: Crash, offset: 9 }");
    is(&[23, 7, 9], "Fetch { item: Picture, offset: 9 }");
    is(&[24], "Health");
    is(&[25, 1], "Restart { to_boot_loader: true }");
    is(&[26, 1], "Withdraw(TaskId(1))");
}

#[test]
#[rustfmt::skip]
fn replies_keep_their_bytes() {
    let is = assert_means::<Reply>;
    is(&[0, 1, 1, b'a', 1, 9, 2, 3, 4], r#"Hello(Hello { version: 1, board: "a", build_id: [9], features: 2, memory_bytes: 3, free_bytes: 4 })"#);
    is(&[1], "Ok");
    is(&[2, 1, 9], "Data([9])");
    is(&[3, 1, 2, 3, 4], "Loaded(Footprint { plan_bytes: 1, arena_bytes: 2, min_arena_bytes: 3, free_bytes: 4 })");
    is(&[4, 0, 0, 5, 6], "Progress(Progress { state: Running, tile: None, first_region: 5, next_region: 6 })");
    is(&[4, 1, 1, 1, 2, 3, 4, 5, 6], "Progress(Progress { state: Paused, tile: Some(Tile { x: 1, y: 2, width: 3, height: 4 }), first_region: 5, next_region: 6 })");
    is(&[4, 2, 0, 5, 6], "Progress(Progress { state: Done, tile: None, first_region: 5, next_region: 6 })");
    is(&[5, 1, 2], "Stack(Stack { peak_bytes: 1, size_bytes: 2 })");
    is(&[6, 1, 9, 2], "Log { records: [9], dropped: 2 }");
    is(&[7], "Held");
    is(&[8], "Busy");
    is(&[9, 1], "Started(TaskId(1))");
    is(&[11, 1, 2, 1, 9], "Part(Part { version: 1, bytes: 2, data: [9] })");
    is(&[12, 0x80, 0x80, 0x80, 0x80, 0x10, 200, 1, 0, 3, 4, 5, 6], "Health(Health { uptime_micros: 4294967296, failed_boots: 200, safe_mode: true, in_playlist: false, frames: 3, free_bytes: 4, stored_bytes: 5, store_bytes: 6 })");
}

#[test]
fn a_tasks_report_keeps_its_bytes() {
    let states = "Loading Running Waiting Standby Leaving Done Failed".split(' ');
    for (code, state) in (0..).zip(states) {
        let [a, b, c] = [1, 2, 4].map(|bit| code & bit != 0);
        let head = [10, 9, 1, b'a', code, a.into(), b.into(), c.into()];
        let text = format!(
            "Task(Task {{ id: TaskId(9), name: \"a\", state: {state}, is_background: {a}, \
             is_fallback: {b}, plan_in_flash: {c}, priority: 200, runs: 2, late_frames: 3, \
             run_micros: 4, memory_bytes: 5 }})"
        );
        assert_means::<Reply>(&[&head[..], &[200, 2, 3, 4, 5]].concat(), &text);
    }
}

#[test]
fn answers_and_notices_keep_their_bytes() {
    let is = assert_means::<Result<Reply, Refusal>>;
    is(&[0, 1], "Ok(Ok)");
    let refusal = r#"Err(Refusal { reason: Reason(200), text: "a" })"#;
    is(&[1, 200, 1, b'a'], refusal);

    assert_means::<Notice>(&[0], "Booted");
    assert_means::<Notice>(&[1], "Stopped");
    assert_means::<Notice>(&[2, 1, b'a'], r#"Crashed("a")"#);
}

#[test]
fn reasons_keep_their_numbers() {
    let reasons = [
        Reason::NO_SESSION,
        Reason::UNSUPPORTED,
        Reason::BAD_REQUEST,
        Reason::OUT_OF_MEMORY,
        Reason::BAD_PROGRAM,
        Reason::FAULT,
        Reason::INEXACT_ARITHMETIC,
        Reason::NOT_FOUND,
        Reason::STORE_FULL,
        Reason::STORE_FAILED,
        Reason::UPLOAD_LOST,
        Reason::BAD_SETUP,
        Reason::TIME_LIMIT,
        Reason::BROKEN_RULE,
    ];
    for (number, reason) in (0..).zip(reasons) {
        assert_eq!(postcard::from_bytes(&[number]), Ok(reason));
    }
}
