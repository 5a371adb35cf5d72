//! The steps of a body.

use serde_json::{Value, json};

use super::book::{ABILITIES, Book, CLASSES, Given, Kind, Reach, Slot, TAGS, Theme, extend};

impl Book<'_> {
    pub fn hit(&self, reach: Reach) -> Value {
        let dice = self.dice;
        let mut hit = json!({
            "definition": dice.pick(&["blade", "blade", "spell", "spell", "spell", "burn"]),
            "amount": self.number(&[8.0, 16.0, 4.0, 64.0], reach),
            "type": dice.maybe(50, || dice.pick(&["Fire", "Cold"])),
            "shield_bypass": dice.maybe(15, || self.number(&[0.25, 0.5, 1.0], reach)),
            "penetration": dice.maybe(10, || 2),
        });
        let picker = self.maybe(Theme::Shields, 35, || match dice.chance(50) {
            true => json!({ "types": ["Cold", "Fire"], "type_from": "Deals" }),
            false => json!({ "types": ["Fire", "Cold"], "type_by": self.formula(1.0, reach) }),
        });
        extend(&mut hit, json!(picker));
        hit
    }

    /// The steps that need an entity.
    pub fn entity_steps(&self, slot: Slot) -> Value {
        let (dice, reach) = (self.dice, slot.reach());
        let change = || {
            let (attribute, usual) = dice.pick(&[
                ("health", -16.0),
                ("health", 8.0),
                ("health", -64.0),
                ("mana", -4.0),
                ("mana", 8.0),
                ("power", 1.0),
                ("power", -1.0),
                ("max_health", -16.0),
                ("max_health", 24.0),
            ]);
            json!({ "attribute": attribute, "magnitude": self.number(&[usual], reach) })
        };
        json!({
            "dispels": self.some(Theme::Instances, if slot.place == 0 { 90 } else { 30 }, || self.dispel(reach)),
            "changes": dice.some(40, 2, change),
            "revives": dice.maybe(6, || true),
            dice.pick(&["add_tags", "remove_tags"]): dice.some(20, 1, || dice.pick(&TAGS)),
            "damage": dice.maybe(65, || self.hit(reach)),
            "ability_changes": self.some(Theme::Abilities, 35, || self.ability_change(reach)),
            "interrupts": self.maybe(Theme::Abilities, 20, || true),
            "destroys": self.maybe(Theme::Summons, 8, || true),
        })
    }

    /// The steps that need none, but for a projectile.
    pub fn other_steps(&self, slot: Slot) -> Value {
        let (dice, reach) = (self.dice, slot.reach());
        let given = if dice.chance(60) && !slot.suits_ground() { Given::Hit } else { slot.given };
        let later = |percent, on_ground: bool| {
            let one = || self.pick(slot.place, given, |it| it.suits_ground() || !on_ground);
            Vec::from_iter(dice.some(percent, 2, one).into_iter().flatten())
        };
        let often = if slot.suits_ground() { 55 } else { 0 }
            + if self.has(Theme::Selections) { 30 } else { 10 };
        json!({
            "move": self.maybe(Theme::Moves, 40, || self.movement(slot)),
            "spawn": self.maybe(Theme::Summons, if slot.place == 3 { 90 } else { 20 }, || self.summon(slot)),
            "area": dice.maybe(if slot.place > 2 { often } else { 0 }, || self.area(slot, reach)),
            "activates": self.maybe(Theme::Abilities, 12, || dice.pick(&ABILITIES)).filter(|name| !slot.suits_ground() || self.is_aimed(name)),
            "target_effects": later(15, slot.suits_ground()),
            "source_effects": later(if slot.given == Given::Ending { 50 } else { 12 }, false),
        })
    }

    fn dispel(&self, reach: Reach) -> Value {
        let dice = self.dice;
        let mut dispel = json!({
            "own": dice.maybe(25, || true),
            "count": dice.maybe(40, || self.number(&[1.0, 2.0], reach)),
            "stacks": dice.maybe(65, || self.number(&[1.0, 1.0, 2.0, 3.0], reach)),
            "oldest_first": dice.maybe(40, || true),
        });
        match dice.below(4) {
            0 => dispel["effect"] = self.lasting().into(),
            1 => dispel["class"] = CLASSES[0].into(),
            _ => dispel["class"] = "Class".into(),
        }
        dispel
    }

    pub fn ability_op(&self) -> Option<&'static str> {
        self.dice.maybe(70, || self.dice.pick(&["set", "multiply", "at_least", "add"]))
    }

    fn ability_change(&self, reach: Reach) -> Value {
        let dice = self.dice;
        let mut change = match dice.below(3) {
            0 => json!({ "cooldown": self.number(&[-0.25, 0.5, 0.0, 2.0, -4.0], reach) }),
            1 => {
                json!({ "charges": self.number(&[1.0, -1.0, 0.5, 9.0], reach), "cooldown": dice.maybe(30, || -0.5) })
            }
            _ => {
                json!({ "params": { dice.pick(&["level", "level", "rank"]): self.number(&[1.0, 2.0], reach) } })
            }
        };
        match dice.below(6) {
            0 => change["ability"] = "dash".into(),
            1 => change["class"] = dice.pick(&["School", "School.Frost"]).into(),
            2 => extend(&mut change, json!({ "class": "School", "like_cast": true })),
            3 => {
                change =
                    json!({ "group": "global", "cooldown": self.number(&[-0.25, 1.0, 0.0], reach) })
            }
            _ => {}
        }
        change["op"] = json!(self.ability_op());
        change
    }

    fn movement(&self, slot: Slot) -> Value {
        let (dice, reach) = (self.dice, slot.reach());
        let is_source = slot.suits_ground() || dice.chance(35);
        let other = if is_source { "target" } else { "source" };
        let (is_away, place) = (dice.chance(40), dice.pick(&[other, other, "point"]));
        json!({
            "who": is_source.then_some("source"),
            if is_away { "from" } else { "to" }: place,
            "mutual": dice.maybe(if place == "source" { 35 } else { 0 }, || true),
            "distance": (is_away || dice.chance(60)).then(|| self.number(&[1.0, 2.0, 5.0, 0.0], reach)),
            "duration": dice.maybe(50, || self.number(&[0.5, 0.25, 1.0], reach)),
            "by_host": dice.maybe(12, || true),
        })
    }

    fn summon(&self, slot: Slot) -> Value {
        let (dice, reach) = (self.dice, slot.reach());
        let template = dice.pick(&["wolf", "wolf", "wolf", "imp", "imp", "ghost"]);
        let offset = || dice.pick(&[[1, 0, 0], [-1, 0, 0], [0, 3, 0]]);
        json!({
            "template": template,
            "count": dice.maybe(50, || self.number(&[2.0, 1.0, 3.0], reach)),
            "at": dice.maybe(if template == "ghost" { 0 } else { 50 }, || dice.pick(&["source", "point"])),
            "offsets": dice.some(if template == "ghost" { 0 } else { 50 }, 2, offset),
            "lifetime": dice.maybe(70, || self.number(&[0.5, 1.0, 0.25, 3.0], reach)),
            "attributes": dice.maybe(60, || json!({ "team": "source.team", "health": self.number(&[8.0, 64.0], reach) })),
            "effects": Vec::from_iter(dice.maybe(50, || self.pick(slot.place, slot.given, |_| true)).flatten()),
            "owned": dice.maybe(20, || false),
        })
    }

    /// The keys that say whom an area, a chain or a shot is for.
    pub fn filter(&self) -> Value {
        let dice = self.dice;
        let team = dice.maybe(30, || "team");
        json!({
            "team": team,
            "relation": team.and(dice.maybe(25, || "same")),
            "blocks": dice.some(15, 1, || dice.pick(&TAGS)),
            "include_dead": dice.maybe(12, || true),
        })
    }

    /// The keys that an area and a chain share.
    pub fn search(&self, reach: Reach) -> Value {
        let dice = self.dice;
        let mut search = self.filter();
        let order = || match dice.below(4) {
            0 => "random()".to_owned(),
            1 => dice.pick(&["-area.distance", "target.health", "1 / target.team"]).to_owned(),
            _ => self.term(Reach::ANY),
        };
        let when = || {
            if dice.chance(30) {
                "area.distance >= 2".to_owned()
            } else {
                self.condition(Reach::STEADY)
            }
        };
        let shape = match dice.chance(20) {
            true => json!({ "size": [self.number(&[4.0, 6.0], reach), dice.pick(&[1, 6]), 2] }),
            false => json!({ "radius": self.number(&[3.0, 2.0, 5.0, 2.5], reach) }),
        };
        extend(&mut search, shape);
        extend(
            &mut search,
            json!({
                "include_source": dice.maybe(25, || true),
                "when": self.maybe(Theme::Selections, 30, when),
                "order": self.maybe(Theme::Selections, 40, order),
            }),
        );
        search
    }

    pub fn area(&self, slot: Slot, reach: Reach) -> Value {
        let dice = self.dice;
        let mut area = self.search(reach);
        let effect =
            || self.pick(slot.place, Given::Area, |it| it.kind != Kind::Zone || dice.chance(30));
        area["effects"] = json!(dice.some(100, 2, effect));
        area["nearest"] = json!(dice.maybe(20, || self.number(&[2.0, 3.0], reach)));
        match dice.below(10) {
            0..3 if self.has(Theme::Selections) => {
                area["jumps"] = self.number(&[2.0, 3.0, 1.0, 0.0], reach)
            }
            3..6 if self.has(Theme::Selections) => area["limit"] = self.number(&[2.0, 1.0], reach),
            6 => area["around"] = "source".into(),
            7 if area["size"].is_null() => area["angle"] = self.number(&[90.0, 180.0], reach),
            _ => {}
        }
        let has_target = slot.kind != Kind::Zone && area["jumps"].is_null();
        area["exclude_target"] =
            json!(self.maybe(Theme::Selections, if has_target { 25 } else { 0 }, || true));
        area
    }

    /// One that the effect in `slot` launches. Its speeds bring it to a body or a point just as a tick ends.
    pub fn projectile(&self, slot: Slot) -> Value {
        let (dice, reach) = (self.dice, slot.reach());
        let is_shot = dice.chance(55);
        let of_hit =
            if !is_shot && dice.chance(30) { Reach { given: Given::Area, ..reach } } else { reach };
        let effect =
            || self.pick(slot.place, slot.given, |it| it.suits_ground() || dice.chance(40));
        let mut projectile = json!({
            "speed": self.number(&[8.0, 16.0, 4.0], reach),
            "lifetime": self.number(&[1.0, 0.5, 2.0], reach),
            "radius": self.number(&[0.5, 1.0], reach),
            "damage": dice.maybe(75, || self.hit(of_hit)),
            "effects": Vec::from_iter(dice.some(75, 2, effect).into_iter().flatten()),
            "origin": self.maybe(Theme::Flights, 30, || dice.pick(&["target", "point"])),
            "offset": self.maybe(Theme::Flights, 30, || dice.pick(&[[0, 0, 4], [-2, 0, 0]])),
        });
        if !is_shot {
            let chain = self.maybe(Theme::Flights, 70, || self.search(reach));
            if let Some(mut chain) = chain {
                chain["jumps"] = self.number(&[2.0, 3.0, 1.0], reach);
                projectile["chain"] = chain;
            }
            return projectile;
        }
        let burst = self.maybe(Theme::Flights, 50, || dice.pick(&["arrival", "expiry", "never"]));
        if burst == Some("expiry") {
            projectile["effects"] = json!([self.slots[3].name()]);
        }
        let fan = || {
            json!({
                "count": self.number(&[3.0, 2.0, 4.0, 1.0], reach),
                "angle": self.number(&[30.0, 180.0, 360.0, 0.0], reach),
                "up": dice.maybe(25, || dice.pick(&[[0, 1, 0], [1, 0, 2]])),
            })
        };
        let gravity = dice.maybe(25, || [0, 0, -4]);
        extend(&mut projectile, self.filter());
        extend(
            &mut projectile,
            json!({
                "motion": if gravity.is_some() { "ballistic" } else { "straight" },
                "gravity": gravity,
                "pierce": dice.below(3),
                "burst": burst,
                "fan": self.maybe(Theme::Flights, 45, fan),
            }),
        );
        projectile
    }
}
