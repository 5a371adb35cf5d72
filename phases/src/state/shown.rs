//! What a replica may show of the state, as plain data. What is not here never leaves a server: seeds,
//! rolls, contexts, captured values, actors and host data.
//!
//! Every time is a deadline on the server's clock, so nothing here changes as time passes.
#![allow(missing_docs)]

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use maniple_core::{
    AbilityId, AttributeId, CooldownGroupId, EffectId, Entity, FlightId, InstanceId, LifecycleId,
    NameSlot, ParamId, ProjectileId, TagId, TemplateId,
};

use super::bits::Bits;
use super::timers::{Note, Timer, TimerKey};

/// All that a replica shows of one entity.
#[derive(Clone, Debug)]
pub struct Portrait {
    pub entity: Entity,
    /// `None` if it was unloaded.
    pub template: Option<TemplateId>,
    pub status: ShownStatus,
    pub position: Option<[f32; 3]>,
    /// Each value and base, in order of id.
    pub attributes: Vec<(AttributeId, [f32; 2])>,
    /// In order of id. No count is 0.
    pub tags: Vec<(TagId, u16)>,
    /// In order of id.
    pub effects: Vec<ShownEffect>,
    pub timers: Vec<ShownTimer>,
    pub params: Vec<ShownParam>,
    pub run: Option<ShownRun>,
    pub tenure: ShownTenure,
    pub glide: Option<ShownGlide>,
}

impl Portrait {
    /// An entity that has nothing.
    pub fn new(entity: Entity, template: Option<TemplateId>) -> Self {
        let (status, position, attributes, tags, effects, timers, params, run, tenure, glide) =
            Default::default();
        Self {
            entity,
            template,
            status,
            position,
            attributes,
            tags,
            effects,
            timers,
            params,
            run,
            tenure,
            glide,
        }
    }
}

/// An ability and one parameter of its grant. With none, it says that the grant lacks the template's.
pub type ShownParam = (NameSlot, Option<(ParamId, f32)>);

#[derive(Clone, Copy, Debug, Default)]
pub struct ShownStatus {
    pub is_doomed: bool,
    pub is_corpse: bool,
    /// Its life may be hidden.
    pub is_dead: bool,
}

/// What is shown of the values that an instance captured.
#[derive(Clone, Copy, Debug, Default)]
pub struct Measures {
    /// That of its latest application.
    pub length: u64,
    pub shield: Option<f32>,
}

impl Hash for Measures {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.length, self.shield.map_or(u32::MAX, f32::to_bits)).hash(hasher);
    }
}

#[derive(Clone, Copy, Debug, Hash)]
pub struct ShownEffect {
    pub id: InstanceId,
    pub effect: EffectId,
    pub source: Option<Entity>,
    /// Above 0.
    pub stacks: u16,
    pub end: u64,
    pub is_suspended: bool,
    pub measures: Measures,
}

#[derive(Clone, Copy, Debug, Hash)]
pub enum ShownTimer {
    Grant {
        ability: u16,
        ready: u64,
    },
    /// `starter` is the ability whose constant is its whole length.
    Group {
        group: CooldownGroupId,
        ready: u64,
        starter: Option<u16>,
    },
    /// `spent` is above 0.
    Recharge {
        ability: u16,
        deadline: u64,
        spent: u16,
    },
    /// The time between the later returns of charges, which is above 0.
    Sample {
        ability: u16,
        interval: u64,
    },
    Lent {
        ability: u16,
    },
    /// The whole lengths that no definition tells.
    Length {
        ability: u16,
        length: u64,
    },
    GroupLength {
        group: CooldownGroupId,
        length: u64,
    },
    RechargeLength {
        ability: u16,
        length: u64,
    },
}

impl ShownTimer {
    #[inline]
    pub(crate) fn of(timer: Timer) -> Option<Self> {
        let Timer { deadline, spent, .. } = timer;
        Some(match timer.key() {
            TimerKey::Grant(name) => Self::Grant { ability: name.0, ready: deadline },
            TimerKey::Group(group) => {
                Self::Group { group, ready: deadline, starter: timer.starter().map(|name| name.0) }
            }
            TimerKey::Recharge(name) => Self::Recharge { ability: name.0, deadline, spent },
            TimerKey::Sample(name) => Self::Sample { ability: name.0, interval: deadline },
            TimerKey::Note(Note::Lent, ability) => Self::Lent { ability },
            TimerKey::Note(Note::Length, ability) => Self::Length { ability, length: deadline },
            TimerKey::Note(Note::GroupLength, group) => Self::GroupLength {
                group: CooldownGroupId::from_bits(group.into()),
                length: deadline,
            },
            TimerKey::Note(Note::RechargeLength, ability) => {
                Self::RechargeLength { ability, length: deadline }
            }
            TimerKey::Revoked(_) => return None,
        })
    }

    pub(crate) fn timer(self) -> Timer {
        match self {
            Self::Grant { ability, ready } => Timer::grant(NameSlot(ability), ready),
            Self::Group { group, ready, starter } => {
                Timer::group(group, ready, starter.map(NameSlot))
            }
            Self::Recharge { ability, deadline, spent } => {
                Timer::recharge(NameSlot(ability), deadline, spent)
            }
            Self::Sample { ability, interval } => Timer::sample(NameSlot(ability), interval),
            Self::Lent { ability } => Timer::note(Note::Lent, ability, 0),
            Self::Length { ability, length } => Timer::note(Note::Length, ability, length),
            Self::GroupLength { group, length } => {
                Timer::note(Note::GroupLength, group.to_bits() as u16, length)
            }
            Self::RechargeLength { ability, length } => {
                Timer::note(Note::RechargeLength, ability, length)
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct ShownRun {
    pub id: LifecycleId,
    pub ability: AbilityId,
    pub target: Option<Entity>,
    pub point: Option<[f32; 3]>,
    /// When the cast is due or the channel ends, and the whole length of that.
    pub deadline: u64,
    pub length: u64,
    /// How many pulses the channel has run, or `None` during the cast.
    pub pulses: Option<u64>,
}

impl Hash for ShownRun {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Self { id, ability, target, point, deadline, length, pulses } = *self;
        let point = point.map(|point| point.map(f32::to_bits));
        (id, ability, target, point, deadline, length, pulses).hash(hasher);
    }
}

/// A summon's owner, and when it is destroyed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ShownTenure {
    pub owner: Option<Entity>,
    pub end: Option<u64>,
}

/// A forced move.
#[derive(Clone, Copy, Debug)]
pub struct ShownGlide {
    pub to: [f32; 3],
    pub end: u64,
}

impl Hash for ShownGlide {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.to.map(f32::to_bits), self.end).hash(hasher);
    }
}

#[derive(Clone, Copy, Debug)]
pub struct ShownFlight {
    pub id: FlightId,
    pub projectile: ProjectileId,
    pub source: Option<Entity>,
    pub aim: ShownAim,
    pub position: [f32; 3],
}

/// What a projectile flies at. It is `None` if that is hidden.
#[derive(Clone, Copy, Debug)]
pub enum ShownAim {
    Entity(Option<Entity>),
    Point(Option<[f32; 3]>),
}

#[derive(Clone, Copy, Debug)]
pub struct ShownZone {
    pub id: InstanceId,
    pub effect: EffectId,
    pub source: Option<Entity>,
    pub point: [f32; 3],
    pub radius: Option<f32>,
    pub end: u64,
    pub length: u64,
}

/// What a replica is told because it cannot work it out: it lacks captured values, hidden attributes
/// and the old versions of definitions.
#[derive(Clone, Debug, Default)]
pub(crate) struct Told {
    /// By instance node.
    pub measures: Vec<Measures>,
    /// By entity index.
    pub dead: Bits,
    pub runs: BTreeMap<u32, ShownRun>,
    /// In order of id.
    pub zones: Vec<ShownZone>,
}
