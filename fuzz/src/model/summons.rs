//! The entities that effects spawn.

use super::{
    Simulation,
    effects::Context,
    fault::Outcome,
    follow_ups::{Errand, FollowUp},
    numbers::{sum, vector},
    samples::Captured,
    transaction::Transaction,
    world::{Entity, GROUND, Handle, World},
};
use crate::scenario::{Name, Place, Table};

/// One summon that waits in the line.
pub struct Birth {
    position: [f32; 3],
    attributes: Table<f64>,
    lifetime: Option<u64>,
    owner: Option<Handle>,
}

impl World {
    pub fn owner_of(&self, entity: Option<Handle>) -> Option<Handle> {
        self.last_seen(entity?).owner
    }
}

impl Transaction<'_> {
    pub fn ask_for_summons(&mut self, name: &Name, target: Handle, captured: &Captured) -> Outcome {
        let Some(spawn) = &self.rules.effects[name].spawn else { return Ok(()) };
        let Captured { context, samples, .. } = captured;
        let template = self.rules.templates.pin(&spawn.template)?;
        let place = match self.rules.flat_template(&template).position {
            Some(true) => self.world.place(spawn.at.unwrap_or(Place::Target), target, context)?,
            _ => [0.0; 3],
        };
        let summoner = context.source.filter(|_| spawn.owned != Some(false));
        let count = samples.given(&spawn.count).unwrap_or(1.0).min(1024.0) as usize;
        let mut offsets = spawn.offsets.iter().cycle();
        for _ in 0..if self.is_cut { 0 } else { count } {
            let starts =
                spawn.attributes.iter().map(|(name, it)| (name.clone(), samples.get(it).into()));
            let birth = Birth {
                position: offsets.next().map_or(place, |&offset| sum(place, vector(offset))),
                attributes: starts.collect(),
                lifetime: spawn.lifetime.as_ref().map(|time| samples.time(time, 1)),
                owner: self.world.owner_of(context.source).or(summoner),
            };
            self.ask_for_step(name, context, Errand::Spawn(birth.into()));
        }
        Ok(())
    }
}

impl Simulation<'_> {
    pub fn summon(&mut self, name: &Name, birth: &Birth, context: &Context) {
        let spawn = self.rules.effects[name].spawn.as_ref().expect("it asked for one");
        self.line.note_spawn();
        let entity = match self.build(&spawn.template, &birth.attributes, birth.position) {
            Ok(entity) => entity,
            Err(fault) => return self.publish(context.failure(name, GROUND, fault)),
        };
        let end_of_life = birth.lifetime.map(|time| self.world.effect_clock.saturating_add(time));
        let target = self.world.insert(Entity { owner: birth.owner, end_of_life, ..entity });
        let gift = |effect: &Name| FollowUp {
            effect: effect.clone(),
            target,
            context: context.clone(),
            errand: Errand::WHOLE,
        };
        self.announce_spawn(target, &spawn.template, spawn.effects.iter().map(gift).collect());
    }
}
