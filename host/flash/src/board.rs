//! The real boards, and how each takes its firmware.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use object::elf::{EM_ARM, EM_RISCV};

use crate::image::Image;
use crate::{Error, formats, tool};

/// A way to write a board's flash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Copy a file to the drive that the board's boot loader shows.
    Drive,
    /// Run `probe-rs`, with a debug probe.
    ProbeRs,
    /// Run `dfu-util`, with the boot loader in an STM32's ROM.
    DfuUtil,
    /// Run `espflash`.
    Espflash,
}

impl Method {
    pub(crate) const ALL: [Self; 4] = [Self::Drive, Self::ProbeRs, Self::DfuUtil, Self::Espflash];

    /// What the command line calls it. For a tool, that is the program's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Drive => "drive",
            Self::ProbeRs => "probe-rs",
            Self::DfuUtil => "dfu-util",
            Self::Espflash => "espflash",
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known = Self::ALL.into_iter().find(|method| method.name() == name);
        known.ok_or_else(|| Error::UnknownMethod(name.into()))
    }
}

/// What a chip offers for taking firmware.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Loader {
    /// A drive that takes UF2 blocks of one family, and has this `Board-ID`.
    Uf2 { id: &'static str, family: u32 },
    /// A debug probe on the board, with a drive that takes Intel HEX and erases the whole chip.
    DapLink,
    /// USB DFU in ROM.
    Dfu,
    /// Espressif's serial protocol in ROM.
    Esp,
}

/// A real board that there is firmware for.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Board {
    /// What `--board` calls it, and the stem of its image's file name.
    pub name: &'static str,
    /// What a shop calls it.
    pub product: &'static str,
    /// Its processor.
    pub core: &'static str,
    /// The clock that the firmware gives that.
    pub megahertz: u32,
    /// All its RAM.
    pub ram_bytes: u32,
    /// Whether it computes floats in hardware.
    pub has_fpu: bool,
    /// How far its image was tested.
    pub tested: &'static str,
    /// The ways to flash it, best first.
    pub methods: &'static [Method],
    pub(crate) loader: Loader,
    /// Its chip, as `probe-rs` or `espflash` calls it.
    pub(crate) chip: &'static str,
    /// The `e_machine` of its images.
    pub(crate) machine: u16,
    /// The addresses that an image may fill. Where the store has a fixed place, that is left out.
    pub(crate) flash: Range<u32>,
}

const KIB: u32 = 1024;
const BUILT: &str = "built and linted only";

const fn region(start: u32, kib: u32) -> Range<u32> {
    start..start + kib * KIB
}

/// Every real board. Of two that share a boot loader, a guess takes the first.
pub const BOARDS: &[Board] = &[
    Board {
        name: "pico",
        product: "Raspberry Pi Pico",
        core: "Cortex-M0+",
        megahertz: 125,
        ram_bytes: 264 * KIB,
        has_fpu: false,
        tested: "run in rp2040js",
        methods: &[Method::Drive, Method::ProbeRs],
        loader: Loader::Uf2 {
            id: "RPI-RP2",
            family: 0xe48b_ff56,
        },
        chip: "RP2040",
        machine: EM_ARM,
        flash: region(0x1000_0000, 1024),
    },
    Board {
        name: "pico2",
        product: "Raspberry Pi Pico 2",
        core: "Cortex-M33",
        megahertz: 150,
        ram_bytes: 520 * KIB,
        has_fpu: true,
        tested: BUILT,
        methods: &[Method::Drive, Method::ProbeRs],
        loader: Loader::Uf2 {
            id: "RP2350",
            family: 0xe48b_ff59,
        },
        chip: "RP235x",
        machine: EM_ARM,
        flash: region(0x1000_0000, 2048),
    },
    Board {
        name: "pico2-riscv",
        product: "Raspberry Pi Pico 2",
        core: "RV32IMAC",
        megahertz: 150,
        ram_bytes: 520 * KIB,
        has_fpu: false,
        tested: BUILT,
        methods: &[Method::Drive],
        loader: Loader::Uf2 {
            id: "RP2350",
            family: 0xe48b_ff5a,
        },
        chip: "RP235x",
        machine: EM_RISCV,
        flash: region(0x1000_0000, 2048),
    },
    Board {
        name: "esp32c3",
        product: "ESP32-C3 with 4 MB of flash",
        core: "RV32IMC",
        megahertz: 160,
        ram_bytes: 400 * KIB,
        has_fpu: false,
        tested: BUILT,
        methods: &[Method::Espflash],
        loader: Loader::Esp,
        chip: "esp32c3",
        machine: EM_RISCV,
        // Its boot loader maps or copies each part to its place: constants, data, then code.
        flash: 0x3c00_0000..0x5000_2000,
    },
    Board {
        name: "blackpill",
        product: "WeAct Black Pill STM32F411CE",
        core: "Cortex-M4F",
        megahertz: 96,
        ram_bytes: 128 * KIB,
        has_fpu: true,
        tested: BUILT,
        methods: &[Method::ProbeRs, Method::DfuUtil],
        loader: Loader::Dfu,
        chip: "STM32F411CEUx",
        machine: EM_ARM,
        flash: region(0x0800_0000, 256),
    },
    Board {
        name: "microbit",
        product: "BBC micro:bit V1",
        core: "Cortex-M0",
        megahertz: 16,
        ram_bytes: 16 * KIB,
        has_fpu: false,
        tested: "run in QEMU",
        methods: &[Method::ProbeRs, Method::Drive],
        loader: Loader::DapLink,
        chip: "nRF51822_xxAA",
        machine: EM_ARM,
        flash: region(0, 256),
    },
];

impl Board {
    /// The board of this name.
    pub fn named(name: &str) -> Result<&'static Self, Error> {
        let board = BOARDS.iter().find(|board| board.name == name);
        board.ok_or_else(|| Error::UnknownBoard(name.into()))
    }

    /// The extension of what [`file`](Self::file) makes.
    pub fn extension(&self) -> &'static str {
        match self.loader {
            Loader::Uf2 { .. } => "uf2",
            Loader::DapLink => "hex",
            Loader::Dfu | Loader::Esp => "bin",
        }
    }

    /// Turns an ELF image into the file that the board's boot loader takes. For the ESP32-C3 that
    /// is the work of `espflash`.
    pub fn file(&self, elf: &[u8]) -> Result<Vec<u8>, Error> {
        let image = Image::parse(elf, self)?;
        Ok(match self.loader {
            Loader::Uf2 { family, .. } => formats::uf2(self.flash.start, &image.flat(), family),
            Loader::DapLink => formats::hex(self.flash.start, &image.flat()),
            Loader::Dfu => image.flat(),
            Loader::Esp => tool::espflash_file(&image)?,
        })
    }

    /// Whether this method erases the whole chip, and the store with it.
    pub fn loses_store(&self, method: Method) -> bool {
        self.loader == Loader::DapLink && method == Method::Drive
    }
}
