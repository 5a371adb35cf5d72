//! Requests side by side, so that each step of a rule runs over all of them before the next.
//!
//! A rule is written once, for any number of lanes. With one lane it compiles to plain scalar code.

use maniple_archetypes::Row;
use maniple_core::formula::rare;
use maniple_core::formula::rolls::Dice;
use maniple_core::rules::MOST_CARRIED;
use maniple_core::{Around, AttributeId, Context, Entity, Fault, ParamId, ReadSet, TagId};

use super::entity_ref::EntityRef;
use crate::requests::damage::CapturedSource;
use crate::state::view::View;

/// A bit for each lane of a batch.
pub(crate) type Mask = u64;

/// The lanes of a full batch.
pub(crate) const WIDE: usize = Mask::BITS as usize;

/// Calls `work` with the number of each lane in `mask`, in order.
// Steps are small, and the loop must vanish for one lane.
#[inline(always)]
pub(crate) fn each_lane<const LANES: usize>(mut mask: Mask, mut work: impl FnMut(usize)) {
    while mask != 0 {
        work(mask.trailing_zeros() as usize % LANES);
        mask = if LANES == 1 { 0 } else { mask & (mask - 1) };
    }
}

/// The lanes for which `test` holds. It has no branch, so that it runs in vectors.
#[inline(always)]
pub(crate) fn lanes_where<const LANES: usize>(
    column: &[f32; LANES],
    test: impl Fn(f32) -> bool,
) -> Mask {
    let mut mask = 0;
    for (half, values) in column.chunks(32).enumerate() {
        let mut bits = 0;
        for (lane, &value) in values.iter().enumerate() {
            bits |= u32::from(test(value)) << lane;
        }
        mask |= Mask::from(bits) << (32 * half);
    }
    mask
}

/// The source or the target of a request, looked up once.
#[derive(Clone, Copy, Default)]
pub(crate) struct Participant<'a> {
    pub entity: Option<Entity>,
    /// `None` if there is no such party, or it has gone.
    pub row: Option<Row<'a>>,
}

impl<'a> Participant<'a> {
    #[inline]
    pub fn find(state: &'a View, entity: Option<Entity>) -> Self {
        Self { entity, row: entity.and_then(|entity| state.storage.row(entity)) }
    }

    #[inline]
    pub fn is_stale(self) -> bool {
        self.entity.is_some() && self.row.is_none()
    }

    #[inline]
    pub fn unit(self, state: &'a View) -> Option<EntityRef<'a>> {
        Some(EntityRef { state, row: self.row?, entity: self.entity? })
    }
}

/// The rolls that a step of a request made, which the commit spends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, packed(4))]
pub(crate) struct Rolls {
    /// The roller's count when the step began.
    pub before: u64,
    pub made: u32,
    /// The roller's index.
    pub roller: u32,
}

/// Whom and what the formulas of one request can read.
#[derive(Clone, Copy)]
pub(crate) struct Lane<'a> {
    pub source: Participant<'a>,
    pub target: Participant<'a>,
    pub context: Option<&'a Context>,
    /// The parameters of an ability's grant, for those that the context lacks.
    pub granted: Option<&'a Context>,
    pub crit_roll: f32,
    /// In a damage stage: the damage so far, the hit's penetration and type, and what its source carries.
    pub damage: f32,
    pub penetration: f32,
    pub damage_type: Option<TagId>,
    pub carried: [f32; MOST_CARRIED],
    pub dice: Dice,
    /// The count of `dice` when rolls were last taken.
    taken: u64,
    pub fault: Option<Fault>,
}

impl<'a> Lane<'a> {
    #[inline]
    pub fn new(
        source: Participant<'a>,
        target: Participant<'a>,
        context: Option<&'a Context>,
    ) -> Self {
        Self {
            source,
            target,
            context,
            granted: None,
            crit_roll: 1.0,
            damage: 0.0,
            penetration: 0.0,
            damage_type: None,
            carried: [CapturedSource::NOT_CARRIED; _],
            dice: Dice::default(),
            taken: 0,
            fault: None,
        }
    }

    /// The source if it lives, or else the target if that does.
    #[inline]
    pub fn roller(&self) -> Option<Entity> {
        self.source.row.and(self.source.entity).or(self.target.row.and(self.target.entity))
    }

    /// Readies the lane to roll, from `count` or else from the roller's present count.
    #[inline]
    pub fn start_rolling(&mut self, state: &View, count: Option<u64>) {
        if let Some(roller) = self.roller() {
            self.taken = count.unwrap_or_else(|| state.roll_count(roller.index()));
            self.dice = Dice::new(state.seed, roller, self.taken);
        }
    }

    /// The rolls since the last call.
    #[inline]
    pub fn take_rolls(&mut self) -> Rolls {
        if self.taken == self.dice.count {
            return Rolls::default();
        }
        let before = std::mem::replace(&mut self.taken, self.dice.count);
        let roller = self.roller().map_or(u32::MAX, Entity::index);
        Rolls { before, made: self.taken.wrapping_sub(before) as u32, roller }
    }

    #[inline]
    pub fn party(&self, party: Around) -> Result<(Entity, Row<'a>), Fault> {
        let (party, absent, stale) = match party {
            Around::Source => (self.source, Fault::SourceRequired, Fault::StaleSource),
            _ => (self.target, Fault::TargetRequired, Fault::StaleTarget),
        };
        party.entity.zip(party.row).ok_or_else(|| rare(party.entity.map_or(absent, |_| stale)))
    }

    #[inline]
    pub fn param(&self, param: ParamId) -> Result<f32, Fault> {
        let own = self.context.and_then(|context| context.param(param));
        own.or_else(|| self.granted?.param(param)).ok_or_else(|| rare(Fault::missing_param(param)))
    }
}

/// Up to `LANES` requests of one definition.
pub(crate) struct Batch<'a, 'b, const LANES: usize> {
    pub state: &'a View,
    pub lanes: &'b mut [Lane<'a>],
    /// In a damage stage, the attributes that a captured source carries.
    pub carry: &'a [AttributeId],
}

impl<'a, 'b> Batch<'a, 'b, 1> {
    /// A batch of one, for a step with these `reads`.
    #[inline]
    pub fn single(state: &'a View, lane: &'b mut Lane<'a>, reads: ReadSet) -> Self {
        if reads.rolls() {
            lane.start_rolling(state, None);
        }
        Self { state, lanes: std::slice::from_mut(lane), carry: &[] }
    }
}

impl<'a, const LANES: usize> Batch<'a, '_, LANES> {
    /// Runs `step` on the lanes in `mask`, and returns those that it does not refuse. The others keep
    /// their fault.
    #[inline(always)]
    pub fn run(
        &mut self,
        mask: Mask,
        mut step: impl FnMut(usize, &mut Lane<'a>) -> Result<(), Fault>,
    ) -> Mask {
        let mut passed = mask;
        each_lane::<LANES>(
            mask,
            #[inline(always)]
            |number| {
                let lane = &mut self.lanes[number];
                if let Err(fault) = step(number, lane) {
                    lane.fault = rare(Some(fault));
                    passed &= !(1 << number);
                }
            },
        );
        passed
    }
}
