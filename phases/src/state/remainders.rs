//! What the `f32` of each large base cannot hold. Only an entity with such a base has any.

use maniple_archetypes::Lists;
use maniple_core::AttributeId;
use maniple_core::formula::amount::{Amount, LARGE};

#[derive(Debug, Default)]
pub(crate) struct Remainders(pub Lists<(AttributeId, f64)>);

maniple_archetypes::clone_in_place!(Remainders(_));

impl Remainders {
    /// All of a base whose `f32` is `value`, for the entity in slot `index`.
    #[inline]
    pub fn amount(&self, index: u32, attribute: AttributeId, value: f32) -> Amount {
        let own = || self.0.iter(index).find(|(_, own)| own.0 == attribute).map(|(_, own)| own.1);
        Amount { value, remainder: (value.abs() >= LARGE).then(own).flatten().unwrap_or(0.0) }
    }

    pub fn set(&mut self, index: u32, attribute: AttributeId, remainder: f64) {
        self.0.put(
            index,
            attribute,
            |own| own.0,
            (remainder != 0.0).then_some((attribute, remainder)),
        );
    }
}
