//! One packet of an update, read and checked whole before any of it is applied.

use maniple_phases::replication::{ShownFlight, ShownZone};

use super::assemblies::Assemblies;
use super::replica::Replica;
use crate::error::NetError;
use crate::events::ClientEvent;
use crate::wire::book::Book;
use crate::wire::bytes::{Read, Reader, ensure};
use crate::wire::events::read_batch;
use crate::wire::record::{Known, read_record};
use crate::wire::scenery::Stretch;
use crate::wire::update::{Answers, Fragment, Head};

#[derive(Default)]
pub(super) struct Staged<'a> {
    /// Each slot, and what it is to hold.
    pub records: Vec<(u32, Option<Known>)>,
    pub fragments: Vec<Fragment<'a>>,
    pub flights: Vec<Stretch<ShownFlight>>,
    pub zones: Vec<Stretch<ShownZone>>,
    pub answers: Option<Answers>,
    pub batches: Vec<(u64, Vec<ClientEvent>)>,
}

impl<'a> Staged<'a> {
    pub fn read(
        mut body: Reader<'a>,
        book: &Book,
        replica: &Replica,
        assemblies: &Assemblies,
    ) -> Read<Self> {
        let (mut staged, mut last_slot) = (Self::default(), 0);
        while !body.is_done() {
            match Head::read(&mut body, &mut last_slot)? {
                Head::Record { slot } => staged.add_record(&mut body, slot, book, replica)?,
                Head::Flights => staged.flights.push(Stretch::read(&mut body, book)?),
                Head::Zones => staged.zones.push(Stretch::read(&mut body, book)?),
                Head::Events => staged.batches.push(read_batch(&mut body, book)?),
                Head::Answers => {
                    let earlier = staged.answers.replace(Answers::read(&mut body, book)?);
                    ensure(earlier.is_none(), "it has two lists of answers")?;
                }
                Head::Fragment => {
                    let fragment = Fragment::read(&mut body)?;
                    let is_alone = staged.fragments.iter().all(|other| other.lane != fragment.lane);
                    ensure(is_alone, "it has two fragments of one record")?;
                    if let Some(whole) = assemblies.completed_by(fragment)? {
                        let mut record = Reader(&whole);
                        let slot = record.number()?;
                        staged.add_record(&mut record, slot, book, replica)?;
                        record.finish()?;
                    }
                    staged.fragments.push(fragment);
                }
            }
        }
        Ok(staged)
    }

    fn add_record(
        &mut self,
        body: &mut Reader,
        slot: u32,
        book: &Book,
        replica: &Replica,
    ) -> Read<()> {
        ensure(self.records.iter().all(|other| other.0 != slot), "it has two records of one slot")?;
        let known = read_record(body, book, slot, replica.known(slot))?;
        if known.is_some() {
            replica.check_room(slot)?;
        }
        self.records.push((slot, known));
        Ok(())
    }

    /// Refuses what skips an answer, or speaks of a request after `last_key`.
    pub fn check_keys(&self, answered: u64, last_key: u64) -> Read<()> {
        let fits = |Answers { first_key, results }: &Answers| {
            *first_key <= answered + 1 && first_key + results.len() as u64 <= last_key + 1
        };
        let mut handled = self.records.iter().filter_map(|(_, known)| known.as_ref()?.handled);
        match self.answers.iter().all(fits) && handled.all(|key| key <= last_key) {
            true => Ok(()),
            false => Err(NetError::OutOfTurn("it skips an answer, or answers what was not asked")),
        }
    }
}
