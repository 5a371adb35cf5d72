//! Maniple, through its public API. It has three axes whatever the layout.

use maniple::{
    Definitions, Entity, HostError, Query, Selected, Selector, SetPosition, Spawn,
    TemplateDefinition, View, World,
};

use super::{Answers, Contender, Index, RADIUS, order};

struct Engine {
    world: World,
    entities: Vec<Entity>,
}

pub(super) fn contender<const AXES: usize>(
    positions: &[[f32; AXES]],
) -> Result<Contender<AXES>, HostError> {
    let mut world = World::new(Definitions::new());
    let unit = world.define("unit", TemplateDefinition::new().with_position(true))?;
    let entities = world.spawn_many(&Spawn::new(unit), positions.len())?;
    Ok(("maniple", Box::new(Engine { world, entities })))
}

fn in_space<const AXES: usize>(point: &[f32; AXES]) -> [f32; 3] {
    std::array::from_fn(|axis| point.get(axis).copied().unwrap_or(0.0))
}

impl<const AXES: usize> Index<AXES> for Engine {
    fn update(&mut self, positions: &[[f32; AXES]]) -> Result<(), HostError> {
        for (&entity, position) in self.entities.iter().zip(positions) {
            self.world.apply(SetPosition::new(entity, in_space(position)))?;
        }
        self.world.index_positions();
        Ok(())
    }

    fn search(&self, centres: &[[f32; AXES]]) -> Answers {
        let (view, anyone): (&View, _) = (&self.world, Query::new());
        Answers::gather(centres, |centre, found: &mut Vec<Selected>, answers| {
            view.select(&Selector::sphere(in_space(centre), RADIUS), &anyone, found);
            found.iter().for_each(|one| answers.note(order(one.distance, one.entity.index())));
        })
    }
}
