// Rust's strings have no terminator, and lie side by side.
#![no_std]

extern "C" {
    fn say(text: *const u8, len: usize);
}

#[no_mangle]
pub static SEASONS: [&str; 2] = ["the cold of winter", "the heat of summer"];

#[no_mangle]
pub fn morning() {
    let text = "good morning to you";
    unsafe { say(text.as_ptr(), text.len()) }
}

#[no_mangle]
pub fn evening() {
    let text = "good evening, and good night";
    unsafe { say(text.as_ptr(), text.len()) }
}
