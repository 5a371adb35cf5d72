//! A batch of hits and kills. It has a number, by which a client knows one that is sent again.

use super::book::Book;
use super::bytes::{Read, Reader, Writer, pack};
use crate::error::NetError;
use crate::events::{ClientEvent, HitEvent, KillEvent};

/// A server keeps at most this many consecutive batches for a client, which remembers as many.
pub(crate) const MOST_BATCHES: usize = 1024;

const END: u8 = 0;
const HIT: u8 = 1;
const KILL: u8 = 2;

pub(crate) fn begin_batch(item: &mut Vec<u8>, number: u64) {
    item.number(number);
}

pub(crate) fn end_batch(item: &mut Vec<u8>) {
    item.push(END);
}

#[inline]
pub(crate) fn write_hit(item: &mut Vec<u8>, hit: &HitEvent, book: &Book) {
    let HitEvent { target, source, health_damage, shield_damage, critical, killed, .. } = *hit;
    let absorbed = shield_damage.filter(|&damage| damage != 0.0);
    let causes = [
        book.optional_number(hit.damage_type),
        book.optional_number(hit.ability),
        book.optional_number(hit.effect),
    ];
    let [has_health, has_shield] = [health_damage.is_some(), shield_damage.is_some()];
    let [has_causes, has_position] = [causes != [0; 3], hit.position.is_some()];
    let flags =
        [critical, killed, has_health, has_shield, absorbed.is_some(), has_causes, has_position];
    item.push(HIT);
    item.number(pack(flags));
    item.entity(target);
    item.entity(source);
    item.number(book.optional_number(hit.definition));
    health_damage.into_iter().chain(absorbed).for_each(|damage| item.float(damage));
    if has_causes {
        causes.into_iter().for_each(|cause| item.number(cause));
    }
    hit.position.into_iter().for_each(|position| item.point(position));
}

fn read_hit(body: &mut Reader, book: &Book) -> Read<HitEvent> {
    let [critical, killed, has_health, has_shield, has_absorbed, has_causes, has_position] =
        body.flags()?;
    let (target, source, definition) = (body.entity()?, body.optional_entity()?, book.read(body)?);
    let health_damage = body.when(has_health, Reader::float)?;
    let shield_damage = body.when(has_absorbed, Reader::float)?.or(has_shield.then_some(0.0));
    let causes = |body: &mut _| Ok((book.read(body)?, book.read(body)?, book.read(body)?));
    let (damage_type, ability, effect) = body.when(has_causes, causes)?.unwrap_or_default();
    Ok(HitEvent {
        target,
        source,
        definition,
        damage_type,
        ability,
        effect,
        health_damage,
        shield_damage,
        position: body.when(has_position, Reader::point)?,
        critical,
        killed,
    })
}

pub(crate) fn write_kill(item: &mut Vec<u8>, kill: &KillEvent) {
    let KillEvent { entity, source, owner, position } = *kill;
    item.push(KILL);
    item.number(pack([position.is_some()]));
    item.entity(entity);
    item.entity(source);
    item.entity(owner);
    position.into_iter().for_each(|position| item.point(position));
}

fn read_kill(body: &mut Reader) -> Read<KillEvent> {
    let [has_position] = body.flags()?;
    let (entity, source, owner) =
        (body.entity()?, body.optional_entity()?, body.optional_entity()?);
    Ok(KillEvent { entity, source, owner, position: body.when(has_position, Reader::point)? })
}

/// A batch's number and its events.
pub(crate) fn read_batch(body: &mut Reader, book: &Book) -> Read<(u64, Vec<ClientEvent>)> {
    let (number, mut events) = (body.bounded()?, Vec::new());
    loop {
        events.push(match body.array()? {
            [END] => return Ok((number, events)),
            [HIT] => ClientEvent::Hit(read_hit(body, book)?),
            [KILL] => ClientEvent::Kill(read_kill(body)?),
            _ => return Err(NetError::Malformed("an event's kind is unknown")),
        });
    }
}
