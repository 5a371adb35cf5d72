use bitvec::vec::BitVec;

use crate::TagId;
use crate::definition_error::{Checked, require};
use crate::names::Names;

/// How many tags get a bit in each entity's summary.
const SUMMARY_BITS: usize = u32::BITS as usize;

#[derive(Clone, Debug)]
struct Node {
    /// The tag and its ancestors, by id. Parents are declared first, so it ends at the tag itself.
    lineage: BitVec,
    /// The summary bits of the watched tags in `lineage`.
    summary: u32,
    /// The tag's own summary bit, or 0 if it is not watched.
    own_bit: u32,
}

/// The declared tags and their hierarchy.
///
/// The first 32 tags that definitions ask about are *watched*: each has a bit in a summary word that
/// every entity keeps, so that most tag rules cost one `and`. Rules about other tags walk the
/// entity's tag list, with the same result.
#[derive(Clone, Debug)]
pub struct TagTree {
    pub(crate) names: Names,
    nodes: Vec<Node>,
    watched: Vec<TagId>,
}

impl TagTree {
    pub(crate) fn new() -> Self {
        Self { names: Names::new("tag"), nodes: Vec::new(), watched: Vec::new() }
    }

    /// Declares `name` and its parents.
    pub(crate) fn declare(&mut self, name: &str) -> Checked<TagId> {
        require(
            name.split('.').all(|part| !part.trim().is_empty()),
            "no part of a tag's name can be blank",
        )?;
        let known = self.nodes.len();
        let ends = name.match_indices('.').map(|(end, _)| end);
        let declared = ends
            .chain([name.len()])
            .try_fold(None, |parent, end| self.declare_one(&name[..end], parent));
        if declared.is_err() {
            self.names.truncate(known);
            self.nodes.truncate(known);
        }
        declared?;
        self.names.find(name).map(TagId::from_bits)
    }

    fn declare_one(&mut self, name: &str, parent: Option<usize>) -> Checked<Option<usize>> {
        let place = self.names.intern(name)? as usize;
        if place == self.nodes.len() {
            let root = Node { lineage: BitVec::new(), summary: 0, own_bit: 0 };
            let mut node = parent.map_or(root, |parent| self.nodes[parent].clone());
            node.lineage.resize(place, false);
            node.lineage.push(true);
            node.own_bit = 0;
            self.nodes.push(node);
        }
        Ok(Some(place))
    }

    /// The tags under `parent` whose remaining name is also a tag's, each after that tag.
    pub(crate) fn counterparts(&self, parent: TagId) -> Vec<(TagId, TagId)> {
        let prefix = self.names.name(parent.to_bits()).map_or(0, |name| name.len() + 1);
        let children = (0..self.nodes.len() as u32)
            .map(TagId::from_bits)
            .filter(|&tag| self.matches(parent, tag));
        let paired =
            |child: TagId| self.names.get(self.names.name(child.to_bits())?.get(prefix..)?);
        children.filter_map(|child| Some((TagId::from_bits(paired(child)?), child))).collect()
    }

    /// Whether `tag` was declared.
    #[inline]
    pub fn contains(&self, tag: TagId) -> bool {
        tag.index() < self.nodes.len()
    }

    /// Whether a query for `query` matches a held `held`: the same tag, or one of its descendants.
    #[inline]
    pub fn matches(&self, query: TagId, held: TagId) -> bool {
        self.nodes
            .get(held.index())
            .is_some_and(|node| node.lineage.get(query.index()).is_some_and(|bit| *bit))
    }

    /// The summary bits that holding `tag` sets.
    #[inline]
    pub fn summary(&self, tag: TagId) -> u32 {
        self.nodes[tag.index()].summary
    }

    /// The summary bit that says whether a query for `tag` matches, or 0 if it is not watched.
    #[inline]
    pub fn own_bit(&self, tag: TagId) -> u32 {
        self.nodes.get(tag.index()).map_or(0, |node| node.own_bit)
    }

    /// How many tags are watched. When it grows, entities' summaries must be made again.
    pub fn watched(&self) -> usize {
        self.watched.len()
    }

    /// Compiles a list of tags to ask about, and watches those that there is room for.
    pub(crate) fn watch(&mut self, tags: Vec<TagId>) -> TagList {
        let mut list = TagList { tags, bits: 0, summarised: true };
        for &tag in &list.tags {
            if !self.watched.contains(&tag) && self.watched.len() < SUMMARY_BITS {
                let bit = 1 << self.watched.len();
                self.watched.push(tag);
                self.nodes[tag.index()].own_bit = bit;
                for node in
                    self.nodes[tag.index()..].iter_mut().filter(|node| node.lineage[tag.index()])
                {
                    node.summary |= bit;
                }
            }
            match self.watched.iter().position(|&watched| watched == tag) {
                Some(place) => list.bits |= 1 << place,
                None => list.summarised = false,
            }
        }
        list
    }

    /// Stops watching the tags that a refused definition brought.
    pub(crate) fn unwatch(&mut self, keep: usize) {
        if keep < self.watched.len() {
            self.watched.drain(keep..).for_each(|tag| self.nodes[tag.index()].own_bit = 0);
            self.nodes.iter_mut().for_each(|node| node.summary &= (1 << keep) - 1);
        }
    }
}

/// Tags that a rule asks about.
#[derive(Clone, Debug)]
pub struct TagList {
    /// In authored order, which decides the one that a fault names.
    pub tags: Vec<TagId>,
    /// The summary bits of the watched ones.
    pub bits: u32,
    /// Whether all are watched, so that `bits` says everything.
    pub summarised: bool,
}

/// Tags that an entity must all have, and tags of which it must have none.
#[derive(Clone, Debug)]
pub struct TagGate {
    /// All are needed.
    pub requires: TagList,
    /// One is needed, if there are any.
    pub any: TagList,
    /// None is allowed.
    pub blocks: TagList,
    /// Settles most entities with one comparison.
    pub shortcut: TagShortcut,
}

/// A test of an entity's summary that, if it holds, proves that the entity passes some tag rules.
#[derive(Clone, Copy, Debug)]
pub struct TagShortcut {
    mask: u32,
    expected: u32,
}

impl TagShortcut {
    /// For an entity that must match all of `requires`, and nothing in any of `blocks`.
    pub(crate) fn new<'a>(
        (requires, any): (&TagList, &TagList),
        blocks: impl IntoIterator<Item = &'a TagList>,
    ) -> Self {
        let blocked = blocks
            .into_iter()
            .try_fold(0, |bits, list| list.summarised.then_some(bits | list.bits));
        match blocked.filter(|blocked| {
            requires.summarised && any.tags.is_empty() && blocked & requires.bits == 0
        }) {
            Some(blocked) => Self { mask: requires.bits | blocked, expected: requires.bits },
            None => Self { mask: 0, expected: 1 },
        }
    }

    /// Whether an entity with this summary surely passes.
    #[inline(always)]
    pub fn passes(self, summary: u32) -> bool {
        summary & self.mask == self.expected
    }
}

impl TagGate {
    /// Whether the gate has no tags.
    pub fn is_empty(&self) -> bool {
        self.requires.tags.is_empty() && self.any.tags.is_empty() && self.blocks.tags.is_empty()
    }
}
