//! Asking for an area's effects, on those that it selects.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use maniple_archetypes::Positions;
use maniple_core::formula::{max, min};
use maniple_core::rules::{AreaRule, MOST_JUMPS, Rules};
use maniple_core::{Context, Entity, Fault, InstanceId, NameSlot};

use super::body::EffectBody;
use super::journal::{Deed, Errand};
use super::transaction::Transaction;
use crate::plan::area::{Search, area_selector, edge_distance};
use crate::plan::effect::{Application, Delivery};
use crate::read::selector::{Selected, Selector};
use crate::state::rows::NOBODY;

/// A search for those whom `effects` are for.
#[inline]
pub(crate) fn search_for<'a>(
    rules: &Rules,
    (area, effects): (&'a AreaRule, &[NameSlot]),
    values: &'a [f32],
    application: &Application<'a>,
) -> Search<'a> {
    Search {
        area,
        values,
        source: application.source,
        context: application.context(),
        takes_dead: rules.takes_dead(&area.filter)
            || effects.iter().any(|&effect| rules.is_for_dead(effect)),
        zone: None,
        among: None,
        dead: Cell::new(0),
        distance: RefCell::default(),
    }
}

#[inline]
pub(crate) fn spread(
    tx: &mut Transaction,
    body: &EffectBody,
    area: &AreaRule,
    application: &Application,
) -> Result<(), Fault> {
    let EffectBody { effect, target, values, .. } = *body;
    let region =
        area_selector(tx.state, area, (application.source, target), application.context(), values)?;
    // No follow-up could be queued, and to count them all would multiply the work by the crowd.
    if tx.journal.is_cut {
        return Ok(());
    }
    let is_ranked = target == NOBODY && body.rule.persistence.strength.is_some();
    let zone = body.instance.filter(|_| is_ranked).map(|(id, _)| id);
    if tx.journal.is_mourning {
        tx.ask_for_deed(
            effect,
            application,
            Deed::Select { effect, target, zone, region, values: values.to_vec() },
        );
        return Ok(());
    }
    let mut search = search_for(tx.rules, (area, &area.effects), values, application);
    search.zone = zone.map(|id| (id, &region));
    ask_victims(tx, &search, (&region, target), application);
    Ok(())
}

/// Selects for an area that has waited, among `living` if it is not for the dead. Returns how many of those it met.
pub(crate) fn select_late(
    tx: &mut Transaction,
    (area, values): (&AreaRule, &[f32]),
    (region, target, zone): (&Selector, Entity, Option<InstanceId>),
    application: &Application,
    living: Option<&Positions>,
) -> usize {
    let mut search = search_for(tx.rules, (area, &area.effects), values, application);
    search.zone = zone.map(|id| (id, region));
    search.among = living.filter(|_| !search.takes_dead);
    ask_victims(tx, &search, (region, target), application);
    search.dead.get()
}

#[inline(never)]
fn ask_victims(
    tx: &mut Transaction,
    search: &Search,
    (region, target): (&Selector, Entity),
    application: &Application,
) {
    let (rules, area, mut victims) =
        (tx.rules, search.area, std::mem::take(&mut tx.journal.selected));
    let mut first_hop = 0;
    if area.jumps.is_some() {
        first_hop = select_chain(tx, search, (region, target), &mut victims);
    } else {
        let excluded = area.exclude_target.then_some(target);
        search.select(tx.state, region, excluded.as_slice(), &mut victims);
        if !area.is_plain {
            put_in_order(tx, search, &mut victims);
            victims.truncate(
                area.limit.as_ref().map_or(usize::MAX, |limit| limit.value(search.values) as usize),
            );
        }
    }
    let takes_dead = search.takes_dead && rules.takes_dead(&area.filter);

    match area
        .effects
        .iter()
        .any(|&effect| rules.wants_area(effect))
        .then(|| rules.area_params())
        .flatten()
    {
        None => {
            for victim in &victims {
                ask(tx, search, takes_dead, victim, application);
            }
        }
        Some(params) => {
            let mut centre = region.centre();
            for (hop, victim) in (first_hop..).zip(&victims) {
                let values = [edge_distance(tx.state, victim), victims.len() as f32, hop as f32];
                let mut context = Context::extended(search.context, params.into_iter().zip(values));
                (context.point, context.direction) = (Some(centre), None);
                ask(
                    tx,
                    search,
                    takes_dead,
                    victim,
                    &Application { context: Some(&Arc::new(context)), ..*application },
                );
                centre = area
                    .jumps
                    .as_ref()
                    .and_then(|_| tx.state.positions.get(victim.entity))
                    .unwrap_or(centre);
            }
        }
    }
    tx.journal.selected = victims;
}

/// Asks for the area's effects on one victim. With `takes_dead`, its filter wants the dead.
#[inline(always)]
fn ask(
    tx: &mut Transaction,
    search: &Search,
    takes_dead: bool,
    victim: &Selected,
    application: &Application,
) {
    for &effect in &search.area.effects {
        let is_for_all = search.takes_dead && (takes_dead || tx.rules.is_for_dead(effect));
        let errand = if is_for_all { Errand::Deliver(Delivery::FollowUp) } else { Errand::Living };
        tx.ask_for(effect, victim.entity, application, errand);
    }
}

/// Sorts by the area's `order`, if it has one, and drops those for whom that fails.
fn put_in_order(tx: &mut Transaction, search: &Search, victims: &mut Vec<Selected>) {
    let Some(order) = &search.area.order else { return };
    let mut ranked = Vec::from_iter(victims.drain(..).filter_map(|victim| {
        let (rank, rolls) = search.sample(tx.state, order, &victim);
        tx.spend_rolls(rolls);
        Some((rank.ok()?, victim))
    }));
    ranked.sort_by(|left, right| left.0.total_cmp(&right.0));
    victims.extend(ranked.into_iter().map(|(_, victim)| victim));
}

/// How many jumps a chain with these values makes at most.
pub(crate) fn jumps_of(area: &AreaRule, values: &[f32]) -> usize {
    area.jumps
        .as_ref()
        .map_or(0, |jumps| min(max(jumps.value(values), 0.0), MOST_JUMPS.into()) as usize)
}

/// The first in order within `region` that is not among `taken`.
pub(crate) fn next_in_chain(
    tx: &mut Transaction,
    search: &Search,
    region: Selector,
    taken: &[Entity],
) -> Option<Selected> {
    let (region, mut found) =
        (if search.area.order.is_none() { region.first() } else { region }, Vec::new());
    search.select(tx.state, &region, taken, &mut found);
    put_in_order(tx, search, &mut found);
    found.into_iter().next()
}

/// Returns the hop of the first victim, which is 1 if the chain passes over its target.
#[inline(never)]
fn select_chain(
    tx: &mut Transaction,
    search: &Search,
    (region, target): (&Selector, Entity),
    victims: &mut Vec<Selected>,
) -> usize {
    let (mut taken, mut centre) =
        (Vec::from_iter((target != NOBODY).then_some(target)), region.centre());
    victims.clear();
    victims.extend(
        Some(Selected { entity: target, distance: 0.0 })
            .filter(|first| search.accepts(tx.state, first)),
    );
    let first_hop = taken.len() - victims.len();
    while taken.len() <= jumps_of(search.area, search.values)
        && let Some(next) = next_in_chain(tx, search, region.around(centre), &taken)
    {
        centre = tx.state.positions.get(next.entity).expect("it was selected");
        taken.push(next.entity);
        victims.push(next);
    }
    first_hop
}
