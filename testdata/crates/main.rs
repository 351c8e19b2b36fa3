#![no_std]
#![no_main]

use core::hint::black_box;
use word_tally::{Stack, Weigh, Word};

struct Parcel(u32);

impl Weigh for Parcel {
    #[inline(never)]
    fn weigh(&self) -> u64 {
        u64::from(black_box(self.0)) + 7
    }
}

trait Label {
    fn label(&self) -> u8;
}

impl Label for Option<u8> {
    #[inline(never)]
    fn label(&self) -> u8 {
        black_box(self).unwrap_or(3)
    }
}

impl Label for Word {
    #[inline(never)]
    fn label(&self) -> u8 {
        black_box(self.0) as u8 ^ 5
    }
}

#[inline(never)]
fn run() {
    black_box(&mut Stack { items: [0u8; 4], len: 0 }).push(Some(1).label());
    black_box(&mut Stack { items: [0u16; 4], len: 0 }).push(Word(2).label().into());
    let parcel = Parcel(9);
    black_box(Weigh::weigh(&&parcel) + parcel.weigh_twice() + word_tally::count(&Word(4)));
}

#[no_mangle]
extern "C" fn _start() -> ! {
    loop {
        run();
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
