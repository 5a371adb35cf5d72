//! A client, with its replica of what the server lets it see.

use std::time::Duration;

use maniple::Fault;
use maniple::net::{Client, ClientEvent, NetError, Rejection, Status as Standing};

use crate::arrays::{Array, sized};
use crate::boundary::{
    Failure, Status, bits, entity, failure, free, guard, handle, items, lend_bytes, offer, put,
    put_new,
};
use crate::ids::id_or_none;
use crate::numbers::*;
use crate::requests::*;
use crate::rules::ManipleRules;
use crate::types::*;
use crate::world::{Held, ManipleWorld};

/// One session with a server. To connect again, or after a patch, make a new one. One thread at a time can be
/// inside it.
pub struct ManipleClient(ManipleWorld);

/// An answer, a hit or a kill, as a client learns of it. What it may not see is 0, or MANIPLE_NONE.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct ManipleClientEvent {
    /// Which of the three it is.
    pub kind: ManipleClientEventKind,
    /// Of an answer: MANIPLE_OK, or why the request was rejected.
    pub status: ManipleStatus,
    /// Of an answer: the request's key.
    pub key: u64,
    /// Who was hit or killed.
    pub entity: ManipleEntity,
    /// Who did it.
    pub source: ManipleEntity,
    /// The owner of a summon that killed.
    pub owner: ManipleEntity,
    /// A hit's damage definition.
    pub definition: ManipleDamageId,
    /// The tag that is its type.
    pub damage_type: ManipleTagId,
    /// The ability behind it.
    pub ability: ManipleAbilityId,
    /// The effect behind it.
    pub effect: ManipleEffectId,
    /// What health lost.
    pub health_damage: f32,
    /// What shields lost.
    pub shield_damage: f32,
    /// Where the entity stood.
    pub position: [f32; 3],
    /// Whether the hit was critical.
    pub critical: bool,
    /// Whether it killed.
    pub killed: bool,
    /// Whether the client may see what health lost.
    pub has_health_damage: bool,
    /// Whether it may see what shields lost.
    pub has_shield_damage: bool,
    /// Whether it may see where the entity stood.
    pub has_position: bool,
    /// Zeros.
    pub reserved: [u8; 7],
}

fn rejection_status(rejection: &Rejection) -> i32 {
    match rejection {
        Rejection::NotOwned => MANIPLE_ERROR_NOT_OWNED,
        Rejection::UnseenTarget => MANIPLE_ERROR_UNSEEN_TARGET,
        Rejection::RateLimited => MANIPLE_ERROR_RATE_LIMITED,
        Rejection::Fault(fault) => fault.code().into(),
        Rejection::SessionEnded => MANIPLE_ERROR_SESSION_ENDED,
        _ => MANIPLE_ERROR_HIDDEN,
    }
}

impl ManipleClientEvent {
    /// `event`, flattened.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn of(event: &ClientEvent) -> Self {
        let [definition, damage_type, ability, effect] = [MANIPLE_NONE; 4];
        let base = Self { definition, damage_type, ability, effect, ..Self::default() };
        let placed = |kind, position: Option<[f32; 3]>| Self {
            kind,
            position: position.unwrap_or_default(),
            has_position: position.is_some(),
            ..base
        };
        match event {
            ClientEvent::Answer(answer) => Self {
                key: answer.key.get(),
                status: answer.result.as_ref().err().map_or(MANIPLE_OK, rejection_status),
                ..placed(MANIPLE_CLIENT_EVENT_ANSWER, None)
            },
            ClientEvent::Hit(hit) => Self {
                entity: bits(hit.target),
                source: bits(hit.source),
                definition: id_or_none(hit.definition),
                damage_type: id_or_none(hit.damage_type),
                ability: id_or_none(hit.ability),
                effect: id_or_none(hit.effect),
                health_damage: hit.health_damage.unwrap_or(0.0),
                shield_damage: hit.shield_damage.unwrap_or(0.0),
                has_health_damage: hit.health_damage.is_some(),
                has_shield_damage: hit.shield_damage.is_some(),
                critical: hit.critical,
                killed: hit.killed,
                ..placed(MANIPLE_CLIENT_EVENT_HIT, hit.position)
            },
            ClientEvent::Kill(kill) => Self {
                entity: bits(kill.entity),
                source: bits(kill.source),
                owner: bits(kill.owner),
                killed: true,
                ..placed(MANIPLE_CLIENT_EVENT_KILL, kill.position)
            },
            _ => placed(MANIPLE_NONE, None),
        }
    }
}

unsafe fn enter(client: *const ManipleClient, body: impl FnOnce(&mut Client) -> Status) -> i32 {
    guard(|| {
        unsafe { handle(client, "client") }?.0.enter(|held| match held {
            Held::Replica(client) => body(client),
            _ => Err(Fault::WorldBusy.into()),
        })
    })
}

/// Why a client will get no more, if that is so.
fn refusal(client: &Client) -> Option<Failure> {
    let Standing::Refused(refusal) = client.status() else { return None };
    Some(NetError::Refused(refusal.clone()).into())
}

/// Makes a client that has yet to connect. Its rules need the fingerprint of the server's, and it does not need
/// them afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_client_new(
    rules: *const ManipleRules,
    client: *mut *mut ManipleClient,
) -> i32 {
    unsafe {
        guard(|| {
            put_new(client, "client", || {
                let rules = &handle(rules, "rules")?.0;
                let own = Client::new(rules.definitions().clone())?;
                Ok(ManipleClient(ManipleWorld::of_client(own, rules.fixed_step())))
            })
        })
    }
}

/// Frees a client and its view, unless it is busy. It may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_client_free(client: *mut ManipleClient) -> i32 {
    unsafe {
        let status = if client.is_null() { MANIPLE_OK } else { enter(client, |_| Ok(())) };
        if status == MANIPLE_OK {
            free(client);
        }
        status
    }
}

/// Gives the replica, with the client's predictions, for every function that only reads a world. Any other gives
/// MANIPLE_ERROR_WORLD_BUSY. The pointer is valid until the client is freed. Get a client's ids from it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_client_view(
    client: *const ManipleClient,
    view: *mut *const ManipleWorld,
) -> i32 {
    unsafe { guard(|| put(view, "view", || Ok(&raw const handle(client, "client")?.0))) }
}

/// Finds where the client stands with its server.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_client_status(
    client: *const ManipleClient,
    status: *mut ManipleClientStatus,
) -> i32 {
    unsafe {
        enter(client, |client| {
            put(status, "status", || {
                Ok(match client.status() {
                    Standing::Connecting => MANIPLE_CLIENT_STATUS_CONNECTING,
                    Standing::Playing => MANIPLE_CLIENT_STATUS_PLAYING,
                    _ => MANIPLE_CLIENT_STATUS_REFUSED,
                })
            })
        })
    }
}

/// Gives the error that says why the client was refused, or MANIPLE_OK if it was not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_client_refusal(client: *const ManipleClient) -> i32 {
    unsafe { enter(client, |client| refusal(client).map_or(Ok(()), Err)) }
}

/// Gives the packet to send to the server, which is valid until the client's next call. Call it at least as often
/// as updates come. A client that was refused gives the error that says why.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_client_send(
    client: *mut ManipleClient,
    bytes: *mut *const u8,
    count: *mut usize,
) -> i32 {
    unsafe {
        enter(client, |client| {
            refusal(client).map_or(Ok(()), Err)?;
            lend_bytes(client.send().ok_or(NetError::NotPlaying)?, bytes, count)
        })
    }
}

/// Takes one packet of `count` bytes from the server. An error is no reason to stop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_client_receive(
    client: *mut ManipleClient,
    bytes: *const u8,
    count: usize,
) -> i32 {
    unsafe { enter(client, |client| Ok(client.receive(items(bytes, count, "bytes")?)?)) }
}

/// Moves the replica's clock on, so that times left count down between updates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_client_advance(
    client: *mut ManipleClient,
    nanoseconds: u64,
) -> i32 {
    unsafe {
        enter(client, |client| {
            client.advance(Duration::from_nanos(nanoseconds));
            Ok(())
        })
    }
}

/// Asks the server for a MANIPLE_REQUEST_ACTIVATE or MANIPLE_REQUEST_CANCEL request, and predicts it. An activation
/// has one aim at most, and no roll or context. `key` may be null, or gets the key of its answer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_client_request(
    client: *mut ManipleClient,
    request: *const ManipleRequest,
    key: *mut u64,
) -> i32 {
    unsafe {
        enter(client, |client| {
            let request = sized(request, "request")?;
            let given = match request.kind {
                MANIPLE_REQUEST_ACTIVATE => client.activate(request.action()?),
                MANIPLE_REQUEST_CANCEL => client.cancel(entity(request.source)),
                _ => {
                    return Err(failure(
                        MANIPLE_ERROR_ARGUMENT,
                        "a client can only activate and cancel",
                    ));
                }
            };
            offer(key, "key", given?.get())
        })
    }
}

/// Fills `entities` with those that the client owns, in handle order. `count` gets how many there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_client_owned(
    client: *const ManipleClient,
    entities: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> i32 {
    unsafe {
        enter(client, |client| {
            Array::new(entities, capacity, "entities")?.give(client.owned().map(bits), count)
        })
    }
}

/// Moves the client's events, in order, to an array of structs of `size` bytes. `count` gets how many there are, also
/// if they do not fit, and then they stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_client_drain_events(
    client: *mut ManipleClient,
    events: *mut ManipleClientEvent,
    capacity: usize,
    size: usize,
    count: *mut usize,
) -> i32 {
    unsafe {
        enter(client, |client| {
            let mut events = Array::strided(events, capacity, size, "events")?;
            events.make_room(client.waiting_events(), count)?;
            events.fill(client.drain_events().map(|event| ManipleClientEvent::of(&event)));
            Ok(())
        })
    }
}
