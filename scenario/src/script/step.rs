use std::sync::Arc;
use std::time::Duration;

use maniple_core::{
    AbilityId, AbilityOp, AttributeId, ChangeOp, Context, DamageId, EffectId, InstanceId, ParamId,
    ProjectileId, TagId, TemplateId,
};
use maniple_phases::{AttributeSnapshot, Spawn};

use super::names::NameSlot;

#[derive(Debug)]
pub(crate) struct Step {
    /// The value of `do`.
    pub verb: &'static str,
    pub action: Action,
}

/// An entity as a step refers to it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Who {
    Named(NameSlot),
    /// `$entity`: the entity of the event that set off the reaction.
    Subject,
}

#[derive(Debug)]
pub(crate) enum Action {
    Spawn { name: String, spawn: Spawn, count: Option<u32> },
    Find { name: String, template: TemplateId, owner: Option<Who> },
    Capture { target: Who, snapshot: NameSlot },
    Tick { count: u32, delta: Option<Duration> },
    Inspect { target: Who, full: bool },
    Request { request: Request, queued: bool },
}

/// One of the engine's requests, whose entities are known only when its step runs.
#[derive(Debug)]
pub(crate) enum Request {
    Destroy {
        target: Who,
    },
    Move {
        target: Who,
        position: [f32; 3],
    },
    Change {
        target: Who,
        attribute: AttributeId,
        op: ChangeOp,
        value: f32,
    },
    Tag {
        target: Who,
        tag: TagId,
        count: i64,
    },
    Apply {
        effect: EffectId,
        /// `None` if its context has a point.
        target: Option<Who>,
        source: Option<Who>,
        context: Option<Arc<Context>>,
        crit_roll: Option<f32>,
    },
    Remove {
        handle: InstanceId,
    },
    Damage {
        definition: DamageId,
        target: Who,
        source: Option<Who>,
        amount: f32,
        penetration: f32,
        crit_roll: Option<f32>,
        shield_bypass: f32,
        damage_type: Option<TagId>,
    },
    Launch {
        projectile: ProjectileId,
        source: Who,
        /// `None` if its context has a point or a direction.
        target: Option<Who>,
        context: Option<Arc<Context>>,
        crit_roll: Option<f32>,
    },
    Seed {
        seed: u64,
    },
    Grant {
        source: Who,
        ability: AbilityId,
        params: Option<Arc<Context>>,
    },
    Revoke {
        source: Who,
        ability: AbilityId,
    },
    Activate {
        source: Who,
        ability: AbilityId,
        target: Option<Who>,
        context: Option<Arc<Context>>,
        crit_roll: Option<f32>,
    },
    ChangeAbility {
        source: Who,
        ability: AbilityId,
        op: AbilityOp,
        /// For its own cooldown, its shared one and its charges.
        operands: [Option<f32>; 3],
        params: Vec<(ParamId, f32)>,
    },
    Cancel {
        source: Who,
    },
    Interrupt {
        source: Who,
    },
    Restore {
        target: Who,
        snapshot: NameSlot,
    },
    RestoreAttributes {
        target: Who,
        values: AttributeSnapshot,
    },
}
