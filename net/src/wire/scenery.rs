//! What is in the world besides entities: projectiles and zones.
//!
//! A projectile moves in every tick and soon ends, so nothing is gained by remembering what a client
//! knows of each. Its list is sent whole when it changes, in stretches. A stretch says what there is
//! between two ids, so each can be applied without the others.

use std::ops::RangeInclusive;

use maniple_core::{Entity, FlightId, InstanceId};
use maniple_phases::replication::{ShownAim, ShownFlight, ShownZone};

use super::audience::Audience;
use super::book::Book;
use super::bytes::{Read, Reader, Writer, ensure, pack};
use super::update::Head;
use crate::error::NetError;

/// A projectile's aim is one of these, or 0 for a target that is hidden. A target's index is added
/// to the last.
const UNSEEN_POINT: u64 = 1;
const POINT: u64 = 2;
const FIRST_TARGET: u64 = 3;

/// A piece of scenery.
pub(crate) trait Prop: Copy + Send + Sync {
    const HEAD: Head;
    /// About what one takes, with its share of the gaps.
    const BYTES: usize;
    fn id(&self) -> u64;
    fn position(&self) -> [f32; 3];
    /// The entities that it names.
    fn parties(&self) -> [Option<Entity>; 2];
    /// The number of its definition, or 0 if that is unloaded.
    fn number(&self, book: &Book) -> u32;
    /// Writes the rest.
    fn write(&self, item: &mut Vec<u8>, audience: &impl Audience);
    fn read(body: &mut Reader, book: &Book, number: u32, id: u64) -> Read<Self>;
}

impl Prop for ShownFlight {
    const HEAD: Head = Head::Flights;
    const BYTES: usize = 24;

    #[inline]
    fn id(&self) -> u64 {
        self.id.get()
    }

    #[inline]
    fn position(&self) -> [f32; 3] {
        self.position
    }

    #[inline]
    fn parties(&self) -> [Option<Entity>; 2] {
        [self.source, if let ShownAim::Entity(target) = self.aim { target } else { None }]
    }

    #[inline]
    fn number(&self, book: &Book) -> u32 {
        book.number(self.projectile)
    }

    #[inline]
    fn write(&self, item: &mut Vec<u8>, audience: &impl Audience) {
        let source = audience.seen(self.source);
        item.entity(source);
        item.point(self.position);
        match self.aim {
            ShownAim::Entity(target) => {
                let target = audience.seen(target);
                item.number(target.map_or(0, |target| FIRST_TARGET + u64::from(target.index())));
                target.into_iter().for_each(|target| item.number(target.serial()));
            }
            ShownAim::Point(goal) => {
                let goal = goal.filter(|&goal| audience.sees_point(source, goal));
                item.number(goal.map_or(UNSEEN_POINT, |_| POINT));
                goal.into_iter().for_each(|goal| item.point(goal));
            }
        }
    }

    fn read(body: &mut Reader, book: &Book, number: u32, id: u64) -> Read<Self> {
        // A flight can overflow.
        let point =
            |body: &mut Reader| Ok([body.any_float()?, body.any_float()?, body.any_float()?]);
        Ok(Self {
            id: FlightId::new(id).ok_or(NetError::Malformed("an id is 0"))?,
            projectile: book.id(number)?,
            source: body.optional_entity()?,
            position: point(body)?,
            aim: match body.number()? {
                0 => ShownAim::Entity(None),
                kind @ (UNSEEN_POINT | POINT) => ShownAim::Point(body.when(kind == POINT, point)?),
                target => {
                    let index = u32::try_from(target - FIRST_TARGET).ok();
                    let target = index.zip(Some(body.number()?));
                    let target =
                        target.and_then(|(index, serial)| Entity::from_parts(index, serial));
                    ShownAim::Entity(Some(
                        target.ok_or(NetError::Malformed("a target is no entity"))?,
                    ))
                }
            },
        })
    }
}

impl Prop for ShownZone {
    const HEAD: Head = Head::Zones;
    const BYTES: usize = 40;

    fn id(&self) -> u64 {
        self.id.get()
    }

    fn position(&self) -> [f32; 3] {
        self.point
    }

    fn parties(&self) -> [Option<Entity>; 2] {
        [self.source, None]
    }

    fn number(&self, book: &Book) -> u32 {
        book.number(self.effect)
    }

    fn write(&self, item: &mut Vec<u8>, audience: &impl Audience) {
        item.number(pack([self.radius.is_some()]));
        item.entity(audience.seen(self.source));
        item.point(self.point);
        self.radius.into_iter().for_each(|radius| item.float(radius));
        [self.end, self.length].into_iter().for_each(|time| item.number(time.wrapping_add(1)));
    }

    fn read(body: &mut Reader, book: &Book, number: u32, id: u64) -> Read<Self> {
        let [has_radius] = body.flags()?;
        Ok(Self {
            id: InstanceId::new(id).ok_or(NetError::Malformed("an id is 0"))?,
            effect: book.id(number)?,
            source: body.optional_entity()?,
            point: body.point()?,
            radius: body.when(has_radius, Reader::float)?,
            end: body.number::<u64>()?.wrapping_sub(1),
            length: body.number::<u64>()?.wrapping_sub(1),
        })
    }
}

/// Begins a stretch of the ids above `after`.
pub(crate) fn begin_stretch(item: &mut Vec<u8>, after: u64) {
    item.number(after);
}

/// Writes a prop that is loaded. `last` is the id before it.
#[inline]
pub(crate) fn write_prop<P: Prop>(
    item: &mut Vec<u8>,
    (prop, number): (&P, u32),
    audience: &impl Audience,
    last: &mut u64,
) {
    item.number(number);
    item.number(prop.id() - std::mem::replace(last, prop.id()));
    prop.write(item, audience);
}

/// Ends a stretch at its last prop or, if it `is_last`, at the greatest id.
pub(crate) fn end_stretch(item: &mut Vec<u8>, is_last: bool) {
    item.extend([0, is_last.into()]);
}

#[derive(Debug)]
pub(crate) struct Stretch<P> {
    pub ids: RangeInclusive<u64>,
    pub props: Vec<P>,
}

impl<P: Prop> Stretch<P> {
    pub fn read(body: &mut Reader, book: &Book) -> Read<Self> {
        let after = body.bounded()?;
        let (mut last, mut props) = (after, Vec::new());
        while let number @ 1.. = body.number()? {
            let id = last.checked_add(body.number()?).filter(|&id| id > last);
            last = id.ok_or(NetError::Malformed("ids are out of order"))?;
            props.push(P::read(body, book, number, last)?);
        }
        let [is_last] = body.flags()?;
        ensure(is_last || last > after, "a stretch is empty")?;
        Ok(Self { ids: after + 1..=if is_last { u64::MAX } else { last }, props })
    }
}
