//! Reads the bytes of a save or a replay, and trusts none of them.

use super::envelope::{HEADER, format_of};
use super::error::{Loaded, ensure, invalid};
use super::names::Space;

/// The high bit of each of eight bytes.
pub(super) const MORE: u64 = 0x8080_8080_8080_8080;

/// The most bytes that eight packed numbers take.
pub(super) const MOST_PACKED: usize = 4 + 8 * 8;

/// What a save's numbers for names are in the world that restores it.
pub(crate) struct Renumbering(pub Vec<(Space, u32)>);

#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub rest: &'a [u8],
    /// `None` if the file holds the world's own numbers, as a replay's inputs do.
    pub names: Option<&'a Renumbering>,
    pub format: u32,
}

impl<'a> Reader<'a> {
    /// Reads the body of a file whose header has been checked.
    pub fn new(file: &'a [u8]) -> Self {
        Self { rest: &file[HEADER..], names: None, format: format_of(file) }
    }

    #[inline(always)]
    pub fn take(&mut self, count: usize) -> Loaded<&'a [u8]> {
        self.rest.split_off(..count).ok_or_else(|| invalid("it ends in the middle of a value"))
    }

    /// Seven bits in each byte, lowest first. The high bit says that more follow.
    #[inline(always)]
    pub fn number(&mut self) -> Loaded<u64> {
        match self.rest {
            &[byte @ ..0x80, ref rest @ ..] => {
                self.rest = rest;
                Ok(byte.into())
            }
            _ => {
                let (value, length) = long_number(self.rest);
                self.rest = self
                    .rest
                    .get(length..)
                    .ok_or_else(|| invalid("a number is cut short or too long"))?;
                Ok(value)
            }
        }
    }

    /// Eight lengths of four bits, and then as many low bytes of each number.
    #[inline(always)]
    pub fn packed(&mut self) -> Loaded<[u64; 8]> {
        const MASKS: [u64; 9] = {
            let (mut masks, mut length) = ([u64::MAX; 9], 0);
            while length < 8 {
                masks[length] = (1 << (8 * length)) - 1;
                length += 1;
            }
            masks
        };
        let mut padded;
        let bytes = match self.rest.first_chunk() {
            Some(bytes) => bytes,
            None => {
                padded = [0; MOST_PACKED];
                padded[..self.rest.len()].copy_from_slice(self.rest);
                &padded
            }
        };
        let word = |start: usize| u64::from_le(bytemuck::pod_read_unaligned(&bytes[start..][..8]));
        let (lengths, mut end, mut values) = (word(0), 4, [0; 8]);
        for (place, value) in values.iter_mut().enumerate() {
            let length = (lengths >> (4 * place) & 15).min(8) as usize;
            (*value, end) = (word(end) & MASKS[length], end + length);
        }
        self.take(end).map(|_| values)
    }

    #[inline(always)]
    pub fn flag(&mut self) -> Loaded<bool> {
        let &[byte @ ..2, ref rest @ ..] = self.rest else {
            return Err(invalid("a choice is missing or out of range"));
        };
        self.rest = rest;
        Ok(byte == 1)
    }

    /// Runs `read` on a copy. A call that is not inlined would otherwise keep the reader out of registers.
    #[inline(always)]
    pub fn aside<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let mut copy = *self;
        let result = read(&mut copy);
        self.rest = copy.rest;
        result
    }

    /// How many items follow. Each takes at least a byte.
    #[inline(always)]
    pub fn count(&mut self) -> Loaded<usize> {
        let count = self.number()?;
        ensure(count <= self.rest.len() as u64, "a list is longer than the file")?;
        Ok(count as usize)
    }

    #[inline(always)]
    pub fn float(&mut self) -> Loaded<f32> {
        let value = f32::from_bits(u32::from_le(bytemuck::pod_read_unaligned(self.take(4)?)));
        Ok(f32::from_bits(float_bits(value)))
    }

    pub fn bytes(&mut self) -> Loaded<&'a [u8]> {
        let count = self.count()?;
        self.take(count)
    }

    pub fn text(&mut self) -> Loaded<&'a str> {
        str::from_utf8(self.bytes()?).map_err(|_| invalid("a name is not UTF-8"))
    }

    #[inline(always)]
    pub fn name(&mut self, space: Space) -> Loaded<u32> {
        let number = u32::try_from(self.number()?).ok();
        let found = match self.names {
            None => number,
            Some(names) => (number.and_then(|number| names.0.get(number as usize)))
                .and_then(|&(listed, number)| (listed == space).then_some(number)),
        };
        found.ok_or_else(|| invalid("it uses a name that it does not list"))
    }
}

/// CPUs differ in the bits of the NaN that they make, and no rule can tell one from another.
#[inline(always)]
pub(super) fn float_bits(value: f32) -> u32 {
    if value.is_nan() { 0x7fc0_0000 } else { value.to_bits() }
}

/// The number at the start of `bytes` and its length, which is past their end if there is none.
fn long_number(bytes: &[u8]) -> (u64, usize) {
    let (mut value, mut length) = (0, 0);
    // The first eight bytes are gathered from one word, with no loop.
    if let Some(word) = bytes.first_chunk().map(|&bytes| u64::from_le_bytes(bytes)) {
        let ends = !word & MORE;
        value = word & (ends ^ ends.wrapping_sub(1));
        value = value & 0x007f_007f_007f_007f | (value & 0x7f00_7f00_7f00_7f00) >> 1;
        value = value & 0x0000_3fff_0000_3fff | (value & 0x3fff_0000_3fff_0000) >> 2;
        (value, length) = (value & 0x0fff_ffff | value >> 32 << 28, 8);
        if ends != 0 {
            return (value, ends.trailing_zeros() as usize / 8 + 1);
        }
    }
    while let Some(&byte) = bytes.get(length).filter(|_| length < 10) {
        value |= u64::from(byte & 0x7f) << (7 * length);
        length += 1;
        if byte < 0x80 {
            return (value, length);
        }
    }
    (0, usize::MAX)
}
