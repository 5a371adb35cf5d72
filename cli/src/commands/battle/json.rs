use maniple::scenario::{ArmyResult, BattleResult, Deeds, Ending};
use serde_json::{Map, Value, json};

use super::single::{PhaseTotal, Run};

/// How a fight went, with the `deeds` of each army's templates if they were counted.
pub fn fight_json(result: &BattleResult, deeds: Option<&[Vec<Deeds>]>) -> Value {
    let armies = result.armies.iter().enumerate();
    let armies = armies.map(|(place, own)| army(own, deeds.map(|deeds| &*deeds[place])));
    json!({
        "seed": result.seed,
        "ending": result.ending.map(Ending::name),
        "winner": result.winner().map(|army| &army.name),
        "ticks": result.ticks,
        "game_seconds": result.duration.as_secs_f64(),
        "hits": result.hits,
        "measure": result.measure,
        "armies": armies.collect::<Vec<_>>(),
        // Text, since many readers of JSON round a number past 53 bits.
        "state_hash": format!("{:016x}", result.state_hash),
    })
}

/// All but `timing` is the same on any machine and thread count.
pub(super) fn report(Run { result, deeds, timing, .. }: &Run) -> Value {
    let by_phase = |value: fn(&PhaseTotal) -> Value| -> Map<_, _> {
        timing.phases.iter().map(|total| (total.phase.to_string(), value(total))).collect()
    };
    let entities: usize = result.armies.iter().map(|army| army.units).sum();
    let mut results = fight_json(result, deeds.as_deref());
    results["entities"] = entities.into();
    results["operations"] = by_phase(|total| total.operations.into()).into();
    json!({
        "entities": entities,
        "ticks": result.ticks,
        "state_hash": results["state_hash"],
        "results": results,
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

fn army(army: &ArmyResult, deeds: Option<&[Deeds]>) -> Value {
    let templates = army.templates.iter().enumerate().map(|(place, kind)| {
        let mut row = deeds.map_or(json!({}), |deeds| json!(deeds[place]));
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
