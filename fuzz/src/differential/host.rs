//! Registering the host's code with the engine.

use maniple::{AttributeId, PolicyQuery, Verdict, World};

use crate::scenario::{
    HOST_POLICY_ATTRIBUTE, HOST_STAGE, READING_HOST_STAGE, host_policy_denies, host_stage,
    reading_host_stage,
};

/// Gives a new world the stage functions and the policy that generated scenarios rely on.
pub fn add_host_code(world: &mut World) {
    world.register_stage(HOST_STAGE, |query| host_stage(query.damage, query.by));
    world.register_stage(READING_HOST_STAGE, |query| {
        reading_host_stage(query.damage, query.by, |name| target_attribute(&query.hit, name))
    });
    if world.definitions().id::<AttributeId>(HOST_POLICY_ATTRIBUTE).is_ok() {
        world.register_policy("host", judge).expect("no scenario has a policy of this name");
    }
}

fn judge(hit: &PolicyQuery<'_>) -> Verdict<'static> {
    match host_policy_denies(hit.amount(), |name| target_attribute(hit, name)) {
        true => Verdict::Deny("parried"),
        false => Verdict::Abstain,
    }
}

fn target_attribute(hit: &PolicyQuery<'_>, name: &str) -> Option<f32> {
    hit.target_attribute(hit.view().definitions().id(name).ok()?)
}
