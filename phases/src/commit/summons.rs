//! The entities that effects spawn.

use maniple_archetypes::Signature;
use maniple_core::formula::motion::shifted;
use maniple_core::rules::SummonRule;
use maniple_core::time::NEVER;
use maniple_core::{AttributeId, EffectId, Entity, Fault, TemplateId};

use super::body::EffectBody;
use super::entities::{prepare_spawn, spawn_into};
use super::journal::Deed;
use super::transaction::Transaction;
use crate::plan::effect::{Application, Delivery};
use crate::requests::entities::Spawn;
use crate::state::summons::Tenure;

/// A spawn cannot be undone, so each is a follow-up.
pub(crate) fn ask_for_summons(
    tx: &mut Transaction,
    body: &EffectBody,
    rule: &SummonRule,
    application: &Application,
) -> Result<(), Fault> {
    let EffectBody { effect, source, target, values, .. } = *body;
    let template: TemplateId = tx.rules.resolve(rule.template)?;
    let place = if tx.rules.of(template).position {
        tx.state.place(rule.at, (source, target), application.context())?
    } else {
        [0.0; 3]
    };
    let owner =
        source.and_then(|source| tx.state.owner_of(source).or(rule.owned.then_some(source)));
    let lifetime = rule.lifetime.as_ref().map_or(NEVER, |time| time.value(values));
    let mut offsets = rule.offsets.iter().cycle();
    for _ in 0..if tx.journal.is_cut { 0 } else { rule.count_of(values) } {
        let position = offsets.next().map_or(place, |&offset| shifted(place, offset));
        let attributes = rule
            .attributes
            .iter()
            .map(|(attribute, value)| (*attribute, value.value(values)))
            .collect();
        tx.ask_for_deed(
            effect,
            application,
            Deed::Spawn { effect, position, attributes, lifetime, owner },
        );
    }
    Ok(())
}

/// Spawns one of the summons of `effect`.
pub(crate) fn summon(
    tx: &mut Transaction,
    effect: EffectId,
    (position, attributes): ([f32; 3], &[(AttributeId, f32)]),
    (owner, lifetime): (Option<Entity>, u64),
    application: &Application,
) -> Result<(), Fault> {
    let rule = tx.rules.of(effect).spawn.as_ref().expect("the effect asked for it");
    let spawn = Spawn {
        position,
        attributes: attributes.to_vec(),
        ..Spawn::new(tx.rules.resolve(rule.template)?)
    };
    let table = prepare_spawn(tx.state, tx.rules, &spawn, 1, &mut Signature::default())?;
    let entity = spawn_into(tx, table, &spawn, application.source)?;
    tx.state.marks.is_reshuffled = true;
    if owner.is_some() || lifetime != NEVER {
        tx.state.add_tenure(
            entity,
            Tenure { owner, end: tx.state.effects.clock.saturating_add(lifetime) },
        );
    }
    tx.ask_for_all(&rule.effects, entity, application, Delivery::FollowUp);
    Ok(())
}
