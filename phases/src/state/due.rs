//! An effect instance's entry in the timeline.

use maniple_core::rules::Rules;
use maniple_core::{EffectId, InstanceId, VersionIndex};

use super::timed::Timed;

/// What an entry's pulse needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pulse {
    /// Its instance has one stack and captured nothing, so the definition says all.
    Plain = 1,
    Varied,
    /// It has several pulses, one whose number it cannot hold, or a stack that decays. Its `pulses`
    /// is its place in the scheduler's list.
    Irregular,
    /// It is due only to expire or to be reclaimed.
    None,
}

/// Which instance an entry is for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub id: InstanceId,
    pub index: u32,
    pub node: u32,
}

/// When an entry is due, and for what.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct Schedule {
    pub deadline: u64,
    /// How many pulses were captured before this one. It holds if the entry coasts, or once it is captured.
    pub pulses: u32,
    pub effect: VersionIndex<EffectId>,
    /// It holds unless the instance is disturbed.
    pub pulse: Pulse,
    /// How many more deadlines are a pulse that another follows. Once captured, it may be `EXPIRES`.
    pub coast: u8,
}

impl Schedule {
    /// The `coast` of a captured entry whose instance is expiring.
    pub const EXPIRES: u8 = u8::MAX;

    /// What it becomes if it coasts, unless it has reached its end or would be due again at `now`.
    #[inline(always)]
    pub fn next_period(&self, rules: &Rules, now: u64) -> Option<Self> {
        let coast = self.coast.checked_sub(1)?;
        let deadline = self.deadline + rules.of(self.effect).persistence.period?;
        (deadline > now).then_some(Self { deadline, pulses: self.pulses + 1, coast, ..*self })
    }
}

/// An instance's entry in the timeline.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub(crate) struct Due {
    pub member: Member,
    pub schedule: Schedule,
}

impl Timed for Due {
    #[inline(always)]
    fn deadline(&self) -> u64 {
        self.schedule.deadline
    }

    #[inline(always)]
    fn index(&self) -> u32 {
        self.member.index
    }

    #[inline(always)]
    fn id(&self) -> u64 {
        self.member.id.get()
    }
}
