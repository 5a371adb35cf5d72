use bitvec::vec::BitVec;

use crate::definition_error::{Checked, require};
use crate::names::Names;
use crate::{ReadSet, TagId};

/// How many tags a word of a bitset holds.
const WORD_BITS: usize = u32::BITS as usize;

/// A watched tag's bit in an entity's tag bitset. Word 0 is the summary in the entity's slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TagBit {
    /// Which word.
    pub word: u32,
    /// The bit within it.
    pub mask: u32,
}

/// What asks about a tag.
#[derive(Clone, Copy)]
pub(crate) enum Reader {
    Gate,
    Formula,
}

#[derive(Clone, Debug, Default)]
struct Node {
    parent: Option<TagId>,
    /// The tag and its ancestors, by id. Parents are declared first, so it ends at the tag itself.
    lineage: BitVec,
    /// The summary bits of the watched tags in `lineage`.
    summary: u32,
    bit: Option<TagBit>,
}

/// The declared tags and their hierarchy.
///
/// Each tag that a rule asks about is *watched*: it has a bit, which an entity has if it holds the
/// tag or one of its descendants. The first word of bits is in each entity's slot, so that most tag
/// rules cost one `and`. An entity takes the other words from its template while it has the
/// template's tags, and works them out from its own list after that.
#[derive(Clone, Debug)]
pub struct TagTree {
    pub(crate) names: Names,
    nodes: Vec<Node>,
    watched: Vec<TagId>,
    /// How many of those are in the summary.
    summarised: usize,
}

impl TagTree {
    pub(crate) fn new() -> Self {
        Self { names: Names::new("tag"), nodes: Vec::new(), watched: Vec::new(), summarised: 0 }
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
            let mut node = parent.map_or_else(Node::default, |parent| self.nodes[parent].clone());
            node.lineage.resize(place, false);
            node.lineage.push(true);
            (node.parent, node.bit) = (parent.map(|parent| TagId::from_bits(parent as u32)), None);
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

    /// The bits in word `word` that holding `tag` sets.
    #[inline]
    pub fn word(&self, tag: TagId, word: u32) -> u32 {
        let lineage = std::iter::successors(Some(tag), |tag| self.nodes[tag.index()].parent);
        let bits = lineage.filter_map(|tag| self.bit(tag)).filter(|bit| bit.word == word);
        bits.fold(0, |bits, bit| bits | bit.mask)
    }

    /// How many words a bitset has.
    pub(crate) fn words(&self) -> u32 {
        1 + (self.watched.len() - self.summarised).div_ceil(WORD_BITS) as u32
    }

    /// The bit that says whether a query for `tag` matches, if it is watched.
    #[inline]
    pub fn bit(&self, tag: TagId) -> Option<TagBit> {
        self.nodes.get(tag.index())?.bit
    }

    /// Gives a bit to a tag that has none. Formulas can read dozens, so they leave half of the summary
    /// to gates, which run far more often.
    pub(crate) fn watch(&mut self, tag: TagId, reader: Reader) -> TagBit {
        let room = match reader {
            Reader::Gate => WORD_BITS,
            Reader::Formula => WORD_BITS / 2,
        };
        let beyond_summary = WORD_BITS + self.watched.len() - self.summarised;
        let number = if self.summarised < room { self.summarised } else { beyond_summary };
        let bit = TagBit { word: (number / WORD_BITS) as u32, mask: 1 << (number % WORD_BITS) };
        self.watched.push(tag);
        self.nodes[tag.index()].bit = Some(bit);
        if bit.word == 0 {
            self.summarised += 1;
            for node in
                self.nodes[tag.index()..].iter_mut().filter(|node| node.lineage[tag.index()])
            {
                node.summary |= bit.mask;
            }
        }
        bit
    }

    /// Stops watching all but the first `keep` tags.
    pub(crate) fn unwatch(&mut self, keep: usize) {
        for tag in self.watched.drain(keep..) {
            if let Some(TagBit { word: 0, mask }) = self.nodes[tag.index()].bit.take() {
                self.summarised -= 1;
                self.nodes.iter_mut().for_each(|node| node.summary &= !mask);
            }
        }
    }

    /// How many tags are watched. When it grows, entities' summaries must be made again.
    pub fn watched(&self) -> usize {
        self.watched.len()
    }
}

/// Tags that a rule asks about.
#[derive(Clone, Debug)]
pub struct TagList {
    /// In authored order, which decides the one that a fault names.
    pub tags: Vec<TagId>,
    /// The bits of those that are in the summary.
    pub bits: u32,
    /// Whether all are in the summary, so that `bits` says everything.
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

impl TagList {
    /// What testing it reads.
    pub fn reads(&self) -> ReadSet {
        ReadSet::TAGS.only_if(!self.tags.is_empty())
    }
}

impl TagGate {
    /// What testing it reads.
    pub fn reads(&self) -> ReadSet {
        ReadSet::TAGS.only_if(!self.is_empty())
    }

    /// Whether the gate has no tags.
    pub fn is_empty(&self) -> bool {
        self.requires.tags.is_empty() && self.any.tags.is_empty() && self.blocks.tags.is_empty()
    }
}
