//! Names and their ids.

use std::ffi::c_char;

use maniple::Fault;

use crate::arrays::Array;
use crate::boundary::{put, text};
use crate::ids::Id;
use crate::types::*;
use crate::world::{ManipleWorld, read};

/// Evaluates `$body` with `$id` as the type of id for `$kind`.
macro_rules! with_id_type {
    ($kind:expr, |$id:ident| $body:expr) => {
        with_id_type!(@ $kind, $id, $body, MANIPLE_NAME_ATTRIBUTE AttributeId, MANIPLE_NAME_TAG TagId,
            MANIPLE_NAME_PARAM ParamId, MANIPLE_NAME_TEMPLATE TemplateId, MANIPLE_NAME_DAMAGE DamageId,
            MANIPLE_NAME_EFFECT EffectId, MANIPLE_NAME_PROJECTILE ProjectileId, MANIPLE_NAME_ABILITY AbilityId)
    };
    (@ $kind:expr, $id:ident, $body:expr, $($number:ident $type:ident),+) => {
        match $kind {
            $($crate::numbers::$number => {
                type $id = maniple::$type;
                $body
            })+
            _ => return Err($crate::boundary::bad("kind")),
        }
    };
}

pub(crate) use with_id_type;

/// Finds the id of a name, which is never 0. `kind` is a MANIPLE_NAME_ number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_id(
    world: *const ManipleWorld,
    kind: ManipleNameKind,
    name: *const c_char,
    id: *mut u32,
) -> i32 {
    unsafe {
        read(world, |view| {
            let name = text(name, "name")?;
            put(id, "id", || {
                Ok(with_id_type!(kind, |Kind| view.definitions().id::<Kind>(name)?.to_c()))
            })
        })
    }
}

/// Copies the name of an id, with its 0. `count` gets how many bytes that is: at most 257.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_name(
    world: *const ManipleWorld,
    kind: ManipleNameKind,
    id: u32,
    name: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> i32 {
    unsafe {
        read(world, |view| {
            let found = with_id_type!(kind, |Kind| view.definitions().name(Kind::from_c(id)));
            if found.is_empty() {
                return Err(Fault::UnknownId.into());
            }
            let mut buffer = Array::new(name.cast::<u8>(), capacity, "name")?;
            buffer.make_room(found.len() + 1, count)?;
            buffer.fill(found.bytes().chain([0]));
            Ok(())
        })
    }
}

/// Fills `ids` with every id of a kind that is in use. `count` gets how many there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_ids(
    world: *const ManipleWorld,
    kind: ManipleNameKind,
    ids: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> i32 {
    unsafe {
        read(world, |view| {
            let ids = Array::new(ids, capacity, "ids")?;
            with_id_type!(kind, |Kind| {
                ids.give(view.definitions().ids::<Kind>().into_iter().map(Id::to_c), count)
            })
        })
    }
}
