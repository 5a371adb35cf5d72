//! One fight as a bounded number of frames, whatever its length and size.
//!
//! A film follows single units, so that each dot on the map can be named. Of a large battle it follows
//! a sample, to which it adds the units of any kind that has few left.

use std::collections::BTreeMap;

use maniple::scenario::{Battle, Fight};
use maniple::{Entity, TemplateId};

const MOST_FRAMES: usize = 160;
/// Frames are not thinned below this many, however full they are.
const FEWEST_FRAMES: usize = 48;
/// The dots and counts of all frames together.
const MOST_FIGURES: usize = 300_000;
/// The size of the sample.
const MOST_SAMPLED: usize = 4000;
/// Each kind has so many dots while it has the units, unless that takes more than `MOST_ADDED` in all.
const FEWEST_OF_A_KIND: usize = 24;
const MOST_ADDED: usize = 1500;

pub struct Film {
    pub kinds: Vec<Kind>,
    /// The units that are followed.
    pub cast: Vec<Member>,
    pub frames: Vec<Frame>,
    /// One unit in so many is in the sample.
    pub sampling: usize,
    armies: usize,
    kind_indexes: BTreeMap<(usize, TemplateId), usize>,
    /// By unit number, for the units that have been seen.
    roles: Vec<Option<Role>>,
    /// The ticks from one frame to the next.
    stride: u64,
}

/// The units of one template in one army.
pub struct Kind {
    pub army: usize,
    pub name: String,
}

pub struct Member {
    pub kind: usize,
    pub entity: Entity,
}

pub struct Frame {
    pub seconds: f64,
    /// By kind. It ends before the kinds that have yet to come.
    pub standing: Vec<usize>,
    pub dots: Vec<Dot>,
}

/// A member of the cast that stands.
pub struct Dot {
    pub member: usize,
    pub position: Option<[f32; 3]>,
}

#[derive(Clone, Copy)]
struct Role {
    kind: usize,
    member: Option<usize>,
}

impl Film {
    /// Takes the first frame.
    pub fn new(battle: &Battle, fight: &Fight) -> Self {
        let mut film = Self {
            kinds: Vec::new(),
            cast: Vec::new(),
            frames: Vec::new(),
            sampling: battle.units().div_ceil(MOST_SAMPLED).max(1),
            armies: battle.armies().len(),
            kind_indexes: BTreeMap::new(),
            roles: Vec::new(),
            stride: 1,
        };
        film.take_frame(fight);
        film
    }

    /// To be called after each step. When there are too many frames, every other one goes.
    pub fn follow(&mut self, fight: &Fight) {
        if fight.ending().is_some() {
            return self.take_frame(fight);
        }
        if !fight.view().ticks().is_multiple_of(self.stride) {
            return;
        }
        self.take_frame(fight);
        let figures: usize =
            self.frames.iter().map(|own| own.dots.len() + own.standing.len()).sum();
        let most = if figures > MOST_FIGURES { FEWEST_FRAMES * 2 } else { MOST_FRAMES };
        if self.frames.len() > most {
            self.frames = self.frames.drain(..).step_by(2).collect();
            self.stride *= 2;
        }
    }

    fn take_frame(&mut self, fight: &Fight) {
        let survivors = || (0..self.armies).flat_map(|army| fight.survivors(army));
        let units: Vec<_> = survivors().filter_map(|&unit| fight.unit(unit)).collect();
        // Summons can take a battle far past the size that it began with.
        self.sampling = self.sampling.max(units.len().div_ceil(2 * MOST_SAMPLED));
        self.roles.resize(fight.units().count().max(self.roles.len()), None);
        let (mut standing, mut shown) = (vec![0; self.kinds.len()], vec![0; self.kinds.len()]);
        for unit in &units {
            let role = self.roles[unit.number].get_or_insert_with(|| {
                let kind =
                    *self.kind_indexes.entry((unit.army, unit.template)).or_insert_with(|| {
                        self.kinds.push(Kind { army: unit.army, name: unit.name.to_owned() });
                        [&mut standing, &mut shown].into_iter().for_each(|counts| counts.push(0));
                        self.kinds.len() - 1
                    });
                // Units are numbered in a shuffled order, so every nth is a fair sample.
                let member = unit.number.is_multiple_of(self.sampling).then(|| {
                    self.cast.push(Member { kind, entity: unit.entity });
                    self.cast.len() - 1
                });
                Role { kind, member }
            });
            standing[role.kind] += 1;
            shown[role.kind] += usize::from(role.member.is_some());
        }
        let kinds_left = standing.iter().filter(|&&count| count > 0).count();
        let fewest = FEWEST_OF_A_KIND.min(MOST_ADDED / kinds_left.max(1));
        let mut dots = Vec::new();
        for unit in &units {
            let role = self.roles[unit.number].as_mut().expect("each unit has been given a role");
            if role.member.is_none() && shown[role.kind] < fewest {
                shown[role.kind] += 1;
                role.member = Some(self.cast.len());
                self.cast.push(Member { kind: role.kind, entity: unit.entity });
            }
            dots.extend(
                role.member.map(|member| Dot { member, position: position(fight, unit.entity) }),
            );
        }
        self.frames.push(Frame { seconds: fight.view().elapsed().as_secs_f64(), standing, dots });
    }
}

fn position(fight: &Fight, unit: Entity) -> Option<[f32; 3]> {
    fight
        .view()
        .get(unit)?
        .position()
        .filter(|position| position.iter().all(|part| part.is_finite()))
}
