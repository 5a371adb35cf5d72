//! The numbers in the header are the engine's.

use maniple::*;

const HEADER: &str = include_str!("../include/maniple.h");

fn expect(group: &str, name: &str, number: u32) {
    let line = format!("#define MANIPLE_{group}_{} {number}", name.to_uppercase());
    assert!(HEADER.lines().any(|other| other == line), "{line}");
}

#[test]
fn the_header_has_every_fault_event_phase_and_detail_under_the_engines_number() {
    Fault::CODES.iter().for_each(|&(code, name)| expect("ERROR", name, code.into()));
    macro_rules! groups {
        ($($group:literal $type:ty,)+) => {
            $(<$type>::ALL.iter().for_each(|&value| expect($group, value.name(), value as u32));)+
        };
    }
    groups! {
        "EVENT" EventKind,
        "PHASE" Phase,
        "DISPOSITION" Disposition,
        "REMOVAL" RemovalReason,
        "FLIGHT" FlightResult,
        "DEATH" DeathResult,
        "END" EndReason,
        "OP" ChangeOp,
    }
}
