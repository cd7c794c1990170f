//! See [`mugo_fuzz::assembler`].

#![cfg_attr(fuzzing, no_main)]

mugo_fuzz::main!(assembler);
