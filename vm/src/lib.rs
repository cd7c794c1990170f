//! The lane array of mugo.

#![no_std]

pub mod num;
