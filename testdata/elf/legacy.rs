//! Built with Rust's legacy mangling, and linked into `mixed`, which has the v0 scheme.
#![no_std]

pub trait Digest {
    fn digest(&self) -> u32;
}

#[inline(always)]
pub fn mix(state: u32, byte: u8) -> u32 {
    core::hint::black_box(state.rotate_left(5) ^ u32::from(byte))
}

#[inline(never)]
pub fn checksum(bytes: &[u8]) -> u32 {
    bytes.iter().fold(17, |state, &byte| mix(state, byte))
}
