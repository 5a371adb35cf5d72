//! The host's code: functions that no file can hold, and that the model and the engine both call.

/// The name of the stage function [`host_stage`].
pub const HOST_STAGE: &str = "round";

/// The name of the stage function [`reading_host_stage`].
pub const READING_HOST_STAGE: &str = "wound";

/// A scenario that declares this attribute has the policy [`host_policy_denies`], after its own.
pub const HOST_POLICY_ATTRIBUTE: &str = "parry";

pub fn host_stage(damage: f32, by: f32) -> f32 {
    (damage * by).round()
}

/// `target` gives an attribute as it is at this stage, so any write that comes early or late shows.
pub fn reading_host_stage(damage: f32, by: f32, target: impl Fn(&str) -> Option<f32>) -> f32 {
    let [health, shield] = ["health", "shield"].map(|pool| target(pool).unwrap_or(0.0));
    damage + by * (health + shield).fract()
}

/// It denies about one hit in sixteen, by the health that the earlier ones have left.
pub fn host_policy_denies(amount: f32, target: impl Fn(&str) -> Option<f32>) -> bool {
    let values = target("health").zip(target(HOST_POLICY_ATTRIBUTE));
    values.is_some_and(|(health, parry)| ((health + parry + amount) * 8.0) as i64 % 16 == 0)
}
