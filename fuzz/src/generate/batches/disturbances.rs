//! Reactions that change the world in the middle of a run.

use serde_json::{Value, json};

use super::Batches;
use super::definitions::RESISTANCE;
use super::formulas::STATS;
use super::requests::{Run, Work};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Stat,
    Pool,
    /// A kill, and then a revival.
    Death,
    DeathTag,
    CountedTag,
    BlockedTag,
    RequiredTag,
    Destroy,
    /// A successor takes the slot of the one that is destroyed.
    Replace,
    Recruit,
    Seed,
    Move,
    SideEffect,
    /// A direct call that rolls a die and changes nothing else.
    Roll,
    Cleanse,
    /// One more request like those of the run, made at once or queued.
    Request,
    RestoreAttributes,
    Restore,
    Revoke,
    /// The same grant with other parameters.
    Regrant,
    Interrupt,
}

const LOSSES: [Kind; 2] = [Kind::Destroy, Kind::Replace];

/// Steps that change one thing, and those that change it back if it would refuse the rest of a run.
struct Disturbance {
    steps: Vec<Value>,
    repair: Option<Value>,
}

impl Batches<'_> {
    /// Adds reactions for a run that is about to be sent.
    pub fn disturb(&mut self, run: &Run) {
        if run.work == Work::LastingEffects && self.dice.chance(50) {
            (0..3).for_each(|_| self.draft.append("reactions", self.removal()));
        }
        let kind = self.kind_for(run);
        // One kind, made often, reaches most of what the run reads. Losses would end the run.
        let repeats = self.dice.chance(60) && !LOSSES.contains(&kind);
        for _ in 0..if repeats { self.dice.between(4, 10) } else { self.dice.between(1, 3) } {
            let kind = if repeats { kind } else { self.kind_for(run) };
            let Disturbance { steps, repair } = self.disturbance(kind, run);
            let mut cue = self.cue(run);
            cue["steps"] = steps.into();
            self.draft.append("reactions", cue.clone());
            if let Some(repair) = repair {
                match cue["where"]["id"].as_u64() {
                    Some(id) => cue["where"]["id"] = (id + self.dice.between(1, 5) as u64).into(),
                    None => cue = self.cue(run),
                }
                cue["steps"] = json!([repair]);
                self.draft.append("reactions", cue);
            }
        }
    }

    /// One instance's pulse removes the next few, whose own pulses are due.
    fn removal(&self) -> Value {
        let handle = self.instance_count + 1 + self.dice.below_wide(self.cast.targets.len());
        let steps = [1, 2, 3].map(|later| json!({ "do": "remove", "handle": handle + later }));
        json!({ "on": "effect_pulsed", "where": { "handle": handle }, "steps": steps })
    }

    /// A reaction that has no steps yet, to an event with more of the run still to come.
    fn cue(&self, run: &Run) -> Value {
        let dice = self.dice;
        let waits = matches!(run.work, Work::LastingEffects | Work::Rituals | Work::Shots);
        if let Some(queue) = run.work.queue().filter(|_| dice.chance(if waits { 30 } else { 65 })) {
            let id =
                self.request_counts.get(queue).unwrap_or(&0) + 1 + dice.below_wide(run.length - 1);
            return json!({ "on": "request_completed", "where": { "queue": queue, "id": id } });
        }
        let (events, phase): (&[&str], _) = match run.work {
            Work::Hits => (&[], Some("damage")),
            Work::InstantEffects => (&["effect_executed"], Some("instant_effects")),
            Work::LastingEffects => {
                (&["effect_pulsed", "effect_pulsed"], Some("persistent_effects"))
            }
            Work::Activations | Work::Rituals => (&["ability_committed"], None),
            Work::Areas => (&["effect_executed"], None),
            Work::Launches | Work::Shots => (&["projectile_finished"], Some("projectile_impacts")),
        };
        let on = dice.pick(&[events, events, &["damage_applied", "attribute_changed"]].concat());
        let side = if on == "ability_committed" { &self.cast.sources } else { &self.cast.targets };
        let entity = self.one_of(side);
        let times = if side.len() > 5 { 1 } else { dice.pick(&[1, 2, 5, 12]) };
        let tick = match run.work {
            Work::Areas if !run.is_queued => self.draft.ticks,
            Work::LastingEffects | Work::Rituals => self.draft.ticks + dice.pick(&[1, 2]),
            _ => self.draft.ticks + 1,
        };
        let filter = json!({ "entity": entity, "tick": tick, "phase": phase });
        json!({ "on": on, "where": filter, "times": times })
    }

    fn kind_for(&self, run: &Run) -> Kind {
        use Kind::*;
        if matches!(run.work, Work::Activations | Work::Rituals) && self.dice.chance(30) {
            return self.dice.pick(&[Regrant, Regrant, Regrant, Revoke, Interrupt, Move, Move]);
        }
        if run.work == Work::Launches && self.dice.chance(30) {
            return Request;
        }
        self.dice.pick(&[
            Stat,
            Stat,
            Stat,
            Stat,
            Pool,
            Death,
            DeathTag,
            CountedTag,
            CountedTag,
            BlockedTag,
            BlockedTag,
            RequiredTag,
            Destroy,
            Replace,
            Recruit,
            Seed,
            Move,
            SideEffect,
            SideEffect,
            Roll,
            Cleanse,
            Request,
            Request,
            RestoreAttributes,
            Restore,
        ])
    }

    fn disturbance(&self, kind: Kind, run: &Run) -> Disturbance {
        let (dice, tags, who) = (self.dice, &self.tags, self.member());
        let once = |step| Disturbance { steps: vec![step], repair: None };
        let for_a_while = |step, repair| Disturbance { steps: vec![step], repair: Some(repair) };
        let in_order = |steps| Disturbance { steps, repair: None };
        let change = |attribute, op, value: f64| json!({ "do": "change", "target": who, "attribute": attribute, "op": op, "value": value });
        let tag =
            |tag: &str, count| json!({ "do": "tag", "target": who, "tag": tag, "count": count });
        let apply =
            |effect| json!({ "do": "apply", "effect": effect, "source": who, "target": who });
        let move_to = |place| json!({ "do": "move", "target": who, "position": place });
        let destroy = json!({ "do": "destroy", "target": who });
        let (source, ability) = (self.one_of(&self.cast.sources), dice.pick(&run.definitions));
        let revoke = json!({ "do": "revoke", "source": source, "ability": ability });
        let params = json!({ "level": dice.between(10, 20) });
        let grant =
            json!({ "do": "grant", "source": source, "ability": ability, "params": params });
        match kind {
            Kind::Stat => once(change(dice.pick(&STATS), "add", dice.pick(&[0.5, 7.0, -1.25]))),
            Kind::Pool => {
                let pool = dice.pick(&["health", "mana", "shield", "team"]);
                for_a_while(change(pool, "set", 0.0), change(pool, "set", 900.0))
            }
            Kind::Death => for_a_while(change("health", "set", 0.0), apply("raise")),
            Kind::DeathTag => for_a_while(tag("State.Dead", 1), tag("State.Dead", -9)),
            Kind::CountedTag => {
                let name = dice.pick(&[&tags.counted[0], &tags.counted[1], RESISTANCE]);
                for_a_while(tag(name, 1), tag(name, -2))
            }
            Kind::BlockedTag => for_a_while(tag(&tags.blocked, 1), tag(&tags.blocked, -99)),
            Kind::RequiredTag => for_a_while(tag(&tags.required, -1), tag(&tags.required, 1)),
            Kind::Destroy => once(destroy),
            Kind::Replace => in_order(vec![destroy, self.spawn(&who)]),
            Kind::Recruit => in_order(vec![self.spawn("recruit"); dice.pick(&[1, 9])]),
            Kind::Seed => once(json!({ "do": "seed", "value": dice.between(1, 200) })),
            Kind::Move => for_a_while(move_to(json!([0, 90, 0])), move_to(self.place())),
            Kind::SideEffect => once(apply(self.side_effect())),
            Kind::Roll => once(apply("gamble")),
            Kind::Cleanse => once(apply("cleanse")),
            Kind::Request => {
                let mut step = self.request(run, &source, &self.member());
                step["queued"] = (run.work.queue().is_some() && dice.chance(50)).into();
                // An area in answer to each victim would multiply the work.
                if run.work == Work::Areas { once(apply("thorns")) } else { once(step) }
            }
            Kind::RestoreAttributes => once(
                json!({ "do": "restore_attributes", "target": who, "values": { dice.pick(&STATS): 6.5 } }),
            ),
            Kind::Restore => for_a_while(
                json!({ "do": "capture", "target": who, "as": who }),
                json!({ "do": "restore", "target": who, "snapshot": who }),
            ),
            Kind::Revoke => for_a_while(revoke, grant),
            Kind::Regrant => in_order(vec![revoke, grant]),
            Kind::Interrupt => once(json!({ "do": "interrupt", "source": source })),
        }
    }
}
