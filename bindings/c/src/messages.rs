//! The texts that a call leaves for its thread.
//!
//! They are in buffers with no destructor, because glibc does not unload a library in which a living
//! thread has one to run.

use std::cell::RefCell;
use std::ffi::c_char;
use std::fmt::{self, Display, Write};
use std::thread::LocalKey;

const BYTES: usize = 4096;
const CUT: &str = "...";

struct Message {
    /// Ends with a 0.
    bytes: [u8; BYTES],
    length: usize,
}

impl Message {
    const EMPTY: Self = Self { bytes: [0; BYTES], length: 0 };

    fn append(&mut self, text: &str) {
        for byte in text.bytes().filter(|&byte| byte != 0) {
            self.bytes[self.length] = byte;
            self.length += 1;
        }
    }
}

impl Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fitting = text.floor_char_boundary(BYTES - 1 - CUT.len() - self.length);
        self.append(&text[..fitting]);
        if fitting == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

thread_local! {
    static ERROR: RefCell<Message> = const { RefCell::new(Message::EMPTY) };
    static REPORT: RefCell<Message> = const { RefCell::new(Message::EMPTY) };
}

fn leave(key: &'static LocalKey<RefCell<Message>>, text: impl Display) {
    key.with_borrow_mut(|message| {
        message.length = 0;
        if write!(message, "{text}").is_err() {
            message.append(CUT);
        }
        message.bytes[message.length] = 0;
    });
}

pub(crate) fn leave_error(text: impl Display) {
    leave(&ERROR, text);
}

pub(crate) fn leave_report(text: impl Display) {
    leave(&REPORT, text);
}

/// The message of this thread's last error, or "". It is valid until the thread's next error, and is cut
/// after 4,095 bytes.
#[unsafe(no_mangle)]
pub extern "C" fn maniple_last_error() -> *const c_char {
    ERROR.with_borrow(|message| message.bytes.as_ptr().cast())
}

/// What this thread's last patch, load with a migration, preview, diff or playback found, in words. It is
/// valid until the thread's next such call, and is cut after 4,095 bytes.
#[unsafe(no_mangle)]
pub extern "C" fn maniple_last_report() -> *const c_char {
    REPORT.with_borrow(|message| message.bytes.as_ptr().cast())
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    #[test]
    fn a_long_message_is_cut_between_characters_and_says_so() {
        leave_error(format_args!("a\0{}", "é".repeat(BYTES)));
        let message = unsafe { CStr::from_ptr(maniple_last_error()) }.to_str().unwrap();
        assert_eq!(message, format!("a{}...", "é".repeat(2045)));
    }
}
