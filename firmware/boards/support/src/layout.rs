//! The places that the linker defines.
//!
//! A board's `memory.x` gets them all by including `layout.x`. A board whose HAL has a linker
//! script of its own defines them itself. All but the build id are aligned to a word.
//!
//! | symbol | |
//! |---|---|
//! | `_mugo_stack_end`, `_mugo_stack_start` | the stack, which grows down from its start |
//! | `_mugo_memory_start`, `_mugo_memory_end` | RAM that nothing else uses, for tasks and jobs |
//! | `_mugo_black_box` | 128 bytes of RAM that a restart leaves alone |
//! | `_mugo_build_id` | the 20 bytes of the GNU build id |
//! | `_mugo_store_start`, `_mugo_store_end` | the store, if [`store`] is called |

use core::arch::asm;
use core::ptr;

use mugo_kernel::BlackBox;
use mugo_link::message::Stack;

unsafe extern "Rust" {
    static mut _mugo_stack_end: u32;
    static mut _mugo_stack_start: u32;
    static mut _mugo_memory_start: u32;
    static mut _mugo_memory_end: u32;
    static mut _mugo_store_start: u32;
    static mut _mugo_store_end: u32;
    safe static _mugo_black_box: BlackBox;
    safe static _mugo_build_id: [u8; 20];
}

const _: () = assert!(size_of::<BlackBox>() <= 128 && align_of::<BlackBox>() <= 4);

/// What the stack holds where it has never been used.
const PAINT: u32 = 0x57ac_c01d;

/// How much paint must be left. A frame may skip words, so a single one could be missed.
const GUARD_WORDS: usize = 16;

/// The words between two symbols. They belong to no Rust object, so only the addresses are used.
fn between(start: *mut u32, end: *mut u32) -> *mut [u32] {
    let words = (end.addr() - start.addr()) / 4;
    ptr::slice_from_raw_parts_mut(ptr::with_exposed_provenance_mut(start.addr()), words)
}

/// The store's region, where it is mapped.
pub fn store() -> *mut [u32] {
    between(&raw mut _mugo_store_start, &raw mut _mugo_store_end)
}

pub(crate) fn memory() -> *mut [u32] {
    between(&raw mut _mugo_memory_start, &raw mut _mugo_memory_end)
}

pub(crate) fn black_box() -> &'static BlackBox {
    &_mugo_black_box
}

pub(crate) fn build_id() -> &'static [u8] {
    &_mugo_build_id
}

/// The whole stack, deepest word first.
pub(crate) fn stack() -> *mut [u32] {
    between(&raw mut _mugo_stack_end, &raw mut _mugo_stack_start)
}

#[inline(always)]
fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: it only reads a register.
    unsafe {
        #[cfg(target_arch = "arm")]
        asm!("mov {}, sp", out(reg) pointer, options(nomem, nostack, preserves_flags));
        #[cfg(target_arch = "riscv32")]
        asm!("mv {}, sp", out(reg) pointer, options(nomem, nostack, preserves_flags));
    }
    pointer
}

/// The words of the stack that are not in use now, deepest first.
#[inline(always)]
fn free_stack() -> impl Iterator<Item = *mut u32> {
    let deepest = stack().cast::<u32>();
    // The margin is for the frames of the iterator itself, should it not be inlined.
    let bytes = stack_pointer().saturating_sub(deepest.addr() + 64);
    (0..bytes / 4).map(move |word| deepest.wrapping_add(word))
}

pub(crate) fn paint_stack() {
    for word in free_stack() {
        // SAFETY: the word is below the stack pointer. An interrupt handler that uses it has
        // returned before this goes on.
        unsafe { word.write_volatile(PAINT) };
    }
}

/// How many of the deepest words have never been used, counting up to `limit`.
fn painted_words(limit: usize) -> usize {
    // SAFETY: the word is RAM that nothing refers to.
    let is_painted = |word: &*mut u32| unsafe { word.read_volatile() } == PAINT;
    free_stack().take(limit).take_while(is_painted).count()
}

pub(crate) fn stack_is_intact() -> bool {
    painted_words(GUARD_WORDS) == GUARD_WORDS
}

pub(crate) fn stack_use() -> Stack {
    let words = stack().len();
    Stack::new(4 * (words - painted_words(words)) as u32, 4 * words as u32)
}
