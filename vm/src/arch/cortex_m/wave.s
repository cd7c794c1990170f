@ ---- Scalars. Like control flow, they are tuned only for a wave of one strip.

.Lscalar_move_Uniform:
    ldr r2, [r4], #4
    ldr r2, [r8, r2, lsl #2]
    b .Lscalar_result
.Lscalar_move_Literal:
    ldr r2, [r4], #4
    b .Lscalar_result

.macro scalar name
.L\name\()_Literal:
    ldr r3, [r4], #4
    ldr r2, [r8, r0, lsl #2]
.endm

    scalar scalar_add
    add r2, r3
.Lscalar_result:
    str r2, [r8, r0, lsl #2]
    next

.macro scalar_test name, fails
    scalar \name
    cmp r2, r3
    b\fails .Lall_fail
    next
.endm

    scalar_test scalar_less, ge
    scalar_test scalar_below, hs
.Lall_fail:
    orr r7, r11
    b .Lnext

@ Turns the field of a general step at r4 into its value. A row counts as a small number.
.macro scalar_input field
    lsls r3, \field, #31
    lsr \field, \field, #2
    bcs 1f
    it mi
    ldrmi \field, [r8, \field, lsl #2]
    b 2f
1:  it pl
    ldrpl \field, [r4, \field, lsl #2]
2:
.endm

@ Any operation on two scalars, as a general step.
.Lscalar_call_Uniform:
    action r0
    ldr r1, [sp]
    find_function
    mov r12, r0
    ldrh r0, [r4], #-4
    ldrh r1, [r4, #6]
    scalar_input r0
    scalar_input r1
    blx r12
    mov r2, r0
    ldm r4!, {r1}
    lsrs r0, r1, #29
    add r4, r4, r0, lsl #2
    adds r4, #4
    ubfx r0, r1, #18, #11
    lsls r1, #15                @ Is the output a test?
    bcc .Lscalar_result
    cmp r2, #0
    beq .Lall_fail
    b .Lnext

@ ---- Control flow, as `run/flow.rs` has it

.macro flow name
.L\name\()_Literal:
    adds r4, #4
    subs r10, r10, r0, lsr #2
.endm

@ Puts `Given` in r1 and the wave in r12.
.macro find_wave
    ldr r1, [sp]
    ldr r12, [r1, #WAVE]
.endm

@ Puts the address of the stack's entry r2 in r3.
.macro stack_entry
    ldrd r3, lr, [r1, #STACK]
    cmp r2, lr
    bhs .Ldecline
    add r3, r3, r2, lsl #4
.endm

.macro push_active
    find_wave
    ldr r2, [r12, #DEPTH]
    stack_entry
    adds r2, #1
    str r2, [r12, #DEPTH]
    movs r2, #0
    str r11, [r3]
    str r2, [r3, #4]
.endm

@ The lanes that entered the innermost construct go to r3, and the depth without it to r2.
.macro entered
    find_wave
    ldr r2, [r12, #DEPTH]
    subs r2, #1
    stack_entry
    ldrh r3, [r3]
.endm

    flow loop
    push_active
    strd r2, r2, [r3, #8]
    b .Lnext_if_time

    flow tick
    b .Lnext_if_time

@ An `if` that no lane enters, and that has no `else`, goes past its end with nothing pushed.
.Lnone_enter:
    ldr r1, [sp]
    ldr r2, [r4, #-4]
    ldr r3, [r1, #STEPS]
    add r3, r3, r2, lsl #2
    ldrb r2, [r3], #8
    cmp r2, #.Lcode_of_end_if_Literal
    bne 2f
    bic r7, r11
    mov r4, r3
    next

    flow if
    bics r3, r11, r7
    beq .Lnone_enter
2:  push_active
    b 1f
    flow keep
1:  and r3, r7, r11
    bics r7, r3
    bics r11, r11, r3
    beq .Lskip
    next

    flow else
    entered
    ldrh r2, [r12, #WAITING]
    bics r3, r2
    bics r11, r3, r11
    b .Lskip_if_none

    flow end_if
    entered
    ldrh r1, [r12, #WAITING]
    b 1f
    flow end_loop
    entered
    ldrh r1, [r12, #RETURNED]
1:  str r2, [r12, #DEPTH]
    bics r3, r1
    ldrh r1, [r12, #WAITING]
    bics r1, r3
    strh r1, [r12, #WAITING]
    orrs r11, r11, r3
    b .Lskip_if_none

    flow break
    mov r3, r11
    b 2f
    flow break_unless
    ands r3, r7, r11
    bne 1f
    next
1:  bics r7, r3
2:  find_wave
    ldrh r1, [r12, #WAITING]
    orrs r1, r3
    strh r1, [r12, #WAITING]
    bics r11, r11, r3
.Lskip_if_none:
    bne .Lnext
.Lskip:
    ldr r1, [sp]
    b .Ljump

@ The end of the main routine, which starts the next wave if that is all there is to do.
    flow end
    find_wave
    ldr r0, [r1, #THREADS]
    ldr r2, [r12, #WAITING]
    orrs r2, r7
    bne .Ldecline
    ldr r2, [r0, #WAVE_NUMBER]
    ldr r3, [r1, #WAVES]
    adds r2, #1
    cmp r2, r3
    blo 1f
    bhi .Ldecline
    ldr r2, [r0, #GROUP]
    ldr r3, [r0, #EXTENT]
    adds r2, #1
    cmp r2, r3
    bhs .Ldecline
    str r2, [r0, #GROUP]
    movs r2, #0
1:  str r2, [r0, #WAVE_NUMBER]
    ldr r2, [r1, #FULL_FUEL]
    str r2, [r12, #FUEL]
    movw r11, #0xffff
    b .Ljump

    flow repeat
    cmp r11, #0
    beq .Lnext
    find_wave
    ldr r2, [r12, #FUEL]
    subs r2, #1
    bls .Ldecline               @ Out of fuel.
    str r2, [r12, #FUEL]
.Ljump:
    ldr r3, [r1, #STEPS]
    ldr r2, [r4, #-4]
    add r4, r3, r2, lsl #2
.Lnext_if_time:
    cmp r10, #0
    ble .Lout_of_time
    next
