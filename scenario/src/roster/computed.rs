//! Columns that are worked out from others, with the engine's formulas.

use std::collections::BTreeMap;

use maniple_core::formula::odds::Odds;
use maniple_core::{Definitions, LinkedMagnitude};

use super::sheet::key;

/// One entry of a roster's `computed`.
pub(super) struct Computed<'a> {
    pub heading: &'a str,
    /// The formula, cut where it names a column.
    pieces: Vec<Piece<'a>>,
}

#[derive(Clone, Copy)]
enum Piece<'a> {
    Text(&'a str),
    Column(&'a str),
}

/// A column's heading, and what is wrong with its formula.
pub(crate) type Refusal<'a> = (&'a str, String);

impl<'a> Computed<'a> {
    /// Checks the formulas, and puts each after those that it reads.
    pub(super) fn in_order(
        formulas: &'a BTreeMap<String, String>,
        definitions: &Definitions,
    ) -> Result<Vec<Self>, Refusal<'a>> {
        let mut waiting = Vec::new();
        for (heading, formula) in formulas {
            let column = Self { heading, pieces: pieces(formula) };
            column.link(|_| 1.0, definitions).map_err(|problem| (&**heading, problem))?;
            waiting.push(column);
        }
        let mut ordered = Vec::new();
        while let Some(first) = waiting.first() {
            let keys: Vec<_> = waiting.iter().map(|column| key(column.heading)).collect();
            let is_ready = |column: &Self| !column.reads().any(|read| keys.contains(&key(read)));
            let problem = "the formula depends on itself; give the column a heading of its own";
            let ready = waiting.iter().position(is_ready).ok_or((first.heading, problem.into()))?;
            ordered.push(waiting.remove(ready));
        }
        Ok(ordered)
    }

    /// The headings that its formula names.
    pub(super) fn reads(&self) -> impl Iterator<Item = &'a str> {
        self.pieces.iter().filter_map(|piece| match *piece {
            Piece::Column(heading) => Some(heading),
            Piece::Text(_) => None,
        })
    }

    pub(super) fn value(
        &self,
        cell: impl Fn(&str) -> f32,
        definitions: &Definitions,
    ) -> Result<f32, String> {
        let LinkedMagnitude(rule) = self.link(cell, definitions)?;
        let Some(formula) = rule.formula else { return Ok(rule.constant) };
        let odds = Odds::of(&formula, |_| unreachable!("`link` refuses what reads a unit"));
        odds.map(|odds| odds.estimate().mean)
            .map_err(|_| "its formula divides by 0, or has no finite result".to_owned())
    }

    fn link(
        &self,
        cell: impl Fn(&str) -> f32,
        definitions: &Definitions,
    ) -> Result<LinkedMagnitude, String> {
        let spelt = self.pieces.iter().map(|piece| match *piece {
            Piece::Text(text) => text.to_owned(),
            Piece::Column(heading) => format!(" {:?} ", cell(heading)),
        });
        let text: String = spelt.collect();
        let linked = definitions.link(&*text).map_err(|error| error.problem().to_string())?;
        if linked.0.reads().rolls() || linked.0.readings().next().is_some() {
            return Err("a column's formula can neither roll nor read a unit".to_owned());
        }
        Ok(linked)
    }
}

/// A heading is in single quotes, or is words that are not the name of a function.
fn pieces(mut rest: &str) -> Vec<Piece<'_>> {
    let is_in_word = |sign: char| sign.is_alphanumeric() || matches!(sign, '_' | '.');
    let mut pieces = Vec::new();
    while let Some(first) = rest.chars().next() {
        let until =
            |is_in: &dyn Fn(char) -> bool| rest.find(|sign| !is_in(sign)).unwrap_or(rest.len());
        let quoted = rest.strip_prefix('\'').and_then(|rest| rest.split_once('\''));
        let (piece, length) = if let Some((heading, _)) = quoted {
            (Some(heading), heading.len() + 2)
        } else if first.is_alphabetic() || first == '_' {
            let (words, after) = rest.split_at(until(&|sign| is_in_word(sign) || sign == ' '));
            ((!after.starts_with('(')).then_some(words.trim_end()), words.len())
        } else {
            (None, until(&is_in_word).max(first.len_utf8()))
        };
        pieces.push(piece.map_or(Piece::Text(&rest[..length]), Piece::Column));
        rest = &rest[length..];
    }
    pieces
}
