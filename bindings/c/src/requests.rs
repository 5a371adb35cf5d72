//! Requests: direct, queued and in bulk.

use maniple::*;

use crate::arrays::{Array, sized};
use crate::boundary::{Status, bad, check_reserved, entity, guard, items, null, optional, put};
use crate::changing;
use crate::hits::{ManipleHit, given_roll};
use crate::ids::Id;
use crate::numbers::*;
use crate::persist::ManipleSnapshot;
use crate::world::{ManipleWorld, enter, whole};

/// An attribute or a parameter, and its value.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ManipleValue {
    /// The attribute or parameter.
    pub id: u32,
    /// Its value.
    pub value: f32,
}

/// Any request. Set its `size`, its `kind` and the fields that docs/hosts/c.md lists for that kind. 0 is the
/// default of every other field.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ManipleRequest {
    /// The size of this struct.
    pub size: u32,
    /// MANIPLE_REQUEST_SPAWN, MANIPLE_REQUEST_DAMAGE and so on.
    pub kind: u32,
    /// An entity, or 0 for none.
    pub source: u64,
    /// An entity, or 0 for none.
    pub target: u64,
    /// An effect instance, a flight, an actor other than 0, or a seed.
    pub number: u64,
    /// Any number of yours, such as a weapon, which comes back with the hits and kills that follow.
    pub source_id: u64,
    /// How many counts of a tag to add. 0 stands for the default, which is 1.
    pub count: i64,
    /// The definition, attribute or tag.
    pub id: u32,
    /// A MANIPLE_OP_ number.
    pub op: u32,
    /// The tag that is a hit's type, or 0 for none.
    pub damage_type: u32,
    /// An amount of damage, or an attribute's operand.
    pub value: f32,
    /// How much mitigation a hit ignores.
    pub penetration: f32,
    /// The critical roll. The world rolls for a hit that is given none.
    pub roll: f32,
    /// The fraction of a hit that passes the shield.
    pub shield_bypass: f32,
    /// Where to spawn or to move.
    pub position: [f32; 3],
    /// Start values, bases or parameters. It may be null if there are none.
    pub values: *const ManipleValue,
    /// How many.
    pub value_count: usize,
    /// What MANIPLE_REQUEST_RESTORE_STATE restores.
    pub snapshot: *const ManipleSnapshot,
    /// It must be 0.
    pub reserved: usize,
    /// Set it to 1 when you give a `roll`. Without it, a `roll` of 0 is no roll.
    pub has_roll: u64,
}

/// Fills `request` with `kind`, zeros and `size`, which is the size of the struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_request(
    request: *mut ManipleRequest,
    size: usize,
    kind: u32,
) -> i32 {
    guard(|| {
        let mut request = unsafe { Array::strided(request, 1, size, "request") }?;
        let size = size.try_into().map_err(|_| bad("size"))?;
        request.fill([ManipleRequest { size, ..ManipleRequest::new(kind) }]);
        Ok(())
    })
}

impl ManipleRequest {
    /// The defaults for `kind`.
    pub fn new(kind: u32) -> Self {
        Self { size: size_of::<ManipleRequest>() as u32, kind, ..Self::default() }
    }

    unsafe fn values(&self) -> Status<impl Iterator<Item = (u32, f32)> + Clone> {
        Ok(unsafe { items(self.values, self.value_count, "values") }?
            .iter()
            .map(|given| (given.id, given.value)))
    }

    /// The request as a spawn, whatever its kind.
    pub unsafe fn spawn(&self) -> Status<Spawn> {
        check_reserved(self.reserved)?;
        let spawn = Spawn::new(TemplateId::from_c(self.id)).with_position(self.position);
        Ok(unsafe { self.values() }?
            .fold(spawn, |spawn, (id, value)| spawn.with_attribute(AttributeId::from_c(id), value)))
    }

    /// The request as the engine takes it.
    pub unsafe fn command(&self, view: &View) -> Status<Command> {
        check_reserved(self.reserved)?;
        let Self { id, number, value, roll, has_roll, .. } = *self;
        let crit_roll = given_roll(roll, has_roll).into_iter();
        let (source, target, values) =
            (entity(self.source), entity(self.target), unsafe { self.values() }?);
        let (attribute, ability) = (AttributeId::from_c(id), AbilityId::from_c(id));
        let params = values.clone().map(|(id, value)| (ParamId::from_c(id), value));
        let context = || {
            (self.value_count > 0 || self.source_id != 0).then(|| {
                let mut context = Context::new();
                context.source_id = (self.source_id != 0).then_some(self.source_id);
                params.clone().fold(context, |context, (id, value)| context.with_param(id, value))
            })
        };
        // No instance or flight has the number 0, nor the largest.
        let counted = if number == 0 { u64::MAX } else { number };
        let flight = || FlightId::new(counted).ok_or(Fault::NotFound);
        Ok(match self.kind {
            MANIPLE_REQUEST_SPAWN => unsafe { self.spawn() }?.into(),
            MANIPLE_REQUEST_DESTROY => Destroy::new(target).into(),
            MANIPLE_REQUEST_SET_POSITION => SetPosition::new(target, self.position).into(),
            MANIPLE_REQUEST_ADD_ATTRIBUTE => AddAttribute::new(target, attribute, value).into(),
            MANIPLE_REQUEST_REMOVE_ATTRIBUTE => RemoveAttribute::new(target, attribute).into(),
            // In an event, the actor 0 is none.
            MANIPLE_REQUEST_BIND_ACTOR if number == 0 => return Err(bad("number")),
            MANIPLE_REQUEST_BIND_ACTOR => BindActor::new(ActorId(number), target).into(),
            MANIPLE_REQUEST_UNBIND_ACTOR => UnbindActor::new(ActorId(number)).into(),
            MANIPLE_REQUEST_CHANGE_ATTRIBUTE => ChangeAttribute::new(
                target,
                attribute,
                *ChangeOp::ALL.get(self.op as usize).ok_or_else(|| bad("op"))?,
                value,
            )
            .into(),
            MANIPLE_REQUEST_CHANGE_TAG => {
                let count = if self.count == 0 { 1 } else { self.count };
                ChangeTag::new(target, TagId::from_c(id), count).into()
            }
            MANIPLE_REQUEST_APPLY_EFFECT => {
                let request = crit_roll.fold(
                    ApplyEffect::new(EffectId::from_c(id), target),
                    ApplyEffect::with_crit_roll,
                );
                let request =
                    optional(self.source).into_iter().fold(request, ApplyEffect::with_source);
                context().into_iter().fold(request, ApplyEffect::with_context).into()
            }
            MANIPLE_REQUEST_REMOVE_EFFECT => RemoveEffect::new(EffectHandle::new(
                target,
                InstanceId::new(counted).ok_or(Fault::NotFound)?,
            ))
            .into(),
            MANIPLE_REQUEST_DAMAGE => {
                let Self { source, target, penetration, shield_bypass, damage_type, .. } = *self;
                let hit = ManipleHit {
                    source,
                    target,
                    definition: id,
                    amount: value,
                    penetration,
                    roll,
                    has_roll,
                    shield_bypass,
                    damage_type,
                }
                .request();
                context().into_iter().fold(hit, Damage::with_context).into()
            }
            MANIPLE_REQUEST_LAUNCH => {
                let request = crit_roll.fold(
                    Launch::new(ProjectileId::from_c(id), source, target),
                    Launch::with_crit_roll,
                );
                context().into_iter().fold(request, Launch::with_context).into()
            }
            MANIPLE_REQUEST_REPORT_IMPACT => ReportImpact::new(flight()?, target).into(),
            MANIPLE_REQUEST_CANCEL_FLIGHT => CancelFlight::new(flight()?).into(),
            MANIPLE_REQUEST_GRANT => params
                .clone()
                .fold(Grant::new(source, ability), |grant, (id, value)| grant.with_param(id, value))
                .into(),
            MANIPLE_REQUEST_REVOKE => Revoke::new(source, ability).into(),
            MANIPLE_REQUEST_ACTIVATE => {
                let request =
                    crit_roll.fold(Activate::new(source, ability), Activate::with_crit_roll);
                let request =
                    optional(self.target).into_iter().fold(request, Activate::with_target);
                context().into_iter().fold(request, Activate::with_context).into()
            }
            MANIPLE_REQUEST_CANCEL => Cancel::new(source).into(),
            MANIPLE_REQUEST_INTERRUPT => Interrupt::new(source).into(),
            MANIPLE_REQUEST_RESTORE_STATE => RestoreState::new(
                target,
                unsafe { self.snapshot.as_ref() }.ok_or_else(|| null("snapshot"))?.0.clone(),
            )
            .into(),
            MANIPLE_REQUEST_RESTORE_ATTRIBUTES => {
                let named = |bases: AttributeSnapshot, (id, value)| {
                    bases.with_value(view.definitions().name(AttributeId::from_c(id)), value)
                };
                RestoreAttributes::new(target, values.fold(AttributeSnapshot::new(), named)).into()
            }
            MANIPLE_REQUEST_SET_SEED => SetSeed::new(number).into(),
            _ => return Err(bad("kind")),
        })
    }
}

/// Runs a request now. `result` may be null, or gets what it made: an entity, an effect instance, a
/// flight or a lifecycle, and otherwise 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_apply(
    world: *mut ManipleWorld,
    request: *const ManipleRequest,
    result: *mut u64,
) -> i32 {
    unsafe {
        enter(world, |held| {
            changing!(held, |engine| {
                let outcome = engine.apply(sized(request, "request")?.command(engine)?)?;
                if result.is_null() {
                    Ok(())
                } else {
                    put(result, "result", || Ok(crate::events::made_by(&outcome)))
                }
            })
        })
    }
}

/// Queues a request for its phase. `id` may be null, or gets its number in its queue.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_queue(
    world: *mut ManipleWorld,
    request: *const ManipleRequest,
    id: *mut u64,
) -> i32 {
    unsafe {
        enter(world, |held| {
            changing!(held, |engine| {
                let queued = engine.queue(sized(request, "request")?.command(engine)?)?;
                if id.is_null() { Ok(()) } else { put(id, "id", || Ok(queued.number())) }
            })
        })
    }
}

/// Runs or queues `count` requests of `size` bytes each, in order, up to the first that is refused.
/// `done` gets how many came before that one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_submit(
    world: *mut ManipleWorld,
    requests: *const ManipleRequest,
    count: usize,
    size: usize,
    queued: bool,
    done: *mut usize,
) -> i32 {
    unsafe {
        enter(world, |held| {
            changing!(held, |engine| {
                put(done, "done", || Ok(0))?;
                for (place, request) in
                    Array::input(requests, count, size, "requests")?.iter().enumerate()
                {
                    let command = request.command(engine)?;
                    if queued {
                        engine.queue(command).map(drop)?
                    } else {
                        engine.apply(command).map(drop)?
                    };
                    done.write(place + 1);
                }
                Ok(())
            })
        })
    }
}

/// Runs a MANIPLE_REQUEST_SPAWN request `count` times, or not at all if there is no room for all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_spawn_many(
    world: *mut ManipleWorld,
    request: *const ManipleRequest,
    count: usize,
    entities: *mut u64,
) -> i32 {
    unsafe {
        whole(world, |own| {
            let (request, mut entities) =
                (sized(request, "request")?, Array::new(entities, count, "entities")?);
            if request.kind != MANIPLE_REQUEST_SPAWN {
                return Err(bad("kind"));
            }
            entities.fill(
                own.world.spawn_many(&request.spawn()?, count)?.into_iter().map(Entity::to_bits),
            );
            Ok(())
        })
    }
}
