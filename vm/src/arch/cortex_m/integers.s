@ ---- Integers, two lanes at a time

@ With the row at r0.
.macro integers a0, a1, b0, b1, lane, op
    ldm r0!, {r1, r2}
    vmov r3, r12, \a0, \a1
    \op\()s r1, r3
    \op r2, r12
    vmov \a0, \a1, r1, r2
.endm

@ With r3.
.macro integers_with_one a0, a1, b0, b1, lane, op
    vmov r1, r2, \a0, \a1
    \op\()s r1, r3
    \op\()s r2, r3
    vmov \a0, \a1, r1, r2
.endm

.macro with_r3 op
    pairs integers_with_one, \op
    b .Lnext
.endm

.macro with_r0 op
    pairs integers, \op
    b .Lnext
.endm

@ To add a row, to take one away and to add a multiple of one are the same with a factor in lr.
.macro add_multiples a0, a1, b0, b1, lane, none:vararg
    ldm r0!, {r1, r2}
    vmov r3, r12, \a0, \a1
    mla r1, r1, lr, r3
    mla r2, r2, lr, r12
    vmov \a0, \a1, r1, r2
.endm

.Ladd_int_product_Uniform:
    ldr r1, [r4], #4
    ldr lr, [r8, r1, lsl #2]
    b 1f
.Ladd_int_product_Literal:
    ldr lr, [r4], #4
    b 1f
.Lsub_int_Row:
    mov lr, #-1
    b 1f
.Ladd_int_Row:
    mov lr, #1
1:  row_address
    pairs add_multiples
    next

.Lsub_int_Uniform:
    ldr r3, [r8, r0, lsl #2]
    negs r3, r3
    b 1f
    one_integer add_int
1:  with_r3 add

    one_integer shl
    and r3, #31
    movs r2, #1
    lsl r3, r2, r3
    b 1f
    one_integer mul_int
1:  with_r3 mul
.Lmul_int_Row:
    row_address
    with_r0 mul

@ The modifiers of a float come as these two masks.
    one_integer and
    adds r1, r3, #1
    bvs .Labsolute
    with_r3 and
.Land_Row:
    row_address
    with_r0 and

    any_b or, memory
    with_r0 orr

    one_integer xor
    subs r1, r3, #1
    bvs .Lnegate
    bl .Lvalue_to_memory
    b 1f
.Lxor_Row:
    row_address
1:  with_r0 eor

.macro shift name, op
    one_integer \name
    and r3, #31
    with_r3 \op
.endm

    shift shr, lsr
    shift sar, asr

.macro xor_shifted a0, a1, b0, b1, lane, none:vararg
    vmov r1, r2, \a0, \a1
.irp value, r1, r2
    lsr r0, \value, r3
    eors \value, r0
.endr
    vmov \a0, \a1, r1, r2
.endm

.Lxor_shifted_Literal:
    ldr r3, [r4], #4
    and r3, #31
    pairs xor_shifted
    b .Lnext

@ ---- Those that are too rare to unroll go round a loop, with a lane of A in r1 and of b in r2.

.macro each_lane
    vpush {s16-s31}
    add lr, r0, #ONE_STRIP
    mov r12, sp
1:  ldm r0!, {r2}
    ldr r1, [r12]
.endm

.macro end_of_lane
    str r1, [r12], #4
    cmp r0, lr
    bne 1b
    vpop {s16-s31}
    b .Lnext
.endm

.Lshr_Row:
    row_address
    each_lane
    and r2, #31
    lsrs r1, r2
    end_of_lane

@ Flipping the bits of r3 makes any extreme an unsigned minimum.
.Lmin_int_Row:
    mov r3, #1 << 31
    b 2f
.Lmax_int_Row:
    mvn r3, #1 << 31
2:  row_address
    b 3f
    any_b extreme_uint, memory
    and r3, r1, #1
    subs r3, #1
3:  each_lane
    eors r1, r3
    eors r2, r3
    cmp r2, r1
    it lo
    movlo r1, r2
    eors r1, r3
    end_of_lane

.macro limit a0, a1, b0, b1, lane, beyond
    vmov r1, r2, \a0, \a1
    cmp r1, r3
    it \beyond
    vmov\beyond \a0, r3
    cmp r2, r3
    it \beyond
    vmov\beyond \a1, r3
.endm

    one_integer min_int
    pairs limit, gt
    b .Lnext

    one_integer max_int
    pairs limit, lt
    b .Lnext

@ ---- Bytes

.macro byte_address
    ldr r3, [r4], #4
    row_address
    bfi r0, r3, #0, #2
.endm

.macro two_bytes lane
.if \lane < 8
    ldrb r1, [r0, #4 * \lane]
    ldrb r2, [r0, #4 * \lane + 4]
.else
    ldrb r1, [r3, #4 * \lane - 32]
    ldrb r2, [r3, #4 * \lane - 28]
.endif
.endm

.macro load_bytes a0, a1, b0, b1, lane, none:vararg
    two_bytes \lane
    vmov \a0, \a1, r1, r2
.endm

.macro add_bytes a0, a1, b0, b1, lane, none:vararg
    two_bytes \lane
    vmov r12, lr, \a0, \a1
    add r1, r12
    add r2, lr
    vmov \a0, \a1, r1, r2
.endm

.Lload_byte_Literal:
    byte_address
    add r3, r0, #32
    pairs load_bytes
    b .Lnext

.Ladd_byte_Literal:
    byte_address
    add r3, r0, #32
    pairs add_bytes
    b .Lnext

.macro pack a0, a1, b0, b1, lane, none:vararg
    ldm r0!, {r1, r2}
    vmov r3, r12, \a0, \a1
    usat r3, #8, r3
    usat r12, #8, r12
    orr r1, r3, r1, lsl #8
    orr r2, r12, r2, lsl #8
    vmov \a0, \a1, r1, r2
.endm

.Lpack_Literal:
    bl .Lliteral_to_memory
.Lpack_Row:
    bl .Lrow_to_memory
    movs r3, #0
    movt r3, #0x437f            @ 255.0
    vmov s0, r3
    vmov.f32 s1, #0.5
    lanes with_one, vmul.f32
    lanes with_one, vadd.f32, s1
    lanes alone, vcvt.s32.f32
    pairs pack
    b .Lnext

@ ---- Ids

@ Each bit of a lane's number adds its own weight to the id. In Gray's order one bit changes from lane
@ to lane, so each takes one addition.
.macro count_on a, op, weight
    \op r0, \weight
    vmov \a, r0
.endm

@ The other three lanes of a quad.
.macro count_four a1, a2, a3, second_bit
    count_on \a1, adds, r2
    count_on \a2, \second_bit, r3
    count_on \a3, subs, r2
.endm

.macro weigh to, bit
    and \to, lr, #\bit
    lsr \to, r1
.endm

.Lcount_Literal:
    ldr r1, [r4], #4            @ The shift is at the bottom, which is all that a shift looks at.
    ldr r3, [sp]
    ldrd r2, r3, [r3, #FIRST_LANE]
    ldr r0, [r3], #GROUP
    muls r0, r6
    add r2, r2, r0, lsr #2      @ The first lane's index.
    lsrs r0, r1, #30            @ A fourth axis would be the extent's first.
    ldr r0, [r3, r0, lsl #2]
    ubfx r3, r1, #18, #11
    ubfx lr, r1, #8, #10
    lsrs r2, r1
    and r2, lr
    mla r0, r0, r3, r2
    lsl lr, r1
.irp weight, "r2, 1", "r3, 2", "r12, 4", "lr, 8"
    weigh \weight
.endr
    vmov s16, r0
    count_four s17, s19, s18, adds
    count_on s22, add, r12
    count_four s23, s21, s20, subs
    count_on s28, add, lr
    count_four s29, s31, s30, adds
    count_on s26, sub, r12
    count_four s27, s25, s24, subs
    next
