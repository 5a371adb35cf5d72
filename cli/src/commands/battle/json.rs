use maniple::scenario::{ArmyResult, BattleResult, Ending};
use serde_json::{Map, Value, json};

use super::single::{PhaseTotal, Timing};

/// All but `timing` is the same on any machine and thread count.
pub(super) fn report(result: &BattleResult, timing: &Timing) -> Value {
    let by_phase = |value: fn(&PhaseTotal) -> Value| -> Map<_, _> {
        timing.phases.iter().map(|total| (total.phase.to_string(), value(total))).collect()
    };
    let entities: usize = result.armies.iter().map(|army| army.units).sum();
    // Text, since many readers of JSON round a number past 53 bits.
    let state_hash = format!("{:016x}", result.state_hash);
    json!({
        "entities": entities,
        "ticks": result.ticks,
        "state_hash": state_hash,
        "results": {
            "seed": result.seed,
            "ending": result.ending.map(Ending::name),
            "winner": result.winner().map(|army| &army.name),
            "entities": entities,
            "ticks": result.ticks,
            "game_seconds": result.duration.as_secs_f64(),
            "hits": result.hits,
            "armies": result.armies.iter().map(army).collect::<Vec<_>>(),
            "operations": by_phase(|total| total.operations.into()),
            "state_hash": state_hash,
        },
        "timing": {
            "threads": timing.threads,
            "deployment_seconds": timing.deployment.as_secs_f64(),
            "fight_seconds": timing.fight.as_secs_f64(),
            "driver_seconds": timing.driver().as_secs_f64(),
            "phase_seconds": by_phase(|total| total.time.as_secs_f64().into()),
            "hits_per_second": timing.each_second(result.hits),
        },
    })
}

fn army(army: &ArmyResult) -> Value {
    let templates = (army.templates.iter())
        .map(|kind| json!({ "name": kind.name, "units": kind.units, "survivors": kind.survivors }));
    json!({
        "name": army.name,
        "won": army.won,
        "units": army.units,
        "survivors": army.survivors,
        "templates": templates.collect::<Vec<_>>(),
    })
}
