//! See [`mugo_fuzz::rows`].

#![cfg_attr(fuzzing, no_main)]

mugo_fuzz::main!(rows);
