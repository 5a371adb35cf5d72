//! The beginning and the end of each effect instance, zone and lifecycle.
//!
//! A listener can end something before its beginning is published, so their order is not checked.

use std::collections::BTreeMap;

use super::{Line, Verdict};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    Instance(u64),
    Lifecycle(u64),
}

#[derive(Default)]
struct Life<'a> {
    beginning: Option<Line<'a>>,
    commit: Option<Line<'a>>,
    end: Option<Line<'a>>,
}

impl<'a> Life<'a> {
    /// An activation with no cast begins with its commit.
    fn first_line(&self) -> Option<Line<'a>> {
        self.beginning.or(self.commit)
    }
}

pub fn check(lines: &[Line]) -> Verdict {
    let mut lives: BTreeMap<Subject, Life> = BTreeMap::new();
    for &line in lines {
        let subject = line
            .integer("handle")
            .map(Subject::Instance)
            .or(line.integer("lifecycle").map(Subject::Lifecycle));
        let Some(subject) = subject else { continue };
        let life = lives.entry(subject).or_default();
        match line.event() {
            "effect_applied" | "zone_opened" | "ability_started" => {
                line.require(life.beginning.replace(line).is_none(), "it begins twice")?
            }
            "ability_committed" => {
                line.require(life.commit.replace(line).is_none(), "it commits twice")?
            }
            "effect_removed" | "zone_closed" | "ability_ended" | "ability_failed" => {
                line.require(life.end.replace(line).is_none(), "it ends twice")?
            }
            _ => {}
        }
    }
    for life in lives.values() {
        if let Some(end) = life.end {
            end.require(life.first_line().is_some(), "it ends but never begins")?;
        }
    }
    let mut sightings =
        lines.iter().filter(|line| matches!(line.event(), "inspected" | "entity_destroyed"));
    sightings.try_for_each(|&line| check_sighting(line, &lives))
}

/// An inspection shows what is on an entity, and a destruction shows that nothing is.
fn check_sighting(line: Line, lives: &BTreeMap<Subject, Life>) -> Verdict {
    let instances = line.fields["effects"].as_array().into_iter().flatten();
    let instances =
        instances.filter_map(|instance| instance["handle"].as_u64()).map(Subject::Instance);
    let present: Vec<Subject> =
        instances.chain(line.integer("lifecycle").map(Subject::Lifecycle)).collect();
    for (subject, life) in lives {
        if present.contains(subject) {
            line.require(
                life.end.is_none_or(|end| end.number > line.number),
                "something outlives its end",
            )?;
        } else if life.end.is_none()
            && let Some(first) = life.first_line().filter(|it| it.event() != "zone_opened")
        {
            line.require(
                first.number > line.number || first.entity() != line.entity(),
                "something is gone without an end",
            )?;
        }
    }
    Ok(())
}
