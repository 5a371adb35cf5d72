//! Names and their ids.

use maniple::*;

use crate::errors::{Result, unknown};

macro_rules! kinds {
    ($($kind:literal $id:ty,)+) => {
        fn no_kind(kind: &str) -> crate::errors::Raised {
            unknown("kind of name", kind, [$($kind),+].into_iter())
        }

        pub fn id(names: &Definitions, kind: &str, name: &str) -> Result<u32> {
            match kind {
                $($kind => Ok(names.id::<$id>(name)?.to_bits()),)+
                _ => Err(no_kind(kind)),
            }
        }

        /// It is empty for an id that was never issued.
        pub fn name<'a>(names: &'a Definitions, kind: &str, id: u32) -> Result<&'a str> {
            match kind {
                $($kind => Ok(names.name(<$id>::from_bits(id))),)+
                _ => Err(no_kind(kind)),
            }
        }

        /// With no `new` name, the old one is dropped.
        pub fn migrate(own: Migration, kind: &str, old: &str, new: Option<&str>) -> Result<Migration> {
            match (kind, new) {
                $(($kind, Some(new)) => Ok(own.with_rename::<$id>(old, new)),)+
                $(($kind, None) => Ok(own.with_drop::<$id>(old)),)+
                _ => Err(no_kind(kind)),
            }
        }

        pub fn all(names: &Definitions, kind: &str) -> Result<Vec<String>> {
            match kind {
                $($kind => Ok(names.ids::<$id>().into_iter().map(|id| names.name(id).into()).collect()),)+
                _ => Err(no_kind(kind)),
            }
        }
    };
}

kinds! {
    "attribute" AttributeId,
    "tag" TagId,
    "param" ParamId,
    "template" TemplateId,
    "damage" DamageId,
    "effect" EffectId,
    "projectile" ProjectileId,
    "ability" AbilityId,
}
