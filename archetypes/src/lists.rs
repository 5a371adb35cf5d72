use std::cmp::Ordering;
use std::ops::{Index, IndexMut};

use crate::prefetch::prefetch_end;
use crate::{Aligned, prefetch};

/// The head of a list that nothing was ever linked into.
const UNTOUCHED: u32 = u32::MAX;
const END: u32 = u32::MAX - 1;

#[derive(Clone, Copy, Debug)]
#[repr(C)]
struct Node<T> {
    value: T,
    next: u32,
}

/// One short linked list for each entity index, with all nodes in one pool.
///
/// An entity pays four bytes until its list is used. A node keeps its number until it is freed,
/// whether it is linked or not.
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
        Some(self.head(owner)).filter(|&node| node < END)
    }

    /// The node that follows `node`.
    #[inline(always)]
    pub fn after(&self, node: u32) -> Option<u32> {
        Some(self.nodes[node as usize].next).filter(|&node| node < END)
    }

    /// The nodes of a list and their values.
    #[inline(always)]
    pub fn iter(&self, owner: u32) -> impl Iterator<Item = (u32, &T)> + Clone {
        let mut next = self.head(owner);
        std::iter::from_fn(move || {
            let node = self.nodes.get(next as usize)?;
            Some((std::mem::replace(&mut next, node.next), &node.value))
        })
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
    #[inline]
    pub fn link(&mut self, owner: u32, previous: Option<u32>, node: u32) {
        self.nodes[node as usize].next = match previous {
            Some(previous) => std::mem::replace(&mut self.nodes[previous as usize].next, node),
            None => {
                let next = self.head(owner).min(END);
                self.set_head(owner, node);
                next
            }
        };
    }

    /// Takes `node` out of its list, and returns the node that came before it.
    #[inline]
    pub fn unlink(&mut self, owner: u32, node: u32) -> Option<u32> {
        let previous =
            self.iter(owner).map(|(other, _)| other).take_while(|&other| other != node).last();
        let next = self.nodes[node as usize].next;
        match previous {
            Some(previous) => self.nodes[previous as usize].next = next,
            None => self.set_head(owner, next),
        }
        previous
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
                self.unlink(owner, node);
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
        let Some(head) = self.heads.get_mut(owner as usize) else { return };
        let mut node = std::mem::replace(head, UNTOUCHED);
        while node < END {
            let next = self.nodes[node as usize].next;
            self.free(std::mem::replace(&mut node, next));
        }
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

    /// The first node of a list, or some node if it is empty. It is only for prefetching.
    #[inline(always)]
    pub fn first_or_any(&self, owner: u32) -> u32 {
        let head = self.head(owner);
        std::hint::select_unpredictable(head < END, head, 0)
    }

    /// Starts to load the link, and the end of the value, of the node that is `depth` links into a
    /// list. Those before it should be loaded.
    #[inline(always)]
    pub fn prefetch_depth(&self, owner: u32, depth: usize) {
        let node = |number: u32| self.nodes.get(number as usize);
        if let Some(node) = (0..depth).fold(node(self.head(owner)), |last, _| node(last?.next)) {
            prefetch(std::slice::from_ref(&node.next), 0);
        }
    }

    /// Starts to load the first link of a list.
    #[inline(always)]
    pub fn prefetch_first(&self, owner: u32) {
        self.prefetch_link(self.head(owner));
    }

    /// Starts to load the link after `node`'s, if there is one.
    #[inline(always)]
    pub fn prefetch_after(&self, node: u32) {
        if let Some(node) = self.nodes.get(node as usize) {
            self.prefetch_link(node.next);
        }
    }

    /// Loads the links of many lists, one of each at a time, so that they are not waited for in turn.
    /// It overwrites `owners`.
    #[inline]
    pub fn prefetch_lists(&self, owners: &mut [u32]) {
        let (cursors, mut count) = (owners, 0);
        for place in 0..cursors.len() {
            cursors[count] = self.head(cursors[place]);
            count += usize::from(self.prefetch_link(cursors[count]));
        }
        while count > 0 {
            for place in 0..std::mem::take(&mut count) {
                cursors[count] = self.nodes[cursors[place] as usize].next;
                count += usize::from(self.prefetch_link(cursors[count]));
            }
        }
    }

    /// Returns whether `node` is one. Lists end at random, so a branch on that would often be mispredicted.
    #[inline(always)]
    fn prefetch_link(&self, node: u32) -> bool {
        prefetch_end(&self.nodes, std::hint::select_unpredictable(node < END, node, 0) as usize);
        node < END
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
