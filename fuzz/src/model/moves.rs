//! Teleports, pushes and pulls.

use super::{
    event::Event,
    fault::{Fault, Outcome},
    numbers::{along, difference, finite_point, length},
    samples::Captured,
    transaction::Transaction,
    world::{Handle, World},
};
use crate::scenario::Name;

/// A move that takes time.
#[derive(Clone, Copy)]
pub struct Glide {
    from: [f32; 3],
    to: [f32; 3],
    start: u64,
    duration: u64,
}

impl World {
    pub fn advance_moves(&mut self) {
        for handle in self.handles() {
            let Some(Glide { from, to, start, duration }) = self[handle].glide else { continue };
            let elapsed = self.effect_clock - start;
            let (entity, share) = (&mut self[handle], elapsed as f64 / duration as f64);
            let between = |axis: usize| {
                let [from, to] = [from[axis], to[axis]].map(f64::from);
                (from + (to - from) * share) as f32
            };
            entity.position = Some(if elapsed < duration { [0, 1, 2].map(between) } else { to });
            entity.glide.take_if(|_| elapsed >= duration);
        }
    }
}

impl Transaction<'_> {
    pub fn run_move(&mut self, name: &Name, target: Handle, captured: &Captured) -> Outcome {
        let (effect, context) = (&self.rules.effects[name], &captured.context);
        let Some(movement) = &effect.movement else { return Ok(()) };
        let mover = if effect.moves_source() { context.source } else { Some(target) };
        let mover = mover.ok_or(Fault::SourceRequired)?;
        if self.world.get(mover).is_none() {
            return Ok(());
        }
        let from = self.world.position(mover)?;
        let place = movement.to.or(movement.from).expect("a move has a place");
        let place = self.world.place(place, target, context)?;
        self.begin_move(name, mover, [from, place], captured)?;
        match self.world.living(context.source) {
            Some(source) if movement.mutual == Some(true) && source != mover => {
                self.begin_move(name, source, [place, from], captured)
            }
            _ => Ok(()),
        }
    }

    fn begin_move(
        &mut self,
        name: &Name,
        mover: Handle,
        [from, place]: [[f32; 3]; 2],
        captured: &Captured,
    ) -> Outcome {
        let movement = self.rules.effects[name].movement.as_ref().expect("it has a move");
        let Captured { context, samples, .. } = captured;
        let to = finite_point(match samples.given(&movement.distance).map(|it| it.max(0.0)) {
            Some(distance) if movement.from.is_some() => {
                along(from, difference(from, place), distance)
            }
            Some(distance) if distance < length(difference(place, from)) => {
                along(from, difference(place, from), distance)
            }
            _ => place,
        })?;
        let duration = movement.duration.as_ref().map_or(0, |time| samples.time(time, 0));
        let (by_host, start) = (movement.by_host == Some(true), self.world.effect_clock);
        if !by_host {
            let entity = &mut self.world[mover];
            entity.glide = (duration > 0).then_some(Glide { from, to, start, duration });
            entity.position = Some(if duration > 0 { from } else { to });
        }
        let started = Event::about(mover, "move_started").with("source", context.source);
        let started = started.with("effect", name).with_point(to);
        self.events.push(started.with("duration_ns", duration).with("by_host", by_host));
        Ok(())
    }
}
