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
