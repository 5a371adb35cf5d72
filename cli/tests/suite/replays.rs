use crate::support::Folder;

const THORNS: &str = include_str!("../../../tests/conformance/thorns-cannot-loop-forever.toml");
const PHASES: &str = include_str!("../../../tests/conformance/phase-order.toml");

#[test]
fn a_recorded_run_plays_back_without_its_scenario() {
    for scenario in [THORNS, PHASES] {
        let folder = Folder::new("recorded").with("scene.toml", scenario);
        assert_eq!(folder.run("run scene.toml --record scene.replay").status, 0);
        let played = folder.with("scene.toml", "").run("replay scene.replay");
        assert!(played.status == 0 && played.stdout.contains("as recorded"), "{played:?}");
    }
}

#[test]
fn a_replay_that_diverges_names_the_tick_and_fails() {
    let mut world = maniple::World::new(maniple::Definitions::new());
    world.start_recording().unwrap();
    world.tick(std::time::Duration::from_secs(1)).unwrap();
    let mut bytes = world.finish_recording().unwrap().as_bytes().to_vec();
    let in_the_last_hash = bytes.len() - 3;
    bytes[in_the_last_hash] ^= 1;
    let replay = maniple::Replay::reseal(bytes).unwrap();
    let played =
        Folder::new("diverging").with("a.replay", replay.as_bytes()).run("replay a.replay");
    assert!(played.status == 1 && played.stderr.contains("tick 1 diverges"), "{played:?}");
}

#[test]
fn a_scenario_is_neither_played_as_a_replay_nor_overwritten_by_one() {
    let folder = Folder::new("no-replay").with("scene.toml", THORNS);
    let played = folder.run("replay scene.toml");
    assert_eq!(played.stderr, "error: scene.toml: this is not a Maniple replay\n");
    assert_eq!((played.status, folder.run("run scene.toml --record scene.toml").status), (2, 2));
    assert_eq!(folder.read("scene.toml"), THORNS);
}

#[test]
fn a_replay_of_an_earlier_release_plays_to_its_end_and_says_why_it_diverges() {
    let replay = include_bytes!("../../../tests/stored/1/corrected.replay");
    let played = Folder::new("earlier").with("a.replay", &replay[..]).run("replay a.replay");
    assert!(played.status == 1 && played.stdout.contains("5 ticks to the end"), "{played:?}");
    assert!(played.stderr.contains("an earlier release recorded"), "{played:?}");
}
