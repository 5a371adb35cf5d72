//! Selecting entities, by measuring the distance to every one.

use super::{
    effects::Captured,
    fault::{Fault, Outcome},
    follow_ups::Errand,
    numbers::{difference, length},
    transaction::Transaction,
    world::{Entity, Handle},
};
use crate::scenario::{Area, Effect, Magnitude, Name, Party, Relation};

/// An attribute, the source's value of it, and how an entity's must compare.
#[derive(Clone)]
pub struct Team {
    attribute: Name,
    ours: f32,
    same: bool,
}

impl Entity {
    pub fn fits(&self, team: Option<&Team>) -> bool {
        team.is_none_or(|team| {
            self.value(&team.attribute).is_ok_and(|theirs| (theirs == team.ours) == team.same)
        })
    }
}

/// What an area's numbers came to.
#[derive(Clone, Default)]
pub struct Extent {
    radius: Option<f32>,
    angle: Option<f32>,
    size: [Option<f32>; 3],
    nearest: Option<f32>,
}

impl Extent {
    /// `sample` is also given what a number came to the last time.
    pub fn measure(
        &mut self,
        area: &Area,
        mut sample: impl FnMut(&Magnitude, f32) -> Outcome<f32>,
    ) -> Outcome {
        let round = [(&area.radius, &mut self.radius), (&area.angle, &mut self.angle)];
        let given = round.into_iter().filter_map(|(given, value)| Some((given.as_ref()?, value)));
        let edges = area.size.iter().flatten().zip(&mut self.size);
        for (magnitude, value) in
            given.chain(edges).chain(area.nearest.iter().zip([&mut self.nearest]))
        {
            *value = Some(sample(magnitude, value.unwrap_or(0.0))?.max(0.0));
        }
        self.angle = self.angle.map(|angle| angle.min(360.0));
        Ok(())
    }

    /// Whether the shape holds the point at `offset` from its centre.
    fn contains(&self, axis: [f32; 3], offset: [f32; 3]) -> bool {
        let distance = length(offset);
        let along = (offset[0] * axis[0] + offset[1] * axis[1]) + offset[2] * axis[2];
        let in_cone =
            |angle: f32| along >= (cosine(angle * 0.008_726_646) * distance) * length(axis);
        self.radius.is_none_or(|radius| distance <= radius)
            && self.angle.is_none_or(in_cone)
            && self.size.iter().flatten().zip(offset).all(|(edge, part)| part.abs() <= edge * 0.5)
    }
}

impl Transaction<'_> {
    pub fn read_team(
        &self,
        attribute: Option<&Name>,
        relation: Option<Relation>,
        source: Option<Handle>,
    ) -> Outcome<Option<Team>> {
        let Some(attribute) = attribute else { return Ok(None) };
        let ours = self.world.last_seen(source.ok_or(Fault::SourceRequired)?).value(attribute)?;
        Ok(Some(Team {
            attribute: attribute.clone(),
            ours,
            same: relation == Some(Relation::Same),
        }))
    }

    pub fn run_area(&mut self, effect: &Effect, target: Handle, captured: &Captured) -> Outcome {
        let (Some(area), source) = (&effect.area, captured.context.source) else { return Ok(()) };
        let mut middle = target;
        if area.angle.is_some() || area.around == Some(Party::Source) {
            middle = source.ok_or(Fault::SourceRequired)?;
        }
        let centre = self.world.last_seen(middle).position.ok_or(Fault::MissingPosition)?;
        let aim = self.world.last_seen(if area.angle.is_some() { target } else { middle }).position;
        let axis = difference(aim.ok_or(Fault::MissingPosition)?, centre);

        if self.is_cut {
            return Ok(());
        }
        let rules = self.rules;
        let takes_dead = area.include_dead == Some(true)
            || rules.names_death_tag(&[&area.requires, &area.requires_any]);
        let is_for_dead = |effect: &Name| takes_dead || rules.is_for_dead(effect);
        let mut selected = Vec::new();
        for handle in self.world.handles() {
            let entity = &self.world[handle];
            if let Some(offset) = entity.position.map(|position| difference(position, centre))
                && captured.extent.contains(axis, offset)
                && entity.check_tags(&area.requires, &area.requires_any, &area.blocks).is_ok()
                && entity.fits(captured.team.as_ref())
                && (area.include_source == Some(true) || Some(handle) != source)
                && (!entity.is_dead(rules) || area.effects.iter().any(is_for_dead))
            {
                selected.push((length(offset), handle));
            }
        }
        selected.sort_by(|a, b| a.partial_cmp(b).expect("no distance is nan"));
        selected.truncate(captured.extent.nearest.map_or(usize::MAX, |count| count as usize));
        for (_, handle) in selected {
            for effect in &area.effects {
                let errand = if is_for_dead(effect) { Errand::WHOLE } else { Errand::ForTheLiving };
                self.ask_for([effect], handle, &captured.context, &errand);
            }
        }
        Ok(())
    }
}

/// The sine of what `radians` lacks of a right angle, by eleven terms of its series.
fn cosine(radians: f32) -> f32 {
    let rest = std::f64::consts::FRAC_PI_2 - f64::from(radians);
    let mut sum = 1.0;
    for term in (1..=10).rev() {
        sum = 1.0 - sum * (rest * rest) / f64::from(2 * term * (2 * term + 1));
    }
    (rest * sum) as f32
}
