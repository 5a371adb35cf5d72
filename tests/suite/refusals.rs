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
