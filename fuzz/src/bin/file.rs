//! See [`mugo_fuzz::file`].

#![cfg_attr(fuzzing, no_main)]

mugo_fuzz::main!(file);
