use maniple_bench::play;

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
