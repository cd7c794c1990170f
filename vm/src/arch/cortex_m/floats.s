@ ---- Float arithmetic, conversions and copies

.macro with_row a, b, lane, op
    \op \a, \a, \b
.endm
.macro with_one a, b, lane, op, one=s0
    \op \a, \a, \one
.endm
.macro from_row a, b, lane, op
    \op \a, \b, \a
.endm
.macro from_one a, b, lane, op
    \op \a, s0, \a
.endm
.macro with_itself a, b, lane, op
    \op \a, \a, \a
.endm
.macro alone a, b, lane, op
    \op \a, \a
.endm

@ The hottest kernels have fetches of their own in front.
.macro arithmetic name, op, side
    fetch_row row_\name
.Lrow_\name:
    lanes \side\()_row, \op
    result
    fetch_literal literal_\name
.Lone_\name:
    lanes \side\()_one, \op
    result
.endm

    arithmetic Add, vadd.f32, with
    arithmetic Sub, vsub.f32, with
    arithmetic SubFrom, vsub.f32, from
    arithmetic Mul, vmul.f32, with

    fetch Square
    unary Square
    lanes with_itself, vmul.f32
    result

    unary Pass
.Lresult:
    result

    unary Broadcast
    lsrs r2, r0, #21
    mla r3, r2, r6, r5
    bcc 1f
    if_all_active 1f
    store_pair s0, s0, 14, 17, r11
.irp lane, 12, 10, 8, 6, 4, 2, 0
    store_pair s0, s0, \lane
.endr
    next
1:  vmov r2, s0
.irp lane, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    str r2, [r3, #4 * \lane]
.endr
    b .Lnext

    unary Negate
    lanes alone, vneg.f32
    b .Lresult

.Lsubtract_floor:
    lanes with_row, vsub.f32
    @ A fraction is never negative, but -0 less the +0 that stands for its floor is.
    unary Absolute
    lanes alone, vabs.f32
    b .Lresult

    unary FloatToInt
    lanes alone, vcvt.s32.f32
    b .Lresult

    unary FloatToUint
    lanes alone, vcvt.u32.f32
    b .Lresult

    unary IntToFloat
    lanes alone, vcvt.f32.s32
    b .Lresult

    unary UintToFloat
    lanes alone, vcvt.f32.u32
    b .Lresult

    unary Sqrt
    lanes alone, vsqrt.f32
    b .Ldear

    spread Div
    lanes with_row, vdiv.f32
    b .Ldear

    spread DivInto
    lanes from_row, vdiv.f32
.Ldear:
    sub r10, #16 * 14
    b .Lresult

@ ---- Rounding down

.macro round_down a, b, lane, none:vararg
    vcvtr.s32.f32 \b, \a
    vcvt.f32.s32 \b, \b
.endm

.equ DEFAULT_NAN, 1 << 25
.equ ROUND_DOWN, 2 << 22

@ Puts the floors in s0-s15, by way of integers, and leaves the FPU rounding down. If a value is
@ too large for that, or NaN, it does the whole step lane by lane instead and does not return.
.Lfloors:
    mov r1, #DEFAULT_NAN | ROUND_DOWN
    vmsr fpscr, r1
    lanes round_down
    vmrs r2, fpscr
    mov r1, #DEFAULT_NAN
    lsrs r2, #1                 @ Invalid operation?
    it cc
    bxcc lr
    vmsr fpscr, r1
    movs r1, #0
    b .Lcall

    unary Fract
    bl .Lfloors
    vmsr fpscr, r1
    b .Lsubtract_floor

    unary Floor
    bl .Lfloors
    @ An integer has no -0. When rounding down, adding a zero of the input's sign brings it back.
    vmov r2, s0
    movs r3, #0
    vmov s0, r3
    lanes with_one, vmul.f32
    vmov s0, r2
    lanes with_row, vadd.f32
    vmsr fpscr, r1
    b .Lresult
