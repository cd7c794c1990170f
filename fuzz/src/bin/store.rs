//! See [`mugo_fuzz::store`].

#![cfg_attr(fuzzing, no_main)]

mugo_fuzz::main!(store);
