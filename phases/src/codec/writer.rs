use super::field::{Label, Sink};
use super::names::Space;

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
    #[inline]
    fn number(&mut self, _: Label, mut value: u64) {
        while value >= 0x80 {
            self.bytes.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.bytes.push(value as u8);
    }

    #[inline]
    fn float(&mut self, _: Label, bits: u32) {
        self.bytes.extend_from_slice(&bits.to_le_bytes());
    }

    fn bytes(&mut self, label: Label, value: &[u8]) {
        self.number(label, value.len() as u64);
        self.bytes.extend_from_slice(value);
    }

    #[inline]
    fn name(&mut self, label: Label, space: Space, number: u32) {
        let number = (self.renumber)(space, number);
        self.number(label, number.into());
    }
}
