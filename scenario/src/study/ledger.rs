//! Counts the events of fights by army and ability.

use std::collections::BTreeMap;

use maniple_core::{
    AbilityId, DamageId, Definitions, EffectId, Entity, Error, EventKind, EventKinds, Fault,
    ProjectileId, TemplateDefinition,
};
use maniple_phases::{LoggedHit, LoggedRow};
use serde::{Deserialize, Serialize};

use super::encoding::{Word, read_pairs, write_pairs};
use super::fallen::Fallen;
use super::result::{AbilityDamage, Refusal, UnusedAbility};
use super::statistics::{Moments, Rate, Sum};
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
    /// The uses and the hits whose target was dead already.
    late_uses: u64,
    late_hits: u64,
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
        self.late_hits += u64::from(hit.health_before() <= 0.0);
        self.criticals += u64::from(hit.critical());
        self.kills += u64::from(hit.killed());
        self.dealt.add(f64::from(hit.health_damage()) + f64::from(hit.shield_damage()));
        self.mitigated
            .add((f64::from(hit.pre_mitigation()) - f64::from(hit.final_damage())).max(0.0));
        self.overkill.add(hit.overkill().into());
    }

    fn add_use(&mut self, is_late: bool) {
        self.uses += 1;
        self.late_uses += u64::from(is_late);
    }

    fn hit_rate(&self) -> Option<Rate> {
        let (hits, uses) = (self.hits.count - self.late_hits, self.uses - self.late_uses);
        (1..=uses).contains(&hits).then(|| Rate::new(hits, uses))
    }

    fn counts(&mut self, fault: Fault) -> &mut [u64; 2] {
        self.faults.entry(Word(fault.name())).or_default()
    }

    fn merge(&mut self, other: Self) {
        self.uses += other.uses;
        self.hits.merge(&other.hits);
        self.late_uses += other.late_uses;
        self.late_hits += other.late_hits;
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

#[inline]
fn army_of(fight: &Fight, source: Option<Entity>) -> Option<usize> {
    Some(fight.attacker(source?)?.0)
}

/// By army, if a unit was behind it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Ledger(
    #[serde(serialize_with = "write_pairs", deserialize_with = "read_pairs")]
    BTreeMap<(Option<usize>, Means), Account>,
);

impl Ledger {
    /// Runs `fight` to its end, and counts what happens.
    pub(super) fn follow(&mut self, fight: &mut Fight) -> Result<(), Error> {
        use EventKind as Kind;
        let mut kinds = EventKinds::from([
            Kind::DamageApplied,
            Kind::AbilityCommitted,
            Kind::AbilityFailed,
            Kind::EffectFailed,
            Kind::ImpactFailed,
        ]);
        if fight.has_attacks() {
            kinds = kinds | Kind::RequestCompleted;
        }
        fight.keep_notes(kinds);
        let mut fallen = Fallen::default();
        while fight.step()?.is_some() {
            for (army, ability, fault) in fight.take_passed() {
                self.account(Some(army), Means::Ability(ability)).counts(fault)[1] += 1;
            }
            fight.logged().each_row(|row| self.count(row, &mut fallen, fight));
            fallen.end_tick(fight);
            self.count_failures(fight);
            fight.clear_log();
        }
        Ok(())
    }

    fn account(&mut self, army: Option<usize>, means: Means) -> &mut Account {
        self.0.entry((army, means)).or_default()
    }

    #[inline]
    fn count(&mut self, row: LoggedRow, fallen: &mut Fallen, fight: &Fight) {
        match row {
            LoggedRow::Hit { hit, ability, is_direct } => {
                let means = (ability.map(Means::Ability))
                    .or(hit.effect().map(Means::Effect))
                    .unwrap_or(Means::Attack(hit.definition()));
                fallen.note(hit, is_direct);
                self.account(army_of(fight, hit.source()), means).add_hit(hit);
            }
            LoggedRow::AbilityCommitted(run) => {
                let army = army_of(fight, Some(run.entity));
                let is_late = fallen.came_late(run.entity, run.target);
                self.account(army, Means::Ability(run.ability)).add_use(is_late);
            }
            LoggedRow::HitCompleted { source, target, fault } => {
                let Some(source) = source else { return };
                let Some((army, Some(attack))) = fight.attacker(source) else { return };
                let account = self.account(Some(army), Means::Attack(attack));
                account.add_use(fallen.came_late(source, target));
                fault.into_iter().for_each(|fault| account.counts(fault)[0] += 1);
            }
        }
    }

    fn count_failures(&mut self, fight: &Fight) {
        let logged = fight.logged();
        let mut refuse = |source, means, fault| {
            self.account(army_of(fight, source), means).counts(fault)[0] += 1;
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
                hit_rate: account.hit_rate(),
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
