//! Whether an effect's keys fit together.

use super::check::refuse_keys;
use crate::definition_error::{At, Checked, require};
use crate::{Around, EffectDefinition, StackExpiry};

impl EffectDefinition {
    /// The keys of its body that act on an entity, and whether each is given.
    pub(crate) fn entity_steps(&self) -> [(&'static str, bool); 10] {
        [
            ("dispels", !self.dispels.is_empty()),
            ("changes", !self.changes.is_empty()),
            ("revives", self.revives),
            ("remove_tags", !self.remove_tags.is_empty()),
            ("add_tags", !self.add_tags.is_empty()),
            ("damage", self.damage.is_some()),
            ("ability_changes", !self.ability_changes.is_empty()),
            ("interrupts", self.interrupts),
            ("move", self.movement.as_ref().is_some_and(|movement| movement.who == Around::Target)),
            ("destroys", self.destroys),
        ]
    }

    /// The other keys that need an entity as its target.
    pub(crate) fn entity_rules(&self) -> [(&'static str, bool); 5] {
        [
            ("requires", !self.requires.is_empty()),
            ("requires_any", !self.requires_any.is_empty()),
            ("blocks", !self.blocks.is_empty()),
            ("shared_cooldown", self.shared_cooldown.is_some()),
            ("cancels", !self.cancels.is_empty()),
        ]
    }

    /// Whether a step of its body acts on a place.
    pub(crate) fn acts_on_place(&self) -> bool {
        self.area.is_some()
            || self.spawn.is_some()
            || self.projectile.is_some()
            || self.movement.as_ref().is_some_and(|movement| movement.who == Around::Source)
    }

    /// Whether a step of its body only asks for more.
    pub(crate) fn hands_on(&self) -> bool {
        self.activates.is_some()
            || !self.target_effects.is_empty()
            || !self.source_effects.is_empty()
    }

    /// The keys that only an instance on an entity has.
    fn instance_keys(&self) -> [(&'static str, bool); 16] {
        [
            ("pulse_blocks", !self.pulse_blocks.is_empty()),
            ("modifiers", !self.modifiers.is_empty()),
            ("grants", !self.grants.is_empty()),
            ("stacking", self.stacking.is_some()),
            ("suspended_by", !self.suspended_by.is_empty()),
            ("immune_to", !self.immune_to.is_empty()),
            ("triggers", !self.triggers.is_empty()),
            ("outlasts_death", self.outlasts_death),
            ("shield", self.shield.is_some()),
            ("stages", !self.stages.is_empty()),
            ("priority", self.priority != 0),
            ("active_when", self.active_when.is_some()),
            ("lasts_while", self.lasts_while.is_some()),
            ("abilities", !self.abilities.is_empty()),
            ("live", self.live),
            ("partial_pulse", self.partial_pulse),
        ]
    }

    /// Checks that the keys fit together as an instant effect, a persistent one or a zone.
    pub(super) fn check_shape(&self) -> Checked<()> {
        if let Some(area) = &self.area {
            require(!area.effects.is_empty(), "an area needs `effects`").at("area")?;
        }
        if self.duration.is_none() {
            let keys = [
                ("period", self.period.is_some()),
                ("pulse_on_apply", self.pulse_on_apply),
                ("zone", self.zone),
                ("on_start", !self.on_start.is_empty()),
                ("on_end", !self.on_end.is_empty()),
                ("strength", self.strength.is_some()),
            ];
            let reason = "the effect needs a `duration`";
            return refuse_keys(keys, reason).and(refuse_keys(self.instance_keys(), reason));
        }
        require(self.projectile.is_none(), "only an instant effect can launch a projectile")
            .at("projectile")?;
        let has_body = self.entity_steps().iter().any(|step| step.1)
            || self.acts_on_place()
            || self.hands_on();
        require(
            !(has_body || self.pulse_on_apply) || self.period.is_some(),
            "a persistent effect with a body, such as `changes`, `damage` or `area`, or with `pulse_on_apply`, needs a `period`",
        )?;
        let keys = [("live", self.live), ("partial_pulse", self.partial_pulse)];
        refuse_keys(
            keys.map(|(key, given)| (key, given && self.period.is_none())),
            "it needs a `period`",
        )?;
        require(
            !(self.partial_pulse && self.acts_on_place()),
            "an area, a spawn or a move cannot run in part",
        )
        .at("partial_pulse")?;
        let times_each =
            self.stacking.as_ref().is_some_and(|stacking| stacking.expiry == StackExpiry::Each);
        require(!(times_each && self.strength.is_some()), "stacks with a time each all count")
            .at("strength")?;
        if self.zone {
            let reason = "a zone is on no entity, so give this key to the effects of its `area`";
            refuse_keys(self.entity_steps(), reason)?;
            refuse_keys(self.instance_keys(), reason)?;
            require(self.cancels.is_empty(), reason).at("cancels")?;
            let excludes = self.area.as_ref().is_some_and(|area| area.exclude_target);
            require(!excludes, "a zone is on no entity").at("exclude_target").at("area")?;
            let is_round = self.area.as_ref().is_some_and(|area| {
                area.around == Around::Target
                    && area.angle.is_none()
                    && area.jumps.is_none()
                    && (area.radius.is_some() || area.size.is_some())
            });
            require(
                is_round || self.strength.is_none(),
                "it needs an `area` that is a sphere or a box around the zone",
            )
            .at("strength")?;
        }
        Ok(())
    }
}
