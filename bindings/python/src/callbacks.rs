//! Listeners and policies.
//!
//! The engine holds only a weak reference to each function. The Python world owns them, where the
//! garbage collector can see a function that refers back to its world.

use std::sync::{Arc, Weak};

use maniple::{Entity, Policy, PolicyQuery, Reactor, Verdict};
use maniple_c::ManipleEvent;
use maniple_c::adapter::Access;
use pyo3::prelude::*;
use pyo3::types::PyWeakrefReference;

use crate::arrays::bytes;
use crate::errors::Result;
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
) -> Result<usize> {
    let (kinds, callback) = (kinds(&names)?, Callback::new(world, function)?);
    world.whole(|own| {
        own.listeners.push(own.world.react(kinds, move |reactor, event| {
            let access = match reacts {
                true => Access::React(std::ptr::from_mut::<Reactor>(reactor).cast()),
                false => Access::Read(&**reactor),
            };
            Ok(callback.run(access, |function| {
                let event = bytes(function.py(), [ManipleEvent::of(event)].into_iter())?;
                function.call1((event,)).map(drop)
            })?)
        }));
        Ok(own.listeners.len() - 1)
    })
}

struct PythonPolicy {
    callback: Callback,
    reason: String,
}

impl Policy for PythonPolicy {
    fn evaluate(&self, query: &PolicyQuery<'_>) -> Verdict<'_> {
        let (source, target) = (query.source().map(Entity::to_bits), query.target().to_bits());
        let definition = query.view().definitions().name(query.definition());
        let denies = self.callback.run(Access::Read(query.view()), |function| {
            function.call1((source, target, definition, query.amount()))?.is_truthy()
        });
        match denies {
            Ok(true) => Verdict::Deny(&self.reason),
            Ok(false) => Verdict::Abstain,
            // Unwinding is a policy's only way to fail. The engine catches it, and this prints nothing.
            Err(message) => std::panic::resume_unwind(Box::new(message)),
        }
    }
}

#[pyfunction]
pub fn register_policy(
    world: &World,
    name: &str,
    reason: String,
    function: &Bound<PyAny>,
) -> Result {
    let policy = PythonPolicy { callback: Callback::new(world, function)?, reason };
    world.whole(|own| Ok(own.world.register_policy(name, policy)?))
}
