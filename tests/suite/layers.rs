//! Modules depend on each other one way: `phases` in layers, and the other crates in no circle.

#[path = "layers/source.rs"]
mod source;

use std::collections::BTreeSet;
use std::path::Path;

use source::Crate;

/// The layers of `phases`. Each may use those before it.
const LAYERS: [&str; 13] = [
    "requests", "state", "read", "log", "codec", "host", "plan", "commit", "run", "pass", "tick",
    "persist", "world",
];

fn sources(name: &str) -> Crate {
    Crate::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join(name).join("src"))
}

fn top_level(module: &str) -> &str {
    module.split_once("::").map_or(module, |(top, _)| top)
}

fn uses_of_later_layers(tree: &Crate) -> Vec<String> {
    let rank = |module: &str| {
        let rank = LAYERS.iter().position(|&layer| layer == top_level(module));
        assert!(rank.is_some() || module.is_empty(), "{module} is in no layer");
        rank.unwrap_or(LAYERS.len())
    };
    let upward = tree.imports().into_iter().filter(|(from, to)| rank(from) < rank(to));
    upward.map(|(from, to)| format!("{from} uses {to}")).collect()
}

/// The imports from which other imports lead back to the importer.
fn circles(imports: &BTreeSet<(&str, &str)>) -> Vec<String> {
    let leads_back = |&&(from, to): &&(&str, &str)| {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![to]);
        while let Some(module) = pending.pop() {
            let next = imports.iter().filter(|import| import.0 == module).map(|import| import.1);
            pending.extend(next.filter(|&next| seen.insert(next)));
        }
        from != to && seen.contains(from)
    };
    imports.iter().filter(leads_back).map(|(from, to)| format!("{from} uses {to}")).collect()
}

/// A module may use its own children, which may use it. In `run`, the engine calls a reactor, which
/// calls the engine.
fn circles_of_files(tree: &Crate) -> Vec<String> {
    let mut imports = tree.imports();
    imports.retain(|&(from, to)| {
        let is_child = to.rsplit_once("::").is_some_and(|(parent, _)| parent == from);
        !is_child && [from, to].map(top_level) != ["run"; 2]
    });
    circles(&imports)
}

/// A name that the root defines, or re-exports by a glob, counts as a use of the root.
fn circles_of_top_level_modules(tree: &Crate) -> Vec<String> {
    circles(&tree.imports().iter().map(|(from, to)| (top_level(from), top_level(to))).collect())
}

/// A method call needs no import, so a method defined in a later layer would hide a use of it.
fn misplaced_impls(tree: &Crate) -> Vec<String> {
    let mut misplaced = Vec::new();
    for (module, file) in &tree.0 {
        for block in &file.impls {
            let name = block.type_name.as_str();
            let home = tree.origin(module, name).unwrap_or(module);
            let is_allowed = match top_level(module) {
                layer if layer == top_level(home) => true,
                "read" => name == "View",
                "world" => block.only_pub_fns && tree.origin("", name) == Some(home),
                _ => false,
            };
            misplaced.extend((!is_allowed).then(|| format!("{module} extends {name}")));
        }
    }
    misplaced
}

const NONE: [&str; 0] = [];

#[test]
fn each_layer_uses_only_those_before_it() {
    assert_eq!(uses_of_later_layers(&sources("phases")), NONE);
}

#[test]
fn files_of_phases_import_each_other_in_no_circle() {
    assert_eq!(circles_of_files(&sources("phases")), NONE);
}

#[test]
fn methods_are_in_the_layer_of_their_type() {
    assert_eq!(misplaced_impls(&sources("phases")), NONE);
}

#[test]
fn top_level_modules_import_each_other_in_no_circle() {
    let found = ["core", "archetypes", "net", "scenario", "cli", "bindings/bevy"]
        .into_iter()
        .flat_map(|name| {
            let circles = circles_of_top_level_modules(&sources(name));
            circles.into_iter().map(move |import| format!("{name}: {import}"))
        });
    assert_eq!(found.collect::<Vec<_>>(), NONE);
}

#[test]
fn canary_a_later_layer_is_found_however_code_names_it() {
    let tree = Crate::parse([
        ("lib.rs", "mod tick; pub use tick::Report;"),
        ("tick/mod.rs", "use crate::state::plain; pub struct Report;"),
        ("state/plain.rs", "use crate::tick::Report;"),
        ("state/nested.rs", "use crate::{state::{plain,}, tick::{self as t},};"),
        ("state/inline.rs", "fn f() { g('\"', crate::tick::Report) }"),
        ("state/relative.rs", "mod tests { use super::super::super::tick; }"),
        ("state/root.rs", "use crate::{Report};"),
        ("state/prose.rs", "/// [`crate::tick`]\nconst A: &str = \"\\\" crate::tick\";"),
    ]);
    let users = ["inline", "nested", "plain", "relative", "root"];
    assert_eq!(uses_of_later_layers(&tree), users.map(|file| format!("state::{file} uses tick")));
}

#[test]
fn canary_a_circle_of_files_is_found_outside_the_exceptions() {
    let tree = Crate::parse([
        ("lib.rs", ""),
        ("plan/mod.rs", "mod a; mod b; mod c; use c::C; struct Shared;"),
        ("plan/a.rs", "use super::{Shared, b::B};"),
        ("plan/b.rs", "use super::C;"),
        ("plan/c.rs", "use crate::plan::a::A;"),
        ("run/engine.rs", "use super::reactor::Reactor;"),
        ("run/reactor.rs", "use super::engine::Engine;"),
    ]);
    let circle = ["plan::a uses plan::b", "plan::b uses plan::c", "plan::c uses plan::a"];
    assert_eq!(circles_of_files(&tree), circle);
}

#[test]
fn canary_a_misplaced_impl_is_found_outside_the_exceptions() {
    let tree = Crate::parse([
        ("lib.rs", "mod state; pub use state::View;"),
        ("state/mod.rs", "pub struct View; struct Pool<T>(T); impl View {}"),
        ("read/a.rs", "use crate::state::{Pool, View}; impl View {} impl<T> Pool<T> {}"),
        ("persist/a.rs", "use crate::View; impl View {} impl Clone for View {}"),
        ("world/a.rs", "use crate::View; impl View { pub fn f(_: impl Fn()) {} }"),
        ("world/b.rs", "use crate::View; impl View { pub(crate) fn f() {} }"),
        ("world/c.rs", "impl crate::state::Pool<u8> { pub fn f() {} }"),
    ]);
    let misplaced = [
        "persist::a extends View",
        "read::a extends Pool",
        "world::b extends View",
        "world::c extends Pool",
    ];
    assert_eq!(misplaced_impls(&tree), misplaced);
}

#[test]
fn canary_a_circle_of_modules_is_found_through_the_root() {
    let tree = Crate::parse([
        ("lib.rs", "mod rules; mod time; pub use rules::Rule; pub use time::Span;"),
        ("rules/mod.rs", "mod effect; pub use effect::Rule;"),
        ("rules/effect.rs", "use crate::{Span}; pub struct Rule;"),
        ("time.rs", "use crate::Rule; pub struct Span;"),
    ]);
    assert_eq!(circles_of_top_level_modules(&tree), ["rules uses time", "time uses rules"]);
}
