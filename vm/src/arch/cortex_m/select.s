@ ---- Minimum, maximum and select

.macro take_b a, b, lane, condition
    compare \a, \b
    it \condition
    vmov\condition\().f32 \a, \b
.endm

@ An extreme of floats, which is `\body` with the outcomes that it looks for in r3. Its `_DX10`
@ form differs only in unordered lanes, and those are left to the operation's own function.
.macro extreme name, number, body, outcomes
.Lone_\number:
.Lone_\name:
    bl .Lspread
.Lrow_\number:
.Lrow_\name:
    mov r3, #\outcomes
    b \body
.endm

.macro clear_exceptions
    mov r2, #DEFAULT_NAN
    vmsr fpscr, r2
.endm

    extreme Min, MinNumber, .Ltake_b_unless, LESS|UNORDERED
    extreme MinFrom, MinNumberFrom, .Ltake_b_unless, LESS|EQUAL|UNORDERED
    extreme Max, MaxNumber, .Ltake_b_if, LESS
    extreme MaxFrom, MaxNumberFrom, .Ltake_b_if, LESS|EQUAL

    spread AtLeastZero
    mov r3, #LESS|EQUAL|UNORDERED
.Ltake_b_if:
    clear_exceptions
    lanes take_b, ne
    lsrs r2, #1                 @ Was there a NaN?
    bcc .Lresult
    b 1f

.Ltake_b_unless:
    clear_exceptions
    lanes take_b, eq
    lsrs r2, #1
    bcc .Lresult
1:  sub r10, #ROW_CYCLES
    mov r12, r1
    mov r3, #UNORDERED
    bl .Lgather_outcomes
    rbit r2, r1
    mov r1, r12
    lsr r12, r2, #16
    b .Lcall_in_some

@ The codes from MIN_INT on are the signed minimum and maximum, and then the unsigned ones. It does
@ not matter which of two equal integers is taken.
    spread ExtremeInt
    sub r2, r0, #MIN_INT << 8
    mov r12, #1 << 31
    bic r12, r12, r2, lsl #22
    bl .Lgather_order
    lsrs r2, r0, #9
    bcs .Lblend
    mvns r1, r1
    b .Lblend

@ Each shift brings the bits of two lanes into C and N.
.macro blend a0, a1, b0, b1, lane, none:vararg
    lsls r1, #2
    it cs
    vmovcs.f32 \a0, \b0
    it mi
    vmovmi.f32 \a1, \b1
.endm

    of_three Select
    lsls r2, r1, #19
    beq 1f                      @ The condition is in the accumulator.
    vstm r5, {s16-s31}
    mov r2, r1
    bl .Linput_to_accumulator
1:  bl .Lgather_nonzero
    ldr r2, [r12, #4]
    lsrs r2, #13
    bl .Linput_to_accumulator
    ldr r2, [r12, #8]
    bl .Linput_to_b
@ Takes b in the lanes that were gathered.
.Lblend:
    lsls r1, #15
    pairs blend
    sub r10, #2 * ROW_CYCLES
    b .Lresult
