//! Formulas, tables, types and cycles that are refused as they load.

use maniple::scenario::{Format, parse_definitions};
use maniple::*;

use crate::support::*;

const KNOWN: &str = r#"tags = ["Fire", "Resist.Fire"]
attributes = { health = {}, might = { modifiable = true }, speed = { modifiable = true } }
tables.falloff.values = [1]
damage.plain.health = "health"
"#;

/// The error for `KNOWN` and `more`, which begins on line 5, without the file's name.
fn refusal(more: &str) -> String {
    let Err(error) = parse_definitions(&format!("{KNOWN}{more}"), Format::Toml) else {
        return format!("loaded {more}");
    };
    error.to_string()[error.file().len() + 1..].to_owned()
}

/// Each row is a line of TOML, ` => `, and the error that it gives.
#[track_caller]
fn assert_refusals(rows: &str) {
    let rows = rows.trim().lines().map(|row| row.trim().split_once(" => ").unwrap());
    let wrong = rows.map(|(toml, expected)| (refusal(&toml.replace("; ", "\n")), expected));
    let wrong: Vec<_> = wrong.filter(|(error, expected)| !error.starts_with(expected)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn condition(formula: &str) -> String {
    format!("[effects.a]\nwhen = \"{formula}\"")
}

#[test]
fn a_bad_formula_is_named_with_its_line_and_key() {
    for (formula, expected) in [
        ("", "the formula needs a number, dice or a name at its end"),
        ("1 +", "the formula needs a number, dice or a name at its end"),
        ("(1 + 2", "the formula needs `)` at its end"),
        ("1,5", "the formula needs an operator at `,5`"),
        ("2 ^ 3", "the formula needs an operator at `^ 3`"),
        ("2 × 3", "the formula needs an operator at `× 3`"),
        ("1 < 2 < 3", "the formula needs an operator at `< 3`"),
        ("2x", "the formula needs a number, dice or a name at `2x`"),
        ("target.'health", "the formula needs a name at `'health`"),
        ("might", "`might` cannot stand alone in a formula: write `source.might`"),
        ("target.helth", "unknown attribute `helth`; did you mean `health`?"),
        ("taget.health", "unknown owner of a value `taget`; did you mean `target`?"),
        ("target.has(Fir)", "unknown tag `Fir`; did you mean `Fire`?"),
        ("event.overkil", "unknown value of an event `overkil`; did you mean `overkill`?"),
        ("flor(1)", "unknown function or table `flor`; did you mean `floor`?"),
        ("fallof(1)", "unknown function or table `fallof`; did you mean `falloff`?"),
        ("min(1)", "`min` takes 2 values, not 1"),
        ("falloff(1, 2)", "`falloff` takes 1 value, not 2"),
        ("hit.damage", "only a damage stage can read `hit.`"),
        ("1025d6", "there are up to 1,024 dice"),
        ("1d0", "there are up to 1,024 dice, of 1 to"),
        ("1e39", "must be a finite number"),
    ] {
        let error = refusal(&condition(formula));
        assert!(error.starts_with(&format!("6: effects.a.when: {expected}")), "{formula}: {error}");
    }
}

#[test]
fn a_formula_may_be_as_long_and_as_deep_as_its_limits() {
    let long = |bytes: usize| format!("{:1$}", "1+".repeat(511) + "1", bytes);
    let deep = |levels| format!("{}1{}", "(".repeat(levels), ")".repeat(levels));
    for formula in [long(1024), deep(32)] {
        let mut world = world_of(&format!("{KNOWN}templates.unit = {{}}\n{}", condition(&formula)));
        let unit = world.spawn(world.id("unit")).unwrap();
        world.apply(world.effect("a", unit)).unwrap();
    }
    for (formula, expected) in [
        (long(1025), "bytes in a formula: the limit is 1024"),
        (deep(33), "levels in a formula: the limit is 32"),
        ("-".repeat(1000) + "1", "levels in a formula: the limit is 32"),
    ] {
        assert_eq!(
            refusal(&condition(&formula)),
            format!("6: effects.a.when: too many {expected}")
        );
    }
}

#[test]
fn a_formula_that_a_save_could_not_hold_is_refused() {
    let padded = |bytes: usize| Magnitude::from(&*format!("{:1$}", "3 - 1", bytes));
    // A save writes `0.0 + 2.0 * (…)` around the first two, and brackets around the others.
    for (seconds, fits) in [
        (padded(1010).with_scale(2.0), true),
        (padded(1011).with_scale(2.0), false),
        (padded(1022), true),
        (padded(1023), false),
    ] {
        let file = format!("{KNOWN}templates.unit = {{}}");
        let mut world = world_of(&file);
        let defined = world.define("a", EffectDefinition::new().with_duration(seconds));
        assert_eq!(defined.is_ok(), fits);
        let Ok(effect) = defined else { continue };
        let unit = world.spawn(world.id("unit")).unwrap();
        world.apply(ApplyEffect::new(effect, unit)).unwrap();
        assert!(world.unload(effect));
        world_of(&file).load(&world.save().unwrap()).unwrap();
    }
    let condition = EffectDefinition::new().with_when(padded(1011).with_scale(2.0));
    world_of(KNOWN).define("a", condition).unwrap_err();
}

#[test]
fn impossible_tables_are_refused() {
    assert_refusals(
        "tables.t = {} => 5: tables.t: a table needs exactly one of
        tables.t.values = [] => 5: tables.t: a table needs exactly one of
        tables.t = { values = [1], rows = [[1]] } => 5: tables.t: a table needs exactly one of
        tables.t.values = [1, nan] => 5: tables.t.values.1: must be a finite number
        tables.t.rows = [[1, 2], [3]] => 5: tables.t.rows.1: all rows must be equally long
        tables.t.rows = [[]] => 5: tables.t.rows.0: all rows must be equally long, and not empty
        tables.t.points = [[0, 1], [0, 2]] => 5: tables.t.points.1: each point's x must be above
        tables.t.points = [[-3e38, 1], [3e38, 2]] => 5: tables.t.points.1: it is too far
        tables.t.points = [[0, 1, 2]] => 5: tables.t.points.0: expected a list of 2 values
        tables.Min.values = [1] => 5: tables.Min: a table's name is
        tables.d6.values = [1] => 5: tables.d6: a table's name is",
    );
    let error = refusal(&format!("tables.t.values = {:?}", [1; 1025]));
    assert!(error.starts_with("5: tables.t.values: too many"), "{error}");
}

#[test]
fn impossible_areas_are_refused() {
    assert_refusals(
        "effects.b = {}; effects.a.area = { effects = ['b'], nearest = 0 } => 6: effects.a.area.nearest: must be at least 1
        effects.b = {}; effects.a.area = { effects = ['b'], nearest = 1.5 } => 6: effects.a.area.nearest: must be at least 1, and whole
        effects.b = {}; effects.a.area = { effects = ['b'], radius = 1, angle = 361 } => 6: effects.a.area.angle: must be above 0, and at most 360
        effects.b = {}; effects.a.area = { effects = ['b'], size = [1, -1, 1] } => 6: effects.a.area.size.1: cannot be negative
        effects.b = {}; effects.a.area = { effects = ['b'], size = [1, 1, 'source.mite'] } => 6: effects.a.area.size.2: unknown attribute `mite`",
    );
}

#[test]
fn unknown_types_are_refused_wherever_they_stand() {
    assert_refusals(
        "effects.a.damage = { definition = 'plain', amount = 1, type = 'Fir' } => 5: effects.a.damage.type: unknown tag `Fir`; did you mean `Fire`?
        damage.a = { health = 'health', stages = [{ op = 'scale', type = 'Ice' }] } => 5: damage.a.stages.0.type: unknown tag `Ice`
        damage.a = { health = 'health', stages = [{ op = 'scale', against = 'Weak' }] } => 5: damage.a.stages.0.against: unknown tag `Weak`
        damage.a = { health = 'health', stages = [{ op = 'scael' }] } => 5: damage.a.stages.0.op: unknown
        effects.a = {}; templates.a.triggers = [{ on = 'damage_applied', type = 'Ice', effect = 'a' }] => 6: templates.a.triggers.0.type: unknown tag `Ice`
        effects.a = {}; templates.a.triggers = [{ on = 'chain_cut', effect = 'a' }] => 6: templates.a.triggers.0.on: a trigger can be on",
    );
}

#[test]
fn a_triggers_condition_reads_only_the_values_of_its_event() {
    assert_refusals(
        "effects.a = {}; templates.a.triggers = [{ on = 'damage_applied', effect = 'a', when = 'event.old' }] => 6: templates.a.triggers.0.when: the event damage_applied has no value `event.old`
        effects.a = {}; templates.a.triggers = [{ on = 'tag_changed', effect = 'a', when = 'param.level' }] => 6: templates.a.triggers.0.when: the event tag_changed has no value `level`",
    );
}

#[test]
fn cycles_are_refused() {
    assert_refusals(
        "effects.a.area = { radius = 1, effects = ['A'] } => 5: effects.a: it names `A`, which leads back to it
        effects.a.projectile = 'p'; projectiles.p = { speed = 1, lifetime = 1, effects = ['a'] } => 6: projectiles.p: it names `a`, which leads back to it
        effects.a = { duration = 1, stacking.overflow = ['a'] } => 5: effects.a: it names `a`, which leads back to it
        templates.a.extends = 'b'; templates.b.extends = 'a' => 6: templates.b: it names `a`, which leads back to it
        effects.a = { duration = 1, grants = ['Resist.Fire'], suspended_by = ['Resist'] } => 5: effects.a.grants: the effect would suspend itself
        effects.a = { duration = 1, modifiers = [{ attribute = 'might', magnitude = 'target.might', live = true }] } => 5: effects.a.modifiers.0.magnitude: `might` would depend on itself",
    );
}

fn following(attribute: &str, formula: &str) -> EffectDefinition {
    let modifier = Modifier::new(attribute, ModifierOp::Add, formula).with_live(true);
    EffectDefinition::new().with_duration(SECOND).with_modifier(modifier)
}

#[test]
fn a_refused_definition_leaves_no_name_parameter_or_dependency_behind() {
    let mut world = world_of(KNOWN);
    let broken = following("might", "target.speed").with_when("param.new").with_class("Nope");
    world.define("a", broken).unwrap_err();
    assert!(world.definitions().id::<EffectId>("a").is_err());
    assert!(world.definitions().id::<ParamId>("new").is_err());

    world.define("a", following("speed", "target.might")).unwrap();
    let before = world.save().unwrap();
    let error = world.define("b", following("might", "target.speed")).unwrap_err();
    assert_eq!(error.problem().to_string(), "`might` would depend on itself");
    assert_eq!(world.save().unwrap().as_bytes(), before.as_bytes());
}

#[test]
fn a_new_version_cannot_close_a_circle() {
    let mut world = world_of(&format!(
        "{KNOWN}effects = {{ a = {{}}, b.projectile = 'p' }}
        projectiles.p = {{ speed = 1, lifetime = 1, effects = ['a'] }}"
    ));
    let spreading = |name| EffectDefinition::new().with_area(Area::new(name).with_radius(1.0));
    let old = world.id::<EffectId>("a");
    for name in ["A", "b"] {
        let error = world.replace("a", spreading(name)).unwrap_err().to_string();
        assert_eq!(error, format!("effects.a: it names `{name}`, which leads back to it"));
    }
    world.replace("p", ProjectileDefinition::new(1.0, SECOND).with_effect("b")).unwrap_err();
    assert_eq!(world.id::<EffectId>("a"), old);
    assert!(world.unload(old));
    world.define("a", spreading("b")).unwrap_err();
    world.replace("b", EffectDefinition::new()).unwrap();
    world.define("a", spreading("b")).unwrap();
}

#[test]
fn a_new_version_can_turn_a_live_modifier_round_but_not_meet_the_old_one() {
    let file = format!("{KNOWN}templates.unit.attributes = {{ might = 1, speed = 2 }}");
    let [mut world, mut edited] = [(); 2].map(|()| world_of(&file));
    let [early, late] = [(); 2].map(|()| world.spawn(world.id("unit")).unwrap());
    world.define("a", following("speed", "target.might")).unwrap();
    world.apply(world.effect("a", early)).unwrap();
    edited.define("a", following("might", "target.speed")).unwrap();
    edited.load(&world.save().unwrap()).unwrap();
    world.replace("a", following("might", "target.speed")).unwrap();

    for world in [&mut world, &mut edited] {
        world.apply(world.effect("a", late)).unwrap();
        assert_eq!(fault(world.apply(world.effect("a", early))), "definition_changed");
        world.apply(world.setting(early, "might", 10.0)).unwrap();
        world.apply(world.setting(late, "speed", 20.0)).unwrap();
        assert_eq!([world.value(early, "speed"), world.value(late, "might")], [12.0, 21.0]);
        world.tick(SECOND).unwrap();
        world.apply(world.effect("a", early)).unwrap();
        world.define("b", following("speed", "target.might")).unwrap_err();
    }
}

#[test]
fn an_unwrapped_error_shows_its_message() {
    let error = parse_definitions("damage.sword.health = \"helth\"", Format::Toml).unwrap_err();
    assert_eq!(format!("{error:?}"), format!("{error:#}"));

    let mut world = world_of(KNOWN);
    let error = world.definitions().id::<DamageId>("plane").unwrap_err();
    assert!(format!("{error:?}").ends_with("`plane`; did you mean `plain`?"), "{error:?}");
    let error = world.restore(&Checkpoint::new()).unwrap_err();
    assert_eq!(format!("{error:?}"), format!("{error} (not_found)"));
}

#[test]
fn bad_places_are_refused_at_their_line() {
    assert_refusals(
        r#"
        [abilities.a]; aim = "ground" => 6: abilities.a.aim: unknown
        [abilities.a]; aim = "point"; target_requires = ["Fire"] => 7: abilities.a.target_requires: a point has no tags
        [abilities.a]; range = 2; min_range = 3 => 7: abilities.a.min_range: it is beyond the `range`
        [abilities.a]; min_range = -1 => 6: abilities.a.min_range: cannot be negative
        [templates.a]; radius = 1 => 6: templates.a.radius: it needs `position = true`
        [templates.a]; position = true; radius = -1 => 7: templates.a.radius: cannot be negative
        [effects.a]; zone = true => 6: effects.a.zone: the effect needs a `duration`
        [effects.a]; zone = true; duration = 1; shield = 1 => 8: effects.a.shield: a zone is on no entity
        [effects.a]; zone = true; duration = 1; period = 1; interrupts = true => 9: effects.a.interrupts: a zone is on no entity
        [effects.a]; zone = true; duration = 1; strength = 1 => 8: effects.a.strength: it needs an `area`
        [effects.a.move]; distance = 1 => 5: effects.a.move: a move needs one of `to` and `from`
        [effects.a.move]; from = "source" => 6: effects.a.move.from: it needs a `distance`
        [effects.a.move]; to = "target" => 6: effects.a.move.to: it is the place of the one that moves
        [effects.a.move]; to = "home" => 6: effects.a.move.to: unknown
        [effects.a.move]; to = "source"; who = "all" => 7: effects.a.move.who: unknown
        [effects.a.move]; to = "source"; distance = -1 => 7: effects.a.move.distance: cannot be negative
        [effects.a.move]; to = "source"; duration = "infinite" => 7: effects.a.move.duration:
        [effects.a.move]; to = "source"; by_host = 1 => 7: effects.a.move.by_host:
        [effects.a.move]; to = "point"; mutual = true => 7: effects.a.move.mutual: it needs `to` or `from` to be the source
        "#,
    );
}

#[test]
fn what_a_point_cannot_take_is_refused_where_it_is_aimed() {
    let aimed = |rows: &str| {
        rows.replace(" => ", r#"; [abilities.a]; aim = "point"; target_effects = ["e"] => 8: abilities.a.target_effects.0: "#)
    };
    assert_refusals(&aimed(
        r#"
        effects.e.damage = { definition = "plain", amount = 1 } => `e` lands on a point, but its `damage` needs an entity
        effects.e.requires = ["Fire"] => `e` lands on a point, but its `requires` needs an entity
        effects.e.duration = 1 => `e` lands on a point, so it needs `zone = true`
        effects.e = {} => `e` does nothing on a point
        effects = { f = {}, e.area = { radius = "target.might", effects = ["f"] } } => `e` lands on a point, so it cannot read `target.`
        effects = { f.interrupts = true, e.target_effects = ["f"] } => `f` lands on a point, but its `interrupts` needs an entity
        "#,
    ));
    assert_refusals(
        r#"
        effects.e.activates = "b"; abilities.b.range = 1; abilities.a = { aim = "point", target_effects = ["e"] } => 7: abilities.a.target_effects.0: `e` lands on a point, so `b`, which it activates, needs an `aim`
        effects.e.destroys = true; [effects.a]; zone = true; duration = 1; on_end = ["e"] => 9: effects.a.on_end.0: `e` lands on a point
        "#,
    );
}

#[test]
fn bad_selections_are_refused_at_their_line() {
    let area = |rows: &str| {
        rows.replace("AREA", r#"effects.e = {}; [effects.a.area]; effects = ["e"]; radius = 1"#)
    };
    assert_refusals(&area(
        r#"
        AREA; when = "1d6" => 9: effects.a.area.when: this cannot roll
        AREA; order = "area.count" => 9: effects.a.area.order: of an area's values, only `area.distance`
        AREA; limit = 0 => 9: effects.a.area.limit: must be at least 1
        AREA; jumps = 1025 => 9: effects.a.area.jumps: must be a whole number from 0 to 1024
        AREA; jumps = 1; limit = 1 => 10: effects.a.area.limit: a chain goes from the target
        AREA; jumps = 1; exclude_target = true => 10: effects.a.area.exclude_target: a chain goes from the target
        AREA; exclude_target = true; [effects.a]; zone = true; duration = 1; period = 1 => 9: effects.a.area.exclude_target: a zone is on no entity
        AREA; when = "target.stacks(e)" => 6: effects.a: no entity can have an instance of `e`
        [effects.a]; when = "area.size" => 6: effects.a.when: unknown value of an area
        [effects.a]; params.x = "hit.damage" => 6: effects.a.params.x: only a damage stage can read `hit.`
        [abilities.a]; cooldown = "area.hop" => 5: abilities.a: only the effects of an area can read `area.`
        effects.e.when = "area.hop"; [abilities.a]; self_effects = ["e"] => 7: abilities.a.self_effects.0: `e` reads `area.`
        "#,
    ));
}

#[test]
fn bad_flights_are_refused_at_their_line() {
    let flight = |rows: &str| {
        let rows = rows.replace("SHOT", r#"HOMING; motion = "straight"; radius = 1"#);
        rows.replace("HOMING", "[projectiles.a]; speed = 1; lifetime = 1")
    };
    assert_refusals(&flight(
        r#"
        HOMING; origin = "sky" => 8: projectiles.a.origin: unknown
        HOMING; offset = [0, 0, inf] => 8: projectiles.a.offset
        HOMING; fan = { count = 2, angle = 9 } => 8: projectiles.a.fan: it needs the motion `straight` or `ballistic`
        HOMING; burst = "arrival" => 8: projectiles.a.burst: it needs the motion `straight` or `ballistic`
        HOMING; chain.radius = 1 => 8: projectiles.a.chain: a chain needs `jumps`
        SHOT; chain.jumps = 1 => 10: projectiles.a.chain: it needs the motion `homing` or `host`
        SHOT; burst = "expiry" => 10: projectiles.a.burst: none of its `effects` can land on the ground
        SHOT; fan = { count = 0, angle = 9 } => 10: projectiles.a.fan.count: must be a whole number from 1
        SHOT; fan = { count = 2, angle = 361 } => 10: projectiles.a.fan.angle: must be within 0 to 360
        SHOT; fan = { count = 2, angle = 9, up = [0, 0, 0] } => 10: projectiles.a.fan.up: it must have a length
        "#,
    ));
}

#[test]
fn bad_summons_are_refused_at_their_line() {
    let spawn = |rows: &str| {
        rows.replace("SPAWN", r#"templates.t = {}; [effects.a.spawn]; template = "t""#)
    };
    assert_refusals(&spawn(
        r#"
        [effects.a.spawn]; count = 1 => 5: effects.a.spawn: `template` is missing
        [effects.a.spawn]; template = "t" => 6: effects.a.spawn.template: unknown template
        SPAWN; count = 0 => 8: effects.a.spawn.count: must be a whole number from 1 to 1024
        SPAWN; at = "home" => 8: effects.a.spawn.at: unknown
        SPAWN; at = "source" => 8: effects.a.spawn.at: the template has no position
        SPAWN; offsets = [[1, 0, 0]] => 8: effects.a.spawn.offsets: the template has no position
        SPAWN; lifetime = 0 => 8: effects.a.spawn.lifetime:
        SPAWN; attributes.might = 1 => 8: effects.a.spawn.attributes.might: the template `t` lacks this attribute
        SPAWN; effects = ["e"] => 8: effects.a.spawn.effects.0: unknown effect
        SPAWN; owned = "no" => 8: effects.a.spawn.owned:
        "#,
    ));
}

#[test]
fn bad_rules_for_instances_are_refused_at_their_line() {
    let lasting = |rows: &str| rows.replace("LASTING", "[effects.a]; duration = 1");
    assert_refusals(&lasting(
        r#"
        effects.e = {}; [effects.a]; on_start = ["e"] => 7: effects.a.on_start: the effect needs a `duration`
        [effects.a]; shield = 1 => 6: effects.a.shield: the effect needs a `duration`
        LASTING; on_end = ["e"] => 7: effects.a.on_end.0: unknown effect
        LASTING; shield = -1 => 7: effects.a.shield: cannot be negative
        LASTING; priority = 1 => 7: effects.a.priority: it needs a `shield` or `stages`
        LASTING; stages = [{ op = "absorb" }] => 7: effects.a.stages.0: the op `absorb` needs a `pool`
        LASTING; stages = [{ op = "scale", against = "Resist" }] => 7: effects.a.stages.0.against: only a damage definition's stage
        LASTING; active_when = "1d6" => 7: effects.a.active_when: this cannot roll
        LASTING; lasts_while = "distance()" => 7: effects.a.lasts_while: what is live cannot follow
        LASTING; abilities = ["b"] => 7: effects.a.abilities.0: unknown ability
        LASTING; live = true => 7: effects.a.live: it needs a `period`
        LASTING; partial_pulse = true => 7: effects.a.partial_pulse: it needs a `period`
        LASTING; stacking.stacks = 0 => 7: effects.a.stacking.stacks: must be a whole number from 1
        LASTING; stacking.expiry = "each"; strength = 1 => 8: effects.a.strength: stacks with a time each all count
        LASTING; destroys = true => 5: effects.a: a persistent effect with a body
        [effects.a]; dispels = [{ count = 1 }] => 6: effects.a.dispels.0: a dispel needs one of `effect` and `class`
        [effects.a]; dispels = [{ class = "Fire", count = 0 }] => 6: effects.a.dispels.0.count: must be a whole number from 1
        [effects.a]; dispels = [{ class = "Fire", stacks = 0.5 }] => 6: effects.a.dispels.0.stacks: must be a whole number from 1
        [damage.a]; health = "health"; stages = [{ op = "scale", spends_stack = true }] => 7: damage.a.stages.0.spends_stack: only an effect's stage
        [effects.a.damage]; definition = "plain"; amount = 1; types = ["Fire"] => 5: effects.a.damage: `types` goes with one of
        [effects.a.damage]; definition = "plain"; amount = 1; type_by = 0 => 5: effects.a.damage
        "#,
    ));
}

#[test]
fn a_percentage_of_no_maximum_is_refused_at_its_line() {
    let error = parse_definitions("[attributes.a]\nkeeps_percentage = true", Format::Toml);
    assert_eq!(error.unwrap_err().line(), Some(2));
}

#[test]
fn bad_rules_for_abilities_are_refused_at_their_line() {
    let change =
        |rows: &str| rows.replace("CHANGE", "abilities.b = {}; [[effects.a.ability_changes]]");
    assert_refusals(&change(
        r#"
        [abilities.a]; when = "1d6" => 6: abilities.a.when: this cannot roll
        [abilities.a]; holds = ["Fire"] => 6: abilities.a.holds: it needs a `cast_time` or a `channel`
        [abilities.a]; cast_time = 1; interrupted_by = ["Fire"]; holds = ["Fire"] => 8: abilities.a.holds: the ability would stop itself
        [abilities.a]; cast_time = 1; while_busy = true => 7: abilities.a.while_busy: it can have no `cast_time`
        [abilities.a]; classes = ["Ice"] => 6: abilities.a.classes.0: unknown tag
        [abilities.a.channel]; duration = 1; period = 1; when = "1d6" => 8: abilities.a.channel.when: this cannot roll
        [effects.a]; activates = "b" => 6: effects.a.activates: unknown ability
        [effects.a]; source_effects = ["e"] => 6: effects.a.source_effects.0: unknown effect
        [effects.a]; shared_cooldown = { group = "g", duration = -1 } => 6: effects.a.shared_cooldown.duration:
        CHANGE; ability = "b" => 6: effects.a.ability_changes.0: it needs a `cooldown`, `charges` or `params`
        CHANGE; cooldown = 1; op = "halve" => 8: effects.a.ability_changes.0.op: unknown
        CHANGE; cooldown = 1; like_cast = true => 8: effects.a.ability_changes.0.like_cast: it needs a `class`
        CHANGE; cooldown = 1; ability = "b"; class = "Fire" => 9: effects.a.ability_changes.0.class: give an `ability` or a `class`
        CHANGE; group = "g"; charges = 1 => 8: effects.a.ability_changes.0.charges: a change to a `group` has only a `cooldown`
        "#,
    ));
}

#[test]
fn what_would_never_be_acted_on_is_refused_at_its_line() {
    let short = |rows: &str| {
        let rows = rows.replace("CHANGE", "abilities.b = {}; [[effects.a.ability_changes]]");
        rows.replace("TRIGGER", r#"effects = { e = {}, lasting.duration = 1, reads.when = "event.final" }; [[templates.a.triggers]]"#)
    };
    assert_refusals(&short(
        r#"
        TRIGGER; effect = "e"; on = "zone_opened" => 8: templates.a.triggers.0.on: a trigger can be on
        TRIGGER; effect = "e"; on = "effect_removed"; name = "e" => 9: templates.a.triggers.0.name: no entity can have an instance of `e`
        TRIGGER; effect = "e"; on = "effect_executed"; name = "lasting" => 9: templates.a.triggers.0.name: `lasting` has a `duration`
        TRIGGER; effect = "reads"; on = "entity_killed" => 7: templates.a.triggers.0.effect: `reads` reads `event.final`, which the event entity_killed lacks
        effects.e.when = "event.old"; [templates.a]; effects = ["e"] => 7: templates.a.effects.0: `e` reads `event.old`, which the event entity_spawned lacks
        effects.e = {}; [effects.a]; duration = 1; triggers = [{ on = "entity_spawned", effect = "e" }] => 8: effects.a.triggers.0.on: an entity has no effect yet
        [effects.a]; duration = 1; pulse_blocks = ["Fire"] => 7: effects.a.pulse_blocks: it needs a `period`
        effects.e = {}; [effects.a]; dispels = [{ effect = "e" }] => 7: effects.a.dispels.0.effect: no entity can have an instance of `e`
        effects.e.classes = ["Fire"]; [effects.a]; dispels = [{ class = "Fire" }] => 7: effects.a.dispels.0.class: no effect that lasts on an entity
        effects.e = {}; [effects.a]; params.x = "target.stacks(e)" => 6: effects.a: no entity can have an instance of `e`
        effects.e = {}; [abilities.a]; when = "source.stacks(e)" => 6: abilities.a: no entity can have an instance of `e`
        CHANGE; cooldown = 1; class = "Fire" => 8: effects.a.ability_changes.0.class: no ability has this among its `classes`
        CHANGE; ability = "b"; charges = 1 => 8: effects.a.ability_changes.0.charges: `b` has no charges
        CHANGE; cooldown = 1; group = "g" => 8: effects.a.ability_changes.0.group: nothing has a `shared_cooldown` in this group
        "#,
    ));
}

#[test]
fn a_name_of_another_kind_is_said_to_be_that() {
    let rules = parse_definitions("effects.tar = {}", Format::Toml).unwrap();
    let error = rules.id::<AbilityId>("tar").unwrap_err();
    assert_eq!(error.to_string(), "unknown ability `tar`, which is the name of an effect");
    assert_refusals(
        "effects.a.changes = [{ attribute = 'Fire', magnitude = 1 }] => 5: effects.a.changes.0.attribute: unknown attribute `Fire`, which is the name of a tag",
    );
}

#[test]
fn an_activation_that_is_aimed_wrongly_says_what_it_lacks() {
    let mut world = world_of(
        "effects = { sting = {}, pool.area = { radius = 1, effects = ['sting'] } }
        abilities.bite.target_effects = ['sting']
        abilities.tar = { aim = 'point', target_effects = ['pool'] }
        abilities.lob = { aim = 'either', target_effects = ['pool'] }
        templates.witch = { position = true, abilities = ['bite', 'tar', 'lob'] }",
    );
    let witch = spawn_at(&mut world, "witch", 0.0);
    let [bite, tar, lob] = ["bite", "tar", "lob"].map(|name| Activate::new(witch, world.id(name)));
    for (activation, cause) in [
        (bite.clone(), "`bite` needs a target entity, and has none"),
        (bite.with_point([1.0; 3]), "`bite` needs a target entity, and has only a point"),
        (tar, "`tar` has `aim = \"point\"`, and is given no point"),
        (lob, "is given no entity and no point"),
    ] {
        let error = world.can_activate(&activation).unwrap_err();
        assert!(
            error.fault() == Fault::TargetRequired && error.to_string().contains(cause),
            "{error}"
        );
        assert_eq!(world.apply(activation).unwrap_err(), error);
    }
}

#[test]
fn a_list_may_be_as_long_as_its_limit() {
    let changes = |count: usize| {
        let entries = "{ attribute = 'health', magnitude = 1 },".repeat(count);
        format!("effects.a.changes = [{entries}]")
    };
    let mut world =
        world_of(&format!("{KNOWN}templates.unit.attributes.health = 1\n{}", changes(1024)));
    let unit = world.spawn(world.id("unit")).unwrap();
    world.apply(world.effect("a", unit)).unwrap();
    assert_eq!(world.value(unit, "health"), 1025.0);
    let error = refusal(&changes(1025));
    assert!(error.ends_with("too many entries in a list: the limit is 1024"), "{error}");
}
