//! Memory-mapped registers.

/// A peripheral's register, `T` wide.
#[derive(Clone, Copy)]
pub struct Register<T = u32>(*mut T);

impl<T: Copy> Register<T> {
    /// The register at an address.
    ///
    /// # Safety
    ///
    /// The chip must have a register of this width there, and no value written to it may be able
    /// to change memory, as one that starts DMA could.
    pub const unsafe fn at(address: usize) -> Self {
        Self(address as *mut T)
    }

    /// Reads it.
    pub fn get(self) -> T {
        // SAFETY: `at` was promised a register.
        unsafe { self.0.read_volatile() }
    }

    /// Writes it.
    pub fn set(self, value: T) {
        // SAFETY: `at` was promised a register that cannot change memory.
        unsafe { self.0.write_volatile(value) }
    }
}

/// Declares a peripheral's registers as constants, with one promise for them all.
///
/// `unsafe` stands for the promise that [`Register::at`] asks for.
#[macro_export]
macro_rules! registers {
    (unsafe at $base:literal: $width:ty { $($name:ident = $offset:literal,)+ }) => {$(
        // SAFETY: promised where the macro is used.
        const $name: $crate::Register<$width> = unsafe { $crate::Register::at($base + $offset) };
    )+};
}
