//! Replacing all the rules of a running world, and loading a save under other rules.

use maniple::scenario::{Format, parse_definitions};
use maniple::*;

use crate::battle::*;
use crate::support::*;

const RULES: &str = r#"
tags = ["Undead", "Blessed", "Silenced"]
attributes = { health = { min = 0 }, armor = { modifiable = true }, power = {}, mana = {} }
tables.tiers = { values = [10, 20] }
damage.wound = { health = "health", allow_self = true }
projectiles.arrow = { speed = 1, lifetime = 9, damage = { definition = "wound", amount = "source.power" } }

[templates.orc]
attributes = { health = 100, armor = 0, power = 1, mana = 50 }
abilities = ["smash"]
position = true

[effects]
ring = { duration = "infinite", modifiers = [{ attribute = "armor", magnitude = 5 }] }
amulet = { duration = "infinite", modifiers = [{ attribute = "armor", magnitude = "param.roll" }, { attribute = "armor", magnitude = 7 }] }
belt = { duration = "infinite", modifiers = [{ attribute = "armor", magnitude = "tiers(source.power)" }] }
curse = { duration = "infinite", period = 1, damage = { definition = "wound", amount = 2 } }
bleed = { duration = 3, period = 1, damage = { definition = "wound", amount = "4 * source.power" } }
hit = { damage = { definition = "wound", amount = 10 } }

[abilities]
smash = { cooldown = 5, target_effects = ["hit"] }
roar = {}
"#;

/// The rules in `text`, after each replacement.
pub fn edited(text: &str, edits: &[(&str, &str)]) -> Definitions {
    let text = edits.iter().fold(text.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    });
    parse_definitions(&text, Format::Toml).unwrap()
}

fn rules(edits: &[(&str, &str)]) -> Definitions {
    edited(RULES, edits)
}

/// Two orcs, of which the first has given itself these effects.
fn orcs(effects: &[&str]) -> (World, [Entity; 2]) {
    let mut world = world_of(RULES);
    let orcs = [0.0, 2.0].map(|x| spawn_at(&mut world, "orc", x));
    let context = Context::new().with_param(world.id("roll"), 30.0);
    for effect in effects {
        let request = world.effect(effect, orcs[0]).with_source(orcs[0]);
        world.apply(request.with_context(context.clone())).unwrap();
    }
    world.drain_events();
    (world, orcs)
}

/// Patches `world`, and requires that a save from before loads to the same state under the new rules.
#[track_caller]
pub fn patch_with(world: &mut World, rules: Definitions, migration: &Migration) -> PatchReport {
    let mut loaded = World::new(rules.clone());
    loaded.load_with(&world.save().unwrap(), migration).unwrap();
    let report = world.patch_with(rules, migration).unwrap();
    assert_eq!((world.diff(&loaded), world.state_hash()), (None, loaded.state_hash()));
    reload(world);
    report
}

#[track_caller]
fn patch(world: &mut World, edits: &[(&str, &str)]) -> PatchReport {
    patch_with(world, rules(edits), &Migration::new())
}

#[test]
fn a_patch_reports_what_it_did() {
    let (mut world, _) = orcs(&["ring"]);
    assert_eq!(patch(&mut world, &[]).to_string(), "no change");
    let edits =
        [("magnitude = 5", "magnitude = 6"), ("power = 1,", "power = 0,"), ("roar", "howl")];
    assert_eq!(
        patch(&mut world, &edits).to_string(),
        r#"added ability "howl"; changed effect "ring", template "orc"; removed ability "roar"; "#
            .to_owned()
            + "entities updated: 2; effects updated: 1"
    );
}

#[test]
fn ids_stay_valid_but_a_queued_request_for_an_edited_definition_fails() {
    let (mut world, [orc, _]) = orcs(&[]);
    let (hit, ring, health) = (world.id("hit"), world.id("ring"), world.id("health"));
    world.queue(ApplyEffect::new(hit, orc)).unwrap();
    world.queue(ApplyEffect::new(ring, orc)).unwrap();
    // Names are numbered in alphabetical order, so these would move every id.
    let more =
        [("[effects]", "[effects]\na = {}"), ("{ health = { min", "{ a = {}, health = { min")];
    patch(&mut world, &[("amount = 10", "amount = 25"), more[0], more[1]]);
    world.tick(SECOND).unwrap();
    assert_eq!(
        story_of(&mut world, EventKind::RequestCompleted),
        ["instant_effect 1 definition_changed", "persistent_effect 1 ok"]
    );
    world.apply(ApplyEffect::new(hit, orc)).unwrap();
    assert_eq!(world.attribute(orc, health), Ok(75.0));
}

#[test]
fn the_living_take_the_start_values_that_they_have_not_changed() {
    let (mut world, [hurt, whole]) = orcs(&["hit", "ring"]);
    patch(&mut world, &[("health = 100, armor = 0", "health = 150, armor = 2")]);
    assert_eq!([hurt, whole].map(|orc| world.value(orc, "health")), [90.0, 150.0]);
    assert_eq!([hurt, whole].map(|orc| world.value(orc, "armor")), [2.0 + 5.0, 2.0]);
}

#[test]
fn the_living_gain_attributes_abilities_tags_triggers_and_endless_effects() {
    let (mut world, [orc, other]) = orcs(&[]);
    let gains = r#"abilities = ["smash", "roar"]
        tags = ["Undead"]
        effects = ["ring", "bleed"]
        triggers = [{ on = "ability_committed", whose = "source", effect = "hit" }]"#;
    let costly = "roar = { costs = [{ attribute = 'rage', amount = 3 }] }";
    let rage = [("mana = {}", "mana = {}, rage = {}"), ("mana = 50", "mana = 50, rage = 8")];
    patch(
        &mut world,
        &[(r#"abilities = ["smash"]"#, gains), ("roar = {}", costly), rage[0], rage[1]],
    );
    world.apply(world.activation(orc, "roar")).unwrap();
    assert_eq!(["rage", "health", "armor"].map(|name| world.value(orc, name)), [5.0, 90.0, 5.0]);
    assert!(world.entity(other).unwrap().has_tag(world.id("Undead")));
    assert_eq!(world.effect_count(), 2, "an effect that ends belongs to the spawn");
}

#[test]
fn the_living_lose_what_their_template_loses_unless_they_have_changed_it() {
    let (mut world, [orc, other]) = orcs(&[]);
    patch(
        &mut world,
        &[("position = true", "position = true\ntags = ['Undead']\neffects = ['ring']")],
    );
    world.apply(world.setting(other, "mana", 7.0)).unwrap();
    world.apply(world.tagging(other, "Undead")).unwrap();
    patch(&mut world, &[(", mana = 50", ""), (r#"["smash"]"#, "[]")]);
    let [orc, other] = [orc, other].map(|orc| world.entity(orc).unwrap());
    assert_eq!([orc, other].map(|orc| orc.attribute(world.id("mana"))), [None, Some(7.0)]);
    assert_eq!([orc, other].map(|orc| orc.has_tag(world.id("Undead"))), [false, true]);
    assert_eq!((orc.ability(world.id("smash")).is_some(), world.effect_count()), (false, 0));
}

#[test]
fn a_cooldown_outlasts_a_patch_of_its_ability_and_of_its_template() {
    let (mut world, [orc, other]) = orcs(&[]);
    let smash = world.activation(orc, "smash").with_target(other);
    world.apply(&smash).unwrap();
    patch(&mut world, &[(r#"["smash"]"#, "[]")]);
    patch(&mut world, &[("cooldown = 5", "cooldown = 1")]);
    world.tick(4 * SECOND).unwrap();
    assert_eq!(fault(world.apply(&smash)), "on_cooldown");
    world.tick(SECOND).unwrap();
    world.apply(&smash).unwrap();
}

#[test]
fn an_endless_effect_takes_its_new_numbers_and_one_that_ends_does_not() {
    let (mut world, [orc, _]) = orcs(&["ring", "curse", "bleed"]);
    let curse = (
        r#"1, damage = { definition = "wound", amount = 2 }"#,
        "0.5, damage = { definition = 'wound', amount = '3 * source.power' }",
    );
    patch(&mut world, &[("magnitude = 5", "magnitude = 8"), curse, ("4 * source", "40 * source")]);
    world.tick(SECOND).unwrap();
    assert_eq!(world.value(orc, "armor"), 8.0);
    assert_eq!(world.value(orc, "health"), 100.0 - 2.0 * 3.0 - 4.0);
}

#[test]
fn an_endless_effect_follows_an_edit_of_its_damage_definition() {
    let (mut world, [orc, _]) = orcs(&["curse"]);
    patch(&mut world, &[("allow_self = true", "allow_self = true, minimum = 9")]);
    world.tick(SECOND).unwrap();
    assert_eq!(world.value(orc, "health"), 91.0);
}

#[test]
fn an_item_keeps_what_its_unchanged_formulas_sampled() {
    let (mut world, [orc, _]) = orcs(&["amulet"]);
    patch(&mut world, &[("magnitude = 7", "magnitude = 9")]);
    assert_eq!(world.value(orc, "armor"), 30.0 + 9.0);
    // The parameter was not kept, so a new formula cannot read it.
    let report = patch(&mut world, &[("param.roll", "2 * param.roll")]);
    assert_eq!((report.effects_left, world.value(orc, "armor")), (1, 30.0 + 9.0));
}

#[test]
fn an_endless_effect_grants_and_heeds_its_new_tags() {
    let (mut world, [orc, _]) = orcs(&["ring", "amulet"]);
    let blessing = ("ring = { ", "ring = { grants = ['Blessed'], ");
    patch(&mut world, &[blessing, ("amulet = { ", "amulet = { suspended_by = ['Blessed'], ")]);
    assert_eq!(world.value(orc, "armor"), 5.0);
    patch(&mut world, &[]);
    assert_eq!(world.value(orc, "armor"), 5.0 + 37.0);
}

#[test]
fn tables_bounds_and_limits_are_patched_too() {
    let (mut world, [orc, _]) = orcs(&["belt"]);
    let before = world.value(orc, "armor");
    let bounds = ("health = { min = 0 }", "health = { max = 'vigour' }, vigour = {}");
    let (limits, tiers) = (("tags = [", "limits.entities = 2\ntags = ["), ("[10, 20]", "[30, 60]"));
    patch(&mut world, &[tiers, bounds, ("mana = 50", "mana = 50, vigour = 80"), limits]);
    assert_eq!([world.value(orc, "armor"), world.value(orc, "health")], [3.0 * before, 80.0]);
    assert_eq!(fault(world.spawn(world.id("orc"))), "entity_capacity");
}

#[test]
fn without_following_the_living_and_their_items_stay_as_they_are() {
    let (mut world, [orc, _]) = orcs(&["ring"]);
    let edited = rules(&[("health = 100", "health = 150"), ("magnitude = 5", "magnitude = 8")]);
    patch_with(&mut world, edited, &Migration::new().with_following(false));
    let young = world.spawn(world.id("orc")).unwrap();
    assert_eq!([orc, young].map(|orc| world.value(orc, "health")), [100.0, 150.0]);
    assert_eq!(world.value(orc, "armor"), 5.0);
}

#[test]
fn a_refused_patch_names_its_cause_and_changes_nothing() {
    let (mut world, _) = orcs(&["ring", "bleed"]);
    let hash = world.state_hash();
    let mut refusal = |edits: &[(&str, &str)], migration: Migration| {
        let error = world.patch_with(rules(edits), &migration).unwrap_err();
        assert_eq!(world.state_hash(), hash);
        error.to_string()
    };
    assert_eq!(
        refusal(&[("ring = ", "band = "), ("health = 100", "health = 1")], Migration::new()),
        r#"the world still uses effect "ring", which the new rules lack; rename or drop each in a `Migration`"#
    );
    assert_eq!(
        refusal(&[("tags = [", "limits.entities = 1\ntags = [")], Migration::new()),
        "the world does not fit the new rules: it passes the limit on entities"
    );
    assert_eq!(
        refusal(&[], Migration::new().with_drop::<EffectId>("ring")),
        "the new rules do not fit: migration.ring: the new rules still have this effect"
    );
    assert_eq!(
        refusal(&[], Migration::new().with_rename::<TagId>("Holy", "Blesed")),
        "the new rules do not fit: migration.holy: unknown tag `Blesed`"
    );
}

#[test]
fn a_rename_keeps_the_id_and_all_that_is_under_way() {
    let (mut world, [orc, other]) = orcs(&["bleed", "belt"]);
    world.apply(Launch::new(world.id("arrow"), orc, other)).unwrap();
    world.queue(world.effect("hit", other)).unwrap();
    let (power, bleed): (AttributeId, EffectId) = (world.id("power"), world.id("bleed"));
    let migration = Migration::new()
        .with_rename::<AttributeId>("power", "strength")
        .with_rename::<AttributeId>("strength", "might")
        .with_rename::<DamageId>("wound", "cut")
        .with_rename::<EffectId>("bleed", "gash");
    let edits = [("power", "might"), ("wound", "cut"), ("bleed", "gash")];
    patch_with(&mut world, rules(&edits), &migration);
    assert_eq!((world.id("might"), world.id("gash")), (power, bleed));
    world.tick(3 * SECOND).unwrap();
    assert_eq!([orc, other].map(|orc| world.value(orc, "health")), [100.0 - 3.0 * 4.0, 89.0]);
}

#[test]
fn a_drop_takes_all_that_uses_the_name() {
    let (mut world, [orc, other]) = orcs(&["ring", "bleed", "curse"]);
    world.apply(Launch::new(world.id("arrow"), orc, other)).unwrap();
    let migration =
        Migration::new().with_drop::<EffectId>("ring").with_drop::<AttributeId>("power");
    let edits =
        [("ring = ", "band = "), ("power = {}, ", ""), ("power = 1, ", ""), ("source.power", "1")];
    let report = patch_with(&mut world, rules(&edits), &migration);
    assert_eq!((report.dropped, world.effect_count(), world.flight_count()), (3, 1, 0));
    assert_eq!((world.len(), world.value(orc, "armor")), (2, 0.0));
    assert_eq!(world.definitions().ids::<AttributeId>().len(), 3);

    let migration = Migration::new().with_drop::<TemplateId>("orc");
    let report = patch_with(&mut world, rules(&[("templates.orc", "templates.elf")]), &migration);
    assert_eq!((report.dropped, world.len()), (2, 0));
}

#[test]
fn an_attribute_and_a_tag_that_come_back_have_their_old_ids() {
    let mut world = world_of(RULES);
    let ids: (AttributeId, TagId) = (world.id("mana"), world.id("Blessed"));
    patch(&mut world, &[(", mana = {}", ""), (", mana = 50", ""), (r#""Blessed", "#, "")]);
    assert!(world.definitions().id::<AttributeId>("mana").is_err());
    patch(&mut world, &[]);
    assert_eq!((world.id("mana"), world.id("Blessed")), ids);
}

#[test]
fn a_patch_is_recorded_and_rolled_back() {
    let (mut world, mut before) = (battle_at(4), Checkpoint::new());
    let edited =
        GAME.replace("power = 10", "power = 12, luck = 1").replace("amount = 25", "amount = 9");
    let edited = parse_definitions(&edited, Format::Toml).unwrap();
    world.start_recording().unwrap();
    world.checkpoint(&mut before).unwrap();
    for _ in 0..2 {
        world.restore(&before).unwrap();
        assert_eq!(world.state_hash(), battle_at(4).state_hash());
        assert_eq!(world.patch(edited.clone()).unwrap().entities_updated, 5);
        (0..8).for_each(|_| _ = turn(&mut world));
    }
    let playback = world.finish_recording().unwrap().play().unwrap();
    assert_eq!((playback.divergence, playback.ticks), (None, 16));
    assert_eq!(playback.world.state_hash(), world.state_hash());
}

#[test]
fn a_game_can_be_patched_for_as_long_as_it_runs() {
    let (mut world, [orc, _]) = orcs(&["ring"]);
    let (bleed, mut most) = (world.id("bleed"), 0);
    for round in 1..=300 {
        world.apply(ApplyEffect::new(bleed, orc).with_source(orc)).unwrap();
        world.patch(rules(&[("4 * source", &format!("0 * {round} * source"))])).unwrap();
        world.tick(SECOND).unwrap();
        let instances = world.entity(orc).unwrap().effects();
        most = instances.map(|instance| instance.effect.to_bits() as u16).fold(most, u16::max);
    }
    assert!(most < 100, "{most} versions are held");
}

#[test]
fn an_endless_effect_with_stages_or_an_end_follows_a_patch_and_keeps_its_parameters() {
    let text = |share: f32| {
        format!(
            r#"attributes.health = {{}}
            damage.hit.health = "health"
            templates.hero.attributes.health = 500
            effects.ward = {{ duration = "infinite", stages = [{{ op = "scale", by = {share} }}], on_end = ["gift"] }}
            effects.gift.changes = [{{ attribute = "health", magnitude = "param.gift" }}]"#
        )
    };
    let mut world = world_of(&text(0.5));
    let hero = world.spawn(world.id("hero")).unwrap();
    let context = Context::new().with_param(world.id("gift"), 7.0);
    let ward = world.apply(world.effect("ward", hero).with_context(context)).unwrap();
    world.patch(parse_definitions(&text(0.25), Format::Toml).unwrap()).unwrap();
    world.apply(world.hit("hit", hero, 100.0)).unwrap();
    world.apply(RemoveEffect::new(ward.handle.unwrap())).unwrap();
    assert_eq!(world.value(hero, "health"), 500.0 - 25.0 + 7.0);
}
