@ ---- Comparisons
@
@ A *gather* compares the accumulator with b, and leaves a bit for each lane in r1, with lane 0 at
@ bit 15. Tests, masks, selects and the integer extremes differ only in what they do with those.

@ How `vcmp` reports that the accumulator is less than b, equal to it, or unordered.
.equ LESS, 1 << 31
.equ EQUAL, 1 << 30
.equ UNORDERED, 1 << 28

@ A NaN also sets the flag for an invalid operation.
.macro compare a, b
    vcmpe.f32 \a, \b
    vmrs r2, fpscr
    tst r2, r3
.endm

.macro note_outcome a, b, lane, none:vararg
    compare \a, \b
    it ne
    addne r1, #0x8000 >> \lane
.endm

@ The floats that compare with one of the outcomes in r3.
.Lgather_outcomes:
    movs r1, #0
    lanes note_outcome
    bx lr

@ Each `adcs` shifts out a bit of r1's first value, which is the carry for the next subtraction.
.macro note_order a0, a1, b0, b1, lane, none:vararg
    vmov r2, r3, \a0, \a1
    vmov r0, r4, \b0, \b1
.irp value, r2, r3, r0, r4
    add \value, r12
.endr
    sbcs r2, r0
    adcs r1, r1
    sbcs r3, r4
    adcs r1, r1
.endm

@ The integers that are above b if r1 is 0, or at least b if it is -1. r12 is 2^31 if they are signed.
.Lgather_order:
    push {r0, r4}
    adds r1, r1
    pairs note_order
    pop {r0, r4}
    bx lr

.macro note_nonzero a0, a1, b0, b1, lane, none:vararg
    vmov r2, r3, \a0, \a1
.irp value, r2, r3
    cmp \value, #1
    adcs r1, r1
.endr
.endm

@ The integers that are not 0. It leaves r12 alone.
.Lgather_nonzero:
    pairs note_nonzero
    bx lr

@ ---- Tests and masks

@ A strict test fails just where the comparison sets the carry, which takes one instruction to note.
.macro note_carry a, b, lane, swapped
.if \swapped
    vcmp.f32 s0, \a
.else
    vcmp.f32 \a, s0
.endif
    vmrs APSR_nzcv, fpscr
    adcs r1, r1
.endm

    unary TestZero
    bl .Lgather_nonzero
    b .Lfail_gathered
    unary TestNonzero
    bl .Lgather_nonzero
    b .Lfail_others

.Lone_TestGt:
    lanes note_carry, 1
    b .Lfail_gathered

    loop_fetch TestLt
.Lone_TestLt:
    lanes note_carry, 0
.Lfail_gathered:
    rbit r1, r1
    and r1, r11, r1, lsr #16
    orrs r7, r1
    next

.Lfail_others:
    mvns r1, r1
    b .Lfail_gathered

@ A *recipe* is a byte: the top of a gather's r3 or r12, and these flags.
.equ INVERTED, 1        @ It holds in the lanes that were not gathered.
.equ INTEGERS, 2
.equ DIFFERENT, 4       @ Integers that differ, whatever their order.
.equ OR_EQUAL, 8
.equ SIGNED, 0x80

.macro float_recipe outcomes, flags=0
    .byte (\outcomes) >> 24 | \flags
.endm

@ Each operation has two: as it stands, and with its operands swapped.
.macro float_recipes
    float_recipe EQUAL
    float_recipe EQUAL
    float_recipe EQUAL, INVERTED
    float_recipe EQUAL, INVERTED
    float_recipe LESS|EQUAL|UNORDERED, INVERTED
    float_recipe LESS
    float_recipe LESS|UNORDERED, INVERTED
    float_recipe LESS|EQUAL
.endm

.macro order_recipes kind
    .byte \kind, \kind | OR_EQUAL | INVERTED
    .byte \kind | OR_EQUAL, \kind | INVERTED
.endm

@ By the operation's code, from SETE on. Any four bits find one.
.p2align 2
.Lrecipes:
    float_recipes
    float_recipes
    .fill 2, 1, INTEGERS | DIFFERENT | INVERTED
    .fill 2, 1, INTEGERS | DIFFERENT
    order_recipes INTEGERS|SIGNED
    order_recipes INTEGERS
    .fill 4, 1, 0

.macro expand a0, a1, b0, b1, lane, none:vararg
    sbfx r2, r1, #15 - \lane, #1
    sbfx r3, r1, #14 - \lane, #1
    vmov \a0, \a1, r2, r3
.endm

.irp name, Compare, Test, TestGe, TestLe
.Lone_\name:
.endr
    bl .Lspread
.irp name, Compare, Test, TestGe, TestLe, TestGt, TestLt
.Lrow_\name:
.endr
    sub r2, r0, #SETE << 8
    ubfx r2, r2, #8, #4
    carry_if_swapped
    adcs r2, r2
    adr r3, .Lrecipes
    ldrb r2, [r3, r2]
    @ The recipe takes the place of the kernel's entry, which has done its work.
    bfi r0, r2, #0, #8
    lsls r3, r2, #24
    and r3, #0xf << 28
    lsrs r2, #2
    bcs 1f
    bl .Lgather_outcomes
    b 3f
1:  lsrs r2, #1
    bcs 2f
    sbfx r1, r2, #0, #1
    mov r12, r3
    bl .Lgather_order
    b 3f
2:  bl .Lexclusive_or
    bl .Lgather_nonzero
3:  sub r10, #ROW_CYCLES
    sbfx r2, r0, #0, #1
    eors r1, r2
    ubfx r2, r0, #19, #2
    cmp r2, #TO_FLAG
    beq .Lfail_others
    pairs expand
    ubfx r2, r0, #8, #8
    cmp r2, #SETE + 4
    bhs .Lresult
    vmov.f32 s0, #1.0
    b .Lone_And
