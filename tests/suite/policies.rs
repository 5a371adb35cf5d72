//! The host's rules about who may damage whom.

use maniple::*;

use crate::support::*;

/// Gives one answer, and notes that it was asked.
struct Fixed(&'static str, Verdict<'static>, Notes<&'static str>);

impl Policy for Fixed {
    fn evaluate(&self, _: &PolicyQuery<'_>) -> Verdict<'_> {
        self.2.push(self.0);
        self.1.clone()
    }
}

fn register(
    world: &mut World,
    policies: &[(&'static str, Verdict<'static>)],
) -> Notes<&'static str> {
    let (asked, note) = Notes::pair();
    for (id, verdict) in policies {
        world.register_policy(id, Fixed(id, verdict.clone(), note.clone())).unwrap();
    }
    asked
}

#[test]
fn policies_are_asked_in_order_of_registration_up_to_the_first_denial() {
    let (mut world, [orc]) = game();
    let asked = register(
        &mut world,
        &[
            ("zone", Verdict::Allow),
            ("owner", Verdict::Abstain),
            ("team", Verdict::Deny("friendly_fire")),
            ("last", Verdict::Allow),
        ],
    );
    let error = world.apply(world.hit("plain", orc, 5.0)).unwrap_err();
    assert_eq!(asked.take(), ["zone", "owner", "team"]);
    let Fault::PolicyDenied { denial, .. } = error.fault() else { panic!("{error}") };
    assert_eq!(world.denial(denial), Some(("team", "friendly_fire")));
    assert_eq!(error.subject(), Some("team: friendly_fire"));
    assert_eq!((world.logged_events(), world.value(orc, "health")), (0, 100.0));

    world.unregister_policy("team").unwrap();
    world.apply(world.hit("plain", orc, 5.0)).unwrap();
    assert_eq!(asked.take(), ["zone", "owner", "last"]);
}

#[test]
fn policies_come_after_handles_and_numbers_and_an_allow_bypasses_no_later_rule() {
    let (mut world, [orc]) = game();
    world.apply(world.hit("plain", orc, 100.0)).unwrap();
    let asked = register(&mut world, &[("lenient", Verdict::Allow)]);
    assert_eq!(fault(world.apply(world.hit("plain", orc, f32::NAN))), "non_finite");
    assert_eq!(fault(world.apply(world.hit("plain", orc, 1.0).with_source(orc))), "self_damage");
    assert!(asked.take().is_empty());
    assert_eq!(fault(world.apply(world.hit("plain", orc, 1.0))), "target_dead");
    assert_eq!(asked.take(), ["lenient"]);
}

#[test]
fn a_duplicate_an_overflow_and_a_missing_removal_are_distinct_errors() {
    let (mut world, []) = game();
    let policy = DenyIfSame::new(world.id("team"), "friendly_fire");
    for number in 0..16 {
        world.register_policy(&format!("policy{number}"), policy.clone()).unwrap();
    }
    assert_eq!(fault(world.register_policy("POLICY3", policy.clone())), "duplicate_policy");
    assert_eq!(fault(world.register_policy("more", policy.clone())), "too_many_policies");
    assert_eq!(fault(world.unregister_policy("more")), "policy_not_registered");
    world.unregister_policy("policy3").unwrap();
    world.register_policy("more", policy).unwrap();
}

#[test]
fn a_policy_sees_the_carried_team_of_an_archer_who_has_gone() {
    let (mut world, [archer, friend, foe]) = game();
    world.register_policy("team", DenyIfSame::new(world.id("team"), "friendly_fire")).unwrap();
    world.apply(world.setting(foe, "team", 1.0)).unwrap();
    for target in [friend, foe] {
        world.apply(Launch::new(world.id("arrow"), archer, target)).unwrap();
    }
    world.apply(Destroy::new(archer)).unwrap();
    world.tick(SECOND).unwrap();
    assert_eq!(
        story_of(&mut world, [EventKind::ImpactFailed, EventKind::DamageApplied]),
        ["impact_failed 1 policy_denied", "damage_applied 2"]
    );
}

#[test]
fn a_policy_sees_the_query_and_the_earlier_writes_of_its_transaction() {
    let (mut world, [hero, orc]) = game();
    let (seen, note) = Notes::pair();
    let mana = world.id("mana");
    let spy = move |query: &PolicyQuery| {
        let weapon = query.context().and_then(|context| context.source_id);
        note.push((
            query.source_attribute(mana),
            query.target(),
            query.amount(),
            query.cause().ability,
            weapon,
        ));
        Verdict::Deny("spied")
    };
    world.register_policy("spy", spy).unwrap();
    let bolt = world
        .activation(hero, "bolt")
        .with_target(orc)
        .with_context(Context::new().with_source_id(3));
    assert_eq!(fault(world.apply(bolt)), "policy_denied");
    assert_eq!(seen.take(), [(Some(30.0), orc, 25.0, Some(world.id("bolt")), Some(3))]);
    assert_eq!(world.value(hero, "mana"), 50.0);
}

#[test]
fn a_policy_reads_both_entities_their_actors_and_the_definition() {
    let (mut world, [hero, orc]) = game();
    world.apply(BindActor::new(ActorId(7), hero)).unwrap();
    world.apply(BindActor::new(ActorId(8), orc)).unwrap();
    let (seen, note) = Notes::pair();
    let spy = move |query: &PolicyQuery| {
        let actors = [query.source_actor(), query.target_actor()];
        note.push((query.source(), query.target(), actors, query.definition()));
        Verdict::Abstain
    };
    world.register_policy("spy", spy).unwrap();
    let hit = world.hit("plain", orc, 1.0).with_source(hero);
    world.apply(&hit).unwrap();
    world.queue(hit).unwrap();
    world.tick(SECOND).unwrap();
    let actors = [Some(ActorId(7)), Some(ActorId(8))];
    assert_eq!(seen.take(), [(Some(hero), orc, actors, world.id("plain")); 2]);
}

#[test]
fn a_policy_does_not_reach_another_world_that_shares_the_definitions() {
    let (mut world, []) = game();
    register(&mut world, &[("truce", Verdict::Deny("truce"))]);
    let mut other = World::new(world.definitions().clone());
    let orc = other.spawn(other.id("unit")).unwrap();
    assert_eq!(other.apply(other.hit("plain", orc, 1.0)).unwrap().health_after, 99.0);
}
