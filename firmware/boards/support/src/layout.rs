//! The places that `layout.x` defines: the stack, the memory for jobs and the build id.

use mugo_link::message::Stack;

unsafe extern "C" {
    static mut _stack_end: u32;
    static mut _stack_start: u32;
    static mut __sheap: u32;
    static mut _memory_end: u32;
    safe static _build_id: [u8; 20];
}

/// What the stack holds where it has never been used.
const PAINT: u32 = 0x57ac_c01d;

/// How much paint must be left. A frame may skip words, so a single one could be missed.
const GUARD_WORDS: usize = 16;

pub fn build_id() -> &'static [u8] {
    &_build_id
}

/// All the RAM above the statics.
///
/// # Safety
///
/// Call it once only.
pub unsafe fn job_memory() -> &'static mut [u32] {
    let start = &raw mut __sheap;
    let bytes = (&raw mut _memory_end).addr() - start.addr();
    // SAFETY: the linker puts nothing in this aligned range of RAM, and any bits are a valid `u32`.
    unsafe { core::slice::from_raw_parts_mut(start, bytes / 4) }
}

/// The lowest address of the stack.
pub fn stack_end() -> usize {
    (&raw mut _stack_end).addr()
}

/// The words of the stack that are not in use now, deepest first.
#[inline(always)]
fn free_stack() -> impl Iterator<Item = *mut u32> {
    let deepest = &raw mut _stack_end;
    // The margin is for the frames of the iterator itself, should it not be inlined.
    let bytes = crate::arch::stack_pointer().saturating_sub(deepest.addr() + 64);
    (0..bytes / 4).map(move |word| deepest.wrapping_add(word))
}

pub fn paint_stack() {
    for word in free_stack() {
        // SAFETY: the word is below the stack pointer, and interrupts are masked.
        unsafe { word.write_volatile(PAINT) };
    }
}

/// How many of the deepest words have never been used, counting up to `limit`.
fn painted_words(limit: usize) -> usize {
    // SAFETY: the word is RAM that nothing refers to.
    let is_painted = |word: &*mut u32| unsafe { word.read_volatile() } == PAINT;
    free_stack().take(limit).take_while(is_painted).count()
}

pub fn stack_is_intact() -> bool {
    painted_words(GUARD_WORDS) == GUARD_WORDS
}

pub fn stack() -> Stack {
    let size = (&raw mut _stack_start).addr() - stack_end();
    Stack {
        peak_bytes: (size - 4 * painted_words(usize::MAX)) as u32,
        size_bytes: size as u32,
    }
}
