//! Cooldowns and casts are deadlines on the unit, which never changes archetype. Each debuff is an entity.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_utils::Parallel;

use super::damage::{Attacker, Victim, strike};
use super::scan::scan;
use super::{Clock, Events, Request, Requests};
use crate::inputs::Aim;
use crate::log::DamageApplied;
use crate::peers::components::{Armor, attack};
use crate::rules::{self, Blow, Fault};
use crate::scenario::Unit;

#[derive(Component)]
pub struct Mana(pub f32);

#[derive(Component)]
pub struct Cooldown {
    pub ready_ns: u64,
}

#[derive(Component)]
pub struct Ability {
    has_cast_time: bool,
    cast: Option<Cast>,
}

#[derive(Clone, Copy)]
struct Cast {
    target: Entity,
    crit_roll: f32,
    due_ns: u64,
}

/// What the value of `Armor` is worked out from.
#[derive(Component)]
pub struct ArmorModifiers {
    base: f32,
    stacks: u8,
    debuff: Option<Entity>,
}

#[derive(Component)]
pub struct Debuff {
    target: Entity,
    end_ns: u64,
}

pub fn bundle(unit: &Unit, ready_ns: u64) -> impl Bundle {
    (
        Mana(unit.mana),
        Cooldown { ready_ns },
        Ability { has_cast_time: unit.casts, cast: None },
        ArmorModifiers { base: unit.armor, stacks: 0, debuff: None },
    )
}

/// Everything that a commit changes, but for the source.
#[derive(SystemParam)]
pub struct Outcomes<'w, 's> {
    commands: Commands<'w, 's>,
    targets: Query<'w, 's, (Victim, &'static mut Armor, &'static mut ArmorModifiers)>,
    debuffs: Query<'w, 's, &'static mut Debuff>,
    events: ResMut<'w, Events>,
    clock: Res<'w, Clock>,
}

impl Outcomes<'_, '_> {
    /// The hit is the only step that can fail, so doing it first leaves nothing to roll back.
    #[inline]
    fn commit(
        &mut self,
        Aim { source, target, crit_roll }: Aim<Entity>,
        attack: rules::Attack,
        mut mana: Mut<Mana>,
        mut cooldown: Mut<Cooldown>,
    ) -> Result<(), Fault> {
        let (victim, mut armor, mut modifiers) =
            self.targets.get_mut(target).map_err(|_| Fault::StaleTarget)?;
        if source == target {
            return Err(Fault::SelfDamage);
        }
        let wound = strike(&Blow { crit_roll, ..rules::ABILITY_BLOW }, attack, &armor, victim)?;
        self.events.0.damage.push(DamageApplied { target, source, wound });
        mana.0 = rules::paid(mana.0);
        cooldown.ready_ns = self.clock.now_ns + rules::COOLDOWN_NS;
        if wound.killed {
            return Ok(());
        }
        let end_ns = self.clock.now_ns + rules::DEBUFF_DURATION_NS;
        match modifiers.debuff {
            None => modifiers.debuff = Some(self.commands.spawn(Debuff { target, end_ns }).id()),
            // One that the query cannot see yet was made in this tick, and so has this end already.
            Some(debuff) => {
                if let Ok(mut debuff) = self.debuffs.get_mut(debuff) {
                    debuff.end_ns = end_ns;
                }
            }
        }
        modifiers.stacks = rules::DEBUFF_STACK_LIMIT.min(modifiers.stacks + 1);
        armor.0 = rules::debuffed(modifiers.base, modifiers.stacks);
        Ok(())
    }
}

/// No expiration is logged and each has its own target, so these need no sort.
pub fn expire_debuffs(
    mut commands: Commands,
    mut debuffs: Query<(Entity, &Debuff)>,
    mut targets: Query<(&mut Armor, &mut ArmorModifiers)>,
    mut expired: Local<Parallel<Vec<(Entity, Entity)>>>,
    clock: Res<Clock>,
) {
    let now_ns = clock.now_ns;
    scan(&mut debuffs, &expired, move |expired, (entity, debuff)| {
        if debuff.end_ns <= now_ns {
            expired.push((entity, debuff.target));
        }
    });
    for (entity, target) in expired.iter_mut().flat_map(|expired| expired.drain(..)) {
        commands.entity(entity).despawn();
        if let Ok((mut armor, mut modifiers)) = targets.get_mut(target) {
            *modifiers = ArmorModifiers { base: modifiers.base, stacks: 0, debuff: None };
            armor.0 = modifiers.base;
        }
    }
}

pub fn finish_casts(
    mut casters: Query<(Entity, &mut Ability)>,
    mut sources: Query<(Attacker, &mut Mana, &mut Cooldown)>,
    mut found: Local<Parallel<Vec<Aim<Entity>>>>,
    mut due: Local<Vec<Aim<Entity>>>,
    mut outcomes: Outcomes,
) {
    let now_ns = outcomes.clock.now_ns;
    scan(&mut casters, &found, move |found, (source, mut ability)| {
        if let Some(Cast { target, crit_roll, .. }) =
            ability.cast.filter(|cast| cast.due_ns <= now_ns)
        {
            ability.cast = None;
            found.push(Aim { source, target, crit_roll });
        }
    });
    found.iter_mut().for_each(|found| due.append(found));
    due.sort_unstable_by_key(|aim| aim.source.index_u32());
    for aim in due.drain(..) {
        if let Ok(((power, chance, multiplier), mana, cooldown)) = sources.get_mut(aim.source)
            && rules::requirements(cooldown.ready_ns, mana.0, now_ns).is_ok()
        {
            // A failed cast has no completion, and nothing else about it is logged.
            outcomes.commit(aim, attack(power, chance, multiplier), mana, cooldown).ok();
        }
    }
}

pub fn activate(
    mut requests: Requests<Aim<Entity>>,
    mut sources: Query<(Attacker, &mut Mana, &mut Cooldown, &mut Ability)>,
    mut outcomes: Outcomes,
) {
    let now_ns = outcomes.clock.now_ns;
    requests.drain().for_each(|Request(aim)| {
        let mut activate = || {
            let ((power, chance, multiplier), mana, cooldown, mut ability) =
                sources.get_mut(aim.source).map_err(|_| Fault::StaleSource)?;
            if ability.cast.is_some() {
                return Err(Fault::Busy);
            }
            rules::requirements(cooldown.ready_ns, mana.0, now_ns)?;
            if !ability.has_cast_time {
                return outcomes.commit(aim, attack(power, chance, multiplier), mana, cooldown);
            }
            let due_ns = now_ns + rules::CAST_TIME_NS;
            ability.cast = Some(Cast { target: aim.target, crit_roll: aim.crit_roll, due_ns });
            Ok(())
        };
        let result = activate();
        outcomes.events.0.complete(result);
    });
}
