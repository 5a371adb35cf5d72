//! Opening, pulsing and closing zones.

use std::sync::Arc;

use maniple_core::formula::all_finite;
use maniple_core::formula::motion::canonical;
use maniple_core::time::NEVER;
use maniple_core::{
    Context, EffectLanded, EventData, EventKind, Fault, InstanceId, Place, RemovalReason,
    ZoneChanged,
};

use super::body::EffectBody;
use super::endings::ask_on_end;
use super::journal::RareWrite;
use super::sequel::run_whole_body;
use super::transaction::Transaction;
use crate::plan::effect::{Application, Delivery};
use crate::plan::piece::PlanRef;
use crate::plan::pulse::roll_again;
use crate::state::rows::{NOBODY, require};
use crate::state::zones::Zone;

fn application_of(zone: &Zone) -> Application<'_> {
    let Zone { source, crit_roll, ability, ref context, .. } = *zone;
    Application { source, crit_roll, context: Some(context), ability, delivery: Delivery::FollowUp }
}

fn describe(zone: &Zone) -> ZoneChanged {
    ZoneChanged::internal_new(zone.id, zone.point, zone.source, zone.effect)
}

#[inline(never)]
pub(crate) fn open_zone(
    tx: &mut Transaction,
    body: &EffectBody,
    application: &Application,
) -> Result<InstanceId, Fault> {
    let (EffectBody { effect, rule, source, target, values, .. }, now) =
        (*body, tx.state.effects.clock);
    let point =
        canonical(tx.state.place(Place::Target, (source, target), application.context())?);
    require(all_finite(point), Fault::NonFinite)?;
    require(
        tx.state.zones.by_id.len() < tx.rules.limits.projectiles as usize,
        Fault::EffectCapacity,
    )?;
    let mut context = Context::extended(application.context(), []);
    (context.point, context.direction) = (Some(point), None);
    let zone = Zone {
        id: InstanceId::issue(&mut tx.state.counters.instances),
        effect,
        source,
        point,
        end: now.saturating_add(rule.persistence.duration_of(values)),
        next: rule.persistence.period_of(values).map_or(NEVER, |period| now + period),
        pulses: 0,
        values: values.to_vec(),
        crit_roll: application.crit_roll,
        ability: application.ability,
        context: Arc::new(context),
    };
    tx.state.add_zone(zone.clone());
    tx.journal.add_rare(RareWrite::ZoneOpened(zone.id));
    tx.emit(EventKind::ZoneOpened, |_| EventData::ZoneOpened(describe(&zone)));
    tx.ask_for_all(&rule.persistence.on_start, NOBODY, &application_of(&zone), Delivery::FollowUp);
    if rule.persistence.pulse_on_apply {
        pulse_zone(tx, &zone)?;
    }
    Ok(zone.id)
}

/// Runs the pulse that `zone` has just counted.
pub(crate) fn pulse_zone(tx: &mut Transaction, zone: &Zone) -> Result<(), Fault> {
    let (&Zone { id, effect, source, point, .. }, mut values) = (zone, zone.values.clone());
    let rule = tx.rules.of(effect);
    if let Some(reroll) = rule.persistence.reroll.as_ref().filter(|_| zone.pulses > 0) {
        let (result, rolls) = roll_again(tx.state, reroll, (source, None), &mut values, None);
        tx.spend_rolls(rolls);
        result?;
    }
    tx.emit(EventKind::EffectLanded, |_| {
        EventData::EffectLanded(EffectLanded::internal_new(point, source, effect))
    });
    let body = EffectBody {
        effect,
        rule,
        target: NOBODY,
        source,
        instance: Some((id, 1.0)),
        values: &values,
        hit: None,
    };
    run_whole_body(tx, &body, &application_of(zone), PlanRef::NONE)
}

/// Returns whether there was such a zone. No fault may follow.
pub(crate) fn close_zone(tx: &mut Transaction, id: InstanceId, reason: RemovalReason) -> bool {
    let Some(zone) = tx.state.remove_zone(id) else { return false };
    tx.emit(EventKind::ZoneClosed, |_| EventData::ZoneClosed(describe(&zone)));
    let rule = tx.rules.of(zone.effect);
    if !rule.persistence.on_end.is_empty() {
        ask_on_end(tx, rule, (NOBODY, false), &application_of(&zone), [1.0, 0.0], reason);
    }
    true
}
