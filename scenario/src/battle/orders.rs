//! Checks the keys that a group can take from its army.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use maniple_core::formula::code::Reading;
use maniple_core::rules::SourceValue;
use maniple_core::{AbilityId, Around, EffectId, Magnitude, NumberOrAttribute, Span, TagId, time};
use serde::Deserialize;
use serde::de::IntoDeserializer;

use super::aim::Aim;
use super::file::{AbilityEntry, ArmyTable, AttackTable, GroupTable, Preference, Quantity};
use super::formation::Formation;
use super::plan::{Attack, Choice, MOST_HITS, Orders, Pace, SECOND};
use super::scope::Scope;
use super::value::{Formula, Value};
use crate::{FileError, Ruleset};

type Checked<T> = Result<T, FileError>;

/// What a formula may read besides its own unit.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Sight {
    Own,
    Target,
    TargetAndDice,
}

/// Links formulas to the rules that the fights will have. Equal texts give one formula.
struct Linker<'a> {
    ruleset: &'a mut Ruleset,
    formulas: &'a mut BTreeMap<String, Arc<Formula>>,
}

impl Linker<'_> {
    fn value(&mut self, scope: &Scope, quantity: &Quantity, sight: Sight) -> Checked<Value> {
        let text = match quantity {
            Quantity::Number(number) => return scope.finite(*number as f32).map(Value::Constant),
            Quantity::Switch(_) => {
                return Err(scope.invalid("must be a number, an attribute or a formula"));
            }
            Quantity::Text(text) => text,
        };
        let is_name = text.starts_with(char::is_alphabetic)
            && !text.contains(|sign| "()+-*/<>=.".contains(sign));
        match scope.id(text) {
            Ok(attribute) => Ok(Value::Attribute(attribute)),
            // A die such as `d20` looks like a name.
            Err(unknown) if is_name && self.formula(scope, text, Sight::TargetAndDice).is_err() => {
                Err(unknown)
            }
            Err(_) => self.formula(scope, text, sight),
        }
    }

    fn formula(&mut self, scope: &Scope, text: &str, sight: Sight) -> Checked<Value> {
        if !self.formulas.contains_key(text) {
            let linked = self.ruleset.definitions_mut().link_for_sampling(&Magnitude::from(text));
            let linked = linked.map_err(|error| scope.invalid(error.problem()))?;
            self.formulas
                .insert(text.to_owned(), Arc::new(Formula { linked, text: text.to_owned() }));
        }
        let formula = Arc::clone(&self.formulas[text]);
        let is_param = |reading| matches!(reading, Reading::Param(_) | Reading::Area(_));
        scope.require(!formula.linked.0.readings().any(is_param), "an order has no parameters")?;
        let (reads, value) = (formula.linked.0.reads(), Value::Formula(formula));
        scope.require(
            sight == Sight::TargetAndDice || !reads.rolls(),
            "only an attack's `amount` can roll",
        )?;
        let sees_enough = sight >= Sight::Target || !value.depends_on(Around::Target);
        scope.require(sees_enough, "has no target; it can read only `source.`").map(|()| value)
    }

    /// A value that is never negative or, with `is_positive`, 0.
    fn size(&mut self, scope: &Scope, quantity: &Quantity, is_positive: bool) -> Checked<Value> {
        match self.value(scope, quantity, Sight::Own)? {
            Value::Constant(..=0.0) if is_positive => Err(scope.invalid("must be above 0")),
            Value::Constant(..0.0) => Err(scope.invalid("cannot be negative")),
            value => Ok(value),
        }
    }

    fn hold(&mut self, scope: &Scope, quantity: &Quantity) -> Checked<Value> {
        match *quantity {
            Quantity::Switch(holds) => Ok(Value::Constant(holds.into())),
            _ => self.value(scope, quantity, Sight::Target),
        }
    }

    fn preference(&mut self, scope: &Scope, preference: &Preference) -> Checked<Option<Value>> {
        let tags = match preference {
            Preference::Text(text) if text.contains('(') || text.contains("target.") => {
                return self.formula(scope, text, Sight::Target).map(Some);
            }
            Preference::Text(tag) => std::slice::from_ref(tag),
            Preference::Tags(tags) if tags.is_empty() => return Ok(None),
            Preference::Tags(tags) => tags,
        };
        let mut text = "0".to_owned();
        for (worth, tag) in (1..).zip(tags.iter().rev()) {
            let tag = scope.definitions.name(scope.id::<TagId>(tag)?);
            text = format!("if(target.has('{tag}'), {worth}, {text})");
        }
        self.formula(scope, &text, Sight::Target).map(Some)
    }

    fn pace(&mut self, scope: &Scope, turn: &Quantity, tick: Duration) -> Checked<Pace> {
        let span: Result<_, serde::de::value::Error> = match turn {
            Quantity::Number(seconds) => Span::deserialize(seconds.into_deserializer()),
            Quantity::Text(text) if scope.id::<maniple_core::AttributeId>(text).is_err() => {
                Span::deserialize(text.as_str().into_deserializer())
            }
            _ => return self.value(scope, turn, Sight::Own).map(Pace::Own),
        };
        match span.map_err(|error| scope.invalid(error))? {
            Span::Sampled(_) => self.value(scope, turn, Sight::Own).map(Pace::Own),
            Span::Fixed(turn) if turn < tick => {
                Err(scope.invalid("is shorter than one tick; raise it, or the file's `rate`"))
            }
            span => scope.nanoseconds(&span).map(Pace::Fixed),
        }
    }

    fn attack(&mut self, scope: &Scope, table: &AttackTable) -> Checked<Attack> {
        let hits = scope.at("hits").count(table.hits.as_ref())?;
        let fraction = (0.0..=1.0).contains(&table.shield_bypass);
        scope.at("shield_bypass").require(fraction, "must be within 0 to 1")?;
        let windup = table.windup.as_ref().map(|time| scope.at("windup").nanoseconds(time));
        Ok(Attack {
            definition: scope.at("definition").id(&table.definition)?,
            amount: self.value(&scope.at("amount"), &table.amount, Sight::TargetAndDice)?,
            hits,
            penetration: scope.at("penetration").finite(table.penetration)?,
            shield_bypass: table.shield_bypass,
            blocks: scope.at("blocks").ids(&table.blocks)?,
            windup_nanoseconds: windup.transpose()?.unwrap_or(0),
        })
    }
}

impl Scope<'_> {
    fn ids<I: maniple_core::NamedId>(&self, names: &[String]) -> Checked<Vec<I>> {
        names.iter().enumerate().map(|(place, name)| self.at(place).id(name)).collect()
    }

    fn nanoseconds(&self, span: &Span) -> Checked<u64> {
        match *span {
            Span::Fixed(span) => time::nanoseconds(span).ok_or_else(|| self.invalid("is too long")),
            Span::Infinite => Err(self.invalid("cannot be infinite")),
            _ => Err(self.invalid("cannot be a formula")),
        }
    }

    fn formation(&self, formation: &Formation) -> Checked<Formation> {
        for (centre, size) in formation.centre.into_iter().zip(formation.size) {
            self.at("centre").finite(centre)?;
            self.at("size").finite(centre.abs() + size)?;
            self.at("size").require(size >= 0.0, "cannot be negative")?;
        }
        Ok(*formation)
    }

    /// How often something is done in a turn: once, unless the file says otherwise.
    fn count(&self, count: Option<&NumberOrAttribute>) -> Checked<SourceValue> {
        match count.unwrap_or(&1.0.into()) {
            &NumberOrAttribute::Number(count) => {
                let sound = count.fract() == 0.0 && (0.0..=MOST_HITS as f32).contains(&count);
                self.require(sound, &format!("must be a whole number from 0 to {MOST_HITS}"))?;
                Ok(SourceValue::Constant(count))
            }
            NumberOrAttribute::Attribute(name) => self.id(name).map(SourceValue::Attribute),
            _ => Err(self.invalid("must be a number or the name of an attribute")),
        }
    }

    pub(super) fn abilities(&self, entries: &[AbilityEntry]) -> Checked<Vec<Choice>> {
        let checked = (entries.iter().enumerate()).map(|(place, entry)| {
            let scope = self.at(place);
            let times = scope.at("times").count(entry.times.as_ref())?;
            let choice = self.choice(scope.id(&entry.ability)?);
            if let Some(point) = entry.at {
                let (scope, aim) =
                    (scope.at("at"), self.definitions.rules().of(choice.ability).aim);
                scope.require(entry.target.is_none(), "give this or `target`, not both")?;
                scope.require(
                    aim != maniple_core::AbilityAim::Entity,
                    "the ability needs `aim = \"point\"`",
                )?;
                point.into_iter().try_for_each(|part| scope.finite(part).map(drop))?;
            }
            let aimed = choice.aimed && entry.at.is_none();
            Ok(Choice { aimed, aim: entry.target, point: entry.at, times, ..choice })
        });
        checked.collect()
    }

    pub(super) fn choice(&self, ability: AbilityId) -> Choice {
        let rule = self.definitions.rules().of(ability);
        let channel = rule.channel.as_ref().map_or(0, |channel| channel.duration.least);
        Choice {
            ability,
            aimed: rule.needs_target,
            aim: None,
            point: None,
            times: SourceValue::Constant(1.0),
            busy_nanoseconds: rule.cast_time.least.saturating_add(channel),
        }
    }

    fn target(&self, aim: &Aim) -> Checked<Aim> {
        let rule = "must be `enemy`, `nearest_enemy` or `weakest_enemy`; only an ability can aim at allies";
        self.require(aim.is_hostile(), rule).map(|()| *aim)
    }

    fn taunts(&self, names: &[String]) -> Checked<Vec<EffectId>> {
        let effects: Vec<EffectId> = self.ids(names)?;
        for (place, &effect) in effects.iter().enumerate() {
            let lasts = self.definitions.rules().of(effect).is_persistent();
            self.at(place).require(lasts, "a taunt needs a `duration`")?;
        }
        Ok(effects)
    }
}

/// The orders of a group: its own keys, and its army's for those that it lacks.
pub(super) fn read(
    (army_scope, army): (&Scope, &ArmyTable),
    (scope, group): (&Scope, &GroupTable),
    ruleset: &mut Ruleset,
    formulas: &mut BTreeMap<String, Arc<Formula>>,
) -> Checked<Orders> {
    let tick = ruleset.fixed_step().delta(0);
    let linker = RefCell::new(Linker { ruleset, formulas });
    // The army's value is checked even where the group replaces it.
    macro_rules! inherited {
        ($key:ident, $check:ident $(, $more:expr)?) => {
            inherited!($key with |scope: &Scope, value| linker.borrow_mut().$check(scope, value $(, $more)?))
        };
        ($key:ident with $check:expr) => {{
            let check = |scope: &Scope, value: &Option<_>| {
                value.as_ref().map(|value| $check(&scope.at(stringify!($key)), value)).transpose()
            };
            let of_army = check(army_scope, &army.$key)?;
            check(scope, &group.$key)?.or(of_army)
        }};
    }
    let own = scope.at("attributes").attributes(&group.attributes)?;
    let mut attributes = army_scope.at("attributes").attributes(&army.attributes)?;
    attributes.retain(|(attribute, _)| own.iter().all(|(other, _)| other != attribute));
    attributes.extend(own);
    let (speed, reach) = (inherited!(speed, size, false), inherited!(reach, size, true));
    let (pace, keep_distance) =
        (inherited!(turn, pace, tick), inherited!(keep_distance, size, false));
    scope.require(speed.is_some() || keep_distance.is_none(), "`keep_distance` needs a `speed`")?;
    let usual_target =
        if reach.is_some() || speed.is_some() { Aim::NearestEnemy } else { Aim::Enemy };
    let max_attackers = inherited!(max_attackers, size, false);
    Ok(Orders {
        attributes,
        formation: inherited!(formation with Scope::formation).unwrap_or_default(),
        places: 0,
        rank: inherited!(rank, value, Sight::Own),
        gives_turn: pace.is_some(),
        pace: pace.unwrap_or(Pace::Fixed(SECOND)),
        arrival_nanoseconds: inherited!(arrives with Scope::nanoseconds).unwrap_or(0),
        attack: inherited!(attack, attack),
        target: inherited!(target with Scope::target).unwrap_or(usual_target),
        prefer: inherited!(prefer, preference).flatten(),
        taunts: inherited!(taunts with |scope: &Scope, names: &Vec<_>| scope.taunts(names))
            .unwrap_or_default(),
        max_attackers: max_attackers.or(army.front.map(|_| Value::Constant(f32::MAX))),
        speed,
        reach,
        sight: inherited!(sight, size, true).unwrap_or(Value::Constant(f32::INFINITY)),
        hold: inherited!(hold, hold),
        keep_distance,
        vital: group.vital,
    })
}
