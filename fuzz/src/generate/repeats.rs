//! One ability or effect, used again while its last use still counts.
//!
//! A sampled recharge or limit on extension shows only then, and only if the samples differ. Ordinary
//! definitions are refused too often for that, so these episodes bring their own.

use super::{Generator, formulas::Reach};
use crate::scenario::{Ability, Action, Charges, Duration, Effect, Magnitude, Name, Stacking};

impl Generator<'_> {
    pub fn repeats(&mut self) {
        if self.dice.chance(50) { self.spend_charges() } else { self.build_up_duration() }
    }

    fn unsteady_time(&self, reach: Reach) -> Duration {
        let rolled = self.dice.pick(&["0.1 * d6", "2 * random()", "0.2 * (d6 - 2)"]);
        Duration::Sampled(match self.dice.chance(70) {
            true => Magnitude::Formula(rolled.to_owned()),
            false => self.formula(0.5, reach),
        })
    }

    fn spend_charges(&mut self) {
        let (dice, source, ability) = (self.dice, self.entity(), Name::from("sprint"));
        let recharge = self.unsteady_time(Reach::ACTIVATION);
        let definition = Ability {
            charges: Some(Charges { max: dice.pick(&[3, 4, 2]), recharge }),
            // An effect that fails takes the sample back.
            self_effects: dice.some(30, 1, || self.key_of(&self.scenario.effects)),
            ..Ability::default()
        };
        self.scenario.abilities.entry(ability.clone()).or_insert(definition);
        let params = self.grant_params();
        self.direct(Action::Grant { source: source.clone(), ability: ability.clone(), params });
        for _ in 0..dice.between(1, 3) {
            for _ in 0..dice.between(1, 3) {
                self.either(self.activate(source.clone(), ability.clone()));
            }
            if dice.chance(25) {
                let capture = self.capture(source.clone());
                self.direct(capture);
                self.direct(self.activate(source.clone(), ability.clone()));
                let snapshot = self.memory.snapshots.last().expect("one was just taken").clone();
                self.either(Action::Restore { target: source.clone(), snapshot });
            }
            self.tick(3);
            self.direct(Action::Inspect { target: source.clone(), full: Some(true) });
        }
    }

    fn build_up_duration(&mut self) {
        let (target, effect) = (self.entity(), Name::from("frenzy"));
        let stacking = Stacking {
            limit: self.dice.maybe(50, || 3),
            extend: Some(self.unsteady_time(Reach::APPLICATION)),
            ..Stacking::default()
        };
        let definition = Effect {
            duration: Some(match self.dice.chance(50) {
                true => self.unsteady_time(Reach::APPLICATION),
                false => self.span(),
            }),
            period: self.dice.maybe(40, || self.unsteady_time(Reach::APPLICATION)),
            stacking: Some(stacking),
            ..Effect::default()
        };
        self.scenario.effects.entry(effect.clone()).or_insert(definition);
        for _ in 0..self.dice.between(2, 4) {
            let apply = self.apply(effect.clone(), target.clone());
            self.either(apply);
        }
        self.tick(6);
    }
}
