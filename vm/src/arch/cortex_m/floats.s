@ ---- Float arithmetic and conversions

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

.macro arithmetic_on_rows name, op, side
.L\name\()_Row:
    row_address
    vldm r0, {s0-s15}
.p2align 2
.L\name\()_b:
    lanes \side\()_row, \op
    next
.endm

.macro arithmetic name, op, side
    arithmetic_on_rows \name, \op, \side
    one_float \name
.L\name\()_one:
    lanes \side\()_one, \op
    next
.endm

.p2align 2
    arithmetic add, vadd.f32, with
    arithmetic_on_rows sub, vsub.f32, with
    one_float sub
    vneg.f32 s0, s0
    b .Ladd_one
    arithmetic sub_from, vsub.f32, from
    arithmetic mul, vmul.f32, with

    unary mul
    lanes with_itself, vmul.f32
    next

@ ---- Products as b. Each is made in s0-s15, and then goes on at r2, in the kernel that takes it.

.macro product_for name, second
.L\name\()_product_\second:
    adr r2, .L\name\()_b
.endm

.macro products second
.irp name, sub, sub_from
    product_for \name, \second
    b .Lproduct_\second
.endr
    product_for add, \second
.Lproduct_\second:
    row_address
.endm

.macro square a, b, lane, none:vararg
    vmul.f32 \b, \b, \b
.endm

    products Accumulator
    adds r4, #4
    vldm r0, {s0-s15}
    lanes square
    mov pc, r2

@ No register is free, so the last of A makes room for the factor.
.macro scale a, b, lane, none:vararg
    vmul.f32 \b, \b, s31
.endm

    products Uniform
    ldr r3, [r4], #4
    ldr r3, [r8, r3, lsl #2]
    b 1f
    products Literal
    ldr r3, [r4], #4
1:  vmov r1, s31
    vmov s31, r3
    vldm r0, {s0-s15}
    lanes scale
    vmov s31, r1
    mov pc, r2

@ Likewise the last four.
.macro four_products b0, b1, b2, b3
    vldm r0!, {s28-s31}
    vmul.f32 \b0, \b0, s28
    vmul.f32 \b1, \b1, s29
    vmul.f32 \b2, \b2, s30
    vmul.f32 \b3, \b3, s31
.endm

    products Row
    vldm r0, {s0-s15}
    ldr r0, [r4], #4
    row_address
    vmov r1, r3, s28, s29
    vmov r12, lr, s30, s31
    four_products s0, s1, s2, s3
    four_products s4, s5, s6, s7
    four_products s8, s9, s10, s11
    four_products s12, s13, s14, s15
    vmov s28, s29, r1, r3
    vmov s30, s31, r12, lr
    mov pc, r2

@ ---- The rest

.Lnegate:
    lanes alone, vneg.f32
    next

.Lsubtract_floor:
    lanes with_row, vsub.f32
    @ A fraction is never negative, but -0 less the +0 that stands for its floor is.
.Labsolute:
    lanes alone, vabs.f32
    next

.macro of_one name, op
    unary \name
    lanes alone, \op
    b .Lnext
.endm

    of_one int_to_float, vcvt.f32.s32
    of_one uint_to_float, vcvt.f32.u32
    of_one sqrt, vsqrt.f32

    any_b div, registers
    lanes with_row, vdiv.f32
    b .Lnext

    any_b div_into, registers
    lanes from_row, vdiv.f32
    b .Lnext

@ ---- Floats to integers
@
@ WGSL limits the result to the largest that a float can hold. Where no lane has saturated, that
@ changes nothing, so a step that follows to do it is left out.

.equ DEFAULT_NAN, 1 << 25
.equ MIN_INT, 0x63
.equ MIN_UINT, 0x65

.macro to_integer name, op, limit
    unary \name
    mov r2, #DEFAULT_NAN        @ Clears the flags of exceptions.
    vmsr fpscr, r2
    lanes alone, \op
    movw r1, #\limit
.endm

    to_integer float_to_uint, vcvt.u32.f32, "MIN_UINT << 8 | .Lcode_of_extreme_uint_Literal"
    mvn r3, #0xff
    b 1f
    to_integer float_to_int, vcvt.s32.f32, "MIN_INT << 8 | .Lcode_of_min_int_Literal"
    mvn r3, #1 << 31
    subs r3, #0x7f
1:  ldrh r0, [r4]
    cmp r0, r1
    bne .Lnext
    ldr r0, [r4, #4]
    vmrs r2, fpscr
    lsls r2, #31                @ Invalid operation?
    it eq
    cmpeq r0, r3
    it eq
    addeq r4, #8
    next

@ ---- Rounding

.macro round_whole a, b, lane, none:vararg
    vcvtr.s32.f32 \b, \a
    vcvt.f32.s32 \b, \b
.endm

.equ ROUND_DOWN, 2 << 22

@ Puts the floors in s0-s15, by way of integers, and leaves the FPU rounding down. If a value is
@ too large for that, or NaN, it does the whole step lane by lane instead and does not return.
.Lfloors:
    mov r1, #DEFAULT_NAN | ROUND_DOWN
@ The same in the mode that r1 has.
.Lwholes:
    vmsr fpscr, r1
    lanes round_whole
    vmrs r2, fpscr
    mov r1, #DEFAULT_NAN
    lsrs r2, #1                 @ Invalid operation?
    it cc
    bxcc lr
    vmsr fpscr, r1
    mov r12, r11
    b .Lcall_unary

    unary fract
    bl .Lfloors
    vmsr fpscr, r1
    b .Lsubtract_floor

@ The codes of `ceil`, `trunc` and `round` end in 1, 2 and 3, and the FPU's modes are 1, 3 and 0.
    unary round
    action r0
    lsls r0, #30
    lsrs r0, #29
    movs r2, #1 << 2 | 3 << 4
    lsrs r2, r0
    mov r1, #DEFAULT_NAN
    bfi r1, r2, #22, #2
    bl .Lwholes
    orr r2, r1, #ROUND_DOWN
    vmsr fpscr, r2
    b 1f

    unary floor
    bl .Lfloors
    @ An integer has no -0. When rounding down, adding a zero of the input's sign brings it back.
1:  vmov r2, s0
    movs r3, #0
    vmov s0, r3
    lanes with_one, vmul.f32
    vmov s0, r2
    lanes with_row, vadd.f32
    vmsr fpscr, r1
    b .Lnext
