//! The results of a round robin among the kinds of unit of a battle.

use serde::Serialize;

use super::statistics::{Mean, Rate};
use crate::Measure;

/// The results of a round robin among the kinds of unit of a battle.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Matrix {
    /// Who ranks first, in a sentence.
    pub headline: String,
    /// What margins are shares of.
    pub measure: Measure,
    /// The fights of each pair.
    pub runs: u64,
    /// The seed that theirs follow from.
    pub seed: u64,
    /// The units on each side, or 0 if a budget sized them.
    pub count: u32,
    /// What each side could spend.
    pub budget: Option<f64>,
    /// The kinds, from the best score to the worst, and in the file's order among equals.
    pub ranking: Vec<Standing>,
    /// Each pair once, in the file's order.
    pub matchups: Vec<Matchup>,
    /// The kinds that another can replace, from the worst up.
    pub dominated: Vec<Dominated>,
    /// For each kind that is in a cycle of counters, a shortest one. None is listed twice.
    pub cycles: Vec<Cycle>,
    /// How the ranking follows the battle's `cost`, or what [`Matrix::rated_by`] was given.
    pub rating: Option<Rating>,
}

/// How one kind fared against all the others.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// The template's name.
    pub name: String,
    /// The units on its side of a duel.
    pub count: usize,
    /// What one of them costs, if the battle has costs.
    pub cost: Option<f64>,
    /// Its share of the points. A fight with no winner is half a point for each.
    pub score: f64,
    /// The fights that it won.
    pub wins: Rate,
    /// Its margin over all its fights.
    pub margin: Mean,
    /// Its fights that reached the time limit.
    pub time_outs: u64,
}

/// The fights of two kinds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Matchup {
    /// The first kind's place in [`Matrix::ranking`].
    pub first: usize,
    /// The second kind's.
    pub second: usize,
    /// The fights that the first won.
    pub wins: Rate,
    /// The fights that the second won.
    pub losses: Rate,
    /// The fights in which both were beaten.
    pub draws: u64,
    /// The fights that reached the time limit.
    pub time_outs: u64,
    /// The first kind's margin. The second's has the other sign.
    pub margin: Mean,
    /// Whether time ran out in half the fights or more.
    pub is_stalemate: bool,
    /// The place of the kind that won more often than luck explains, unless it is a stalemate.
    pub winner: Option<usize>,
}

/// A kind that another beats, while that one does no worse against any third. The other also costs no
/// more, unless a budget has allowed for their costs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Dominated {
    /// Its place in [`Matrix::ranking`].
    pub kind: usize,
    /// The place of the kind that dominates it and ranks nearest to it.
    pub by: usize,
    /// The same in words.
    pub sentence: String,
}

/// Kinds of which each beats the next, and the last the first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Cycle {
    /// Their places in [`Matrix::ranking`], from the best.
    pub kinds: Vec<usize>,
    /// The same in words.
    pub sentence: String,
}

/// How a matrix's ranking follows an attribute, such as a cost or a level.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rating {
    /// The attribute's name.
    pub attribute: String,
    /// Its start value for each kind of the ranking that has it.
    pub values: Vec<Option<f64>>,
    /// Spearman's correlation between the scores and those values, with ties at their mean rank. It is
    /// `None` if a kind lacks the attribute, or if either is the same for all.
    pub spearman: Option<f64>,
    /// Up to five kinds that do clearly better than their value suggests, from the furthest.
    pub above: Vec<Misfit>,
    /// Up to five that do clearly worse.
    pub below: Vec<Misfit>,
}

/// A kind that is stronger or weaker than its rating.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Misfit {
    /// Its place in [`Matrix::ranking`].
    pub kind: usize,
    /// The value that a kind in its place would have, if values and ranks agreed. `None` for a cost
    /// under a budget, where every kind should come out even.
    pub fights_like: Option<f64>,
    /// The same in words.
    pub sentence: String,
}
