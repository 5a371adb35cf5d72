//! Rosters: spreadsheets with one kind of unit in each row, as people save them.
//!
//! A text file or a workbook gives rows of cells. `sheet` finds the table among them, and `layout`
//! reads each of its rows as an entry.

mod armies;
mod cell;
mod computed;
mod content;
mod delimited;
mod dice;
mod error;
mod file;
mod findings;
mod grid;
mod layout;
mod number;
mod sheet;
mod table;
#[cfg(feature = "workbooks")]
mod workbook;

pub(crate) use content::{Content, Purpose};
pub(crate) use dice::{PARTS as DICE_PARTS, read as read_dice};
pub(crate) use error::{Place, RosterError, RowOrigin, Source};
pub(crate) use file::RosterFile;
pub(crate) use findings::{Findings, Omission};
pub(crate) use layout::{Entry, Layout};
pub(crate) use sheet::key as heading_key;
pub(crate) use table::RosterTable;
