//! What becomes of clients when the server's rules change.

use maniple::net::*;
use maniple::*;

use crate::support::*;

#[test]
fn after_a_patch_a_client_is_refused_and_one_with_the_new_rules_takes_its_place() {
    let mut game = Game::new();
    // It edits an ability, removes another with its grants, and removes a tag and an attribute.
    let patched = RULES
        .replace("cooldown = 2", "cooldown = 3")
        .replace(", \"wave\"", "")
        .replace("[abilities.wave]", "")
        .replace("blocks = [\"Status.Silenced\"]", "")
        .replace(", \"Status.Silenced\"", ", \"A.New\"")
        .replace("armor", "plating");
    let migration =
        Migration::new().with_drop::<AttributeId>("armor").with_drop::<AbilityId>("wave");
    game.apply("burn", game.near, game.hero);
    game.world.patch_with(rules(&patched), &migration).unwrap();
    let input = game.input();
    assert_eq!(game.receive(&input), Err(Refusal::SessionEnded.into()));
    game.download();
    assert!(matches!(game.client.status(), Status::Refused(Refusal::Rules { .. })));

    game.client = Client::new(rules(&patched)).unwrap().with_session(2);
    game.settle();
    assert_eq!((game.difference(), game.seen()), (None, vec![game.hero, game.near]));
}

/// Has a client with the server's rules take the place of the old one.
fn rejoin(game: &mut Game) {
    game.client = Client::new(game.world.definitions().clone()).unwrap().with_session(2);
    game.settle();
}

#[test]
fn a_patch_answers_the_requests_under_way_and_undoes_their_predictions() {
    let mut game = Game::new();
    game.ask("zap");
    game.world.patch(rules(&RULES.replace("cooldown = 2", "cooldown = 3"))).unwrap();
    let input = game.input();
    assert_eq!(game.receive(&input), Err(Refusal::SessionEnded.into()));
    game.download();
    assert_eq!(game.answers(), [Err(Rejection::SessionEnded)]);
    assert_eq!(
        (game.shown_value(game.hero, "mana"), game.value(game.hero, "mana")),
        (Some(50.0), 50.0)
    );
}

#[test]
fn a_patch_that_changes_nothing_ends_no_session() {
    let mut game = Game::new();
    game.world.patch(rules(&format!("# A comment.\n{RULES}"))).unwrap();
    game.ask("zap");
    game.settle();
    assert_eq!((game.answers(), game.difference()), (vec![Ok(())], None));
}

#[test]
fn what_finishes_on_an_old_version_shows_its_own_length_and_shield() {
    let mut game = Game::new();
    game.apply("burn", game.near, game.hero);
    game.apply("barrier", game.near, game.hero);
    game.ask("drain");
    game.settle();
    game.world.tick(seconds(1)).unwrap();
    let patched = RULES
        .replace("duration = 10", "duration = 1")
        .replace("shield = 30", "")
        .replace("channel = { duration = 3, period = 1, target_effects = [\"singe\"] }", "");
    game.world.patch(rules(&patched)).unwrap();
    rejoin(&mut game);
    let hero = game.shown(game.hero);
    let effects = Vec::from_iter(hero.effects().map(|effect| (effect.duration, effect.shield)));
    assert_eq!(effects, [(Some(seconds(10)), None), (Some(seconds(5)), Some(30.0))]);
    let run = hero.lifecycle().unwrap();
    assert_eq!((run.stage, run.duration), (LifecycleStage::Channelling, seconds(3)));
}

fn names_shown(game: &Game) -> Vec<&str> {
    let attributes = game.shown(game.hero).attributes();
    let mut names = Vec::from_iter(attributes.map(|(id, _)| game.world.definitions().name(id)));
    names.sort_unstable();
    names
}

#[test]
fn a_hidden_attribute_stays_hidden_under_a_new_name_and_a_new_one_can_be_hidden() {
    let mut game = Game::new();
    let patched = RULES
        .replace("luck", "fate")
        .replace("gold = 70", "gold = 70, guilt = 1")
        .replace("[attributes]", "[attributes]\nguilt = {}");
    let migration = Migration::new().with_rename::<AttributeId>("luck", "fate");
    game.world.patch_with(rules(&patched), &migration).unwrap();
    game.server.set_visibility(game.id("guilt"), Visibility::Server);
    rejoin(&mut game);
    assert_eq!(names_shown(&game), ["armor", "gold", "health", "mana"]);
}

#[test]
fn a_hidden_attribute_stays_hidden_under_another_id() {
    let mut game = Game::new();
    let (save, luck) = (game.world.save().unwrap(), game.id::<AttributeId>("luck"));
    game.world = World::new(rules(&RULES.replace("[attributes]", "[attributes]\nage = {}")));
    game.world.load(&save).unwrap();
    assert_ne!(game.id::<AttributeId>("luck"), luck);
    rejoin(&mut game);
    assert_eq!(names_shown(&game), ["armor", "gold", "health", "mana"]);
}
