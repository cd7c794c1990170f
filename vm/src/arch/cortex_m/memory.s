@ ---- Loads and stores of whole words, to and from rows that follow one another
@
@ One comparison of a lane's index finds all its words in bounds. From the first lane that fails it,
@ the step is left to the portable code.

.equ SCRATCH, 0xf1

@ In a `Transfer`, from its second word on.
.equ SPACE, 0
.equ WORDS, 1
.equ STRIDE, 2
.equ OFFSET, 4
.equ FIRST_ROW, 8

@ Gives the memory's first record in r4, the bytes between two in r5, their number in r6, the first
@ row in r0, and the index's row in r1. r2 has the lanes, r3 the words less 1, and r12 the space.
@ On entry r2 is 1 if it is to be written.
.Lstart_transfer:
    push {r4-r6, lr}
    row_address
    ldrh r1, [r4, #FIRST_ROW]
    mla r1, r1, r6, r5
    push {r0, r1}
    ldr r0, [sp, #6 * 4]
    ldrb r1, [r4, #SPACE]
    add r5, r0, r2, lsl #2
    add r6, r0, r2, lsl #3
    ldr r3, [r5, #RECENT_SPACE]
    cmp r3, r1
    bne 3f
    ldrd r0, r1, [r6, #RECENT_MEMORY]
4:  ldr r3, [r4]                @ The first word is in r0, and r1 says how many there are.
    ldr r2, [r4, #OFFSET]
    uxtb r12, r3
    lsrs r5, r3, #18
    ubfx r6, r3, #12, #4
    add r2, r6, r2, lsr #2      @ The offset in words.
    ubfx r3, r3, #8, #4
    subs r3, #1
    and r3, #3
    movs r6, #2
    cmp r12, #SCRATCH
    itt eq
    lsreq r1, #4                @ It has a row at each address.
    moveq r6, #6
    subs r1, r2
    lsl r2, r6
    add r4, r0, r2
    it hi
    subshi r1, r1, r3
    bls 2f
    cmp r5, #1
    bls 1f
    subs r1, #1
    udiv r1, r1, r5
    adds r1, #1
1:  lsls r5, r6
    mov r6, r1
    pop {r1, r2}
    mov r0, r2
    mov r2, r11
    ldr pc, [sp, #3 * 4]
2:  movs r1, #0
    b 1b
3:  str r1, [r5, #RECENT_SPACE]
    ldrd r0, r3, [r0, #SPACES]
    blx r3
    strd r0, r1, [r6, #RECENT_MEMORY]
    b 4b

@ A loop over the active lanes. `\move` is given the address of a lane's record in r3.
.macro each_record move, words, skew=0
    subs r1, r0
    b 3f
1:  ldr r3, [r0, r1]
    cmp r3, r6
    bhs .Lleave_lanes
    mla r3, r3, r5, r4
    \move \words
2:  adds r0, #4
.if \skew
    adds r4, #4
.endif
3:  lsrs r2, #1
    bcs 1b
    bne 2b
    b .Lend_transfer
.endm

.macro each_word instruction, words
    \instruction s0, [r0]
.if \words > 1
    \instruction s1, [r0, #ONE_STRIP]
.endif
.if \words > 2
    \instruction s2, [r0, #2 * ONE_STRIP]
.endif
.if \words > 3
    \instruction s3, [r0, #3 * ONE_STRIP]
.endif
.endm

.macro record instruction, words
.if \words == 1
    \instruction r3, {s0}
.elseif \words == 2
    \instruction r3, {s0-s1}
.elseif \words == 3
    \instruction r3, {s0-s2}
.else
    \instruction r3, {s0-s3}
.endif
.endm

.macro gather words
    record vldm, \words
    each_word vstr, \words
.endm

.macro scatter words
    each_word vldr, \words
    record vstm, \words
.endm

@ With every lane active and records of one word side by side, it takes four lanes at a time.
.macro four_indices
1:  ldm r1!, {r2, r3, r5, r12}
.irp index, r2, r3, r5, r12
    cmp \index, r6
    bhs .Lleave_fours
.endr
.endm

.macro gather_fours
.irp index, r2, r3, r5, r12
    ldr \index, [r4, \index, lsl #2]
.endr
    stm r0!, {r2, r3, r5, r12}
.endm

.macro scatter_fours
    vldm r0!, {s0-s3}
.irp pair, "r2, s0", "r3, s1", "r5, s2", "r12, s3"
    scatter_one \pair
.endr
.endm

.macro scatter_one index, value
    add \index, r4, \index, lsl #2
    vstr \value, [\index]
.endm

.macro transfer name, writes
.L\name\()_Row:
    movs r2, #\writes
    bl .Lstart_transfer
    cmp r12, #SCRATCH
    beq .L\name\()_scratch
    cbnz r3, .L\name\()_several
    add r3, r2, #1
    lsls r3, #16
    it eq
    cmpeq r5, #4
    bne .L\name\()_1
    add lr, r0, #ONE_STRIP
    four_indices
    \name\()_fours
    cmp r0, lr
    bne 1b
    b .Lend_transfer
.L\name\()_several:
    cmp r3, #2
    blo .L\name\()_2
    beq .L\name\()_3
.irp words, 4, 3, 2, 1
.L\name\()_\words:
    each_record \name, \words
.endr
.L\name\()_scratch:
    cmp r3, #0
    bne .Lleave_all
    each_record \name, 1, 1
.endm

    transfer gather, 0
    transfer scatter, 1

.Lend_transfer:
    pop {r4-r6, lr}
    adds r4, #16
    next

@ The lanes that are left go to r0, above a bit that is clear.
.Lleave_all:
    mov r0, r11
    b 2f
.Lleave_fours:
    sub r0, lr, r0
    lsrs r0, #2
    rsb r0, r0, #16
    lsr r2, r11, r0
    lsl r0, r2, r0
    b 2f
@ r2 has those above the one that has failed, so it is as much shorter than the mask as that is high.
.Lleave_lanes:
    adc r2, r2, r2              @ The comparison has set the carry.
    clz r0, r2
    clz r1, r11
    subs r0, r1
    lsl r0, r2, r0
2:  pop {r4-r6, lr}
    lsls r0, #1
    subs r4, #4
    b .Lleave
