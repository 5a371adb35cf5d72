//! Counts the events of fights by army and ability.

use std::collections::{BTreeMap, BTreeSet};

use maniple_core::{
    AbilityId, DamageId, Definitions, EffectId, EventKind, EventKinds, Fault, FlightId,
    FlightResult, ProjectileId, TemplateDefinition,
};
use maniple_phases::{AuditedAction, LoggedHit, LoggedRow};
use serde::{Deserialize, Serialize};

use super::attempts::{Attempts, projectile};
use super::deeds::{Credit, HealthChange};
use super::encoding::{Word, read_pairs, write_pairs};
use super::result::{AbilityDamage, Refusal, UnusedAbility};
use super::statistics::{Moments, Sum};
use crate::{Battle, Fight};

/// What gets the credit or the blame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "(u8, u32)", into = "(u8, u32)")]
enum Means {
    Ability(AbilityId),
    Effect(EffectId),
    Projectile(ProjectileId),
    Attack(DamageId),
}

impl From<Means> for (u8, u32) {
    fn from(means: Means) -> Self {
        match means {
            Means::Ability(id) => (0, id.to_bits()),
            Means::Effect(id) => (1, id.to_bits()),
            Means::Projectile(id) => (2, id.to_bits()),
            Means::Attack(id) => (3, id.to_bits()),
        }
    }
}

impl From<(u8, u32)> for Means {
    fn from((kind, id): (u8, u32)) -> Self {
        match kind {
            0 => Self::Ability(AbilityId::from_bits(id)),
            1 => Self::Effect(EffectId::from_bits(id)),
            2 => Self::Projectile(ProjectileId::from_bits(id)),
            _ => Self::Attack(DamageId::from_bits(id)),
        }
    }
}

impl Means {
    fn kind_and_name(self, definitions: &Definitions) -> (&'static str, String) {
        let (kind, name) = match self {
            Self::Ability(id) => ("ability", definitions.name(id)),
            Self::Effect(id) => ("effect", definitions.name(id)),
            Self::Projectile(id) => ("projectile", definitions.name(id)),
            Self::Attack(id) => ("attack", definitions.name(id)),
        };
        (kind, name.to_owned())
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Account {
    uses: u64,
    hits: Moments,
    attempts: Attempts,
    criticals: u64,
    kills: u64,
    dealt: Sum,
    mitigated: Sum,
    overkill: Sum,
    /// For each fault's name, how often it was refused and how often passed over.
    faults: BTreeMap<Word, [u64; 2]>,
}

impl Account {
    fn add_hit(&mut self, hit: &LoggedHit) {
        self.hits.add(hit.final_damage().into());
        self.criticals += u64::from(hit.critical());
        self.kills += u64::from(hit.killed());
        self.dealt.add(f64::from(hit.health_damage()) + f64::from(hit.shield_damage()));
        self.mitigated
            .add((f64::from(hit.pre_mitigation()) - f64::from(hit.final_damage())).max(0.0));
        self.overkill.add(hit.overkill().into());
    }

    fn add_drain(&mut self, effect: EffectId, change: &HealthChange) {
        self.hits.add(change.lost);
        self.dealt.add(change.lost);
        self.kills += u64::from(change.kills);
        self.attempts.of(Some(effect)).has_drained = true;
    }

    fn counts(&mut self, fault: Fault) -> &mut [u64; 2] {
        self.faults.entry(Word(fault.name())).or_default()
    }

    fn merge(&mut self, other: Self) {
        self.uses += other.uses;
        self.hits.merge(&other.hits);
        self.attempts.merge(other.attempts);
        self.criticals += other.criticals;
        self.kills += other.kills;
        self.dealt.merge(other.dealt);
        self.mitigated.merge(other.mitigated);
        self.overkill.merge(other.overkill);
        for (fault, [refused, passed]) in other.faults {
            let own = self.faults.entry(fault).or_default();
            *own = [own[0] + refused, own[1] + passed];
        }
    }
}

/// What one fight must remember, since drains and flights do not name their ability.
#[derive(Default)]
pub(super) struct Causes {
    /// By squad and effect: what last applied it.
    effects: BTreeMap<(Option<usize>, EffectId), Means>,
    /// By squad and projectile: what last launched it, and through which effect.
    flights: BTreeMap<(Option<usize>, ProjectileId), (Means, EffectId)>,
    /// The flights that have struck someone and fly on.
    piercing: BTreeSet<FlightId>,
}

#[inline]
fn army_of(fight: &Fight, squad: Option<usize>) -> Option<usize> {
    Some(fight.plan().squads[squad?].army)
}

/// By army, if a unit was behind it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Ledger(
    #[serde(serialize_with = "write_pairs", deserialize_with = "read_pairs")]
    BTreeMap<(Option<usize>, Means), Account>,
);

impl Ledger {
    /// The events that it reads.
    pub(super) fn kinds(fight: &Fight) -> EventKinds {
        use EventKind as Kind;
        let kinds = EventKinds::from([
            Kind::AbilityCommitted,
            Kind::AbilityFailed,
            Kind::EffectFailed,
            Kind::ImpactFailed,
            Kind::ProjectileFinished,
            Kind::ProjectilePierced,
        ]);
        if fight.has_attacks() { kinds | Kind::RequestCompleted } else { kinds }
    }

    /// Counts the last step.
    pub(super) fn count(&mut self, fight: &mut Fight, credit: &Credit, causes: &mut Causes) {
        for (army, ability, fault) in fight.take_passed() {
            self.account(Some(army), Means::Ability(ability)).counts(fault)[1] += 1;
        }
        fight.logged().each_row(|row| self.count_row(row, fight, credit));
        self.count_effects(fight, credit, causes);
        self.count_strays(fight, credit, causes);
        self.count_failures(fight, credit);
    }

    fn account(&mut self, army: Option<usize>, means: Means) -> &mut Account {
        self.0.entry((army, means)).or_default()
    }

    #[inline]
    fn count_row(&mut self, row: LoggedRow, fight: &Fight, credit: &Credit) {
        let army = |source| army_of(fight, credit.squad(fight, source));
        match row {
            LoggedRow::Hit { hit, ability, is_direct } => {
                let means = (ability.map(Means::Ability))
                    .or(hit.effect().map(Means::Effect))
                    .unwrap_or(Means::Attack(hit.definition()));
                let account = self.account(army(hit.source()), means);
                account.add_hit(hit);
                let rules = fight.view().definitions().rules();
                if is_direct
                    && hit.health_before() > 0.0
                    && hit.effect().is_none_or(|effect| !rules.of(effect).is_audited())
                {
                    account.attempts.of(hit.effect()).landed += 1;
                }
            }
            LoggedRow::AbilityCommitted(run) => {
                self.account(army(Some(run.entity)), Means::Ability(run.ability)).uses += 1;
            }
            LoggedRow::HitCompleted { source, target, fault } => {
                let Some(squad) = source.and_then(|source| fight.squad_of(source)) else { return };
                let (plan, squad) = (fight.plan(), &fight.plan().squads[squad]);
                let Some(attack) = &plan.orders[squad.orders].attack else { return };
                let account = self.account(Some(squad.army), Means::Attack(attack.definition));
                account.uses += 1;
                if let Some(fault) = fault {
                    account.counts(fault)[0] += 1;
                    let is_late = target.is_none_or(|target| fight.has_fallen(target));
                    account.attempts.of(None).missed += u64::from(!is_late);
                }
            }
        }
    }

    /// Counts misses, the landings that are no hit, and drains.
    fn count_effects(&mut self, fight: &Fight, credit: &Credit, causes: &mut Causes) {
        let rules = fight.view().definitions().rules();
        for row in fight.view().audited().1 {
            let (effect, squad) = (row.effect, credit.squad(fight, row.source));
            let army = army_of(fight, squad);
            if let AuditedAction::Tried { ability, applies, is_target_dead } = row.action {
                let means = ability.map_or(Means::Effect(effect), Means::Ability);
                let counts = self.account(army, means).attempts.of(Some(effect));
                *if applies { &mut counts.landed } else { &mut counts.missed } +=
                    u64::from(!is_target_dead);
                if applies {
                    causes.effects.insert((squad, effect), means);
                    let launched = projectile(rules, effect);
                    causes.flights.extend(launched.map(|own| ((squad, own), (means, effect))));
                }
            } else if let Some(change) = HealthChange::of(row, fight).filter(|own| own.lost > 0.0) {
                let means = causes.effects.get(&(squad, effect)).copied();
                self.account(army, means.unwrap_or(Means::Effect(effect)))
                    .add_drain(effect, &change);
            }
        }
    }

    /// Counts the flights that struck no one. One that carries only an area is meant for the ground.
    fn count_strays(&mut self, fight: &Fight, credit: &Credit, causes: &mut Causes) {
        let (logged, rules) = (fight.logged(), fight.view().definitions().rules());
        causes.piercing.extend(logged.projectile_pierced().iter().map(|flight| flight.id));
        for finished in logged.projectile_finished() {
            let flight = &finished.flight;
            let has_strayed = finished.result == FlightResult::Expired
                || finished.result == FlightResult::Landed
                    && rules.of(flight.projectile).damage.is_some();
            if !causes.piercing.remove(&flight.id) && has_strayed {
                let squad = credit.squad(fight, Some(flight.source));
                if let Some(&(means, effect)) = causes.flights.get(&(squad, flight.projectile)) {
                    self.account(army_of(fight, squad), means).attempts.of(Some(effect)).strayed +=
                        1;
                }
            }
        }
    }

    fn count_failures(&mut self, fight: &Fight, credit: &Credit) {
        let logged = fight.logged();
        let mut refuse = |source, means, fault| {
            self.account(army_of(fight, credit.squad(fight, source)), means).counts(fault)[0] += 1;
        };
        for failed in logged.ability_failed() {
            refuse(Some(failed.entity), Means::Ability(failed.ability), failed.fault);
        }
        for failed in logged.effect_failed() {
            refuse(failed.source, Means::Effect(failed.effect), failed.fault);
        }
        for failed in logged.impact_failed() {
            let flight = &failed.flight;
            refuse(Some(flight.source), Means::Projectile(flight.projectile), failed.fault);
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        for ((army, means), account) in other.0 {
            self.account(army, means).merge(account);
        }
    }

    /// Each account, with its army's place and name, and its own kind and name.
    fn named(
        &self,
        battle: &Battle,
    ) -> Vec<(Option<usize>, String, &'static str, String, &Account)> {
        let armies: Vec<_> = battle.armies().collect();
        let accounts = self.0.iter().map(|(&(army, means), account)| {
            let (kind, name) = means.kind_and_name(battle.ruleset().definitions());
            (army, army.map_or("", |army| armies[army]).to_owned(), kind, name, account)
        });
        let mut accounts: Vec<_> = accounts.collect();
        accounts.sort_by(|left, right| (left.0, &left.3).cmp(&(right.0, &right.3)));
        accounts
    }

    pub(super) fn damage(&self, battle: &Battle) -> Vec<AbilityDamage> {
        let mut accounts = self.named(battle);
        accounts.retain(|(.., account)| account.uses > 0 || account.hits.count > 0);
        accounts.sort_by(|left, right| {
            left.0.cmp(&right.0).then(right.4.dealt.value().total_cmp(&left.4.dealt.value()))
        });
        let rows = accounts.into_iter().map(|(_, army, kind, name, account)| {
            let (uses, hits) = (account.uses, account.hits.count);
            AbilityDamage {
                army,
                name,
                kind,
                uses,
                hits,
                hit_rate: account.attempts.hit_rate(battle.ruleset().definitions().rules()),
                mean_hit: account.hits.mean(),
                criticals: account.criticals,
                kills: account.kills,
                dealt: account.dealt.value(),
                mitigated: account.mitigated.value(),
                overkill: account.overkill.value(),
            }
        });
        rows.collect()
    }

    pub(super) fn refusals(&self, battle: &Battle) -> Vec<Refusal> {
        let rows = self.named(battle).into_iter().flat_map(|(_, army, _, name, account)| {
            account.faults.iter().map(move |(&Word(reason), &[count, passed_over])| Refusal {
                army: army.clone(),
                name: name.clone(),
                reason,
                count,
                passed_over,
            })
        });
        rows.collect()
    }

    pub(super) fn unused(&self, battle: &Battle) -> Vec<UnusedAbility> {
        let (plan, definitions) = (battle.plan(), battle.ruleset().definitions());
        let mut unused = Vec::new();
        for squad in plan.squads.iter().filter(|squad| squad.count > 0) {
            let template = definitions.get::<TemplateDefinition>(squad.template);
            let names = template.iter().flat_map(|template| &template.abilities);
            for ability in names.filter_map(|name| definitions.id(name).ok()) {
                let account = self.0.get(&(Some(squad.army), Means::Ability(ability)));
                if account.is_none_or(|account| account.uses == 0) {
                    unused.push((squad.army, definitions.name(ability)));
                }
            }
        }
        unused.sort_unstable();
        unused.dedup();
        let armies: Vec<_> = battle.armies().collect();
        let row = |(army, ability): (usize, &str)| UnusedAbility {
            army: armies[army].to_owned(),
            ability: ability.to_owned(),
        };
        unused.into_iter().map(row).collect()
    }
}
