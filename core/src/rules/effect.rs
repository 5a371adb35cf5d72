use super::check::{list, optional};
use super::trigger::HIT_VALUES;
use super::{
    AbilityChangeRule, AreaRule, DispelRule, HitRule, MagnitudeRule, MoveRule, Persistence,
    Program, Reroll, Review, Rules, SummonRule, TimeRule, WardRule,
};
use crate::definition_error::{At, Checked};
use crate::formula::code::Reading;
use crate::{
    Around, AttributeId, ChangeOp, CooldownGroupId, DefinitionProblem, EffectDefinition, EffectId,
    NameSlot, ParamId, Place, ReadSet, TagGate, TagId,
};

const MOST_CAPTURED: usize = 8192;

#[derive(Clone, Debug)]
pub struct ChangeRule {
    pub attribute: AttributeId,
    pub op: ChangeOp,
    pub magnitude: MagnitudeRule,
}

impl ChangeRule {
    /// The operand in a body that captured these values, and runs with this weight.
    #[inline]
    pub fn operand(&self, captured: &[f32], weight: f32) -> f32 {
        let magnitude = self.magnitude.value(captured);
        if self.op == ChangeOp::Add { magnitude * weight } else { magnitude }
    }
}

#[derive(Clone, Debug)]
pub struct EffectRule {
    pub gate: TagGate,
    pub when: Option<MagnitudeRule>,
    pub area: Option<AreaRule>,
    pub cancels: Vec<TagId>,
    pub changes: Vec<ChangeRule>,
    pub revives: bool,
    pub remove_tags: Vec<TagId>,
    pub add_tags: Vec<TagId>,
    pub damage: Option<HitRule>,
    pub projectile: Option<NameSlot>,
    pub persistence: Persistence,
    pub params: Vec<(ParamId, MagnitudeRule)>,
    pub shared_cooldown: Option<(CooldownGroupId, TimeRule)>,
    pub dispels: Vec<DispelRule>,
    pub ability_changes: Vec<AbilityChangeRule>,
    pub interrupts: bool,
    pub movement: Option<MoveRule>,
    pub spawn: Option<SummonRule>,
    pub activates: Option<NameSlot>,
    pub target_effects: Vec<NameSlot>,
    pub source_effects: Vec<NameSlot>,
    pub destroys: bool,
    /// The parameter for each of its hit's values, if later effects get them.
    pub hit_params: Vec<ParamId>,
    /// Whether its body goes on after its hit.
    pub has_sequel: bool,
    /// Whether it has `params` or a shared cooldown, which come before its plan.
    pub has_prelude: bool,
    /// Whether an instance keeps the roll, the ability and the context of its application.
    pub keeps_application: bool,
    /// What it samples on the ground, if it can land there.
    pub ground_program: Option<Program>,
    /// Whether it has an area, a spawn or a zone, which land even if its target is lost.
    pub bursts: bool,
    /// Whether a projectile that comes down on the ground lands it.
    pub lands: bool,
    /// What any of its formulas reads.
    pub all_reads: ReadSet,
    /// How many magnitudes an application resolves and keeps.
    pub captured: u16,
    /// What an application checks and samples once its `when` holds.
    pub program: Program,
    /// What the plan of an application reads, but for immunities and the source of its hit.
    pub reads: ReadSet,
    /// Whether its commit looks at more of its target than its hit does.
    pub touches_target: bool,
    /// Whether it does that with `changes` alone: it dispels nothing, revives no one and changes no tag.
    pub only_changes: bool,
    /// Whether it has no gate, formula or hit, so that its plan only looks for attributes.
    pub is_constant: bool,
}

impl EffectRule {
    /// Whether it gives its target tags, or takes any.
    #[inline]
    pub fn writes_tags(&self) -> bool {
        self.add_tags.len() + self.remove_tags.len() + self.persistence.grants.len() > 0
    }

    #[inline]
    pub fn is_persistent(&self) -> bool {
        self.persistence.duration != 0
    }

    /// Whether an entity can bear it.
    pub(crate) fn has_instances(&self) -> bool {
        self.is_persistent() && !self.persistence.zone
    }

    /// Whether an audit notes that it has applied. Of any other effect, the hit tells that.
    #[inline]
    pub fn is_audited(&self) -> bool {
        self.is_persistent() || self.projectile.is_some() || !self.changes.is_empty()
    }

    pub(crate) fn compile(authored: &EffectDefinition, rules: &mut Rules) -> Checked<Self> {
        authored.check_shape()?;
        // The places of captured values are in the order in which they are sampled.
        let captured = &mut 0;
        let mut persistence = Persistence::compile(authored, rules, captured)?;
        let changes = list(&authored.changes, |change| {
            Ok(ChangeRule {
                attribute: rules.attribute(&change.attribute).at("attribute")?,
                op: change.op,
                magnitude: MagnitudeRule::captured(&change.magnitude, rules, captured)
                    .at("magnitude")?,
            })
        })
        .at("changes")?;
        let damage = optional(&authored.damage, |hit| HitRule::compile(hit, rules, captured))
            .at("damage")?;
        persistence.keep_times(captured);
        let has_later = !authored.target_effects.is_empty() || !authored.source_effects.is_empty();
        let gate =
            rules.tag_gate("", [&authored.requires, &authored.requires_any, &authored.blocks])?;
        let bursts = authored.area.is_some() || authored.spawn.is_some() || authored.zone;
        let can_land = authored.zone
            || authored.duration.is_none() && (authored.acts_on_place() || authored.hands_on());
        let mut rule = Self {
            area: optional(&authored.area, |area| AreaRule::compile(area, rules, captured))
                .at("area")?,
            dispels: list(&authored.dispels, |dispel| DispelRule::compile(dispel, rules, captured))
                .at("dispels")?,
            ability_changes: list(&authored.ability_changes, |change| {
                AbilityChangeRule::compile(change, rules, captured)
            })
            .at("ability_changes")?,
            movement: optional(&authored.movement, |movement| {
                MoveRule::compile(movement, rules, captured)
            })
            .at("move")?,
            spawn: optional(&authored.spawn, |spawn| SummonRule::compile(spawn, rules, captured))
                .at("spawn")?,
            shared_cooldown: rules
                .shared_cooldown(&authored.shared_cooldown)?
                .map(|(group, time)| (group, time.kept_at(captured))),
            when: optional(&authored.when, |when| MagnitudeRule::compile(when, rules))
                .at("when")?,
            params: rules.param_list(&authored.params)?,
            cancels: rules.tag_ids(&authored.cancels).at("cancels")?,
            revives: authored.revives,
            remove_tags: rules.tag_ids(&authored.remove_tags).at("remove_tags")?,
            add_tags: rules.tag_ids(&authored.add_tags).at("add_tags")?,
            projectile: optional(&authored.projectile, |name| Ok(rules.projectiles.find(name)?.0))
                .at("projectile")?,
            interrupts: authored.interrupts,
            activates: optional(&authored.activates, |name| rules.slot_in(&rules.abilities, name))
                .at("activates")?,
            target_effects: rules.effect_slots(&authored.target_effects).at("target_effects")?,
            source_effects: rules.effect_slots(&authored.source_effects).at("source_effects")?,
            destroys: authored.destroys,
            hit_params: rules.event_params(if has_later && damage.is_some() {
                HIT_VALUES
            } else {
                &[]
            })?,
            has_sequel: authored.acts_on_place()
                || authored.hands_on()
                || authored.movement.is_some()
                || !authored.ability_changes.is_empty()
                || authored.interrupts
                || authored.destroys,
            has_prelude: !authored.params.is_empty() || authored.shared_cooldown.is_some(),
            ground_program: can_land.then(Program::default),
            bursts,
            lands: can_land
                && (bursts || authored.acts_on_place())
                && gate.requires.tags.is_empty()
                && gate.any.tags.is_empty(),
            gate,
            changes,
            damage,
            persistence,
            captured: 0,
            program: Program::default(),
            reads: ReadSet::NONE,
            all_reads: ReadSet::NONE,
            touches_target: false,
            only_changes: false,
            is_constant: false,
            keeps_application: false,
        };
        rule.persistence.finish(authored, rules, captured)?;
        if authored.period.is_some() && !authored.live {
            let crit_roll = rule.damage.as_ref().and_then(|hit| hit.crit_roll.as_ref());
            rule.persistence.reroll = Reroll::link(rule.body_numbers(), crit_roll, captured)?;
        }
        if usize::from(*captured) > MOST_CAPTURED {
            return Err(DefinitionProblem::too_many("formulas in an effect", MOST_CAPTURED).into());
        }
        (rule.captured, rule.damage) =
            (*captured, rule.damage.map(|hit| hit.with_roll_after(*captured)));
        if authored.live {
            let crit_roll = rule.damage.iter().flat_map(|hit| &hit.crit_roll);
            rule.persistence.reroll =
                Some(Reroll::afresh(Program::sampling(rule.body_numbers().chain(crit_roll))));
        }
        rule.link(authored.live);
        rules.has_pulsing_hits |= rule.is_persistent() && rule.damage.is_some();
        rules.has_auras |= rule.keeps_application;
        if rule.all_reads.intersects(ReadSet::AREA) {
            rules.declare_area_params()?;
        }
        Ok(rule)
    }

    /// The numbers of its body, but for a critical roll.
    fn body_numbers(&self) -> impl Iterator<Item = &MagnitudeRule> {
        let changes = self.changes.iter().map(|change| &change.magnitude);
        let of_hit = self.damage.iter().flat_map(HitRule::numbers);
        changes.chain(of_hit).chain(self.step_numbers(true))
    }

    /// Those that come after its times: for an entity, or for the ground.
    fn step_numbers(&self, has_entity: bool) -> impl Iterator<Item = &MagnitudeRule> {
        let dispels = self.dispels.iter().flat_map(DispelRule::magnitudes);
        let on_entity =
            dispels.chain(self.ability_changes.iter().flat_map(AbilityChangeRule::magnitudes));
        let movement = self
            .movement
            .iter()
            .filter(move |movement| has_entity || movement.who == Around::Source);
        (self.area.iter().flat_map(AreaRule::magnitudes))
            .chain(on_entity.filter(move |_| has_entity))
            .chain(movement.flat_map(MoveRule::magnitudes))
            .chain(self.spawn.iter().flat_map(SummonRule::magnitudes))
    }

    /// What it samples, in order: on an entity, or on the ground.
    fn program_for(&self, has_entity: bool) -> Program {
        let (mut program, persistence) = (Program::default(), &self.persistence);
        if has_entity {
            for modifier in &persistence.modifiers {
                program.require(modifier.attribute);
                modifier.follows.iter().for_each(|&followed| program.require(followed));
                program.sample((!modifier.live).then_some(&modifier.magnitude));
            }
            for change in &self.changes {
                program.require(change.attribute);
                program.sample([&change.magnitude]);
            }
            program.sample(self.damage.iter().flat_map(HitRule::magnitudes));
        }
        program.sample(persistence.times().chain(self.step_numbers(has_entity)));
        program.sample(
            self.shared_cooldown.iter().filter(|_| has_entity).flat_map(|shared| &shared.1.sampled),
        );
        program.sample(persistence.last_numbers());
        program.steps.extend(persistence.reroll.iter().flat_map(Reroll::steps));
        program
    }

    /// What an application reads: in its `params`, its `when` and then this one of its programs.
    pub(crate) fn readings(&self, program: &Program) -> impl Iterator<Item = Reading> {
        let first = self.params.iter().map(|param| &param.1).chain(&self.when);
        first.flat_map(MagnitudeRule::readings).chain(program.readings())
    }

    /// The effects that get the parameters of its application as they are.
    pub(super) fn later_effects(&self) -> impl Iterator<Item = NameSlot> {
        let Persistence { on_start, on_end, stacking, wards, .. } = &self.persistence;
        let lists = [&self.target_effects, &self.source_effects, on_start, on_end];
        (lists.into_iter().chain(self.spawn.iter().map(|spawn| &spawn.effects)))
            .chain(stacking.iter().map(|stacking| &stacking.overflow))
            .chain(wards.iter().map(|ward| &ward.effects))
            .flatten()
            .copied()
    }

    fn link(&mut self, is_live: bool) {
        self.program = self.program_for(true);
        self.ground_program = self.ground_program.as_ref().map(|_| self.program_for(false));
        let (persistence, when) =
            (&self.persistence, self.when.as_ref().map_or(ReadSet::NONE, MagnitudeRule::reads));
        self.reads = ReadSet::ROW | self.gate.reads() | when | self.program.reads;
        let places = self
            .movement
            .iter()
            .map(|movement| movement.place)
            .chain(self.spawn.iter().map(|spawn| spawn.at));
        self.all_reads = (self.params.iter().map(|param| param.1.reads()))
            .chain(persistence.review.iter().map(Review::reads))
            .chain(persistence.wards.iter().map(WardRule::reads))
            .chain(places.map(|place| ReadSet::AREA.only_if(place == Place::Point)))
            .chain([self.reads])
            .collect();
        self.keeps_application = self.is_persistent()
            && (self.has_sequel
                || is_live
                || !persistence.on_end.is_empty()
                || persistence.review.is_some()
                || !persistence.wards.is_empty());
        self.is_constant = self.gate.is_empty()
            && self.when.is_none()
            && self.damage.is_none()
            && self.captured == 0
            && !self.has_prelude;
        self.only_changes = self.dispels.is_empty()
            && !self.revives
            && self.remove_tags.is_empty()
            && self.add_tags.is_empty();
        self.touches_target = self.is_persistent()
            || !self.cancels.is_empty()
            || !self.changes.is_empty()
            || !self.only_changes;
    }

    /// The attributes of `party` that decide its hit, if it has one.
    pub fn samples_of(&self, party: Around) -> impl Iterator<Item = AttributeId> {
        let magnitudes =
            self.damage.iter().flat_map(|hit| self.when.iter().chain(hit.magnitudes()));
        magnitudes.flat_map(MagnitudeRule::readings).filter_map(move |reading| match reading {
            Reading::Attribute(read, attribute) if read == party => Some(attribute),
            _ => None,
        })
    }

    /// How many of its captured values are magnitudes. The others are what its pulses read.
    pub fn magnitude_count(&self) -> usize {
        usize::from(self.captured)
            - self.persistence.reroll.as_ref().map_or(0, Reroll::reading_count)
    }

    /// The change that is all of its body, if there is nothing else.
    #[inline]
    pub fn only_change(&self) -> Option<&ChangeRule> {
        let has_more = !self.remove_tags.is_empty()
            || !self.add_tags.is_empty()
            || self.damage.is_some()
            || self.has_sequel
            || !self.dispels.is_empty()
            || self.persistence.review.is_some()
            || self.revives
            || self.persistence.reroll.is_some();
        match &self.changes[..] {
            [change] if !has_more => Some(change),
            _ => None,
        }
    }
}

impl Rules {
    /// Whether the effect with this name is loaded, and lands in part even if its target is lost.
    pub fn bursts(&self, effect: NameSlot) -> bool {
        self.resolve(effect).is_ok_and(|effect: EffectId| self.of(effect).bursts)
    }

    /// Whether the effect with this name is loaded, and a projectile lands it on the ground.
    pub fn lands(&self, effect: NameSlot) -> bool {
        self.resolve(effect).is_ok_and(|effect: EffectId| self.of(effect).lands)
    }
}
