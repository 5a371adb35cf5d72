//! A k-d tree that finds the one best member within a reach.
//!
//! Each node has the box and the least key of its members. Rounding never reverses an order, so the
//! distance to a box is at most the distance to each member in it, to the last bit. A search can
//! therefore skip a node that at best ties and has no lesser key, which keeps it quick among members
//! that are all equally far.
//!
//! Members that move stay in their leaves, and the boxes follow them. The members are sorted again
//! only once the boxes have grown loose, or after several changes for each.

use arrayvec::ArrayVec;
use maniple_core::Entity;
use maniple_core::formula::motion::{length, offset};
use maniple_core::formula::{max, min};

use crate::memory::FloatMode;

const MOST_IN_A_LEAF: usize = 8;
/// The members are sorted again once the leaves are this many times as wide as they were.
const LOOSEST: f64 = 1.5;
const MOST_MOVES_FOR_A_MEMBER: usize = 8;

/// What members are ranked by.
pub trait TreeKey: Copy + Ord {
    /// The key of a member that has left, and of a node that has none.
    const NONE: Self;
    /// The key of a member that no search finds for now. All others are below it.
    const HIDDEN: Self;
}

impl TreeKey for u64 {
    const NONE: Self = Self::MAX;
    const HIDDEN: Self = Self::MAX - 1;
}

impl TreeKey for u128 {
    const NONE: Self = Self::MAX;
    const HIDDEN: Self = Self::MAX - 1;
}

/// An entity in a [`PointTree`].
#[derive(Clone, Copy, Debug)]
pub struct Member<K = u64> {
    /// Its handle.
    pub entity: Entity,
    /// Its finite position.
    pub point: [f32; 3],
    /// What a search ranks it by.
    pub key: K,
}

#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
struct Node<K> {
    low: [f32; 3],
    high: [f32; 3],
    least_key: K,
}

impl<K: TreeKey> Node<K> {
    const EMPTY: Self =
        Self { low: [f32::INFINITY; 3], high: [f32::NEG_INFINITY; 3], least_key: K::NONE };

    fn around(members: &[Member<K>]) -> Self {
        Self::around_all(members.iter().filter(|member| member.key < K::HIDDEN))
    }

    fn around_all<'a>(members: impl Iterator<Item = &'a Member<K>>) -> Self
    where
        K: 'a,
    {
        members.fold(Self::EMPTY, |node, member| {
            node.join(&Self { low: member.point, high: member.point, least_key: member.key })
        })
    }

    #[inline]
    fn join(&self, other: &Self) -> Self {
        Self {
            low: std::array::from_fn(|axis| min(self.low[axis], other.low[axis])),
            high: std::array::from_fn(|axis| max(self.high[axis], other.high[axis])),
            least_key: self.least_key.min(other.least_key),
        }
    }

    fn widths(&self) -> [f64; 3] {
        std::array::from_fn(|axis| {
            (f64::from(self.high[axis]) - f64::from(self.low[axis])).max(0.0)
        })
    }

    #[inline]
    fn distance_from(&self, centre: [f32; 3]) -> f32 {
        let nearest = |axis: usize| min(max(centre[axis], self.low[axis]), self.high[axis]);
        length(offset(centre, [nearest(0), nearest(1), nearest(2)]))
    }
}

/// Entities with a position and a key, for exact searches whose time hardly depends on how they lie.
#[derive(Debug, Default)]
pub struct PointTree<K = u64> {
    /// Leaf by leaf. The leaves share them evenly.
    members: Vec<Member<K>>,
    /// Node 1 is the root, and the children of node `n` are `2n` and `2n + 1`. The second half are leaves.
    nodes: Vec<Node<K>>,
    /// The sum of the leaves' widths when the members were last sorted, and the moves since then.
    sorted_width: f64,
    moves: usize,
}

impl<K: TreeKey> PointTree<K> {
    /// Replaces all members.
    pub fn build(&mut self, members: impl Iterator<Item = Member<K>>) {
        let _mode = FloatMode::standard();
        self.members.clear();
        self.members.extend(members);
        self.sort();
    }

    /// Replaces each member with what `read` gives for its entity. `None` removes it for good.
    pub fn update(&mut self, read: impl Fn(Entity) -> Option<Member<K>>) {
        let _mode = FloatMode::standard();
        let mut present = 0;
        for member in self.members.iter_mut().filter(|member| member.key != K::NONE) {
            let now = read(member.entity).unwrap_or(Member { key: K::NONE, ..*member });
            self.moves += usize::from(now.point != member.point);
            present += usize::from(now.key != K::NONE);
            *member = now;
        }
        if self.moves > MOST_MOVES_FOR_A_MEMBER * present
            || 2 * present < self.members.len()
            || self.fit_boxes() > LOOSEST * self.sorted_width
        {
            self.members.retain(|member| member.key != K::NONE);
            self.sort();
        }
    }

    fn sort(&mut self) {
        let leaves = self.members.len().div_ceil(MOST_IN_A_LEAF).next_power_of_two();
        self.nodes.resize(2 * leaves, Node::EMPTY);
        self.split(0, leaves);
        (self.sorted_width, self.moves) = (self.fit_boxes(), 0);
    }

    /// Sorts the members of `count` leaves into those leaves, by halving them on their widest axis.
    fn split(&mut self, first: usize, count: usize) {
        if count == 1 {
            return;
        }
        let [start, middle, end] =
            [0, count / 2, count].map(|leaves| self.start_of_leaf(first + leaves));
        let members = &mut self.members[start..end];
        let [x, y, z] = Node::around_all(members.iter()).widths();
        let axis = if x >= y && x >= z { 0 } else { 1 + usize::from(z > y) };
        members.select_nth_unstable_by(middle - start, |left, right| {
            left.point[axis].total_cmp(&right.point[axis])
        });
        self.split(first, count / 2);
        self.split(first + count / 2, count / 2);
    }

    /// Returns the sum of the leaves' widths.
    fn fit_boxes(&mut self) -> f64 {
        let (leaves, mut width) = (self.leaf_count(), 0.0);
        for leaf in 0..leaves {
            let node = Node::around(self.members_of_leaf(leaf));
            width += node.widths().iter().sum::<f64>();
            self.nodes[leaves + leaf] = node;
        }
        for parent in (1..leaves).rev() {
            self.nodes[parent] = self.nodes[2 * parent].join(&self.nodes[2 * parent + 1]);
        }
        width
    }

    #[inline]
    fn leaf_count(&self) -> usize {
        self.nodes.len() / 2
    }

    #[inline]
    fn start_of_leaf(&self, leaf: usize) -> usize {
        ((leaf as u64 * self.members.len() as u64) >> self.leaf_count().trailing_zeros()) as usize
    }

    #[inline]
    fn members_of_leaf(&self, leaf: usize) -> &[Member<K>] {
        &self.members[self.start_of_leaf(leaf)..self.start_of_leaf(leaf + 1)]
    }

    /// Gives `key` to the member that `search` has found in this tree.
    pub fn rekey<R>(&mut self, search: &TreeSearch<R, K>, key: K) {
        let leaf = search.best_leaf;
        let places = self.start_of_leaf(leaf)..self.start_of_leaf(leaf + 1);
        let mut found =
            self.members[places].iter_mut().filter(|own| Some(own.entity) == search.best);
        found.next().expect("the search found it here").key = key;
        let mut number = self.leaf_count() + leaf;
        self.nodes[number] = Node::around(self.members_of_leaf(leaf));
        while number > 1 {
            number /= 2;
            self.nodes[number] = self.nodes[2 * number].join(&self.nodes[2 * number + 1]);
        }
    }

    /// Visits every member within `reach` of `centre`, with its distance, in no set order.
    pub fn each_within(
        &self,
        centre: [f32; 3],
        reach: f32,
        mut visit: impl FnMut(&Member<K>, f32),
    ) {
        let mut waiting = ArrayVec::<usize, { u32::BITS as usize }>::new();
        waiting.extend((!self.nodes.is_empty()).then_some(1));
        while let Some(number) = waiting.pop() {
            let node = &self.nodes[number];
            if node.least_key == K::NONE || node.distance_from(centre) > reach {
                continue;
            }
            let Some(leaf) = number.checked_sub(self.leaf_count()) else {
                waiting.extend([2 * number, 2 * number + 1]);
                continue;
            };
            for member in self.members_of_leaf(leaf).iter().filter(|own| own.key < K::HIDDEN) {
                let distance = length(offset(centre, member.point));
                if distance <= reach {
                    visit(member, distance);
                }
            }
        }
    }

    /// Offers `search` the members that could be better than the best that it has.
    #[inline]
    pub fn search<R: Fn(f32, K) -> K>(&self, search: &mut TreeSearch<R, K>) {
        let Some(root) = self.nodes.get(1) else { return };
        // It holds at most one node of each level.
        let mut waiting = ArrayVec::<(K, usize), { u32::BITS as usize }>::new();
        let (mut bound, mut number) = (search.bound(root), 1);
        loop {
            while bound >= search.best_rank {
                let Some(next) = waiting.pop() else { return };
                (bound, number) = next;
            }
            if let Some(leaf) = number.checked_sub(self.leaf_count()) {
                self.members_of_leaf(leaf).iter().for_each(|member| search.offer(member, leaf));
                search.leaves += 1;
                bound = K::NONE;
                continue;
            }
            let children = &self.nodes[2 * number..][..2];
            let (left, right) = (search.bound(&children[0]), search.bound(&children[1]));
            let better = 2 * number + usize::from(right < left);
            waiting.push((left.max(right), better ^ 1));
            (bound, number) = (left.min(right), better);
        }
    }
}

/// A search of one or more trees for the member of least rank within a reach.
pub struct TreeSearch<R, K = u64> {
    centre: [f32; 3],
    reach: f32,
    except: Option<Entity>,
    rank: R,
    best: Option<Entity>,
    best_rank: K,
    best_leaf: usize,
    leaves: usize,
}

impl<K: TreeKey, R: Fn(f32, K) -> K> TreeSearch<R, K> {
    /// `rank` takes a distance and a key. It must never fall as either grows, and must give each member
    /// a rank of its own below [`TreeKey::NONE`]. The edge of the reach belongs to it.
    pub fn new(centre: [f32; 3], reach: f32, except: Option<Entity>, rank: R) -> Self {
        Self {
            centre,
            reach,
            except,
            rank,
            best: None,
            best_rank: K::NONE,
            best_leaf: 0,
            leaves: 0,
        }
    }

    /// The best member so far.
    pub fn best(&self) -> Option<Entity> {
        self.best
    }

    /// How many leaves it has opened, which is a measure of its cost.
    pub fn leaves(&self) -> usize {
        self.leaves
    }

    #[inline]
    fn rank_at(&self, distance: f32, key: K) -> K {
        if distance <= self.reach && key < K::HIDDEN { (self.rank)(distance, key) } else { K::NONE }
    }

    /// A rank that no member of `node` is below.
    #[inline]
    fn bound(&self, node: &Node<K>) -> K {
        self.rank_at(node.distance_from(self.centre), node.least_key)
    }

    #[inline]
    fn offer(&mut self, member: &Member<K>, leaf: usize) {
        let rank = self.rank_at(length(offset(self.centre, member.point)), member.key);
        if rank < self.best_rank && Some(member.entity) != self.except {
            (self.best_rank, self.best, self.best_leaf) = (rank, Some(member.entity), leaf);
        }
    }
}

#[cfg(test)]
mod tests {
    use maniple_core::formula::rolls::{GOLDEN, fraction, mix};

    use super::*;

    #[test]
    fn a_search_finds_what_a_look_at_every_member_finds() {
        // Coarse steps make ties, and the largest and smallest scales overflow and underflow.
        for (seed, scale) in (0..60_u64).zip([0.0, 1.0, 1e-25, 0.37, 3e18].into_iter().cycle()) {
            let mut state = seed << 32;
            let mut below = |bound: u32| {
                state = state.wrapping_add(GOLDEN);
                (fraction(mix(state)) * bound as f32) as u32
            };
            let (count, steps) = (below(200), 1 + below(40));
            let mut members: Vec<_> = (0..count)
                .map(|index| {
                    let point = [steps, steps, 2].map(|steps| below(steps) as f32 * scale);
                    let key = u64::from(below(3) << 16 | index);
                    Some(Member { entity: Entity::from_parts(index, 1).unwrap(), point, key })
                })
                .collect();
            let mut tree = PointTree::default();
            tree.build(members.iter().flatten().copied());
            for _ in 0..40 {
                let centre = [0; 3].map(|_| (below(3 * steps) as f32 - steps as f32) * scale);
                let reach = [f32::INFINITY, below(steps) as f32 * scale][below(2) as usize];
                let (except, by_distance) = (Entity::from_parts(below(count), 1), below(2));
                let rank = |at: f32, key| u64::from(at.to_bits() * by_distance) << 32 | key;
                let mut search = TreeSearch::new(centre, reach, except, rank);
                tree.search(&mut search);

                let distance = |member: &Member| length(offset(centre, member.point));
                let expected = (members.iter().flatten())
                    .filter(|member| distance(member) <= reach && Some(member.entity) != except)
                    .min_by_key(|member| rank(distance(member), member.key));
                assert_eq!(search.best(), expected.map(|member| member.entity), "seed {seed}");

                let mut within = 0;
                tree.each_within(centre, reach, |_, _| within += 1);
                let is_within = |member: &&Member| distance(member) <= reach;
                assert_eq!(within, members.iter().flatten().filter(is_within).count());
                if let Some(mut best) = expected.copied() {
                    best.key += 1 << 20;
                    tree.rekey(&search, best.key);
                    members[best.entity.index() as usize] = Some(best);
                }
                if below(2) == 0 {
                    continue;
                }

                for member in &mut members {
                    match (below(40), &mut *member) {
                        (0, _) => *member = None,
                        (1..5, Some(own)) => own.point[0] = below(steps) as f32 * scale,
                        (5, Some(own)) => own.key ^= 1 << 16,
                        _ => {}
                    }
                }
                tree.update(|entity| members[entity.index() as usize]);
            }
        }
    }
}
