@ ---- Minimum and maximum

@ How `vcmp` reports that the accumulator is less than b, equal to it, or unordered.
.equ LESS, 1 << 31
.equ EQUAL, 1 << 30
.equ UNORDERED, 1 << 28

@ A kernel that is `\body` with the outcomes that it looks for in r3.
.macro comparison name, body, outcomes
    spread \name
    mov r3, #\outcomes
    b \body
.endm

.macro compare a, b
    vcmp.f32 \a, \b
    vmrs r2, fpscr
    tst r2, r3
.endm

.macro take_b a, b, lane, condition
    compare \a, \b
    it \condition
    vmov\condition\().f32 \a, \b
.endm

    comparison Min, .Ltake_b_unless, LESS
    comparison MinFrom, .Ltake_b_unless, LESS|EQUAL|UNORDERED
    comparison Max, .Ltake_b_if, LESS|UNORDERED
    comparison MaxFrom, .Ltake_b_if, LESS|EQUAL
    comparison AtLeastZero, .Ltake_b_if, LESS|EQUAL|UNORDERED

.Ltake_b_if:
    lanes take_b, ne
    b .Lresult

.Ltake_b_unless:
    lanes take_b, eq
    b .Lresult

@ ---- Tests. Each gathers a bit for each lane in r1, and flips those that r12 has.

.macro note_if condition, lane
    it \condition
    add\condition r1, #1 << \lane
.endm

.macro note_outcome a, b, lane, none:vararg
    compare \a, \b
    note_if ne, \lane
.endm

.macro note_equal a, b, lane, none:vararg
    vmov r2, \a
    vmov r3, \b
    cmp r2, r3
    note_if eq, \lane
.endm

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

.macro row_test name, body, outcomes
.Lrow_\name:
    mov r3, #\outcomes
    b \body
.endm

.Lone_TestGt:
    lanes note_carry, 1
    b 1f

    loop_fetch TestLt
.Lone_TestLt:
    lanes note_carry, 0
1:  rbit r1, r1
    and r1, r11, r1, lsr #16
    orrs r7, r1
    next

    row_test TestGt, .Lfail_if, LESS|EQUAL|UNORDERED
    comparison TestGe, .Lfail_if, LESS|UNORDERED
    row_test TestLt, .Lfail_unless, LESS
    comparison TestLe, .Lfail_unless, LESS|EQUAL

    spread TestEqInt
    mov r12, #-1
    b 1f
    spread TestNeInt
    mov r12, #0
1:  movs r1, #0
    lanes note_equal
    b 3f

.Lfail_if:
    mov r12, #0
    b 2f
.Lfail_unless:
    mov r12, #-1
2:  movs r1, #0
    lanes note_outcome
3:  eor r1, r1, r12
.Lfailed:

    and r1, r1, r11

    orrs r7, r1
    next
