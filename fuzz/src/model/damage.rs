//! The damage formula, and policies.

use super::{
    attributes::Written,
    declared,
    effects::Context,
    event::Event,
    fault::{Fault, Outcome, require},
    magnitudes::Scope,
    numbers::{finite, fraction, number_or},
    stages::{Split, carried_attributes},
    tags::declared_tag,
    transaction::Transaction,
    world::{Entity, Handle},
};
use crate::scenario::{
    ChangeOp, Damage, Hit, Mitigation, Name, NumberOrAttribute, Table, host_policy_denies,
};

/// One request for damage.
#[derive(Clone)]
pub struct Strike {
    pub definition: Name,
    pub source: Option<Handle>,
    /// With these, the source need not exist any more.
    pub captured: Option<SourceValues>,
    pub params: Table<f64>,
    pub damage_type: Option<Name>,
    pub amount: f32,
    pub penetration: f32,
    pub crit_roll: Option<f32>,
    pub shield_bypass: f32,
}

#[derive(Clone)]
pub struct SourceValues {
    power: Option<f32>,
    crit_chance: f32,
    crit_multiplier: f32,
    pub carried: Table<f32>,
}

/// The formula as far as `final`, which is the part that does not depend on shield or health.
struct Calculation {
    power: f32,
    critical: bool,
    pre_mitigation: f32,
    mitigation: f32,
    final_damage: f32,
}

fn read_source(definition: &Damage, source: Option<&Entity>) -> Outcome<SourceValues> {
    let names = carried_attributes(definition);
    let attribute = |name| source.ok_or(Fault::SourceRequired)?.value(name);
    let either = |value, default| match value {
        None => Ok(default),
        Some(&NumberOrAttribute::Number(number)) => Ok(number as f32),
        Some(NumberOrAttribute::Attribute(name)) => attribute(name),
    };
    let carried = names.iter().filter_map(|name| Some((name.clone(), attribute(name).ok()?)));
    Ok(SourceValues {
        power: definition.power.as_ref().map(attribute).transpose()?,
        crit_chance: either(definition.crit_chance.as_ref(), 0.0)?,
        crit_multiplier: either(definition.crit_multiplier.as_ref(), 2.0)?,
        carried: carried.collect(),
    })
}

/// The target's mitigation attribute, if the formula reads one.
fn read_defence(definition: &Damage, target: &Entity) -> Outcome<f32> {
    let mitigates = definition.mitigation.is_some_and(|policy| policy != Mitigation::None);
    let name = definition.mitigation_attribute.as_ref().filter(|_| mitigates);
    name.map_or(Ok(0.0), |name| target.value(name))
}

fn calculate(
    definition: &Damage,
    strike: &Strike,
    source: &SourceValues,
    defence: f32,
    critical: bool,
) -> Outcome<Calculation> {
    let policy = definition.mitigation.unwrap_or(Mitigation::None);
    let mitigation = finite(defence * number_or(definition.mitigation_scale, 1.0))?;
    let power = finite(source.power.unwrap_or(0.0) * number_or(definition.power_scale, 1.0))?;
    let raw = finite(strike.amount + power)?.max(0.0);
    let pre_mitigation =
        if critical { finite(raw * source.crit_multiplier.max(1.0))? } else { raw };
    let effective = finite(mitigation - strike.penetration)?;
    let mitigated = match policy {
        Mitigation::None => pre_mitigation,
        Mitigation::Flat => (pre_mitigation - effective.max(0.0)).max(0.0),
        Mitigation::Percent => pre_mitigation * (1.0 - effective.clamp(0.0, 1.0)),
        Mitigation::ArmorRatio => {
            let constant = number_or(definition.armor_constant, 100.0);
            finite(finite(pre_mitigation * constant)? / finite(constant + effective.max(0.0))?)?
        }
    };
    let final_damage =
        if pre_mitigation > 0.0 { mitigated.max(number_or(definition.minimum, 0.0)) } else { 0.0 };
    Ok(Calculation { power, critical, pre_mitigation, mitigation, final_damage })
}

impl Transaction<'_> {
    /// The hit of an effect or a projectile, with its source not yet captured.
    pub fn sample_hit(&mut self, hit: &Hit, target: Handle, context: &Context) -> Outcome<Strike> {
        let scope = context.scope(target);
        Ok(Strike {
            definition: hit.definition.clone(),
            source: context.source,
            captured: None,
            params: context.params.clone(),
            damage_type: hit.damage_type.clone(),
            amount: self.sample(&hit.amount, scope)?,
            penetration: self.sample_or_zero(hit.penetration.as_ref(), scope)?,
            shield_bypass: self.sample_or_zero(hit.shield_bypass.as_ref(), scope)?.clamp(0.0, 1.0),
            crit_roll: match &hit.crit_roll {
                Some(roll) => Some(self.sample(roll, scope)?.clamp(0.0, 1.0)),
                None => context.crit_roll,
            },
        })
    }

    /// The same hit, with its source's values as they are now.
    pub fn capture_source(&self, strike: Strike) -> Outcome<Strike> {
        let entity = strike.source.map(|source| self.world.last_seen(source));
        let values = read_source(&self.rules.damage[&strike.definition], entity)?;
        Ok(Strike { captured: Some(values), ..strike })
    }

    pub fn damage(&mut self, target: Handle, strike: &Strike) -> Outcome {
        let definition = &self.rules.damage[&strike.definition];
        self.admit(definition, target, strike)?;
        let entity = &self.world[target];
        let shield = definition.shield.as_ref().map_or(Ok(0.0), |name| entity.value(name))?;
        let source = match &strike.captured {
            Some(values) => values.clone(),
            None => read_source(definition, strike.source.map(|source| &self.world[source]))?,
        };
        let defence = read_defence(definition, entity)?;
        let critical = self.is_critical(target, strike, source.crit_chance);
        let calculation = calculate(definition, strike, &source, defence, critical)?;

        let Split { final_damage: total, shield_damage, to_health } =
            if definition.stages.is_empty() {
                let total = calculation.final_damage;
                let absorbed = shield.max(0.0).min(total - total * strike.shield_bypass);
                let shield_damage = match &definition.shield {
                    Some(name) => self.absorb(target, name, absorbed)?.lost,
                    None => 0.0,
                };
                Split { final_damage: total, shield_damage, to_health: total - absorbed }
            } else {
                self.run_stages(&definition.stages, target, strike, calculation.pre_mitigation)?
            };
        let health = self.lower_pool(target, &definition.health, to_health)?;
        let killed = self.world[target].fell_to(&definition.health, health);
        let (death, death_id) =
            if killed { self.kill_by_hit(&strike.definition, target)? } else { ("none", None) };

        self.events.push(
            Event::about(target, "damage_applied")
                .caused_by(strike.source)
                .with("source", strike.source)
                .with_some(
                    "type",
                    strike.damage_type.as_ref().map(|tag| declared_tag(self.rules, tag)),
                )
                .with("definition", declared(&self.rules.damage, &strike.definition))
                .with_float("requested", strike.amount)
                .with_float("power", calculation.power)
                .with("critical", calculation.critical)
                .with_float("pre_mitigation", calculation.pre_mitigation)
                .with_float("mitigation", calculation.mitigation)
                .with_float("final", total)
                .with_float("shield_damage", shield_damage)
                .with_float("health_damage", health.lost)
                .with_float("overkill", (to_health - health.old.max(0.0)).max(0.0))
                .with("killed", killed)
                .with("death", death)
                .with("death_id", death_id),
        );
        if killed {
            self.announce_kill(&strike.definition, target, strike.source, (death, death_id));
        }
        Ok(())
    }

    fn is_critical(&mut self, target: Handle, strike: &Strike, chance: f32) -> bool {
        let parties = Scope { source: strike.source, target: Some(target), ..Scope::default() };
        chance > 0.0 && strike.crit_roll.unwrap_or_else(|| self.random(parties)) < chance.min(1.0)
    }

    /// The faults up to `target_dead`.
    fn admit(&self, definition: &Damage, target: Handle, strike: &Strike) -> Outcome {
        let entity = self.world.target(target)?;
        if let (Some(source), None) = (strike.source, &strike.captured) {
            self.world.source(source)?;
        }
        let crit_roll = strike.crit_roll.unwrap_or(0.0);
        for input in [strike.amount, strike.penetration, crit_roll, strike.shield_bypass] {
            finite(input)?;
        }
        fraction(crit_roll)?;
        fraction(strike.shield_bypass)?;
        require(
            definition.allow_self == Some(true) || strike.source != Some(target),
            Fault::SelfDamage,
        )?;
        for policy in &self.rules.policies {
            let values = self
                .source_attribute(strike, &policy.deny_if_same)
                .zip(entity.value(&policy.deny_if_same).ok());
            require(values.is_none_or(|(ours, theirs)| ours != theirs), Fault::PolicyDenied)?;
        }
        let read = |name: &str| entity.value(&name.into()).ok();
        require(!host_policy_denies(strike.amount, read), Fault::PolicyDenied)?;
        entity.check_tags(&definition.requires, &definition.requires_any, &definition.blocks)?;
        require(!entity.is_tagged_dead_to(definition), Fault::TargetDead)?;
        entity.value(&definition.health)?;
        let dead = match entity.lives.contains(&definition.health) {
            true => entity.has_no_life_left(),
            false => entity.is_dead(self.rules),
        };
        require(!dead || definition.reject_dead == Some(false), Fault::TargetDead)
    }

    /// What a policy sees: the carried value, else the live or last one.
    fn source_attribute(&self, strike: &Strike, name: &Name) -> Option<f32> {
        let carried = strike.captured.as_ref().and_then(|values| values.carried.get(name).copied());
        carried.or_else(|| self.world.last_seen(strike.source?).value(name).ok())
    }

    /// Takes `amount` from a shield, which may be a life too.
    pub fn absorb(&mut self, target: Handle, name: &Name, amount: f32) -> Outcome<Written> {
        let written = self.lower_pool(target, name, amount)?;
        self.note_drain(target, name, written);
        Ok(written)
    }

    /// To take all that a pool reads as holding leaves no remainder.
    fn lower_pool(&mut self, target: Handle, name: &Name, amount: f32) -> Outcome<Written> {
        let written = match self.world[target].value(name)? == amount {
            true => self.write_base(target, name, ChangeOp::Set, 0.0)?,
            false => self.write_base(target, name, ChangeOp::Add, -amount)?,
        };
        finite(written.lost).map(|_| written)
    }
}
