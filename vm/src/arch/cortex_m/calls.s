@ ---- Operations with no kernel of their own, which call their portable function for each lane

@ Puts the function for the step in r0, and the cycles to charge for a call in r1. So many bytes
@ have been pushed.
.macro find_function pushed
    ldr r2, [sp, #\pushed]
    ldr r2, [r2, #FIND_FUNCTION]
    ubfx r0, r0, #8, #8
    blx r2
.endm

@ A kernel of three inputs fetches them itself, from the step at r12. Any of them may be row 0.
.macro of_three name
    unary \name
    sub r12, r4, #8
    ubfx r2, r0, #16, #3
    add r4, r4, r2, lsl #2
.endm

@ If the input whose field is in r2 is a row, loads it and returns. Otherwise puts its value in r2.
.macro input row
    ubfx r3, r2, #11, #2
    ubfx r2, r2, #0, #11
    cbnz r3, 1f
    mla r2, r2, r6, r5
    vldm r2, {\row}
    bx lr
1:  cmp r3, #2
    it lo
    ldrlo r2, [r8, r2, lsl #2]
    it eq
    ldreq r2, [r12, r2, lsl #2]
.endm

.macro fill_pair a0, a1, b0, b1, lane, none:vararg
    vmov \a0, \a1, r2, r2
.endm

.Linput_to_accumulator:
    input s16-s31
    pairs fill_pair
    bx lr

.Linput_to_b:
    input s0-s15
    b .Lspread_r2

    of_three CallOfThree
    vstm r5, {s16-s31}
    ldr r2, [r12, #8]
    bl .Linput_to_b
    vpush {s0-s15}
    lsrs r2, r1, #13
    bl .Linput_to_b
    mov r2, r1
    bl .Linput_to_accumulator
    mov r12, r11
    b 1f

    spread Call
.Lcall:
    mov r12, r11
@ Calls in the active lanes of those that r12 has. In the others the accumulator stays as it is.
.Lcall_in_some:
    ands r12, r11
    beq .Lresult
    sub sp, #ONE_STRIP
    @ The three operands go on the stack in order. r3 is how far up those the accumulator is.
1:  movs r3, #ONE_STRIP
    carry_if_swapped
    bcc 2f
    vpush {s16-s31}
    vpush {s0-s15}
    b 3f
2:  movs r3, #0
    vpush {s0-s15}
    vpush {s16-s31}
3:  push {r0, r4-r8}
    mov r6, r12
    mov r8, r3
    find_function 24+3*ONE_STRIP
    mov r5, r0
    mov r7, r1
    add r4, sp, #24
4:  lsrs r6, #1
    bcc 5f
    ldr r0, [r4]
    ldr r1, [r4, #ONE_STRIP]
    ldr r2, [r4, #2 * ONE_STRIP]
    blx r5
    str r0, [r4, r8]
    sub r10, r7
5:  adds r4, #4
    cmp r6, #0
    bne 4b
    mov r3, r8
    pop {r0, r4-r8}
    add r3, sp
    vldm r3, {s16-s31}
    add sp, #3 * ONE_STRIP
    sub r10, #ROW_CYCLES
    b .Lresult
