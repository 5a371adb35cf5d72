//! What `digest.mjs` calls. Text goes both ways through one buffer.

#![allow(unsafe_code, reason = "an exported name is `unsafe(no_mangle)`")]

use std::cell::RefCell;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Gives the buffer this length, and returns its address.
#[unsafe(no_mangle)]
extern "C" fn buffer(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

/// Replaces the scene in the buffer with its digest or an error, and returns the new length.
#[unsafe(no_mangle)]
extern "C" fn digest() -> usize {
    BUFFER.with_borrow_mut(|buffer| {
        let digest = crate::digest(&String::from_utf8_lossy(buffer));
        *buffer = digest.unwrap_or_else(|error| format!("error: {error}")).into_bytes();
        buffer.len()
    })
}
