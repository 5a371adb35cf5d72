//! A team's enemies in the order in which its choosy units want them.

use maniple_archetypes::{Member, PointTree, TreeKey, TreeSearch};
use maniple_core::formula::rolls::Dice;
use maniple_core::{Around, Entity};
use maniple_phases::EntityRef;

use super::aim::Aim;
use super::ranges::gap_between;
use super::rolls::Rolls;
use super::search::Scene;
use super::value::Value;
use crate::caps::CapWatch;

/// The key of a unit that has all the attackers that it can have. Any other has its score, then its health or
/// distance, and then its number, in 32 bits each.
const TAKEN: u128 = u128::HIDDEN;

/// What the seekers that share a ranking have in common.
#[derive(Clone, Copy)]
pub(super) struct Wish<'a> {
    /// The place of their team's first army.
    pub team: usize,
    pub aim: Aim,
    /// Whether positions play a part.
    pub is_placed: bool,
    pub prefer: Option<&'a Value>,
}

/// What a ranking reads.
#[derive(Clone, Copy)]
pub(super) struct Survey<'a> {
    pub scene: Scene<'a>,
    pub caps: &'a CapWatch,
    pub wish: Wish<'a>,
    /// Whether a unit can have another attacker.
    pub has_room: &'a (dyn Fn(Entity) -> bool + Sync),
    /// How far from the seeker's edge that of the unit can be, where sight alone does not say.
    pub widest_gap: Option<f32>,
}

impl Survey<'_> {
    /// Whether seekers can differ in whom they prefer.
    fn is_personal(&self) -> bool {
        self.wish.prefer.is_some_and(|prefer| prefer.depends_on(Around::Source))
    }

    /// Bits that are least for the unit that is most wanted.
    fn score(&self, seeker: EntityRef, target: Entity) -> u128 {
        let score = |prefer: &Value| prefer.against(seeker, Some(target), Dice::default, self.caps);
        let bits = (self.wish.prefer.map_or(0.0, score) + 0.0).to_bits();
        u128::from(if bits >> 31 == 1 { bits } else { !bits & u32::MAX >> 1 }) << 64
    }

    fn member(&self, seeker: EntityRef, entity: Entity) -> Option<Member<u128>> {
        let Scene { view, field, .. } = self.scene;
        let body = view.get(entity).filter(|_| field.schedule.is_fighting(entity.index()))?;
        let tie = match self.wish.aim {
            Aim::WeakestEnemy => self.scene.weakness(body),
            _ => entity.index().into(),
        };
        let key = match ((self.has_room)(entity), self.is_personal()) {
            (false, _) => TAKEN,
            (true, true) => tie.into(),
            (true, false) => self.score(seeker, entity) | u128::from(tie),
        };
        Some(Member { entity, point: self.point(body)?, key })
    }

    fn point(&self, body: EntityRef) -> Option<[f32; 3]> {
        if self.wish.is_placed { body.position() } else { Some([0.0; 3]) }
    }

    fn members(&self, seeker: EntityRef) -> impl Iterator<Item = Member<u128>> {
        let (standing, team) =
            (&self.scene.field.standing, &self.scene.field.armies[self.wish.team].team);
        let enemies = standing[..team.start].iter().chain(&standing[team.end..]);
        enemies.filter_map(move |&entity| self.member(seeker, entity))
    }
}

/// A unit, and the search that found it.
type Found<R> = (Entity, TreeSearch<R, u128>);

#[derive(Default)]
pub(super) struct Ranking {
    tree: PointTree<u128>,
    /// The field's, when the tree was built.
    line_ups: usize,
    /// In place of the tree, for a random pick: scores and units, with the most wanted last.
    list: Vec<(u128, Entity)>,
}

impl Ranking {
    /// Brings it up to date. `seeker` is any that has this wish.
    pub(super) fn refresh(&mut self, survey: Survey, seeker: EntityRef) {
        let line_ups = survey.scene.field.line_ups;
        if survey.wish.aim == Aim::Enemy {
            self.list_for(survey, seeker);
        } else if std::mem::replace(&mut self.line_ups, line_ups) != line_ups {
            self.tree.build(survey.members(seeker));
        } else {
            self.tree.update(|entity| survey.member(seeker, entity));
        }
    }

    /// The enemy within `sight` that `seeker` wants most, among those that have room for it.
    pub(super) fn find(
        &mut self,
        survey: Survey,
        seeker: EntityRef,
        sight: f32,
        rolls: &mut Rolls,
    ) -> Option<Entity> {
        if survey.wish.aim == Aim::Enemy {
            if survey.is_personal() {
                self.list_for(survey, seeker);
            }
            return self.draw(survey, rolls);
        }
        loop {
            let (found, search) = self.search(survey, seeker, sight)?;
            if (survey.has_room)(found) {
                return Some(found);
            }
            self.tree.rekey(&search, TAKEN);
        }
    }

    /// What [`find`](Self::find) gives for an aim that is not random, until a place is taken.
    pub(super) fn peek(&self, survey: Survey, seeker: EntityRef, sight: f32) -> Option<Entity> {
        Some(self.search(survey, seeker, sight)?.0)
    }

    fn list_for(&mut self, survey: Survey, seeker: EntityRef) {
        self.list.clear();
        self.list.extend(survey.members(seeker).filter(|own| own.key < TAKEN).map(|own| {
            let key = if survey.is_personal() { survey.score(seeker, own.entity) } else { own.key };
            (key >> 64, own.entity)
        }));
        self.list.sort_by_key(|&(score, _)| std::cmp::Reverse(score));
    }

    fn draw(&mut self, survey: Survey, rolls: &mut Rolls) -> Option<Entity> {
        loop {
            let best = self.list.last()?.0;
            let first = self.list.partition_point(|&(score, _)| score > best);
            let place = first + rolls.below(self.list.len() - first);
            if (survey.has_room)(self.list[place].1) {
                return Some(self.list[place].1);
            }
            self.list.swap_remove(place);
        }
    }

    /// The tree may not know yet that what it finds has no room.
    fn search(
        &self,
        survey: Survey,
        seeker: EntityRef,
        sight: f32,
    ) -> Option<Found<impl Fn(f32, u128) -> u128 + use<>>> {
        let (centre, is_nearest) = (survey.point(seeker)?, survey.wish.aim.is_nearest());
        let rank = move |distance: f32, key: u128| match is_nearest {
            true => key | u128::from(distance.to_bits()) << 32,
            false => key,
        };
        let mut search = TreeSearch::new(centre, sight, None, rank);
        if survey.is_personal() || survey.widest_gap.is_some() {
            let mut best = (u128::MAX, None);
            self.tree.each_within(centre, sight, |&Member { entity, key, .. }, distance| {
                let is_near = |most| gap_between(seeker, entity).is_some_and(|gap| gap <= most);
                if (survey.has_room)(entity) && survey.widest_gap.is_none_or(is_near) {
                    best = best
                        .min((survey.score(seeker, entity) | rank(distance, key), Some(entity)));
                }
            });
            return Some((best.1?, search));
        }
        self.tree.search(&mut search);
        Some((search.best()?, search))
    }
}
