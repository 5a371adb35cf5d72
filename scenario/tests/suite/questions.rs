//! Headlines, budgets, solving, what a matrix finds, and the gate.

use maniple_scenario::{
    Battle, BattleOptions, DuelError, DuelSize, EvenPoint, GateVerdict, Matrix, Study, StudyError,
    Sweep,
};

use crate::battles::{MAN, blow, read, read_with};

/// A man falls to the first hit, and one swing in four lands.
const GAMBLERS: &str = "effects.luck = { when = 'chance(source.might / 20)', damage = { definition = 'blow', amount = 999 } }
    abilities.swing.target_effects = ['luck']
    templates.gambler = { attributes = { health = 1, might = 5 }, abilities = ['swing'] }\n";
const GAMBLER: &str = "units = [{ template = 'gambler', count = 1 }]";

fn gamblers(rules: &str, might: f64) -> Result<Battle, StudyError> {
    let red = format!("attributes.might = {might}");
    Ok(read(&format!("{GAMBLERS}{rules}"), &[&[GAMBLER, &red], &[GAMBLER]]).unwrap())
}

/// Blue needs 5 turns. Red needs as many with a blow of 20 to just under 25.
fn sure(amount: f64) -> Result<Battle, StudyError> {
    let red = format!("attack = {{ definition = 'blow', amount = {amount} }}");
    Ok(read("", &[&[MAN, &red], &[MAN, &blow(20)]]).unwrap())
}

/// Each kind deals 10, or 50 to the next. The dud is a rock with less health, and the hermit harms no one.
fn game(options: &BattleOptions) -> Battle {
    let kinds =
        [("rock", 1, 100, 10), ("scissors", 2, 100, 10), ("paper", 0, 100, 10), ("dud", 1, 40, 30)];
    let templates = kinds.map(|(name, team, health, might)| {
        format!("templates.{name} = {{ attributes = {{ team = {team}, health = {health}, might = {might} }}, abilities = ['play'] }}\n")
    });
    let rules = "effects.play.damage = { definition = 'blow', amount = '10 + 40 * (target.team - source.team == 1) + 40 * (target.team - source.team == -2)' }
        abilities.play.target_effects = ['play']
        battle.cost = 'might'\n";
    let units = kinds.map(|(name, ..)| format!("{{ template = '{name}', count = 2 }}")).join(",");
    let army: &[&str] = &[&format!("units = [{units}]")];
    read_with(&(templates.concat() + rules), &[army, army], options).unwrap()
}

fn names(matrix: &Matrix, kinds: impl IntoIterator<Item = usize>) -> Vec<&str> {
    kinds.into_iter().map(|kind| &*matrix.ranking[kind].name).collect()
}

#[test]
fn a_headline_tells_a_win_from_a_tie_from_luck_and_from_a_time_out() {
    let headline = |runs, battle: Result<Battle, _>| {
        Study::new(runs, 1).run(&battle.unwrap()).unwrap().headline
    };
    assert_eq!(headline(9, sure(50.0)), "Red won 100% of 9 runs, with a margin of +60% of health");
    assert_eq!(headline(9, sure(20.0)), "Nobody won in 9 runs; every army was beaten in 100%");
    assert!(headline(5, sure(50.0)).ends_with("may be luck"));
    assert!(headline(200, gamblers("battle.tick_limit = 1", 20.0)).starts_with("Red won"));
    assert!(headline(200, gamblers("battle.tick_limit = 2", 5.0)).contains("; time ran out in "));
    let pairs = (0..20).map(|seed| Study::new(2, seed).run(&gamblers("", 5.0).unwrap()).unwrap());
    let tie = pairs.into_iter().find(|own| own.armies[0].wins.count == 1).unwrap().headline;
    assert!(tie.starts_with("A tie: ") && tie.ends_with("each won 50% of 2 runs"), "{tie}");
}

#[test]
fn a_sweep_says_where_the_even_point_is_or_which_way_it_lies() {
    let even = |runs, values: &[f64]| Study::new(runs, 1).sweep("blow", values, sure).unwrap().even;
    for runs in [1, 3, 20] {
        assert_eq!(even(runs, &[5.0, 10.0, 30.0]), EvenPoint::Between { low: 10.0, high: 30.0 });
    }
    assert_eq!(even(9, &[10.0, 20.0, 30.0]), EvenPoint::At { value: 20.0 });
    assert_eq!(even(9, &[5.0, 10.0]), EvenPoint::Higher);
    assert_eq!(even(9, &[30.0, 90.0]), EvenPoint::Lower);
    assert_eq!(even(9, &[100.0, 200.0]), EvenPoint::Unknown);
    let idle = |amount| {
        Ok(read("battle.tick_limit = 2", &[&[MAN, &blow(amount as u32)], &[MAN]]).unwrap())
    };
    let stalled: Result<Sweep, StudyError> = Study::new(9, 1).sweep("blow", &[1.0, 2.0], idle);
    assert_eq!(stalled.unwrap().headline, "At every value of blow, time mostly ran out");
}

#[test]
fn a_sweep_has_its_last_value() {
    assert_eq!(Sweep::values(1.0, 12.0, Some(5.0)).unwrap(), [1.0, 6.0, 11.0, 12.0]);
    assert_eq!(Sweep::values(-0.3, 0.1, Some(0.1)).unwrap(), [-0.3, -0.2, -0.1, 0.0, 0.1]);
    assert_eq!([Sweep::values(2.0, 1.0, None), Sweep::values(0.0, 1.0, Some(1e-4))], [None, None]);
}

#[test]
fn solving_finds_the_value_that_makes_a_mirror() {
    let found =
        Study::new(400, 1).solve("might", [1.0, 20.0], |might| gamblers("", might)).unwrap();
    let EvenPoint::Solved { value, low: Some(low), high: Some(high) } = found.even else {
        panic!("{found:?}")
    };
    assert!(
        low < 5.0 && 5.0 < high && high - low < 3.0 && (low..=high).contains(&value),
        "{}",
        found.headline
    );
    assert_eq!(found.points[found.nearest].value, value);
}

#[test]
fn solving_a_fight_with_no_luck_closes_in_on_its_draws() {
    let solve = |range| Study::new(6, 1).solve("blow", range, sure).unwrap().even;
    let EvenPoint::Solved { value, low: Some(low), high: Some(high) } = solve([1.0, 99.0]) else {
        panic!()
    };
    assert!((18.5..20.0).contains(&low) && (25.0..26.5).contains(&high), "{low} {high}");
    assert!((20.0..25.0).contains(&value), "{value}");
    assert_eq!(solve([1.0, 10.0]), EvenPoint::Higher);
    assert!(matches!(solve([21.0, 99.0]), EvenPoint::Solved { low: None, .. }));
}

#[test]
fn a_budget_sizes_duels_and_armies_by_cost() {
    let battle = game(&BattleOptions::new());
    let units = |battle: &Battle| Vec::from_iter(battle.forces().iter().map(|army| army.units));
    let duel = |budget| battle.duel(["rock", "dud"], DuelSize::Budget(budget));
    assert_eq!(units(&duel(100.0).unwrap()), [10, 3]);
    assert_eq!(duel(29.0).unwrap_err(), DuelError::Unaffordable("dud".to_owned(), 30.0));
    // One of each kind costs 60.
    assert_eq!(units(&game(&BattleOptions::new().with_budget(600.0))), [40, 40]);
    let costless =
        read_with("", &[&[MAN, &blow(1)], &[MAN]], &BattleOptions::new().with_budget(9.0));
    assert!(costless.unwrap_err().to_string().contains("a budget needs costs"));
}

#[test]
fn a_matrix_finds_the_cycle_the_dominated_and_the_overpriced() {
    let matrix = Study::new(8, 1).matrix(&game(&BattleOptions::new()), 1).unwrap();
    let cycles = matrix.cycles.iter().map(|cycle| names(&matrix, cycle.kinds.clone()));
    assert!(
        cycles.clone().any(|cycle| cycle == ["rock", "scissors", "paper"]),
        "{:?}",
        matrix.cycles
    );
    assert!(cycles.clone().all(|cycle| cycle.len() == 3));
    let dominated = matrix.dominated.iter().map(|own| names(&matrix, [own.kind, own.by]));
    assert_eq!(Vec::from_iter(dominated), [["dud", "rock"]]);

    let equal =
        Study::new(8, 1).matrix(&game(&BattleOptions::new()), DuelSize::Budget(30.0)).unwrap();
    assert_eq!(
        names(&equal, equal.rating.as_ref().unwrap().below.iter().map(|own| own.kind)),
        ["dud"]
    );
    assert_eq!(equal.ranking.last().map(|kind| (kind.count, kind.cost)), Some((1, Some(30.0))));
    let rating = Study::new(40, 1).matrix(&game(&BattleOptions::new()), 1).unwrap().rating.unwrap();
    assert_eq!(rating.below[0].sentence, "dud has might 30, and ranks like a unit of 10");
}

#[test]
fn five_runs_show_no_counter_and_a_time_out_is_a_stalemate() {
    let matrix = Study::new(5, 1).matrix(&game(&BattleOptions::new()), 1).unwrap();
    assert!(matrix.cycles.is_empty() && matrix.dominated.is_empty());
    let units = "units = [{ template = 'man', count = 1 }, { template = 'mage', count = 1, abilities = [] }]";
    let idle = read("battle.tick_limit = 3", &[&[units, &blow(1)], &[MAN]]).unwrap();
    let matrix = Study::new(8, 1).matrix(&idle, 1).unwrap();
    assert!(matrix.matchups[0].is_stalemate);
    assert_eq!(matrix.headline, "None of 2 kinds won a duel; time ran out in 100% of the duels");
}

#[test]
fn a_patch_shows_only_in_the_matchups_that_it_changes_on_any_threads() {
    let before = game(&BattleOptions::new());
    let after = game(&BattleOptions::new().with_value("templates.dud.attributes.health", 900.0));
    let [found, again] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Study::new(10, 1).compare_matrices(&before, &after, 1)).unwrap()
    });
    assert_eq!(found, again);
    assert_eq!(found.before, Study::new(10, 1).matrix(&before, 1).unwrap());
    assert_eq!(found.after, Study::new(10, 1).matrix(&after, 1).unwrap());
    let changes = found.changes.iter().map(|own| (&*own.name, &*own.against, own.win_rates));
    let mut changes = Vec::from_iter(changes);
    changes.sort_by_key(|own| own.1);
    assert_eq!(changes, [("dud", "paper", [0.0, 1.0]), ("dud", "rock", [0.0, 1.0])]);
    let none = Study::new(10, 1).compare_matrices(&before, &before, 1).unwrap();
    assert_eq!(none.headline, "The change made no difference in 6 matchups");
}

#[test]
fn a_comparison_says_whether_a_change_is_real_and_refuses_other_armies() {
    let compare =
        |old, new| Study::new(20, 1).compare(&sure(old).unwrap(), &sure(new).unwrap()).unwrap();
    assert_eq!(
        compare(10.0, 50.0).headline,
        "The change is real: Red went from 0% to 100% of the wins"
    );
    assert!(compare(25.0, 50.0).headline.contains("margin of Red went from +20% to +60%"));
    assert!(!compare(50.0, 60.0).is_real);
    let three = read("", &[&[MAN, &blow(1)], &[MAN], &[MAN]]).unwrap();
    let refusal = Study::new(1, 1).compare(&sure(1.0).unwrap(), &three).unwrap_err();
    assert!(refusal.to_string().contains("the first has no army `Green`"), "{refusal}");
}

#[test]
fn a_change_that_only_deals_other_dice_is_seldom_called_real() {
    // The first roll is of no account, and shifts all that follow.
    let rules = GAMBLERS.replace("'chance(", "'d2 * chance(");
    let (before, after) =
        (gamblers("", 5.0).unwrap(), read(&rules, &[&[GAMBLER], &[GAMBLER]]).unwrap());
    let real =
        (0..60).filter(|&seed| Study::new(30, seed).compare(&before, &after).unwrap().is_real);
    assert!(real.count() <= 6);
}

#[test]
fn a_gate_passes_fails_or_asks_for_more_runs_and_a_mirror_never_fails() {
    let gate = |might, expected: &str, seed, runs: [u64; 2]| {
        let battle = gamblers(&format!("battle.expect = [{{ {expected} }}]"), might).unwrap();
        Study::new(runs[0], seed).gate(&battle, runs[1]).unwrap().verdict
    };
    let (even, close) = ("win_rate = [0.4, 0.6]", "margin = [-0.2, 0.2]");
    for expected in [even, close] {
        assert_eq!(gate(5.0, expected, 1, [100, 6400]), GateVerdict::Passed);
        assert_eq!(gate(19.0, expected, 1, [100, 6400]), GateVerdict::Failed);
        assert_eq!(gate(19.0, expected, 1, [3, 3]), GateVerdict::TooFewRuns);
    }
    assert_eq!(gate(19.0, "winner = 'red'", 1, [100, 400]), GateVerdict::Passed);
    assert_eq!(gate(19.0, "winner = 'Blue'", 1, [100, 400]), GateVerdict::Failed);
    for seed in 0..40 {
        let narrow = "win_rate = [0.499, 0.501], margin = [-0.001, 0.001]";
        assert_eq!(gate(5.0, narrow, seed, [10, 40]), GateVerdict::TooFewRuns, "{seed}");
    }
}

#[test]
fn a_bad_expectation_is_named_with_its_key_and_stops_only_the_gate() {
    for (expected, problem) in [
        ("winner = 'Rde'", "battle.expect.0.winner"),
        ("win_rate = [40, 60]", "as in [0.4, 0.6] for 40% to 60%"),
        ("army = 'Red'", "give a `winner`"),
        ("duel = ['gambler', 'man'], winner = 'man'", "`man` is in no army"),
        ("duel = ['gambler', 'gambler'], budget = 9, margin = [0, 1]", "a budget needs costs"),
        ("side = 3, winner = 'Red'", "need a `duel`"),
    ] {
        let battle = gamblers(&format!("battle.expect = [{{ {expected} }}]"), 5.0).unwrap();
        let error = format!("{:#}", battle.check_expectations().unwrap_err());
        assert!(
            error.replace(['[', ']'], ".").contains(&problem.replace(['[', ']'], ".")),
            "{error}"
        );
        assert!(Study::new(1, 1).gate(&battle, 1).is_err());
    }
}
