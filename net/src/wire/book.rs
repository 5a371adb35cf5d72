//! The numbers that stand for names in packets.
//!
//! Equal fingerprints mean equal rules, but not equal ids: those follow the order of definition, and
//! count replacements. So a name's number is its rank among the loaded names of its kind, from 1. The
//! fingerprint does not list parameters and cooldown groups, so their number is a hash of the name.

use std::sync::Arc;

use maniple_core::archive::{Archive, Kind};
use maniple_core::rules::{RuleId, Rules};
use maniple_core::{
    AbilityId, AttributeId, CooldownGroupId, DamageId, Definitions, EffectId, NameSlot, ParamId,
    ProjectileId, TagId, TemplateId,
};
use xxhash_rust::xxh3::xxh3_64;

use super::bytes::{Read, Reader};
use crate::error::NetError;

/// An id that has a number.
pub(crate) trait Named: Copy {
    const KIND: Kind;
    /// The place of its name among those of its kind.
    fn place(self, rules: &Rules) -> Option<u32>;
    fn at(place: u32, rules: &Rules) -> Option<Self>;
}

macro_rules! plain {
    ($($id:ident $kind:ident,)+) => {$(
        impl Named for $id {
            const KIND: Kind = Kind::$kind;

            #[inline]
            fn place(self, _: &Rules) -> Option<u32> {
                Some(self.to_bits())
            }

            fn at(place: u32, _: &Rules) -> Option<Self> {
                Some(Self::from_bits(place))
            }
        }
    )+};
}

plain!(AttributeId Attribute, TagId Tag, ParamId Param, CooldownGroupId Group,);

macro_rules! versioned {
    ($($id:ident $kind:ident,)+) => {$(
        impl Named for $id {
            const KIND: Kind = Kind::$kind;

            #[inline]
            fn place(self, rules: &Rules) -> Option<u32> {
                Some(Self::registry(rules).slot(self.to_bits())?.0.into())
            }

            fn at(place: u32, rules: &Rules) -> Option<Self> {
                rules.resolve(NameSlot(place as u16)).ok()
            }
        }
    )+};
}

versioned! {
    DamageId Damage,
    ProjectileId Projectile,
    EffectId Effect,
    AbilityId Ability,
    TemplateId Template,
}

/// The name of an ability, which grants go by.
impl Named for NameSlot {
    const KIND: Kind = Kind::Ability;

    #[inline]
    fn place(self, _: &Rules) -> Option<u32> {
        Some(self.0.into())
    }

    fn at(place: u32, _: &Rules) -> Option<Self> {
        Some(Self(place as u16))
    }
}

#[derive(Debug)]
struct Numbering {
    /// By place. It is 0 for what is unloaded.
    numbers: Vec<u32>,
    /// Each number and its place, in order.
    places: Vec<(u32, u32)>,
}

impl Numbering {
    fn new(archive: Archive, kind: Kind) -> Self {
        let names = archive.loaded_names(kind);
        let mut names =
            Vec::from_iter(names.map(|(place, name)| (name.to_ascii_lowercase(), place)));
        names.sort_unstable();
        let number = |(rank, (name, place)): (u32, (String, u32))| match kind {
            Kind::Param | Kind::Group => ((xxh3_64(name.as_bytes()) as u32).max(1), place),
            _ => (rank, place),
        };
        let mut places = Vec::from_iter((1..).zip(names).map(number));
        places.sort_unstable();
        let mut numbers = vec![0; archive.name_count(kind) as usize];
        places.iter().for_each(|&(number, place)| numbers[place as usize] = number);
        Self { numbers, places }
    }
}

/// One set of definitions, and the numbers of its names.
#[derive(Debug)]
pub(crate) struct Book {
    pub definitions: Arc<Definitions>,
    /// By kind.
    numberings: Vec<Numbering>,
}

impl Book {
    pub fn new(definitions: Arc<Definitions>) -> Self {
        let numberings = Kind::ALL.iter().map(|&kind| Numbering::new(Archive(&definitions), kind));
        Self { numberings: numberings.collect(), definitions }
    }

    #[inline]
    pub fn rules(&self) -> &Rules {
        self.definitions.rules()
    }

    /// The number of the name that `id` is a version of, or 0 if that is unloaded.
    #[inline]
    pub fn number<I: Named>(&self, id: I) -> u32 {
        let numbers = &self.numberings[I::KIND as usize].numbers;
        id.place(self.rules()).and_then(|place| numbers.get(place as usize).copied()).unwrap_or(0)
    }

    /// The number of `id`, or 0 for none.
    #[inline]
    pub fn optional_number<I: Named>(&self, id: Option<I>) -> u32 {
        id.map_or(0, |id| self.number(id))
    }

    /// The current id that `number` stands for, if any does.
    pub fn find<I: Named>(&self, number: u32) -> Option<I> {
        let places = &self.numberings[I::KIND as usize].places;
        let found = places.binary_search_by_key(&number, |&(number, _)| number).ok()?;
        I::at(places[found].1, self.rules())
    }

    pub fn id<I: Named>(&self, number: u32) -> Read<I> {
        self.find(number).ok_or(NetError::Malformed("it names what the rules do not have"))
    }

    /// Reads an id, or the 0 that stands for none and ends a list.
    pub fn read<I: Named>(&self, reader: &mut Reader) -> Read<Option<I>> {
        let number = reader.number()?;
        (number > 0).then(|| self.id(number)).transpose()
    }
}
