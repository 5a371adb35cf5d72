//! Numbers as bytes. A whole number takes a byte for each seven bits, the lowest first.

use maniple_core::Entity;
use maniple_core::time::LATEST;

use crate::error::NetError;

pub(crate) type Read<T> = Result<T, NetError>;

pub(crate) fn ensure(condition: bool, problem: &'static str) -> Read<()> {
    if condition { Ok(()) } else { Err(NetError::Malformed(problem)) }
}

/// Packs up to 64 flags, the first lowest.
#[inline]
pub(crate) fn pack<const COUNT: usize>(flags: [bool; COUNT]) -> u64 {
    flags.iter().rfold(0, |bits, &flag| bits << 1 | u64::from(flag))
}

pub(crate) trait Writer {
    fn number(&mut self, number: impl Into<u64>);
    fn float(&mut self, float: f32);
    fn point(&mut self, point: [f32; 3]);
    /// One byte if there is none.
    fn entity(&mut self, entity: impl Into<Option<Entity>>);
}

impl Writer for Vec<u8> {
    #[inline]
    fn number(&mut self, number: impl Into<u64>) {
        let mut number = number.into();
        while number >= 0x80 {
            self.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.push(number as u8);
    }

    #[inline]
    fn float(&mut self, float: f32) {
        self.extend_from_slice(&float.to_le_bytes());
    }

    #[inline]
    fn point(&mut self, point: [f32; 3]) {
        self.extend_from_slice(point.map(f32::to_le_bytes).as_flattened());
    }

    #[inline]
    fn entity(&mut self, entity: impl Into<Option<Entity>>) {
        let entity = entity.into();
        self.number(entity.map_or(0, Entity::serial));
        entity.into_iter().for_each(|entity| self.number(entity.index()));
    }
}

/// The bytes that are left.
pub(crate) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn is_done(&self) -> bool {
        self.0.is_empty()
    }

    pub fn finish(self) -> Read<()> {
        ensure(self.is_done(), "bytes follow its end")
    }

    pub fn bytes(&mut self, count: usize) -> Read<&'a [u8]> {
        self.0.split_off(..count).ok_or(NetError::Malformed("it ends in the middle of a value"))
    }

    pub fn array<const COUNT: usize>(&mut self) -> Read<[u8; COUNT]> {
        Ok(self.bytes(COUNT)?.try_into().expect("it has that length"))
    }

    pub fn number<T: TryFrom<u64>>(&mut self) -> Read<T> {
        const TOO_LARGE: NetError = NetError::Malformed("a number is too large");
        let mut number = 0_u128;
        for shift in (0..u64::BITS).step_by(7) {
            let [byte] = self.array()?;
            number |= u128::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                let number = u64::try_from(number).or(Err(TOO_LARGE))?;
                return T::try_from(number).or(Err(TOO_LARGE));
            }
        }
        Err(TOO_LARGE)
    }

    /// A count or a time that another can be added to.
    pub fn bounded(&mut self) -> Read<u64> {
        let number = self.number()?;
        ensure(number <= LATEST, "a count or a time is too large").and(Ok(number))
    }

    pub fn flags<const COUNT: usize>(&mut self) -> Read<[bool; COUNT]> {
        let bits: u64 = self.number()?;
        ensure(bits >> COUNT == 0, "a flag is unknown")?;
        Ok(std::array::from_fn(|place| bits >> place & 1 != 0))
    }

    /// What `read` gives, if the value `is_present`.
    pub fn when<T>(
        &mut self,
        is_present: bool,
        read: impl FnOnce(&mut Self) -> Read<T>,
    ) -> Read<Option<T>> {
        is_present.then(|| read(self)).transpose()
    }

    pub fn any_float(&mut self) -> Read<f32> {
        self.array().map(f32::from_le_bytes)
    }

    pub fn float(&mut self) -> Read<f32> {
        let float = self.any_float()?;
        ensure(float.is_finite(), "a value is not finite").and(Ok(float))
    }

    pub fn point(&mut self) -> Read<[f32; 3]> {
        Ok([self.float()?, self.float()?, self.float()?])
    }

    pub fn optional_entity(&mut self) -> Read<Option<Entity>> {
        let serial = self.number()?;
        Ok(self.when(serial > 0, Self::number)?.and_then(|index| Entity::from_parts(index, serial)))
    }

    pub fn entity(&mut self) -> Read<Entity> {
        self.optional_entity()?.ok_or(NetError::Malformed("an entity is missing"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_takes_a_byte_for_each_seven_bits_and_reads_back() {
        for bits in 1..=64_usize {
            let (number, mut bytes) = (u64::MAX >> (64 - bits), Vec::new());
            bytes.number(number);
            assert_eq!((bytes.len(), Reader(&bytes).number()), (bits.div_ceil(7), Ok(number)));
        }
    }

    #[test]
    fn a_number_past_its_type_is_refused() {
        let too_large = NetError::Malformed("a number is too large");
        assert_eq!(Reader(&[0x80, 2]).number::<u8>(), Err(too_large.clone()));
        assert_eq!(Reader(&[0xff; 11]).number::<u64>(), Err(too_large.clone()));
        assert_eq!(Reader(&[[0xff; 9].as_slice(), &[2]].concat()).number::<u64>(), Err(too_large));
    }
}
