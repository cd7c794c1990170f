//! See [`mugo_fuzz::run`].

#![cfg_attr(fuzzing, no_main)]

mugo_fuzz::main!(run);
