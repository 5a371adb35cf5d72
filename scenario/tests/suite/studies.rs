//! Many runs of a battle: rates, damage by ability, matrices and comparisons.

use maniple_scenario::{Battle, BattleOptions, Document, Rate, Study};

use crate::battles::{MAGE, MAN, blow, read};

pub fn holds(rate: &Rate, share: f64) -> bool {
    (rate.low..=rate.high).contains(&share)
}

#[test]
fn damage_is_split_into_dealt_mitigated_and_overkill() {
    let stab = "attack = { definition = 'stab', amount = 35 }";
    let knight = "units = [{ template = 'knight', count = 1 }]";
    let rules = "templates.knight.attributes = { health = 100, armor = 5 }";
    let result = Study::new(3, 1).run(&read(rules, &[&[MAN, stab], &[knight]]).unwrap()).unwrap();
    // Each fight is four hits of 30.
    let row = &result.damage[0];
    assert_eq!((row.uses, row.hits, row.kills, row.mean_hit.mean), (12, 12, 3, 30.0));
    assert_eq!([row.dealt, row.mitigated, row.overkill], [300.0, 60.0, 60.0]);
    assert_eq!((result.armies[0].wins.count, result.duration.p50), (3, 4.0));
}

#[test]
fn blows_at_the_dead_do_not_lower_a_hit_rate() {
    // The first of eight blows to land kills, so most are at the dead.
    let rules = |reject_dead| {
        format!(
            "damage.cut = {{ health = 'health', reject_dead = {reject_dead} }}
            effects.cut = {{ when = 'd2 > 1', damage = {{ definition = 'cut', amount = 100 }} }}
            abilities.swing.target_effects = ['cut']
            templates.fencer = {{ attributes.health = 1, abilities = ['swing'] }}"
        )
    };
    let fencer = "units = [{ template = 'fencer', count = 1 }]";
    for (orders, share) in [
        ("abilities = [{ ability = 'swing', times = 8 }]", 0.5),
        ("abilities = []\nattack = { definition = 'cut', amount = 100, hits = 8 }", 1.0),
    ] {
        for reject_dead in [true, false] {
            let battle = read(&rules(reject_dead), &[&[fencer, orders], &[MAN]]).unwrap();
            let result = Study::new(200, 1).run(&battle).unwrap();
            let rate = result.damage[0].hit_rate.as_ref().unwrap();
            assert!(rate.count == 200 && holds(rate, share), "{orders} {reject_dead}: {rate:?}");
        }
    }
}

#[test]
fn refusals_have_their_reason_and_unused_abilities_are_listed() {
    let stunned = "units = [{ template = 'dazed', count = 1 }]";
    let rules =
        "templates.dazed = { attributes.health = 100, tags = ['stunned'], abilities = ['daze'] }";
    let battle = read(rules, &[&[stunned], &[MAGE, "abilities = ['drain']"]]).unwrap();
    let result = Study::new(2, 1).run(&battle).unwrap();
    let [refusal] = &result.refusals[..] else { panic!("{:?}", result.refusals) };
    assert_eq!((&*refusal.army, &*refusal.name, refusal.passed_over), ("Red", "daze", 4));
    assert!(refusal.reason.contains("block"), "{refusal:?}");
    let unused = result.unused_abilities.iter().map(|row| &*row.ability);
    assert_eq!(Vec::from_iter(unused), ["daze", "daze", "mend", "slow_smite", "smite"]);
}

#[test]
fn a_mirror_match_is_even_with_ranks_that_march_and_pick_their_targets() {
    // A kill stops its victim's jab, so of two equals the one with the lower handle wins.
    let rules =
        "templates.walker = { attributes.health = 60, position = true, abilities = ['jab'] }
        damage.cut = { health = 'health', on_death = 'destroy' }
        effects.jabbed.damage = { definition = 'cut', amount = 30 }
        abilities.jab = { range = 2, target_effects = ['jabbed'] }";
    let army = |x| {
        format!(
            "units = [{{ template = 'walker', count = 4 }}]\nspeed = 3\nreach = 2
            formation = {{ centre = [{x}, 0, 0], size = [4, 4, 0], shape = 'ranks' }}"
        )
    };
    let result =
        Study::new(400, 1).run(&read(rules, &[&[&army(-5)], &[&army(5)]]).unwrap()).unwrap();
    assert_eq!(result.draws.count + result.time_outs.count, 0);
    assert!(result.armies.iter().all(|army| holds(&army.wins, 0.5)), "{:?}", result.armies);
}

#[test]
fn results_are_the_same_on_any_threads_and_each_outlier_replays() {
    let battle = Battle::demo(&BattleOptions::new().with_scale(0.00003)).unwrap();
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Study::new(9, 5).run(&battle)).unwrap()
    });
    assert_eq!(one, three);
    assert!(one.duration.min < one.duration.max);
    for outlier in &one.outliers {
        let again = battle.start(outlier.seed).unwrap().finish().unwrap();
        assert!((again.duration.as_secs_f64() - outlier.seconds).abs() < 1e-6, "{outlier:?}");
    }
}

#[test]
fn a_comparison_is_after_less_before() {
    let [before, after] =
        [10, 50].map(|amount| read("", &[&[MAN, &blow(amount)], &[MAN, &blow(25)]]).unwrap());
    let found = Study::new(5, 1).compare(&before, &after).unwrap();
    let wins = found.armies.iter().map(|army| (army.wins.mean, army.gained, army.lost));
    assert_eq!(Vec::from_iter(wins), [(1.0, 5, 0), (-1.0, 0, 5)]);
    assert_eq!(found.seconds.mean, 2.0 - 4.0);
}

#[test]
fn fewer_than_six_runs_show_no_change_to_be_real() {
    let [before, after] =
        [10, 50].map(|amount| read("", &[&[MAN, &blow(amount)], &[MAN, &blow(25)]]).unwrap());
    for runs in 1..=7 {
        // Every run agrees, which luck does 2 times in 2^runs.
        let found = Study::new(runs, 1).compare(&before, &after).unwrap();
        let [red, blue] = &found.armies[..] else { panic!("{found:?}") };
        for change in [&red.wins, &red.survivors, &blue.wins, &blue.survivors, &found.seconds] {
            assert_eq!(change.low > 0.0 || change.high < 0.0, runs >= 6, "{runs}: {change:?}");
        }
    }
}

#[test]
fn three_runs_that_agree_do_not_rule_out_a_change_in_wins() {
    let battle = read("", &[&[MAN, &blow(10)], &[MAN, &blow(25)]]).unwrap();
    let wins = &Study::new(3, 1).compare(&battle, &battle).unwrap().armies[0].wins;
    // With a run added to each side, 2 of 5 differ.
    let half = 1.96 * (2.0_f64 / 5.0 / 5.0).sqrt();
    assert!(wins.mean == 0.0 && wins.low == -wins.high && (wins.high - half).abs() < 1e-4);
}

#[test]
fn a_matrix_ranks_kinds_and_scores_half_for_a_draw() {
    let kinds = [("weak", 10), ("twin", 10), ("strong", 50)];
    let rules = kinds.map(|(name, might)| {
        format!("templates.{name}.attributes = {{ health = 100, might = {might} }}\n")
    });
    let units = kinds.map(|(name, _)| format!("{{ template = '{name}', count = 7 }}")).join(",");
    let army: &[&str] =
        &[&format!("units = [{units}]"), "attack = { definition = 'blow', amount = 'might' }"];
    let battle = read(&rules.concat(), &[army, army]).unwrap();
    let matrix = Study::new(2, 1).matrix(&battle, 1).unwrap();
    let scores = matrix.ranking.iter().map(|kind| (&*kind.name, kind.score));
    assert_eq!(Vec::from_iter(scores), [("strong", 1.0), ("weak", 0.25), ("twin", 0.25)]);
    let might = battle.ruleset().definitions().id("might").unwrap();
    assert_eq!(matrix.rated_by(&battle, might).rating.unwrap().spearman, Some(1.0));
    let crowded = Study::new(u64::MAX, 1).matrix(&battle, u32::MAX).unwrap_err();
    assert_eq!(crowded.error.fault().name(), "entity_capacity");
}

#[test]
fn a_matrix_gives_no_kind_the_better_side() {
    let rules = "templates.twin = { extends = 'man' }";
    let attack = "attack = { definition = 'blow', amount = 'might' }";
    let twin = "units = [{ template = 'twin', count = 1 }]";
    let battle = read(rules, &[&[MAN, attack, "attributes.might = 50"], &[twin, attack]]).unwrap();
    let pair = &Study::new(4, 1).matrix(&battle, 1).unwrap().matchups[0];
    assert_eq!((pair.wins.count, pair.losses.count), (2, 2));
}

#[test]
fn attack_rolls_dice_and_resistances_give_what_the_dice_predict() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/battles");
    let options = BattleOptions::new().with_roster(format!("{folder}/beasts.csv"));
    let document = Document::load(format!("{folder}/srd.toml")).unwrap();
    let battle = Battle::from_document(&document, &options).unwrap();
    // One face of those that hit doubles the dice. Half of the sums of 2d6 or 4d6 are odd.
    let yak = (7.0 * (1.0 + 1.0 / 12.0) + 3.0) / 2.0 - 0.25;
    let newt = 2.0 * (4.5 * (1.0 + 1.0 / 13.0) + 2.0);
    for (attacker, target, faces, mean) in [
        ("Thicket Hulk", "Bog Yak", 15.0, 9.0 * (1.0 + 1.0 / 15.0) + 4.0),
        ("Bog Yak", "Thicket Hulk", 12.0, yak),
        ("Cinder Newt", "Thicket Hulk", 13.0, newt),
        ("Cinder Newt", "Cinder Newt", 12.0, 0.0),
    ] {
        let duel = battle.duel([attacker, target], 1).unwrap();
        let result = Study::new(if mean > 0.0 { 300 } else { 2 }, 1).run(&duel).unwrap();
        let row = &result.damage[0];
        let rate = row.hit_rate.as_ref().unwrap();
        // Twice the 95% interval, so that the test does not hang on a lucky seed.
        assert!((rate.rate - faces / 20.0).abs() <= rate.high - rate.low, "{row:?}");
        assert!(
            (row.mean_hit.mean - mean).abs() <= row.mean_hit.high - row.mean_hit.low,
            "{row:?}"
        );
    }
}
