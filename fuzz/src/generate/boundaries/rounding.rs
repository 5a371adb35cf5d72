//! Crumbs on each side of the tolerance, and values on each side of 2²⁰.

use serde_json::{Value, json};

use super::{Probe, apply, around, hit};

const LARGE: f32 = 1_048_576.0;

impl Probe<'_> {
    /// The steps that take `amount` from the health of `hero` by a route of the dice's choosing.
    fn loss(&mut self, amount: f32, times: usize) -> Vec<Value> {
        let (dice, magnitude) = (self.dice, self.magnitude(amount));
        let mut effect = match dice.below(6) {
            0 | 1 => {
                let mut hit = hit(amount);
                (hit["source"], hit["target"]) = ("foe".into(), "hero".into());
                return vec![hit; times];
            }
            2 => {
                let cost = json!({ "costs": [{ "attribute": "health", "amount": magnitude }] });
                let ability = self.define("abilities", "rite", cost);
                let grant = json!({ "do": "grant", "source": "hero", "ability": ability });
                let activate = json!({ "do": "activate", "source": "hero", "ability": ability });
                return [vec![grant], vec![activate; times]].concat();
            }
            3 => json!({ "changes": [{ "attribute": "health", "magnitude": -amount }] }),
            _ => json!({ "damage": { "definition": "blade", "amount": magnitude } }),
        };
        let pulses = dice.chance(50);
        if pulses {
            (effect["duration"], effect["period"]) = (json!(times), json!(1));
        }
        let mut step = apply(&self.define("effects", "loss", effect), "hero");
        step["source"] = "foe".into();
        vec![step; if pulses { 1 } else { times }]
    }

    fn suffer(&mut self, pools: Value, steps: &[Value]) {
        self.spawn("hero", [0.0, 0.0], pools);
        self.draft.inspect("hero");
        self.request(steps);
        (0..2).for_each(|_| self.draft.tick(8_000_000_000));
        self.draft.inspect("hero");
    }

    /// What is left, or what a cost lacks, is the tolerance or next to it.
    pub fn crumbs(&mut self) {
        let dice = self.dice;
        let amount: f32 = dice.pick(&[20.0, 0.2, 1250.0, 2500.0, 5000.0, 262_144.0, 1e6, 3.3e8]);
        let tolerance = (amount / 10_000.0).min((amount / LARGE).max(0.25));
        let steps = self.loss(amount, 1);
        self.spawn_pair();
        for health in around(amount + tolerance * dice.pick(&[1.0, 1.0, -1.0])) {
            self.suffer(json!({ "health": health }), &steps);
        }
    }

    /// Many small losses from a pool that is large, or that stops being so.
    pub fn large_value(&mut self) {
        let dice = self.dice;
        let large = || dice.pick(&[LARGE, LARGE + 3.0, LARGE + 90.0, 16_777_216.0, 1e9, 1e15]);
        let (health, shield) = (large(), dice.maybe(30, large));
        let amount = dice.pick(&[25.0, 0.01, 40.0, 0.3, 7.0, health / 3.0, health / 4.0]);
        let steps = self.loss(amount, dice.between(3, 16));
        self.spawn_pair();
        self.suffer(json!({ "health": health, "shield": shield }), &steps);
        // Each of these shows or drops a remainder.
        let change = |op, value: f32| json!({ "do": "change", "target": "hero", "attribute": "health", "op": op, "value": value });
        let ending = dice.pick(&[
            change("add", -health),
            change("multiply", 1.1),
            change("multiply", 1e-4),
            change("set", health),
            json!({ "do": "restore_attributes", "target": "hero", "values": { "health": health } }),
        ]);
        self.request(&[ending, change("add", 31.0), change("add", 31.0)]);
        self.draft.inspect("hero");
    }
}
