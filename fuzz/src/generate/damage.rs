//! Damage definitions, policies and projectiles.

use super::Generator;
use crate::scenario::{
    Damage, Hit, Magnitude, Mitigation, Name, NumberOrAttribute, OnDeath, Policy, Projectile,
};

pub const AMOUNTS: [f64; 8] = [1.0, 3.0, 12.7, 0.4, 7.0, 25.0, 0.0, -4.0];

impl Generator<'_> {
    pub fn add_damage(&mut self) {
        for name in ["blade", "Fire", "acid", "frost"].into_iter().take(self.dice.between(1, 4)) {
            let definition = self.damage_definition();
            self.scenario.damage.insert(name.into(), definition);
        }
        for index in 0..self.dice.pick(&[0, 0, 0, 0, 0, 0, 1, 2]) {
            let deny_if_same =
                if self.dice.chance(20) { self.role("team", false) } else { self.refer("team") };
            self.scenario.policies.push(Policy {
                id: format!("Policy{index}"),
                reason: "SameSide".to_owned(),
                deny_if_same,
            });
        }
    }

    /// The usual attribute for a role, unless roles are tangled.
    pub fn role(&self, usual: &str, written: bool) -> Name {
        if !(self.mood.tangled && self.dice.chance(50)) {
            return self.refer(usual);
        }
        if written {
            self.refer(self.dice.pick(&self.attributes_that_are(false)))
        } else {
            self.refer(self.dice.pick(&["shield", "health", "barrier", "Armor", "power"]))
        }
    }

    fn damage_definition(&self) -> Damage {
        use Mitigation::{ArmorRatio, Flat, Percent};
        let dice = self.dice;
        let health = match dice.below(12) {
            0..8 => self.refer("health"),
            8..11 => self.role("health", true),
            _ => self.refer(dice.pick(&["mana", "shield", "barrier"])),
        };
        let mitigation =
            dice.maybe(70, || dice.pick(&[Flat, Percent, ArmorRatio, Mitigation::None]));
        let number_or_attribute = |number| match dice.chance(35) {
            true => NumberOrAttribute::Attribute(self.role("crit", false)),
            false => NumberOrAttribute::Number(number),
        };
        let (requires, blocks) = self.tag_rules();
        Damage {
            shield: dice.maybe(60, || self.role("shield", true)).filter(|shield| *shield != health),
            health,
            power: dice.maybe(45, || self.role("power", false)),
            power_scale: dice.maybe(50, || self.number(&[0.5, 0.1, 0.02, -0.2, 0.0])),
            crit_chance: dice.maybe(40, || number_or_attribute(self.fraction())),
            crit_multiplier: dice
                .maybe(30, || number_or_attribute(self.number(&[1.5, 1.0, 3.3]).max(1.0))),
            mitigation,
            mitigation_attribute: mitigation.map(|_| self.role("Armor", false)),
            mitigation_scale: dice.maybe(50, || self.number(&[0.01, 0.05, 0.5, 2.5, -1.0])),
            armor_constant: dice.maybe(35, || self.non_negative(&[3.0, 50.0, 0.5]).max(0.5)),
            minimum: dice.maybe(25, || self.non_negative(&[1.0, 0.0, 2.5])),
            allow_self: dice.maybe(70, || !dice.chance(15)),
            requires,
            blocks,
            reject_dead: dice.switch(),
            carry: dice.some(40, 1, || self.role("team", false)),
            death_tag: dice
                .maybe(50, || if dice.chance(15) { self.tag() } else { self.refer("State.Dead") }),
            on_death: dice.maybe(75, || self.death_policy()),
            kills_on_any_write: dice.maybe(25, || dice.chance(30)),
            life: dice.maybe(15, || !dice.chance(25)),
            ..Damage::default()
        }
    }

    pub fn death_policy(&self) -> OnDeath {
        use OnDeath::{Corpse, Deactivate, Destroy, Keep};
        self.dice.pick(&[Destroy, Destroy, Destroy, Corpse, Corpse, Deactivate, Keep])
    }

    pub fn hit(&self, amount: Magnitude) -> Hit {
        Hit {
            definition: self.key_of(&self.scenario.damage),
            amount,
            penetration: self
                .dice
                .maybe(25, || self.number(&[0.2, 3.0, -1.0]))
                .map(Magnitude::Constant),
            shield_bypass: self.dice.maybe(25, || self.fraction()).map(Magnitude::Constant),
            ..Hit::default()
        }
    }

    pub fn add_projectiles(&mut self) {
        for name in ["arrow", "Bolt"].into_iter().take(self.dice.between(1, 2)) {
            let projectile = Projectile {
                speed: Magnitude::Constant(self.non_negative(&[30.0, 10.0, 100.0, 2.0, 0.0])),
                lifetime: self.span(),
                radius: self
                    .dice
                    .maybe(40, || self.non_negative(&[0.5, 0.0, 3.0]))
                    .map(Magnitude::Constant),
                damage: self.dice.maybe(85, || {
                    self.hit(Magnitude::Constant(self.number(&[5.0, 12.7, 40.0, 150.0])))
                }),
                ..Projectile::default()
            };
            self.scenario.projectiles.insert(name.into(), projectile);
        }
    }
}
