//! What an effect's body does to its target, and the dice that each pulse rolls again.

use super::{
    damage::Strike,
    effects::Captured,
    fault::{Fault, Outcome},
    formula::Formula,
    magnitudes::Scope,
    transaction::Transaction,
    world::Handle,
};
use crate::scenario::{ChangeOp, Effect, Magnitude};

impl Transaction<'_> {
    /// All of a body but its projectile and its area.
    pub fn run_body(
        &mut self,
        effect: &Effect,
        target: Handle,
        captured: &Captured,
        stacks: u32,
    ) -> Outcome {
        self.last_body_source = captured.context.source;
        let revives = self.is_birth || self.rules.revives(effect);
        let had_no_life = self.world[target].has_no_life_left();
        for (change, &magnitude) in effect.changes.iter().zip(&captured.changes) {
            let entity = &self.world[target];
            if !revives && entity.lives.contains(&change.attribute) && entity.is_dead(self.rules) {
                continue;
            }
            let op = change.op.unwrap_or(ChangeOp::Add);
            let operand = if op == ChangeOp::Add { magnitude * stacks as f32 } else { magnitude };
            self.change_attribute(target, &change.attribute, op, operand)?;
        }
        for tag in &effect.remove_tags {
            self.change_loose_tag(target, tag, -1)?;
        }
        if (had_no_life || effect.revives == Some(true)) && !self.world[target].has_no_life_left() {
            self.clear_death_tags(target)?;
        }
        for tag in &effect.add_tags {
            self.change_loose_tag(target, tag, 1)?;
        }
        match &captured.strike {
            Some(strike) if !self.has_killed(target) => self.damage(
                target,
                &Strike { amount: strike.amount * stacks as f32, ..strike.clone() },
            ),
            _ => Ok(()),
        }
    }

    /// What one pulse has in place of what its instance captured.
    pub fn roll_again(
        &mut self,
        effect: &Effect,
        target: Handle,
        captured: &Captured,
    ) -> Outcome<Captured> {
        let portraits = captured.portraits.as_deref();
        let scope = Scope { portraits, ..captured.context.scope(target) };
        let mut again = |magnitude: &Magnitude, earlier: f32| {
            if !Formula::of(magnitude).rolls() {
                return Ok(earlier);
            }
            match self.sample(magnitude, scope) {
                Err(Fault::SourceRequired | Fault::MissingAttribute | Fault::MissingParam) => {
                    Ok(earlier)
                }
                outcome => outcome,
            }
        };
        let mut rolled = captured.clone();
        for (change, value) in effect.changes.iter().zip(&mut rolled.changes) {
            *value = again(&change.magnitude, *value)?;
        }
        let mut hit = effect.damage.as_ref().zip(rolled.strike.as_mut());
        if let Some((hit, strike)) = &mut hit {
            strike.amount = again(&hit.amount, strike.amount)?;
            if let Some(penetration) = &hit.penetration {
                strike.penetration = again(penetration, strike.penetration)?;
            }
            if let Some(bypass) = &hit.shield_bypass {
                strike.shield_bypass = again(bypass, strike.shield_bypass)?.clamp(0.0, 1.0);
            }
        }
        if let Some(area) = &effect.area {
            rolled.extent.measure(area, &mut again)?;
        }
        if let Some((hit, strike)) = hit
            && let Some((own, roll)) = hit.crit_roll.as_ref().zip(strike.crit_roll.as_mut())
        {
            *roll = again(own, *roll)?.clamp(0.0, 1.0);
        }
        Ok(rolled)
    }
}
