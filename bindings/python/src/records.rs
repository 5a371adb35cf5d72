//! The engine's results as the package's dataclasses.

use std::time::Duration;

use maniple::*;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyDict;

pub type Record = PyResult<Py<PyAny>>;

/// Makes an instance of one of the package's dataclasses. It returns early if a field fails.
macro_rules! record {
    ($py:expr, $class:ident { $($field:ident: $value:expr),* $(,)? }) => {{
        let fields = pyo3::types::PyDict::new($py);
        $(fields.set_item(pyo3::intern!($py, stringify!($field)), $value)?;)*
        $crate::records::make(stringify!($class), &fields)
    }};
}
pub(crate) use record;

pub fn make(class: &str, fields: &Bound<PyDict>) -> Record {
    static PACKAGE: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    let py = fields.py();
    let package = PACKAGE.get_or_try_init(py, || py.import("maniple").map(Bound::unbind))?;
    package.call_method(py, class, (), Some(fields))
}

pub fn bits(entity: Option<Entity>) -> Option<u64> {
    entity.map(Entity::to_bits)
}

pub fn seconds(time: impl Into<Option<Duration>>) -> Option<f64> {
    time.into().map(|time| time.as_secs_f64())
}

pub fn point(point: impl Into<Option<[f32; 3]>>) -> Option<(f32, f32, f32)> {
    point.into().map(Into::into)
}

/// A variant's name in lower case, with `_` between its words.
pub fn variant(value: impl std::fmt::Debug) -> String {
    let mut name = String::new();
    for letter in format!("{value:?}").chars().take_while(char::is_ascii_alphabetic) {
        name.extend((letter.is_ascii_uppercase() && !name.is_empty()).then_some('_'));
        name.push(letter.to_ascii_lowercase());
    }
    name
}

/// Gives ids their names.
#[derive(Clone, Copy)]
pub struct Namer<'a, 'py>(pub Python<'py>, pub &'a Definitions);

impl<'a, 'py> Namer<'a, 'py> {
    pub fn maybe(self, id: Option<impl NamedId>) -> Option<&'a str> {
        id.map(|id| self.1.name(id))
    }

    pub fn values<I: NamedId>(
        self,
        values: impl IntoIterator<Item = (I, f32)>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let named = PyDict::new(self.0);
        values.into_iter().try_for_each(|(id, value)| named.set_item(self.1.name(id), value))?;
        Ok(named)
    }

    pub fn context(self, context: Option<&Context>) -> Record {
        let Some(context) = context else { return Ok(self.0.None()) };
        let impact = context.impact.as_ref();
        record!(
            self.0,
            Context {
                source_actor: context.source_actor.map(|actor| actor.0),
                source_id: context.source_id,
                credited_ability: self.maybe(context.ability),
                params: self.values(context.params.iter().copied())?,
                point: point(context.point),
                direction: point(context.direction),
                origin: point(context.origin),
                impact: point(impact.map(|impact| impact.point)),
                impact_normal: point(impact.map(|impact| impact.normal)),
                impact_detail: impact.map(|impact| impact.detail),
            }
        )
    }

    pub fn hit(self, hit: &DamageOutcome) -> Record {
        let stages = hit.stages.iter().flat_map(|stages| stages.iter()).map(|stage| {
            record!(
                self.0,
                StageOutcome {
                    place: stage.place,
                    effect: self.maybe(stage.effect),
                    op: stage.op.name(),
                    by: stage.by,
                    before: stage.before,
                    after: stage.after,
                }
            )
        });
        record!(
            self.0,
            DamageOutcome {
                target: hit.target.to_bits(),
                source: bits(hit.source),
                source_actor: hit.source_actor.map(|actor| actor.0),
                target_actor: hit.target_actor.map(|actor| actor.0),
                definition: self.1.name(hit.definition),
                damage_type: self.maybe(hit.damage_type),
                ability: self.maybe(hit.cause.ability),
                effect: self.maybe(hit.cause.effect),
                instance: hit.cause.instance.map(InstanceId::get),
                flight: hit.cause.flight.map(FlightId::get),
                position: point(hit.position),
                requested: hit.requested,
                power: hit.power,
                crit_chance: hit.crit_chance,
                crit_multiplier: hit.crit_multiplier,
                critical: hit.critical,
                pre_mitigation: hit.pre_mitigation,
                mitigation: hit.mitigation,
                damage: hit.final_damage,
                shield_before: hit.shield_before,
                shield_after: hit.shield_after,
                shield_damage: hit.shield_damage,
                health_before: hit.health_before,
                health_after: hit.health_after,
                health_damage: hit.health_damage,
                overkill: hit.overkill,
                killed: hit.killed,
                death_tag_added: hit.death_tag_added,
                death_policy: hit.death_policy.name(),
                death: hit.death.name(),
                death_id: hit.death_id.map(DeathId::get),
                stages: stages.collect::<PyResult<Vec<_>>>()?,
                context: self.context(hit.context.as_deref())?,
            }
        )
    }

    /// `None` if the outcome is no more than a handle.
    pub fn outcome(self, outcome: &Outcome) -> Record {
        match outcome {
            Outcome::Attribute(own) => {
                record!(self.0, AttributeOutcome { old: own.old, new: own.new })
            }
            Outcome::Tag(own) => record!(self.0, TagOutcome { old: own.old, new: own.new }),
            Outcome::Damage(hit) => self.hit(hit),
            Outcome::Effect(own) => record!(
                self.0,
                EffectOutcome {
                    effect: self.1.name(own.effect),
                    applied: own.applied,
                    instance: own.handle.map(|handle| handle.id().get()),
                    disposition: own.disposition.map(Disposition::name),
                    stacks: own.stacks,
                }
            ),
            _ => Ok(self.0.None()),
        }
    }

    pub fn estimate(self, own: &Estimate) -> Record {
        record!(self.0, Estimate { least: own.least, mean: own.mean, greatest: own.greatest })
    }
}
