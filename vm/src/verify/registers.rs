//! Works out, in one pass, which channels need a row, a start value, or masked writes.
//!
//! Each answer may err on the safe side, and costs only time or memory when it does.

use mugo_isa::{Channel, ChannelSet, Control, Dest, Program};

/// What the loader needs to know about the lanes' registers.
#[derive(Clone, Debug, Default)]
pub(crate) struct Registers {
    /// The channels that have a row. One that only holds local values has none.
    pub rows: ChannelSet,
    /// Those that may be read before they are written, so that each wave must start them afresh.
    pub started: ChannelSet,
    /// Those whose value a waiting lane may still need. The others can be written in all lanes at
    /// once, in the main routine's outermost constructs.
    pub outlive: ChannelSet,
}

/// Which lanes a write is sure to reach.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    /// Nothing is known: it is in a function, or deep in constructs, or some lanes have finished.
    Some,
    /// All that entered the current arm of an outermost construct.
    Arm,
    All,
}

/// What a wave does with the scalar registers, a bit for each. The last bit stands for all from 31 up.
#[derive(Default)]
struct Scalars {
    /// Sure to be written by now.
    defined: u32,
    /// Read where they may not have been.
    read_early: u32,
    written: u32,
}

impl Scalars {
    const MANY: u32 = 1 << 31;

    fn bit(number: u8) -> u32 {
        1 << number.min(31)
    }
}

#[repr(C)] // The sets come last, so that short instructions can reach the rest.
pub(super) struct RegisterScan<'a> {
    pub reach: Reach,
    /// Whether `local` has to be emptied.
    has_local: bool,
    /// Lanes wait for the top of the current outermost construct, not only for its end.
    continues: bool,
    /// All lanes have entered an outermost loop, and no control flow has come since.
    at_loop_head: bool,
    /// The last range of indexed registers, since a run of accesses repeats it.
    range: (u8, u8),
    scalars: Scalars,
    registers: &'a mut Registers,
    /// Written in every lane by now.
    defined: ChannelSet,
    /// Written by now in every lane that is active, directly in the current arm.
    defined_in_arm: ChannelSet,
    /// Holding a local value.
    local: ChannelSet,
    /// Written in the current arm of an outermost construct.
    in_arm: ChannelSet,
    /// Written in an arm that has ended, which other lanes may have waited for.
    in_ended_arm: ChannelSet,
}

impl<'a> RegisterScan<'a> {
    #[inline(always)] // It is written in place.
    pub fn new(registers: &'a mut Registers) -> Self {
        Self {
            registers,
            reach: Reach::Some,
            defined: ChannelSet::new(),
            defined_in_arm: ChannelSet::new(),
            local: ChannelSet::new(),
            in_arm: ChannelSet::new(),
            in_ended_arm: ChannelSet::new(),
            has_local: false,
            continues: false,
            at_loop_head: false,
            scalars: Scalars::default(),
            range: (0, 0),
        }
    }

    #[inline]
    pub fn read(&mut self, channel: Channel) {
        self.read_value(channel, true);
    }

    #[inline]
    pub fn read_scalar(&mut self, number: u8) {
        self.scalars.read_early |= Scalars::bit(number) & !self.scalars.defined;
    }

    /// Whether a wave could read a scalar that the wave before it has written.
    pub fn has_stale_scalars(&self) -> bool {
        self.scalars.read_early & self.scalars.written != 0
    }

    /// A write under a predicate keeps the old value in some lanes, which is a read of it.
    #[inline(never)]
    pub fn may_keep(&mut self, dest: Dest) {
        if let Some(channel) = dest.channel() {
            self.read_value(channel, matches!(dest, Dest::Local(_)));
        }
    }

    /// A defined channel has its row already, and one of this arm holds no other arm's value.
    #[inline(never)]
    fn read_value(&mut self, channel: Channel, may_be_local: bool) {
        if self.local.contains(channel) && may_be_local || self.defined_in_arm.contains(channel) {
            return;
        }
        if !self.defined.contains(channel) {
            self.registers.rows.insert(channel);
            self.registers.started.insert(channel);
        }
        if self.in_ended_arm.contains(channel) {
            self.registers.outlive.insert(channel);
        }
    }

    #[inline(never)]
    pub fn write(&mut self, dest: Dest) {
        match dest {
            Dest::Local(channel) => {
                self.has_local = true;
                self.local.insert(channel);
            }
            Dest::Register(channel) => {
                self.registers.rows.insert(channel);
                if self.reach == Reach::All {
                    // No lane keeps what an arm gave it. A function that could read that before
                    // this write would have ended `Reach::All` with its call.
                    self.in_ended_arm.remove(channel);
                    return self.defined.insert(channel);
                }
                self.in_arm.insert(channel);
                if self.reach == Reach::Arm {
                    self.defined_in_arm.insert(channel);
                }
            }
            Dest::Scalar(number) => {
                self.scalars.written |= Scalars::bit(number);
                if self.reach == Reach::All {
                    self.scalars.defined |= Scalars::bit(number) & !Scalars::MANY;
                }
            }
            _ => {}
        }
    }

    /// Any channel of these registers may be read, at any time.
    pub fn index(&mut self, first: u8, count: u8) {
        if core::mem::replace(&mut self.range, (first, count)) == (first, count) {
            return;
        }
        let start = 4 * usize::from(first);
        for channel in (start..start + 4 * usize::from(count)).filter_map(Channel::from_index) {
            self.keep(channel);
        }
    }

    pub fn end_clause(&mut self) {
        if core::mem::take(&mut self.has_local) {
            self.local = ChannelSet::new();
        }
    }

    /// Follows the main routine's control flow. `depth` is the one after the instruction.
    pub fn control(&mut self, control: Control, depth: u8) {
        if self.at_loop_head {
            self.defined.insert_all(&self.defined_in_arm);
        }
        self.at_loop_head = control == Control::Loop && self.reach == Reach::All;
        match (control, depth) {
            // It is the prologue's, whose results every wave starts with.
            (Control::End, _) => self.scalars = Scalars::default(),
            (Control::Continue | Control::ContinueUnless, _) => self.continues = true,
            (Control::Else, 1) | (Control::EndIf | Control::EndLoop, 0) => {
                self.defined_in_arm = ChannelSet::new();
                self.in_ended_arm.insert_all(&self.in_arm);
                if core::mem::take(&mut self.continues) {
                    self.registers.outlive.insert_all(&self.in_arm);
                }
                self.in_arm = ChannelSet::new();
            }
            _ => {}
        }
    }

    #[inline(never)] // It needs a set on the stack.
    pub fn end_main(&mut self, program: &Program<'_>) {
        program
            .live_out()
            .iter()
            .for_each(|channel| self.keep(channel));
        // The functions follow, and may be called before anything is defined.
        self.defined = ChannelSet::new();
        self.scalars.defined = 0;
        self.range = (0, 0);
    }

    #[inline(never)]
    fn keep(&mut self, channel: Channel) {
        self.read_value(channel, false);
        self.registers.outlive.insert(channel);
    }
}
