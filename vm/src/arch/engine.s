@ The tuned engine for Cortex-M with an FPU. `plan/step.rs` has the encoding of a step, and
@ `plan/tuning.rs` the kernels and the checks that this code relies on.
@
@ A step is three parts, each of which jumps to the next through a table:
@ fetch its inputs, run its kernel, and store its result unless that stays in the accumulator.
@
@   s16-s31  the accumulator            r4  the next step     r8   the uniforms
@   s0-s15   row b, or b in s0 alone    r5  row 0             r9   the table
@   r0       the step's first word      r6  bytes in a row    r10  cycles left
@   r1-r3, r12, lr  free in a kernel    r7  failed lanes      r11  active lanes

.pushsection .text.mugo_vm_engine, "ax", %progbits
.syntax unified
.thumb
.fpu fpv4-sp-d16

@ Offsets in `Registers`, whose address is on top of the stack.
.equ MASKS, 20
.equ BUDGET, 24
.equ STEPS, 28
.equ ONE_LANE, 32
.equ STACK, 36
.equ THREAD, 44

@ Offsets in `Wave`.
.equ FUEL, 4
.equ DEPTH, 8
.equ ACTIVE, 16
.equ FAILED, 24
.equ WAITING, 32
.equ RETURNED, 40

.equ ONE_STRIP, 64      @ Bytes in a row of 16 lanes.
.equ ROW_CYCLES, 64     @ Charged for a step on a row. Dear kernels take more.
.equ WAVE_CYCLES, 32    @ Charged for a step on the whole wave.

@ Expands `\body accumulator, b, lane, ...` for each lane.
.macro lanes body, args:vararg
    \body s16, s0, 0, \args
    \body s17, s1, 1, \args
    \body s18, s2, 2, \args
    \body s19, s3, 3, \args
    \body s20, s4, 4, \args
    \body s21, s5, 5, \args
    \body s22, s6, 6, \args
    \body s23, s7, 7, \args
    \body s24, s8, 8, \args
    \body s25, s9, 9, \args
    \body s26, s10, 10, \args
    \body s27, s11, 11, \args
    \body s28, s12, 12, \args
    \body s29, s13, 13, \args
    \body s30, s14, 14, \args
    \body s31, s15, 15, \args
.endm

@ Likewise for each two lanes: `\body a0, a1, b0, b1, first lane, ...`.
.macro pairs body, args:vararg
    \body s16, s17, s0, s1, 0, \args
    \body s18, s19, s2, s3, 2, \args
    \body s20, s21, s4, s5, 4, \args
    \body s22, s23, s6, s7, 6, \args
    \body s24, s25, s8, s9, 8, \args
    \body s26, s27, s10, s11, 10, \args
    \body s28, s29, s12, s13, 12, \args
    \body s30, s31, s14, s15, 14, \args
.endm

.macro dispatch
    ldm r4!, {r0, r1}
    lsrs r2, r1, #27
    ldr pc, [r9, r2, lsl #2]
.endm

.macro next cycles=ROW_CYCLES
    subs r10, #\cycles
    ble .Lout_of_time
    dispatch
.endm

@ The hottest kernels have this ending of their own. The others jump to `.Lresult`.
@ Row 0 is the accumulator, and the bit below the row's number says that the store is masked.
.macro result
    lsrs r2, r0, #21
    beq 9f
    mla r3, r2, r6, r5
    bcs .Lmasked
    vstm r3, {s16-s31}
9:  next
.endm

@ ---- Entry and exits

.global mugo_vm_engine
.hidden mugo_vm_engine
.type mugo_vm_engine, %function
.thumb_func
mugo_vm_engine:
    push {r0, r4-r11, lr}
    ldm r0, {r4-r10}
    cbz r7, 1f
    vldm r5, {s16-s31}
1:  ldrh r11, [r9, #ACTIVE]
    ldrh r7, [r9, #FAILED]
    movw r9, #:lower16:.Ltable
    movt r9, #:upper16:.Ltable
    dispatch

.Lout_of_time:
    vstm r5, {s16-s31}
    b 1f
@ Leaves a step whose inputs have been fetched to the portable code.
.Ldecline:
    ubfx r2, r0, #16, #3
    sub r4, r4, r2, lsl #2
.Lnot_tuned:
    subs r4, #8
1:  ldr r0, [sp]
    ldr r1, [r0, #MASKS]
    str r4, [r0]
    str r10, [r0, #BUDGET]
    strh r11, [r1, #ACTIVE]
    strh r7, [r1, #FAILED]
    pop {r0, r4-r11, pc}

@ ---- Fetches

.macro fetch name
.Lload_\name:
    ubfx r2, r1, #0, #11
    mla r2, r2, r6, r5
    vldm r2, {s16-s31}
.Lchain_\name:
.endm

.macro fetch_row name
    fetch \name
    ubfx r2, r1, #13, #11
    mla r2, r2, r6, r5
    vldm r2, {s0-s15}
.endm

.macro fetch_literal name
    fetch \name
    vldm r4!, {s0}
.endm

.macro loop_fetch name
.Lloop_\name:
    vldm r4!, {s0}
.endm

.macro kernel
    uxtb r2, r0
    ldr pc, [r9, r2, lsl #2]
.endm

    fetch none
    kernel

    fetch_row row
    kernel

    fetch uniform
    ubfx r2, r1, #13, #11
    add r2, r8, r2, lsl #2
    vldr s0, [r2]
    kernel

    fetch_literal literal
    kernel

@ ---- Stores

@ Each shift brings the bits of two lanes into N and C, from lanes 14 and 15 down.
.macro store_pair even, odd, lane, shift=2, from=r2
    lsls r2, \from, #\shift
    it mi
    vstrmi \even, [r3, #4 * \lane]
    it cs
    vstrcs \odd, [r3, #4 * \lane + 4]
.endm

.macro if_all_active label
    add r2, r11, #1
    lsls r2, #16
    beq \label
.endm

.Lmasked:
    if_all_active .Lunmasked
    store_pair s30, s31, 14, 17, r11
    store_pair s28, s29, 12
    store_pair s26, s27, 10
    store_pair s24, s25, 8
    store_pair s22, s23, 6
    store_pair s20, s21, 4
    store_pair s18, s19, 2
    store_pair s16, s17, 0
    next

.Lunmasked:
    vstm r3, {s16-s31}
.Lnext:
    next

@ ---- Kernels. Each has an entry for a row as b, and one for a single value or none.

.macro unary name
.Lrow_\name:
.Lone_\name:
.endm

@ For a kernel that is too long to have twice.
.macro spread name
.Lone_\name:
    bl .Lspread
.Lrow_\name:
.endm

.macro spread_lane a, b, lane, none:vararg
.if \lane
    vmov.f32 \b, s0
.endif
.endm

.Lspread:
    lanes spread_lane
    bx lr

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
    push {r0, r4, r5, r6}
    vpush {s16-s31}
    movs r4, #15 * 4
1:  ldr r0, [sp, r4]
    ldrb r1, [sp, #64 + 1]
    ldr r2, [sp, #64 + 16]
    ldr r2, [r2, #ONE_LANE]
    blx r2
    str r0, [sp, r4]
    subs r4, #4
    bpl 1b
    vpop {s16-s31}
    pop {r0, r4, r5, r6}
    sub r10, #16 * 64
    b .Lresult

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

@ ---- Sine and cosine, as docs/numerics.md defines them
@
@ They need every register. r3 gathers a significand, r4 and r5 are 2^64 / 2 pi, r6 to r10 are the
@ coefficients, and r11 is the phase to start from, for a negative angle if this is a sine.

.macro start_sines start
    mov r1, #\start
    bl .Lstart_sines
.endm

.Lstart_sines:
    push {r0, r3-r11}
    mov r11, r1
    adr r1, .Lsine_constants
    ldm r1, {r3-r10}
    bx lr

.p2align 2
.Lsine_constants:
    .word 0x08000000            @ A significand's implicit bit, 4 places up.
    .word 0x28be60db
    .word 0x93910549            @ One less, as the first multiply adds r1 to its own product.
    .word 20819960, -160589396, 684529129, -1387196506, 843314852

@ Goes to `rare` unless the exponent of r0 is from `lowest` to 149, and puts the difference in r1.
.macro take_angle lowest, rare
    ubfx r1, r0, #23, #8
    subs r1, #\lowest
    cmp r1, #150 - \lowest
    bhs \rare
    bfi r3, r0, #4, #23
    orr r0, r0, #1 << 30
    and r0, r0, r11
.endm

@ The sine of the phase in r0.
.macro polynomial result
    lsls r1, r0, #1
    eors r0, r1
    smmul r2, r1, r1
    smmla r12, r6, r2, r7
    smmla r12, r12, r2, r8
    smmla r12, r12, r2, r9
    smmla r12, r12, r2, r10
    smmul r1, r1, r12
    eor r1, r1, r0, asr #31
    sub r1, r1, r0, asr #31
    vmov \result, r1
    vcvt.f32.s32 \result, \result, #28
.endm

@ The magnitude as a fixed-point number in r1:r2, times 1 / 2 pi, is the phase.
.macro sine a, b, lane, none:vararg
    vmov r0, \a
    take_angle 122, .Lrare_\lane
    lsl r2, r3, r1
    rsb r1, r1, #32
    lsr r1, r3, r1
    mla r0, r1, r4, r0
    umlal r1, r0, r1, r5
    umlal r1, r0, r2, r4
    polynomial \a
.Lafter_\lane:
.endm

.macro rare_sine a, b, lane, none:vararg
.Lrare_\lane:
    mov r1, sp
    bl .Lone_sine
    vmov \a, r0
    b .Lafter_\lane
.endm

    unary Cos
    start_sines 1<<30
    b 1f
    unary Sin
    start_sines 1<<31
1:  lanes sine
.Lend_sines:
    pop {r0, r3-r11}
    sub r10, #16 * 26
    b .Lresult

    lanes rare_sine

@ Leaves the angle in r0 to the portable code. r1 is where the registers were pushed.
.Lone_sine:
    push {r3, lr}
    ldr r2, [r1, #10 * 4]
    ldr r2, [r2, #ONE_LANE]
    ldrb r1, [r1, #1]
    blx r2
    pop {r3, pc}

@ Turns are less common, so their lanes go round a loop, on the stack.
    unary CosTurns
    start_sines 1<<30
    b 1f
    unary SinTurns
    start_sines 1<<31
1:  mov r4, sp
    vpush {s16-s31}
2:  ldr r0, [r4, #-4]!
    take_angle 120, 4f
    lsrs r2, r3, #2
    lsls r2, r1
    add r0, r2
    polynomial s0
    vstr s0, [r4]
3:  cmp r4, sp
    bne 2b
    vpop {s16-s31}
    b .Lend_sines
4:  add r1, sp, #64
    bl .Lone_sine
    str r0, [r4]
    b 3b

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
    spread MulInt
    integer_row mul
    spread And
    integer_row and
    spread Or
    integer_row orr
    spread Xor
    integer_row eor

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

@ ---- Steps for the whole wave. They are declined in a wave of several strips.

.macro whole_wave name
    unary \name
    cmp r6, #ONE_STRIP
    bne .Ldecline
.endm

.macro scalar name
    whole_wave \name
    ubfx r1, r1, #0, #11
    ldr r2, [r8, r1, lsl #2]
    vmov r3, s0
.endm

    

    whole_wave ScalarMove
    vmov r2, s0
    b 1f

    loop_fetch ScalarAdd
    scalar ScalarAdd
    add r2, r3
1:  lsrs r1, r0, #21
    str r2, [r8, r1, lsl #2]
.Lnext_for_wave:
    next WAVE_CYCLES

.macro scalar_test name, holds
    scalar \name
    cmp r2, r3
    b\holds .Lnext_for_wave
    b .Lall_fail
.endm

    scalar_test ScalarGt, gt
    scalar_test ScalarGe, ge
    scalar_test ScalarLt, lt
    scalar_test ScalarLe, le
    scalar_test ScalarHi, hi
    scalar_test ScalarHs, hs
    scalar_test ScalarLs, ls
    loop_fetch ScalarLo
    scalar ScalarLo
    cmp r2, r3
    bhs .Lall_fail
    next WAVE_CYCLES
.Lall_fail:
    mov r1, #-1
    b .Lfailed

@ ---- Control flow, as `run/flow.rs` has it. s0 is the step to skip to.

@ With the wave in r12 and `Registers` in r1, puts the address of the stack's entry r2 in r3.
.macro stack_entry
    ldrd r3, lr, [r1, #STACK]
    cmp r2, lr
    bhs .Ldecline
    add r3, r3, r2, lsl #4
.endm

.macro find_wave
    ldr r1, [sp]
    ldr r12, [r1, #MASKS]
.endm

.macro push_active
    find_wave
    ldr r2, [r12, #DEPTH]
    stack_entry
    adds r2, #1
    str r2, [r12, #DEPTH]
    movs r2, #0
    strd r11, r2, [r3]
    strd r2, r2, [r3, #8]
.endm

@ The lanes that entered the innermost construct go to r3, and the depth without it to r2.
.macro entered
    find_wave
    ldr r2, [r12, #DEPTH]
    subs r2, #1
    stack_entry
    ldrh r3, [r3]
.endm

    whole_wave Loop
    push_active
    b .Lnext_for_wave

    whole_wave If
    push_active
    b 1f
    whole_wave Keep
1:  and r3, r7, r11
    bics r7, r3
    bics r11, r11, r3
    b .Lskip_if_none

    whole_wave Else
    entered
    ldrh r2, [r12, #WAITING]
    bics r3, r2
    bics r11, r3, r11
    b .Lskip_if_none

    whole_wave EndIf
    entered
    ldrh r1, [r12, #WAITING]
    b 1f
    whole_wave EndLoop
    entered
    ldrh r1, [r12, #RETURNED]
1:  str r2, [r12, #DEPTH]
    bics r3, r1
    ldrh r1, [r12, #WAITING]
    bics r1, r3
    strh r1, [r12, #WAITING]
    orrs r11, r11, r3
    b .Lskip_if_none

    whole_wave Break
    mov r3, r11
    b 2f
    loop_fetch BreakUnless
    whole_wave BreakUnless
    ands r3, r7, r11
    bne 1f
    next WAVE_CYCLES
1:  bics r7, r3
2:  find_wave
    ldrh r1, [r12, #WAITING]
    orrs r1, r3
    strh r1, [r12, #WAITING]
    bics r11, r11, r3
.Lskip_if_none:
    bne .Lnext_for_wave
    ldr r1, [sp]
    b .Ljump

    loop_fetch Repeat
    whole_wave Repeat
    cmp r11, #0
    beq .Lnext_for_wave
    find_wave
    ldr r2, [r12, #FUEL]
    subs r2, #1
    bls .Ldecline               @ Out of fuel.
    str r2, [r12, #FUEL]
.Ljump:
    ldr r3, [r1, #STEPS]
    vmov r2, s0
    add r4, r3, r2, lsl #2
    next WAVE_CYCLES

@ ---- The table: the entries of the fetches, and then the two entries of each kernel.

.macro entries name
    .word .Lrow_\name + 1, .Lone_\name + 1
.endm

.p2align 2
.Ltable:
    .word .Lnot_tuned + 1
.irp second, none, row, uniform, literal, row_Add, literal_Add, row_Sub, literal_Sub
    .word .Lchain_\second + 1, .Lload_\second + 1
.endr
.irp second, row_SubFrom, literal_SubFrom, row_Mul, literal_Mul, Square
    .word .Lchain_\second + 1, .Lload_\second + 1
.endr
.irp name, TestLt, ScalarAdd, ScalarLo, BreakUnless, Repeat
    .word .Lloop_\name + 1
.endr
