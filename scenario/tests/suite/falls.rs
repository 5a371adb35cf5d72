//! Who falls, what the fallen still do, and who rises again.

use maniple_scenario::{Battle, BattleOptions, Document, FileError, Format, Study};

use crate::battles::winner;

/// One tick is one turn. `hit` has the keys of the damage definition.
fn read(hit: &str, rules: &str, armies: &[&str]) -> Result<Battle, FileError> {
    let mut text = format!(
        "rate = 1
        tags = ['dead', 'risen']
        attributes = {{ health = {{ min = 0 }}, morale = {{}} }}
        damage.hit = {{ health = 'health', {hit} }}
        effects.burn.damage = {{ definition = 'hit', amount = 1 }}
        effects.fire = {{ duration = 'infinite', period = 1, area = {{ radius = 5, effects = ['burn'] }} }}
        templates.man = {{ position = true, attributes = {{ health = 100, morale = 1 }} }}
        {rules}\n"
    );
    for (name, keys) in ["Red", "Blue", "Green"].iter().zip(armies) {
        text += &format!("[[battle.armies]]\nname = '{name}'\n{keys}\n");
    }
    Battle::from_document(&Document::parse("test", &text, Format::Toml)?, &BattleOptions::new())
}

/// An army of one unit of each of `templates`, who strike the weakest.
fn army(templates: &[&str], amount: u32) -> String {
    let groups = templates.iter().map(|name| format!("{{ template = '{name}', count = 1 }},"));
    format!(
        "units = [{}]\ntarget = 'weakest_enemy'\nattack = {{ definition = 'hit', amount = {amount} }}",
        String::from_iter(groups)
    )
}

/// The health that Blue's first unit has lost after `ticks`.
fn blue_loss(battle: &Battle, ticks: u32) -> f32 {
    let mut fight = battle.start(1).unwrap();
    let unit = fight.survivors(1)[0];
    (0..ticks).for_each(|_| _ = fight.step().unwrap());
    let health = battle.ruleset().definitions().id("health").unwrap();
    100.0 - fight.view().attribute(unit, health).unwrap()
}

const KEPT: [&str; 4] =
    ["on_death = 'keep'", "death_tag = 'dead'", "on_death = 'deactivate'", "on_death = 'corpse'"];

#[test]
fn a_killed_troll_does_not_heal_and_fight_on() {
    let rules = "effects.mend.changes = [{ attribute = 'health', magnitude = 1 }]
        abilities.maul = { self_effects = ['mend'], target_effects = ['burn'] }
        templates.troll = { attributes.health = 5, abilities = ['maul'] }";
    for hit in KEPT.into_iter().chain(["on_death = 'destroy'"]) {
        let battle = read(hit, rules, &[&army(&["troll"], 0), &army(&["man"], 50)]).unwrap();
        let result = battle.start(1).unwrap().finish().unwrap();
        assert_eq!((winner(&result), result.ticks), (Some("Blue"), 1), "{hit}");
    }
}

#[test]
fn a_kill_is_a_fall_whatever_the_battle_counts_as_health() {
    let battle =
        read(KEPT[0], "battle.health = 'morale'", &[&army(&["man"], 1), &army(&["man"], 50)]);
    let result = battle.unwrap().start(1).unwrap().finish().unwrap();
    assert_eq!((winner(&result), result.ticks), (Some("Blue"), 2));
}

#[test]
fn a_unit_is_fallen_for_as_long_as_it_has_a_death_tag() {
    let rules = "effects.stone = { duration = 2, grants = ['dead'] }
        abilities.gaze = { cooldown = 99, target_effects = ['stone'] }
        templates.gorgon = { attributes.health = 100, abilities = ['gaze'] }";
    let battle = read(KEPT[1], rules, &[&army(&["man"; 2], 0), &army(&["gorgon"], 0)]).unwrap();
    let mut fight = battle.start(1).unwrap();
    let standing = [(); 3].map(|()| fight.step().map(|_| fight.survivors(0).len()).unwrap());
    assert_eq!(standing, [1, 1, 2]);
}

#[test]
fn the_fallen_do_not_radiate() {
    let inborn = "templates.imp = { extends = 'man', attributes.health = 1, effects = ['fire'] }";
    // It lights the fire in the tick in which it is killed.
    let cast = "abilities.light.self_effects = ['fire']
        templates.imp = { extends = 'man', attributes.health = 1, abilities = ['light'] }";
    for (rules, loss) in [(inborn, 1.0), (cast, 0.0)] {
        for hit in KEPT {
            let battle =
                read(hit, rules, &[&army(&["imp", "man"], 0), &army(&["man"], 1)]).unwrap();
            assert_eq!(blue_loss(&battle, 5), loss, "{hit} {rules}");
        }
    }
}

#[test]
fn a_routed_unit_and_a_beaten_army_do_not_radiate() {
    let rules = "templates.imp = { extends = 'man', effects = ['fire'] }
        templates.coward = { extends = 'imp', attributes.morale = 0 }
        battle.health = 'morale'";
    let routed = read(KEPT[0], rules, &[&army(&["coward", "man"], 0), &army(&["man"], 0)]).unwrap();
    assert_eq!(blue_loss(&routed, 5), 0.0);

    let rules = "templates.imp = { extends = 'man', effects = ['fire'] }
        templates.runt = { extends = 'man', attributes.health = 2 }";
    let brittle = army(&["imp", "runt"], 0) + "\nbreaks_at = 0.5";
    let beaten = read(KEPT[0], rules, &[&brittle, &army(&["man"], 1), &army(&["man"], 0)]).unwrap();
    assert_eq!(blue_loss(&beaten, 5), 1.0);
}

#[test]
fn a_queued_blow_lands_and_death_triggers_run() {
    let rules = "templates.imp = { extends = 'man', attributes.health = 1, \
        triggers = [{ on = 'entity_killed', effect = 'fire' }] }";
    for hit in KEPT {
        let battle = read(hit, rules, &[&army(&["imp", "man"], 10), &army(&["man"], 1)]).unwrap();
        // Two blows in the first tick, and then one blow and the corpse's fire.
        assert_eq!(blue_loss(&battle, 3), 20.0 + 2.0 * 11.0, "{hit}");
    }
}

const LICH: &str =
    "effects.rise = { duration = 2, period = 2, blocks = ['risen'], revives = true, \
    add_tags = ['risen'], changes = [{ attribute = 'health', op = 'set', magnitude = 60 }] }
    templates.lich = { extends = 'man', attributes.health = 20, \
    triggers = [{ on = 'entity_killed', effect = 'rise' }] }";

#[test]
fn a_lich_rises_and_fights_on() {
    for hit in KEPT {
        let battle = read(hit, LICH, &[&army(&["lich", "man"], 10), &army(&["man"], 20)]).unwrap();
        let mut fight = battle.start(1).unwrap();
        let standing = [(); 6].map(|()| fight.step().map(|_| fight.survivors(0).len()).unwrap());
        // It rises in tick 3 with as much health as the man has left, and the next three blows fell one.
        assert_eq!(standing, [1, 1, 2, 2, 2, 1], "{hit}");
        assert_eq!([3, 4].map(|ticks| blue_loss(&battle, ticks)), [40.0, 60.0], "{hit}");
        let result = fight.finish().unwrap();
        assert_eq!((winner(&result), result.armies[0].survivors), (Some("Red"), 1), "{hit}");
    }
}

#[test]
fn a_lich_does_not_rise_into_a_beaten_army() {
    let armies = [&*army(&["lich"], 10), &army(&["man"], 20), &army(&["man"], 0)];
    let result = read(KEPT[0], LICH, &armies).unwrap().start(1).unwrap().finish().unwrap();
    assert_eq!((winner(&result), result.armies[0].survivors), (Some("Blue"), 0));
}

#[test]
fn blows_at_the_revived_count_toward_a_hit_rate() {
    let armies = [&*army(&["lich", "man", "man"], 0), &army(&["man"], 20)];
    let result = Study::new(1, 1).run(&read(KEPT[0], LICH, &armies).unwrap()).unwrap();
    let rate = result.damage[1].hit_rate.as_ref().unwrap();
    let blows = (20 + 60 + 2 * 100) / 20;
    assert_eq!((rate.count, rate.trials), (blows, blows));
}

#[test]
fn an_army_that_starts_dead_is_a_bad_file() {
    let rules = "templates.husk = { extends = 'man', attributes.health = 0 }
        templates.ghost = { extends = 'man', tags = ['dead'] }";
    let armies = [
        army(&["husk"], 1),
        army(&["ghost", "husk"], 1),
        army(&["man"], 1) + "\nattributes.health = -1",
        army(&["husk"], 1) + "\narrives = 5",
        army(&["husk", "man"], 1) + "\nbreaks_at = 0.5",
        "units = [{ template = 'man', count = 9 }, { template = 'husk', count = 1, vital = true }]"
            .to_owned(),
    ];
    for dead in armies {
        let error = read(KEPT[1], rules, &[&army(&["man"], 1), &dead]).unwrap_err();
        assert!(error.to_string().contains("starts dead, so the army `Blue` is beaten"), "{error}");
        assert!(error.path() == ["battle", "armies", "1", "units"] && error.line().is_some());
    }

    let battle = read(KEPT[1], rules, &[&army(&["man"], 1), &army(&["husk", "man"], 1)]).unwrap();
    let duel = battle.duel(["man", "husk"], 1).unwrap().start(1).err().unwrap();
    assert!(duel.to_string().contains("`husk` starts dead"), "{duel}");
    assert_eq!(Study::new(1, 1).matrix(&battle, 1).unwrap_err().error, duel);
}

#[test]
fn a_golem_with_sixteen_tags_can_be_killed() {
    let tags = Vec::from_iter((0..16).map(|tag| format!("risen.t{tag}")));
    let text = format!(
        "rate = 1
        tags = {:?}
        attributes.health = {{}}
        damage.hit = {{ health = 'health', death_tag = 'dead', on_death = 'destroy' }}
        templates.golem = {{ attributes.health = 100, tags = {tags:?} }}
        [[battle.armies]]\nname = 'Red'\n{}\n[[battle.armies]]\nname = 'Blue'\n{}",
        [&tags[..], &["dead".to_owned()]].concat(),
        army(&["golem"], 1),
        army(&["golem"], 50),
    );
    let fight = |text: &str| {
        let document = Document::parse("test", text, Format::Toml).unwrap();
        Battle::from_document(&document, &BattleOptions::new()).unwrap().start(1).unwrap().finish()
    };
    assert_eq!(fight(&text).unwrap().ticks, 2);
    let error = fight(&text.replace("golem = {", "golem = { tag_capacity = 16,")).unwrap_err();
    assert!(error.to_string().contains("`tag_capacity`"), "{error}");
}

#[test]
fn each_pulse_in_a_battle_rolls_its_own_critical() {
    let rules = "effects.poison = { duration = 40, period = 0.1, damage = { definition = 'hit', amount = 0 } }
        abilities.sting = { cooldown = 99, target_effects = ['poison'] }
        templates.wasp = { attributes.health = 1, abilities = ['sting'] }
        battle.tick_limit = 41";
    let armies =
        ["units = [{ template = 'wasp', count = 1 }]", "units = [{ template = 'man', count = 1 }]"];
    let battle = read("crit_chance = 0.5", rules, &armies).unwrap();
    let row = &Study::new(1, 1).run(&battle).unwrap().damage[0];
    // Three standard deviations of 400 fair tosses.
    assert!(row.hits == 400 && row.criticals.abs_diff(200) <= 30, "{row:?}");
}
