//! Many small whole numbers as short text, which `unpack` in `basics.js` reads.

/// The first 32 end a number. The rest hold five of its bits, from the lowest, and go on.
const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// The lowest bit is the sign.
pub(super) fn pack(numbers: impl IntoIterator<Item = i64>) -> String {
    let mut text = String::new();
    for number in numbers {
        let mut bits = number.unsigned_abs() << 1 | u64::from(number < 0);
        while bits >= 32 {
            text.push(DIGITS[32 + (bits % 32) as usize].into());
            bits /= 32;
        }
        text.push(DIGITS[bits as usize].into());
    }
    text
}

/// Each number less the one before it.
pub(super) fn steps(numbers: impl IntoIterator<Item = i64>) -> impl Iterator<Item = i64> {
    numbers.into_iter().scan(0, |last, number| Some(number - std::mem::replace(last, number)))
}
