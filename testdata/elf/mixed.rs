#![no_std]
#![no_main]

use core::hint::black_box;
use legacy::Digest;

struct Packet([u8; 16]);

impl Digest for Packet {
    #[inline(never)]
    fn digest(&self) -> u32 {
        legacy::mix(legacy::checksum(&self.0), 1)
    }
}

#[no_mangle]
extern "C" fn _start() -> ! {
    loop {
        black_box(black_box(Packet([7; 16])).digest());
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
