//! `maniple._native`: the part of the Python package that touches the engine.
//!
//! It stands on the C interface's flat requests and events, its guard of the world and its threads, and
//! on the command line's battles and studies, so they cannot disagree. Arrays come in through the
//! buffer protocol and leave as bytes that Python owns.

#[macro_use]
mod macros;

mod arrays;
mod battles;
mod callbacks;
mod errors;
mod events;
mod fights;
mod host_data;
mod names;
mod net;
mod reading;
mod records;
mod replays;
mod requests;
mod rules;
mod studies;
mod texts;
mod threads;
mod units;
mod world;

use pyo3::prelude::*;

/// The `maniple` command. Returns its exit status.
#[pyfunction]
fn command(py: Python, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| maniple_cli::run(arguments))
}

#[pymodule(name = "_native")]
fn native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("MOST_BYTES", maniple::scenario::Document::MOST_BYTES)?;
    module.add_class::<battles::Battle>()?;
    module.add_class::<battles::Source>()?;
    module.add_class::<fights::Fight>()?;
    module.add_class::<net::Client>()?;
    module.add_class::<net::Server>()?;
    module.add_class::<replays::Replay>()?;
    module.add_class::<rules::Rules>()?;
    module.add_class::<world::Checkpoint>()?;
    module.add_class::<world::World>()?;
    for function in [
        wrap_pyfunction!(command, module),
        wrap_pyfunction!(battles::read_battle, module),
        wrap_pyfunction!(battles::roster_names, module),
        wrap_pyfunction!(fights::fight, module),
        wrap_pyfunction!(replays::start_recording, module),
        wrap_pyfunction!(replays::finish_recording, module),
        wrap_pyfunction!(rules::load, module),
        wrap_pyfunction!(rules::patch, module),
        wrap_pyfunction!(studies::ask, module),
        wrap_pyfunction!(studies::run_part, module),
        wrap_pyfunction!(studies::study_each, module),
        wrap_pyfunction!(texts::read_document, module),
        wrap_pyfunction!(threads::set_threads, module),
    ] {
        module.add_function(function?)?;
    }
    callbacks::describe(module)?;
    events::describe(module)?;
    host_data::describe(module)?;
    reading::describe(module)?;
    requests::describe(module)?;
    units::describe(module)
}
