//! Costs, distances and health that are exactly enough, and one step of `f32` to either side.

use serde_json::{Value, json};

use super::{Probe, apply, around, hit, launch};

const AMOUNTS: [f32; 6] = [5.0, 20.0, 0.1, 12.7, 1.0, 333.25];
const DISTANCES: [f32; 5] = [5.0, 10.0, 2.5, 0.3, 40.0];

impl Probe<'_> {
    /// The pool pays for the last of a few uses, or just fails to.
    pub fn cost(&mut self) {
        let dice = self.dice;
        let (amount, parts, uses) =
            (dice.pick(&AMOUNTS), dice.pick(&[1, 1, 2]), dice.pick(&[1, 1, 2, 4]));
        let (pool, least) =
            dice.pick(&[("mana", 0.0), ("mana", 0.0), ("credit", -8.0), ("health", 0.0)]);
        let is_cast = uses == 1 && dice.chance(30);
        let cost = json!({ "attribute": pool, "amount": self.magnitude(amount) });
        let ability = json!({ "costs": vec![cost; parts], "cast_time": is_cast.then_some(0.25) });
        let ability = self.define("abilities", "spell", ability);
        self.spawn_pair();
        for held in around(least + amount * (parts * uses) as f32) {
            // A cast begins with plenty, so that the check at its commit decides.
            self.spawn("hero", [0.0, 0.0], json!({ pool: if is_cast { 1000.0 } else { held } }));
            let activate = self.grant(&ability);
            self.request(&vec![activate; uses + 1]);
            if is_cast {
                self.draft.direct(json!({
                    "do": "change", "target": "hero", "attribute": pool, "op": "set", "value": held,
                }));
                self.draft.tick(250_000_000);
            }
            self.draft.inspect("hero");
        }
    }

    /// Three places about `distance` from `hero`: along an axis, or on a 3-4-5 slope.
    fn places(&self, distance: f32) -> [[f32; 2]; 3] {
        let [x, y] = self.dice.pick(&[[5.0, 0.0], [0.0, -5.0], [-5.0, 0.0], [3.0, 4.0]]);
        around(distance)
            .map(|length| [x, y].map(|part: f64| (part * f64::from(length) / 5.0) as f32))
    }

    pub fn range(&mut self) {
        let range = self.dice.pick(&DISTANCES);
        let ability = json!({ "range": self.magnitude(range), "target_effects": ["cut"] });
        let ability = self.define("abilities", "throw", ability);
        self.spawn_pair();
        let activate = self.grant(&ability);
        for place in self.places(range) {
            self.draft
                .direct(json!({ "do": "move", "target": "foe", "position": self.position(place) }));
            self.request(std::slice::from_ref(&activate));
        }
    }

    /// Bodies on the rim of a sphere, a cone or a box. Some tie for the last place of `nearest`.
    pub fn area(&mut self) {
        let (dice, reach) = (self.dice, self.dice.pick(&DISTANCES));
        let mut area = dice.pick(&[
            json!({ "radius": self.magnitude(reach), "around": "source" }),
            json!({ "radius": self.magnitude(reach), "angle": dice.pick(&[180, 360, 90]) }),
            json!({ "size": vec![self.magnitude(2.0 * reach); 3], "around": "source" }),
        ]);
        area["effects"] = json!(["cut"]);
        area["nearest"] = json!(dice.maybe(50, || dice.between(2, 6)));
        let blast = self.define("effects", "blast", json!({ "area": area }));
        self.spawn_pair();
        for place in [self.places(reach), self.places(reach)].concat() {
            self.spawn("body", place, Value::Null);
        }
        self.request(&[apply(&blast, "foe")]);
    }

    /// A projectile that arrives as a tick ends, which may also be as its lifetime does. A shot
    /// grazes some bodies on the way, and may have just enough `pierce` for them.
    pub fn reach(&mut self) {
        let dice = self.dice;
        let (radius, is_shot) = (dice.pick(&[0.5, 1.0, 0.25]), dice.chance(50));
        let arrow = json!({
            "speed": self.magnitude(8.0), "radius": self.magnitude(radius),
            "lifetime": dice.pick(&[0.5, 0.75]),
            "motion": is_shot.then_some("straight"),
            "pierce": is_shot.then(|| dice.between(1, 3)),
            "damage": { "definition": "blade", "amount": 4 },
        });
        let arrow = self.define("projectiles", "arrow", arrow);
        self.spawn("hero", [0.0, 0.0], Value::Null);
        for side in around(radius) {
            self.spawn("body", [2.0, side], Value::Null);
        }
        for distance in around(4.0 + radius) {
            self.spawn("foe", [distance, 0.0], Value::Null);
            self.draft.direct(launch(&arrow));
            self.draft.tick(500_000_000);
            self.draft.tick(250_000_000);
            self.draft.direct(json!({ "do": "destroy", "target": "foe" }));
        }
    }

    /// The last of a few blows takes exactly what is left, and one more follows it.
    pub fn last_health(&mut self) {
        let dice = self.dice;
        let (amount, blows) = (dice.pick(&AMOUNTS), dice.pick(&[1, 1, 2, 4]));
        let strike =
            json!({ "damage": { "definition": "blade", "amount": self.magnitude(amount) } });
        let drain =
            json!({ "changes": [{ "attribute": "health", "magnitude": self.magnitude(-amount) }] });
        let mut effect = dice.pick(&[strike, drain]);
        let pulses = dice.chance(30);
        if pulses {
            (effect["duration"], effect["period"]) = (json!(blows + 1), json!(1));
        }
        let effect = apply(&self.define("effects", "blow", effect), "foe");
        let blow = if pulses || dice.chance(50) { effect } else { hit(amount) };
        let shield = dice.pick(&[0.0, 0.0, amount, amount / 2.0]);
        self.spawn("hero", [0.0, 0.0], Value::Null);
        for health in around(amount * blows as f32) {
            self.spawn("foe", [1.0, 0.0], json!({ "health": health, "shield": shield }));
            self.request(&vec![blow.clone(); if pulses { 1 } else { blows + 1 }]);
            if pulses {
                self.draft.tick((blows as u64 + 1) * 1_000_000_000);
            }
            self.draft.inspect("foe");
        }
    }

    /// A roll that equals the critical chance, and a comparison in a formula between equals.
    pub fn thresholds(&mut self) {
        let (dice, chance) = (self.dice, self.dice.pick(&[0.25, 0.3, 0.05]));
        let keen =
            self.define("damage", "keen", json!({ "health": "health", "crit_chance": chance }));
        let comparison = dice.pick(&["-", "<", "<=", ">", ">=", "==", "!="]);
        let test = json!({
            "when": format!("param.roll {comparison} {chance}"),
            "damage": { "definition": keen, "amount": 2 },
        });
        let mut test = apply(&self.define("effects", "test", test), "foe");
        let mut swing = hit(2.0);
        swing["definition"] = keen.into();
        self.spawn_pair();
        for roll in around(chance) {
            (swing["crit_roll"], test["crit_roll"]) = (roll.into(), roll.into());
            test["params"] = json!({ "roll": roll });
            self.request(&[swing.clone(), test.clone()]);
        }
    }
}
