//! Selecting entities, by measuring the distance to every one.

use super::{
    effects::{Captured, Context},
    fault::{Fault, Outcome},
    numbers::{difference, length},
    transaction::Transaction,
    world::{Entity, Handle},
};
use crate::scenario::{Area, Magnitude, Name, Party, Relation};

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
    /// Empty but for a box.
    size: Vec<f32>,
    nearest: Option<usize>,
}

impl Extent {
    pub fn of(area: &Area, mut sample: impl FnMut(&Magnitude) -> Outcome<f32>) -> Outcome<Self> {
        let mut number = |magnitude: &Magnitude| sample(magnitude).map(|value| value.max(0.0));
        Ok(Self {
            radius: area.radius.as_ref().map(&mut number).transpose()?,
            angle: area.angle.as_ref().map(&mut number).transpose()?.map(|it| it.min(360.0)),
            size: area.size.iter().flatten().map(&mut number).collect::<Outcome<_>>()?,
            nearest: area.nearest.as_ref().map(&mut number).transpose()?.map(|it| it as usize),
        })
    }

    /// Whether the shape holds the point at `offset` from its centre.
    fn contains(&self, axis: [f32; 3], offset: [f32; 3]) -> bool {
        let distance = length(offset);
        let along = (offset[0] * axis[0] + offset[1] * axis[1]) + offset[2] * axis[2];
        let in_cone =
            |angle: f32| along >= (cosine(angle * 0.008_726_646) * distance) * length(axis);
        self.radius.is_none_or(|radius| distance <= radius)
            && self.angle.is_none_or(in_cone)
            && self.size.iter().zip(offset).all(|(edge, part)| part.abs() <= edge * 0.5)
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
        let ours = self.world.source(source.ok_or(Fault::SourceRequired)?)?.value(attribute)?;
        Ok(Some(Team {
            attribute: attribute.clone(),
            ours,
            same: relation == Some(Relation::Same),
        }))
    }

    /// `context` is what the follow-ups get.
    pub fn run_area(
        &mut self,
        area: &Area,
        target: Handle,
        captured: &Captured,
        context: &Context,
    ) -> Outcome {
        let mut middle = &self.world[target];
        if area.angle.is_some() || area.around == Some(Party::Source) {
            middle = self.world.source(captured.source.ok_or(Fault::SourceRequired)?)?;
        }
        let centre = middle.position.ok_or(Fault::MissingPosition)?;
        let aim = if area.angle.is_some() { self.world[target].position } else { Some(centre) };
        let axis = difference(aim.ok_or(Fault::MissingPosition)?, centre);

        if self.is_cut {
            return Ok(());
        }
        let mut selected = Vec::new();
        for handle in self.world.handles() {
            let entity = &self.world[handle];
            if let Some(offset) = entity.position.map(|position| difference(position, centre))
                && captured.extent.contains(axis, offset)
                && entity.check_tags(&area.requires, &area.requires_any, &area.blocks).is_ok()
                && entity.fits(captured.team.as_ref())
                && (area.include_source == Some(true) || Some(handle) != captured.source)
            {
                selected.push((length(offset), handle));
            }
        }
        selected.sort_by(|a, b| a.partial_cmp(b).expect("no distance is nan"));
        for (_, handle) in selected.into_iter().take(captured.extent.nearest.unwrap_or(usize::MAX))
        {
            self.ask_for(&area.effects, handle, context);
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
