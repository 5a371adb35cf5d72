//! The entries of a record's lists. Each begins with a number above 0, so a 0 ends its list.
//!
//! A writer writes nothing, and returns `None`, for what is unloaded or hidden. A reader is given the
//! first number, and may pass over its entry.

use maniple_core::time::LATEST;
use maniple_core::{EffectId, Entity, InstanceId, LifecycleId, NameSlot};
use maniple_phases::replication::{Measures, ShownEffect, ShownParam, ShownRun, ShownTimer};

use super::audience::Audience;
use super::book::Book;
use super::bytes::{Read, Reader, Writer, ensure, pack};
use crate::error::NetError;

/// The most entries in each list of an entity: its attributes, tags, effects, timers and parameters.
pub(crate) const MOST_LISTED: usize = 2048;

const GRANT: u8 = 1;
const GROUP: u8 = 2;
const RECHARGE: u8 = 3;
const SAMPLE: u8 = 4;
const LENT: u8 = 5;
const LENGTH: u8 = 6;
const GROUP_LENGTH: u8 = 7;
const RECHARGE_LENGTH: u8 = 8;

#[inline]
pub(super) fn loaded(number: u32) -> Option<u32> {
    (number > 0).then_some(number)
}

#[inline]
pub(super) fn write_list<T>(
    item: &mut Vec<u8>,
    entries: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut Vec<u8>, T) -> Option<()>,
) {
    entries.into_iter().filter_map(|entry| write(item, entry)).take(MOST_LISTED).for_each(drop);
    item.push(0);
}

pub(super) fn read_list<T>(
    body: &mut Reader,
    book: &Book,
    read: impl Fn(&mut Reader, u32, &Book) -> Read<Option<T>>,
) -> Read<Vec<T>> {
    let mut entries = Vec::new();
    while let first @ 1.. = body.number()? {
        entries.extend(read(body, first, book)?);
        ensure(entries.len() <= MOST_LISTED, "a list is too long")?;
    }
    Ok(entries)
}

/// The whole length of an effect that is not sent: that of the current version.
#[inline]
fn usual_length(effect: EffectId, book: &Book) -> Option<u64> {
    book.rules().current(effect).ok().map(|rule| rule.persistence.duration)
}

#[inline]
pub(super) fn write_effect(
    item: &mut Vec<u8>,
    shown: ShownEffect,
    book: &Book,
    audience: &impl Audience,
) -> Option<()> {
    let ShownEffect { id, effect, source, stacks, end, is_suspended, measures } = shown;
    let length = Some(measures.length).filter(|&length| Some(length) != usual_length(effect, book));
    item.number(loaded(book.number(effect))?);
    item.number(id.get());
    item.number(pack([is_suspended, stacks > 1, length.is_some(), measures.shield.is_some()]));
    item.number(end.wrapping_add(1));
    item.entity(audience.seen(source));
    if stacks > 1 {
        item.number(stacks);
    }
    length.into_iter().for_each(|length| item.number(length));
    measures.shield.into_iter().for_each(|shield| item.float(shield));
    Some(())
}

pub(super) fn read_effect(
    body: &mut Reader,
    number: u32,
    book: &Book,
) -> Read<Option<ShownEffect>> {
    let effect = book.id(number)?;
    let id = InstanceId::new(body.number()?).ok_or(NetError::Malformed("an id is 0"))?;
    let [is_suspended, has_stacks, has_length, has_shield] = body.flags()?;
    let (end, source) = (body.number::<u64>()?.wrapping_sub(1), body.optional_entity()?);
    let stacks = body.when(has_stacks, Reader::number)?.unwrap_or(1);
    ensure(stacks > 0, "an effect has no stack")?;
    let length = body.when(has_length, Reader::number)?.or(usual_length(effect, book));
    let (length, shield) =
        (length.expect("a book has current ids"), body.when(has_shield, Reader::float)?);
    let measures = Measures { length, shield };
    Ok(Some(ShownEffect { id, effect, source, stacks, end, is_suspended, measures }))
}

#[inline]
pub(super) fn write_timer(item: &mut Vec<u8>, timer: ShownTimer, book: &Book) -> Option<()> {
    use ShownTimer::*;
    let named = |ability| book.number(NameSlot(ability));
    let (kind, name, time, more) = match timer {
        Grant { ability, ready } => (GRANT, named(ability), ready, None),
        Group { group, ready, starter } => {
            (GROUP, book.number(group), ready, Some(starter.map_or(0, named)))
        }
        Recharge { ability, deadline, spent } => {
            (RECHARGE, named(ability), deadline, Some(spent.into()))
        }
        Sample { ability, interval } => (SAMPLE, named(ability), interval, None),
        Lent { ability } => (LENT, named(ability), 0, None),
        Length { ability, length } => (LENGTH, named(ability), length, None),
        GroupLength { group, length } => (GROUP_LENGTH, book.number(group), length, None),
        RechargeLength { ability, length } => (RECHARGE_LENGTH, named(ability), length, None),
    };
    item.number(loaded(name)?);
    item.push(kind);
    item.number(time);
    more.into_iter().for_each(|more| item.number(more));
    Some(())
}

pub(super) fn read_timer(body: &mut Reader, name: u32, book: &Book) -> Read<Option<ShownTimer>> {
    use ShownTimer::*;
    let ability = || book.id(name).map(|NameSlot(ability)| ability);
    let ([kind], time) = (body.array()?, body.number()?);
    Ok(match kind {
        GRANT => Some(Grant { ability: ability()?, ready: time }),
        GROUP => {
            let starter = book.read(body)?.map(|NameSlot(ability)| ability);
            book.find(name).map(|group| Group { group, ready: time, starter })
        }
        RECHARGE => {
            let spent = body.number()?;
            ensure(spent > 0, "a recharge has no spent charge")?;
            Some(Recharge { ability: ability()?, deadline: time, spent })
        }
        SAMPLE => {
            ensure((1..=LATEST).contains(&time), "the time of a recharge is out of range")?;
            Some(Sample { ability: ability()?, interval: time })
        }
        LENT => Some(Lent { ability: ability()? }),
        LENGTH => Some(Length { ability: ability()?, length: time }),
        GROUP_LENGTH => book.find(name).map(|group| GroupLength { group, length: time }),
        RECHARGE_LENGTH => Some(RechargeLength { ability: ability()?, length: time }),
        _ => return Err(NetError::Malformed("a timer's kind is unknown")),
    })
}

pub(super) fn write_param(
    item: &mut Vec<u8>,
    (ability, param): ShownParam,
    book: &Book,
    audience: &impl Audience,
) -> Option<()> {
    let number = match param {
        Some((param, _)) => loaded(book.number(param)).filter(|_| audience.may_know(param))?,
        None => 0,
    };
    item.number(loaded(book.number(ability))?);
    item.number(number);
    param.into_iter().for_each(|(_, value)| item.float(value));
    Some(())
}

pub(super) fn read_param(body: &mut Reader, ability: u32, book: &Book) -> Read<Option<ShownParam>> {
    let (ability, param) = (book.id(ability)?, body.number()?);
    Ok(Some((ability, book.find(param).zip(body.when(param > 0, Reader::float)?))))
}

pub(super) fn write_run(
    item: &mut Vec<u8>,
    (source, run): (Entity, ShownRun),
    book: &Book,
    audience: &impl Audience,
) -> Option<()> {
    let ShownRun { id, ability, target, point, deadline, length, pulses } = run;
    let point = point.filter(|&point| audience.sees_point(Some(source), point));
    item.number(loaded(book.number(ability))?);
    item.number(pack([point.is_some(), pulses.is_some()]));
    [id.get(), deadline, length].into_iter().chain(pulses).for_each(|number| item.number(number));
    item.entity(audience.seen(target));
    point.into_iter().for_each(|point| item.point(point));
    Some(())
}

pub(super) fn read_run(body: &mut Reader, number: u32, book: &Book) -> Read<Option<ShownRun>> {
    let [has_point, has_pulses] = body.flags()?;
    Ok(Some(ShownRun {
        ability: book.id(number)?,
        id: LifecycleId::new(body.number()?).ok_or(NetError::Malformed("an id is 0"))?,
        deadline: body.number()?,
        length: body.number()?,
        pulses: body.when(has_pulses, Reader::bounded)?,
        target: body.optional_entity()?,
        point: body.when(has_point, Reader::point)?,
    }))
}
