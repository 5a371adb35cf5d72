//! Reading grants, cooldowns, charges and lifecycles.

use std::sync::Arc;
use std::time::Duration;

use maniple_core::rules::{AbilityRule, ChargeRule};
use maniple_core::{
    AbilityId, Context, CooldownGroupId, Entity, Fault, Lifecycle, LifecycleStage, NameSlot,
};

use super::entity_ref::EntityRef;
use crate::state::lifecycles::Run;
use crate::state::rows::require;
use crate::state::timers::{Note, Timer, TimerKey};
use crate::state::view::View;

/// An ability that an entity has, as it stands.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AbilityState {
    /// The current version of the ability.
    pub ability: AbilityId,
    /// The longer wait of its own and its shared cooldown.
    pub cooldown: Duration,
    /// The whole length of that wait, or 0 if there is none.
    pub cooldown_length: Duration,
    /// The charges that are left, if it has charges.
    pub charges: Option<u32>,
    /// The time until the next charge returns, if one is spent.
    pub recharge: Option<Duration>,
    /// The whole length of that return.
    pub recharge_length: Option<Duration>,
}

/// One entity's timers for one ability, at this moment.
#[derive(Clone, Copy)]
pub(crate) struct Readiness {
    /// When both cooldowns are over.
    ready: u64,
    pub recharge: Option<Timer>,
    /// Where the grant's timer is, unless the entity still shares its template's.
    pub grant_node: Option<u32>,
    /// Whether the entity has a note on any ability.
    pub has_notes: bool,
}

impl Readiness {
    /// With no timer running.
    pub const RESTED: Self = Self { ready: 0, recharge: None, grant_node: None, has_notes: false };

    /// Refuses an ability that is on cooldown, or has no charge left.
    #[inline]
    pub fn check(self, rule: &AbilityRule, now: u64) -> Result<(), Fault> {
        require(self.ready <= now, Fault::OnCooldown)?;
        require(self.charges(rule) != Some(0), Fault::NoCharges)
    }

    #[inline]
    fn charges(self, rule: &AbilityRule) -> Option<u16> {
        Some(rule.charges.as_ref()?.max - self.recharge.map_or(0, |recharge| recharge.spent))
    }
}

impl<'a> EntityRef<'a> {
    #[inline(always)]
    pub(crate) fn timers(self) -> impl Iterator<Item = Timer> + Clone + 'a {
        self.state.timers.all(self.entity.index(), self.template_rule())
    }

    /// `None` unless the ability is granted.
    #[inline(always)]
    pub(crate) fn readiness(self, name: NameSlot, rule: &AbilityRule) -> Option<Readiness> {
        let (timers, index) = (&self.state.timers.0, self.entity.index());
        if timers.is_untouched(index) {
            return self.template_rule().has_ability(name).then_some(Readiness::RESTED);
        }
        let (mut own, mut shared, mut recharge, mut has_notes) = (None, 0, None, false);
        for (node, timer) in timers.iter(index) {
            match timer.key() {
                TimerKey::Grant(other) if other == name => own = Some((node, timer.deadline)),
                TimerKey::Recharge(other) if other == name => {
                    let (charges, now) = (rule.charges.as_ref(), self.state.lifecycles.clock);
                    recharge = self.state.timers.recharged(index, *timer, charges, now)
                }
                TimerKey::Group(group)
                    if rule.shared_cooldown.as_ref().is_some_and(|shared| shared.0 == group) =>
                {
                    shared = timer.deadline
                }
                TimerKey::Note(..) => has_notes = true,
                _ => {}
            }
        }
        let (node, own) = own?;
        Some(Readiness { ready: own.max(shared), recharge, grant_node: Some(node), has_notes })
    }

    fn ability_named(self, name: NameSlot) -> Option<AbilityState> {
        let ability: AbilityId = self.rules().resolve(name).ok()?;
        let rule = self.rules().of(ability);
        let readiness = self.readiness(name, rule)?;
        let time_left = |deadline: u64| {
            Duration::from_nanos(deadline.saturating_sub(self.state.lifecycles.clock))
        };
        let shared =
            rule.shared_cooldown.as_ref().map(|(group, time)| self.group_wait(*group, time.least));
        let [_, length] = shared
            .into_iter()
            .fold(self.own_wait(name), |own, shared| if shared[0] > own[0] { shared } else { own });
        let recharge = readiness.recharge.map(|recharge| time_left(recharge.deadline));
        let interval = self
            .sampled_recharge(name, rule.charges.as_ref())
            .or(rule.charges.as_ref().map(|charges| charges.recharge.least));
        Some(AbilityState {
            ability,
            cooldown: time_left(readiness.ready),
            cooldown_length: Duration::from_nanos(length),
            charges: readiness.charges(rule).map(u32::from),
            recharge,
            recharge_length: recharge
                .zip(interval)
                .map(|(left, whole)| left.max(Duration::from_nanos(whole))),
        })
    }

    pub(crate) fn timer(self, key: TimerKey) -> Option<Timer> {
        self.state.timers.get(self.entity.index(), self.template_rule(), key)
    }

    pub(crate) fn note(self, note: Note, number: u16) -> Option<u64> {
        self.timer(TimerKey::Note(note, number)).map(|timer| timer.deadline)
    }

    /// The whole length of the return of a charge that is under way, if it was sampled.
    pub(crate) fn sampled_recharge(self, name: NameSlot, rule: Option<&ChargeRule>) -> Option<u64> {
        let recharge = self.timer(TimerKey::Recharge(name))?;
        self.state.timers.sampled_length(
            self.entity.index(),
            recharge,
            rule,
            self.state.lifecycles.clock,
        )
    }

    /// The nanoseconds that are left of a timer, and its whole length, which is 0 once it has run.
    fn wait(self, timer: Option<Timer>, length: u64) -> [u64; 2] {
        let left =
            timer.map_or(0, |timer| timer.deadline.saturating_sub(self.state.lifecycles.clock));
        [left, if left == 0 { 0 } else { length.max(left) }]
    }

    /// That for an ability's own cooldown.
    pub(crate) fn own_wait(self, name: NameSlot) -> [u64; 2] {
        let constant = self
            .rules()
            .resolve(name)
            .map_or(0, |ability: AbilityId| self.rules().of(ability).cooldown.least);
        self.wait(
            self.timer(TimerKey::Grant(name)),
            self.note(Note::Length, name.0).unwrap_or(constant),
        )
    }

    /// That for a group. `usual` is the length of one that came from a snapshot or an old save.
    pub(crate) fn group_wait(self, group: CooldownGroupId, usual: u64) -> [u64; 2] {
        let timer = self.timer(TimerKey::Group(group));
        let length = match timer.and_then(|timer| timer.starter()) {
            Some(name) => self.rules().resolve(name).ok().and_then(|ability: AbilityId| {
                Some(self.rules().of(ability).shared_cooldown.as_ref()?.1.least)
            }),
            None => self.note(Note::GroupLength, group.to_bits() as u16),
        };
        self.wait(timer, length.unwrap_or(usual))
    }

    /// The state of one ability, if it is granted and loaded.
    pub fn ability(self, ability: AbilityId) -> Option<AbilityState> {
        self.ability_named(self.rules().abilities.slot(ability.to_bits())?)
    }

    /// Its abilities that are loaded, in the order in which their names were defined.
    pub fn abilities(self) -> impl Iterator<Item = AbilityState> + 'a {
        self.timers().filter_map(move |timer| match timer.key() {
            TimerKey::Grant(name) => self.ability_named(name),
            _ => None,
        })
    }

    /// The parameters of its grant of `ability`, if that has any.
    pub fn params(self, ability: AbilityId) -> Option<&'a Context> {
        self.grant_params(self.rules().abilities.slot(ability.to_bits())?).map(|params| &**params)
    }

    /// The parameters of an ability that the entity has.
    #[inline]
    pub(crate) fn grant_params(self, ability: NameSlot) -> Option<&'a Arc<Context>> {
        self.state.grant_params(self.entity.index(), self.template_rule(), ability)
    }

    /// Whether it has a cast or a channel under way.
    #[doc(hidden)]
    #[inline]
    pub fn is_busy(self) -> bool {
        self.state.lifecycles.active(self.entity.index()).is_some()
    }

    /// Its cast or channel, if one is under way.
    #[inline]
    pub fn lifecycle(self) -> Option<Lifecycle> {
        let run = self.state.lifecycles.active(self.entity.index())?;
        let now = self.state.lifecycles.clock;
        let Some(told) = self.state.told() else {
            return Some(run.describe(self.entity, self.rules().of(run.ability), now));
        };
        let shown = &told.runs[&self.entity.index()];
        let stage = shown.pulses.map_or(LifecycleStage::Casting, |_| LifecycleStage::Channelling);
        Some(run.describe_at(self.entity, (stage, shown.deadline, shown.length), now))
    }
}

impl View {
    #[inline]
    pub(crate) fn active_run(&self, source: Entity) -> Result<&Run, Fault> {
        self.source_row(source)?;
        self.lifecycles.active(source.index()).ok_or(Fault::NoActiveAbility)
    }
}
