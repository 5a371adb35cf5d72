//! Requirements that are met exactly, and missed by the least amount.

use std::time::Duration;

use crate::support::{Named, SECOND, fault, game};

const NANOSECOND: Duration = Duration::from_nanos(1);

#[test]
fn a_cooldown_ends_at_its_deadline_and_not_a_nanosecond_earlier() {
    let (mut world, [mage, orc]) = game();
    let bolt = world.activation(mage, "bolt").with_target(orc);
    world.apply(&bolt).unwrap();

    world.tick(2 * SECOND - NANOSECOND).unwrap();
    assert_eq!(fault(world.apply(&bolt)), "on_cooldown");

    world.tick(NANOSECOND).unwrap();
    world.apply(&bolt).unwrap();
    assert_eq!(world.value(orc, "health"), 100.0 - 2.0 * 25.0);
}

#[test]
fn a_pool_that_equals_the_cost_pays_it_and_less_by_over_a_crumb_does_not() {
    let (mut world, [mage, orc]) = game();
    let bolt = world.activation(mage, "bolt").with_target(orc);

    world.apply(world.setting(mage, "mana", 19.9979)).unwrap();
    assert_eq!(fault(world.apply(&bolt)), "insufficient");

    world.apply(world.setting(mage, "mana", 20.0)).unwrap();
    world.apply(&bolt).unwrap();
    assert_eq!(world.value(mage, "mana"), 0.0);
}
