//! The kinds of LED and display, and the pins that they are on.

use crate::Order;

/// What shows the picture. A pin is the chip's GPIO number; on a chip with ports it is 16 times
/// the port plus the pin, so PB5 is 21. On the micro:bit it is the edge connector's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// WS2812 and its kin: three bytes for each LED, as timed pulses on one wire.
    Ws2812 {
        /// DIN.
        pin: u8,
    },
    /// SK6812 RGBW: the same with a fourth byte, for white.
    Sk6812Rgbw {
        /// DIN.
        pin: u8,
    },
    /// APA102 and SK9822, over SPI.
    Apa102 {
        /// DI.
        data: u8,
        /// CI.
        clock: u8,
        /// The fastest that the clock may be.
        hertz: u32,
    },
    /// A one-colour OLED display of up to 128x64 pixels, over I2C.
    Ssd1306 {
        /// SDA.
        data: u8,
        /// SCL.
        clock: u8,
        /// The fastest that the clock may be.
        hertz: u32,
        /// Its 7-bit address, usually 0x3c.
        address: u8,
    },
    /// A colour display of up to 240x320 pixels, over SPI.
    St7789 {
        /// SDA or MOSI.
        data: u8,
        /// SCL.
        clock: u8,
        /// The fastest that the clock may be.
        hertz: u32,
        /// D/C, which tells data from commands.
        dc: u8,
        /// CS.
        select: Option<u8>,
        /// RES.
        reset: Option<u8>,
        /// BLK, which is driven high.
        backlight: Option<u8>,
    },
    /// A display of any size that someone's own firmware has set up.
    OwnDisplay,
}

/// The peripheral that an [`Output`] needs of a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bus {
    /// None that a set-up can name.
    Own,
    /// Timed pulses on one pin, which idles low.
    Pulses {
        /// The pin.
        pin: u8,
    },
    /// SPI that only writes, most significant bit first, and is sampled as the clock rises.
    Spi {
        /// MOSI.
        data: u8,
        /// SCK.
        clock: u8,
        /// The fastest that the clock may be.
        hertz: u32,
        /// Mode 3 rather than mode 0. A display with no CS pin needs it.
        idles_high: bool,
    },
    /// I2C.
    I2c {
        /// SDA.
        data: u8,
        /// SCL.
        clock: u8,
        /// The fastest that the clock may be.
        hertz: u32,
    },
}

impl Output {
    /// Its bus.
    pub fn bus(&self) -> Bus {
        match *self {
            Self::Ws2812 { pin } | Self::Sk6812Rgbw { pin } => Bus::Pulses { pin },
            Self::Apa102 { data, clock, hertz }
            | Self::St7789 {
                data, clock, hertz, ..
            } => Bus::Spi {
                data,
                clock,
                hertz,
                idles_high: self.is_display(),
            },
            Self::Ssd1306 {
                data, clock, hertz, ..
            } => Bus::I2c { data, clock, hertz },
            Self::OwnDisplay => Bus::Own,
        }
    }

    /// Its data, clock, D/C, select, reset and backlight pins.
    #[inline(never)]
    pub(crate) fn wires(&self) -> [Option<u8>; 6] {
        let mut wires = [None; 6];
        match self.bus() {
            Bus::Own => {}
            Bus::Pulses { pin } => wires[0] = Some(pin),
            Bus::Spi { data, clock, .. } | Bus::I2c { data, clock, .. } => {
                [wires[0], wires[1]] = [Some(data), Some(clock)];
            }
        }
        if let Self::St7789 {
            dc,
            select,
            reset,
            backlight,
            ..
        } = *self
        {
            wires[2..].copy_from_slice(&[Some(dc), select, reset, backlight]);
        }
        wires
    }

    /// The pins beside its bus, which a board makes plain outputs.
    pub fn control_pins(&self) -> impl Iterator<Item = u8> + use<> {
        let [_, _, pins @ ..] = self.wires();
        pins.into_iter().flatten()
    }

    /// All its pins.
    pub fn pins(&self) -> impl Iterator<Item = u8> + use<> {
        self.wires().into_iter().flatten()
    }

    /// Whether it takes tiles rather than a chain's bytes.
    pub fn is_display(&self) -> bool {
        self.bytes_per_led() == 0
    }

    /// 3, 4 with white, or 0 for a display.
    pub fn bytes_per_led(&self) -> usize {
        match self {
            Self::Ws2812 { .. } | Self::Apa102 { .. } => 3,
            Self::Sk6812Rgbw { .. } => 4,
            Self::Ssd1306 { .. } | Self::St7789 { .. } | Self::OwnDisplay => 0,
        }
    }

    /// The buffer in which its driver gathers the tiles of a frame, if it needs one.
    pub fn buffer_bytes(&self) -> usize {
        match self {
            Self::Ssd1306 { .. } => 128 * 64 / 8,
            _ => 0,
        }
    }

    /// The order of colours that its data sheet gives.
    pub(crate) fn usual_order(&self) -> Order {
        match self {
            Self::Ws2812 { .. } | Self::Sk6812Rgbw { .. } => Order::Grb,
            Self::Apa102 { .. } => Order::Bgr,
            Self::Ssd1306 { .. } | Self::St7789 { .. } | Self::OwnDisplay => Order::Rgb,
        }
    }

    /// The colour that a display makes of an RGBA8 pixel at a place in the picture. An SSD1306 has
    /// only black and white, and makes shades of patterns.
    pub fn displayed(&self, pixel: u32, x: u32, y: u32) -> u32 {
        /// The order in which the pixels of a 4x4 block light up as it gets brighter.
        const BAYER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
        let Self::Ssd1306 { .. } = self else {
            return pixel;
        };
        let [red, green, blue, _] = pixel.to_le_bytes().map(u32::from);
        let luma = (54 * red + 183 * green + 19 * blue) >> 8;
        match luma >= u32::from(BAYER[y as usize % 4][x as usize % 4]) * 16 + 8 {
            true => 0xff_ffff,
            false => 0,
        }
    }

    /// The columns and rows of a display controller's memory.
    pub fn memory(&self) -> Option<[u16; 2]> {
        match self {
            Self::Ssd1306 { .. } => Some([128, 64]),
            Self::St7789 { .. } => Some([240, 320]),
            Self::OwnDisplay => Some([u16::MAX; 2]),
            _ => None,
        }
    }
}

/// How a picture lies on a display.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Screen {
    /// The picture is turned clockwise by this many right angles.
    pub turns: u8,
    /// Before that, its left and right are swapped.
    pub mirror: bool,
    /// The controller inverts the colours, as most ST7789 panels need it to.
    pub invert: bool,
    /// The column and row of the controller's memory at which the glass starts. An SSD1306's
    /// row is always 0.
    pub offset: [u16; 2],
}

impl Screen {
    /// The size of the glass that shows a picture of this size, and the other way round.
    pub fn turned(&self, [width, height]: [u16; 2]) -> [u16; 2] {
        match self.turns % 2 {
            0 => [width, height],
            _ => [height, width],
        }
    }
}
