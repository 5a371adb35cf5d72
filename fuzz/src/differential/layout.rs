//! The same world, stored in another order.

use maniple::{Column, Entity, EventKind, Query, View, World};

use crate::generate;
use crate::scenario::{Ability, Attribute, Damage, Effect, Name, Scenario, Table};

/// Adds definitions that nothing uses, so that the others get new ids, columns and tag bits.
pub fn padded(scenario: &Scenario) -> Scenario {
    let mut padded = scenario.clone();
    let tags: Vec<Name> = (0..29).map(|number| format!("A{number}").into()).collect();
    padded.tags.splice(..0, tags.clone());
    padded.attributes.insert("A".into(), Attribute::default());
    padded.effects.insert("A".into(), Effect { blocks: tags, ..Effect::default() });
    repeat_last(&mut padded.templates);
    repeat_last(&mut padded.damage);
    // The copy would come first by name among those that claim an attribute.
    padded.damage.entry("A".into()).and_modify(|copy| copy.kills_on_any_write = Some(false));
    repeat_last(&mut padded.projectiles);
    padded.abilities.insert("A".into(), Ability::default());
    if scenario.has_calls() {
        // A copy would go on saying what is life once its original has been edited.
        let damage = Damage { health: "A".into(), life: Some(false), ..Damage::default() };
        padded.damage.insert("A".into(), damage);
    }
    padded
}

fn repeat_last<T: Clone>(table: &mut Table<T>) {
    if let Some(last) = table.values().next_back() {
        table.insert("A".into(), last.clone());
    }
}

/// Gives entities a host column and takes it back, which moves them to the end of their table and
/// others into their rows. It does so between steps, and from a reactor in the middle of phases.
#[derive(Clone, Copy)]
pub struct Shuffler {
    column: Column<u32>,
    seed: Option<u64>,
}

impl Shuffler {
    /// With no seed it moves nothing, but the world still has the column.
    pub fn install(world: &mut World, seed: Option<u64>) -> Self {
        use EventKind::{EffectRemoved, EntityKilled, ProjectileFinished};
        let column = world.register_column("shuffle").expect("a new name");
        let shuffler = Self { column, seed };
        if seed.is_some() {
            world.react(
                [EntityKilled, EffectRemoved, ProjectileFinished],
                move |reactor, event| {
                    // At the nesting limit both calls are refused.
                    for entity in shuffler.choose(reactor, event.tick) {
                        _ = reactor.set(entity, column, 1);
                        _ = reactor.unset(entity, column);
                    }
                    Ok(())
                },
            );
        }
        shuffler
    }

    pub fn shuffle(self, world: &mut World, step: u64) {
        let moved = self.choose(world, step);
        for &entity in &moved {
            world.set(entity, self.column, 1).expect("a living entity");
        }
        for &entity in moved.iter().rev() {
            world.unset(entity, self.column).expect("a living entity");
        }
        if moved.len() == 1 {
            world.shrink_scratch();
        }
    }

    /// Up to three entities.
    fn choose(self, view: &View, salt: u64) -> Vec<Entity> {
        let Some(seed) = self.seed else { return Vec::new() };
        let places: Vec<u64> = generate::words(seed ^ salt).take(3).collect();
        let range = 2 * view.len() as u64;
        (view.entities(&Query::new()).zip(0..))
            .filter(|(_, place)| places.iter().any(|word| word % range == *place))
            .map(|(unit, _)| unit.entity())
            .collect()
    }
}
