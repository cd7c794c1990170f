@ ---- Integers, two lanes at a time

.macro integers a0, a1, b0, b1, lane, op
    vmov r1, r2, \a0, \a1
    vmov r3, r12, \b0, \b1
    \op\()s r1, r3
    \op r2, r12
    vmov \a0, \a1, r1, r2
.endm

.macro integers_with_one a0, a1, b0, b1, lane, op
    vmov r1, r2, \a0, \a1
    \op\()s r1, r3
    \op\()s r2, r3
    vmov \a0, \a1, r1, r2
.endm

.macro integer_one name, op
.Lone_\name:
    vmov r3, s0
    pairs integers_with_one, \op
    b .Lresult
.endm

.macro integer_row op
    pairs integers, \op
    b .Lresult
.endm

    integer_one AddInt, add
.Lrow_AddInt:
    integer_row add
    spread SubInt
    integer_row sub
    integer_one MulInt, mul
.Lrow_MulInt:
    integer_row mul
    spread And
    integer_row and
    spread Or
    integer_row orr
    spread Xor
    bl .Lexclusive_or
    b .Lresult
.Lexclusive_or:
    pairs integers, eor
    bx lr

.macro count a, b, lane, none:vararg
    lsr lr, r2, r1
    and lr, lr, r3
    add lr, r12
    vmov \a, lr
    adds r2, #1
.endm

@ A shift by a register looks only at its low byte, which is where b has the shift.
    unary Count
    vmov r1, s0
    ldr r3, [sp]
    ldr r2, [r3, #THREAD]!
    lsr r12, r1, #30
    ldr r12, [r3, r12, lsl #2]
    ubfx r3, r1, #18, #11
    mul r12, r12, r3
    ubfx r3, r1, #8, #10
    lanes count
    b .Lresult

@ These are chosen only for a literal below 32.
.Lrow_Shl:
    integer_one Shl, lsl
.Lrow_Shr:
    integer_one Shr, lsr
.Lrow_Sar:
    integer_one Sar, asr

.macro pack a0, a1, b0, b1, lane, none:vararg
    vmov r1, r2, \a0, \a1
    vmov r3, r12, \b0, \b1
    usat r1, #8, r1
    usat r2, #8, r2
    orr r1, r1, r3, lsl #8
    orr r2, r2, r12, lsl #8
    vmov \a0, \a1, r1, r2
.endm

    spread Pack
    vmov r1, r2, s0, s1
    movs r3, #0
    movt r3, #0x437f            @ 255.0
    vmov s0, r3
    vmov.f32 s1, #0.5
    lanes with_one, vmul.f32
    lanes with_one, vadd.f32, s1
    lanes alone, vcvt.s32.f32
    vmov s0, s1, r1, r2
    pairs pack
    sub r10, #ROW_CYCLES
    b .Lresult
