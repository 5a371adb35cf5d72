//! Reads the bytes of a save or a replay, and trusts none of them.

use super::envelope::{HEADER, format_of};
use super::error::{Loaded, ensure, invalid};
use super::names::Space;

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

    fn take(&mut self, count: usize) -> Loaded<&'a [u8]> {
        self.rest.split_off(..count).ok_or_else(|| invalid("it ends in the middle of a value"))
    }

    /// Seven bits in each byte, lowest first. The high bit says that more follow.
    #[inline]
    pub fn number(&mut self) -> Loaded<u64> {
        let mut value = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = self.take(1)?[0];
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(invalid("a number is too long"))
    }

    /// How many items follow. Each takes at least a byte.
    pub fn count(&mut self) -> Loaded<usize> {
        let count = self.number()?;
        ensure(count <= self.rest.len() as u64, "a list is longer than the file")?;
        Ok(count as usize)
    }

    #[inline]
    pub fn float(&mut self) -> Loaded<f32> {
        Ok(f32::from_bits(u32::from_le(bytemuck::pod_read_unaligned(self.take(4)?))))
    }

    pub fn bytes(&mut self) -> Loaded<&'a [u8]> {
        let count = self.count()?;
        self.take(count)
    }

    pub fn text(&mut self) -> Loaded<&'a str> {
        str::from_utf8(self.bytes()?).map_err(|_| invalid("a name is not UTF-8"))
    }

    #[inline]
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
