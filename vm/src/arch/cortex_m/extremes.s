@ ---- The minimum and maximum of floats
@
@ The `_DX10` forms differ only in unordered lanes, and those are left to the operation's own function.

@ A maximum takes b if A is less, and a minimum unless it is. The order decides between equals.
@
@ To save flash one routine serves for all rows. It shifts r3 right by the comparison's four flags,
@ and takes b if the last bit to leave was set.
.equ IF_LESS, 1 << 7
.equ IF_EQUAL, 1 << 5
.equ IF_GREATER, 1 << 1

.macro take_b a, b, lane, none:vararg
    vcmpe.f32 \a, \b
    vmrs r2, fpscr
    lsrs r1, r2, #28
    lsrs r1, r3, r1
    it cs
    vmovcs.f32 \a, \b
.endm

.Lextreme_from_Row:
    bl .Lrow_to_registers
    add r0, r1, #SWAPPED
    movs r3, #IF_LESS | IF_EQUAL
    b 1f
.Lextreme_Row:
    bl .Lrow_to_registers
    mov r0, r1
    movs r3, #IF_LESS
1:  mov r2, #DEFAULT_NAN        @ Clears the flags of exceptions.
    vmsr fpscr, r2
    lsrs r1, #1                 @ The code of a minimum is odd.
    it cs
    eorcs r3, #IF_LESS | IF_EQUAL | IF_GREATER
    lanes take_b
    lsrs r2, #1                 @ Was there a NaN?
    bcc .Lnext
.Lunordered:
    mov r3, #UNORDERED
    bl .Lgather_outcomes
    mov r12, r1
    b .Lcall

@ A single value is taken from s0, by a comparison with s1. Only zeros are equal and yet differ, so
@ the other order needs no code of its own: it compares with the number above 0.
.macro take_one a, b, lane, condition
    vcmpe.f32 \a, s1
    vmrs APSR_nzcv, fpscr
    it \condition
    vmov\condition\().f32 \a, s0
.endm

.macro one_extreme name
.L\name\()_Uniform:
    ldr r3, [r8, r0, lsl #2]
    action r0
    b 9f
.L\name\()_Literal:
    action r0
    ldr r3, [r4], #4
9:  mov r1, r3
.endm

    one_extreme extreme_from
    add r0, #SWAPPED
    lsls r2, r3, #1
    it eq
    moveq r1, #1
    b 1f
    one_extreme extreme
1:  vmov s0, s1, r3, r1
    mov r2, #DEFAULT_NAN
    vmsr fpscr, r2
    lsrs r1, r0, #1
    bcs 2f
    lanes take_one, mi
    b 3f
2:  lanes take_one, ge
3:  vmrs r2, fpscr
    lsrs r2, #1
    bcc .Lnext
    bl .Lvalue_to_registers
    b .Lunordered
