//! What came of a pass.

use maniple_core::{Entity, Fault, Outcome, RequestId};

/// What came of one thing that a call put in its [`Output`](crate::Output).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Receipt<T> {
    /// The entity whose call asked.
    pub entity: Entity,
    /// How many things of any kind that call had put in its output before this one.
    pub emission: u32,
    /// The request's id, its outcome or its fault.
    pub value: T,
}

/// What came of a pass's output. Each list is in the order of the merge. A position or a column that
/// was set leaves no entry.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Receipts {
    /// The requests that were queued.
    pub queued: Vec<Receipt<RequestId>>,
    /// The direct calls that succeeded.
    pub applied: Vec<Receipt<Outcome>>,
    /// Everything that was refused.
    pub refused: Vec<Receipt<Fault>>,
}

impl Receipts {
    pub(super) fn cleared(&mut self) -> &mut Self {
        self.queued.clear();
        self.applied.clear();
        self.refused.clear();
        self
    }
}
