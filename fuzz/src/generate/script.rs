//! The script, as a series of short episodes.
//!
//! Some results need several steps in the right order, which single random steps seldom find.

use std::collections::BTreeSet;

use super::{Generator, Theme, damage::AMOUNTS};
use crate::scenario::{Action, Name, Step};

/// Episodes stop once the script is this long.
const STEP_BUDGET: usize = 160;
const CROWD_STEP_BUDGET: usize = 320;

impl Generator<'_> {
    pub fn add_script(&mut self) {
        let dice = self.dice;
        let most = if self.mood.theme == Theme::Bursts { 4 } else { 6 };
        for name in ["a", "B", "c", "d", "e", "f"].into_iter().take(dice.between(2, most)) {
            let spawn = self.spawn(name.into(), None);
            self.direct(spawn);
            self.direct(Action::Inspect { target: name.into(), full: Some(true) });
        }
        if let Some(count) = dice.maybe(25, || dice.pick(&[2, 3, 1, 0])) {
            let spawn = self.spawn("pack".into(), Some(count));
            self.direct(spawn);
        }
        let mut budget = STEP_BUDGET;
        if self.mood.theme == Theme::Crowds {
            budget = CROWD_STEP_BUDGET;
            self.spawn_crowd();
        }
        for _ in 0..dice.between(4, 40) {
            if self.scenario.steps.len() < budget {
                self.episode();
            }
        }
        self.tick(3);
        // State that no event has shown yet is compared here.
        for target in self.memory.entities.clone().into_keys() {
            self.direct(Action::Inspect { target, full: Some(true) });
        }
    }

    fn episode(&mut self) {
        match (self.mood.theme, self.dice.below(20)) {
            (Theme::Bursts, 14..) | (Theme::Everything, 19) => self.burst(),
            (Theme::Pulses, 10..) | (Theme::Everything, 18) => self.pulses(),
            (Theme::Abilities, 9..) | (Theme::Everything, 16..) => self.lifecycle(),
            (Theme::Crowds, 8..) => self.crowd(),
            (_, 0..3) if self.mood.uses.depth => self.disturbance(),
            (_, 3) if self.mood.uses.shots => self.volley(),
            (_, 4) if self.mood.uses.formulas => self.repeats(),
            (_, 8) => self.death(),
            (_, 5..8) => self.tick(4),
            _ => {
                for _ in 0..self.dice.between(1, 3) {
                    let action = self.any_action();
                    self.either(action.clone());
                    if let Action::Destroy { target } = action
                        && !self.dice.chance(30)
                    {
                        let spawn = self.respawn(&target);
                        self.direct(spawn);
                    }
                }
            }
        }
    }

    pub fn direct(&mut self, action: Action) {
        self.scenario.steps.push(action.into());
    }

    pub fn queued(&mut self, action: Action) {
        self.scenario.steps.push(Step { action, queued: true });
    }

    pub fn either(&mut self, action: Action) {
        self.scenario.steps.push(self.maybe_queued(action));
    }

    /// Up to `most` ticks, within a budget: each tick can run `catch_up` pulses for every instance.
    pub fn tick(&mut self, most: usize) {
        let budget: u32 = match self.mood {
            mood if mood.theme == Theme::Crowds && (mood.fine_periods || mood.huge) => 4,
            mood if mood.fine_periods || mood.theme == Theme::Crowds => 16,
            mood if mood.theme == Theme::Pulses && !mood.huge => 120,
            _ => 40,
        };
        let wanted = self.dice.between(1, most) as u32;
        let count = wanted.min(budget.saturating_sub(self.memory.ticks));
        self.memory.ticks += count;
        self.direct(Action::Tick {
            count: (count != 1).then_some(count),
            delta: self.dice.maybe(55, || self.delta()),
        });
    }

    fn burst(&mut self) {
        let dice = self.dice;
        let victims = dice.some(100, 4, || self.entity());
        let effect = dice.maybe(25, || self.key_of(&self.scenario.effects));
        let amounts: &[f64] = if dice.chance(30) { &AMOUNTS } else { &[1.0, 0.4, 3.0, 2.2] };
        let length = dice.between(12, 48);
        let lethal = dice.maybe(60, || dice.between(length / 3, length - 1));
        for index in 0..length {
            let hit = match &effect {
                _ if lethal == Some(index) => self.damage(dice.pick(&victims), &[5_000.0]),
                Some(effect) if dice.chance(70) => self.apply(effect.clone(), dice.pick(&victims)),
                _ => self.damage(dice.pick(&victims), amounts),
            };
            self.queued(hit);
        }
        self.tick(2);
        for victim in victims.iter().collect::<BTreeSet<_>>() {
            if !dice.chance(8) {
                let spawn = self.respawn(victim);
                self.direct(spawn);
            }
        }
    }

    pub fn lasting_effect(&self) -> Name {
        let lasting = self.scenario.effects.iter().filter(|(_, effect)| effect.duration.is_some());
        self.dice.pick(&lasting.map(|(name, _)| name).collect::<Vec<_>>()).clone()
    }

    /// Instances that start together pulse together.
    fn pulses(&mut self) {
        for _ in 0..self.dice.between(1, 6) {
            let apply = self.apply(self.lasting_effect(), self.entity());
            self.either(apply);
        }
        if self.dice.chance(35) {
            self.either(self.remove());
        }
        self.tick(12);
    }

    fn lifecycle(&mut self) {
        let source = self.entity();
        let ability = self.ability_of(&source);
        let activate = self.activate(source.clone(), ability.clone());
        if self.mood.undoing {
            self.prime(&activate);
        }
        self.direct(activate.clone());
        if self.dice.chance(30) {
            self.tick(2);
        }
        match self.dice.below(12) {
            0..3 => {}
            3..5 => self.either(activate),
            5..7 => self.either(self.stop(source)),
            7 => {
                // The queued stop finds another lifecycle in place of the one that it captured.
                self.queued(self.stop(source.clone()));
                self.direct(Action::Cancel { source });
                self.direct(activate);
            }
            8 => {
                self.either(Action::Revoke { source: source.clone(), ability: ability.clone() });
                self.either(Action::Grant { source, ability, params: self.grant_params() });
            }
            9..11 => {
                let capture = self.capture(source.clone());
                self.direct(capture);
                self.tick(2);
                self.either(Action::Restore {
                    target: source.clone(),
                    snapshot: self.dice.pick(&self.memory.snapshots),
                });
                self.direct(Action::Inspect { target: source, full: Some(true) });
            }
            _ => self.death_of(source),
        }
        self.tick(4);
    }

    /// Applies an ability's lasting effects ahead of it, so that it stacks on them or cancels them.
    fn prime(&mut self, activate: &Action) {
        let Action::Activate { source, ability, target: Some(target), .. } = activate else {
            return;
        };
        let ability = self.scenario.abilities[ability].clone();
        for (effects, holder) in [(ability.self_effects, source), (ability.target_effects, target)]
        {
            for effect in effects {
                if self.scenario.effects[&effect].duration.is_some() {
                    let apply = self.apply(effect, holder.clone());
                    self.direct(apply);
                }
            }
        }
    }

    fn volley(&mut self) {
        for _ in 0..self.dice.between(1, 4) {
            self.direct(self.launch(self.entity()));
        }
        self.tick(4);
    }

    fn death(&mut self) {
        self.death_of(self.entity());
    }

    /// A kill, something that the corpse is part of, and a successor in its slot.
    fn death_of(&mut self, victim: Name) {
        self.either(self.damage(victim.clone(), &[5_000.0]));
        match self.dice.below(5) {
            0 => {}
            2 => {
                let apply = self.apply(self.key_of(&self.scenario.effects), victim.clone());
                self.either(apply);
            }
            1 => self.either(self.activate(victim.clone(), self.ability_of(&victim))),
            _ => self.direct(Action::Destroy { target: victim.clone() }),
        }
        if self.dice.chance(60) {
            self.tick(2);
        }
        let spawn = self.respawn(&victim);
        self.direct(spawn);
    }
}
