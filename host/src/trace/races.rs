//! Finds two threads that touch one address with nothing to order them.
//!
//! Lanes and waves run in a fixed order here, so a race always ends the same way. On a GPU it need
//! not, and it changes with `--lanes`.

use super::{Check, Finding, MOST_FINDINGS, values};
use crate::observed::Mapped;
use mugo_compiler::Location;
use mugo_compiler::internal::Subject;
use mugo_isa::{Access, BindingKind, Kind, Op, Space, Stage, limits};
use mugo_model::{Position, Reach, Transfer, Wave, survey};
use std::collections::{HashMap, HashSet};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Way {
    Read,
    Write,
    AtomicRead,
    AtomicWrite,
}

impl Way {
    const ALL: [Self; 4] = [Self::Read, Self::Write, Self::AtomicRead, Self::AtomicWrite];

    fn conflicts_with(self, other: Self) -> bool {
        let writes = |way| matches!(way, Self::Write | Self::AtomicWrite);
        let is_plain = |way| matches!(way, Self::Read | Self::Write);
        (writes(self) || writes(other)) && (is_plain(self) || is_plain(other))
    }

    fn verb(self) -> &'static str {
        ["reads", "writes", "atomically reads", "atomically changes"][self as usize]
    }
}

/// One thread's access. Two are kept for each word that is touched, so it is small.
#[derive(Clone, Copy)]
struct Touch {
    thread: [u32; 3],
    wave: u32,
    /// How many barriers there have been for groups, and for this wave.
    barriers: [u32; 2],
    /// Its [`Position`].
    at: [u32; 2],
}

const _: () = assert!(size_of::<Touch>() == 32);

impl Touch {
    fn position(&self) -> Position {
        let [instruction, operation] = self.at.map(|it| it as usize);
        Position {
            instruction,
            operation,
        }
    }

    /// For groups with these sides.
    fn shares_group(&self, other: &Self, sides: [u32; 3]) -> bool {
        (0..3).all(|n| self.thread[n] / sides[n] == other.thread[n] / sides[n])
    }

    fn is_before(&self, later: &Self, sides: [u32; 3]) -> bool {
        let [of_group, of_wave] = [0, 1].map(|n| self.barriers[n] < later.barriers[n]);
        self.thread == later.thread
            || self.shares_group(later, sides) && (of_group || self.wave == later.wave && of_wave)
    }
}

/// Of the touches of a byte in one way: the oldest that is not ordered before the last, and the last.
/// Whatever races with any earlier touch races with one of these two.
type Touches = HashMap<(Space, u32, Way), [Touch; 2]>;

pub(super) struct Races<'a> {
    mapped: &'a Mapped,
    /// The bytes of the smallest access that the program has.
    unit: i64,
    /// The sides of a group. A pixel is a group of its own.
    group: [u32; 3],
    lds: Touches,
    others: Touches,
    barriers: u32,
    wave_barriers: HashMap<u32, u32>,
    /// The lanes whose next access is atomic in the source, though a plain one here.
    is_atomic: [bool; limits::MAX_LANES as usize],
    pairs: HashSet<[Option<&'a Location>; 2]>,
    pub findings: Vec<Finding>,
}

impl<'a> Races<'a> {
    pub fn new(mapped: &'a Mapped) -> Self {
        let unit = |access: &Access| match access.op {
            Op::LoadU8 | Op::LoadI8 | Op::Store8 => 1,
            Op::LoadU16 | Op::LoadI16 | Op::Store16 => 2,
            _ => 4,
        };
        Self {
            mapped,
            unit: survey::accesses(&mapped.program)
                .map(unit)
                .min()
                .unwrap_or(4),
            group: match mapped.program.header.stage {
                Stage::Pixel => [1; 3],
                _ => mapped.program.header.group.map(u32::from),
            },
            lds: HashMap::new(),
            others: HashMap::new(),
            barriers: 0,
            wave_barriers: HashMap::new(),
            is_atomic: [false; _],
            pairs: HashSet::new(),
            findings: Vec::new(),
        }
    }

    pub fn start_team(&mut self) {
        self.lds.clear();
    }

    pub fn barrier(&mut self) {
        self.barriers = self.barriers.saturating_add(1);
    }

    fn is_shared(&self, space: Space) -> bool {
        match space {
            Space::Binding(index) => matches!(
                self.mapped.program.bindings[usize::from(index)].kind,
                BindingKind::Buffer { writable: true } | BindingKind::Image { writable: true, .. }
            ),
            _ => matches!(space, Space::Lds | Space::Gds),
        }
    }

    pub fn access(&mut self, wave: &Wave, at: Position, access: &Access, transfer: Transfer) {
        let Some(thread) = wave.thread(transfer.lane) else {
            return;
        };
        for (watched, _) in self.mapped.watched(access, transfer.data) {
            match watched.watch.subject {
                Subject::Atomic => self.is_atomic[transfer.lane] = true,
                Subject::WaveBarrier => *self.wave_barriers.entry(thread.wave).or_default() += 1,
                _ => {}
            }
        }
        if !self.is_shared(access.space) {
            return;
        }
        let is_atomic = std::mem::take(&mut self.is_atomic[transfer.lane])
            || matches!(access.op.kind(), Kind::Atomic(_) | Kind::Exchange);
        let way = Way::ALL[2 * usize::from(is_atomic) + usize::from(access.op.data() > 0)];
        let touch = Touch {
            thread: thread.global,
            wave: thread.wave,
            barriers: [
                self.barriers,
                self.wave_barriers.get(&thread.wave).copied().unwrap_or(0),
            ],
            at: [at.instruction, at.operation].map(|it| it as u32),
        };
        match transfer.reach {
            Reach::Byte(address, bytes) => {
                for (start, length) in values::parts(access, &transfer, address) {
                    let units = (start..start + length).step_by(self.unit as usize);
                    for byte in units.filter(|byte| (0..bytes as i64).contains(byte)) {
                        let place = || format!("byte {byte}");
                        self.touch(access.space, byte as u32, way, touch, place);
                    }
                }
            }
            Reach::Texel([x, y], [width, height]) if x < width && y < height => {
                let byte = 4 * (y * width + x);
                self.touch(access.space, byte, way, touch, || format!("texel {x},{y}"));
            }
            _ => {}
        }
    }

    fn touch(
        &mut self,
        space: Space,
        byte: u32,
        way: Way,
        touch: Touch,
        place: impl Fn() -> String,
    ) {
        let all = match space {
            Space::Lds => &mut self.lds,
            _ => &mut self.others,
        };
        let unordered = |way| {
            let mut earlier = all.get(&(space, byte, way))?.iter().copied();
            earlier.find(|it| !it.is_before(&touch, self.group))
        };
        let rivals = Way::ALL.map(|other| way.conflicts_with(other).then(|| unordered(other))?);
        let oldest = unordered(way).unwrap_or(touch);
        all.insert((space, byte, way), [oldest, touch]);
        for (other, rival) in Way::ALL.into_iter().zip(rivals) {
            if let Some(rival) = rival {
                self.report(space, [(way, touch), (other, rival)], &place);
            }
        }
    }

    /// Each pair of places in the source is reported once.
    fn report(&mut self, space: Space, touches: [(Way, Touch); 2], place: &impl Fn() -> String) {
        let (mapped, [(way, touch), (other_way, other)]) = (self.mapped, touches);
        let [here, there] = [touch, other].map(|it| mapped.locate(it.position()));
        if self.findings.len() >= MOST_FINDINGS
            || !self.pairs.insert([here.min(there), here.max(there)])
        {
            return;
        }
        let [who, rival] = [touch, other].map(|it| values::thread(mapped, it.thread));
        let why = match touch.shares_group(&other, self.group) {
            true => "with no barrier between them",
            false => "and no barrier can order those two",
        };
        let message = format!(
            "race: {who} {} {} of {}, which {rival} {}, {why}",
            way.verb(),
            place(),
            mapped.name_of(space),
            other_way.verb(),
        );
        let mut finding = Finding::new(mapped, Check::Race, Some(touch.thread), here, message);
        let said = format!("{rival} {} it here", other_way.verb());
        finding.diagnostics.extend(
            there
                .filter(|_| there != here)
                .map(|at| mapped.diagnose(at, &said)),
        );
        self.findings.push(finding);
    }
}
