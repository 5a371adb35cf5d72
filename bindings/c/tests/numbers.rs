//! The numbers in the header are the engine's.

use maniple::{EventKind, Fault};

const HEADER: &str = include_str!("../include/maniple.h");

#[test]
fn the_header_has_every_fault_and_event_under_the_engines_number() {
    let faults = Fault::CODES.iter().map(|&(code, name)| ("ERROR", name, u32::from(code)));
    let events = EventKind::ALL.iter().map(|&kind| ("EVENT", kind.name(), kind as u32));
    for (group, name, number) in faults.chain(events) {
        let line = format!("#define MANIPLE_{group}_{} {number}", name.to_uppercase());
        assert!(HEADER.lines().any(|other| other == line), "{line}");
    }
}
