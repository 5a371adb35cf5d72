//! What only a whole set shows: uses that would always fail, and keys that would never be acted on.

use std::collections::BTreeSet;

use super::Definitions;
use crate::definition_error::{At, Checked, require};
use crate::formula::code::{Family, Reading};
use crate::rules::{EffectRule, MagnitudeRule, values_of};
use crate::{
    AbilityAim, AbilityChange, AbilityDefinition, AbilityId, Burst, DefinitionSet, Dispel,
    EffectDefinition, EffectId, EventKind, Place, ReadSet, Summon, TemplateDefinition, Trigger,
};

/// Checks each entry of the list under `key`.
fn each<T>(key: &str, entries: &[T], check: impl Fn(&T) -> Checked<()>) -> Checked<()> {
    entries.iter().enumerate().try_for_each(|(place, entry)| check(entry).at(place)).at(key)
}

impl DefinitionSet {
    /// `definitions` are this set, compiled.
    pub(super) fn refuse_misuse(&self, definitions: &Definitions) -> Checked<()> {
        for (name, projectile) in &self.projectiles {
            let lands =
                |effect: &String| definitions.effect(effect).is_ok_and(|(_, rule)| rule.lands);
            let is_idle =
                projectile.burst == Some(Burst::Expiry) && !projectile.effects.iter().any(lands);
            require(!is_idle, "none of its `effects` can land on the ground")
                .at("burst")
                .at(name)
                .at("projectiles")?;
        }
        for (name, effect) in &self.effects {
            definitions.check_effect(name, effect).at(name).at("effects")?;
        }
        for (name, ability) in &self.abilities {
            definitions.check_ability(name, ability).at(name).at("abilities")?;
        }
        for (name, template) in &self.templates {
            definitions.check_template(template).at(name).at("templates")?;
        }
        Ok(())
    }
}

impl Definitions {
    fn effect(&self, name: &str) -> Checked<(&EffectDefinition, &EffectRule)> {
        let id: EffectId = self.id(name)?;
        Ok((self.get(id).expect("it is current"), self.rules.of(id)))
    }

    fn check_template(&self, template: &TemplateDefinition) -> Checked<()> {
        each("triggers", &template.triggers, |trigger| self.check_trigger(trigger))?;
        each("effects", &template.effects, |effect| {
            self.check_outside_area(effect)?;
            self.check_event_values(effect, EventKind::EntitySpawned)
        })
    }

    fn check_effect(&self, name: &str, effect: &EffectDefinition) -> Checked<()> {
        each("triggers", &effect.triggers, |trigger| {
            require(
                trigger.on != EventKind::EntitySpawned,
                "an entity has no effect yet as it is spawned",
            )
            .at("on")?;
            self.check_trigger(trigger)
        })?;
        each("dispels", &effect.dispels, |dispel| self.check_dispel(dispel))?;
        each("ability_changes", &effect.ability_changes, |change| {
            self.check_ability_change(change)
        })?;
        effect.spawn.iter().try_for_each(|spawn| self.check_summon(spawn)).at("spawn")?;
        require(effect.period.is_some() || effect.pulse_blocks.is_empty(), "it needs a `period`")
            .at("pulse_blocks")?;

        for (key, names) in [
            ("target_effects", &effect.target_effects),
            ("on_start", &effect.on_start),
            ("on_end", &effect.on_end),
        ] {
            each(key, if effect.zone { names } else { &[] }, |later| self.check_on_ground(later))?;
        }
        let (_, rule) = self.effect(name)?;
        let conditions = rule
            .persistence
            .review
            .iter()
            .flat_map(|review| review.active_when.iter().chain(&review.lasts_while));
        let of_area = rule.area.iter().flat_map(|area| area.when.iter().chain(&area.order));
        let readings = conditions.chain(of_area).flat_map(MagnitudeRule::readings);
        self.check_readings(readings.chain(rule.readings(&rule.program)))
    }

    fn check_readings(&self, mut readings: impl Iterator<Item = Reading>) -> Checked<()> {
        readings.try_for_each(|reading| match reading {
            Reading::Instances(_, _, Family::Effect(slot)) => {
                self.check_has_instances(self.rules.effects.slot_name(slot).map_or("", |name| name))
            }
            _ => Ok(()),
        })
    }

    fn check_ability(&self, name: &str, ability: &AbilityDefinition) -> Checked<()> {
        self.check_readings(self.rules.of(self.id::<AbilityId>(name)?).readings())?;
        let on_target = |effect: &String| {
            // What may also land on an entity can have steps for one.
            let serves_both = ability.aim == AbilityAim::Either
                && self.effect(effect)?.1.ground_program.is_some();
            if ability.aim != AbilityAim::Entity && !serves_both {
                self.check_on_ground(effect)?;
            }
            self.check_outside_area(effect)
        };
        each("self_effects", &ability.self_effects, |effect| self.check_outside_area(effect))?;
        each("target_effects", &ability.target_effects, on_target)?;
        each("optional_effects", &ability.optional_effects, on_target)?;
        ability
            .channel
            .iter()
            .try_for_each(|channel| {
                each("self_effects", &channel.self_effects, |effect| {
                    self.check_outside_area(effect)
                })?;
                each("target_effects", &channel.target_effects, on_target)
            })
            .at("channel")
    }

    fn check_trigger(&self, trigger: &Trigger) -> Checked<()> {
        match (trigger.on, &trigger.name) {
            (EventKind::EffectApplied | EventKind::EffectRemoved, Some(name)) => {
                self.check_has_instances(name)
            }
            (EventKind::EffectExecuted, Some(name)) => {
                let reason = format!("`{name}` has a `duration`, so its event is effect_applied");
                require(!self.effect(name)?.1.is_persistent(), &reason)
            }
            _ => Ok(()),
        }
        .at("name")?;
        self.check_outside_area(&trigger.effect).at("effect")?;
        self.check_event_values(&trigger.effect, trigger.on).at("effect")
    }

    /// Refuses an effect that reads a value which this kind of event lacks.
    fn check_event_values(&self, name: &str, on: EventKind) -> Checked<()> {
        let rule = self.effect(name)?.1;
        rule.readings(&rule.program).try_for_each(|reading| {
            let Reading::Param(param) = reading else { return Ok(()) };
            let read = self.rules.params.name(param.to_bits()).map_or("", |name| name);
            let is_given =
                read.strip_prefix("event.").is_none_or(|own| values_of(on).contains(&own));
            require(
                is_given || rule.params.iter().any(|own| own.0 == param),
                &format!("`{name}` reads `{read}`, which the event {on} lacks"),
            )
        })
    }

    fn check_has_instances(&self, name: &str) -> Checked<()> {
        require(
            self.effect(name)?.1.has_instances(),
            &format!("no entity can have an instance of `{name}`, which is instant or a zone"),
        )
    }

    fn check_outside_area(&self, name: &str) -> Checked<()> {
        let rule = self.effect(name)?.1;
        let reads = rule
            .params
            .iter()
            .map(|param| param.1.reads())
            .chain([rule.reads])
            .collect::<ReadSet>();
        require(
            !reads.intersects(ReadSet::AREA),
            &format!("`{name}` reads `area.`, so only an area or a chain can apply it"),
        )
    }

    /// Checks an effect that lands on a point, and the `target_effects` that follow it there.
    fn check_on_ground(&self, name: &str) -> Checked<()> {
        let (mut open, mut seen) = (vec![name], BTreeSet::new());
        while let Some(name) = open.pop() {
            self.check_one_on_ground(name)?;
            let later = self.effect(name)?.0.target_effects.iter().map(String::as_str);
            open.extend(later.filter(|&later| seen.insert(later)));
        }
        Ok(())
    }

    fn check_one_on_ground(&self, name: &str) -> Checked<()> {
        let (effect, rule) = self.effect(name)?;
        let needs = |key: &str| {
            format!(
                "`{name}` lands on a point, but its `{key}` needs an entity: give that to the effects of an `area`"
            )
        };
        require(
            !rule.is_persistent() || effect.zone,
            &format!("`{name}` lands on a point, so it needs `zone = true`"),
        )?;
        effect
            .entity_steps()
            .into_iter()
            .chain(effect.entity_rules())
            .try_for_each(|(key, given)| require(!given, &needs(key)))?;
        let Some(program) = &rule.ground_program else {
            return require(false, &format!("`{name}` does nothing on a point"));
        };
        let reads_target = rule.readings(program).any(Reading::is_of_target);
        require(!reads_target, &format!("`{name}` lands on a point, so it cannot read `target.`"))?;
        let Some(ability) = &effect.activates else { return Ok(()) };
        let rule = self.rules.of(self.id::<AbilityId>(ability)?);
        require(
            rule.aim != AbilityAim::Entity || !rule.needs_target,
            &format!(
                "`{name}` lands on a point, so `{ability}`, which it activates, needs an `aim`"
            ),
        )
    }

    fn check_dispel(&self, dispel: &Dispel) -> Checked<()> {
        dispel.effect.iter().try_for_each(|name| self.check_has_instances(name)).at("effect")?;
        let Some(class) = &dispel.class else { return Ok(()) };
        let (rules, query) = (&self.rules, self.id(class)?);
        let is_used = (rules.effects.current_versions().map(|version| rules.effects.rule(version)))
            .filter(|effect| effect.has_instances())
            .flat_map(|effect| &effect.persistence.classes)
            .any(|&class| rules.tags.matches(query, class));
        require(is_used, "no effect that lasts on an entity has this among its `classes`")
            .at("class")
    }

    fn check_ability_change(&self, change: &AbilityChange) -> Checked<()> {
        let rules = &self.rules;
        let all =
            || rules.abilities.current_versions().map(|version| rules.abilities.rule(version));
        if let Some(class) = &change.class {
            let query = self.id(class)?;
            let is_used = all()
                .flat_map(|ability| &ability.classes)
                .any(|&class| rules.tags.matches(query, class));
            require(is_used, "no ability has this among its `classes`").at("class")?;
        }
        if let Some(name) = change.ability.as_ref().filter(|_| change.charges.is_some()) {
            let has_charges = rules.abilities.rule(rules.abilities.find(name)?.1).charges.is_some();
            require(has_charges, &format!("`{name}` has no charges")).at("charges")?;
        }
        if let Some(name) = &change.group {
            let effects =
                rules.effects.current_versions().map(|version| rules.effects.rule(version));
            let of_effects = effects.flat_map(|effect| {
                effect
                    .persistence
                    .wards
                    .iter()
                    .map(|ward| &ward.shared_cooldown)
                    .chain([&effect.shared_cooldown])
            });
            let (group, mut shared) = (
                self.id(name)?,
                all().map(|ability| &ability.shared_cooldown).chain(of_effects).flatten(),
            );
            require(
                shared.any(|shared| shared.0 == group),
                "nothing has a `shared_cooldown` in this group",
            )
            .at("group")?;
        }
        Ok(())
    }

    fn check_summon(&self, summon: &Summon) -> Checked<()> {
        let template = self.rules.templates.rule(self.rules.templates.find(&summon.template)?.1);
        for name in summon.attributes.keys() {
            let attribute = self.id(name)?;
            let has_it = template.attributes.iter().any(|start| start.0 == attribute);
            require(has_it, &format!("the template `{}` lacks this attribute", summon.template))
                .at(name)
                .at("attributes")?;
        }
        let reason = "the template has no position";
        require(template.position || summon.at == Place::Target, reason).at("at")?;
        require(template.position || summon.offsets.is_empty(), reason).at("offsets")
    }
}
