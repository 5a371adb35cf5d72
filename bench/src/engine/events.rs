//! Maniple's events in the terms that all implementations share.

use maniple::{EventData, Fault, FlightResult};

use super::definitions::Catalog;
use crate::digest::Digest;
use crate::log::{Completion, DamageApplied, Finish, Pulse};
use crate::rules::{self, Ending, Wound};

pub fn digest(event: &EventData, catalog: &Catalog, digest: &mut Digest) {
    match event {
        EventData::DamageApplied(hit) => digest.damage(DamageApplied {
            target: hit.target.index(),
            source: hit.source.expect("every hit has a source").index(),
            wound: Wound {
                definition: number(&catalog.damage, hit.definition),
                critical: hit.critical,
                killed: hit.killed,
                final_damage: hit.final_damage,
                shield_damage: hit.shield_damage,
                health_damage: hit.health_damage,
            },
        }),
        EventData::RequestCompleted(completion) => digest.completion(Completion {
            id: completion.id.number(),
            result: completion.result.as_ref().map(|_| ()).map_err(|&cause| fault(cause)),
        }),
        EventData::EffectPulsed(pulse) => digest.pulse(Pulse {
            target: pulse.handle.entity().index(),
            handle: pulse.handle.id().get(),
            number: pulse.number as u32,
            definition: number(&catalog.effects, pulse.effect),
        }),
        EventData::ProjectileFinished(finish) => digest.finish(Finish {
            target: finish.flight.target.index(),
            source: finish.flight.source.index(),
            id: finish.flight.id.get(),
            ending: match finish.result {
                FlightResult::Hit => Ending::Hit,
                FlightResult::Expired => Ending::Expired,
                FlightResult::TargetLost => Ending::TargetLost,
                other => unreachable!("no workload ends a flight as {other}"),
            },
        }),
        other => unreachable!("no workload logs {}", other.kind()),
    }
}

fn number<Id: PartialEq>(ids: &[Id], id: Id) -> u8 {
    ids.iter().position(|known| *known == id).expect("the catalog has every definition") as u8
}

fn fault(fault: Fault) -> rules::Fault {
    match fault {
        Fault::StaleTarget => rules::Fault::StaleTarget,
        Fault::StaleSource => rules::Fault::StaleSource,
        Fault::SelfDamage => rules::Fault::SelfDamage,
        Fault::PolicyDenied { .. } => rules::Fault::PolicyDenied,
        Fault::BlockedTag { .. } => rules::Fault::BlockedTag,
        Fault::TargetDead => rules::Fault::TargetDead,
        Fault::Busy => rules::Fault::Busy,
        Fault::OnCooldown => rules::Fault::OnCooldown,
        Fault::Insufficient { .. } => rules::Fault::Insufficient,
        other => unreachable!("no workload fails with {}", other.name()),
    }
}
