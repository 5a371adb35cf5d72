//! The rules as a formula's names are looked up in them.

use std::ops::Deref;

use super::Rules;
use super::area::AREA_PARAMS;
use crate::definition_error::Checked;
use crate::tags::Reader;
use crate::{ParamId, TagBit, TagId};

pub(super) enum Scope<'a> {
    /// For a definition, which declares the parameters that it reads and has its tags watched.
    Defining(&'a mut Rules),
    /// For a formula that is only estimated. It changes nothing, and its tags have no bits.
    Asking(&'a Rules),
}

impl Deref for Scope<'_> {
    type Target = Rules;

    fn deref(&self) -> &Rules {
        match self {
            Self::Defining(rules) => rules,
            Self::Asking(rules) => rules,
        }
    }
}

impl Scope<'_> {
    pub fn reborrow(&mut self) -> Scope<'_> {
        match self {
            Self::Defining(rules) => Scope::Defining(rules),
            Self::Asking(rules) => Scope::Asking(rules),
        }
    }

    pub fn param(&mut self, name: &str) -> Checked<ParamId> {
        match self {
            Self::Defining(rules) => rules.params.intern(name),
            Self::Asking(rules) => rules.params.find(name),
        }
        .map(ParamId::from_bits)
    }

    pub fn area_param(&mut self, place: usize) -> Checked<ParamId> {
        if let Self::Defining(rules) = self {
            rules.declare_area_params()?;
        }
        self.param(AREA_PARAMS[place])
    }

    pub fn bit(&mut self, tag: TagId) -> TagBit {
        match self {
            Self::Defining(rules) => rules.watch(tag, Reader::Formula),
            Self::Asking(_) => TagBit { word: 0, mask: 0 },
        }
    }
}
