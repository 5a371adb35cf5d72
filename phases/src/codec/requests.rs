//! Requests, as they wait in a save's queues and stand in a replay.

use maniple_core::formula::damage::{Inputs, SourceValues};
use maniple_core::{Context, Impact};

use super::error::{Loaded, ensure};
use super::field::{Field, Label, Sink, fields, variants};
use super::reader::Reader;
use crate::requests::abilities::{
    Activate, Cancel, ChangeAbility, Grant, Interrupt, Operands, Revoke,
};
use crate::requests::command::{AbilityRequest, Command, PersistentRequest, ToCommand};
use crate::requests::damage::{Attachments, BareHit, CapturedSource, Damage};
use crate::requests::effects::{ApplyEffect, Recipient, RemoveEffect};
use crate::requests::entities::{
    AddAttribute, BindActor, ChangeAttribute, ChangeTag, Destroy, RemoveAttribute, SetPosition,
    Spawn, UnbindActor,
};
use crate::requests::handles::Handle;
use crate::requests::projectiles::{CancelFlight, Launch, ReportImpact};
use crate::requests::remains::Remains;
use crate::requests::seed::SetSeed;
use crate::requests::snapshots::{
    AbilitySnapshot, AttributeSnapshot, EntitySnapshot, RestoreAttributes, RestoreState,
};
use crate::state::captures::{Aura, CapturedHit};

fields!(Impact { point, normal, detail, .. });
fields!(Context { source_actor, source_id, ability, origin, impact, params, .. } added { point, direction });
fields!(Operands { cooldown, shared_cooldown, charges, params });
fields!(Inputs { amount, penetration, crit_roll, shield_bypass });
fields!(SourceValues { power, crit_chance, crit_multiplier });
fields!(Remains { attributes, tags, position, owner });
fields!(CapturedSource { definition, entity, values, carried } added { remains });
fields!(Aura { crit_roll, ability, context, is_posthumous });
fields!(CapturedHit { source, crit_roll, ability, context });
fields!(AttributeSnapshot { version, values });
fields!(EntitySnapshot { version, attributes, tags, abilities, shared_cooldowns_ns } added { revoked });
variants!(Recipient { 0 Entity(entity), 1 Actor(actor) });

/// How many charges are spent, and the sample that times their later returns. One bit above the count
/// says that a sample follows, so a constant recharge takes no room for it.
pub(crate) struct SpentCharges {
    pub count: u32,
    /// 0 for none.
    pub sample: u64,
}

const HAS_SAMPLE: u64 = 1 << u32::BITS;

impl Field for SpentCharges {
    #[inline]
    fn write(&self, label: Label, sink: &mut impl Sink) {
        if self.sample == 0 {
            return self.count.write(label, sink);
        }
        (u64::from(self.count) | HAS_SAMPLE).write(label, sink);
        self.sample.write("sampled_recharge", sink);
    }

    fn read(reader: &mut Reader) -> Loaded<Self> {
        let marked = reader.number()?;
        let sample = if marked >= HAS_SAMPLE { reader.number()? } else { 0 };
        ensure(marked >> u32::BITS == u64::from(sample > 0), "a recharge is out of range")?;
        Ok(Self { count: marked as u32, sample })
    }
}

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
        let Self { target, source, inputs, definition } = self;
        definition.write("definition", sink);
        target.write("target", sink);
        source.write("source", sink);
        inputs.write("", sink);
    }

    fn read(reader: &mut Reader) -> Loaded<Self> {
        let (definition, target) = Field::read(reader)?;
        Ok(Self::new(definition, target, Field::read(reader)?, Field::read(reader)?))
    }
}

impl Field for Attachments {
    fn write(&self, _: Label, sink: &mut impl Sink) {
        let Self { context, captured, damage_type } = self;
        context.write("context", sink);
        captured.write("captured", sink);
        damage_type.write("damage_type", sink);
    }

    fn read(reader: &mut Reader) -> Loaded<Self> {
        let (context, (captured, damage_type)) = Field::read(reader)?;
        Ok(Self { context, captured, damage_type })
    }
}

/// Lists every kind of request, with its permanent number in files, its fields, and perhaps the field
/// that has its handles, which is not stored.
macro_rules! requests {
    ($($case:literal $request:ident $fields:tt $($handles:ident)?,)+) => {
        $(fields!($request $fields $(without $handles)?);)+
        $(impl ToCommand for $request {
            fn to_command(&self) -> Command {
                self.clone().into()
            }

            $(#[inline]
            fn handles(&self) -> &[Handle] {
                &self.$handles
            })?
        })+
        variants!(Command { $($case $request(request),)+ });
    };
}

requests! {
    0 Spawn { template, position, attributes, columns } handles,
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
    11 Damage { hit, attachments },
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
    23 ChangeAbility { source, ability, op, operands },
}

variants!(PersistentRequest { 0 ApplyEffect(request), 1 RemoveEffect(request) });
variants!(AbilityRequest {
    0 Activate(request), 1 Grant(request), 2 Revoke(request), 3 Cancel(request), 4 Interrupt(request),
    5 ChangeAbility(request),
});
