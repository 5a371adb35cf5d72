//! Impacts and cancellations that the host reports.

use maniple::*;

use crate::support::*;

#[test]
fn a_reported_impact_lands_on_the_bystander_in_the_next_tick_with_its_point() {
    let (mut world, [hero, orc, bystander]) = game();
    let launch =
        Launch::new(world.id("stone"), hero, orc).with_context(Context::new().with_source_id(4));
    let flight = world.apply(launch).unwrap();
    let impact = Impact::new([1.0, 2.0, 3.0], [0.0, 1.0, 0.0], 6);
    world.apply(ReportImpact::new(flight, bystander).with_impact(impact.clone())).unwrap();
    assert_eq!(story(&mut world), ["projectile_launched 1"]);

    world.tick(SECOND).unwrap();
    let events: Vec<_> = world.drain_events().map(|event| event.data).collect();
    let [EventData::ProjectileFinished(end), _, EventData::DamageApplied(hit)] = &events[..] else {
        panic!("{events:?}");
    };
    assert_eq!(
        (end.result, end.flight.target, end.flight.position),
        (FlightResult::Hit, bystander, impact.point)
    );
    assert_eq!(hit.context.as_deref(), Some(&Context::new().with_source_id(4).with_impact(impact)));
    assert_eq!([world.value(orc, "health"), world.value(bystander, "health")], [100.0, 93.0]);
}

#[test]
fn a_flight_of_the_hosts_never_hits_by_itself_and_expires() {
    let (mut world, [hero, orc]) = game();
    world.apply(Launch::new(world.id("stone"), hero, orc)).unwrap();
    world.tick(2 * SECOND).unwrap();
    assert_eq!(story(&mut world), ["projectile_launched 1"]);
    world.tick(SECOND).unwrap();
    assert_eq!(story(&mut world), ["projectile_finished 1 expired"]);
}

#[test]
fn a_cancelled_flight_ends_once_and_without_the_hit_that_was_due() {
    let (mut world, [hero, orc]) = game();
    let flight = world.apply(Launch::new(world.id("arrow"), hero, orc)).unwrap();
    world.apply(CancelFlight::new(flight)).unwrap();
    assert_eq!(fault(world.apply(CancelFlight::new(flight))), "not_found");
    assert_eq!(fault(world.apply(ReportImpact::new(flight, orc))), "not_found");
    world.tick(SECOND).unwrap();
    assert_eq!(story(&mut world), ["projectile_launched 1", "projectile_finished 1 cancelled"]);
    assert_eq!(world.flight_count(), 0);
}

#[test]
fn reported_impacts_commit_in_the_order_of_whom_they_struck() {
    let (mut world, [first, second, gone]) = game();
    for struck in [gone, second, first] {
        let flight = world.apply(Launch::new(world.id("stone"), first, second)).unwrap();
        world.apply(ReportImpact::new(flight, struck)).unwrap();
    }
    world.apply(Destroy::new(gone)).unwrap();
    world.tick(SECOND).unwrap();
    assert_eq!(
        story_of(&mut world, [EventKind::ProjectileFinished, EventKind::ImpactFailed]),
        [
            "projectile_finished 0 hit",
            "impact_failed 0 self_damage",
            "projectile_finished 1 hit",
            "projectile_finished 2 target_lost",
        ]
    );
}

#[test]
fn a_refused_report_leaves_the_projectile_flying() {
    let (mut world, [hero, orc, gone]) = game();
    world.apply(Destroy::new(gone)).unwrap();
    let flight = world.apply(Launch::new(world.id("stone"), hero, orc)).unwrap();
    let nowhere = Impact::new([f32::NAN; 3], [0.0; 3], 0);
    assert_eq!(fault(world.apply(ReportImpact::new(flight, gone))), "stale_target");
    assert_eq!(
        fault(world.apply(ReportImpact::new(flight, orc).with_impact(nowhere))),
        "non_finite"
    );
    world.tick(SECOND).unwrap();
    assert_eq!(world.flight(flight).unwrap().target, orc);
}

#[test]
fn a_cancellation_by_an_impact_listener_waits_for_the_next_tick() {
    let (mut world, [hero, orc]) = game();
    world.apply(Launch::new(world.id("arrow"), hero, orc)).unwrap();
    let stone = world.apply(Launch::new(world.id("stone"), hero, orc)).unwrap();
    world.react(EventKind::DamageApplied, move |world, _| {
        Ok(world.apply(CancelFlight::new(stone))?)
    });
    for end in ["projectile_finished 1 hit", "projectile_finished 1 cancelled"] {
        world.tick(SECOND).unwrap();
        assert_eq!(story_of(&mut world, EventKind::ProjectileFinished), [end]);
    }
}
