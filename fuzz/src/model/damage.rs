//! The damage formula, and policies.

use super::{
    attributes::Written,
    event::Event,
    fault::{Fault, Outcome, require},
    magnitudes::Scope,
    numbers::{finite, fraction, number_or},
    rules::Rules,
    samples::Captured,
    stages::{Split, carried_attributes},
    tags::declared_tag,
    transaction::Transaction,
    wards::Round,
    world::{Entity, Handle},
};
use crate::scenario::{
    ChangeOp, Damage, Hit, Mitigation, Name, NumberOrAttribute, Table, host_policy_denies,
};

/// One request for damage.
#[derive(Clone, Default)]
pub struct Strike {
    pub definition: Name,
    pub source: Option<Handle>,
    pub actor: Option<u64>,
    /// With these, the source need not exist any more.
    pub captured: Option<SourceValues>,
    pub params: Table<f64>,
    pub damage_type: Option<Name>,
    pub amount: f32,
    pub penetration: f32,
    pub crit_roll: Option<f32>,
    pub shield_bypass: f32,
}

impl Strike {
    /// One with no source and no options.
    pub fn plain(definition: Name, amount: f32) -> Self {
        Self { definition, amount, ..Self::default() }
    }
}

impl Captured {
    /// The hit of an effect or a projectile. `weight` multiplies its amount.
    pub fn strike(&self, hit: &Hit, weight: f32) -> Strike {
        let Self { context, samples, .. } = self;
        let place = samples.given(&hit.type_from).or(samples.given(&hit.type_by));
        let picked = place.filter(|&it| it >= 0.0).and_then(|it| hit.types.get(it as usize));
        Strike {
            definition: self
                .source_values
                .as_ref()
                .map_or(&hit.definition, |it| &it.definition)
                .clone(),
            source: context.source,
            actor: context.actor,
            captured: self.source_values.clone(),
            params: context.params.clone(),
            damage_type: picked.or(hit.damage_type.as_ref()).cloned(),
            amount: samples.get(&hit.amount) * weight,
            penetration: samples.given(&hit.penetration).unwrap_or(0.0),
            shield_bypass: samples.given(&hit.shield_bypass).unwrap_or(0.0).clamp(0.0, 1.0),
            crit_roll: samples
                .given(&hit.crit_roll)
                .map(|it| it.clamp(0.0, 1.0))
                .or(context.crit_roll),
        }
    }
}

#[derive(Clone)]
pub struct SourceValues {
    /// The version that they were read for.
    definition: Name,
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

fn read_source(rules: &Rules, name: &Name, source: Option<&Entity>) -> Outcome<SourceValues> {
    let version = rules.damage.pin(name)?;
    let definition = &rules.damage[&version];
    let names = carried_attributes(definition);
    let attribute = |name| source.ok_or(Fault::SourceRequired)?.value(name);
    let either = |value, default| match value {
        None => Ok(default),
        Some(&NumberOrAttribute::Number(number)) => Ok(number as f32),
        Some(NumberOrAttribute::Attribute(name)) => attribute(name),
    };
    let carried = names.iter().filter_map(|name| Some((name.clone(), attribute(name).ok()?)));
    Ok(SourceValues {
        definition: version,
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
    /// Keeps the values of a hit's source as they are now.
    pub fn capture_source(&self, hit: Option<&Hit>, captured: &mut Captured) -> Outcome {
        let source = captured.context.source.map(|source| self.world.last_seen(source));
        let values = hit.map(|hit| read_source(self.rules, &hit.definition, source));
        captured.source_values = values.transpose()?;
        Ok(())
    }

    pub fn damage(&mut self, target: Handle, strike: &Strike) -> Outcome {
        let definition = &self.rules.damage[&strike.definition];
        self.admit(definition, target, strike)?;
        let entity = &self.world[target];
        let shield = definition.shield.as_ref().map_or(Ok(0.0), |name| entity.value(name))?;
        let source = match &strike.captured {
            Some(values) => values.clone(),
            None => read_source(
                self.rules,
                &strike.definition,
                strike.source.map(|source| &self.world[source]),
            )?,
        };
        let defence = read_defence(definition, entity)?;
        let critical = self.is_critical(target, strike, source.crit_chance);
        let calculation = calculate(definition, strike, &source, defence, critical)?;

        let mut split = match definition.stages.is_empty() {
            true => Split::whole(calculation.final_damage),
            false => {
                self.run_stages(&definition.stages, target, strike, calculation.pre_mitigation)?
            }
        };
        let mut wards = self.wards(definition, target);
        self.run_wards(&mut wards, Round::Adjust, target, strike, &mut split)?;
        wards.passing = split.to_health * strike.shield_bypass;
        if let Some(name) = &definition.shield {
            let taken = shield.max(0.0).min(split.to_health - wards.passing);
            split.shield_damage = self.absorb(target, name, taken)?.lost;
            (split.absorbed, split.to_health) = (taken, split.to_health - taken);
        }
        self.run_wards(&mut wards, Round::Last, target, strike, &mut split)?;
        let Split { absorbed, shield_damage, to_health } = split;
        let health = self.lower_pool(target, &definition.health, to_health)?;
        let shield_damage = (shield_damage + wards.lost).min(f32::MAX);
        let total = match definition.stages.is_empty() && wards.is_empty() {
            true => calculation.final_damage,
            false => finite((absorbed + wards.absorbed) + to_health)?,
        };
        self.spend_wards(wards, target)?;
        let victim = &self.world[target];
        let killed = victim.lives_under(self.rules, definition)
            && victim.fell_to(&definition.health, health);
        let (death, death_id) =
            if killed { self.kill_by_hit(&strike.definition, target)? } else { ("none", None) };

        let actors =
            [strike.actor.or(self.world.actor_of(strike.source)), self.world[target].actor];
        self.events.push(
            Event::about(target, "damage_applied")
                .with_some("actors", self.rules.has_calls.then_some(actors))
                .caused_by(strike.source)
                .with("source", strike.source)
                .with_some(
                    "type",
                    strike.damage_type.as_ref().map(|tag| declared_tag(self.rules, tag)),
                )
                .with("definition", self.rules.damage.declared(&strike.definition))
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
        let health = entity.value(&definition.health)?;
        let dead = match entity.lives_under(self.rules, definition) {
            true => health <= 0.0 || entity.has_no_life_left(),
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
