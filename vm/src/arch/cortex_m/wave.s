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
    b .Lscalar_result

    loop_fetch ScalarAdd
    scalar ScalarAdd
    add r2, r3
.Lscalar_result:
    lsrs r1, r0, #21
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
    orr r7, r11
    b .Lnext

    whole_wave ScalarCall
    ubfx r2, r1, #0, #11
    ldr r2, [r8, r2, lsl #2]
    vmov r3, s0
    carry_if_swapped
    itt cs
    movcs r3, r2
    vmovcs r2, s0
    push {r0-r3}
    find_function 16
    sub r10, r1
    mov r3, r0
    ldrd r0, r1, [sp, #8]
    blx r3
    mov r2, r0
    ldr r0, [sp], #16
    sub r10, #WAVE_CYCLES
    tst r0, #TO_FLAG << 19
    beq .Lscalar_result
    cmp r2, #0
    beq .Lall_fail
    b .Lnext_for_wave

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
