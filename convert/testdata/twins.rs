// Two monomorphizations that have one name once their hashes are gone.
#![no_std]

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}

#[inline(never)]
fn total<T: Copy + Into<u64>>(a: T, b: T) -> u64 {
    a.into().wrapping_mul(a.into()) ^ b.into()
}

#[no_mangle]
pub extern "C" fn narrow(a: u8, b: u8) -> u64 {
    total(a, b) + 1
}

#[no_mangle]
pub extern "C" fn wide(a: u64, b: u64) -> u64 {
    total(a, b) + 1
}
