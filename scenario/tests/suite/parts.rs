//! Battles and studies that travel to another machine.

use maniple_scenario::{Battle, BattleOptions, Document, Format, Study, StudyPart};

fn example(name: &str) -> Document {
    Document::load(format!("{}/../examples/battles/{name}.toml", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

fn small() -> BattleOptions {
    BattleOptions::new().with_scale(0.001)
}

#[test]
fn parts_add_up_to_the_study_only_if_they_have_each_run_once() {
    for name in ["ambush", "border"] {
        let battle = Battle::from_document(&example(name), &small()).unwrap();
        let study = Study::new(5, 9);
        let [last, first, middle] = [3..99, 0..1, 1..3].map(|runs| -> StudyPart {
            let text = serde_json::to_string(&study.run_part(&battle, runs).unwrap()).unwrap();
            serde_json::from_str(&text).unwrap()
        });
        let combine =
            |parts: &[&StudyPart]| study.combine(&battle, parts.iter().copied().cloned().collect());
        assert_eq!(combine(&[&last, &first, &middle]), Some(study.run(&battle).unwrap()), "{name}");
        assert_eq!(combine(&[&first, &middle]), None);
        assert_eq!(combine(&[&first, &last]), None);
        assert_eq!(combine(&[&first, &middle, &middle, &last]), None);
    }
}

#[test]
fn a_battle_with_the_texts_of_its_rosters_reads_no_file() {
    let document = example("border");
    let here = Battle::from_document(&document, &small()).unwrap();
    let copy = Document::parse("nowhere/border.toml", document.text(), Format::Toml).unwrap();
    assert!(Battle::from_document(&copy, &small()).is_err());
    let options =
        here.roster_contents().fold(small(), |own, (name, text)| own.with_roster_text(name, text));
    let there = Battle::from_document(&copy, &options).unwrap();
    assert_eq!(there.start(1).unwrap().finish(), here.start(1).unwrap().finish());
}
