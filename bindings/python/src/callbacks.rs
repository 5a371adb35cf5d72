//! Listeners, policies, stage functions and the receiver.
//!
//! The engine holds only a weak reference to each function. The Python world owns them, where the
//! garbage collector can see a function that refers back to its world.

use std::sync::{Arc, Weak};

use maniple::{Fault, PolicyQuery, ReceivedEffect, Reception, StageQuery};
use maniple_c::ManipleWorld;
use maniple_c::adapter::Access;
use pyo3::prelude::*;
use pyo3::types::PyWeakrefReference;

use crate::errors::{Result, refusal_in};
use crate::events::{kinds, parts};
use crate::records::{Namer, Record, bits, record};
use crate::world::{Shared, World};

struct Callback {
    function: Py<PyWeakrefReference>,
    world: Weak<Shared>,
}

impl Callback {
    fn new(world: &World, function: &Bound<PyAny>) -> Result<Self> {
        let function = PyWeakrefReference::new(function)?.unbind();
        Ok(Self { function, world: Arc::downgrade(&world.shared) })
    }

    /// Keeps an exception for the caller, and gives the engine its message.
    fn run<T>(
        &self,
        access: Access,
        call: impl FnOnce(Bound<PyAny>, &ManipleWorld) -> PyResult<T>,
    ) -> std::result::Result<T, String> {
        let world = self.world.upgrade().expect("a world outlives its calls");
        Python::attach(|py| {
            let host = || {
                let result = self
                    .function
                    .bind(py)
                    .call0()
                    .and_then(|function| call(function, &world.guard));
                result.map_err(|error| (error.to_string(), error))
            };
            // SAFETY: the engine runs callbacks on the thread that is inside, and waits for them.
            unsafe { world.guard.lend(access, host) }.map_err(|(message, error)| {
                if let Ok(mut pending) = world.pending.lock() {
                    pending.get_or_insert(error);
                }
                message
            })
        })
    }
}

pub fn describe(module: &Bound<PyModule>) -> PyResult<()> {
    add!(module: listen register_policy register_stage set_receiver);
    Ok(())
}

/// What a callback returned, or the refusal that it passes on.
fn or_refusal<'py>(
    py: Python,
    result: PyResult<Bound<'py, PyAny>>,
) -> PyResult<std::result::Result<Bound<'py, PyAny>, Fault>> {
    result.map(Ok).or_else(|error| refusal_in(py, error).map(Err))
}

#[pyfunction]
fn listen(world: &World, names: Vec<String>, reacts: bool, function: &Bound<PyAny>) -> Result<u64> {
    let (kinds, callback) = (kinds(&names)?, Callback::new(world, function)?);
    world.whole(|own| {
        Ok(own.listen(kinds, reacts, move |access, event| {
            let refused = callback.run(access, |function, guard| {
                let py = function.py();
                let own = guard.enter(|held| {
                    Result::Ok(parts(Namer(py, held.view().definitions()), event)?)
                })?;
                Ok(or_refusal(py, function.call1(own))?.err())
            })?;
            refused.map_or(Ok(()), |fault| Err(fault.into()))
        }))
    })
}

fn asked(py: Python, query: &PolicyQuery) -> Record {
    let namer = Namer(py, query.view().definitions());
    record!(
        py,
        PolicyQuery {
            definition: namer.1.name(query.definition()),
            source: bits(query.source()),
            target: query.target().to_bits(),
            source_actor: query.source_actor().map(|actor| actor.0),
            target_actor: query.target_actor().map(|actor| actor.0),
            source_id: query.context().and_then(|context| context.source_id).unwrap_or(0),
            ability: namer.maybe(query.cause().ability),
            effect: namer.maybe(query.cause().effect),
            damage_type: namer.maybe(query.damage_type()),
            amount: query.amount(),
            penetration: query.penetration(),
            crit_roll: query.crit_roll(),
            has_crit_roll: query.has_crit_roll(),
            shield_bypass: query.shield_bypass(),
            context: namer.context(query.context())?,
        }
    )
}

#[pyfunction]
fn register_policy(world: &World, name: &str, reason: String, function: &Bound<PyAny>) -> Result {
    let callback = Callback::new(world, function)?;
    let denies = move |query: &PolicyQuery<'_>| {
        callback.run(Access::Read(query.view()), |function, _| {
            function.call1((asked(function.py(), query)?,))?.is_truthy()
        })
    };
    world.whole(|own| Ok(own.register_policy(name, reason, denies)?))
}

#[pyfunction]
fn register_stage(world: &World, name: &str, function: &Bound<PyAny>) -> Result {
    let callback = Callback::new(world, function)?;
    let stage = move |query: &StageQuery<'_>| {
        callback.run(Access::Read(query.hit.view()), |function, _| {
            function.call1((asked(function.py(), &query.hit)?, query.damage, query.by))?.extract()
        })
    };
    world.whole(|own| {
        own.register_stage(name, stage);
        Ok(())
    })
}

fn received(namer: Namer, effect: &ReceivedEffect) -> Record {
    let hit = effect.damage.as_ref().map(|hit| {
        record!(
            namer.0,
            ReceivedHit {
                definition: namer.1.name(hit.definition),
                damage_type: namer.maybe(hit.damage_type),
                amount: hit.amount,
                penetration: hit.penetration,
                shield_bypass: hit.shield_bypass,
                crit_roll: hit.crit_roll,
                power: hit.source.power(),
                crit_chance: hit.source.crit_chance(),
                crit_multiplier: hit.source.crit_multiplier(),
            }
        )
    });
    let changes =
        effect.changes.iter().map(|&(own, op, value)| (namer.1.name(own), op.name(), value));
    let [remove_tags, add_tags] = [&effect.remove_tags, &effect.add_tags]
        .map(|tags| Vec::from_iter(tags.iter().map(|&tag| namer.1.name(tag))));
    record!(
        namer.0,
        ReceivedEffect {
            effect: namer.1.name(effect.effect),
            actor: effect.actor.0,
            source: bits(effect.source),
            changes: Vec::from_iter(changes),
            remove_tags: remove_tags,
            add_tags: add_tags,
            damage: hit.transpose()?,
            context: namer.context(effect.context.as_deref())?,
        }
    )
}

#[pyfunction]
fn set_receiver(world: &World, function: &Bound<PyAny>) -> Result {
    let callback = Callback::new(world, function)?;
    world.whole(|own| {
        own.set_receiver(move |view, effect| {
            let accepts = callback.run(Access::Read(view), |function, _| {
                let py = function.py();
                let answer = function.call1((received(Namer(py, view.definitions()), effect)?,));
                match or_refusal(py, answer)? {
                    Ok(answer) => Ok(Ok(answer.is_none() || answer.is_truthy()?)),
                    Err(fault) => Ok(Err(fault)),
                }
            })??;
            Ok(if accepts { Reception::Accepted } else { Reception::Rejected })
        });
        Ok(())
    })
}
