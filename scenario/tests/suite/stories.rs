use maniple_scenario::{Battle, BattleOptions};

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
