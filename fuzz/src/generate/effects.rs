//! Instant and persistent effects.

use super::{Generator, Theme, damage::AMOUNTS};
use crate::scenario::{
    AtLimit, Change, Duration, Effect, Magnitude, Modifier, ModifierOp, StackBy, Stacking,
};

/// An effect that most entities refuse.
pub const PICKY: &str = "picky";

impl Generator<'_> {
    pub fn add_effects(&mut self) {
        for index in 0..self.dice.between(1, 3) {
            let effect = self.instant_effect();
            self.scenario.effects.insert(format!("instant{index}").into(), effect);
        }
        for index in 0..self.dice.between(2, 5) {
            let effect = self.persistent_effect();
            self.scenario.effects.insert(format!("Lasting{index}").into(), effect);
        }
        if self.mood.undoing {
            let picky = Effect { requires: vec![self.tag()], ..self.single_add() };
            let finisher = Effect {
                damage: Some(self.hit(Magnitude::Constant(400.0))),
                projectile: Some(self.key_of(&self.scenario.projectiles)),
                ..Effect::default()
            };
            self.scenario.effects.extend([(PICKY.into(), picky), ("finisher".into(), finisher)]);
        }
    }

    fn instant_effect(&self) -> Effect {
        if self.dice.chance(30) {
            return self.single_add();
        }
        let projectile = self.dice.maybe(20, || self.key_of(&self.scenario.projectiles));
        self.with_rules(Effect { projectile, ..self.body() })
    }

    fn persistent_effect(&self) -> Effect {
        let dice = self.dice;
        let long_run = self.mood.theme == Theme::Pulses;
        let duration = Some(match dice.below(10) {
            9 => Duration::Text("infinite".to_owned()),
            0..5 if long_run => Duration::Seconds(dice.pick(&[3.0, 1.5, 5.0])),
            _ => self.span(),
        });
        let mut stacking = dice.maybe(60, || self.stacking());
        if dice.chance(if long_run { 55 } else { 15 }) {
            return Effect { duration, stacking, period: Some(self.period()), ..self.single_add() };
        }
        let mut effect = Effect::default();
        if dice.chance(if long_run { 85 } else { 55 }) {
            effect = Effect {
                period: Some(self.period()),
                pulse_on_apply: dice.switch(),
                pulse_blocks: self.tags(25),
                ..self.body()
            };
        } else if let Some(stacking) = &mut stacking {
            stacking.reset_period = None;
        }
        self.with_rules(Effect {
            duration,
            stacking,
            modifiers: dice.some(55, 3, || self.modifier()),
            grants: self.tags(40),
            outlasts_death: dice.maybe(25, || true),
            classes: dice
                .some(50, 2, || self.refer(dice.pick(&["Class.Buff", "Class.Dot", "Class"]))),
            ..effect
        })
    }

    /// Regeneration or plain poison: the commonest effect in games, and the first to get a fast path.
    fn single_add(&self) -> Effect {
        let attribute = if self.dice.chance(35) {
            self.key_of(&self.scenario.attributes)
        } else {
            self.refer("health")
        };
        let magnitude = Magnitude::Constant(self.number(Self::operands(None)));
        Effect { changes: vec![Change { attribute, op: None, magnitude }], ..Effect::default() }
    }

    fn body(&self) -> Effect {
        let change = || {
            let op = self.change_op();
            Change {
                attribute: self.key_of(&self.scenario.attributes),
                op,
                magnitude: self.magnitude(Self::operands(op)),
            }
        };
        Effect {
            changes: self.dice.some(55, 3, change),
            revives: self.dice.maybe(15, || true),
            add_tags: self.tags(20),
            remove_tags: self.tags(20),
            damage: self.dice.maybe(45, || {
                self.hit(if self.dice.chance(12) {
                    Magnitude::Constant(400.0)
                } else {
                    self.magnitude(&AMOUNTS)
                })
            }),
            ..Effect::default()
        }
    }

    fn with_rules(&self, effect: Effect) -> Effect {
        let (requires, blocks) = self.tag_rules();
        let cancels = self
            .dice
            .some(25, 2, || self.refer(self.dice.pick(&["Class", "Class.Buff", "Class.Dot"])));
        Effect { requires, blocks, cancels, ..effect }
    }

    pub fn modifier(&self) -> Modifier {
        use ModifierOp::{Add, Multiply, Override, Percent};
        let op = self.dice.maybe(75, || self.dice.pick(&[Add, Percent, Multiply, Override]));
        let usual: &[f64] = match op {
            Some(Percent) => &[0.1, -0.3, 0.5, -1.0],
            Some(Multiply) => &[1.1, 0.5, 2.0, 0.7, 0.0],
            _ => &[20.0, 0.1, 50.0, 3.3, -15.0],
        };
        Modifier {
            attribute: self.refer(self.dice.pick(&self.attributes_that_are(true))),
            op,
            magnitude: self.magnitude(usual),
            live: None,
            group: None,
        }
    }

    fn stacking(&self) -> Stacking {
        let dice = self.dice;
        Stacking {
            by: dice.maybe(50, || dice.pick(&[StackBy::Target, StackBy::Source])),
            limit: dice.maybe(65, || dice.pick(&[2, 3, 1, 5, 100])),
            refresh_duration: dice.switch(),
            reset_period: dice.switch(),
            at_limit: dice.maybe(35, || dice.pick(&[AtLimit::Refresh, AtLimit::Reject])),
            ..Stacking::default()
        }
    }
}
