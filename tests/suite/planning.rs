//! Work is planned ahead in batches, and no result shows it.

use maniple::*;

use crate::support::*;

const RULES: &str = "
    [effects.swing]
    when = 'd20 >= 8'
    damage = { definition = 'sword', amount = '2d6 + param.bonus' }
    [effects.sunder]
    changes = [{ attribute = 'armor', magnitude = -1 }]
    [abilities.attack]
    target_effects = ['swing']
    [abilities.break]
    target_effects = ['swing', 'sunder']
    [templates.knight]
    extends = 'unit'
    abilities = ['attack', 'break']
    params = { attack = { bonus = 1 }, break = { bonus = 2 } }
";

fn knights(count: usize) -> (World, Vec<Entity>) {
    let (mut world, []) = game_with(RULES);
    let knights = world.spawn_many(&Spawn::new(world.id("knight")), count).unwrap();
    world.clear_events();
    (world, knights)
}

/// Ticks with `requests` queued, and requires the state that the same direct calls give.
fn tick_like_direct_calls(
    count: usize,
    requests: impl Fn(&World, &[Entity]) -> Vec<Activate>,
) -> TickReport {
    let [(mut queued, units), (mut direct, _)] = [knights(count), knights(count)];
    for request in requests(&direct, &units) {
        queued.queue(request.clone()).unwrap();
        _ = direct.apply(request);
    }
    let report = queued.tick(SECOND).unwrap();
    let hits = |world: &World| world.logged().damage_applied().to_vec();
    assert!(!hits(&direct).is_empty());
    assert_eq!(hits(&queued), hits(&direct));
    report
}

#[test]
fn a_source_with_several_attacks_keeps_all_its_plans() {
    let report = tick_like_direct_calls(100, |world, units| {
        let attacks =
            (0..300).map(|turn| (units[turn / 3], units[(turn / 3 + 1 + turn % 3) % 100]));
        attacks
            .map(|(source, target)| world.activation(source, "attack").with_target(target))
            .collect()
    });
    assert_eq!((report.planned_ahead, report.planned_again, report.refused), (300, 0, 0));
}

#[test]
fn a_plan_is_made_again_after_a_write_to_what_it_read() {
    let report = tick_like_direct_calls(9, |world, units| {
        units[1..]
            .iter()
            .map(|&source| world.activation(source, "break").with_target(units[0]))
            .collect()
    });
    // Each lowers the armor that the hits after it meet, but a miss reads none.
    assert_eq!(report.planned_ahead, 8);
    assert!((3..8).contains(&report.planned_again), "{report:?}");
}

#[test]
fn a_report_counts_refusals_and_starts_anew_in_each_tick() {
    let (mut world, units) = knights(10);
    world.apply(Destroy::new(units[3])).unwrap();
    for &unit in &units {
        world.queue(world.hit("plain", unit, 1.0)).unwrap();
    }
    world.queue(world.tagging(units[3], "State.Marked")).unwrap();
    let counts = |report: TickReport| (report.planned_ahead, report.refused);
    assert_eq!(counts(world.tick(SECOND).unwrap()), (10, 2));
    assert_eq!(counts(world.tick(SECOND).unwrap()), (0, 0));
}

#[test]
fn formulas_read_any_number_of_tags() {
    const KINDS: usize = 70;
    let tags = (0..KINDS).map(|kind| format!("'Deals.K{kind}', 'Fears.K{kind}', "));
    let terms = (0..KINDS)
        .map(|kind| format!("{kind} * (source.has(Deals.K{kind}) * target.has(Fears.K{kind}))"));
    let effects =
        Vec::from_iter(terms).chunks(10).enumerate().fold(String::new(), |text, (part, terms)| {
            text + &format!(
                "part{part} = {{ changes = [{{ attribute = 'fright', magnitude = '{}' }}] }}\n",
                terms.join(" + ")
            )
        });
    let tags = String::from_iter(tags);
    let mut world = world_of(&format!(
        "tags = [{tags}]\nattributes.fright = {{}}\ntemplates.unit.attributes.fright = 0\n[effects]\n{effects}"
    ));
    let units = world.spawn_many(&Spawn::new(world.id("unit")), KINDS).unwrap();
    for (kind, &unit) in units.iter().enumerate() {
        world.apply(world.tagging(unit, &format!("Deals.K{kind}"))).unwrap();
        world.apply(world.tagging(unit, &format!("Fears.K{}", (kind + 1) % KINDS))).unwrap();
    }
    for part in 0..KINDS / 10 {
        for (kind, &target) in units.iter().enumerate() {
            for source in [target, units[(kind + 1) % KINDS]] {
                world
                    .queue(world.effect(&format!("part{part}"), target).with_source(source))
                    .unwrap();
            }
        }
    }
    world.tick(SECOND).unwrap();
    for (kind, &unit) in units.iter().enumerate() {
        assert_eq!(world.value(unit, "fright"), ((kind + 1) % KINDS) as f32);
    }
}

#[test]
fn a_templates_tag_counts_for_a_rule_that_is_defined_after_the_template() {
    let mut game = Definitions::new();
    game.declare_tag("Undead").unwrap();
    let ghoul = game.define("ghoul", TemplateDefinition::new().with_tag("Undead")).unwrap();
    let mend = game.define("mend", EffectDefinition::new().with_blocking_tag("Undead")).unwrap();
    let mut world = World::new(game);
    let unit = world.spawn(ghoul).unwrap();
    assert_eq!(
        world.apply(ApplyEffect::new(mend, unit)).unwrap_err().fault().name(),
        "blocked_tag"
    );
}
