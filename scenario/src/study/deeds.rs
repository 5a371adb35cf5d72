//! Counts what the units of each kind dealt, took and healed.

use std::collections::BTreeMap;

use maniple_core::{Entity, EventKind, EventKinds};
use maniple_phases::{AuditRow, AuditedAction};
use serde::{Deserialize, Serialize};

use super::result::Deeds;
use super::statistics::Sum;
use crate::{Battle, Fight};

/// Tells which squad answers for an entity, in one fight.
#[derive(Default)]
pub(super) struct Credit {
    /// The summons that are no units of the battle, with their owners' squads.
    summons: BTreeMap<Entity, usize>,
}

impl Credit {
    /// The events that it reads.
    pub(super) fn kinds(fight: &Fight) -> EventKinds {
        let mut effects = fight.view().definitions().rules().effects.rules();
        effects
            .find(|rule| rule.spawn.is_some())
            .map(|_| EventKind::EntitySpawned)
            .into_iter()
            .collect()
    }

    /// Meets the summons of the last step.
    pub(super) fn begin_step(&mut self, fight: &Fight) {
        for spawned in fight.logged().entity_spawned() {
            let owner = fight.view().get(spawned.entity).and_then(|summon| summon.owner());
            self.summons.extend(self.squad(fight, owner).map(|squad| (spawned.entity, squad)));
        }
    }

    #[inline]
    pub(super) fn squad(&self, fight: &Fight, entity: Option<Entity>) -> Option<usize> {
        fight.squad_of(entity?).or_else(|| self.summons.get(&entity?).copied())
    }
}

/// What an effect's `changes` did to the battle's health.
pub(super) struct HealthChange {
    /// Only what was above 0 can be lost or given back.
    pub lost: f64,
    pub gained: f64,
    pub kills: bool,
}

impl HealthChange {
    pub(super) fn of(row: &AuditRow, fight: &Fight) -> Option<Self> {
        let AuditedAction::Changed { attribute, old, new, .. } = row.action else { return None };
        let rise = f64::from(new.max(0.0)) - f64::from(old.max(0.0));
        let kills = old > 0.0 && new <= 0.0;
        (attribute == fight.health()).then_some(Self {
            lost: (-rise).max(0.0),
            gained: rise.max(0.0),
            kills,
        })
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Sums {
    dealt: Sum,
    taken: Sum,
    healing: Sum,
    healed: Sum,
    kills: u64,
    deaths: u64,
    death_ticks: u128,
}

impl Sums {
    fn merge(&mut self, other: &Self) {
        self.dealt.merge(other.dealt);
        self.taken.merge(other.taken);
        self.healing.merge(other.healing);
        self.healed.merge(other.healed);
        self.kills += other.kills;
        self.deaths += other.deaths;
        self.death_ticks += other.death_ticks;
    }
}

/// By squad.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct DeedSums(Vec<Sums>);

impl DeedSums {
    pub(super) fn new(battle: &Battle) -> Self {
        Self(vec![Sums::default(); battle.plan().squads.len()])
    }

    /// Counts the last step.
    pub(super) fn count(&mut self, fight: &Fight, credit: &Credit) {
        for hit in fight.logged().damage_applied() {
            let lost = f64::from(hit.health_damage()) + f64::from(hit.shield_damage());
            let parties = [credit.squad(fight, hit.source()), fight.squad_of(hit.target())];
            self.harm(parties, lost, hit.killed());
        }
        for row in fight.view().audited().1 {
            let Some(change) = HealthChange::of(row, fight) else { continue };
            let parties @ [source, target] =
                [credit.squad(fight, row.source), fight.squad_of(row.target)];
            self.harm(parties, change.lost, change.kills);
            source.into_iter().for_each(|squad| self.0[squad].healing.add(change.gained));
            target.into_iter().for_each(|squad| self.0[squad].healed.add(change.gained));
        }
    }

    #[inline]
    fn harm(&mut self, [source, target]: [Option<usize>; 2], lost: f64, kills: bool) {
        let lost = Sum::of(lost);
        if let Some(squad) = source {
            self.0[squad].dealt.merge(lost);
            self.0[squad].kills += u64::from(kills);
        }
        target.into_iter().for_each(|squad| self.0[squad].taken.merge(lost));
    }

    /// Counts the deaths of a fight that is over.
    pub(super) fn end_fight(&mut self, fight: &Fight) {
        for (own, toll) in self.0.iter_mut().zip(fight.tolls()) {
            own.deaths += toll.falls;
            own.death_ticks += u128::from(toll.fall_ticks);
        }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| own.merge(other));
    }

    /// By army, and by template as the army's results list them.
    pub(super) fn by_template(&self, battle: &Battle) -> Vec<Vec<Deeds>> {
        let plan = battle.plan();
        let mut armies = vec![Vec::<Sums>::new(); plan.armies.len()];
        for ((squad, place), sums) in plan.squads.iter().zip(plan.template_places()).zip(&self.0) {
            let templates = &mut armies[squad.army];
            templates.resize(templates.len().max(place + 1), Sums::default());
            templates[place].merge(sums);
        }
        let rate = f64::from(battle.ruleset().fixed_step().rate());
        let deeds = |sums: Sums| Deeds {
            dealt: sums.dealt.value(),
            taken: sums.taken.value(),
            healing: sums.healing.value(),
            healed: sums.healed.value(),
            kills: sums.kills,
            deaths: sums.deaths,
            time_of_death: (sums.deaths > 0)
                .then(|| sums.death_ticks as f64 / sums.deaths as f64 / rate),
        };
        armies.into_iter().map(|templates| templates.into_iter().map(deeds).collect()).collect()
    }
}

/// Counts the [`Deeds`] of one fight that you step yourself. It changes no result.
pub struct DeedCounter {
    battle: Battle,
    sums: DeedSums,
    credit: Credit,
}

impl DeedCounter {
    /// Begins to count `fight`, which `battle` has started. It takes over the fight's event log.
    pub fn new(battle: &Battle, fight: &mut Fight) -> Self {
        fight.keep_log(Credit::kinds(fight));
        Self { battle: battle.clone(), sums: DeedSums::new(battle), credit: Credit::default() }
    }

    /// Call it once after each step.
    pub fn count(&mut self, fight: &mut Fight) {
        self.credit.begin_step(fight);
        self.sums.count(fight, &self.credit);
        fight.clear_log();
    }

    /// By army and template, in the order of [`Fight::result`].
    pub fn finish(mut self, fight: &Fight) -> Vec<Vec<Deeds>> {
        self.sums.end_fight(fight);
        self.sums.by_template(&self.battle)
    }
}
