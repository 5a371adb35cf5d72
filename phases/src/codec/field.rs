//! The values that the walk is made of. Each writes itself to any [`Sink`], and is read from a file.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use maniple_core::archive::Kind;
use maniple_core::*;

use super::envelope::FORMAT;
use super::error::{Loaded, ensure, invalid};
use super::names::{ColumnNumber, Space};
use super::reader::{Reader, float_bits};

/// A field's name. Only the diff looks at it.
pub(crate) type Label = &'static str;

/// What the walk is fed to.
pub(crate) trait Sink {
    fn number(&mut self, label: Label, value: u64);
    fn float(&mut self, label: Label, bits: u32);
    fn bytes(&mut self, label: Label, value: &[u8]);
    /// Something that is known by its name, whatever its number in this world.
    fn name(&mut self, label: Label, space: Space, number: u32);

    /// The format whose fields it takes.
    #[inline(always)]
    fn format(&self) -> u32 {
        FORMAT
    }

    /// Whether what it takes will be read again, so that it need not take a name twice.
    #[inline(always)]
    fn is_file(&self) -> bool {
        false
    }

    /// Numbers of which many are long. A file has them in a form that takes no loop to read.
    #[inline(always)]
    fn packed(&mut self, values: [u64; 8]) {
        values.into_iter().for_each(|value| self.number("", value));
    }

    /// One of a few cases, and the word for it.
    #[inline(always)]
    fn choice(&mut self, label: Label, case: u8, _word: &'static str) {
        self.number(label, case.into());
    }

    #[inline(always)]
    fn text(&mut self, label: Label, value: &str) {
        self.bytes(label, value.as_bytes());
    }

    #[inline(always)]
    fn entity(&mut self, label: Label, entity: Entity) {
        self.number(label, entity.index().into());
        self.number(label, entity.serial().into());
    }

    /// The fields up to the matching [`leave`](Self::leave) are parts of `label`, or of its `item`.
    #[inline(always)]
    fn enter(&mut self, _label: Label, _item: Option<usize>) {}

    #[inline(always)]
    fn leave(&mut self) {}
}

pub(crate) trait Field: Sized {
    fn write(&self, label: Label, sink: &mut impl Sink);
    fn read(reader: &mut Reader) -> Loaded<Self>;

    /// Reads in place of `self`, whose buffers it may use again.
    #[inline(always)]
    fn read_over(&mut self, reader: &mut Reader) -> Loaded<()> {
        *self = reader.aside(Self::read)?;
        Ok(())
    }
}

/// Makes a struct a [`Field`]. It does not compile unless every field is listed, but for a struct of
/// another crate's, which is marked with `..`. Those that format 1 lacks come last, after `added`.
macro_rules! fields {
    ($type:ty { $($field:ident),+ $(,)? } $(added { $($added:ident),+ })?) => {
        $crate::codec::field::fields!(@with $type, reader, [$($field)+] [$($($added)+)?] [] Self {
            $($field: $crate::codec::field::Field::read(reader)?,)+
            $($($added: $crate::codec::field::read_added(reader)?,)+)?
        }, {
            #[inline(always)]
            fn read_over(&mut self, reader: &mut $crate::codec::reader::Reader) -> $crate::codec::error::Loaded<()> {
                $($crate::codec::field::Field::read_over(&mut self.$field, reader)?;)+
                $($($crate::codec::field::read_added_over(&mut self.$added, reader)?;)+)?
                Ok(())
            }
        });
    };
    ($type:ty { $($field:ident),+ } without $unstored:ident) => {
        $crate::codec::field::fields!(@with $type, reader, [$($field)+] [] [..] Self {
            $($field: $crate::codec::field::Field::read(reader)?,)+
            $unstored: Default::default(),
        });
    };
    ($type:ty { $($field:ident,)+ .. } $(added { $($added:ident),+ })?) => {
        $crate::codec::field::fields!(@with $type, reader, [$($field)+] [$($($added)+)?] [..] {
            let mut value = Self::default();
            $(value.$field = $crate::codec::field::Field::read(reader)?;)+
            $($(value.$added = $crate::codec::field::read_added(reader)?;)+)?
            value
        });
    };
    (@with $type:ty, $reader:ident, [$($field:ident)+] [$($added:ident)*] [$($rest:tt)?] $read:expr $(, { $read_over:item })?) => {
        impl $crate::codec::field::Field for $type {
            #[inline]
            fn write(&self, label: $crate::codec::field::Label, sink: &mut impl $crate::codec::field::Sink) {
                let Self { $($field,)+ $($added,)* $($rest)? } = self;
                sink.enter(label, None);
                $($crate::codec::field::Field::write($field, stringify!($field), sink);)+
                $($crate::codec::field::write_added($added, stringify!($added), sink);)*
                sink.leave();
            }

            #[inline]
            fn read($reader: &mut $crate::codec::reader::Reader) -> $crate::codec::error::Loaded<Self> {
                Ok($read)
            }

            $($read_over)?
        }
    };
}

/// Makes an enum whose variants hold one value or none a [`Field`]. Files hold the given numbers.
macro_rules! variants {
    ($type:ty { $($case:literal $variant:ident $(($value:ident))?),+ $(,)? }) => {
        impl $crate::codec::field::Field for $type {
            #[inline]
            fn write(&self, label: $crate::codec::field::Label, sink: &mut impl $crate::codec::field::Sink) {
                match self {
                    $(Self::$variant $(($value))? => {
                        sink.choice(label, $case, stringify!($variant));
                        $($crate::codec::field::Field::write($value, label, sink);)?
                    })+
                }
            }

            fn read(reader: &mut $crate::codec::reader::Reader) -> $crate::codec::error::Loaded<Self> {
                match reader.number()? {
                    $($case => {
                        $(let $value = $crate::codec::field::Field::read(reader)?;)?
                        Ok(Self::$variant $(($value))?)
                    })+
                    _ => Err($crate::codec::error::invalid("a choice is out of range")),
                }
            }
        }
    };
}

pub(crate) use fields;
pub(crate) use variants;

/// Makes each type a [`Field`], from how it writes `value` and how it is read.
macro_rules! leaves {
    (|$value:ident, $label:ident, $sink:ident, $reader:ident| $($($type:ty),+: $write:expr, $read:expr;)+) => {$($(
        impl Field for $type {
            #[inline(always)]
            fn write(&self, $label: Label, $sink: &mut impl Sink) {
                let $value = self;
                $write
            }

            #[inline(always)]
            fn read($reader: &mut Reader) -> Loaded<Self> {
                $read
            }
        }
    )+)+};
}

#[inline(always)]
pub(crate) fn in_range<T>(value: Option<T>) -> Loaded<T> {
    value.ok_or_else(|| invalid("a number is out of range"))
}

leaves! { |value, label, sink, reader|
    u64: sink.number(label, *value), reader.number();
    u16, u32: sink.number(label, (*value).into()), in_range(reader.number()?.try_into().ok());
    i64: sink.number(label, *value as u64), Ok(reader.number()? as i64);
    bool: sink.choice(label, (*value).into(), if *value { "yes" } else { "no" }),
        reader.flag();
    f32: sink.float(label, float_bits(*value)), reader.float();
    f64: sink.number(label, value.to_bits()), reader.number().map(f64::from_bits);
    String: sink.text(label, value), Ok(reader.text()?.to_owned());
    Vec<u8>: sink.bytes(label, value), Ok(reader.bytes()?.to_vec());
    Cow<'_, [u8]>: sink.bytes(label, value), Vec::read(reader).map(Cow::Owned);
    Entity: sink.entity(label, *value),
        in_range(Entity::from_parts(u32::read(reader)?, u32::read(reader)?));
    ActorId: sink.number(label, value.0), reader.number().map(ActorId);
    InstanceId, LifecycleId, FlightId, DeathId: sink.number(label, value.get()),
        in_range(Self::new(reader.number()?));
    ChangeOp, AbilityOp, FlightResult: sink.choice(label, *value as u8, value.name()),
        in_range(Self::ALL.get(u32::read(reader)? as usize).copied());
    ColumnNumber: sink.name(label, Space::Column, value.0.into()),
        in_range(reader.name(Space::Column)?.try_into().ok().map(Self));
    NameSlot: sink.name(label, Space::Name(Kind::Ability), value.0.into()),
        in_range(reader.name(Space::Name(Kind::Ability))?.try_into().ok().map(Self));
}

macro_rules! ids {
    ($($type:ident $space:ident $kind:ident,)+) => {
        leaves! { |value, label, sink, reader| $(
            $type: sink.name(label, Space::$space(Kind::$kind), value.to_bits()),
                reader.name(Space::$space(Kind::$kind)).map(Self::from_bits);
        )+ }
    };
}

ids! {
    AttributeId Name Attribute,
    TagId Name Tag,
    ParamId Name Param,
    CooldownGroupId Name Group,
    DamageId Version Damage,
    ProjectileId Version Projectile,
    EffectId Version Effect,
    AbilityId Version Ability,
    TemplateId Version Template,
}

#[inline(always)]
pub(crate) fn write_items<T, S: Sink>(
    label: Label,
    (count, items): (usize, impl Iterator<Item = T>),
    sink: &mut S,
    write: impl Fn(T, &mut S),
) {
    sink.enter(label, None);
    sink.number("count", count as u64);
    sink.leave();
    for (place, item) in items.enumerate() {
        sink.enter(label, Some(place));
        write(item, sink);
        sink.leave();
    }
}

#[inline(always)]
pub(crate) fn write_list<'a, T: Field + 'a>(
    label: Label,
    items: impl ExactSizeIterator<Item = &'a T>,
    sink: &mut impl Sink,
) {
    write_items(label, (items.len(), items), sink, |item, sink| item.write("", sink));
}

impl<T: Field> Field for Vec<T> {
    #[inline(always)]
    fn write(&self, label: Label, sink: &mut impl Sink) {
        write_list(label, self.iter(), sink);
    }

    fn read(reader: &mut Reader) -> Loaded<Self> {
        let mut items = Self::new();
        items.read_over(reader).and(Ok(items))
    }

    #[inline(always)]
    fn read_over(&mut self, reader: &mut Reader) -> Loaded<()> {
        let count = reader.count()?;
        if count + self.len() == 0 {
            return Ok(());
        }
        self.truncate(count);
        for item in &mut *self {
            item.read_over(reader)?;
        }
        // The list grows as items arrive, so a false count reserves nothing.
        while self.len() < count {
            self.push(reader.aside(T::read)?);
        }
        Ok(())
    }
}

impl Field for Cow<'_, [f32]> {
    #[inline(always)]
    fn write(&self, label: Label, sink: &mut impl Sink) {
        write_list(label, self.iter(), sink);
    }

    fn read(reader: &mut Reader) -> Loaded<Self> {
        Vec::read(reader).map(Cow::Owned)
    }

    #[inline(always)]
    fn read_over(&mut self, reader: &mut Reader) -> Loaded<()> {
        match self {
            Cow::Owned(own) => own.read_over(reader),
            Cow::Borrowed(_) => reader.aside(Self::read).map(|own| *self = own),
        }
    }
}

impl<T: Field> Field for BTreeMap<String, T> {
    fn write(&self, label: Label, sink: &mut impl Sink) {
        write_items(label, (self.len(), self.iter()), sink, |(name, value), sink| {
            name.write("name", sink);
            value.write("", sink);
        });
    }

    fn read(reader: &mut Reader) -> Loaded<Self> {
        let entries = Vec::<(String, T)>::read(reader)?;
        ensure(entries.is_sorted_by(|left, right| left.0 < right.0), "names are out of order")?;
        Ok(entries.into_iter().collect())
    }
}

impl<const N: usize> Field for [f32; N] {
    #[inline(always)]
    fn write(&self, label: Label, sink: &mut impl Sink) {
        for (place, value) in self.iter().enumerate() {
            sink.enter(label, Some(place));
            value.write("", sink);
            sink.leave();
        }
    }

    #[inline(always)]
    fn read(reader: &mut Reader) -> Loaded<Self> {
        let mut values = [0.0; N];
        for value in &mut values {
            *value = reader.float()?;
        }
        Ok(values)
    }
}

impl<T: Field> Field for Option<T> {
    #[inline(always)]
    fn write(&self, label: Label, sink: &mut impl Sink) {
        sink.choice(
            label,
            self.is_some().into(),
            if self.is_some() { "present" } else { "absent" },
        );
        if let Some(value) = self {
            value.write(label, sink);
        }
    }

    #[inline(always)]
    fn read(reader: &mut Reader) -> Loaded<Self> {
        Ok(if bool::read(reader)? { Some(T::read(reader)?) } else { None })
    }

    #[inline(always)]
    fn read_over(&mut self, reader: &mut Reader) -> Loaded<()> {
        match (bool::read(reader)?, &mut *self) {
            (false, None) => {}
            (false, Some(_)) => *self = None,
            (true, Some(value)) => value.read_over(reader)?,
            (true, None) => *self = Some(reader.aside(T::read)?),
        }
        Ok(())
    }
}

/// A field that format 1 lacks. It is the default there.
#[inline(always)]
pub(crate) fn write_added<T: Field>(value: &T, label: Label, sink: &mut impl Sink) {
    if sink.format() > 1 {
        value.write(label, sink);
    }
}

#[inline(always)]
pub(crate) fn read_added<T: Field + Default>(reader: &mut Reader) -> Loaded<T> {
    if reader.format > 1 { T::read(reader) } else { Ok(T::default()) }
}

#[inline(always)]
pub(crate) fn read_added_over<T: Field + Default>(
    value: &mut T,
    reader: &mut Reader,
) -> Loaded<()> {
    if reader.format == 1 {
        *value = T::default();
        return Ok(());
    }
    value.read_over(reader)
}

impl<T: Field> Field for Arc<T> {
    fn write(&self, label: Label, sink: &mut impl Sink) {
        T::write(self, label, sink);
    }

    fn read(reader: &mut Reader) -> Loaded<Self> {
        T::read(reader).map(Arc::new)
    }
}

impl<A: Field, B: Field> Field for (A, B) {
    #[inline(always)]
    fn write(&self, label: Label, sink: &mut impl Sink) {
        self.0.write(label, sink);
        self.1.write(label, sink);
    }

    #[inline]
    fn read(reader: &mut Reader) -> Loaded<Self> {
        Ok((A::read(reader)?, B::read(reader)?))
    }
}
