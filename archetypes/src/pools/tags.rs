use maniple_core::rules::TemplateRule;
use maniple_core::{TagId, TagTree};

use super::lists::Lists;

/// How often an entity holds one tag. The total never passes `u16::MAX`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TagCount {
    /// From requests and effect bodies.
    pub loose: u16,
    /// From effect instances.
    pub granted: u16,
}

impl TagCount {
    /// Loose plus granted.
    #[inline]
    pub fn total(self) -> u32 {
        u32::from(self.loose) + u32::from(self.granted)
    }
}

/// The tags of every entity. An entity shares its template's whenever they are the same.
#[derive(Debug, Default)]
pub struct TagSets(Lists<(TagId, TagCount)>);

crate::clone_in_place!(TagSets(_));

fn of_template(tags: &[(TagId, u16)]) -> impl Iterator<Item = (TagId, TagCount)> + Clone {
    tags.iter().map(|&(tag, loose)| (tag, TagCount { loose, granted: 0 }))
}

impl TagSets {
    /// Starts to load where the tags of entity `index` are.
    #[inline]
    pub fn prefetch_head(&self, index: u32) {
        self.0.prefetch_head(index);
    }

    /// Starts to load the last of them.
    #[inline]
    pub fn prefetch_last(&self, index: u32) {
        self.0.prefetch_depth(index, 0);
    }

    /// The tags that entity `index` holds, by id.
    #[inline]
    pub fn held<'a>(
        &'a self,
        index: u32,
        template: &'a TemplateRule,
    ) -> impl Iterator<Item = (TagId, TagCount)> + Clone {
        let shared = if self.0.is_untouched(index) { &template.tags[..] } else { &[] };
        of_template(shared).chain(self.0.iter(index).map(|(_, held)| *held))
    }

    /// The lists that stand in for the templates'.
    #[inline]
    pub fn lists(&self) -> &Lists<(TagId, TagCount)> {
        &self.0
    }

    /// Sets the count of one tag.
    pub fn set(&mut self, index: u32, template: &TemplateRule, tag: TagId, count: TagCount) {
        if self.0.is_untouched(index) {
            self.0.replace(index, of_template(&template.tags));
        }
        self.0.put(index, tag, |held| held.0, (count.total() > 0).then_some((tag, count)));
        if self.0.iter(index).map(|(_, held)| *held).eq(of_template(&template.tags)) {
            self.0.reset(index);
        }
    }

    /// Gives entity `index` these tags, which are in order of id, and no others.
    pub fn replace(&mut self, index: u32, tags: impl Iterator<Item = (TagId, TagCount)>) {
        self.0.replace(index, tags);
    }

    /// The bits of the watched tags that entity `index` matches.
    pub fn summary(&self, index: u32, template: &TemplateRule, tree: &TagTree) -> u32 {
        self.held(index, template).fold(0, |summary, (tag, _)| summary | tree.summary(tag))
    }

    /// Word `word` of the tag bitset of entity `index`.
    #[inline]
    pub fn word(&self, index: u32, template: &TemplateRule, tree: &TagTree, word: u32) -> u32 {
        if self.0.is_untouched(index) {
            return template.tag_words[word as usize];
        }
        self.0.iter(index).fold(0, |bits, (_, &(tag, _))| bits | tree.word(tag, word))
    }

    /// Forgets the tags in slot `index`.
    pub fn clear(&mut self, index: u32) {
        self.0.reset(index);
    }

    /// Frees spare capacity.
    pub fn shrink(&mut self) {
        self.0.shrink();
    }
}
