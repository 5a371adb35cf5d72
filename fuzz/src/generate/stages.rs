//! Damage types and stages.

use super::{Generator, formulas::Reach};
use crate::scenario::{Damage, HOST_STAGE, Hit, Magnitude, Name, Stage, StageOp};

const TYPES: [&str; 3] = ["Fire", "Fire.Blue", "cold"];
const RESISTANCES: [&str; 2] = ["Resist.Fire.Blue", "Resist.cold"];

/// Few attributes, since those of the source count toward the limit of `carry`.
const STAGE: Reach = Reach {
    attributes: &["Armor", "power", "shield", "team"],
    values: &["hit.damage", "hit.damage", "hit.penetration"],
    ..Reach::APPLICATION
};

impl Generator<'_> {
    pub fn add_damage_types(&mut self) {
        if !self.mood.uses.stages {
            return;
        }
        self.scenario.tags.extend(TYPES.into_iter().chain(RESISTANCES).map(Name::from));
        for template in self.scenario.templates.values_mut() {
            if template.tags.len() < template.tag_capacity.unwrap_or(usize::MAX) {
                template.tags.push(self.dice.pick(&RESISTANCES).into());
            }
        }
    }

    pub fn damage_type(&self, percent: u8) -> Option<Name> {
        let percent = if self.mood.uses.stages { percent } else { 0 };
        self.dice.maybe(percent, || self.refer(self.dice.pick(&TYPES)))
    }

    pub fn extend_damage(&mut self) {
        for (name, mut damage) in self.scenario.damage.clone() {
            damage.requires_any = self.any_of(&damage.blocks);
            if self.mood.uses.stages && self.dice.chance(75) {
                damage = Damage {
                    stages: self.dice.some(100, 5, || self.stage(&damage.health)),
                    shield: None,
                    mitigation: None,
                    mitigation_attribute: None,
                    mitigation_scale: None,
                    armor_constant: None,
                    minimum: None,
                    ..damage
                };
            }
            self.scenario.damage.insert(name, damage);
        }
    }

    fn stage(&self, health: &Name) -> Stage {
        use StageOp::{Absorb, Floor, Host, Ratio, Scale, Subtract};
        let dice = self.dice;
        let op = dice.pick(&[Scale, Subtract, Ratio, Absorb, Absorb, Floor, Host]);
        let pool = (op == Absorb).then(|| self.role(dice.pick(&["shield", "mana"]), true));
        let pool = pool.filter(|pool| pool != health);
        let usual = self.number(match op {
            Scale | Absorb | Host => &[0.5, 1.5, 0.75, 1.0, 0.0, -1.0],
            _ => &[2.0, 0.3, 25.0, 1.0, -3.0],
        });
        let plain = Stage::new(if op == Absorb && pool.is_none() { Scale } else { op });
        Stage {
            by: dice.maybe(85, || match dice.chance(45) {
                true => self.formula(usual, STAGE),
                false => Magnitude::Constant(usual),
            }),
            constant: dice.maybe(50, || dice.pick(&[3.0, 16.7])).filter(|_| op == Ratio),
            pool,
            name: (op == Host)
                .then(|| self.refer(if self.slips(20) { "absent" } else { HOST_STAGE })),
            damage_type: self.damage_type(20),
            against: dice.maybe(20, || self.refer(dice.pick(&["Resist", "Resist", "Immune"]))),
            when: dice.maybe(20, || self.guard(STAGE)),
            ..plain
        }
    }

    pub fn extend_hit(&self, hit: &mut Hit) {
        let optional = hit.penetration.iter_mut().chain(&mut hit.shield_bypass);
        for magnitude in optional.chain([&mut hit.amount]) {
            self.vary(magnitude, Reach::APPLICATION);
        }
        hit.damage_type = self.damage_type(70);
        if self.mood.uses.formulas {
            hit.crit_roll = self.dice.maybe(35, || match self.dice.chance(50) {
                true => Magnitude::Formula("random()".to_owned()),
                false => self.formula(0.4, Reach::APPLICATION),
            });
        }
    }
}
