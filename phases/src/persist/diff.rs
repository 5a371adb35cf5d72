use std::fmt::{self, Write};

use maniple_core::Entity;

use super::entity::Slots;
use super::names::{Keys, name_in};
use super::walk::{write_departed, write_shared};
use crate::codec::field::{Label, Sink};
use crate::codec::names::Space;
use crate::state::view::View;

/// The first place in which two worlds differ, from [`View::diff`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The entity, or `None` if the field belongs to no entity.
    pub entity: Option<Entity>,
    /// The field, such as `attributes[health].value`. Times are in nanoseconds.
    pub field: String,
    /// Its value in the world that was asked.
    pub ours: String,
    /// Its value in the other.
    pub theirs: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(entity) = self.entity {
            write!(formatter, "entity {entity}: ")?;
        }
        write!(formatter, "{} is {} here and {} there", self.field, self.ours, self.theirs)
    }
}

#[derive(PartialEq)]
enum Token<'a> {
    Enter(Option<usize>),
    Leave,
    Number(u64),
    Float(u32),
    Word(&'a str),
    Text(String),
    Bytes(Vec<u8>),
    Entity(Entity),
    Name(Name<'a>),
}

struct Name<'a> {
    key: u64,
    /// The name, and whether it is that of a retired version.
    found: Option<(&'a str, bool)>,
}

impl PartialEq for Name<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Enter(_) | Self::Leave => Ok(()),
            Self::Number(number) => number.fmt(formatter),
            Self::Float(bits) => write!(formatter, "{:?}", f32::from_bits(*bits)),
            Self::Word(word) => word.fmt(formatter),
            Self::Text(text) => text.fmt(formatter),
            Self::Bytes(bytes) => write!(formatter, "{bytes:02x?}"),
            Self::Entity(entity) => entity.fmt(formatter),
            Self::Name(Name { found: None, .. }) => formatter.write_str("an unknown id"),
            Self::Name(Name { found: Some((name, false)), .. }) => name.fmt(formatter),
            Self::Name(Name { found: Some((name, true)), key }) => {
                write!(formatter, "{name} (retired version {:04x})", key & 0xffff)
            }
        }
    }
}

struct Tokens<'a> {
    keys: &'a Keys<'a>,
    list: Vec<(Label, Token<'a>)>,
}

impl Sink for Tokens<'_> {
    fn number(&mut self, label: Label, value: u64) {
        self.list.push((label, Token::Number(value)));
    }

    fn float(&mut self, label: Label, bits: u32) {
        self.list.push((label, Token::Float(bits)));
    }

    fn bytes(&mut self, label: Label, value: &[u8]) {
        self.list.push((label, Token::Bytes(value.to_vec())));
    }

    fn name(&mut self, label: Label, space: Space, number: u32) {
        let found = name_in(self.keys.state, space, number)
            .map(|(name, retired)| (name, retired && matches!(space, Space::Version(_))));
        self.list.push((label, Token::Name(Name { key: self.keys.of(space, number), found })));
    }

    fn choice(&mut self, label: Label, _: u8, word: &'static str) {
        self.list.push((label, Token::Word(word)));
    }

    fn text(&mut self, label: Label, value: &str) {
        self.list.push((label, Token::Text(value.to_owned())));
    }

    fn entity(&mut self, label: Label, entity: Entity) {
        self.list.push((label, Token::Entity(entity)));
    }

    fn enter(&mut self, label: Label, item: Option<usize>) {
        self.list.push((label, Token::Enter(item)));
    }

    fn leave(&mut self) {
        self.list.push(("", Token::Leave));
    }
}

impl Tokens<'_> {
    /// Finds the first token that differs, and empties both lists if none does.
    fn compare(&mut self, other: &mut Self, entity: Option<Entity>) -> Option<Difference> {
        let pairs = self.list.iter().zip(&other.list);
        let Some((place, (ours, theirs))) = pairs.enumerate().find(|(_, (a, b))| a != b) else {
            self.list.clear();
            other.list.clear();
            return None;
        };
        let (ours, theirs) = (ours.1.to_string(), theirs.1.to_string());
        Some(Difference { entity, field: self.path(place), ours, theirs })
    }

    /// The field of the token at `end`. An item that begins with a name goes by it.
    fn path(&self, end: usize) -> String {
        let mut open = Vec::new();
        for (place, (_, token)) in self.list[..end].iter().enumerate() {
            match token {
                Token::Enter(_) => open.push(place),
                Token::Leave => _ = open.pop(),
                _ => {}
            }
        }
        let mut path = String::new();
        for place in open.into_iter().chain([end]) {
            let (label, token) = &self.list[place];
            path.extend([if path.is_empty() || label.is_empty() { "" } else { "." }, label]);
            if let Token::Enter(Some(item)) = token {
                let mut inside = self.list[place..end].iter().map(|(_, token)| token);
                _ = match inside.find(|token| !matches!(token, Token::Enter(_))) {
                    Some(name @ (Token::Name(_) | Token::Text(_))) => write!(path, "[{name}]"),
                    _ => write!(path, "[{item}]"),
                };
            }
        }
        path
    }
}

/// Walks both states in step, a slot at a time, up to their first difference.
pub(crate) fn diff(state: &View, other: &View) -> Option<Difference> {
    let keys = [state, other].map(Keys::new);
    let [mut ours, mut theirs] = keys.each_ref().map(|keys| Tokens { keys, list: Vec::new() });
    let [mut our_slots, mut their_slots] = keys.each_ref().map(Slots::new);
    for index in 0..state.storage.slot_count().min(other.storage.slot_count()) {
        our_slots.write(index, &mut ours);
        their_slots.write(index, &mut theirs);
        let entity = Entity::from_parts(index, state.storage.last_serial(index));
        if let found @ Some(_) = ours.compare(&mut theirs, entity) {
            return found;
        }
    }
    for (state, tokens) in [(state, &mut ours), (other, &mut theirs)] {
        write_shared(state, tokens);
        write_departed(state, tokens);
    }
    ours.compare(&mut theirs, None)
}
