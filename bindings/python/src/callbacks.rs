//! Listeners and policies.
//!
//! The engine holds only a weak reference to each function. The Python world owns them, where the
//! garbage collector can see a function that refers back to its world.

use std::sync::{Arc, Weak};

use maniple::{Entity, PolicyQuery};
use maniple_c::ManiplePolicyQuery;
use maniple_c::adapter::Access;
use pyo3::prelude::*;
use pyo3::types::PyWeakrefReference;

use crate::arrays::bytes;
use crate::errors::{Result, refusal_in};
use crate::events::kinds;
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
        call: impl FnOnce(Bound<PyAny>) -> PyResult<T>,
    ) -> std::result::Result<T, String> {
        let world = self.world.upgrade().expect("a world outlives its calls");
        Python::attach(|py| {
            let host = || {
                let result = self.function.bind(py).call0().and_then(call);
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

#[pyfunction]
pub fn listen(
    world: &World,
    names: Vec<String>,
    reacts: bool,
    function: &Bound<PyAny>,
) -> Result<u64> {
    let (kinds, callback) = (kinds(&names)?, Callback::new(world, function)?);
    world.whole(|own| {
        Ok(own.listen(kinds, reacts, move |access, event| {
            let refused = callback.run(access, |function| {
                let event = bytes(function.py(), [crate::events::flatten(event)].into_iter())?;
                let result = function.call1((event,));
                result.map(|_| None).or_else(|error| refusal_in(function.py(), error).map(Some))
            })?;
            refused.map_or(Ok(()), |fault| Err(fault.into()))
        }))
    })
}

#[pyfunction]
pub fn register_policy(
    world: &World,
    name: &str,
    reason: String,
    function: &Bound<PyAny>,
) -> Result {
    let callback = Callback::new(world, function)?;
    let denies = move |query: &PolicyQuery<'_>| {
        let (hit, names) = (ManiplePolicyQuery::of(query), query.view().definitions());
        let arguments = (
            names.name(query.definition()),
            query.source().map(Entity::to_bits),
            hit.target,
            hit.source_id,
            query.cause().ability.map(|ability| names.name(ability)),
            query.damage_type().map(|tag| names.name(tag)),
            hit.amount,
            hit.penetration,
            hit.crit_roll,
            hit.shield_bypass,
        );
        callback.run(Access::Read(query.view()), |function| function.call1(arguments)?.is_truthy())
    };
    world.whole(|own| Ok(own.register_policy(name, reason, denies)?))
}
