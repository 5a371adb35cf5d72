use maniple_phases::{ApplyEffect, Damage, Query, World};
use maniple_scenario::{Battle, BattleOptions, Format, Watch, parse_definitions};

#[test]
fn a_watch_changes_no_result_and_misses_no_hit() -> Result<(), Box<dyn std::error::Error>> {
    let battle = Battle::demo(&BattleOptions::new().with_scale(0.0003))?;
    let mut fight = battle.start(3)?;
    let units = [0, 1].map(|army| fight.survivors(army)[..4].to_vec()).concat();
    let watches: Result<Vec<_>, _> = units.iter().map(|&unit| fight.watch(unit, 9999)).collect();
    assert_eq!(fight.finish()?, battle.start(3)?.finish()?);
    let stories: Vec<_> = watches?.iter().map(|watch| watch.story()).collect();
    assert!(stories.iter().any(|story| story.hit_count > 0));
    for story in stories {
        assert_eq!(story.hits.len() as u64, story.hit_count);
        for hit in &story.hits {
            assert_eq!(hit.outcome.critical, hit.roll < hit.outcome.crit_chance);
        }
        let left = fight.view().attribute(story.unit, fight.health()).unwrap_or(0.0);
        assert_eq!(story.health.last().map(|&(_, health)| health), Some(left));
    }
    Ok(())
}

#[test]
fn a_story_shows_the_stages_and_shields_of_instances_and_a_summons_owner()
-> Result<(), Box<dyn std::error::Error>> {
    let rules = r#"
        attributes = { health = {}, plate = {} }
        damage.bite = { health = "health", shield = "plate" }
        templates.knight = { attributes = { health = 50, plate = 5 }, effects = ["brace", "barrier", "undying"] }
        templates.witch.attributes = { health = 10 }
        templates.wolf.attributes = { health = 10 }
        effects.call.spawn.template = "wolf"
        effects.brace = { duration = 9, stages = [{ op = "scale", by = 0.5 }] }
        effects.barrier = { duration = 9, shield = 20 }
        effects.undying = { duration = 9, stages = [{ op = "subtract", by = "hit.damage - 40" }] }
    "#;
    let game = parse_definitions(rules, Format::Toml)?;
    let mut world = World::new(game.clone());
    let (knight, witch) = (world.spawn(game.id("knight")?)?, world.spawn(game.id("witch")?)?);
    world.apply(ApplyEffect::new(game.id("call")?, witch).with_source(witch))?;
    let wolf = world.entities(&Query::new()).last().ok_or("no wolf")?.entity();
    let watch = Watch::new(&mut world, knight, game.id("health")?, 1)?;
    world.apply(Damage::new(game.id("bite")?, knight, 200.0).with_source(wolf))?;

    let story = watch.story();
    let steps = Vec::from_iter(story.hits[0].steps.iter().map(|step| (step.name, step.result)));
    let expected = [
        ("amount", 200.0),
        ("scale", 100.0),
        ("shield", 95.0),
        ("absorb", 75.0),
        ("subtract", 40.0),
        ("health", 10.0),
    ];
    assert_eq!(steps, expected);
    let text = story.to_string();
    for words in [
        "wolf #2, a summon of witch #1",
        "200 * 0.5, by brace",
        "100 - 5, of 5 plate",
        "95 - 20, of a shield, by barrier",
    ] {
        assert!(text.contains(words), "{words} in {text}");
    }
    Ok(())
}
