//! Reading grants, cooldowns, charges and lifecycles.

use std::sync::Arc;
use std::time::Duration;

use maniple_core::rules::AbilityRule;
use maniple_core::{AbilityId, Context, Entity, Fault, Lifecycle, NameSlot};

use super::entity_ref::EntityRef;
use crate::state::lifecycles::Run;
use crate::state::rows::require;
use crate::state::timers::{Timer, TimerKey};
use crate::state::view::View;

/// An ability that an entity has, as it stands.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AbilityState {
    /// The current version of the ability.
    pub ability: AbilityId,
    /// The longer wait of its own and its shared cooldown.
    pub cooldown: Duration,
    /// The charges that are left, if it has charges.
    pub charges: Option<u32>,
    /// The time until the next charge returns, if one is spent.
    pub recharge: Option<Duration>,
}

/// One entity's timers for one ability, at this moment.
#[derive(Clone, Copy)]
pub(crate) struct Readiness {
    /// When both cooldowns are over.
    ready: u64,
    pub recharge: Option<Timer>,
    /// Where the grant's timer is, unless the entity still shares its template's.
    pub grant_node: Option<u32>,
}

impl Readiness {
    /// With no timer running.
    pub const RESTED: Self = Self { ready: 0, recharge: None, grant_node: None };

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
        let (mut own, mut shared, mut recharge) = (None, 0, None);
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
                _ => {}
            }
        }
        let (node, own) = own?;
        Some(Readiness { ready: own.max(shared), recharge, grant_node: Some(node) })
    }

    fn ability_named(self, name: NameSlot) -> Option<AbilityState> {
        let ability: AbilityId = self.rules().resolve(name).ok()?;
        let rule = self.rules().of(ability);
        let readiness = self.readiness(name, rule)?;
        let time_left = |deadline: u64| {
            Duration::from_nanos(deadline.saturating_sub(self.state.lifecycles.clock))
        };
        Some(AbilityState {
            ability,
            cooldown: time_left(readiness.ready),
            charges: readiness.charges(rule).map(u32::from),
            recharge: readiness.recharge.map(|recharge| time_left(recharge.deadline)),
        })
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
        Some(run.describe(self.entity, self.rules().of(run.ability), self.state.lifecycles.clock))
    }
}

impl View {
    #[inline]
    pub(crate) fn active_run(&self, source: Entity) -> Result<&Run, Fault> {
        self.source_row(source)?;
        self.lifecycles.active(source.index()).ok_or(Fault::NoActiveAbility)
    }
}
