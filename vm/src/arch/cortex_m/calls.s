@ ---- Calls of an operation's portable function, for the lanes that a kernel has no quick way with

.equ CALL_CYCLES, 100

@ Calls in the active lanes of those that r12 has. In the others A stays as it is.
.Lcall_unary:
    action r0
@ The same with b in s0-s15. r0 is the action, plus `SWAPPED`.
.equ SWAPPED, 4 * ONE_STRIP
.Lcall:
    ands r12, r11
    beq .Lnext
    vpush {s0-s31}
    push {r4-r9}
    mov r6, r12
    @ The offsets of the two operands.
    ubfx r8, r0, #2, #7
    and r8, #ONE_STRIP
    eor r7, r8, #ONE_STRIP
    uxtb r0, r0
    ldr r1, [sp, #24 + 2 * ONE_STRIP]
    find_function
    mov r5, r0
    add r4, sp, #24
1:  lsrs r6, #1
    bcc 2f
    ldr r0, [r4, r7]
    ldr r1, [r4, r8]
    blx r5
    str r0, [r4, #ONE_STRIP]
    sub r10, #CALL_CYCLES
2:  adds r4, #4
    cmp r6, #0
    bne 1b
    pop {r4-r9}
    vpop {s0-s31}
    b .Lnext

@ Any operation that has no kernel of its own, as a step of the kind `Three`.
.Lcall_any_Accumulator:
    vstm r5, {s16-s31}
    action r0
    ldr r1, [sp]
    find_function
    sub r12, r4, #4
    ldrb r1, [r4, #-1]
    lsrs r1, #5
    add r4, r4, r1, lsl #2
    adds r4, #4
    push {r0, r4-r11}
    @ For each input from the last, pushes its address, its stride, and its value unless it is a row.
    add lr, r12, #10
1:  ldrh r2, [lr, #-2]!
    sub r0, sp, #4
    movs r1, #0
    lsls r3, r2, #31
    lsr r2, r2, #2
    bcs 2f
    itee mi
    ldrmi r2, [r8, r2, lsl #2]
    mlapl r0, r2, r6, r5
    movpl r1, #4
    b 3f
2:  it pl
    ldrpl r2, [r12, r2, lsl #2]
3:  push {r0-r2}
    sub r3, lr, r12
    cmp r3, #4
    bne 1b
    ldrd r4, r6, [sp]
    ldrd r7, r8, [sp, #12]
    ldrd r9, r10, [sp, #24]
    uxth r11, r11
4:  lsrs r11, #1
    bcc 5f
    ldr r0, [r4]
    ldr r1, [r7]
    ldr r2, [r9]
    ldr r3, [sp, #36]
    blx r3
    str r0, [r5]
5:  add r4, r6
    add r7, r8
    add r9, r10
    adds r5, #4
    cmp r11, #0
    bne 4b
    add sp, #40
    pop {r4-r11}
    vldm r5, {s16-s31}
    b .Lnext
