//! Actors, which may or may not be entities, and the receiver for those that are not.

use maniple::*;

use crate::support::*;

const PLAYER: ActorId = ActorId(7);
const RIVAL: ActorId = ActorId(8);

fn by_player() -> Context {
    Context::new().with_source_actor(PLAYER)
}

#[test]
fn an_unbound_actor_can_deal_damage_that_reads_no_source_attribute() {
    let (mut world, [orc]) = game();
    let hit = world.apply(world.hit("plain", orc, 5.0).with_context(by_player())).unwrap();
    assert_eq!((hit.source, hit.source_actor, hit.health_after), (None, Some(PLAYER), 95.0));
    assert_eq!(
        fault(world.apply(world.hit("sword", orc, 5.0).with_context(by_player()))),
        "source_required"
    );
}

#[test]
fn a_source_actor_resolves_to_the_entity_that_it_is_bound_to_as_the_request_runs() {
    let (mut world, [hero, orc]) = game();
    world.queue(world.hit("sword", orc, 5.0).with_context(by_player())).unwrap();
    world.apply(BindActor::new(PLAYER, hero)).unwrap();
    world.tick(SECOND).unwrap();
    assert_eq!(world.value(orc, "health"), 85.0);
}

#[test]
fn a_queued_hit_names_the_actors_of_both_entities() {
    let (mut world, [hero, orc]) = game();
    world.apply(BindActor::new(PLAYER, hero)).unwrap();
    world.apply(BindActor::new(RIVAL, orc)).unwrap();
    world.log_events(EventKind::DamageApplied);
    world.queue(world.hit("plain", orc, 5.0).with_source(hero)).unwrap();
    world.tick(SECOND).unwrap();
    let EventData::DamageApplied(hit) = world.drain_events().next().unwrap().data else { panic!() };
    assert_eq!((hit.source_actor, hit.target_actor), (Some(PLAYER), Some(RIVAL)));
}

#[test]
fn a_binding_is_one_to_one_and_destruction_only_unbinds() {
    let (mut world, [hero, orc]) = game();
    world.apply(BindActor::new(PLAYER, hero)).unwrap();
    assert_eq!(fault(world.apply(BindActor::new(PLAYER, orc))), "already_bound");
    assert_eq!(fault(world.apply(BindActor::new(RIVAL, hero))), "already_bound");
    world.apply(Destroy::new(hero)).unwrap();
    let EventData::EntityDestroyed(end) = world.drain_events().next().unwrap().data else {
        panic!()
    };
    assert_eq!((end.actor, world.bound_entity(PLAYER)), (Some(PLAYER), None));
    assert_eq!(fault(world.apply(UnbindActor::new(PLAYER))), "not_found");

    let heir = world.spawn(world.id("unit")).unwrap();
    assert_eq!(world.entity(heir).unwrap().actor(), None);
    world.apply(BindActor::new(PLAYER, heir)).unwrap();
    assert_eq!(world.entity(heir).unwrap().actor(), Some(PLAYER));
}

#[test]
fn an_effect_on_a_bound_actor_goes_to_its_entity_not_to_the_receiver() {
    let (mut world, [hero]) = game();
    world.set_receiver(|_, _| Err("the receiver was called".into()));
    world.apply(BindActor::new(PLAYER, hero)).unwrap();
    world.apply(ApplyEffect::to_actor(world.id("scorch"), PLAYER)).unwrap();
    assert_eq!(world.value(hero, "health"), 75.0);
}

#[test]
fn the_receiver_gets_an_instant_effect_with_its_magnitudes_resolved() {
    let (mut world, [hero]) = game();
    let curse = EffectDefinition::new()
        .with_change(Change::new(
            "mana",
            ChangeOp::Add,
            Magnitude::source("power").with_scale(-2.0),
        ))
        .with_added_tag("State.Marked")
        .with_damage(Hit::new("sword", Magnitude::source("mana")));
    let curse = world.define("curse", curse).unwrap();
    let (received, note) = Notes::pair();
    world.set_receiver(move |_, effect| {
        note.push(effect.clone());
        Ok(Reception::Accepted)
    });
    world
        .queue(ApplyEffect::to_actor(curse, PLAYER).with_source(hero).with_crit_roll(0.5))
        .unwrap();
    world.tick(SECOND).unwrap();
    assert_eq!(story(&mut world), ["instant_effect 1 ok"]);

    let [effect] = &received.take()[..] else { panic!("not received exactly once") };
    assert_eq!((effect.actor, effect.source, effect.effect), (PLAYER, Some(hero), curse));
    assert_eq!(effect.changes, [(world.id("mana"), ChangeOp::Add, -20.0)]);
    assert_eq!(effect.add_tags, [world.id("State.Marked")]);
    let hit = effect.damage.as_ref().unwrap();
    assert_eq!([hit.amount, hit.crit_roll, hit.source.power()], [50.0, 0.5, 10.0]);
}

#[test]
fn an_effect_on_an_unbound_actor_needs_a_willing_receiver_and_no_entity() {
    let (mut world, [hero]) = game();
    let aimed = |name| ApplyEffect::to_actor(world.id(name), PLAYER).with_source(hero);
    let [mend, poison, shoot] = ["mend", "poison", "shoot"].map(aimed);
    assert_eq!(fault(world.apply(&mend)), "no_receiver");
    world.set_receiver(|_, _| Ok(Reception::Rejected));
    assert_eq!(fault(world.apply(&mend)), "receiver_rejected");
    assert_eq!(fault(world.apply(poison)), "target_required");
    assert_eq!(fault(world.apply(shoot)), "target_required");
    world.remove_receiver().unwrap();
    assert_eq!(fault(world.remove_receiver()), "not_found");
    assert_eq!(fault(world.apply(&mend)), "no_receiver");
}
