//! Queued requests, from acceptance to completion.

use std::collections::{BTreeMap, BTreeSet};

use super::{Line, Verdict};
use crate::scenario::{Effect, Scenario};

pub fn check_order(lines: &[Line]) -> Verdict {
    let mut last_ids = BTreeMap::new();
    for line in lines.iter().filter(|line| line.event() == "request_completed") {
        let (queue, id) = (line.text("queue"), line.integer("id").unwrap_or_default());
        let last = last_ids.insert(queue, id).unwrap_or(0);
        // Deactivations take ids from the death queue's counter, and leave gaps.
        let in_turn = if queue == "death" { id > last } else { id == last + 1 };
        line.require(in_turn, "a request completes out of turn")?;
    }
    Ok(())
}

/// One account of what the queues hold.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Ledger<'a> {
    last_ids: BTreeMap<&'a str, u64>,
    waiting: BTreeSet<(&'a str, u64)>,
    /// Queues that had work as this tick began, and have completed nothing in it.
    owing: BTreeSet<&'a str>,
}

impl<'a> Ledger<'a> {
    fn accept(mut self, queue: &'a str, id: u64) -> Option<Self> {
        let last = self.last_ids.insert(queue, id).unwrap_or(0);
        // A listener's kill can be published before the kill that it heard of.
        let in_turn = queue == "death" || id == last + 1;
        (in_turn && self.waiting.insert((queue, id))).then_some(self)
    }

    fn complete(mut self, queue: &'a str, id: u64) -> Option<Self> {
        self.owing.remove(queue);
        self.waiting.remove(&(queue, id)).then_some(self)
    }

    /// A budget is at least 1, so every tick serves every queue that has work.
    fn pass_ticks(mut self, ticks: u64) -> Option<Self> {
        let served = self.owing.is_empty() && (ticks == 1 || self.waiting.is_empty());
        self.owing = self.waiting.iter().map(|&(queue, _)| queue).collect();
        served.then_some(self)
    }
}

/// The queues that a line may have put a request in, and the request's id.
fn acceptance(line: Line) -> Option<(&'static [&'static str], u64)> {
    if line.text("death") == "destruction_queued" {
        return Some((&["death"], line.integer("death_id")?));
    }
    let queues: &[&str] = match line.text("do") {
        "restore" => &["state_restore"],
        "restore_attributes" => &["attribute_restore"],
        "change" => &["attribute_change"],
        "tag" => &["tag_change"],
        "apply" => &["instant_effect", "persistent_effect"],
        "remove" => &["persistent_effect"],
        "damage" => &["damage"],
        "activate" | "grant" | "revoke" | "cancel" | "interrupt" | "change_ability" => &["ability"],
        _ => return None,
    };
    Some((queues, line.integer("id")?))
}

/// An `apply` step does not say which of two queues took it, so every account that still fits
/// the trace is kept. The trace is wrong when none is left.
pub fn check_completions(lines: &[Line], scenario: &Scenario) -> Verdict {
    let mut ledgers = BTreeSet::from([Ledger::default()]);
    let mut tick = 0;
    // A death that is no hit's joins the death queue with no line that says so. So does
    // a summon that has a lifetime, and the target of an effect that destroys.
    let lifetimes =
        scenario.effects.values().flat_map(|it| &it.spawn).filter(|it| it.lifetime.is_some());
    let mortals = Vec::from_iter(lifetimes.map(|spawn| &spawn.template));
    let destroys = |effect: &Effect| effect.destroys == Some(true);
    let mut unexplained_deaths = 0_i64;
    for &line in lines {
        unexplained_deaths += i64::from(line.event() == "entity_killed");
        unexplained_deaths += i64::from(
            line.event() == "entity_spawned" && mortals.contains(&&line.name("template")),
        );
        unexplained_deaths += i64::from(line.body(scenario).is_some_and(destroys));
        unexplained_deaths -= i64::from(line.fields["killed"] == true);
        if line.tick() > tick {
            ledgers = ledgers
                .into_iter()
                .filter_map(|ledger| ledger.pass_ticks(line.tick() - tick))
                .collect();
            line.require(!ledgers.is_empty(), "an earlier tick passed over a waiting request")?;
            tick = line.tick();
        }
        if let Some((queues, id)) = acceptance(line) {
            let accounts = ledgers.iter().flat_map(|ledger| {
                queues.iter().filter_map(|queue| ledger.clone().accept(queue, id))
            });
            ledgers = accounts.collect();
            line.require(!ledgers.is_empty(), "the id is not its queue's next")?;
        }
        if line.event() == "request_completed" {
            let (queue, id) = (line.text("queue"), line.integer("id").unwrap_or_default());
            let unannounced = |ledger: &Ledger| !ledger.waiting.contains(&(queue, id));
            if queue == "death" && unexplained_deaths > 0 && ledgers.iter().all(unannounced) {
                unexplained_deaths -= 1;
                ledgers =
                    ledgers.into_iter().filter_map(|ledger| ledger.accept(queue, id)).collect();
            }
            ledgers = ledgers.into_iter().filter_map(|ledger| ledger.complete(queue, id)).collect();
            line.require(!ledgers.is_empty(), "the request that completes was not waiting")?;
        }
    }
    let served = ledgers.iter().any(|ledger| ledger.owing.is_empty());
    lines
        .last()
        .map_or(Ok(()), |line| line.require(served, "the last tick passed over a waiting request"))
}
