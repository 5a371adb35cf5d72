//! Ticks that end at a deadline, a nanosecond before it and a nanosecond after.

use serde_json::{Value, json};

use super::{Probe, apply, has_queue, hit, launch};
use crate::generate::draft::duration;

/// Round times, awkward ones, and powers of two, where a timeline may start a new bin.
const SPANS_NANOSECONDS: [u64; 10] = [
    250_000_000,
    1_000_000_000,
    333_333_333,
    1_000_000,
    16_666_667,
    1 << 20,
    1 << 24,
    1 << 32,
    7,
    86_400_000_000_001,
];

impl Probe<'_> {
    /// A time as a definition gives it, and its length in nanoseconds.
    fn span(&self) -> (Value, u64) {
        if self.dice.chance(30) {
            let (formula, milliseconds) = self.dice.pick(&[
                ("0.25", 250),
                ("0.1", 100),
                ("1.7", 1700),
                ("0.003", 3),
                ("3 * 0.8", 2400),
                ("0.1 + 0.6", 700),
                ("1.3 / 1.25", 1040),
            ]);
            return (format!("({formula}) * source.one").into(), milliseconds * 1_000_000);
        }
        let nanoseconds = self.dice.pick(&SPANS_NANOSECONDS);
        (duration(nanoseconds), nanoseconds)
    }

    /// A length that the last of a few periods just fits in, or just misses.
    fn periods(&self, period: u64) -> u64 {
        period * self.dice.pick(&[2, 3, 8, 9]) + self.dice.pick(&[1, 0, 2]) - 1
    }

    /// Stops around each deadline, counted from now, and makes `request` at each stop. A queued
    /// request runs in the tick that ends there.
    fn cross(&mut self, deadlines: &[u64], request: Option<&Value>) {
        let (dice, mut now) = (self.dice, 0);
        for &deadline in deadlines {
            let stops = [deadline - 1, deadline, deadline + 1];
            for stop in dice.pick(&[&stops[..], &stops[..], &stops[1..], &stops[2..], &stops[..1]])
            {
                let Some(mut left) = stop.checked_sub(now) else { continue };
                now = *stop;
                if left > 2 && dice.chance(40) {
                    self.draft.tick(left / 3);
                    left -= left / 3;
                }
                match request {
                    Some(request) if has_queue(request) && dice.chance(50) => {
                        self.draft.send(request.clone(), true);
                        self.draft.tick(left);
                    }
                    _ => {
                        self.draft.tick(left);
                        request.into_iter().for_each(|request| self.draft.direct(request.clone()));
                    }
                }
                self.draft.inspect(dice.pick(&["hero", "foe"]));
            }
        }
    }

    /// Spawns the pair, and returns the step that uses a new ability.
    fn arm(&mut self, ability: Value) -> Value {
        self.spawn_pair();
        let ability = self.define("abilities", "skill", ability);
        self.grant(&ability)
    }

    pub fn cooldown(&mut self) {
        let (time, length) = self.span();
        let (first, second) = if self.dice.chance(45) {
            let shared =
                |time| json!({ "shared_cooldown": { "group": "global", "duration": time } });
            let first = self.arm(shared(time));
            let other = self.define("abilities", "other", shared(self.dice.pick(&[0, 1]).into()));
            (first, self.grant(&other))
        } else {
            let activate = self.arm(json!({ "cooldown": time, "target_effects": ["cut"] }));
            (activate.clone(), activate)
        };
        self.request(&[first]);
        self.cross(&[length, 2 * length], Some(&second));
    }

    /// Asks for one use more than the charges allow, and then for each as it returns.
    pub fn recharge(&mut self) {
        let ((time, length), most) = (self.span(), self.dice.between(1, 3));
        let activate = self.arm(json!({ "charges": { "max": most, "recharge": time } }));
        self.request(&vec![activate.clone(); most + 1]);
        self.cross(&[length, 2 * length], Some(&activate));
    }

    /// The ability is taken away while its cooldown or its recharge runs.
    pub fn regrant(&mut self) {
        let (dice, (time, length)) = (self.dice, self.span());
        let activate = self.arm(dice.pick(&[
            json!({ "cooldown": time }),
            json!({ "charges": { "max": 2, "recharge": time } }),
        ]));
        let step = |verb| json!({ "do": verb, "source": "hero", "ability": activate["ability"] });
        self.request(&[activate.clone(), activate.clone(), step("revoke")]);
        if dice.chance(40) {
            self.draft.direct(json!({ "do": "capture", "target": "hero", "as": "unarmed" }));
            self.spawn("hero", [0.0, 0.0], Value::Null);
            self.request(&[json!({ "do": "restore", "target": "hero", "snapshot": "unarmed" })]);
        }
        let away = length / 2 * dice.below(4) as u64;
        self.draft.tick(away);
        self.request(&[step("grant")]);
        self.cross(&[(2 * length - away - 1) % length + 1], Some(&activate));
    }

    /// Stacks that decay between pulses, in ticks that hold several of each.
    pub fn decay(&mut self) {
        let (dice, (time, period)) = (self.dice, self.span());
        let (length, stacks) = (self.periods(period), dice.between(2, 4));
        let bleed = json!({
            "duration": duration(length), "period": time,
            "changes": [{ "attribute": "health", "magnitude": -1 }],
            "modifiers": [{ "attribute": "armor", "magnitude": 2 }],
            "stacking": { "limit": 4, "expiry": "one" },
        });
        self.spawn_pair();
        let again = apply(&self.define("effects", "bleed", bleed), "foe");
        self.request(&vec![again.clone(); stacks]);
        let deadlines = [dice.between(1, stacks - 1), stacks].map(|turn| turn as u64 * length);
        self.cross(&deadlines, dice.chance(30).then_some(&again));
        (0..dice.below(4)).for_each(|_| self.draft.tick(0));
        self.draft.direct(json!({ "do": "destroy", "target": "foe" }));
    }

    /// A request whose result depends on whether a lifecycle has ended.
    fn lifecycle_request(&self, activate: Value) -> Option<Value> {
        let stop = |verb| Some(json!({ "do": verb, "source": "hero" }));
        self.dice.pick(&[
            Some(activate.clone()),
            Some(activate),
            stop("cancel"),
            stop("interrupt"),
            None,
        ])
    }

    pub fn cast(&mut self) {
        let (time, length) = self.span();
        let activate = self.arm(json!({ "cast_time": time, "target_effects": ["cut"] }));
        self.request(std::slice::from_ref(&activate));
        self.cross(&[length], self.lifecycle_request(activate).as_ref());
    }

    pub fn channel(&mut self) {
        let (time, period) = self.span();
        let (cast, length) = (self.dice.pick(&[0, 0, 1, 100_000_000]), self.periods(period));
        let activate = self.arm(json!({
            "cast_time": duration(cast),
            "channel": { "duration": duration(length), "period": time, "target_effects": ["cut"] },
        }));
        self.request(std::slice::from_ref(&activate));
        self.cross(&[cast + period, cast + length], self.lifecycle_request(activate).as_ref());
    }

    /// With nine periods, the last stretch earns exactly as many pulses as one tick may run.
    pub fn pulses(&mut self) {
        let (dice, (time, period)) = (self.dice, self.span());
        let length = self.periods(period);
        let mut effect = dice.pick(&[
            json!({ "changes": [{ "attribute": "health", "magnitude": -1 }] }),
            json!({ "damage": { "definition": "blade", "amount": 2 } }),
        ]);
        effect["duration"] = duration(length);
        effect["period"] = time;
        effect["stacking"] = json!({
            "limit": 3, "refresh_duration": dice.switch(), "reset_period": dice.switch(),
        });
        self.spawn_pair();
        let again = apply(&self.define("effects", "poison", effect), "foe");
        self.request(std::slice::from_ref(&again));
        self.cross(&[period, length], dice.chance(40).then_some(&again));
        // Later probes take days, in which a refreshed instance would pulse in every tick.
        self.draft.direct(json!({ "do": "destroy", "target": "foe" }));
    }

    pub fn expiry(&mut self) {
        let (dice, (time, length)) = (self.dice, self.span());
        let ward = json!({
            "duration": time,
            "grants": ["Warded"],
            "modifiers": [{ "attribute": "armor", "magnitude": 5 }],
            "stacking": {
                "limit": 2,
                "expiry": dice.maybe(40, || "one"),
                "refresh_duration": dice.switch(),
                "extend": dice.maybe(25, || duration(self.periods(length))),
            },
        });
        self.spawn_pair();
        let again = apply(&self.define("effects", "ward", ward), "foe");
        self.request(&vec![again.clone(); dice.between(1, 2)]);
        self.cross(
            &[length, 2 * length],
            Some(&dice.pick(&[hit(3.0), apply("cut", "foe"), again])),
        );
    }

    /// The projectile hardly moves. Its target may step into it as its time runs out.
    pub fn lifetime(&mut self) {
        let (dice, (time, length)) = (self.dice, self.span());
        let mine = json!({
            "speed": 0, "radius": 0.5, "lifetime": time,
            "motion": dice.maybe(40, || "straight"),
            "damage": { "definition": "blade", "amount": 4 },
        });
        self.spawn_pair();
        let mine = self.define("projectiles", "mine", mine);
        self.draft.direct(launch(&mine));
        let step = json!({ "do": "move", "target": "foe", "position": self.position([0.0, 0.0]) });
        self.cross(&[length], dice.chance(60).then_some(&step));
        self.draft.tick(1);
    }
}
