//! The effects that follow the end of an instance.

use super::{
    effects::{Context, Delivery, Instance},
    follow_ups::Errand,
    transaction::Transaction,
    world::Handle,
};

const REASONS: [&str; 7] =
    ["expired", "removed", "cancelled", "overflowed", "died", "spent", "lapsed"];

/// What the effects in `on_end` are given.
pub fn after_end(context: &Context, [stacks, shield]: [f32; 2], reason: &str) -> Context {
    let reasons = REASONS.map(|own| (own, f32::from(own == reason)));
    context
        .with_values("event", [("stacks", stacks), ("shield", shield)].into_iter().chain(reasons))
}

impl Transaction<'_> {
    pub fn follow_end(&mut self, bearer: Handle, instance: &Instance, reason: &str) {
        let errand = if reason == "died" { Errand::Mourn(Delivery::Whole) } else { Errand::WHOLE };
        let effects = &self.rules.effects[&instance.effect].on_end;
        self.ask_for(effects, bearer, &self.last_words(bearer, instance, reason), &errand);
    }

    /// For a bearer that is being destroyed.
    pub fn follow_loss(&mut self, bearer: Handle, instance: &Instance) {
        let rules = self.rules;
        let reason = match (instance.expiring, self.world[bearer].is_dead(rules)) {
            (true, _) => "expired",
            (_, true) => "died",
            _ => "removed",
        };
        let effects = rules.effects[&instance.effect].on_end.iter().filter(|name| {
            rules.loaded_effect(name).is_some_and(|it| it.bursts() || !it.source_effects.is_empty())
        });
        let context = self.last_words(bearer, instance, reason);
        self.ask_for(effects, bearer, &context, &Errand::Mourn(Delivery::Burst));
    }

    fn last_words(&self, bearer: Handle, instance: &Instance, reason: &str) -> Context {
        let shield = instance.shield(&self.rules.effects[&instance.effect]);
        let context =
            after_end(&instance.captured.context, [instance.stacks as f32, shield], reason);
        let died = reason == "died" || self.world[bearer].is_dead(self.rules);
        context.with_values("event", [("died", f32::from(died))])
    }
}
