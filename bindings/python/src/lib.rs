//! `maniple._native`: the part of the Python package that touches the engine.
//!
//! It stands on the C interface's flat requests and events and on its guard of the world, so the two
//! cannot disagree. Arrays come in through the buffer protocol and leave as bytes that Python owns.

mod arrays;
mod battles;
mod callbacks;
mod errors;
mod events;
mod fights;
mod names;
mod reading;
mod requests;
mod studies;
mod texts;
mod threads;
mod world;

use pyo3::prelude::*;

/// The `maniple` command. Returns its exit status.
#[pyfunction]
fn command(py: Python, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| maniple_cli::run(arguments))
}

#[pymodule(name = "_native")]
fn native(module: &Bound<PyModule>) -> PyResult<()> {
    world::note_process();
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    events::describe(module)?;
    module.add_class::<world::World>()?;
    module.add_class::<world::Checkpoint>()?;
    module.add_class::<battles::Battle>()?;
    module.add_class::<battles::Source>()?;
    module.add_class::<fights::Fight>()?;
    module.add("MOST_BYTES", maniple::scenario::Document::MOST_BYTES)?;
    module.add_function(wrap_pyfunction!(command, module)?)?;
    module.add_function(wrap_pyfunction!(battles::read_battle, module)?)?;
    module.add_function(wrap_pyfunction!(battles::roster_names, module)?)?;
    module.add_function(wrap_pyfunction!(fights::fight, module)?)?;
    module.add_function(wrap_pyfunction!(studies::ask, module)?)?;
    module.add_function(wrap_pyfunction!(studies::study_each, module)?)?;
    module.add_function(wrap_pyfunction!(studies::run_part, module)?)?;
    module.add_function(wrap_pyfunction!(texts::read_document, module)?)?;
    module.add_function(wrap_pyfunction!(callbacks::listen, module)?)?;
    module.add_function(wrap_pyfunction!(callbacks::register_policy, module)?)?;
    module.add_function(wrap_pyfunction!(events::log_events, module)?)?;
    module.add_function(wrap_pyfunction!(events::drain_events, module)?)?;
    requests::describe(module)?;
    reading::describe(module)
}
