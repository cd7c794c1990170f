//! What an engine may do in one step, though it is several operations: a pair of which one reads
//! the other, and the words of a load or a store. Also what it may leave out: a limit that changes
//! nothing, an `if` that no lane enters, a start value. [`forms`](crate::forms) has the operations alone.
//!
//! Waves run with all their lanes, and again with one in three turned off.

use crate::generate::values::EDGES;
use crate::{Case, Launch, Memory, write};
use std::fmt::Write;

/// As many as the smallest board has room for.
const IN_A_PROGRAM: usize = 12;

/// All the programs.
pub fn cases() -> Vec<Case> {
    let pairs = pairs();
    let pairs = pairs.chunks(IN_A_PROGRAM).map(of_pairs);
    let others = transfers().chain(ids()).chain(short_cuts());
    pairs.chain(others).collect()
}

/// Lines that leave a result in `T0.x`, from `R1.xyz`, `S0` and literals.
fn pairs() -> Vec<String> {
    const FACTORS: [&str; 4] = ["R1.z", "R1.y", "S0", "0xc0490fdb"];
    const SHIFTS: [&str; 4] = ["0", "13", "31", "44"];
    const FIELDS: [&str; 7] = ["0, 8", "8, 8", "16, 8", "24, 8", "4, 8", "28, 9", "32, 0"];
    let mut all = Vec::new();
    let mut add = |outers: &[&str], inner: &str, x: &str, others: &[&str]| {
        for (outer, other) in outers
            .iter()
            .flat_map(|it| others.iter().map(move |b| (it, b)))
        {
            // The first input as a row, and as the result just before.
            for (feed, first) in [("", "R1.x"), ("XOR_INT T2.x, R1.x, S1\n", "T2.x")] {
                let x = if x.is_empty() { first } else { x };
                let inner = format!("{feed}{inner} T1.x, {x}, {other}");
                all.push(format!("{inner}\n{outer} T0.x, {first}, T1.x"));
                all.push(format!("{inner}\n{outer} T0.x, T1.x, {first}"));
            }
        }
    };
    for x in ["R1.y", ""] {
        add(&["ADD", "SUB"], "MUL_e", x, &FACTORS);
        add(&["ADD_INT"], "MULLO_INT", x, &FACTORS);
        add(&["ADD_Q16"], "MUL_Q16", x, &FACTORS);
        add(&["ADD_INT"], "LSHL", x, &SHIFTS);
        add(&["XOR_INT"], "LSHR", x, &SHIFTS);
        add(&["ADD_INT"], "BFE_UINT", x, &FIELDS);
    }
    let comparisons = "E_DX10 NE_DX10 GT_DX10 GE_DX10 E_INT NE_INT GT_INT GE_INT GT_UINT GE_UINT";
    let choices = ["R1.z, R1.x", "R1.x, S0", "7, R1.y", "S0, 0x12345678"];
    for (n, comparison) in comparisons.split(' ').enumerate() {
        for (m, operands) in ["R1.x, R1.y", "R1.x, S0", "1.5, R1.x"].iter().enumerate() {
            let choices = choices[(n + m) % choices.len()];
            all.push(format!(
                "SET{comparison} T1.x, {operands}\nCNDE_INT T0.x, T1.x, {choices}"
            ));
        }
    }
    // Most waves of edge values have a lane that takes all of them off the quick path.
    const QUARTERS: &str = "I_TO_F T2.x, global_id.x\nMULADD_e T2.x, T2.x, 0.25, -12.0";
    for op in ["FLOOR", "CEIL", "TRUNC", "RNDNE", "FRACT"] {
        all.push(format!("{QUARTERS}\n{op} T0.x, T2.x"));
    }
    for (conversion, limit, value) in [
        ("F_TO_I", "MIN_INT", "0x7fffff80"),
        ("F_TO_I", "MIN_INT", "5"),
        ("F_TO_I", "MAX_INT", "0x7fffff80"),
        ("F_TO_U", "MIN_UINT", "0xffffff00"),
        ("F_TO_U", "MIN_UINT", "5"),
        ("F_TO_U", "MAX_UINT", "0xffffff00"),
    ] {
        for x in ["R1.x", "T2.x"] {
            let convert = format!("{QUARTERS}\n{conversion} T1.x, {x}");
            all.push(format!("{convert}\n{limit} T0.x, T1.x, {value}"));
        }
    }
    all
}

/// Each id, in groups whose sides end before, at and after the end of a wave.
fn ids() -> impl Iterator<Item = Case> {
    let groups = ["16", "64", "2, 8", "8, 8", "4, 2, 4", "1, 1, 32", "32, 2"];
    groups.into_iter().map(|group| {
        let ids = ["local", "global"].map(|id| ["x", "y", "z"].map(|it| format!("{id}_id.{it}")));
        // Small counts would all but cancel in `hash`.
        let mix = |id| format!("MULLO_INT R3.x, R3.x, 0x2c9277b5\nADD_INT R3.x, R3.x, {id}\n");
        let body: String = ids.iter().flatten().map(mix).collect();
        let listing = format!(
            ".group {group}\n.live_in none\n.live_out none\n.buffer signatures
            LOAD R3.x, signatures[lane_id]
            {body}
            STORE signatures[lane_id], R3.x"
        );
        let mut case = Case::new(write::assemble(&listing), Launch::Groups([2, 2, 2]));
        case.memories[0] = Memory::write(vec![0; 16]);
        case
    })
}

/// Programs in which a wave would see what the one before it has left, if too little were set afresh.
fn short_cuts() -> impl Iterator<Item = Case> {
    let count_to = |head: &str, tail: &str| {
        format!(
            "MOV R0.x, 0\nloop\n{head}\nADD_INT R0.x, R0.x, 1
            PREDGE_UINT ____, lane_id, R0.x UPDATE_EXEC_MASK\nBREAK_UNLESS\n{tail}\nendloop"
        )
    };
    let scalar = |number: u8| format!("ADD_INT S{number}, S{number}, 1\nMOV R1.x, S{number}");
    let starts = [
        scalar(0),
        scalar(31),
        scalar(40),
        format!("MOV S0, 7\n{}", scalar(0)),
        format!("MOV S31, 7\n{}", scalar(32)),
        format!("if uint group_id.x == 0\nMOV S0, 7\nendif\n{}", scalar(0)),
        count_to("MOV R1.x, R0.x", ""),
        count_to("", "MOV R1.x, R0.x"),
        format!("MOV R1.x, 1\n{}", {
            let rare = "if uint global_id.x == 21\nMOV R1.x, R0.x\nBREAK\nendif";
            count_to(rare, "ADD_INT R1.x, R1.x, 3")
        }),
    ];
    // The last line leaves something in lanes that the next wave may not write.
    let body = format!("{}ADD_INT R1.x, R3.x, 1", hash("R1.x"));
    starts.map(|start| case("", &start, &body, 3)).into_iter()
}

/// Mixes a value into the lane's signature, `R3.x`.
fn hash(value: &str) -> String {
    format!("ADD_INT R3.x, R3.x, {value}\nBIT_ALIGN_INT R3.x, R3.x, R3.x, 1\n")
}

/// Runs a body in each of so many waves. Each lane adds to the signature that the last wave left.
fn case(declarations: &str, start: &str, body: &str, waves: u32) -> Case {
    let listing = format!(
        ".group 16\n.live_in none\n.live_out none\n.buffer signatures\n{declarations}
        LOAD R3.x, signatures[lane_id]
        {start}
        REM_UINT T0.x, global_id.x, 3
        MIN_UINT T0.x, T0.x, 1
        if uint T0.x >= group_id.y
            {body}
        endif
        STORE signatures[lane_id], R3.x"
    );
    let mut case = Case::new(write::assemble(&listing), Launch::Groups([waves, 2, 1]));
    case.memories[0] = Memory::write(vec![0; 16]);
    case
}

fn of_pairs(pairs: &[String]) -> Case {
    let (table, side) = (
        EDGES.map(|bits| format!("{bits:#x}")).join(", "),
        EDGES.len(),
    );
    let mut start = String::new();
    for (channel, step) in [("x", 0), ("y", 5), ("z", 11)] {
        let index = format!("MULADD_UINT24 T0.x, group_id.x, {step}, global_id.x");
        _ = writeln!(
            start,
            "{index}\nREM_UINT R0.x, T0.x, {side}\nLOAD R1.{channel}, table[R0.x]"
        );
    }
    // `S1` stays 0, which the loader cannot know.
    start += "WAVE_FIRST S0, R1.z";
    let body: String = pairs
        .iter()
        .map(|pair| format!("{pair}\n{}", hash("T0.x")))
        .collect();
    case(&format!(".table {table}"), &start, &body, 12)
}

/// Each wave has other lanes before the start of the memory, across its end and beyond that.
fn transfers() -> impl Iterator<Item = Case> {
    const WORDS: u32 = 41;
    let addresses = [
        (0, 0),
        (4, 0),
        (4, 9),
        (8, 4),
        (12, 0),
        (16, 32),
        (20, 0),
        (6, 0),
    ];
    let each = move |space| addresses.map(|address| (space, address));
    let all = ["data", "frozen", "lds", "scratch"]
        .into_iter()
        .flat_map(each);
    all.map(|(space, (stride, offset))| {
        let mut body = String::new();
        for count in 1..=4 {
            let channels = &"xyzw"[..count];
            let address = format!("{space}[R0.x]");
            let flags = format!("STRIDE({stride}) OFFSET({offset})");
            for (n, channel) in channels.chars().enumerate() {
                _ = writeln!(
                    body,
                    "MULADD_UINT24 R1.{channel}, global_id.x, {}, R3.x",
                    n + 1
                );
            }
            _ = writeln!(body, "STORE {address}, R1.{channels} {flags}");
            _ = writeln!(body, "LOAD R2.{channels}, {address} {flags}");
            body.extend(
                channels
                    .chars()
                    .map(|channel| hash(&format!("R2.{channel}"))),
            );
        }
        let declarations = format!(
            ".buffer data\n.buffer frozen\n.lds {}\n.scratch 20",
            4 * WORDS
        );
        let start = "MULADD_INT24 T0.x, group_id.x, 3, lane_id\nSUB_INT R0.x, T0.x, 4";
        let mut case = case(&declarations, start, &body, 14);
        case.memories[1] = Memory::write((0..WORDS).collect());
        case.memories[2] = Memory::read((100..100 + WORDS).collect());
        case
    })
}
