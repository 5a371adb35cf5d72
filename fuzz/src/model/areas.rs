//! Selecting entities, by measuring the distance to every one.

use super::{
    fault::Outcome,
    follow_ups::Errand,
    numbers::{cosine_of_half, difference, length},
    rules::Rules,
    samples::{Captured, Samples},
    transaction::Transaction,
    world::{Entity, Handle},
};
use crate::scenario::{Area, Effect, Magnitude, Name, Party, Place, Relation};

/// An attribute, the source's value of it, and how an entity's must compare.
#[derive(Clone)]
pub struct Team {
    attribute: Name,
    ours: f32,
    same: bool,
}

impl Team {
    pub fn of(team: &Option<Name>, relation: Option<Relation>, samples: &Samples) -> Option<Self> {
        let same = relation == Some(Relation::Same);
        team.as_ref().map(|name| Self { attribute: name.clone(), ours: samples.get(name), same })
    }
}

impl Entity {
    pub fn fits(&self, team: Option<&Team>) -> bool {
        team.is_none_or(|team| {
            self.value(&team.attribute).is_ok_and(|theirs| (theirs == team.ours) == team.same)
        })
    }
}

/// An area that has its place and its numbers.
#[derive(Clone)]
pub struct Region {
    centre: [f32; 3],
    /// That of a cone.
    axis: [f32; 3],
    captured: Captured,
}

/// All that an effect's area needs to select.
pub struct Selection {
    region: Region,
    target: Handle,
    /// The zone that pulses.
    zone: Option<u64>,
}

/// Whom an area or a chain looks for.
pub struct Search<'a> {
    area: &'a Area,
    takes_dead: bool,
    /// The zones that keep it from those whom they cover.
    rivals: Vec<Region>,
}

/// An entity, and how far it is from the centre.
type Found = (f32, Handle);

fn is_for_dead(rules: &Rules, area: &Area, effect: Option<&Name>) -> bool {
    area.include_dead == Some(true)
        || rules.mortality().names_death_tag(&[&area.requires, &area.requires_any])
        || effect.is_some_and(|effect| rules.is_for_dead(effect))
}

impl<'a> Search<'a> {
    pub fn new(rules: &Rules, area: &'a Area, effects: &[Name]) -> Self {
        let effect = effects.iter().find(|effect| rules.is_for_dead(effect));
        Self { area, takes_dead: is_for_dead(rules, area, effect), rivals: Vec::new() }
    }
}

impl Region {
    pub fn around(centre: [f32; 3], captured: &Captured) -> Self {
        Self { centre, axis: [0.0; 3], captured: captured.clone() }
    }

    fn number(&self, key: &Option<Magnitude>) -> Option<f32> {
        self.captured.samples.given(key).map(|number| number.max(0.0))
    }

    pub fn jumps(&self, area: &Area) -> usize {
        self.number(&area.jumps).unwrap_or(0.0).min(1024.0) as usize
    }

    fn admits(&self, area: &Area, entity: &Entity) -> bool {
        entity.check_tags(&area.requires, &area.requires_any, &area.blocks).is_ok()
            && entity.fits(Team::of(&area.team, area.relation, &self.captured.samples).as_ref())
    }

    /// The distance to an entity that it covers by its shape, tags and team.
    fn covers(&self, area: &Area, handle: Handle, entity: &Entity) -> Option<f32> {
        let (offset, axis) = (difference(entity.position?, self.centre), self.axis);
        let distance = length(offset);
        let along = (offset[0] * axis[0] + offset[1] * axis[1]) + offset[2] * axis[2];
        let in_cone =
            |angle: f32| along >= (cosine_of_half(angle.min(360.0)) * distance) * length(axis);
        let in_box = |(edge, part): (&Magnitude, f32)| {
            part.abs() <= (self.captured.samples.get(edge).max(0.0) + 2.0 * entity.radius) * 0.5
        };
        let is_covered = self.number(&area.radius).is_none_or(|it| distance <= it + entity.radius)
            && self.number(&area.angle).is_none_or(in_cone)
            && area.size.iter().flatten().zip(offset).all(in_box)
            && (area.include_source == Some(true) || Some(handle) != self.captured.context.source)
            && self.admits(area, entity);
        is_covered.then_some(distance)
    }
}

impl Transaction<'_> {
    pub fn run_area(
        &mut self,
        name: &Name,
        target: Handle,
        captured: &Captured,
        zone: Option<u64>,
    ) -> Outcome {
        let (effect, context) = (&self.rules.effects[name], &captured.context);
        let Some(area) = &effect.area else { return Ok(()) };
        let is_around_source = area.angle.is_some() || area.around == Some(Party::Source);
        let middle = if is_around_source { Place::Source } else { Place::Target };
        let mut region = Region::around(self.world.place(middle, target, context)?, captured);
        if area.angle.is_some() {
            region.axis =
                difference(self.world.place(Place::Target, target, context)?, region.centre);
        }
        let selection = Selection { region, target, zone };
        match (self.is_cut, self.is_mourning) {
            (true, _) => {}
            (_, true) => self.ask_for_step(name, context, Errand::Select(selection.into())),
            _ => self.select(effect, &selection),
        }
        Ok(())
    }

    /// Asks for the effects of an area.
    pub fn select(&mut self, effect: &Effect, Selection { region, target, zone }: &Selection) {
        let area = effect.area.as_ref().expect("it has an area");
        let mut search = Search::new(self.rules, area, &area.effects);
        search.rivals = zone.map(|id| self.rivals_of(id)).unwrap_or_default();
        let (first_hop, mut victims) = match area.jumps {
            Some(_) => self.select_chain(&search, region, *target),
            None => (
                0,
                self.find(
                    &search,
                    region,
                    area.exclude_target.filter(|&it| it).map(|_| *target).as_slice(),
                ),
            ),
        };
        victims.truncate(region.number(&area.limit).map_or(usize::MAX, |limit| limit as usize));
        let mut centre = region.centre;
        let hands_on = !self.rules.has_calls || self.rules.may_read_area(&area.effects);
        for (hop, &found @ (_, victim)) in (first_hop..).zip(&victims) {
            let values = [
                ("distance", self.edge(found)),
                ("count", victims.len() as f32),
                ("hop", hop as f32),
            ];
            let context = match hands_on {
                true => region.captured.context.with_values("area", values).with_point(centre),
                false => region.captured.context.clone(),
            };
            for effect in &area.effects {
                let is_for_all = is_for_dead(self.rules, area, Some(effect));
                let errand = if is_for_all { Errand::WHOLE } else { Errand::ForTheLiving };
                self.ask_for([effect], victim, &context, &errand);
            }
            if area.jumps.is_some() {
                centre = self.world.position(victim).expect("it was selected");
            }
        }
    }

    /// The hop of the first, and all of them.
    fn select_chain(
        &mut self,
        search: &Search,
        region: &Region,
        target: Handle,
    ) -> (usize, Vec<Found>) {
        let (mut taken, mut region) = (Vec::from_iter(target.entity()), region.clone());
        let is_fit = self.world.get(target).is_some_and(|it| region.admits(search.area, it))
            && self.accepts(search, &region, (0.0, target));
        let mut victims = Vec::from_iter(is_fit.then_some((0.0, target)));
        let first_hop = taken.len() - victims.len();
        while taken.len() <= region.jumps(search.area)
            && let Some(&next) = self.find(search, &region, &taken).first()
        {
            region.centre = self.world.position(next.1).expect("it was selected");
            taken.push(next.1);
            victims.push(next);
        }
        (first_hop, victims)
    }

    /// Those in `region` but not among `taken`, in order.
    pub fn find(&mut self, search: &Search, region: &Region, taken: &[Handle]) -> Vec<Found> {
        let (area, mut found) = (search.area, Vec::new());
        for handle in self.world.handles() {
            let covering = |region: &Region| region.covers(area, handle, &self.world[handle]);
            if let Some(distance) = covering(region)
                && !taken.contains(&handle)
                && search.rivals.iter().all(|rival| covering(rival).is_none())
                && self.accepts(search, region, (distance, handle))
            {
                found.push((distance, handle));
            }
        }
        found.sort_by(|a, b| a.partial_cmp(b).expect("no distance is nan"));
        found.truncate(region.number(&area.nearest).map_or(usize::MAX, |count| count as usize));
        let Some(order) = &area.order else { return found };
        let rank = |found| Some((self.sample_for(order, region, found).ok()?, found));
        let mut ranked: Vec<_> = found.into_iter().filter_map(rank).collect();
        ranked.sort_by(|a, b| a.0.partial_cmp(&b.0).expect("a sample is finite"));
        ranked.into_iter().map(|(_, found)| found).collect()
    }

    /// Whether it is alive enough, and passes the `when`.
    fn accepts(&mut self, search: &Search, region: &Region, found: Found) -> bool {
        (search.takes_dead || !self.world[found.1].is_dead(self.rules))
            && (search.area.when.as_ref())
                .is_none_or(|when| self.sample_for(when, region, found).is_ok_and(|it| it > 0.0))
    }

    fn sample_for(&mut self, magnitude: &Magnitude, region: &Region, found: Found) -> Outcome<f32> {
        let context = region.captured.context.with_values("area", [("distance", self.edge(found))]);
        self.sample(magnitude, context.scope(found.1))
    }

    fn edge(&self, (distance, handle): Found) -> f32 {
        (distance - self.world[handle].radius).clamp(0.0, f32::MAX)
    }
}
