/* Included by each board's memory.x, after it has defined FLASH, STACK and RAM.

   The stack lies below the RAM that holds data. So an overflow runs off the start of the memory
   and faults, where it would otherwise change a job's results without a word. */
_stack_end = ORIGIN(STACK);
_stack_start = ORIGIN(STACK) + LENGTH(STACK);

/* Jobs get whatever the statics leave: from __sheap, which the runtime defines, to here. */
_memory_end = ORIGIN(RAM) + LENGTH(RAM);

SECTIONS
{
  .note.gnu.build-id : ALIGN(4)
  {
    /* A note has a header of 12 bytes, and then its owner's name, "GNU". */
    _build_id = . + 16;
    KEEP(*(.note.gnu.build-id))
  } > FLASH
} INSERT AFTER .rodata;
