//! The instruction set of mugo.

#![no_std]
