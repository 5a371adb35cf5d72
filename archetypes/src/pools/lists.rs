use std::cmp::Ordering;
use std::ops::{Index, IndexMut, Range};

use crate::memory::Growth;
use crate::memory::{Aligned, prefetch, prefetch_end};

/// The head of a list that nothing was ever linked into.
const UNTOUCHED: u32 = u32::MAX;
const END: u32 = u32::MAX - 1;
/// Marks the link from a list's last node to its first. No node has a number with this bit.
const WRAP: u32 = 1 << 31;

#[derive(Clone, Copy, Debug)]
#[repr(C)]
struct Node<T> {
    value: T,
    next: u32,
}

/// One short linked list for each entity index, with all nodes in one pool.
///
/// An entity pays four bytes until its list is used. A node keeps its number until it is freed,
/// whether it is linked or not. A head leads to the last node and that to the first, so adding at the
/// end and removing at the start need no walk.
#[derive(Debug)]
pub struct Lists<T> {
    heads: Aligned<u32>,
    nodes: Aligned<Node<T>>,
    free: u32,
}

crate::clone_in_place!(Lists<T: Copy> { heads, nodes, free });

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { heads: Aligned::default(), nodes: Aligned::default(), free: END }
    }
}

impl<T: Copy> Lists<T> {
    #[inline(always)]
    fn head(&self, owner: u32) -> u32 {
        self.heads.get(owner as usize).copied().unwrap_or(UNTOUCHED)
    }

    #[inline]
    fn set_head(&mut self, owner: u32, head: u32) {
        self.heads.lengthen(owner as usize + 1, UNTOUCHED);
        self.heads[owner as usize] = head;
    }

    /// Whether the list was never used, as opposed to used and now empty. Tags and grants let such a
    /// list stand for the template's.
    #[inline(always)]
    pub fn is_untouched(&self, owner: u32) -> bool {
        self.head(owner) == UNTOUCHED
    }

    /// The first node of a list.
    #[inline(always)]
    pub fn first(&self, owner: u32) -> Option<u32> {
        Some(self.nodes.get(self.head(owner) as usize)?.next & !WRAP)
    }

    /// The last node of a list.
    #[inline(always)]
    pub fn last(&self, owner: u32) -> Option<u32> {
        Some(self.head(owner)).filter(|&node| node < WRAP)
    }

    /// The node that follows `node`.
    #[inline(always)]
    pub fn after(&self, node: u32) -> Option<u32> {
        Some(self.nodes[node as usize].next).filter(|&node| node < WRAP)
    }

    /// The nodes of a list and their values.
    #[inline(always)]
    pub fn iter(&self, owner: u32) -> impl Iterator<Item = (u32, &T)> + Clone {
        let mut next = self.first(owner).unwrap_or(END);
        std::iter::from_fn(move || {
            let node = self.nodes.get(next as usize)?;
            Some((std::mem::replace(&mut next, node.next), &node.value))
        })
    }

    /// Visits the nodes of up to 256 lists, each with its owner's place in `owners`. A list's last
    /// node comes first. All lists take a step together, so that their cache misses overlap.
    #[inline(always)]
    pub fn visit_together(&self, owners: &[u32], mut visit: impl FnMut(u8, u32, &T)) {
        const AHEAD: usize = 12;
        assert!(owners.len() <= 256);
        let (mut cursors, mut count) = ([(0, 0, 0); 257], 0);
        for (place, &owner) in owners.iter().enumerate() {
            let last = self.head(owner);
            cursors[count] = (place as u8, last, last);
            count += usize::from(last < WRAP);
        }
        while count > 0 {
            cursors[..count.min(AHEAD)].iter().for_each(|cursor| self.prefetch_node(cursor.1));
            let walks = std::mem::take(&mut count);
            for walk in 0..walks {
                self.prefetch_node(cursors[(walk + AHEAD).min(walks - 1)].1);
                let (place, node, last) = cursors[walk];
                let Node { value, next } = &self.nodes[node as usize];
                visit(place, node, value);
                cursors[count] = (place, next & !WRAP, last);
                count += usize::from(next & !WRAP != last);
            }
        }
    }

    /// The owners of the lists that were ever used, rising.
    pub fn owners(&self) -> impl Iterator<Item = u32> {
        let heads = self.heads.iter().zip(0..);
        heads.filter(|&(&head, _)| head != UNTOUCHED).map(|(_, owner)| owner)
    }

    /// Visits each linked node of `owners` with its owner and its number, in no stated order.
    ///
    /// It follows many lists side by side, so that each node loads while the other lists take their turns.
    #[inline(always)]
    pub fn visit_all(&self, owners: Range<usize>, mut visit: impl FnMut(u32, u32, &T)) {
        /// A list is a ring, so a lane starts at the last node and ends before it comes round.
        #[derive(Clone, Copy)]
        struct Lane {
            owner: u32,
            last: u32,
            node: u32,
        }
        const IDLE: Lane = Lane { owner: 0, last: END, node: END };

        let nodes = &self.nodes[..];
        let heads = self.heads.iter().enumerate().take(owners.end).skip(owners.start);
        let lists = heads.filter(|&(_, &last)| last < WRAP);
        let mut lists = lists.map(|(owner, &last)| Lane { owner: owner as u32, last, node: last });
        let mut lanes: [Lane; 32] = std::array::from_fn(|_| lists.next().unwrap_or(IDLE));
        'busy: loop {
            for lane in &mut lanes {
                let Some(node) = nodes.get(lane.node as usize) else { break 'busy };
                visit(lane.owner, lane.node, &node.value);
                let mut next = node.next & !WRAP;
                if next == lane.last {
                    let list = lists.next().unwrap_or(IDLE);
                    (lane.owner, lane.last, next) = (list.owner, list.last, list.node);
                }
                lane.node = next;
                prefetch(nodes, next as usize);
                prefetch_end(nodes, next as usize);
            }
        }
        for Lane { owner, last, node: mut number } in lanes {
            while let Some(node) = nodes.get(number as usize) {
                visit(owner, number, &node.value);
                number = Some(node.next & !WRAP).filter(|&next| next != last).unwrap_or(END);
            }
        }
    }

    /// Takes a node that is in no list.
    #[inline(always)]
    pub fn allocate(&mut self, value: T) -> u32 {
        let node = Node { value, next: END };
        let Some(reused) = self.nodes.get_mut(self.free as usize) else {
            self.nodes.push(node);
            return self.nodes.len() as u32 - 1;
        };
        let next = std::mem::replace(reused, node).next;
        // Free nodes are scattered, so the next allocation would wait for its own.
        self.prefetch_node(next);
        std::mem::replace(&mut self.free, next)
    }

    /// Gives back a node that is in no list.
    #[inline]
    pub fn free(&mut self, node: u32) {
        self.nodes[node as usize].next = std::mem::replace(&mut self.free, node);
    }

    /// Puts `node` after `previous`, or first.
    #[inline(always)]
    pub fn link(&mut self, owner: u32, previous: Option<u32>, node: u32) {
        let next = match (previous, self.last(owner)) {
            (Some(previous), _) => std::mem::replace(&mut self.nodes[previous as usize].next, node),
            (None, Some(last)) => {
                std::mem::replace(&mut self.nodes[last as usize].next, node | WRAP) & !WRAP
            }
            (None, None) => node | WRAP,
        };
        self.nodes[node as usize].next = next;
        if next >= WRAP {
            self.set_head(owner, node);
        }
    }

    /// Takes `node` out of its list, and returns the node that came before it. The search for that
    /// starts at `earlier`, or else at the start.
    #[inline(always)]
    pub fn unlink(&mut self, owner: u32, earlier: Option<u32>, node: u32) -> Option<u32> {
        let (last, next) = (self.head(owner), self.nodes[node as usize].next);
        let mut previous = earlier.unwrap_or(last);
        while self.nodes[previous as usize].next & !WRAP != node {
            previous = self.nodes[previous as usize].next & !WRAP;
        }
        let link = &mut self.nodes[previous as usize].next;
        *link = next | *link & WRAP;
        if node == last {
            self.heads[owner as usize] = if previous == node { END } else { previous };
        }
        (previous != last).then_some(previous)
    }

    /// Sets or removes the value with `key` in a list that is sorted by key, and returns the old one.
    #[inline]
    pub fn put<K: Ord>(
        &mut self,
        owner: u32,
        key: K,
        key_of: impl Fn(&T) -> K,
        value: Option<T>,
    ) -> Option<T> {
        let (mut previous, mut found) = (None, None);
        for (node, other) in self.iter(owner) {
            match key_of(other).cmp(&key) {
                Ordering::Less => previous = Some(node),
                order => {
                    found = order.is_eq().then_some(node);
                    break;
                }
            }
        }
        let old = found.map(|node| self[node]);
        match (found, value) {
            (Some(node), Some(value)) => self[node] = value,
            (Some(node), None) => {
                self.unlink(owner, previous, node);
                self.free(node);
            }
            (None, Some(value)) => {
                let node = self.allocate(value);
                self.link(owner, previous, node);
            }
            (None, None) => {}
        }
        old
    }

    /// Frees a list's nodes and gives it `values`, in their order.
    pub fn replace(&mut self, owner: u32, values: impl IntoIterator<Item = T>) {
        self.reset(owner);
        self.set_head(owner, END);
        let mut previous = None;
        for value in values {
            let node = self.allocate(value);
            self.link(owner, previous.replace(node), node);
        }
    }

    /// Frees a list's nodes and makes it untouched again.
    #[inline]
    pub fn reset(&mut self, owner: u32) {
        let mut next = self.detach(owner);
        while let Some(node) = next {
            next = self.after(node);
            self.free(node);
        }
    }

    /// Makes a list untouched again, and returns its first node. The caller must free them all.
    #[inline(always)]
    pub fn detach(&mut self, owner: u32) -> Option<u32> {
        let last = std::mem::replace(self.heads.get_mut(owner as usize)?, UNTOUCHED);
        Some(self.nodes.get(last as usize)?.next & !WRAP)
    }

    /// Starts to load the head of a list.
    #[inline(always)]
    pub fn prefetch_head(&self, owner: u32) {
        prefetch(&self.heads, owner as usize);
    }

    /// Starts to load one node.
    #[inline(always)]
    pub fn prefetch_node(&self, node: u32) {
        prefetch(&self.nodes, node as usize);
        prefetch_end(&self.nodes, node as usize);
    }

    /// The last node of a list, or some node if it is empty. It is only for prefetching, and lists are
    /// empty at random, so it takes no branch.
    #[inline(always)]
    pub fn last_or_any(&self, owner: u32) -> u32 {
        let head = self.head(owner);
        std::hint::select_unpredictable(head < WRAP, head, 0)
    }

    /// Starts to load the link, and the end of the value, of the node that is `depth` links on from a
    /// list's last. Those before it should be loaded.
    #[inline(always)]
    pub fn prefetch_depth(&self, owner: u32, depth: usize) {
        let follow = |node: u32| self.nodes.get(node as usize).map_or(0, |node| node.next & !WRAP);
        let node = (0..depth).fold(self.last_or_any(owner), |node, _| follow(node));
        prefetch_end(&self.nodes, node as usize);
    }

    /// Makes room for more of the like.
    pub fn expect(&mut self, growth: &mut Growth) {
        growth.of_aligned(&mut self.heads);
        growth.of_aligned(&mut self.nodes);
    }

    /// Frees spare capacity.
    pub fn shrink(&mut self) {
        self.heads.shrink_to_fit();
        self.nodes.shrink_to_fit();
    }
}

impl<T> Index<u32> for Lists<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, node: u32) -> &T {
        &self.nodes[node as usize].value
    }
}

impl<T> IndexMut<u32> for Lists<T> {
    #[inline(always)]
    fn index_mut(&mut self, node: u32) -> &mut T {
        &mut self.nodes[node as usize].value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_keeps_the_order_of_a_vector_with_the_same_edits() {
        let (mut lists, mut expected, mut seed) = (Lists::default(), Vec::new(), 1_u64);
        for value in 0..2000 {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let (place, grows) = ((seed >> 40) as usize % (expected.len() + 1), seed >> 63 == 0);
            let previous = place.checked_sub(1).map(|place| expected[place]);
            if place == expected.len() || grows && expected.len() < 4 {
                let node = lists.allocate(value);
                lists.link(3, previous, node);
                expected.insert(place, node);
            } else {
                let node = expected.remove(place);
                assert_eq!(lists.unlink(3, previous.filter(|_| grows), node), previous);
                lists.free(node);
            }
            assert_eq!(Vec::from_iter(lists.iter(3).map(|(node, _)| node)), expected);
            assert_eq!(lists.last(3), expected.last().copied());
        }
    }
}
