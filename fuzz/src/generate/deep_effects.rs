//! The optional keys of effects and projectiles.

use super::{Generator, Theme, formulas::Reach};
use crate::scenario::{
    Area, AtLimit, Duration, Effect, Expiry, Magnitude, Modifier, Motion, Name, Party, Projectile,
    Relation, Stacking,
};

/// A live modifier follows only attributes before its own. Maxima come before what they bound.
const DERIVATION_ORDER: [&str; 9] =
    ["team", "barrier", "power", "Max_health", "health", "shield", "mana", "Armor", "crit"];

impl Generator<'_> {
    /// Outside its triggers, each names only those before it, so that there is no circle.
    pub fn extend_effects_and_projectiles(&mut self) {
        let mut effects: Vec<_> = self.scenario.effects.clone().into_iter().collect();
        let turn = self.dice.below(effects.len());
        effects.rotate_left(turn);
        let (launchers, others): (Vec<_>, _) =
            effects.into_iter().partition(|(_, effect)| effect.projectile.is_some());
        let mut earlier = Vec::new();
        self.extend_effects(others, &mut earlier);
        for (name, mut projectile) in self.scenario.projectiles.clone() {
            self.extend_projectile(&mut projectile, &earlier);
            let Projectile { speed, radius, pierce, lifetime, .. } = &mut projectile;
            for magnitude in radius.iter_mut().chain(pierce).chain([speed]) {
                self.vary(magnitude, Reach::APPLICATION);
            }
            self.vary_time(lifetime, Reach::APPLICATION);
            self.scenario.projectiles.insert(name, projectile);
        }
        self.extend_effects(launchers, &mut earlier);
    }

    fn extend_effects(&mut self, effects: Vec<(Name, Effect)>, earlier: &mut Vec<Name>) {
        for (name, mut effect) in effects {
            self.extend_effect(&mut effect, earlier);
            if effect.duration.is_some() {
                let all = Vec::from_iter(self.scenario.effects.keys().cloned());
                effect.triggers = self.triggers(35, &all);
                effect.triggers.retain(|trigger| trigger.on != "entity_spawned");
                if self.mood.uses.depth {
                    self.deepen(&mut effect, earlier);
                }
            } else if self.mood.uses.depth {
                effect.classes = self.dice.some(30, 1, || self.refer("Class.Dot"));
            }
            earlier.push(name.clone());
            self.scenario.effects.insert(name, effect);
        }
    }

    fn some_of(&self, percent: u8, effects: &[Name]) -> Vec<Name> {
        let percent = if effects.is_empty() { 0 } else { percent };
        self.dice.some(percent, 2, || self.refer(self.dice.pick(effects)))
    }

    fn extend_effect(&self, effect: &mut Effect, earlier: &[Name]) {
        let (dice, reach) = (self.dice, Reach::APPLICATION);
        let changes = effect.changes.iter_mut().map(|change| &mut change.magnitude);
        for magnitude in changes.chain(effect.modifiers.iter_mut().map(|it| &mut it.magnitude)) {
            self.vary(magnitude, reach);
        }
        for time in effect.duration.iter_mut().chain(&mut effect.period) {
            self.vary_time(time, reach);
        }
        if let Some(hit) = &mut effect.damage {
            self.extend_hit(hit);
        }
        effect.requires_any = self.any_of(&effect.blocks);
        if self.mood.uses.formulas {
            effect.when = dice.maybe(20, || self.guard(reach));
        }
        let has_body = effect.duration.is_none() || effect.period.is_some();
        if self.mood.uses.areas && has_body && !earlier.is_empty() {
            effect.area = dice.maybe(45, || self.area(earlier));
        }
    }

    fn deepen(&self, effect: &mut Effect, earlier: &[Name]) {
        let dice = self.dice;
        effect.suspended_by = self.busy_tags(45);
        effect.immune_to =
            dice.some(25, 2, || self.refer(dice.pick(&["Class.Dot", "Class.Buff", "Class"])));
        effect.grants.extend(self.busy_tags(20));
        effect.grants.retain(|tag| !effect.suspended_by.iter().any(|query| tag.is_within(query)));
        effect.modifiers.extend(dice.some(50, 2, || self.modifier()));
        for modifier in &mut effect.modifiers {
            modifier.group = dice.maybe(40, || self.refer(dice.pick(&["aura", "aura", "Slow"])));
            if dice.chance(40) {
                self.make_live(modifier);
            }
        }
        if let Some(stacking) = &mut effect.stacking {
            self.deepen_stacking(stacking, earlier);
        }
    }

    fn make_live(&self, modifier: &mut Modifier) {
        let place = DERIVATION_ORDER.iter().position(|&name| modifier.attribute == name.into());
        let attributes = &DERIVATION_ORDER[..place.expect("every attribute is listed")];
        let reach =
            Reach { parties: &["target"], attributes, values: &[], tags: false, rolls: false };
        modifier.live = Some(true);
        modifier.magnitude = match self.dice.chance(50) {
            true => self.formula(self.dice.pick(&[1.2, 20.0]), reach),
            false => Magnitude::Scaled {
                of: format!("target.{}", self.dice.pick(attributes)),
                base: None,
                scale: Some(self.number(&[0.1, 0.5, -0.25])),
            },
        };
    }

    fn deepen_stacking(&self, stacking: &mut Stacking, earlier: &[Name]) {
        let dice = self.dice;
        stacking.extend = dice.maybe(30, || match dice.chance(30) {
            true => Duration::Text("infinite".to_owned()),
            false => self.span(),
        });
        if let Some(most) = &mut stacking.extend {
            self.vary_time(most, Reach::APPLICATION);
        }
        stacking.expiry = dice.maybe(50, || Expiry::One);
        stacking.overflow = self.some_of(40, earlier);
        let rejects = stacking.at_limit == Some(AtLimit::Reject);
        if dice.chance(25) || (rejects && !stacking.overflow.is_empty()) {
            stacking.at_limit = Some(AtLimit::Remove);
        }
    }

    fn team(&self) -> (Option<Name>, Option<Relation>) {
        let team = self.dice.maybe(35, || self.role("team", false));
        let relation = self.dice.maybe(50, || self.dice.pick(&[Relation::Same, Relation::Other]));
        let relation = relation.filter(|_| team.is_some());
        (team, relation)
    }

    fn area(&self, earlier: &[Name]) -> Area {
        let dice = self.dice;
        let ((requires, blocks), (team, relation)) = (self.tag_rules(), self.team());
        let varied = |usual| {
            let mut magnitude = Magnitude::Constant(usual);
            self.vary(&mut magnitude, Reach::APPLICATION);
            magnitude
        };
        let mut area = Area {
            effects: self.some_of(100, earlier),
            nearest: dice.maybe(30, || varied(dice.pick(&[1.0, 2.0, 3.0, 50.0]))),
            around: dice.maybe(40, || dice.pick(&[Party::Source, Party::Target])),
            requires,
            requires_any: self.any_of(&blocks),
            blocks,
            team,
            relation,
            include_source: dice.switch(),
            include_dead: dice.switch(),
            ..Area::default()
        };
        match dice.below(8) {
            0..5 => {
                area.radius = Some(varied(self.non_negative(&[5.0, 7.0, 3.0, 20.0, 1.0, 0.0])));
                area.angle =
                    dice.maybe(40, || varied(dice.pick(&[90.0, 180.0, 360.0, 30.0, 270.0])));
                area.around = area.around.filter(|_| area.angle.is_none());
            }
            5..7 => {
                area.size =
                    Some([(); 3].map(|()| varied(self.non_negative(&[8.0, 6.0, 14.0, 2.0, 0.0]))))
            }
            _ => area.nearest = Some(varied(dice.between(1, 4) as f64)),
        }
        if self.mood.theme == Theme::Crowds {
            // Each member of a crowd can have an area.
            area.nearest = Some(varied(dice.between(1, 3) as f64));
        }
        area
    }

    fn extend_projectile(&self, projectile: &mut Projectile, earlier: &[Name]) {
        let dice = self.dice;
        if let Some(hit) = &mut projectile.damage {
            self.extend_hit(hit);
        }
        if !self.mood.uses.shots {
            return;
        }
        projectile.effects = self.some_of(50, earlier);
        if dice.chance(20) {
            return;
        }
        let ballistic = projectile.speed != Magnitude::default() && dice.chance(40);
        projectile.motion = Some(if ballistic { Motion::Ballistic } else { Motion::Straight });
        projectile.gravity =
            ballistic.then(|| [dice.pick(&[0.0, 1.5]), self.number(&[-9.8, -40.0]), 0.0]);
        projectile.radius =
            Some(Magnitude::Constant(self.non_negative(&[1.0, 3.0, 0.4, 5.0, 0.01]).max(0.01)));
        projectile.pierce =
            dice.maybe(70, || Magnitude::Constant(dice.pick(&[1.0, 2.0, 5.0, 0.0])));
        (projectile.requires, projectile.blocks) = self.tag_rules();
        projectile.requires_any = self.any_of(&projectile.blocks);
        (projectile.team, projectile.relation) = self.team();
        projectile.include_dead = dice.switch();
    }
}
