//! Each setting in docs/hosts/unreal.md gives the number that Unreal's rules give.

use std::time::Duration;

use maniple::scenario::{Format, parse_definitions};
use maniple::*;

use crate::support::{Named, world_of};

const PAGE: &str = include_str!("../../docs/hosts/unreal.md");

const UNITS: &str = r#"
    tags = ["Burning", "Calm", "Undead", "Warded"]
    attributes = { health = {}, power = {}, speed = { modifiable = true }, morale = { modifiable = true, max = 120 } }
    templates.unit = { attributes = { health = 100, power = 10, speed = 100, morale = 100 }, position = true }
"#;

/// A target, and two sources of which the first is the usual one.
struct Trial {
    world: World,
    target: Entity,
    sources: [Entity; 2],
}

impl Trial {
    fn of(rules: &str) -> Self {
        let mut world = world_of(rules);
        let [target, sources @ ..] = [0.0, 5.0, 9.0].map(|x| {
            world.apply(Spawn::new(world.id("unit")).with_position([x, 0.0, 0.0])).unwrap()
        });
        Self { world, target, sources }
    }

    fn with(more: &str) -> Self {
        Self::of(&format!("{UNITS}\n{more}"))
    }

    fn try_give(&mut self, effect: &str, source: usize) -> Result<EffectOutcome, &'static str> {
        let request = self.world.effect(effect, self.target).with_source(self.sources[source]);
        self.world.apply(request).map_err(|error| error.fault().name())
    }

    fn give(&mut self, effect: &str) -> &mut Self {
        self.try_give(effect, 0).unwrap();
        self
    }

    fn wait(&mut self, seconds: f64) -> &mut Self {
        self.world.tick(Duration::from_secs_f64(seconds)).unwrap();
        self
    }

    fn tag(&mut self, entity: Entity, tag: &str, count: i64) -> &mut Self {
        self.world.apply(ChangeTag::new(entity, self.world.id(tag), count)).unwrap();
        self
    }

    fn tag_target(&mut self, tag: &str, count: i64) -> &mut Self {
        self.tag(self.target, tag, count)
    }

    fn empower_source(&mut self, power: f32) -> &mut Self {
        self.world.apply(self.world.setting(self.sources[0], "power", power)).unwrap();
        self
    }

    fn value(&self, attribute: &str) -> f32 {
        self.world.value(self.target, attribute)
    }

    fn stacks(&self) -> u32 {
        self.world.entity(self.target).unwrap().effects().map(|instance| instance.stacks).sum()
    }
}

/// The page's TOML block at `place`.
fn block(place: usize) -> &'static str {
    PAGE.split("```toml").nth(place + 1).unwrap().split("```").next().unwrap()
}

/// The speed under one effect for each of `modifiers`, applied in that order.
fn speed_under(modifiers: &[&str]) -> f32 {
    let effect = |(place, keys)| {
        format!(
            "effects.e{place} = {{ duration = 9, modifiers = [{{ attribute = 'speed', {keys} }}] }}\n"
        )
    };
    let mut trial = Trial::with(&String::from_iter(modifiers.iter().enumerate().map(effect)));
    (0..modifiers.len()).for_each(|place| _ = trial.give(&format!("e{place}")));
    trial.value("speed")
}

/// `buff` lasts 3 seconds, adds half of the speed, and has `keys`.
fn lasting(keys: &str) -> Trial {
    Trial::with(&format!(
        "[effects.buff]\nduration = 3\nmodifiers = [{{ attribute = 'speed', op = 'percent', magnitude = 0.5 }}]\n{keys}"
    ))
}

#[test]
fn percent_adds_multipliers_together_where_multiply_compounds_them() {
    let mut page = Trial::of(&format!("templates.unit.attributes.speed = 100\n{}", block(0)));
    assert_eq!(page.give("haste").give("haste").value("speed"), 200.0);
    assert_eq!(speed_under(&["op = 'multiply', magnitude = 1.5"; 2]), 225.0);
    assert_eq!(speed_under(&["op = 'percent', magnitude = -0.5"; 2]), 0.0);
    assert_eq!(
        lasting("stacking.limit = 3").give("buff").give("buff").give("buff").value("speed"),
        250.0
    );
}

#[test]
fn an_addition_comes_before_a_multiplier_that_was_applied_first() {
    assert_eq!(
        speed_under(&["op = 'percent', magnitude = 0.5", "op = 'add', magnitude = 20"]),
        180.0
    );
}

#[test]
fn one_divisor_is_a_multiplier_and_several_are_summed_in_an_attribute() {
    assert_eq!(speed_under(&["op = 'multiply', magnitude = '1 / 2'"]), 50.0);
    let mut page = Trial::of(block(1));
    assert_eq!(page.give("mud").value("speed"), 50.0);
    assert_eq!(page.give("web").value("speed"), 25.0);
}

#[test]
fn the_last_override_wins() {
    let overrides =
        ["op = 'override', magnitude = 70", "op = 'override', magnitude = 30", "magnitude = 5"];
    assert_eq!(speed_under(&overrides), 30.0);
}

#[test]
fn of_a_group_of_slows_only_the_strongest_counts_and_a_haste_still_does() {
    let slows =
        ["-0.25", "-0.5"].map(|by| format!("op = 'percent', group = 'slow', magnitude = {by}"));
    assert_eq!(speed_under(&[&slows[0], &slows[1]]), 50.0);
    assert_eq!(speed_under(&[&slows[0], &slows[1], "op = 'percent', magnitude = 0.25"]), 75.0);
}

#[test]
fn bounds_hold_for_the_value_the_base_and_what_a_formula_reads() {
    let mut trial = Trial::with(
        "effects.cheer = { duration = 9, modifiers = [{ attribute = 'morale', magnitude = 50 }] }
         effects.read.changes = [{ attribute = 'health', op = 'set', magnitude = 'target.morale' }]
         effects.train.changes = [{ attribute = 'morale', magnitude = 50 }]",
    );
    assert_eq!(trial.give("cheer").give("read").value("health"), 120.0);
    trial.give("train");
    assert_eq!(
        trial.world.entity(trial.target).unwrap().base(trial.world.id("morale")),
        Some(120.0)
    );
}

#[test]
fn pulse_on_apply_adds_the_first_pulse() {
    let burn = "effects.burn = { duration = 9, period = 1, changes = [{ attribute = 'health', magnitude = -10 }]";
    let health =
        |keys| Trial::with(&format!("{burn}{keys} }}")).give("burn").wait(2.5).value("health");
    assert_eq!([", pulse_on_apply = true", ""].map(health), [70.0, 80.0]);
}

#[test]
fn reset_period_puts_the_next_pulse_off() {
    for (keys, healths) in [(", reset_period = true", [100.0, 80.0]), ("", [80.0, 80.0])] {
        let mut trial = Trial::with(&format!(
            "effects.burn = {{ duration = 9, period = 1, changes = [{{ attribute = 'health', magnitude = -10 }}], \
             stacking = {{ limit = 2{keys} }} }}"
        ));
        trial.give("burn").wait(0.5).give("burn");
        assert_eq!([0.5; 2].map(|seconds| trial.wait(seconds).value("health")), healths);
    }
}

#[test]
fn an_instant_effect_gives_the_pulse_that_a_joining_application_lacks() {
    let rules = format!("templates.unit.attributes.health = 100\n{}", block(2));
    let mut page = Trial::of(&rules);
    assert_eq!(page.give("ignite").value("health"), 90.0);
    assert_eq!(page.wait(0.5).give("ignite").value("health"), 70.0);
    assert_eq!([0.5; 2].map(|seconds| page.wait(seconds).value("health")), [70.0, 50.0]);

    let mut plain = Trial::of(&format!("{rules}pulse_on_apply = true"));
    assert_eq!(plain.give("burn").give("burn").value("health"), 90.0);
}

#[test]
fn a_stack_renews_the_duration_unless_that_is_turned_off() {
    for (keys, stacks) in [("", [2, 0]), ("stacking.refresh_duration = false", [0, 0])] {
        let mut trial = lasting(&format!("stacking.limit = 2\n{keys}"));
        trial.give("buff").wait(1.0).give("buff");
        assert_eq!([2.0, 1.0].map(|seconds| trial.wait(seconds).stacks()), stacks);
    }
}

#[test]
fn the_limit_of_stacks_is_the_targets_or_each_sources() {
    let cases = [("limit = 2", 2), ("limit = 2, by = 'source'", 4), ("limit = 65535", 6), ("", 1)];
    for (keys, stacks) in cases {
        let mut trial = lasting(&format!("stacking = {{ {keys} }}"));
        (0..6).for_each(|turn| _ = trial.try_give("buff", turn % 2).unwrap());
        assert_eq!(trial.stacks(), stacks, "{keys}");
    }
}

#[test]
fn stacks_expire_together_or_one_at_a_time() {
    for (expiry, stacks) in [("all", [2, 0, 0, 0]), ("one", [2, 1, 1, 0])] {
        let mut trial = lasting(&format!("stacking = {{ limit = 2, expiry = '{expiry}' }}"));
        trial.give("buff").give("buff");
        assert_eq!([2.5, 0.5, 2.5, 0.5].map(|seconds| trial.wait(seconds).stacks()), stacks);
    }
}

#[test]
fn an_overflow_is_denied_or_clears_the_stack() {
    let mut denied = lasting("stacking.at_limit = 'reject'");
    assert_eq!(denied.give("buff").wait(1.0).try_give("buff", 0).err(), Some("stack_limit"));
    assert_eq!(denied.wait(2.0).stacks(), 0);
    assert_eq!(lasting("stacking.at_limit = 'remove'").give("buff").give("buff").stacks(), 0);

    let both = "effects.pop = {}\neffects.buff = { duration = 3, stacking = { at_limit = 'reject', overflow = ['pop'] } }";
    assert!(parse_definitions(both, Format::Toml).unwrap_err().to_string().contains("overflow"));
}

#[test]
fn cancels_matches_a_granted_tag_only_if_it_is_also_a_class() {
    let mut trial = Trial::with(
        "effects.granting = { duration = 9, grants = ['Burning'] }
         effects.both = { duration = 9, grants = ['Burning'], classes = ['Burning'] }
         effects.douse.cancels = ['Burning']",
    );
    assert_eq!(trial.give("both").give("douse").stacks(), 0);
    assert_eq!(trial.give("granting").give("douse").stacks(), 1);
}

#[test]
fn application_requirements_are_tested_once() {
    let mut trial = lasting("requires = ['Calm']\nblocks = ['Burning']");
    assert_eq!(trial.try_give("buff", 0).err(), Some("missing_tag"));
    trial.tag_target("Calm", 1).give("buff").tag_target("Burning", 1);
    assert_eq!(trial.try_give("buff", 0).err(), Some("blocked_tag"));
    assert_eq!(trial.tag_target("Calm", -1).value("speed"), 150.0);
}

#[test]
fn ongoing_requirements_turn_an_effect_off_and_on() {
    for (keys, speeds) in [
        ("suspended_by = ['Calm']", [150.0, 100.0, 150.0]),
        ("active_when = 'target.has(Calm)'", [100.0, 150.0, 100.0]),
    ] {
        let mut trial = lasting(keys);
        let first = trial.give("buff").value("speed");
        let [second, third] = [1, -1].map(|count| trial.tag_target("Calm", count).value("speed"));
        assert_eq!([first, second, third], speeds);
    }
}

#[test]
fn immune_to_reads_the_effects_classes_and_a_when_reads_the_sources_tags() {
    let mut trial = Trial::with(
        "effects.ward = { duration = 9, immune_to = ['Undead'], grants = ['Warded'] }
         effects.rot.classes = ['Undead']
         effects.claw.changes = [{ attribute = 'health', magnitude = -10 }]
         [effects.wary_claw]
         when = '1 - source.has(Undead) * target.has(Warded)'
         changes = [{ attribute = 'health', magnitude = -10 }]",
    );
    trial.tag(trial.sources[0], "Undead", 1);
    assert_eq!(trial.give("wary_claw").value("health"), 90.0);
    assert_eq!(trial.give("ward").try_give("rot", 1).err(), Some("immune"));
    assert_eq!(trial.give("claw").value("health"), 80.0);
    assert_eq!(trial.give("wary_claw").value("health"), 80.0);
    trial.try_give("wary_claw", 1).unwrap();
    assert_eq!(trial.value("health"), 70.0);
}

#[test]
fn only_what_is_live_follows_the_source() {
    for (live, values) in [(true, [130.0, 70.0]), (false, [110.0, 90.0])] {
        let mut trial = Trial::with(&format!(
            "effects.buff = {{ duration = 9, modifiers = [{{ attribute = 'speed', magnitude = 'source.power', live = {live} }}] }}
             effects.burn = {{ duration = 9, period = 1, live = {live}, changes = [{{ attribute = 'health', magnitude = '-source.power' }}] }}"
        ));
        trial.give("buff").give("burn").empower_source(30.0).wait(1.0);
        assert_eq!(["speed", "health"].map(|attribute| trial.value(attribute)), values);
    }
}

#[test]
fn a_parameter_keeps_the_sources_value_from_the_launch() {
    for (power, health) in [("param.power", 90.0), ("source.power", 70.0)] {
        let mut trial = Trial::with(&format!(
            "effects.throw = {{ params = {{ power = 'source.power' }}, projectile = 'dart' }}
             projectiles.dart = {{ speed = 10, lifetime = 9, effects = ['sting'] }}
             effects.sting.changes = [{{ attribute = 'health', magnitude = '-{power}' }}]"
        ));
        assert_eq!(
            trial.give("throw").empower_source(30.0).wait(1.0).wait(1.0).value("health"),
            health
        );
    }
}

#[test]
fn a_missing_parameter_refuses_the_effect() {
    let mut trial = Trial::with(
        "effects.heal.changes = [{ attribute = 'health', magnitude = 'param.amount' }]",
    );
    assert_eq!(trial.try_give("heal", 0).err(), Some("missing_param"));
}

#[test]
fn a_group_shares_a_cooldown_and_a_channel_pays_before_its_wait() {
    let Trial { mut world, target: unit, .. } = Trial::with(
        "effects.heal.changes = [{ attribute = 'health', magnitude = 10 }]
         abilities.left.shared_cooldown = { group = 'hands', duration = 5 }
         abilities.right.shared_cooldown = { group = 'hands', duration = 5 }
         abilities.cast = { costs = [{ attribute = 'power', amount = 4 }], cast_time = 2, self_effects = ['heal'] }
         abilities.wait = { costs = [{ attribute = 'power', amount = 4 }], channel = { duration = 2, period = 2, self_effects = ['heal'] } }",
    );
    for ability in ["left", "right", "cast", "wait"] {
        world.apply(Grant::new(unit, world.id(ability))).unwrap();
    }
    world.apply(world.activation(unit, "left")).unwrap();
    assert_eq!(
        world.apply(world.activation(unit, "right")).unwrap_err().fault(),
        Fault::OnCooldown
    );

    let values = |world: &World| ["power", "health"].map(|attribute| world.value(unit, attribute));
    world.apply(world.activation(unit, "cast")).unwrap();
    world.apply(Cancel::new(unit)).unwrap();
    assert_eq!(values(&world), [10.0, 100.0]);
    world.apply(world.activation(unit, "wait")).unwrap();
    assert_eq!(values(&world), [6.0, 100.0]);
    world.tick(Duration::from_secs(2)).unwrap();
    assert_eq!(values(&world), [6.0, 110.0]);
}
