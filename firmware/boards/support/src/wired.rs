//! Lights and inputs for a chip with pins: the part that is the same on all of them.

use embedded_hal::spi::{self, ErrorKind};
use mugo_lights::drivers::{Driver, Port, Timing};
use mugo_lights::{Bus, Hardware, Output, Rect, Setup, SetupError};

/// What a pin does that is not on a bus.
#[derive(Clone, Copy)]
pub enum Purpose {
    /// An input with a pull up, which a button joins to ground.
    Button,
    /// An input of the ADC.
    Analog,
    /// An output, which starts high.
    Output,
}

/// A chip's pins and buses. Pins have the numbers that a set-up gives them.
///
/// After [`release`](Self::release), no pin is asked for twice, and one bus at most is started.
/// An error says which pins would do.
pub trait Wiring: Port {
    /// Where the LEDs are until a set-up says otherwise.
    const LED_PIN: u8;

    /// Lets go of every pin and bus.
    fn release(&mut self);

    /// Takes a pin.
    fn claim(&mut self, pin: u8, purpose: Purpose) -> Result<(), SetupError>;

    /// Readies the bus of [`Port::spi`], as [`Bus::Spi`] describes it.
    fn start_spi(&mut self, pins: BusPins, hertz: u32, idles_high: bool) -> Result<(), SetupError>;

    /// Readies the bus of [`Port::i2c`].
    fn start_i2c(&mut self, pins: BusPins, hertz: u32) -> Result<(), SetupError>;

    /// Readies a pin for WS2812 or SK6812, whose frames have this many bytes.
    fn start_pulses(&mut self, pin: u8, timing: Timing, bytes: usize) -> Result<(), SetupError>;

    /// Sends those a frame, and sees to it that their latch comes before the next.
    fn send_pulses(&mut self, wire: &[u8]);

    /// Whether a [`Purpose::Button`] is at ground.
    fn is_low(&mut self, pin: u8) -> bool;

    /// The voltage of a [`Purpose::Analog`], with 65535 for full scale.
    fn measure(&mut self, pin: u8) -> u16;
}

/// The two pins of a bus.
#[derive(Clone, Copy)]
pub struct BusPins {
    /// MOSI or SDA.
    pub data: u8,
    /// SCK or SCL.
    pub clock: u8,
}

/// Makes of a [`Wiring`] the hardware that the kernel asks for.
pub struct Wired<W> {
    wiring: W,
    sink: Sink,
}

enum Sink {
    None,
    Pulses,
    Driver(Driver),
}

impl<W> Wired<W> {
    /// Takes charge of the pins and buses.
    pub fn new(wiring: W) -> Self {
        let sink = Sink::None;
        Self { wiring, sink }
    }
}

/// Starts a driver. An SSD1306's buffer is needed here only to send a black frame from.
#[inline(never)]
pub(crate) fn start_driver(setup: &Setup, port: &mut impl Port) -> Result<Driver, SetupError> {
    Driver::start(setup, port, &mut [0; 1024])
}

/// Whether the watchdog might take the sending of one frame for a hang.
fn is_too_slow(setup: &Setup) -> bool {
    let pixels = u32::from(setup.width) * u32::from(setup.height);
    let (bits, hertz) = match setup.output.bus() {
        Bus::Spi { hertz, .. } if setup.is_display() => (pixels.saturating_mul(16), hertz),
        Bus::Spi { hertz, .. } => (32 * u32::from(setup.leds), hertz),
        Bus::I2c { hertz, .. } => (pixels, hertz),
        _ => return false,
    };
    // With room for commands. A bus that can only halve its rate takes twice as long at worst.
    bits.saturating_add(2000) > hertz
}

impl<W: Wiring> Hardware for Wired<W> {
    fn default_setup(&self) -> Setup {
        Setup::new(Output::Ws2812 { pin: W::LED_PIN })
    }

    fn configure(&mut self, setup: &Setup) -> Result<(), SetupError> {
        setup.check()?;
        if is_too_slow(setup) {
            return Err("the bus is so slow that a frame would take over a second".into());
        }
        let wiring = &mut self.wiring;
        self.sink = Sink::None;
        wiring.release();
        for input in &setup.inputs {
            let purpose = match input.is_analog() {
                true => Purpose::Analog,
                false => Purpose::Button,
            };
            wiring.claim(input.pin(), purpose)?;
        }
        for pin in setup.output.control_pins() {
            wiring.claim(pin, Purpose::Output)?;
        }
        match setup.output.bus() {
            Bus::Pulses { pin } => {
                let timing = Timing::of(&setup.output).unwrap_or(Timing::WS2812);
                let bytes = usize::from(setup.leds) * setup.output.bytes_per_led();
                wiring.start_pulses(pin, timing, bytes)?;
                self.sink = Sink::Pulses;
                return Ok(());
            }
            Bus::Spi {
                data,
                clock,
                hertz,
                idles_high,
            } => wiring.start_spi(BusPins { data, clock }, hertz, idles_high)?,
            Bus::I2c { data, clock, hertz } => wiring.start_i2c(BusPins { data, clock }, hertz)?,
            Bus::Own => {}
            _ => return Err("this board has no such bus".into()),
        }
        self.sink = Sink::Driver(start_driver(setup, wiring)?);
        Ok(())
    }

    fn show(&mut self, wire: &[u8]) {
        match &self.sink {
            Sink::None => {}
            Sink::Pulses => self.wiring.send_pulses(wire),
            Sink::Driver(driver) => driver.show(&mut self.wiring, &mut [], wire),
        }
    }

    fn draw(&mut self, buffer: &mut [u8], area: Rect, pixels: &[u32]) {
        if let Sink::Driver(driver) = &self.sink {
            driver.draw(&mut self.wiring, buffer, area, pixels);
        }
    }

    fn flush(&mut self, buffer: &mut [u8]) {
        if let Sink::Driver(driver) = &self.sink {
            driver.flush(&mut self.wiring, buffer);
        }
    }

    fn button(&mut self, pin: u8) -> bool {
        self.wiring.is_low(pin)
    }

    fn analog(&mut self, pin: u8) -> u16 {
        self.wiring.measure(pin)
    }
}

/// An SPI bus that only writes, from a function that returns once the last bit has left.
pub struct SpiWriter<F: FnMut(&[u8]) -> Result<(), ErrorKind>>(pub F);

impl<F: FnMut(&[u8]) -> Result<(), ErrorKind>> spi::ErrorType for SpiWriter<F> {
    type Error = ErrorKind;
}

impl<F: FnMut(&[u8]) -> Result<(), ErrorKind>> spi::SpiBus for SpiWriter<F> {
    fn write(&mut self, bytes: &[u8]) -> Result<(), ErrorKind> {
        self.0(bytes)
    }

    fn flush(&mut self) -> Result<(), ErrorKind> {
        Ok(())
    }

    fn read(&mut self, _: &mut [u8]) -> Result<(), ErrorKind> {
        Err(ErrorKind::Other)
    }

    fn transfer(&mut self, read: &mut [u8], _: &[u8]) -> Result<(), ErrorKind> {
        self.read(read)
    }

    fn transfer_in_place(&mut self, bytes: &mut [u8]) -> Result<(), ErrorKind> {
        self.read(bytes)
    }
}
