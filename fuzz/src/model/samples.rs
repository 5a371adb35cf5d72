//! What an application or a launch samples, in which order, and what each pulse samples again.

use std::collections::BTreeMap;

use super::{
    damage::SourceValues,
    effects::Context,
    fault::{Fault, Outcome},
    formula::Formula,
    magnitudes::{Scope, nanoseconds},
    reviews::is_derived,
    transaction::Transaction,
    world::{GROUND, Handle},
};
use crate::scenario::{Area, Duration, Effect, Hit, Magnitude, Name, Party};

/// A key of a definition that an application works out. The rules never move during a run, so its address names it.
pub trait Key {
    /// `None` for a constant time.
    fn formula(&self) -> Option<Formula>;

    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

impl Key for Magnitude {
    fn formula(&self) -> Option<Formula> {
        Some(Formula::of(self))
    }
}

impl Key for Duration {
    fn formula(&self) -> Option<Formula> {
        self.constant().err().map(|magnitude| Formula::of(&magnitude))
    }
}

/// A `team`.
impl Key for Name {
    fn formula(&self) -> Option<Formula> {
        Some(Formula::Attribute(Party::Source, self.clone()))
    }
}

/// Keys with their formulas, in the order in which they are sampled.
#[derive(Default)]
pub struct Numbers(pub Vec<(usize, Formula)>);

impl Numbers {
    pub fn of<'k, K: Key + 'k>(keys: impl IntoIterator<Item = &'k K>) -> Self {
        Self(keys.into_iter().filter_map(|key| Some((key.address(), key.formula()?))).collect())
    }

    pub fn and<'k, K: Key + 'k>(self, keys: impl IntoIterator<Item = &'k K>) -> Self {
        self.then(Self::of(keys))
    }

    fn then(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    /// All but its `crit_roll`.
    fn of_hit(hit: &Hit) -> Self {
        let mut numbers = Self::of([&hit.amount]).and(&hit.penetration).and(&hit.shield_bypass);
        let pick = |parent: &Name| (parent.address(), Formula::first_match(parent, &hit.types));
        numbers.0.extend(hit.type_from.as_ref().map(pick));
        numbers.and(&hit.type_by)
    }

    pub fn of_whole_hit(hit: Option<&Hit>) -> Self {
        hit.map(|hit| Self::of_hit(hit).and(&hit.crit_roll)).unwrap_or_default()
    }

    pub fn of_area(area: &Area) -> Self {
        let shape = Self::of(&area.radius).and(&area.angle).and(area.size.iter().flatten());
        shape.and(&area.nearest).and(&area.team).and(&area.limit).and(&area.jumps)
    }

    /// Those of the steps that come after the hit, and of `dispels`.
    fn of_steps(effect: &Effect, target: Handle) -> Self {
        let mut numbers = effect.area.as_ref().map(Self::of_area).unwrap_or_default();
        if target != GROUND {
            for dispel in &effect.dispels {
                numbers = numbers.and(&dispel.count).and(&dispel.stacks);
            }
            for change in &effect.ability_changes {
                numbers =
                    numbers.and(&change.cooldown).and(&change.charges).and(change.params.values());
            }
        }
        if let Some(movement) = &effect.movement
            && (target != GROUND || effect.moves_source())
        {
            numbers = numbers.and(&movement.distance).and(&movement.duration);
        }
        match &effect.spawn {
            Some(spawn) => {
                numbers.and(&spawn.count).and(&spawn.lifetime).and(spawn.attributes.values())
            }
            None => numbers,
        }
    }

    fn of_pulse(effect: &Effect, target: Handle) -> Self {
        let changes = Self::of(effect.changes.iter().map(|change| &change.magnitude));
        let hit = effect.damage.as_ref();
        let body = changes.then(hit.map(Self::of_hit).unwrap_or_default());
        body.then(Self::of_steps(effect, target)).and(hit.iter().flat_map(|hit| &hit.crit_roll))
    }
}

/// What each key came to.
#[derive(Clone, Default)]
pub struct Samples(BTreeMap<usize, f32>);

impl Samples {
    pub fn find(&self, key: &impl Key) -> Option<f32> {
        self.0.get(&key.address()).copied()
    }

    pub fn get(&self, key: &impl Key) -> f32 {
        self.find(key).expect("the key was sampled")
    }

    pub fn given(&self, key: &Option<impl Key>) -> Option<f32> {
        key.as_ref().map(|key| self.get(key))
    }

    pub fn time(&self, key: &Duration, least: u64) -> u64 {
        key.constant().unwrap_or_else(|_| nanoseconds(self.get(key), least))
    }

    /// Returns whether that changed it.
    pub fn set(&mut self, address: usize, value: f32) -> bool {
        self.0.insert(address, value) != Some(value)
    }
}

/// What an application or a launch fixes.
#[derive(Clone, Default)]
pub struct Captured {
    pub context: Context,
    pub samples: Samples,
    /// What the formulas that its pulses roll again could read at the time.
    readings: Vec<(Formula, f32)>,
    pub source_values: Option<SourceValues>,
}

impl Captured {
    pub fn of(context: &Context) -> Self {
        Self { context: context.clone(), ..Self::default() }
    }

    /// A time that is above 0, or 0 if it is left out.
    pub fn span(&self, key: &Option<Duration>) -> u64 {
        key.as_ref().map_or(0, |key| self.samples.time(key, 1))
    }
}

impl Transaction<'_> {
    pub fn sample_all(
        &mut self,
        numbers: Numbers,
        target: Handle,
        captured: &mut Captured,
    ) -> Outcome {
        for (address, formula) in numbers.0 {
            let value = self.evaluate(&formula, captured.context.scope(target))?;
            captured.samples.set(address, value);
        }
        Ok(())
    }

    pub fn capture_effect(
        &mut self,
        effect: &Effect,
        target: Handle,
        context: &Context,
    ) -> Outcome<Captured> {
        let mut captured = Captured::of(context);
        let hit = effect.damage.as_ref().filter(|_| target != GROUND);
        if target != GROUND {
            self.sample_writes(effect, target, &mut captured)?;
        }
        let stacking = effect.stacking.as_ref();
        let wait = effect.shared_cooldown.iter().filter(|_| target != GROUND);
        let numbers = (Numbers::of_whole_hit(hit).and(&effect.duration).and(&effect.period))
            .and(stacking.iter().flat_map(|stacking| &stacking.extend))
            .then(Numbers::of_steps(effect, target))
            .and(wait.map(|wait| &wait.duration))
            .and(stacking.iter().flat_map(|stacking| &stacking.stacks))
            .and(&effect.strength)
            .and(&effect.shield);
        self.sample_all(numbers, target, &mut captured)?;
        if effect.period.is_some() {
            let rolling = Numbers::of_pulse(effect, target).0.into_iter().filter(|it| it.1.rolls());
            for reading in rolling.flat_map(|(_, formula)| formula.readings()) {
                let value = self.evaluate(&reading, context.scope(target));
                captured.readings.extend(value.map(|value| (reading, value)));
            }
        }
        self.capture_source(hit, &mut captured).map(|()| captured)
    }

    /// The modifiers and the changes, each after a check for its attribute.
    fn sample_writes(
        &mut self,
        effect: &Effect,
        target: Handle,
        captured: &mut Captured,
    ) -> Outcome {
        for modifier in &effect.modifiers {
            self.world[target].value(&modifier.attribute)?;
            if !is_derived(modifier) {
                self.sample_all(Numbers::of([&modifier.magnitude]), target, captured)?;
                continue;
            }
            for followed in Formula::of(&modifier.magnitude).attributes(Party::Target) {
                self.world[target].value(&followed)?;
            }
        }
        for change in &effect.changes {
            self.world.get(target).map(|entity| entity.value(&change.attribute)).transpose()?;
            self.sample_all(Numbers::of([&change.magnitude]), target, captured)?;
        }
        Ok(())
    }

    /// What one pulse has in place of what its instance or zone captured.
    pub fn roll_again(
        &mut self,
        effect: &Effect,
        target: Handle,
        captured: &Captured,
    ) -> Outcome<Captured> {
        let (numbers, mut fresh) = (Numbers::of_pulse(effect, target), captured.clone());
        if effect.live == Some(true) {
            self.sample_all(numbers, target, &mut fresh)?;
            return self.capture_source(effect.damage.as_ref(), &mut fresh).map(|()| fresh);
        }
        let scope = Scope { readings: Some(&captured.readings), ..captured.context.scope(target) };
        for (address, formula) in numbers.0.into_iter().filter(|(_, formula)| formula.rolls()) {
            match self.evaluate(&formula, scope) {
                Err(Fault::NotFound) => {}
                value => _ = fresh.samples.set(address, value?),
            }
        }
        Ok(fresh)
    }
}
