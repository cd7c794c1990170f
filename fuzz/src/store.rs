//! Whatever the flash holds, the store mounts without a write, and from then on is a map: a change
//! is made whole or not at all, touches no other key, and is there after a restart.
//!
//! The input is the flash's size, what is forged in it, and then changes and power cuts. Forged
//! seals and records get their checksums here.

use crate::Target;
use crate::input::{Input, chunk, words};
use mugo_store::sim::SimFlash;
use mugo_store::{Error, Key, Room, Store};
use std::collections::BTreeMap;

/// The target.
pub const TARGET: Target = Target {
    name: "store",
    check,
    seeds,
};

const BLOCK_BYTES: usize = 256;
const MAX_BLOCKS: u8 = 16;
/// More than the flash has room for.
const MAX_RECORDS: usize = 128;
const MAGIC: u32 = u32::from_le_bytes(*b"muST");

type Flash = SimFlash<BLOCK_BYTES>;
type Map = BTreeMap<Key, Vec<u8>>;

fn check(input: &[u8]) -> bool {
    let input = &mut Input(input);
    let blocks = usize::from(2 + input.u8() % (MAX_BLOCKS - 1));
    let index = &mut vec![0; input.pick(&[MAX_RECORDS, 4, 1, 0])];
    let forged = forge(blocks, &mut Input(input.chunk()));
    let is_blank = forged.iter().all(|&word| word == u32::MAX);
    let mut flash = Flash::from_words(forged);
    let (mut map, mut has_changed) = (after_restart(&flash), false);
    while !input.is_empty() {
        flash.restore_power();
        let (operations, shows_all) = (flash.operations(), is_blank || index.len() == MAX_RECORDS);
        let mut store = Store::mount(&mut flash, index);
        assert_eq!(store.flash().operations(), operations, "a mount writes");

        while !input.is_empty() && !store.flash().is_off() {
            let shown = contents(&store);
            assert!(shown.iter().all(|(key, it)| map.get(key) == Some(it)));
            assert!(shown == map || !shows_all, "a record is missing");

            let mut changed = map.clone();
            let outcome = match input.u8() % 8 {
                RESTART => break,
                CUT => {
                    let (operations, seed) = (input.u8(), input.u8());
                    (store.flash()).cut_power_after(operations.into(), seed.into());
                    continue;
                }
                change => apply(change, input, &mut store, &mut changed),
            };
            let found = after_restart(store.flash());
            match outcome {
                Ok(()) => assert_eq!(found, changed),
                Err(_) if store.flash().is_off() => assert!(found == map || found == changed),
                Err(error) => {
                    assert_eq!(found, map, "after {error}");
                    let is_full =
                        matches!(error, Error::Full { .. } | Error::TooManyRecords { .. });
                    assert!(is_full || !is_blank, "sound flash gives: {error}");
                }
            }
            has_changed |= found != map;
            map = found;
        }
    }
    has_changed
}

const RESTART: u8 = 0;
const CUT: u8 = 1;
const REMOVE: u8 = 2;
const ABANDON: u8 = 3;
const PUT: u8 = 4;

fn key(input: &mut Input) -> Key {
    let bits = input.u8();
    Key {
        kind: [0, 0xff][usize::from(bits & 1)],
        id: [0, 1, 1 << 32, u64::MAX][usize::from(bits >> 1 & 3)],
    }
}

/// Makes a change to the store, and to a map as if it succeeds.
fn apply(
    change: u8,
    input: &mut Input,
    store: &mut Store<&mut Flash>,
    map: &mut Map,
) -> Result<(), Error> {
    let key = key(input);
    if change == REMOVE {
        let is_shown = store.get(key).is_some();
        if is_shown {
            map.remove(&key);
        }
        return store.remove(key).map(|was| assert_eq!(was, is_shown));
    }
    let (repeats, piece) = (input.pick(&[1, 4, 30]), input.pick(&[1000, 1, 7, 64]));
    let len = input.u8() % 64;
    let data = input.take(len.into()).repeat(repeats);
    let steps = match change {
        ABANDON => input.u8() % 8,
        _ => u8::MAX,
    };
    if change != ABANDON {
        map.insert(key, data.clone());
    }
    for _ in 0..steps {
        if store.make_room(key, data.len() as u32)? == Room::Ready {
            store.begin(key, data.len() as u32)?;
            data.chunks(piece).try_for_each(|it| store.write(it))?;
            return match change {
                ABANDON => Ok(()),
                _ => store.commit(),
            };
        }
    }
    assert_eq!(change, ABANDON, "making room does not end");
    Ok(())
}

fn contents(store: &Store<impl mugo_store::Flash>) -> Map {
    let keys = store.records().map(|record| record.key());
    let entry = |key| (key, store.get(key).expect("a record").bytes().to_vec());
    keys.map(entry).collect()
}

fn after_restart(flash: &Flash) -> Map {
    contents(&Store::mount(flash.clone(), &mut [0; MAX_RECORDS]))
}

const SEAL: u8 = 0;
const RECORD: u8 = 1;
const NOISE: u8 = 2;

/// A flash with seals, records and noise in it, laid out as the manual says, but anywhere.
fn forge(blocks: usize, input: &mut Input) -> Vec<u32> {
    let mut flash = vec![u32::MAX; blocks * BLOCK_BYTES / 4];
    let bank_words = blocks / 2 * BLOCK_BYTES / 4;
    let (mut at, mut generation) = (0, 1);
    while !input.is_empty() {
        let piece = match input.u8() % 4 {
            SEAL => {
                at = input.pick(&[0, 5, bank_words, bank_words + 5]);
                generation = input.pick(&[1, 2, 3, 0, u32::MAX]);
                let version = input.pick(&[1, 1, 0, 2]);
                let size = input.pick(&[bank_words as u32, 64]);
                let seal = [MAGIC, version, generation, size];
                [&seal[..], &[checksum(&seal)]].concat()
            }
            RECORD => {
                let (key, bytes, state) = (key(input), input.u16() % 2048, input.u8());
                let first = u32::from(bytes) << 8 | u32::from(key.kind);
                let label = [first, key.id as u32, (key.id >> 32) as u32];
                let check = checksum(&[&label[..], &[generation, at as u32]].concat());
                let body = vec![input.pick(&[0, u32::MAX]); bytes.div_ceil(4).into()];
                let commit = checksum(&[&label[..], &body].concat());
                let commit = if state & 1 == 0 { commit } else { u32::MAX };
                let removal = if state & 2 == 0 { u32::MAX } else { 0 };
                [&label[..], &[check, commit, removal], &body].concat()
            }
            NOISE => words(input.chunk()),
            _ => {
                at = usize::from(input.u16()) % flash.len();
                continue;
            }
        };
        for (place, &word) in flash.iter_mut().skip(at).zip(&piece) {
            *place = word;
        }
        at += piece.len();
    }
    flash
}

fn checksum(words: &[u32]) -> u32 {
    let sum = words.iter().fold(MAGIC, |sum, word| {
        let product = (sum ^ word).wrapping_mul(0x9e37_79b1);
        product ^ product >> 15
    });
    sum.min(0xffff_fffe)
}

fn seeds() -> Vec<Vec<u8>> {
    let put = |key| [&[PUT, key, 1, 2, 12][..], b"twelve bytes"].concat();
    let cut = vec![REMOVE, 1, CUT, 3, 0];
    let changes = [put(0), put(1), put(2), cut, put(0), put(3).repeat(9)].concat();
    let sealed = [SEAL, 1, 0, 0, 0, RECORD, 1, 9, 0, 0, 0];
    let noise = [&[NOISE][..], &chunk(&[0x55; 300])].concat();
    let seed = |forged: &[u8]| [&[2, 0][..], &chunk(forged), &changes].concat();
    vec![seed(&[]), seed(&sealed), seed(&noise)]
}
