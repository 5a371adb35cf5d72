//! C and C# have every request, event and fault that Rust has.

use maniple::*;
use maniple_c::{ManipleRequest, ManipleSnapshot, REQUESTS};

const HEADER: &str = include_str!("../include/maniple.h");
const ENUMS: &str = include_str!("../../csharp/Runtime/Generated/Enums.cs");
const CONSTRUCTORS: &str = include_str!("../../csharp/Runtime/Generated/Requests.cs");

fn expect(prefix: &str, csharp: &str, name: &str, number: u32) {
    let line = format!("#define MANIPLE_{prefix}_{} {number}", name.to_uppercase());
    assert!(HEADER.lines().any(|other| other == line), "the header lacks {line}");
    let members =
        ENUMS.split(&format!("enum {csharp} :")).nth(1).unwrap().split('}').next().unwrap();
    let shift = if csharp == "EventKind" { "1ul << " } else { "" };
    let member = format!("{} = {shift}{number},", name.replace('_', ""));
    assert!(
        members.lines().any(|line| line.trim().eq_ignore_ascii_case(&member)),
        "C# lacks {member}"
    );
}

#[test]
fn every_event_and_fault_has_the_engines_number() {
    Fault::CODES.iter().for_each(|&(code, name)| expect("ERROR", "Status", name, code.into()));
    EventKind::ALL.iter().for_each(|&kind| expect("EVENT", "EventKind", kind.name(), kind as u32));
}

#[test]
fn every_request_has_a_number_that_makes_it() {
    let mut rules = Definitions::new();
    let unit = rules.define("unit", TemplateDefinition::new()).unwrap();
    let mut world = World::new(rules);
    let unit = world.spawn(unit).unwrap();
    let snapshot = ManipleSnapshot(world.snapshot(unit).unwrap().into());
    assert_eq!(REQUESTS.len(), Command::KINDS.len());
    for &name in Command::KINDS {
        let own = REQUESTS
            .iter()
            .find(|own| own.name == name)
            .unwrap_or_else(|| panic!("C lacks {name}"));
        expect(
            "REQUEST",
            "RequestKind",
            own.constant.trim_start_matches("MANIPLE_REQUEST_"),
            own.number,
        );
        assert!(CONSTRUCTORS.contains(&format!("static Request {name}(")), "C# lacks {name}");

        let flat =
            ManipleRequest { number: 1, snapshot: &snapshot, ..ManipleRequest::new(own.number) };
        #[allow(unsafe_code)]
        let command = unsafe { flat.command(&world) }.ok().unwrap();
        assert!(
            format!("{command:?}").starts_with(&format!("{name}(")),
            "{name} makes {command:?}"
        );
    }
}

#[test]
fn one_list_of_operations_serves_attributes_and_abilities() {
    for (change, ability) in ChangeOp::ALL.iter().zip(AbilityOp::ALL) {
        assert_eq!(change.name(), ability.name());
    }
}

#[test]
fn the_csharp_packages_have_the_engines_version() {
    let version = env!("CARGO_PKG_VERSION");
    assert!(
        include_str!("../../csharp/package.json").contains(&format!(r#""version": "{version}""#))
    );
    assert!(include_str!("../../csharp/Maniple.csproj").contains(&format!("<Version>{version}<")));
}
