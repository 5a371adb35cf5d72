use maniple_bench::{NetplaySetup, netplay, play};

#[test]
fn the_game_has_its_mix_and_ends_alike_on_one_thread_and_two() {
    let game = play(6000, 10).unwrap();
    // One unit in a hundred dies in each second.
    assert!((50.0..70.0).contains(&game.deaths_per_second), "{game}");
    // Each second, 85% of units strike or shoot, and 15% apply a poison that pulses five times.
    assert!((9000.0..10_000.0).contains(&game.hits_per_second), "{game}");
    // 900 curses a second leave a poison for 5 s and a debuff, which may stack, for 3 s.
    assert!((6000..7500).contains(&game.effects), "{game}");
    // 1,500 arrows a second fly for 0.83 s on average.
    assert!((1100..1400).contains(&game.projectiles), "{game}");
}

#[test]
fn replicas_of_the_game_are_right_and_a_hit_takes_at_most_eight_bytes() {
    let setup = NetplaySetup { units: 4000, clients: 3, seen: 1000, seconds: 1, threads: 2 };
    let report = netplay(setup).unwrap();
    assert_eq!((report.wrong_entities, report.wrong_projectiles), (0, 0), "{report}");
    assert!((900.0..1100.0).contains(&report.entities_per_client), "{report}");
    assert_eq!(report.bytes_per_idle_entity, 0.0, "{report}");
    // A value alone takes four.
    assert!((4.0..=8.0).contains(&report.bytes_per_hit), "{report}");
}
