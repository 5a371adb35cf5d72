use maniple::scenario::{ArmyResult, Deeds, Ending};
use serde_json::{Map, Value, json};

use super::single::{PhaseTotal, Run};

/// All but `timing` is the same on any machine and thread count.
pub(super) fn report(Run { result, deeds, timing, .. }: &Run) -> Value {
    let armies = result.armies.iter().zip(deeds.iter().flatten());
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
            "measure": result.measure,
            "armies": armies.map(|(own, deeds)| army(own, deeds)).collect::<Vec<_>>(),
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

fn army(army: &ArmyResult, deeds: &[Deeds]) -> Value {
    let templates = army.templates.iter().zip(deeds).map(|(kind, deeds)| {
        let mut row = json!(deeds);
        (row["name"], row["units"]) = (json!(kind.name), json!(kind.units));
        (row["survivors"], row["absent"]) = (json!(kind.survivors), json!(kind.absent));
        row["summoned"] = json!(kind.summoned);
        row
    });
    json!({
        "name": army.name,
        "won": army.won,
        "units": army.units,
        "survivors": army.survivors,
        "absent": army.absent,
        "left": army.left,
        "margin": army.margin,
        "templates": templates.collect::<Vec<_>>(),
    })
}
