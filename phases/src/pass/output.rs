//! What a pass asks for, kept until the merge.

use bytemuck::Pod;
use maniple_archetypes::add_with;
use maniple_core::Entity;

use super::receipts::Receipt;
use crate::requests::abilities::Activate;
use crate::requests::command::Command;
use crate::requests::damage::LightHit;
use crate::requests::effects::ApplyEffect;
use crate::requests::handles::{Column, Handle};
use crate::run::request::{Queueable, Request};

/// Each takes the next item of its own list in the [`Output`].
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Action {
    QueueHit,
    QueueActivation,
    QueueEffect,
    QueueOther,
    Apply,
    Move,
    /// It takes the next column only if it `turns` to another.
    Set {
        length: u16,
        turns: bool,
    },
}

/// One thing that was asked for, with what its receipt will say of its origin.
pub(super) type Step = Receipt<Action>;

/// A request, by the list that it goes in. A match on this moves out all of it, whereas one on a
/// `Command` leaves a rest to drop, which keeps the request on the stack.
enum Sorted {
    Activation(Activate),
    Effect(ApplyEffect),
    Other(Command),
}

impl From<Command> for Sorted {
    #[inline(always)]
    fn from(command: Command) -> Self {
        match command {
            Command::Activate(activation) => Self::Activation(activation),
            Command::ApplyEffect(effect) => Self::Effect(effect),
            other => Self::Other(other),
        }
    }
}

/// What one call of a host pass asks for. Nothing happens until every call has returned.
pub struct Output {
    entity: Entity,
    emission: u32,
    pub(super) steps: Vec<Step>,
    // The common requests have lists of their own, because a `Command` is as large as the largest.
    pub(super) hits: Vec<LightHit>,
    pub(super) activations: Vec<Activate>,
    pub(super) effects: Vec<ApplyEffect>,
    pub(super) others: Vec<Command>,
    pub(super) applied: Vec<Command>,
    pub(super) positions: Vec<[f32; 3]>,
    pub(super) columns: Vec<Handle>,
    pub(super) bytes: Vec<u8>,
}

impl Output {
    pub(super) fn new() -> Self {
        Self {
            entity: const { Entity::from_parts(0, 1).unwrap() },
            emission: 0,
            steps: Vec::new(),
            hits: Vec::new(),
            activations: Vec::new(),
            effects: Vec::new(),
            others: Vec::new(),
            applied: Vec::new(),
            positions: Vec::new(),
            columns: Vec::new(),
            bytes: Vec::new(),
        }
    }

    /// Starts the output of `entity`.
    #[inline]
    pub(super) fn begin(&mut self, entity: Entity) -> &mut Self {
        (self.entity, self.emission) = (entity, 0);
        self
    }

    /// Goes on with the output of `entity` if that is the latest, or else starts it.
    #[inline]
    pub(super) fn resume(&mut self, entity: Entity) -> &mut Self {
        if self.entity == entity { self } else { self.begin(entity) }
    }

    #[inline]
    fn note(&mut self, action: Action) {
        self.steps.push(Step { entity: self.entity, emission: self.emission, value: action });
        self.emission += 1;
    }

    /// Queues `request`.
    // Out of line, the request is built on the stack, and its copy waits for those stores.
    #[inline(always)]
    pub fn queue(&mut self, request: impl Queueable + Into<Command>) {
        if let Some(hit) = request.as_light_hit() {
            // It would otherwise be kept on the stack, to be dropped if the list cannot grow.
            drop(request);
            add_with(&mut self.hits, || hit);
            return self.note(Action::QueueHit);
        }
        // The kind is known as this is compiled, so no `Command` is made for the first two.
        match Sorted::from(request.into()) {
            Sorted::Activation(activation) => {
                // One that has nothing to drop can stay in registers while the list grows.
                match activation {
                    Activate { source, ability, target, crit_roll, context: None } => {
                        add_with(&mut self.activations, || Activate {
                            source,
                            ability,
                            target,
                            crit_roll,
                            context: None,
                        })
                    }
                    activation => self.activations.push(activation),
                }
                self.note(Action::QueueActivation);
            }
            Sorted::Effect(effect) => {
                self.effects.push(effect);
                self.note(Action::QueueEffect);
            }
            Sorted::Other(other) => {
                self.others.push(other);
                self.note(Action::QueueOther);
            }
        }
    }

    /// Runs `request` as a direct call, at this entity's turn in the merge.
    #[inline]
    pub fn apply(&mut self, request: impl Request + Into<Command>) {
        self.applied.push(request.into());
        self.note(Action::Apply);
    }

    /// Moves this entity, as [`SetPosition`](crate::SetPosition) does.
    #[inline]
    pub fn set_position(&mut self, position: [f32; 3]) {
        self.positions.push(position);
        self.note(Action::Move);
    }

    /// Sets this entity's value in a host column, as [`World::set`](crate::World::set) does.
    #[inline]
    pub fn set<T: Pod>(&mut self, column: Column<T>, value: T) {
        let turns = self.columns.last() != Some(&column.0);
        if turns {
            self.columns.push(column.0);
        }
        self.bytes.extend_from_slice(bytemuck::bytes_of(&value));
        // No column can be registered for a type whose size would not fit.
        self.note(Action::Set { length: size_of::<T>() as u16, turns });
    }

    pub(super) fn clear(&mut self) {
        self.emission = 0;
        self.steps.clear();
        self.hits.clear();
        self.activations.clear();
        self.effects.clear();
        self.others.clear();
        self.applied.clear();
        self.positions.clear();
        self.columns.clear();
        self.bytes.clear();
    }
}
