//! See [`mugo_fuzz::link`].

#![cfg_attr(fuzzing, no_main)]

mugo_fuzz::main!(link);
