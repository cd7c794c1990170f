@ The tuned engine for Cortex-M with an FPU. `plan/form.rs` says what each kind of step does, and
@ `plan/safety.rs` has the checks that this code relies on.
@
@ Each kernel ends by jumping to the next step's, through a table.
@
@   s16-s31  A, the accumulator         r4  the step's second word   r8   the uniforms
@   s0-s15   row b, or b in s0 alone    r5  row 0                    r9   the table
@   r0       the step's operand         r6  bytes in a row           r10  cycles left
@   r12      M, the last comparison     r7  failed lanes             r11  active lanes
@
@ A kernel may change r0-r3, lr and row 0. All but the loads and stores may change M.

.pushsection .text.mugo_vm_engine, "ax", %progbits
.syntax unified
@ The engine needs the DSP instructions, which the assembler takes an ARMv8-M core to lack.
.arch armv7e-m
.thumb
.fpu fpv4-sp-d16

@ Offsets in `Given`, whose address is on top of the stack.
.equ BUDGET, 16
.equ MASKS, 20
.equ WAVE, 24
.equ STEPS, 28
.equ STACK, 32
.equ FUNCTIONS, 40
.equ FIRST_LANE, 48
.equ THREADS, 52
.equ SPACES, 56
.equ WAVES, 64
.equ FULL_FUEL, 68
.equ RECENT_SPACE, 72
.equ RECENT_MEMORY, 80

@ Offsets in `Threads`.
.equ WAVE_NUMBER, 0
.equ GROUP, 4
.equ EXTENT, 16

@ Offsets in `Wave`.
.equ FUEL, 4
.equ DEPTH, 8
.equ ACTIVE, 16
.equ FAILED, 24
.equ WAITING, 32
.equ RETURNED, 40

.equ ONE_STRIP, 64      @ Bytes in a row of 16 lanes.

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

@ The same from the last two down, so that a carry that is shifted in ends at its lane's bit.
.macro pairs_down body, args:vararg
    \body s30, s31, s14, s15, 14, \args
    \body s28, s29, s12, s13, 12, \args
    \body s26, s27, s10, s11, 10, \args
    \body s24, s25, s8, s9, 8, \args
    \body s22, s23, s6, s7, 6, \args
    \body s20, s21, s4, s5, 4, \args
    \body s18, s19, s2, s3, 2, \args
    \body s16, s17, s0, s1, 0, \args
.endm

.macro next
    ldrb r1, [r4], #4
    ldrh r0, [r4, #-2]
    ldr pc, [r9, r1, lsl #2]
.endm

@ The step's action, before any word after its first has been taken.
.macro action to
    ldrb \to, [r4, #-3]
.endm

.macro row_address
    mla r0, r0, r6, r5
.endm

@ Turns the action in r0 into its portable function, as `lane::place` does, given `Given` in r1.
.macro find_function
    ldrd r1, r2, [r1, #FUNCTIONS]
    cmp r0, #0x87
    it hs
    subhs r0, #0xb9 - 0x87
    cmp r0, r2
    it hs
    movhs r0, #0
    ldr r0, [r1, r0, lsl #2]
.endm

@ The entries of the codes that are not tuned. The kernels' follow.
.macro begin_table
.p2align 2
.Ltable:
.rept 4
    .word .Lnot_tuned + 1
.endr
.endm

@ Called for each kernel in the table's order, so that one kernel can tell which comes next.
.set .Lcodes, 4
.macro name_code kernel
.set .Lcode_of_\kernel, .Lcodes
.set .Lcodes, .Lcodes + 1
.endm

.macro end_table
.size mugo_vm_engine, . - mugo_vm_engine
.popsection
.endm

@ ---- Entry and exits. It returns 1 if the slice is over, or else twice the lanes that are left of a transfer.

.global mugo_vm_engine
.hidden mugo_vm_engine
.type mugo_vm_engine, %function
.thumb_func
mugo_vm_engine:
    push {r0, r4-r11, lr}
    ldm r0, {r4-r6, r8, r10, r12}
    ldrh r11, [r12, #ACTIVE]
    ldrh r7, [r12, #FAILED]
    movw r9, #:lower16:.Ltable
    movt r9, #:upper16:.Ltable
.Lnext:
    next

.Lout_of_time:
    movs r0, #1
    b .Lleave
@ Leaves a step of control flow to the portable code.
.Ldecline:
    subs r4, #4
.Lnot_tuned:
    subs r4, #4
    movs r0, #0
.Lleave:
    ldr r2, [sp]
    ldr r1, [r2, #MASKS]
    str r4, [r2]
    str r10, [r2, #BUDGET]
    strh r11, [r1, #ACTIVE]
    strh r7, [r1, #FAILED]
    pop {r2, r4-r11, pc}

@ ---- Ways into a kernel

.macro unary name
.L\name\()_Accumulator:
.endm

@ A single value goes to s0.
.macro one_float name
.L\name\()_Uniform:
    add r0, r8, r0, lsl #2
    vldr s0, [r0]
    b 9f
.L\name\()_Literal:
    vldm r4!, {s0}
9:
.endm

@ Or to r3.
.macro one_integer name
.L\name\()_Uniform:
    ldr r3, [r8, r0, lsl #2]
    b 9f
.L\name\()_Literal:
    ldr r3, [r4], #4
9:
.endm

@ For a kernel that is too long to have twice. Any b goes to s0-s15 if `where` is `registers`, and
@ to a row at r0 if it is `memory`. r1 is the action. Each call returns to the end of the last.
.macro any_b name, where
.L\name\()_Uniform:
    bl .Luniform_to_\where
.L\name\()_Literal:
    bl .Lliteral_to_\where
.L\name\()_Row:
    bl .Lrow_to_\where
.endm

.macro fetches where
.Luniform_to_\where:
    action r1
    ldr r3, [r8, r0, lsl #2]
    add lr, #8
    b .Lvalue_to_\where
.Lliteral_to_\where:
    action r1
    ldr r3, [r4], #4
    add lr, #4
.Lvalue_to_\where:
.endm

.macro spread_b a0, a1, b0, b1, lane, none:vararg
    vmov \b0, \b1, r3, r3
.endm

    fetches registers
    pairs spread_b
    bx lr
.Lrow_to_registers:
    action r1
    row_address
    vldm r0, {s0-s15}
    bx lr

    fetches memory
.irp lane, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    str r3, [r5, #4 * \lane]
.endr
    mov r0, r5
    bx lr
.Lrow_to_memory:
    action r1
    row_address
    bx lr

@ ---- Loads and stores

.macro spread_a a0, a1, b0, b1, lane, none:vararg
    vmov \a0, \a1, r3, r3
.endm

.Lload_Row:
    row_address
.Lload_from_r0:
    vldm r0, {s16-s31}
    next

    one_integer load
    pairs spread_a
    next

@ Each shift brings the bits of two lanes into C and N.
.macro store_pair a0, a1, b0, b1, lane, none:vararg
.if \lane == 14
    lsls r2, r11, #17
.else
    lsls r2, #2
.endif
    it mi
    vstrmi \a0, [r0, #4 * \lane]
    it cs
    vstrcs \a1, [r0, #4 * \lane + 4]
.endm

.Lstore_masked_Row:
    add r2, r11, #1
    lsls r2, #16
    beq .Lstore_Row
    row_address
    pairs_down store_pair
    next

.Lstore_Row:
    row_address
    vstm r0, {s16-s31}
    next
