//! Short runs whose own commits make their later plans stale, each by one kind of write alone.
//!
//! Hits commit in runs only on the likeliest life, and if no one listens to them, so these keep to that.
//! They write nothing else that their plans read, since one mark would hide the lack of another.

use serde_json::{Value, json};

use super::Batches;
use super::episodes::TICK_NANOSECONDS;

const MEMBERS: usize = 4;

impl Batches<'_> {
    pub fn add_ambushes(&mut self) {
        for attribute in ["rage", "side"] {
            self.draft.define("attributes", attribute, json!({ "min": 0 }));
        }
        let attributes = json!({ "health": 900, "max_health": 900, "rage": 500, "side": 50 });
        self.draft.define("templates", "scout", json!({ "attributes": attributes }));
        self.define_hit("poke", None, 1.0);
        self.lose_parties();
        self.hit_what_hits_read();
        self.count_own_stacks();
        self.restack_before_pulses();
        // Any policy changes how all the scenario's hits are planned.
        if self.dice.chance(50) {
            self.change_sides();
        }
    }

    fn define_hit(&mut self, name: &str, power: Option<&str>, power_scale: f64) {
        let damage = json!({
            "health": "health", "life": self.declares_lives.then_some(true), "on_death": "keep",
            "power": power, "power_scale": power.map(|_| power_scale),
        });
        self.draft.define("damage", name, damage);
    }

    /// A kill with no death tag, so that only the loss of its row marks the victim.
    fn lose_parties(&mut self) {
        self.define_hit("fell", Some("rage"), 1.0);
        let steps = json!([{ "do": "destroy", "target": "$entity" }]);
        let reaction = json!({ "on": "entity_killed", "where": { "tick": self.draft.ticks + 1 }, "steps": steps });
        self.draft.append("reactions", reaction);
        self.ambush(&[hit("fell")]);
    }

    fn hit_what_hits_read(&mut self) {
        self.define_hit("shove", Some("health"), 0.01);
        self.ambush(&[hit("shove")]);
    }

    /// Only the policy reads `side`.
    fn change_sides(&mut self) {
        let policy = json!({ "id": "sides", "reason": "turned", "deny_if_same": "side" });
        self.draft.append("policies", policy);
        self.draft.define("damage", "sway", json!({ "health": "side", "life": false }));
        self.ambush(&[hit("sway"), hit("poke"), hit("poke")]);
    }

    fn count_own_stacks(&mut self) {
        let when = format!("target.stacks(tally) < {}", self.dice.between(1, 3));
        let tally = json!({ "duration": 0.25, "stacking": { "limit": 9 }, "when": when });
        self.draft.define("effects", "tally", tally);
        self.ambush(&[apply("tally")]);
    }

    /// The pulse of one instance adds a stack to another, or takes one, whose pulse is due as well.
    fn restack_before_pulses(&mut self) {
        let venom = json!({
            "duration": 0.5, "period": 0.25, "stacking": { "limit": 9 },
            "damage": { "definition": "poke", "amount": 2 },
        });
        let mut feed = json!({ "duration": 0.5, "period": 0.25 });
        match self.dice.chance(50) {
            true => feed["target_effects"] = json!(["venom"]),
            false => feed["dispels"] = json!([{ "effect": "venom", "stacks": 1 }]),
        }
        self.draft.define("effects", "venom", venom);
        self.draft.define("effects", "feed", feed);
        self.ambush(&[apply("feed"), apply("venom"), apply("venom")]);
        (0..2).for_each(|_| self.draft.tick(TICK_NANOSECONDS));
    }

    /// Queues the `requests` in turn among fresh scouts, and ticks.
    fn ambush(&mut self, requests: &[Value]) {
        let name = |number: usize| format!("scout{number}");
        for number in 0..MEMBERS {
            self.draft.direct(json!({
                "do": "spawn", "name": name(number), "template": "scout",
                "attributes": { "side": 50 + number },
            }));
        }
        for request in requests.iter().cycle().take(self.dice.between(12, 18)) {
            let (mut step, target) = (request.clone(), self.dice.below(MEMBERS));
            step["source"] = name((target + self.dice.between(1, MEMBERS - 1)) % MEMBERS).into();
            step["target"] = name(target).into();
            self.draft.send(step, true);
        }
        self.draft.tick(TICK_NANOSECONDS);
    }
}

fn hit(definition: &str) -> Value {
    json!({ "do": "damage", "definition": definition, "amount": 1 })
}

fn apply(effect: &str) -> Value {
    json!({ "do": "apply", "effect": effect })
}
