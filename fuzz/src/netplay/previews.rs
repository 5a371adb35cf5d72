//! A replica may leave a tooltip's value out, but must not give a wrong one.

use maniple::net::Client;
use maniple::{AbilityId, Activate, EntityRef, NamedId, Preview, Query, View};

const MOST_TARGETS: usize = 6;

/// Compares the previews of a client that is up to date with the world's. Returns how many had damage.
pub(super) fn check(world: &View, client: &Client) -> Result<usize, String> {
    let (replica, everyone, mut count) = (client.view(), Query::new(), 0);
    let is_current = |entity| world.get(entity).is_some_and(is_on_current_versions);
    let seen = replica.entities(&everyone).map(EntityRef::entity);
    let targets = Vec::from_iter(seen.filter(|&entity| is_current(entity)).take(MOST_TARGETS));
    for source in client.owned().filter(|&entity| is_current(entity)) {
        for state in replica.get(source).expect("an owner sees its entity").abilities() {
            let name = replica.definitions().name(state.ability);
            for &target in &targets {
                let [shown, real] = [replica, world].map(|view| {
                    let ability: AbilityId =
                        view.definitions().id(name).expect("the rules are equal");
                    view.preview(&Activate::new(source, ability).with_target(target)).ok()
                });
                let Some(shown) = shown else { continue };
                if !real.as_ref().is_some_and(|real| agrees(&shown, real)) {
                    return Err(format!(
                        "{name} of {source} on {target} is {shown:?}, not {real:?}"
                    ));
                }
                count += usize::from(shown.damage.is_some_and(|damage| damage.mean > 0.0));
            }
        }
    }
    Ok(count)
}

/// A replica has only the current version of each definition.
fn is_on_current_versions(unit: EntityRef) -> bool {
    fn is_current<I: NamedId + PartialEq>(view: &View, id: I) -> bool {
        view.definitions().id(view.definitions().name(id)).is_ok_and(|current: I| current == id)
    }
    is_current(unit.view(), unit.template())
        && unit.effects().all(|effect| is_current(unit.view(), effect.effect))
}

fn agrees(shown: &Preview, real: &Preview) -> bool {
    let numbers = |preview: &Preview| {
        let costs = Vec::from_iter(preview.costs.iter().map(|cost| cost.1));
        (costs, preview.range, preview.cast_time, preview.cooldown)
    };
    numbers(shown) == numbers(real)
        && (shown.damage.is_none() || shown.damage == real.damage)
        && (shown.refusal.is_none() || real.refusal.is_some())
}
