//! A record: what has changed in one slot, as a list of fields.
//!
//! A field has its whole new value, so applying it twice does no harm. A record that begins with the
//! entity's shape is *whole*, and replaces all that the slot held.

use maniple_core::{AttributeId, Entity};
use maniple_phases::EntityRef;
use maniple_phases::replication::{Portrait, ShownGlide, ShownStatus, ShownTenure};

use super::audience::Audience;
use super::book::Book;
use super::bytes::{Read, Reader, Writer, ensure, pack};
use super::parts::{
    MOST_LISTED, loaded, read_effect, read_list, read_param, read_run, read_timer, write_effect,
    write_list, write_param, write_run, write_timer,
};
use crate::error::NetError;

/// The fields that are not attributes, by their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    /// The slot is empty, as far as the client may know.
    Gone,
    /// The serial and the template.
    Shape,
    /// The client owns the entity. The state includes its requests up to this key.
    Handled,
    Status,
    Position,
    Tags,
    Effects,
    Timers,
    Params,
    Run,
    Tenure,
    Glide,
}

impl Part {
    const ALL: [Self; 12] = {
        use Part::*;
        [Gone, Shape, Handled, Status, Position, Tags, Effects, Timers, Params, Run, Tenure, Glide]
    };
}

/// An attribute's field is its number plus this.
const BEFORE_ATTRIBUTES: u32 = 15;

/// Writes one record for one client.
pub(crate) struct RecordWriter<'a, A> {
    item: &'a mut Vec<u8>,
    book: &'a Book,
    audience: &'a A,
    /// Where the last field begins. Its lowest bit says whether another follows.
    last_field: Option<usize>,
}

impl<'a, A: Audience> RecordWriter<'a, A> {
    #[inline]
    pub fn new(item: &'a mut Vec<u8>, book: &'a Book, audience: &'a A) -> Self {
        Self { item, book, audience, last_field: None }
    }

    #[inline]
    fn field(&mut self, number: u32) {
        if let Some(last) = self.last_field.replace(self.item.len()) {
            self.item[last] |= 1;
        }
        self.item.number(number << 1);
    }

    pub fn gone(&mut self) {
        self.field(Part::Gone as u32);
    }

    pub fn handled(&mut self, key: u64) {
        self.field(Part::Handled as u32);
        self.item.number(key);
    }

    #[inline]
    pub fn attribute(&mut self, attribute: AttributeId, [value, base]: [f32; 2]) {
        self.field(BEFORE_ATTRIBUTES + self.book.number(attribute));
        self.item.float(value);
        if self.book.rules().attributes[attribute.index()].modifiable {
            self.item.float(base);
        }
    }

    /// Writes a part of `unit`. What is unloaded is left out.
    pub fn part(&mut self, part: Part, unit: EntityRef) {
        self.field(part as u32);
        let (item, book, audience) = (&mut *self.item, self.book, self.audience);
        match part {
            Part::Gone | Part::Handled => unreachable!("they are no part of an entity"),
            Part::Shape => {
                item.number(unit.entity().serial());
                item.number(book.number(unit.template()));
            }
            Part::Status => {
                let ShownStatus { is_doomed, is_corpse, is_dead } = unit.shown_status();
                item.number(pack([is_doomed, is_corpse, is_dead]));
            }
            Part::Position => item.point(unit.position().expect("its shape has a position")),
            Part::Tags => write_list(item, unit.tags(), |item, (tag, count)| {
                item.number(loaded(book.number(tag))?);
                item.number(count);
                Some(())
            }),
            Part::Effects => write_list(item, unit.shown_effects(), |item, effect| {
                write_effect(item, effect, book, audience)
            }),
            Part::Timers => {
                write_list(item, unit.shown_timers(), |item, timer| write_timer(item, timer, book))
            }
            Part::Params => write_list(item, unit.shown_params(), |item, param| {
                write_param(item, param, book, audience)
            }),
            Part::Run => write_list(item, unit.shown_run(), |item, run| {
                write_run(item, (unit.entity(), run), book, audience)
            }),
            Part::Tenure => {
                let ShownTenure { owner, end } = unit.shown_tenure();
                item.entity(audience.seen(owner));
                item.number(end.map_or(0, |end| end + 1));
            }
            Part::Glide => {
                let is_seen =
                    |glide: &ShownGlide| audience.sees_point(Some(unit.entity()), glide.to);
                let glide = unit.shown_glide().filter(is_seen);
                item.number(pack([glide.is_some()]));
                if let Some(ShownGlide { to, end }) = glide {
                    item.point(to);
                    item.number(end);
                }
            }
        }
    }
}

/// An entity as the server last described it.
#[derive(Clone, Debug)]
pub(crate) struct Known {
    pub portrait: Portrait,
    /// If the client owns it, the key of the last request that the portrait includes.
    pub handled: Option<u64>,
}

/// Reads a record, and returns what `slot` then holds. It held `before`.
pub(crate) fn read_record(
    body: &mut Reader,
    book: &Book,
    slot: u32,
    before: Option<&Known>,
) -> Read<Option<Known>> {
    const SHAPE: u32 = Part::Shape as u32;
    let mut head: u32 = body.number()?;
    let is_whole = head >> 1 == SHAPE;
    let mut known = match head >> 1 {
        _ if head == Part::Gone as u32 => return Ok(None),
        SHAPE => {
            let entity = Entity::from_parts(slot, body.number()?);
            let entity = entity.ok_or(NetError::Malformed("a serial is 0"))?;
            Known { portrait: Portrait::new(entity, book.read(body)?), handled: None }
        }
        field => {
            let unknown = NetError::OutOfTurn("it changes an entity that the replica lacks");
            let mut known = before.ok_or(unknown)?.clone();
            read_field(body, book, field, &mut known, is_whole)?;
            known
        }
    };
    while head & 1 != 0 {
        head = body.number()?;
        read_field(body, book, head >> 1, &mut known, is_whole)?;
    }
    sort_distinct(&mut known.portrait.attributes)?;
    Ok(Some(known))
}

fn read_field(
    body: &mut Reader,
    book: &Book,
    field: u32,
    Known { portrait, handled }: &mut Known,
    is_whole: bool,
) -> Read<()> {
    match Part::ALL.get(field as usize) {
        Some(Part::Gone | Part::Shape) => return Err(NetError::Malformed("a field is misplaced")),
        Some(Part::Handled) => *handled = Some(body.bounded()?),
        Some(Part::Status) => {
            let [is_doomed, is_corpse, is_dead] = body.flags()?;
            portrait.status = ShownStatus { is_doomed, is_corpse, is_dead };
        }
        Some(Part::Position) => portrait.position = Some(body.point()?),
        Some(Part::Tags) => {
            portrait.tags =
                read_list(body, book, |body, tag, book| Ok(Some((book.id(tag)?, body.number()?))))?;
            ensure(portrait.tags.iter().all(|tag| tag.1 > 0), "a tag's count is 0")?;
            sort_distinct(&mut portrait.tags)?;
        }
        Some(Part::Effects) => {
            portrait.effects = read_list(body, book, read_effect)?;
            let is_in_order = portrait.effects.is_sorted_by(|left, right| left.id < right.id);
            ensure(is_in_order, "ids are out of order")?;
        }
        Some(Part::Timers) => portrait.timers = read_list(body, book, read_timer)?,
        Some(Part::Params) => portrait.params = read_list(body, book, read_param)?,
        Some(Part::Run) => {
            let mut runs = read_list(body, book, read_run)?;
            portrait.run = runs.pop();
            ensure(runs.is_empty(), "an entity has two casts")?;
        }
        Some(Part::Tenure) => {
            let (owner, end) = (body.optional_entity()?, body.number::<u64>()?.checked_sub(1));
            portrait.tenure = ShownTenure { owner, end };
        }
        Some(Part::Glide) => {
            let [is_moved] = body.flags()?;
            let read =
                |body: &mut Reader| Ok(ShownGlide { to: body.point()?, end: body.number()? });
            portrait.glide = body.when(is_moved, read)?;
        }
        None => {
            let attribute: AttributeId = book.id(field.saturating_sub(BEFORE_ATTRIBUTES))?;
            let (value, attributes) = (body.float()?, &mut portrait.attributes);
            let is_modifiable = book.rules().attributes[attribute.index()].modifiable;
            let entry =
                (attribute, [value, body.when(is_modifiable, Reader::float)?.unwrap_or(value)]);
            if is_whole {
                attributes.push(entry);
                return ensure(attributes.len() <= MOST_LISTED, "a list is too long");
            }
            let place = attributes.binary_search_by_key(&attribute, |own| own.0);
            let lacked = NetError::OutOfTurn("it changes an attribute that the entity lacks");
            attributes[place.or(Err(lacked))?] = entry;
        }
    }
    Ok(())
}

fn sort_distinct<K: Ord + Copy, V>(entries: &mut [(K, V)]) -> Read<()> {
    entries.sort_unstable_by_key(|entry| entry.0);
    ensure(entries.is_sorted_by(|left, right| left.0 < right.0), "a list has a name twice")
}
