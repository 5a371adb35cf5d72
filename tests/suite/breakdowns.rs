use maniple::ModifierStanding::{Counts, Outranked, Overridden, Suspended};
use maniple::scenario::{Format, parse_definitions};
use maniple::{ApplyEffect, ChangeTag, World};

const GAME: &str = r#"
    tags = ["Silenced"]
    attributes = { armor = { min = 0, max = 30, modifiable = true }, mana = {} }
    templates.knight = { attributes = { armor = 10 } }
    [effects]
    hide = { duration = 9, modifiers = [{ attribute = "armor", magnitude = 2, group = "worn" }] }
    plate = { duration = 9, modifiers = [{ attribute = "armor", magnitude = 8, group = "worn" }] }
    ward = { duration = 9, suspended_by = ["Silenced"], modifiers = [{ attribute = "armor", op = "percent", magnitude = 1 }] }
    rust = { duration = 9, modifiers = [{ attribute = "armor", op = "override", magnitude = 1 }] }
"#;

#[test]
fn a_breakdown_says_which_modifiers_count() -> Result<(), Box<dyn std::error::Error>> {
    let game = parse_definitions(GAME, Format::Toml)?;
    let mut world = World::new(game.clone());
    let (knight, armor) = (world.spawn(game.id("knight")?)?, game.id("armor")?);
    let read = |world: &World| {
        let breakdown = world.get(knight).unwrap().breakdown(armor).unwrap();
        assert_eq!((breakdown.base, breakdown.min, breakdown.max), (10.0, Some(0.0), Some(30.0)));
        (breakdown.value, breakdown.modifiers.iter().map(|own| own.standing).collect::<Vec<_>>())
    };
    for effect in ["hide", "plate", "ward"] {
        world.apply(ApplyEffect::new(game.id(effect)?, knight))?;
    }
    // (10 + 8) * 2 is over the maximum.
    assert_eq!(read(&world), (30.0, vec![Outranked, Counts, Counts]));
    world.apply(ChangeTag::new(knight, game.id("Silenced")?, 1))?;
    assert_eq!(read(&world), (18.0, vec![Outranked, Counts, Suspended]));
    world.apply(ApplyEffect::new(game.id("rust")?, knight))?;
    assert_eq!(read(&world), (1.0, vec![Outranked, Overridden, Suspended, Counts]));
    assert_eq!(world.entity(knight)?.breakdown(game.id("mana")?), None);
    Ok(())
}
