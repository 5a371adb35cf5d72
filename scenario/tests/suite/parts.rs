//! Studies whose fights run on other machines.

use std::sync::Arc;

use maniple_scenario::{Batch, Battle, BattleOptions, Document, Farm, Format, Study, StudyError};

/// The example, whose roster is no longer where it says.
fn border(options: BattleOptions) -> Battle {
    let path = format!("{}/../examples/battles/border.toml", env!("CARGO_MANIFEST_DIR"));
    let (text, here) = (std::fs::read_to_string(&path).unwrap(), Battle::load(&path).unwrap());
    let (name, _, bytes) = &here.roster_contents()[0];
    let options = options.with_roster_contents(name, "nowhere.csv", bytes);
    let document = Document::parse("nowhere.toml", &text, Format::Toml).unwrap();
    Battle::from_document(&document, &options.with_scale(0.0001)).unwrap()
}

/// Does two jobs at a time, and then has its way with the parts.
#[derive(Debug)]
struct Pairs(fn(&mut Vec<String>));

impl Farm for Pairs {
    fn run(&self, batches: Vec<Batch>) -> Option<Vec<Vec<String>>> {
        let parts = |Batch { text, jobs }| {
            let part = |first| Study::run_part(&text, first..jobs.end.min(first + 2)).unwrap();
            let mut parts = jobs.clone().step_by(2).map(part).collect();
            self.0(&mut parts);
            parts
        };
        Some(batches.into_iter().map(parts).collect())
    }
}

#[test]
fn every_question_has_the_same_answer_on_a_farm() {
    let at = |rate| Ok::<_, StudyError>(border(BattleOptions::new().with_value("rate", rate)));
    let (before, after) = (at(2.0).unwrap(), at(1.0).unwrap());
    let names = before.ruleset().definitions();
    let duel = before.duel([0, 1].map(|kind| names.name(before.kinds()[kind])), 2).unwrap();
    let answers = |study: Study| {
        (
            study.run(&duel).unwrap(),
            study.compare(&before, &after).unwrap(),
            study.sweep("rate", &[1.0, 2.0], at).unwrap(),
            study.matrix(&before, 1).unwrap(),
            study.compare_matrices(&before, &after, 1).unwrap(),
        )
    };
    let farmed = Study::new(3, 9).with_farm(Arc::new(Pairs(|_| ())));
    assert_eq!(answers(farmed.clone()), answers(Study::new(3, 9)));
    assert_eq!(farmed.fights_started(), 0);
}

#[test]
fn parts_that_lose_or_repeat_a_run_are_refused() {
    let battle = border(BattleOptions::new());
    let faults: [fn(&mut Vec<String>); 3] = [
        |parts| _ = parts.pop(),
        |parts| _ = parts.remove(0),
        |parts| parts.push(parts[1].clone()),
    ];
    for fault in faults {
        let error = Study::new(3, 9).with_farm(Arc::new(Pairs(fault))).run(&battle).unwrap_err();
        assert!(error.to_string().contains("exactly once"), "{error}");
    }
}

#[test]
fn a_battle_does_not_lose_its_tactics_on_the_way_to_a_farm() {
    let battle = border(BattleOptions::new()).with_tactics(|turn| turn.follow_orders());
    let error = Study::new(1, 9).with_farm(Arc::new(Pairs(|_| ()))).run(&battle).unwrap_err();
    assert!(error.to_string().contains("tactics"), "{error}");
}

#[test]
fn a_stopped_study_gives_no_result() {
    let (study, battle) = (Study::new(u64::MAX, 9), border(BattleOptions::new()));
    study.stop();
    assert!(study.run(&battle).is_err() && study.matrix(&battle, 1).is_err());
}
