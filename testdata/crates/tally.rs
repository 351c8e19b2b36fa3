//! The crate word-tally, which build.sh compiles as if Cargo had downloaded it.
#![no_std]

use core::hint::black_box;

pub struct Word(pub u16);

pub struct Stack<T> {
    pub items: [T; 4],
    pub len: usize,
}

impl<T: Copy> Stack<T> {
    #[inline(never)]
    pub fn push(&mut self, item: T) {
        self.items[self.len % 4] = black_box(item);
        self.len += 1;
    }
}

pub trait Weigh {
    fn weigh(&self) -> u64;

    #[inline(never)]
    fn weigh_twice(&self) -> u64 {
        black_box(self.weigh()) * 2
    }
}

impl Weigh for Word {
    #[inline(never)]
    fn weigh(&self) -> u64 {
        black_box(self.0).into()
    }
}

impl<T: Weigh> Weigh for &T {
    #[inline(never)]
    fn weigh(&self) -> u64 {
        black_box((**self).weigh()) + 1
    }
}

#[inline(never)]
pub fn count(word: &Word) -> u64 {
    let mut stack = Stack { items: [0u16; 4], len: 0 };
    black_box(&mut stack).push(word.0);
    Weigh::weigh(&word) + word.weigh_twice()
}
