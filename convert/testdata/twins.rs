// Two functions that have one name once their hashes are gone.
#![no_std]

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}

#[no_mangle]
pub extern "C" fn both(a: u64, b: u64) -> u64 {
    let narrow = {
        #[inline(never)]
        fn total(a: u8, b: u8) -> u64 {
            u64::from(a).wrapping_mul(a.into()) ^ u64::from(b)
        }
        total(a as u8, b as u8)
    };
    let wide = {
        #[inline(never)]
        fn total(a: u64, b: u64) -> u64 {
            a.wrapping_mul(a) ^ b
        }
        total(a, b)
    };
    narrow + wide
}
