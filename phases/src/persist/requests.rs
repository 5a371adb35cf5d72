//! Requests, as they wait in a save's queues and stand in a replay.

use maniple_core::formula::damage::{Inputs, SourceValues};
use maniple_core::{Context, Impact};

use super::entity::SpentCharges;
use super::error::Loaded;
use super::field::{Field, Label, Sink};
use super::reader::Reader;
use crate::abilities::AbilityRequest;
use crate::damage::BareHit;
use crate::effects::{PersistentRequest, Recipient};
use crate::request::ToCommand;
use crate::state::captures::CapturedHit;
use crate::*;

fields!(Impact { point, normal, detail, .. });
fields!(Context { source_actor, source_id, ability, origin, impact, params, .. });
fields!(Inputs { amount, penetration, crit_roll, shield_bypass });
fields!(SourceValues { power, crit_chance, crit_multiplier });
fields!(CapturedSource { definition, entity, values, carried });
fields!(CapturedHit { source, crit_roll, ability, context });
fields!(AttributeSnapshot { version, values });
fields!(EntitySnapshot { version, attributes, tags, abilities, shared_cooldowns_ns });
variants!(Recipient { 0 Entity(entity), 1 Actor(actor) });

impl Field for AbilitySnapshot {
    fn write(&self, label: Label, sink: &mut impl Sink) {
        let Self { cooldown_ns, spent_charges, recharge_ns, sampled_recharge_ns, params } = self;
        sink.enter(label, None);
        cooldown_ns.write("cooldown_ns", sink);
        SpentCharges { count: *spent_charges, sample: *sampled_recharge_ns }
            .write("spent_charges", sink);
        recharge_ns.write("recharge_ns", sink);
        params.write("params", sink);
        sink.leave();
    }

    fn read(reader: &mut Reader) -> Loaded<Self> {
        let (cooldown_ns, SpentCharges { count, sample }) = Field::read(reader)?;
        let (recharge_ns, params) = Field::read(reader)?;
        Ok(Self {
            cooldown_ns,
            spent_charges: count,
            recharge_ns,
            sampled_recharge_ns: sample,
            params,
        })
    }
}

impl Field for BareHit {
    #[inline]
    fn write(&self, _: Label, sink: &mut impl Sink) {
        let Self { target, source, inputs, definition: _, has_attachments: _ } = self;
        self.definition().write("definition", sink);
        target.write("target", sink);
        source.write("source", sink);
        inputs.write("", sink);
    }

    fn read(reader: &mut Reader) -> Loaded<Self> {
        let (definition, target) = Field::read(reader)?;
        Ok(Self::new(definition, target, Field::read(reader)?, Field::read(reader)?))
    }
}

/// Lists every kind of request, with its permanent number in files and its fields.
macro_rules! requests {
    ($($case:literal $request:ident $fields:tt,)+) => {
        $(fields!($request $fields);)+
        $(impl ToCommand for $request {
            fn to_command(&self) -> Command {
                self.clone().into()
            }
        })+
        variants!(Command { $($case $request(request),)+ });
    };
}

requests! {
    0 Spawn { template, position, attributes, columns },
    1 Destroy { target },
    2 SetPosition { target, position },
    3 AddAttribute { target, attribute, value },
    4 RemoveAttribute { target, attribute },
    5 BindActor { actor, target },
    6 UnbindActor { actor },
    7 ChangeAttribute { target, attribute, op, value },
    8 ChangeTag { target, tag, count },
    9 ApplyEffect { effect, recipient, source, crit_roll, context },
    10 RemoveEffect { entity, id },
    11 Damage { hit, context, captured, damage_type },
    12 Launch { projectile, source, target, crit_roll, context },
    13 ReportImpact { flight, target, impact },
    14 CancelFlight { flight },
    15 Grant { source, ability, params },
    16 Revoke { source, ability },
    17 Activate { source, ability, target, crit_roll, context },
    18 Cancel { source, expected },
    19 Interrupt { source, expected },
    20 RestoreState { target, snapshot },
    21 RestoreAttributes { target, snapshot },
    22 SetSeed { seed },
}

variants!(PersistentRequest { 0 ApplyEffect(request), 1 RemoveEffect(request) });
variants!(AbilityRequest {
    0 Activate(request), 1 Grant(request), 2 Revoke(request), 3 Cancel(request), 4 Interrupt(request),
});
