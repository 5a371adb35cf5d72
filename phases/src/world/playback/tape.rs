//! The entries of a replay, as the player and its stand-ins take them in turn.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::codec::entry::Entry;
use crate::codec::envelope::FORMAT;
use crate::codec::error::SaveError;
use crate::codec::field::Field;
use crate::codec::reader::Reader;

pub(super) struct Cursor {
    bytes: Vec<u8>,
    /// Where the entry after `upcoming` begins.
    position: usize,
    /// `None` at the end, or at what cannot be read.
    upcoming: Option<(u64, Entry)>,
    /// How many observers have been called since an entry was taken.
    observations: u64,
    /// Whether the engine has called other host code than it did in the recording.
    pub strayed: bool,
    pub problem: Option<SaveError>,
}

#[derive(Clone)]
pub(super) struct Tape {
    cursor: Arc<Mutex<Cursor>>,
    pub format: u32,
}

impl Tape {
    /// The entries of `file` that `reader` has left.
    pub fn new(file: &[u8], reader: &Reader) -> Self {
        let mut cursor = Cursor {
            bytes: file.to_vec(),
            position: file.len() - reader.rest.len(),
            upcoming: None,
            observations: 0,
            strayed: false,
            problem: None,
        };
        cursor.advance(reader.format);
        Self { cursor: Arc::new(Mutex::new(cursor)), format: reader.format }
    }

    pub fn cursor(&self) -> MutexGuard<'_, Cursor> {
        self.cursor.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Such a tape may meet a rule that has been corrected, so it plays on when it diverges.
    pub fn is_from_earlier_release(&self) -> bool {
        self.format < FORMAT
    }

    /// The next entry, and its place in the file.
    pub fn next(&self) -> Option<(u64, Entry)> {
        self.cursor().advance(self.format)
    }

    /// The next entry, if it is one that a stand-in can use. Any other stays, and the playback has strayed.
    pub fn expect(&self, is_own: impl FnOnce(&Entry) -> bool) -> Option<Entry> {
        let cursor = &mut *self.cursor();
        let plays_on = !cursor.strayed || self.is_from_earlier_release();
        if plays_on && cursor.upcoming.as_ref().is_some_and(|(_, entry)| is_own(entry)) {
            return cursor.advance(self.format).map(|(_, entry)| entry);
        }
        cursor.strayed = true;
        None
    }

    /// Counts a call of an observer. Returns its message if this is the call that failed.
    pub fn observe(&self) -> Option<String> {
        let cursor = &mut *self.cursor();
        cursor.observations += 1;
        let (_, Entry::ObserverFailure((call, message))) = cursor.upcoming.as_ref()? else {
            return None;
        };
        let message = (*call == cursor.observations).then(|| message.clone())?;
        cursor.advance(self.format);
        Some(message)
    }
}

impl Cursor {
    fn advance(&mut self, format: u32) -> Option<(u64, Entry)> {
        let mut reader = Reader { rest: &self.bytes[self.position..], names: None, format };
        let read =
            (!reader.rest.is_empty() && self.problem.is_none()).then(|| Entry::read(&mut reader));
        let entry = read.and_then(|read| read.map_err(|problem| self.problem = Some(problem)).ok());
        let following = entry.map(|entry| (self.position as u64, entry));
        (self.position, self.observations) = (self.bytes.len() - reader.rest.len(), 0);
        std::mem::replace(&mut self.upcoming, following)
    }
}
