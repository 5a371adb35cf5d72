//! Requests of one definition side by side, so that each step of a rule runs over all of them before
//! the next.
//!
//! A step takes the mask of the lanes that have come that far, and returns those that it does not
//! refuse. A refused lane keeps its fault and the number of the step.

use maniple_core::formula::rare;
use maniple_core::formula::rolls::Dice;
use maniple_core::rules::MOST_CARRIED;
use maniple_core::{
    Around, AttributeId, Context, Entity, Fault, ParamId, ReadSet, TagGate, TagShortcut,
};

use super::lanes::{Mask, WIDE, each_lane, has_lane, in_vectors, lanes_where};
use super::parties::Parties;
use crate::state::rows::{NOBODY, require};
use crate::state::view::View;

/// The first fault that a plan met, and at which of its steps. The commit has checks of its own
/// between those steps, so faults keep their precedence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Refusal {
    pub step: u32,
    pub fault: Fault,
}

impl Refusal {
    /// It comes after every step, so its fault is never given.
    pub const NONE: Self = Self { step: u32::MAX, fault: Fault::Ignored };

    /// The first step of any plan.
    pub const FIRST_STEP: u32 = 1;

    /// Gives the fault of `step`, or of any before it.
    #[inline]
    pub fn up_to(&self, step: u32) -> Result<(), Fault> {
        require(self.step > step, self.fault)
    }

    #[inline]
    pub fn any(&self) -> Result<(), Fault> {
        self.up_to(u32::MAX - 1)
    }
}

/// The rolls that one plan made, which the commit spends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, packed(4))]
pub(crate) struct Rolls {
    /// The roller's count before them.
    pub before: u64,
    pub made: u32,
    /// The roller's index.
    pub roller: u32,
}

impl Rolls {
    pub const NONE: Self = Self { before: 0, made: 0, roller: 0 };
}

pub(crate) struct Batch<'a, const LANES: usize> {
    pub state: &'a View,
    /// The lanes that have a request.
    pub all: Mask,
    pub source: Parties<LANES>,
    pub target: Parties<LANES>,
    contexts: [Option<&'a Context>; LANES],
    with_context: Mask,
    /// The parameters of an ability's grant, for those that the context lacks.
    pub granted: [Option<&'a Context>; LANES],
    pub crit_rolls: [f32; LANES],
    /// Whether these are follow-ups, whose parties need not exist.
    pub outlives_parties: bool,
    /// In a pulse: the values that its instance captured.
    pub captured: &'a [f32],
    /// In a hit: the damage so far, its penetration, and the bits of its type or else `u32::MAX`.
    pub damage: [f32; LANES],
    pub penetration: [f32; LANES],
    pub damage_types: [u32; LANES],
    /// In a hit whose source is captured: the attributes that it carries, and their values.
    pub carry: &'a [AttributeId],
    pub carried: [[f32; LANES]; MOST_CARRIED],
    pub dice: [Dice; LANES],
    rollers: [u32; LANES],
    /// The count of `dice` when rolls were last taken.
    taken: [u64; LANES],
    /// The number of the step that is running.
    pub step: u32,
    pub refused: Mask,
    pub refusals: [Refusal; LANES],
}

impl<'a> Batch<'a, 1> {
    /// Makes this a batch of one request, for a plan with these `reads`.
    #[inline(always)]
    pub fn hold(
        &mut self,
        source: Option<Entity>,
        target: Option<Entity>,
        context: Option<&'a Context>,
        reads: ReadSet,
    ) {
        self.set(0, source, target, context);
        self.seal(1);
        if reads.rolls() {
            self.start_rolling(0, None);
        }
    }
}

impl<'a, const LANES: usize> Batch<'a, LANES> {
    #[inline(always)]
    pub fn new(state: &'a View) -> Self {
        Self {
            state,
            all: 0,
            source: Parties::new(),
            target: Parties::new(),
            contexts: [None; LANES],
            with_context: 0,
            granted: [None; LANES],
            crit_rolls: [1.0; LANES],
            outlives_parties: false,
            captured: &[],
            damage: [0.0; LANES],
            penetration: [0.0; LANES],
            damage_types: [u32::MAX; LANES],
            carry: &[],
            carried: [[0.0; LANES]; _],
            dice: [Dice::default(); LANES],
            rollers: [0; LANES],
            taken: [0; LANES],
            step: Refusal::FIRST_STEP,
            refused: 0,
            refusals: [Refusal::NONE; LANES],
        }
    }

    /// Readies it for other requests.
    #[inline]
    pub fn clear(&mut self) {
        each_lane::<LANES>(self.refused, |lane| self.refusals[lane] = Refusal::NONE);
        (self.with_context, self.refused, self.step, self.carry) = (0, 0, Refusal::FIRST_STEP, &[]);
    }

    #[inline(always)]
    pub fn set(
        &mut self,
        lane: usize,
        source: Option<Entity>,
        target: Option<Entity>,
        context: Option<&'a Context>,
    ) {
        self.source.set(&self.state.storage, lane, source);
        self.target.set(&self.state.storage, lane, target);
        self.contexts[lane] = context;
        if context.is_some() {
            self.with_context |= 1 << lane;
        }
    }

    /// Ends the setting of the first `count` lanes.
    #[inline]
    pub fn seal(&mut self, count: usize) {
        self.all = Mask::MAX >> (WIDE - count);
        in_vectors::<LANES, _>(
            #[inline(always)]
            || {
                self.source.seal(self.all);
                self.target.seal(self.all);
            },
        );
    }

    #[inline]
    pub fn parties(&mut self, party: Around) -> &mut Parties<LANES> {
        if party == Around::Source { &mut self.source } else { &mut self.target }
    }

    #[inline]
    pub fn context(&self, lane: usize) -> Option<&'a Context> {
        self.contexts[lane]
    }

    /// Runs a step that looks at one lane at a time.
    #[inline(always)]
    pub fn run(
        &mut self,
        mask: Mask,
        mut step: impl FnMut(&mut Self, usize) -> Result<(), Fault>,
    ) -> Mask {
        each_lane::<LANES>(
            mask,
            #[inline(always)]
            |lane| {
                if let Err(fault) = step(self, lane) {
                    self.refuse_lane(lane, fault);
                }
            },
        );
        mask & !self.refused
    }

    /// Runs a step on those lanes of `mask` that are `doubtful`. The others are known to pass it.
    #[inline(always)]
    pub fn run_on(
        &mut self,
        mask: Mask,
        doubtful: Mask,
        step: impl FnMut(&mut Self, usize) -> Result<(), Fault>,
    ) -> Mask {
        self.run(mask & doubtful, step);
        mask & !self.refused
    }

    /// Refuses the lanes of `mask` that are not among those that `pass`.
    #[inline(always)]
    pub fn require(&mut self, mask: Mask, pass: Mask, fault: Fault) -> Mask {
        if mask & !pass != 0 {
            self.refuse(mask & !pass, fault);
        }
        mask & pass
    }

    #[cold]
    fn refuse(&mut self, lanes: Mask, fault: Fault) {
        each_lane::<LANES>(lanes, |lane| self.refuse_lane(lane, fault));
    }

    #[inline]
    fn refuse_lane(&mut self, lane: usize, fault: Fault) {
        self.refused |= 1 << lane;
        self.refusals[lane] = rare(Refusal { step: self.step, fault });
    }

    /// Takes back the refusal of these lanes.
    pub fn pardon(&mut self, lanes: Mask) {
        each_lane::<LANES>(lanes, |lane| self.refusals[lane] = Refusal::NONE);
        self.refused &= !lanes;
    }

    /// Refuses the lanes that have no such party, or whose party has gone and left no remains.
    #[inline(always)]
    pub fn require_party(&mut self, party: Around, mask: Mask) -> Mask {
        if mask & !self.parties(party).present == 0 {
            mask
        } else {
            self.refuse_absent(party, mask)
        }
    }

    #[cold]
    fn refuse_absent(&mut self, party: Around, mask: Mask) -> Mask {
        let (state, parties) = (self.state, self.parties(party));
        let (named, known) = (parties.named, parties.present | parties.find_remains(state, mask));
        let [unnamed, gone] = match party {
            Around::Source => [Fault::SourceRequired, Fault::StaleSource],
            _ => [Fault::TargetRequired, Fault::StaleTarget],
        };
        self.refuse(mask & !named, unnamed);
        self.refuse(mask & named & !known, gone);
        mask & known
    }

    /// Refuses a context with a number that is not finite.
    #[inline]
    pub fn check_contexts(&mut self, mask: Mask) -> Mask {
        self.run_on(mask, self.with_context, |batch, lane| {
            require(batch.contexts[lane].is_none_or(Context::is_finite), Fault::NonFinite)
        })
    }

    /// Refuses the living parties that fail `gate`.
    #[inline]
    pub fn pass_gate(&mut self, party: Around, gate: &TagGate, mask: Mask) -> Mask {
        if gate.is_empty() {
            return mask;
        }
        let doubtful = self.fails_shortcut(party, gate.shortcut);
        self.run_on(mask, doubtful, |batch, lane| {
            let state = batch.state;
            batch.parties(party).unit(state, lane).pass_gate(gate)
        })
    }

    #[inline]
    pub fn fails_shortcut(&mut self, party: Around, shortcut: TagShortcut) -> Mask {
        let parties = self.parties(party);
        parties.present
            & in_vectors::<LANES, _>(
                #[inline(always)]
                || lanes_where::<LANES>(|lane| !shortcut.passes(parties.summaries[lane])),
            )
    }

    /// Writes the value of a party's attribute, for the lanes of `mask` that have one, and returns
    /// those. What a captured source carries stands in for its live value.
    #[inline]
    pub fn read(
        &self,
        party: Around,
        attribute: AttributeId,
        mask: Mask,
        values: &mut [f32; LANES],
    ) -> Mask {
        if party != Around::Source {
            return self.target.read_or_recall(self.state, attribute, mask, values);
        }
        let Some(index) = self.carry.iter().position(|&carried| carried == attribute) else {
            return self.source.read_or_recall(self.state, attribute, mask, values);
        };
        let carried = &self.carried[index];
        let with_own = mask & lanes_where::<LANES>(|lane| carried[lane].is_finite());
        let live = self.source.read_or_recall(self.state, attribute, mask & !with_own, values);
        each_lane::<LANES>(with_own, |lane| values[lane] = carried[lane]);
        live | with_own
    }

    /// Writes a parameter for the lanes in `mask`, and refuses those that lack it.
    #[inline(always)]
    pub fn read_param(&mut self, param: ParamId, mask: Mask, values: &mut [f32; LANES]) -> Mask {
        let mut left = mask;
        for (contexts, given) in [(&self.contexts, self.with_context), (&self.granted, Mask::MAX)] {
            // Like requests list their parameters alike.
            let mut likely = 0;
            each_lane::<LANES>(
                left & given,
                #[inline(always)]
                |lane| {
                    let params = contexts[lane].map_or(&[][..], |context| &context.params);
                    if LANES == 1 || params.get(likely).is_none_or(|&(name, _)| name != param) {
                        let Some(index) = params.iter().position(|&(name, _)| name == param) else {
                            return;
                        };
                        likely = index;
                    }
                    (values[lane], left) = (params[likely].1, left & !(1 << lane));
                },
            );
        }
        self.require(mask, !left, Fault::missing_param(param))
    }

    /// Readies a lane to roll, from `count` or else from the roller's present count. The roller is
    /// the source if that exists, or else the target, or else the world.
    #[inline(always)]
    pub fn start_rolling(&mut self, lane: usize, count: Option<u64>) {
        let roller =
            match (has_lane(self.source.present, lane), has_lane(self.target.present, lane)) {
                (true, _) => self.source.entity(lane),
                (false, true) => self.target.entity(lane),
                (false, false) => NOBODY,
            };
        let count = count.unwrap_or_else(|| self.state.roll_count(roller.index()));
        (self.rollers[lane], self.taken[lane]) = (roller.index(), count);
        self.dice[lane] = Dice::new(self.state.seed, roller, count);
    }

    /// Passes over rolls that the commit will make, so that later ones follow on.
    #[inline(always)]
    pub fn skip_rolls(&mut self, lane: usize, count: u64) {
        self.dice[lane].count = self.dice[lane].count.wrapping_add(count);
        self.taken[lane] = self.dice[lane].count;
    }

    /// The rolls of a lane since the last call, for a step that `may_roll`.
    #[inline(always)]
    pub fn take_rolls(&mut self, lane: usize, may_roll: bool) -> Rolls {
        let (before, count) = (self.taken[lane], self.dice[lane].count);
        if !may_roll || before == count {
            return Rolls::default();
        }
        self.taken[lane] = count;
        Rolls { before, made: count.wrapping_sub(before) as u32, roller: self.rollers[lane] }
    }
}
