//! Durations as files spell them.

use std::time::Duration;

use maniple::scenario::{Format, parse_definitions};

use crate::support::*;

fn stun(duration: &str) -> String {
    format!("templates.unit = {{}}\neffects.stun.duration = '{duration}'")
}

fn length_of(duration: &str) -> Duration {
    let mut world = world_of(&stun(duration));
    let unit = world.spawn(world.id("unit")).unwrap();
    world.apply(world.effect("stun", unit)).unwrap();
    world.entity(unit).unwrap().effects().next().unwrap().time_left.unwrap()
}

#[test]
fn dice_are_not_days() {
    for text in ["1d6s", "2D4 s", "1d20ms", "1m 1d6s", "3d12h"] {
        let error = parse_definitions(&stun(text), Format::Toml).unwrap_err();
        assert_eq!(error.line(), Some(2));
        assert!(error.to_string().contains("could be dice or days"), "{error}");
    }
    assert!((SECOND..=6 * SECOND).contains(&length_of("1d6")));
    assert_eq!(length_of("1d 6s"), 86_406 * SECOND);
}

#[test]
fn a_fraction_of_a_nanosecond_is_rounded() {
    assert_eq!(length_of("16.6666667ms"), Duration::from_nanos(16_666_667));
    assert_eq!(length_of("0.0166666663 S"), Duration::from_nanos(16_666_666));
}
