//! One tick.

use super::{Simulation, queues::Queue};

impl Simulation<'_> {
    /// The length of the next tick that has no delta of its own.
    pub fn next_delta_at_rate(&mut self) -> u64 {
        let rate = u64::from(self.rules.rate.unwrap_or(60));
        let end_of = |tick: u64| tick * 1_000_000_000 / rate;
        self.ticks_at_rate += 1;
        end_of(self.ticks_at_rate) - end_of(self.ticks_at_rate - 1)
    }

    pub fn run_tick(&mut self, delta: u64) {
        self.tick += 1;
        self.line.joined_in_loops = 0;
        self.enter("entity_state_restores").run_queue(Queue::StateRestore);
        self.enter("attribute_snapshot_restores").run_queue(Queue::AttributeRestore);
        self.enter("attribute_changes").run_queue(Queue::AttributeChange);
        self.enter("tag_changes").run_queue(Queue::TagChange);
        self.enter("instant_effects").run_queue(Queue::InstantEffect);
        self.enter("persistent_effects").run_queue(Queue::PersistentEffect);
        self.advance_effects(delta);
        self.world.advance_moves();
        self.take_turns();
        self.enter("projectile_impacts").advance_projectiles(delta);
        self.enter("damage").run_queue(Queue::Damage);
        self.enter("death_handling").run_deaths();
        self.enter("ability_lifecycles").advance_lifecycles(delta);
        self.enter("ability_requests").run_queue(Queue::Ability);
        self.phase = None;
    }

    fn enter(&mut self, phase: &'static str) -> &mut Self {
        self.phase = Some(phase);
        self
    }
}
