//! What an `inspected` line says about an entity.

use maniple_phases::EntityRef;

use super::fields::Fields;
use super::line::Line;

/// A `full` line has more fields, and all those of a plain one.
pub(super) fn describe(unit: EntityRef, full: bool, line: &mut Line) {
    let view = unit.view();
    let names = view.definitions();
    line.with_header(view.ticks(), view.phase(), "inspected").with("entity", unit.entity());
    line.key("attributes").object(|line| {
        unit.attributes().for_each(|(id, value)| line.key(names.name(id)).value(value));
    });
    line.key("tags").object(|line| {
        unit.tags().for_each(|(id, count)| line.key(names.name(id)).value(count));
    });
    line.key("effects").list(|line| {
        for state in unit.effects() {
            line.item().object(|line| {
                line.with("handle", state.handle.id().get())
                    .with("effect", names.name(state.effect))
                    .with("stacks", state.stacks);
                if full {
                    line.with("source", state.source)
                        .with("time_left_ns", state.time_left)
                        .with("shield", state.shield)
                        .with("suspended", state.suspended);
                }
            });
        }
    });
    line.key("abilities").object(|line| {
        for state in unit.abilities() {
            line.key(names.name(state.ability)).object(|line| {
                line.with("cooldown_ns", state.cooldown).with("charges", state.charges);
            });
        }
    });
    line.with("lifecycle", unit.lifecycle().map(|lifecycle| lifecycle.id.get()));
    if full {
        describe_surroundings(unit, line);
    }
}

/// Its position, its owner and lifetime, and the zones from it.
fn describe_surroundings(unit: EntityRef, line: &mut Line) {
    let view = unit.view();
    if let Some(position) = unit.position() {
        line.with_point(position);
    }
    line.with("owner", unit.owner()).with("time_left_ns", unit.time_left());
    line.key("zones").list(|line| {
        for zone in view.zones().filter(|zone| zone.source == Some(unit.entity())) {
            line.item().object(|line| {
                line.with("handle", zone.id.get())
                    .with("effect", view.definitions().name(zone.effect))
                    .with_point(zone.point)
                    .with("time_left_ns", zone.time_left);
            });
        }
    });
}
