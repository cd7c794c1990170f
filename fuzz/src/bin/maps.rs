//! See [`mugo_fuzz::maps`].

#![cfg_attr(fuzzing, no_main)]

mugo_fuzz::main!(maps);
