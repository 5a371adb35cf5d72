//! Finds the nearest or the weakest unit, in a tree for each team.
//!
//! The trees are brought up to date by the first search of a tick, so a tick with none pays nothing.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use maniple_archetypes::{Member, PointTree, TreeSearch};
use maniple_core::Entity;
use maniple_phases::{EntityRef, View};
use rayon::prelude::*;

use super::aim::Aim;
use super::answers::{Answers, Question};
use super::field::Field;
use super::plan::Plan;

/// The answer to a search that opens this many leaves is kept for the rest of the tick.
const COSTLY_LEAVES: usize = 16;

const LEAST_KNOWN_FOR_EACH_LATE: usize = 16;

/// What a tree ranks its units by.
#[derive(Clone, Copy, PartialEq)]
enum Ranking {
    /// Distance, and then the handle.
    Nearest,
    /// Health, and then the order of deployment, which the shuffle makes fair.
    Weakest,
    /// The same, with no regard to positions, which the units need not have.
    WeakestAnywhere,
}

/// What a search reads.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub view: &'a View,
    pub plan: &'a Plan,
    pub field: &'a Field,
}

impl Scene<'_> {
    /// A key that is least for the unit with the least health, and of equals for the first that was deployed.
    #[inline]
    pub(super) fn weakness(&self, body: EntityRef) -> u64 {
        // The health of a unit that stands is above 0, so its bits sort as it does.
        let health = body.attribute(self.plan.health).map_or(0, f32::to_bits);
        u64::from(health) << 32 | u64::from(self.field.register.number_at(body.entity().index()))
    }

    #[inline]
    fn member(&self, ranking: Ranking, entity: Entity) -> Option<Member> {
        let index = entity.index();
        let body = self.view.get(entity).filter(|_| self.field.schedule.is_fighting(index))?;
        let key = if ranking == Ranking::Nearest { u64::from(index) } else { self.weakness(body) };
        Some(Member { entity, point: ranking.point(body)?, key })
    }
}

impl Ranking {
    const ALL: [Self; 3] = [Self::Nearest, Self::Weakest, Self::WeakestAnywhere];

    #[inline]
    fn point(self, body: EntityRef) -> Option<[f32; 3]> {
        if self == Self::WeakestAnywhere { Some([0.0; 3]) } else { body.position() }
    }
}

struct TeamTree {
    /// The place of the team's first army.
    team: usize,
    tree: PointTree,
    /// Those that have come since it was built, while they are few. Summons can come in every tick.
    late: PointTree,
    /// The field's revivals and units when it was built.
    built: Option<(usize, usize)>,
}

impl TeamTree {
    fn refresh(&mut self, scene: Scene, ranking: Ranking) {
        let (field, member) = (scene.field, |entity| scene.member(ranking, entity));
        let (team, units) = (field.armies[self.team].team.clone(), field.register.records.len());
        if let Some((_, known)) = self.built.filter(|built| built.0 == field.revivals) {
            let armies = field.armies.iter().filter(|army| team.contains(&army.own.start));
            let late = Vec::from_iter(armies.flat_map(|army| {
                let standing = &field.standing[army.own.clone()];
                let is_known = |unit: &Entity| {
                    field.register.find(*unit).is_some_and(|(number, _)| (number as usize) < known)
                };
                &standing[if known == units {
                    standing.len()
                } else {
                    standing.partition_point(is_known)
                }..]
            }));
            if late.len() * LEAST_KNOWN_FOR_EACH_LATE <= team.len() {
                if known != units {
                    self.late.build(late.into_iter().copied().filter_map(member));
                }
                return self.tree.update(member);
            }
        }
        self.tree.build(field.standing[team].iter().copied().filter_map(member));
        (self.late, self.built) = (PointTree::default(), Some((field.revivals, units)));
    }
}

/// The trees of one ranking.
#[derive(Default)]
struct Forest {
    fresh: OnceLock<Vec<TeamTree>>,
    /// The trees as an earlier tick left them, while there are no fresh ones.
    stale: Mutex<Vec<TeamTree>>,
    was_searched: AtomicBool,
}

impl Forest {
    fn trees(&self, scene: Scene, ranking: Ranking, in_pool: bool) -> &[TeamTree] {
        self.fresh.get_or_init(|| {
            let mut trees =
                std::mem::take(&mut *self.stale.lock().unwrap_or_else(PoisonError::into_inner));
            if trees.is_empty() {
                let armies = &scene.plan.armies;
                let teams = (0..armies.len()).filter(|&army| armies[army].team == army);
                let tree = |team| TeamTree {
                    team,
                    tree: PointTree::default(),
                    late: PointTree::default(),
                    built: None,
                };
                trees.extend(teams.map(tree));
            }
            match in_pool {
                true => trees.par_iter_mut().for_each(|tree| tree.refresh(scene, ranking)),
                false => trees.iter_mut().for_each(|tree| tree.refresh(scene, ranking)),
            }
            trees
        })
    }
}

#[derive(Default)]
pub(super) struct Searches {
    forests: [Forest; Ranking::ALL.len()],
    answers: Answers,
}

impl Searches {
    /// Lets the trees go stale. With `in_pool`, those that the last tick searched are refreshed at
    /// once. A search must do that alone, because the pool's other threads may be waiting for it.
    pub(super) fn begin_tick(&mut self, scene: Scene, in_pool: bool) {
        self.answers.clear();
        for (forest, ranking) in self.forests.iter_mut().zip(Ranking::ALL) {
            let Some(trees) = forest.fresh.take() else { continue };
            forest.stale = Mutex::new(trees);
            if std::mem::take(forest.was_searched.get_mut()) && in_pool {
                forest.trees(scene, ranking, true);
            }
        }
    }

    /// What `seeker`, of `team`, finds with an aim at the nearest or the weakest.
    pub(super) fn find(
        &self,
        scene: Scene,
        seeker: EntityRef,
        team: usize,
        aim: Aim,
        sight: f32,
    ) -> Option<Entity> {
        let ranking = match (aim.is_nearest(), sight.is_finite()) {
            (true, _) => Ranking::Nearest,
            (false, true) => Ranking::Weakest,
            (false, false) => Ranking::WeakestAnywhere,
        };
        let (centre, forest) = (ranking.point(seeker)?, &self.forests[ranking as usize]);
        // A store in each search would pass the cache line from thread to thread.
        if !forest.was_searched.load(Ordering::Relaxed) {
            forest.was_searched.store(true, Ordering::Relaxed);
        }
        let trees = forest.trees(scene, ranking, false).iter();
        let trees = trees
            .filter(|own| (own.team != team) == aim.is_hostile())
            .flat_map(|own| [&own.tree, &own.late]);
        if ranking != Ranking::Nearest {
            let mut search = TreeSearch::new(centre, sight, None, |_, key| key);
            trees.for_each(|tree| tree.search(&mut search));
            return search.best();
        }
        // The nearest ally also depends on who asks.
        let question = aim.is_hostile().then_some(Question { team, centre, sight });
        if let Some(answer) = question.and_then(|question| self.answers.get(question)) {
            return answer;
        }
        // The bits of distances, which are never negative, sort as the distances do.
        let rank = |distance: f32, index| u64::from(distance.to_bits()) << 32 | index;
        let mut search = TreeSearch::new(centre, sight, Some(seeker.entity()), rank);
        trees.for_each(|tree| tree.search(&mut search));
        if let Some(question) = question.filter(|_| search.leaves() >= COSTLY_LEAVES) {
            self.answers.keep(question, search.best());
        }
        search.best()
    }
}
