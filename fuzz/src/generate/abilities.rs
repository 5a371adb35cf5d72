//! Abilities.

use super::{Generator, effects::PICKY};
use crate::scenario::{Ability, Channel, Charges, Cost, Magnitude, Name, SharedCooldown};

impl Generator<'_> {
    pub fn add_abilities(&mut self) {
        for name in ["strike", "Beam", "dash", "ward"].into_iter().take(self.dice.between(2, 4)) {
            let ability = self.ability();
            self.scenario.abilities.insert(name.into(), ability);
        }
    }

    fn effect_names(&self, percent: u8) -> Vec<Name> {
        let mut names = self.dice.some(percent, 2, || self.key_of(&self.scenario.effects));
        if self.mood.undoing && !names.is_empty() && self.dice.chance(50) {
            names.extend(self.dice.some(100, 3, || self.key_of(&self.scenario.effects)));
            names.push(PICKY.into());
        }
        names
    }

    fn ability(&self) -> Ability {
        let dice = self.dice;
        let (requires, blocks) = self.tag_rules();
        let (target_requires, target_blocks) = self.tag_rules();
        Ability {
            requires,
            blocks,
            target_requires,
            target_blocks,
            range: dice
                .maybe(30, || Magnitude::Constant(self.non_negative(&[20.0, 10.0, 8.0, 5.0, 0.0]))),
            costs: dice.some(45, 2, || Cost {
                attribute: self.role("mana", true),
                amount: Magnitude::Constant(self.non_negative(&[5.0, 10.0, 0.1, 30.0, 60.0, 0.0])),
            }),
            cooldown: dice.maybe(35, || self.wait()),
            shared_cooldown: dice.maybe(30, || SharedCooldown {
                group: self.refer(dice.pick(&["global", "global", "spells"])),
                duration: self.wait(),
            }),
            charges: dice
                .maybe(35, || Charges { max: dice.pick(&[2, 1, 3]), recharge: self.span() }),
            cast_time: dice.maybe(45, || self.wait()),
            interruptible: dice.switch(),
            self_effects: self.effect_names(40),
            target_effects: self.effect_names(55),
            channel: dice.maybe(40, || Channel {
                duration: self.span(),
                period: self.period(),
                when: None,
                blocks: self.tags(25),
                self_effects: self.effect_names(25),
                target_effects: self.effect_names(55),
            }),
            ..Ability::default()
        }
    }
}
