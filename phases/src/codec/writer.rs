use super::field::{Label, Sink};
use super::names::Space;
use super::reader::{MORE, MOST_PACKED};

/// Writes what [`Reader`](super::reader::Reader) reads. `renumber` gives the file's number for a name.
pub(crate) struct Writer<'a, F> {
    pub bytes: &'a mut Vec<u8>,
    pub renumber: F,
}

/// A writer that keeps the world's own numbers.
pub(crate) fn plain(bytes: &mut Vec<u8>) -> Writer<'_, impl FnMut(Space, u32) -> u32> {
    Writer { bytes, renumber: |_, number| number }
}

impl<F: FnMut(Space, u32) -> u32> Sink for Writer<'_, F> {
    #[inline(always)]
    fn is_file(&self) -> bool {
        true
    }

    #[inline(always)]
    fn number(&mut self, _: Label, value: u64) {
        if value < 0x80 { self.bytes.push(value as u8) } else { write_long(self.bytes, value) }
    }

    #[inline(always)]
    fn packed(&mut self, values: [u64; 8]) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(&[0; MOST_PACKED]);
        let (room, mut lengths, mut end) = (&mut self.bytes[start..][..MOST_PACKED], 0, 4);
        for (place, value) in values.into_iter().enumerate() {
            let length = (u64::BITS - value.leading_zeros()).div_ceil(8);
            room[end..end + 8].copy_from_slice(&value.to_le_bytes());
            (lengths, end) = (lengths | length << (4 * place), end + length as usize);
        }
        room[..4].copy_from_slice(&u32::to_le_bytes(lengths));
        self.bytes.truncate(start + end);
    }

    #[inline(always)]
    fn float(&mut self, _: Label, bits: u32) {
        self.bytes.extend_from_slice(&bits.to_le_bytes());
    }

    fn bytes(&mut self, label: Label, value: &[u8]) {
        self.number(label, value.len() as u64);
        self.bytes.extend_from_slice(value);
    }

    #[inline(always)]
    fn name(&mut self, label: Label, space: Space, number: u32) {
        let number = (self.renumber)(space, number);
        self.number(label, number.into());
    }
}

/// Seven bits in each byte, lowest first. The high bit says that more follow.
fn write_long(bytes: &mut Vec<u8>, value: u64) {
    // Up to eight bytes are spread out in one word, with no loop.
    let mut word = value & 0x0fff_ffff | (value & 0x00ff_ffff_f000_0000) << 4;
    word = word & 0x0000_3fff_0000_3fff | (word & 0x0fff_c000_0fff_c000) << 2;
    word = word & 0x007f_007f_007f_007f | (word & 0x3f80_3f80_3f80_3f80) << 1;
    let length = value.ilog2() / 7 + 1;
    if length > 8 {
        bytes.extend_from_slice(&(word | MORE).to_le_bytes());
        return plain(bytes).number("", value >> 56);
    }
    let end = bytes.len() + length as usize;
    bytes.extend_from_slice(&(word | MORE >> (72 - 8 * length)).to_le_bytes());
    bytes.truncate(end);
}
