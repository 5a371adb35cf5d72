//! The same world, stored in another order.

use maniple::{Column, Entity, Query, World};

use crate::generate;
use crate::scenario::{Attribute, Effect, Name, Scenario, Table};

/// Adds definitions that nothing uses, so that the others get new ids, columns and tag bits.
pub fn padded(scenario: &Scenario) -> Scenario {
    let mut padded = scenario.clone();
    let tags: Vec<Name> = (0..29).map(|number| format!("A{number}").into()).collect();
    padded.tags.splice(..0, tags.clone());
    padded.attributes.insert("A".into(), Attribute::default());
    padded.effects.insert("A".into(), Effect { blocks: tags, ..Effect::default() });
    repeat_last(&mut padded.templates);
    repeat_last(&mut padded.damage);
    repeat_last(&mut padded.projectiles);
    repeat_last(&mut padded.abilities);
    padded
}

fn repeat_last<T: Clone>(table: &mut Table<T>) {
    if let Some(last) = table.values().next_back() {
        table.insert("A".into(), last.clone());
    }
}

/// Gives entities a host column and takes it back, which moves them to the end of their table and
/// others into their rows.
pub struct Shuffler {
    column: Column<u32>,
    words: Box<dyn Iterator<Item = u64>>,
}

impl Shuffler {
    /// With no seed it moves nothing, but the world still has the column.
    pub fn new(world: &mut World, seed: Option<u64>) -> Self {
        Self {
            column: world.register_column("shuffle").expect("a new name"),
            words: Box::new(seed.into_iter().flat_map(generate::words)),
        }
    }

    pub fn shuffle(&mut self, world: &mut World) {
        let Some(bits) = self.words.next() else { return };
        let moved: Vec<Entity> = (world.entities(&Query::new()).map(|unit| unit.entity()))
            .filter(|entity| bits >> (entity.index() % 32 * 2) & 3 == 0)
            .collect();
        for &entity in &moved {
            world.set(entity, self.column, 1).expect("a living entity");
        }
        for &entity in moved.iter().rev() {
            world.unset(entity, self.column).expect("a living entity");
        }
    }
}
