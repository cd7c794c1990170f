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
    vmov.f32 \a, \b
    take_angle 122, .Lrare_\lane
    lsl r2, r3, r1
    rsb r1, r1, #32
    lsr r1, r3, r1
    mla r0, r1, r4, r0
    umlal r1, r0, r1, r5
    umlal r1, r0, r2, r4
    polynomial \b
.Lafter_\lane:
.endm

.macro rare_sine a, b, lane, none:vararg
.Lrare_\lane:
    mov r1, sp
    mov r2, lr
    bl .Lone_sine
    mov lr, r2
    vmov \b, r0
    b .Lafter_\lane
.endm

.macro first_eight body
    \body s16, s24, 0
    \body s17, s25, 1
    \body s18, s26, 2
    \body s19, s27, 3
    \body s20, s28, 4
    \body s21, s29, 5
    \body s22, s30, 6
    \body s23, s31, 7
.endm

    unary cos
    start_sines 1<<30
    b 1f
    unary sin
    start_sines 1<<31
@ To save flash it goes round twice. The upper eight lanes move down, and results take their places.
1:  mov lr, #2
2:  first_eight sine
    subs lr, #1
    bne 2b
.Lend_sines:
    pop {r0, r3-r11}
    b .Lnext

    first_eight rare_sine

@ Leaves the angle in r0 to the portable code. r1 is where the registers were pushed.
.Lone_sine:
    push {r0, r2, r3, lr}
    ldr r0, [r1, #2 * 4]
    ldr r1, [r1, #10 * 4]
    ldrb r0, [r0, #-3]          @ The action, by way of r4.
    find_function
    mov r3, r0
    ldr r0, [sp]
    blx r3
    pop {r1, r2, r3, pc}

@ Turns are less common, so their lanes go round a loop, on the stack.
    unary cos_turns
    start_sines 1<<30
    b 1f
    unary sin_turns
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
