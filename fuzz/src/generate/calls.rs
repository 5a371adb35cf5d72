//! The host's calls, put between the steps of a scenario of any family.

use serde_json::json;

use super::{
    dice::Dice,
    edits::{Editor, add_recharges, add_veil, parse},
};
use crate::scenario::{
    ACTORS, Action, Attribute, CHAMPION, Call, Deed, Drift, Duration, Effect, Filter, NO_PLACE,
    Name, Order, Scenario, Step, Table, Template,
};

/// A pass gives an order that makes work for about this many entities.
const MOST_ORDERS: usize = 24;

/// An instant effect and a persistent one, which are for actors and are never edited.
const BLESSINGS: [&str; 2] = ["brief_blessing", "long_blessing"];

pub fn with_calls<'a>(dice: &'a Dice<'a>, scenario: &'a Scenario) -> Scenario {
    let steps = scenario.steps.clone();
    let spawned = |step: &Step| match step.action {
        Action::Spawn { count, .. } => count.unwrap_or(1) as usize,
        _ => 0,
    };
    let host = Host { dice, scenario, entities: steps.iter().map(spawned).sum() };
    let mut editor = Editor::new(dice, scenario);
    let first = steps.iter().take_while(|step| spawned(step) > 0).count();
    let mut places: Vec<usize> = (0..dice.between(4, 20))
        .map(|_| first + dice.below_wide(steps.len() - first + 1))
        .collect();
    places.sort_unstable();
    let (edits, mut script) = (dice.pick(&[0, 30, 30, 60]), Vec::new());
    for (place, step) in steps.into_iter().enumerate() {
        let mut calls = if place == first { host.opening() } else { Vec::new() };
        for _ in places.iter().filter(|&&it| it == place) {
            match dice.maybe(edits, || editor.next(&script)).flatten() {
                Some((edit, deed)) => calls.extend(host.around_edit(edit, deed)),
                None => calls.push(host.call()),
            }
        }
        if matches!(step.action, Action::Tick { .. }) && dice.chance(4) {
            calls.extend(host.volley());
        }
        script.extend(calls.into_iter().map(|call| Step::from(Action::Call { call })));
        script.push(step);
    }
    let mut whole = Scenario { steps: script, ..scenario.clone() };
    for (name, duration) in BLESSINGS.into_iter().zip([None, Some(Duration::Seconds(1.0))]) {
        whole.effects.insert(name.into(), Effect { duration, ..Effect::default() });
    }
    if scenario.limits.entities.is_none() && dice.chance(12) {
        add_march(&host, &mut whole);
    }
    if scenario.limits.entities.is_none() && dice.chance(40) {
        add_recharges(dice, &mut whole);
    }
    if scenario.limits.entities.is_none() && dice.chance(15) {
        add_veil(&mut whole);
    }
    if scenario.limits.entities.is_none() && dice.chance(15) {
        add_fallen_actor(dice, &mut whole);
    }
    whole
}

/// Ends a scenario with chunk passes over more entities than one chunk holds, some with no speed.
fn add_march(host: &Host, scenario: &mut Scenario) {
    let (dice, walker, stride) = (host.dice, Name::from("walker"), Name::from("stride"));
    let attributes = Table::from([(stride.clone(), 0.75)]);
    let template = Template { attributes, position: Some(true), ..Template::default() };
    scenario.attributes.insert(stride.clone(), Attribute::default());
    scenario.templates.insert(walker.clone(), template);
    scenario.steps.push(Step::from(Action::Spawn {
        name: "march".into(),
        template: walker,
        attributes: Table::new(),
        position: Some([1.0, 0.0, 0.0]),
        count: Some(260 + dice.below(40) as u32),
    }));
    let pass = |drift, orders| Call::Pass { filter: Filter::default(), drift, orders };
    let speed = host.order(Deed::SetSpeed { gain: 1.0 }, dice.pick(&[1, 2]));
    let marches = [Some(dice.pick(&[254, 252])), None].map(|leader| {
        pass(Some(Drift { thrust: stride.clone(), scale: 1.0, leader }), host.orders(64))
    });
    let calls = [pass(None, vec![speed])].into_iter().chain(marches);
    scenario.steps.extend(calls.map(|call| Step::from(Action::Call { call })));
}

/// Ends a scenario with a run of hits in an actor's name, in which that actor's entity is destroyed.
/// No one is killed, so no new binding hides the end of the old one.
fn add_fallen_actor(dice: &Dice, scenario: &mut Scenario) {
    let actor = dice.below(ACTORS as usize);
    for (name, attributes) in [
        ("patron", json!({ "valor": 900, "patronage": 7 })),
        ("witness", json!({ "valor": 900, "testimony": 0 })),
    ] {
        scenario.templates.insert(name.into(), parse(json!({ "attributes": attributes })));
    }
    for name in ["valor", "patronage", "testimony"] {
        scenario.attributes.insert(name.into(), parse(json!({ "min": 0 })));
    }
    for (name, power) in [("patrons_hit", Some("patronage")), ("patrons_fall", None)] {
        let damage = json!({ "health": "valor", "life": false, "power": power });
        scenario.damage.insert(name.into(), parse(damage));
    }
    scenario.reactions.push(parse(json!({
        "on": "damage_applied", "where": { "definition": "patrons_fall" },
        "steps": [{ "do": "destroy", "target": "$entity" }],
    })));
    let pass = |attribute: &str, orders: Vec<_>| json!({ "do": "call", "call": { "pass": { "filter": { "attribute": attribute }, "orders": orders } } });
    let binding = ["unbind", "bind"]
        .map(|deed| json!({ "deed": { deed: { "actor": actor } }, "offset": 0, "every": 1 }));
    let hit = json!({
        "deed": { "hit": { "definition": "patrons_hit", "amount": 1 } }, "offset": 0, "every": 1,
        "queued": true, "anonymous": true, "source_actor": actor,
    });
    let hits = || pass("testimony", vec![hit.clone(); dice.between(2, 4)]);
    let steps = [
        json!({ "do": "spawn", "name": "patron", "template": "patron" }),
        json!({ "do": "spawn", "name": "witness", "template": "witness" }),
        pass("patronage", binding.into()),
        hits(),
        json!({ "do": "damage", "definition": "patrons_fall", "target": "patron", "amount": 5, "queued": true }),
        hits(),
        json!({ "do": "tick", "delta": "1ms" }),
    ];
    scenario.steps.extend(steps.map(parse::<Step>));
}

struct Host<'a> {
    dice: &'a Dice<'a>,
    scenario: &'a Scenario,
    entities: usize,
}

impl Host<'_> {
    /// Gives most entities a speed, and some an actor.
    fn opening(&self) -> Vec<Call> {
        let speed = self.order(Deed::SetSpeed { gain: 0.5 }, self.dice.pick(&[1, 1, 2]));
        let binds = (0..ACTORS - 1).map(|actor| self.order(Deed::Bind { actor }, 1));
        vec![
            Call::Pass { filter: Filter::default(), drift: None, orders: vec![speed] },
            Call::Direct { unit: 0, orders: binds.collect() },
        ]
    }

    /// Queues a run of hits. Often every second is in the name of the actor that each kill binds anew.
    fn volley(&self) -> Option<Call> {
        let deed = Deed::Hit { definition: self.key_of(&self.scenario.damage)?, amount: 30.0 };
        let hit = Order {
            queued: true,
            anonymous: false,
            ..self.order(deed, self.entities / MOST_ORDERS + 1)
        };
        let champions = Order { anonymous: true, source_actor: Some(CHAMPION), ..hit.clone() };
        let plain = Order { source_actor: None, ..hit };
        let second = if self.dice.chance(60) { champions } else { plain.clone() };
        let orders = vec![plain.clone(), second.clone(), plain, second];
        Some(Call::Pass { filter: Filter::default(), drift: None, orders })
    }

    /// Uses a definition just before it is edited, and just after.
    fn around_edit(&self, edit: Call, deed: Deed) -> Vec<Call> {
        let (unit, order) = (self.dice.below(4), self.order(deed, 1));
        let using = || {
            let queued = self.dice.chance(40);
            Call::Direct { unit, orders: vec![Order { queued, ..order.clone() }] }
        };
        let (before, after) = (self.dice.maybe(70, using), self.dice.maybe(70, using));
        before.into_iter().chain([edit]).chain(after).collect()
    }

    fn call(&self) -> Call {
        let dice = self.dice;
        match dice.below(10) {
            0..3 => Call::Direct { unit: self.unit(), orders: self.orders(1) },
            3..8 => Call::Pass {
                filter: self.filter(),
                drift: dice.maybe(45, || self.drift()).flatten(),
                orders: self.orders(self.entities / MOST_ORDERS + 1),
            },
            8 => {
                let units = dice.some(95, 5, || self.unit());
                let count = units.len() + usize::from(dice.chance(5));
                let point = |_| [self.number(), self.number(), 0.0];
                Call::SetPositions { units, positions: (0..count).map(point).collect() }
            }
            _ if dice.chance(60) => Call::UnsetSpeed { unit: self.unit() },
            _ => Call::SetWind { value: dice.pick(&[0.25, -1.0, 3.0]) },
        }
    }

    fn unit(&self) -> usize {
        if self.dice.chance(5) { NO_PLACE } else { self.dice.below(self.entities.clamp(1, 256)) }
    }

    fn number(&self) -> f64 {
        if self.dice.chance(4) { f64::INFINITY } else { self.dice.below(16) as f64 / 2.0 - 3.0 }
    }

    fn key_of<T>(&self, table: &Table<T>) -> Option<Name> {
        (!table.is_empty()).then(|| self.dice.pick(&Vec::from_iter(table.keys())).clone())
    }

    fn filter(&self) -> Filter {
        let (dice, tags) = (self.dice, &self.scenario.tags);
        let tag =
            |percent| dice.maybe(if tags.is_empty() { 0 } else { percent }, || dice.pick(tags));
        Filter {
            position: dice.chance(30),
            speed: dice.chance(30),
            attribute: self.key_of(&self.scenario.attributes).filter(|_| dice.chance(20)),
            tag: tag(10),
            without_tag: tag(25),
        }
    }

    fn drift(&self) -> Option<Drift> {
        Some(Drift {
            thrust: self.key_of(&self.scenario.attributes)?,
            scale: self.dice.pick(&[1.0, -0.5, 2.0, f64::INFINITY]),
            leader: self.dice.maybe(50, || self.unit()),
        })
    }

    /// `sparse` is the least `every` of an order that makes work.
    fn orders(&self, sparse: usize) -> Vec<Order> {
        let order = || {
            let deed = self.deed()?;
            let every = match deed {
                Deed::Follow { .. } | Deed::SetSpeed { .. } | Deed::SetBadge => 1,
                Deed::Destroy | Deed::Spawn { .. } => sparse * 4,
                _ => sparse,
            };
            Some(self.order(deed, every * self.dice.pick(&[1, 1, 2, 3])))
        };
        self.dice.some(90, 4, order).into_iter().flatten().collect()
    }

    fn order(&self, deed: Deed, every: usize) -> Order {
        let dice = self.dice;
        let source_actor = dice.maybe(30, || self.actor());
        let anonymous = dice.chance(if source_actor.is_some() { 70 } else { 10 });
        let offset = dice.pick(&[1, 1, 2, 3, 0]);
        Order { deed, offset, every, queued: dice.chance(50), anonymous, source_actor }
    }

    fn actor(&self) -> u64 {
        self.dice.below(ACTORS as usize) as u64
    }

    fn deed(&self) -> Option<Deed> {
        let (dice, scenario) = (self.dice, self.scenario);
        Some(match dice.below(18) {
            0..3 => Deed::Hit {
                definition: self.key_of(&scenario.damage)?,
                amount: dice.pick(&[1.0, 7.5, 30.0]),
            },
            3 | 4 => Deed::Apply { effect: self.key_of(&scenario.effects)? },
            5 => Deed::ApplyToActor { effect: dice.pick(&BLESSINGS).into(), actor: self.actor() },
            6 | 7 => Deed::Activate { ability: self.key_of(&scenario.abilities)? },
            8 => Deed::Launch { projectile: self.key_of(&scenario.projectiles)? },
            9 => Deed::Grant { ability: self.key_of(&scenario.abilities)? },
            10 => Deed::Spawn {
                template: self.key_of(&scenario.templates)?,
                speed: dice.maybe(60, || 1.5),
            },
            11 => Deed::Destroy,
            12 => Deed::Bind { actor: self.actor() },
            13 => Deed::Unbind { actor: self.actor() },
            14 | 15 => Deed::Follow { step: self.number() },
            16 => Deed::SetSpeed { gain: dice.pick(&[1.0, -0.25]) },
            _ => Deed::SetBadge,
        })
    }
}
