//! The dice and the values that went into a hit's formulas.
//!
//! The engine keeps no record of them. But a roll follows from its roller and its number, so a
//! formula can be worked again from the state in which its hit lands.

use maniple_core::formula::expression::{Expression, Operation, Reading, Setting};
use maniple_core::formula::rolls;
use maniple_core::rules::MagnitudeRule;
use maniple_core::{Around, Fault};
use maniple_phases::PolicyQuery;

use super::number::number;

/// The most rolls that are searched back for the first of a hit.
const MOST_ROLLS: u64 = 128;

/// What each formula read and rolled, in words. A list is empty if that is not known.
#[derive(Default)]
pub(super) struct Workings {
    pub when: Vec<String>,
    pub amount: Vec<String>,
    /// For each stage, the tags that its `when` found.
    pub stages: Vec<Vec<String>>,
}

impl Workings {
    pub(super) fn of(query: &PolicyQuery) -> Self {
        let stages = query.view().definitions().rules().of(query.definition()).stages.iter();
        let stages = stages.map(|stage| {
            let mut slate = Slate::new(query, 0);
            let formula = stage.when.as_ref().and_then(|when| when.formula.as_ref());
            let readings = formula.into_iter().flat_map(|formula| formula.readings());
            for tag in readings.filter(|reading| matches!(reading, Reading::Tag(..))) {
                _ = slate.read(tag);
            }
            slate.notes
        });
        let [when, amount] = effect(query).unwrap_or_default();
        Self { when, amount, stages: stages.collect() }
    }
}

/// Only an instant effect works out its hit as it lands. Its rolls end at the attacker's count, and
/// they are known if exactly one start leads there and gives the hit's amount.
fn effect(query: &PolicyQuery) -> Option<[Vec<String>; 2]> {
    let cause = query.cause();
    let rule = query.view().definitions().rules().of(cause.effect?);
    let is_direct = cause.flight.is_none() && !rule.is_persistent() && rule.area.is_none();
    let hit = rule.damage.as_ref().filter(|_| is_direct && rule.changes.is_empty())?;
    let end = query.view().get(query.source()?)?.rolls();
    let from = |start| {
        let mut slate = Slate::new(query, start);
        let holds = rule.when.as_ref().map_or(Some(1.0), |when| slate.sample(when))? > 0.0;
        let when = std::mem::take(&mut slate.notes);
        let fits = holds && slate.sample(&hit.amount)? == query.amount();
        let amount = std::mem::take(&mut slate.notes);
        hit.crit_roll.as_ref().map_or(Some(0.0), |roll| slate.sample(roll))?;
        (fits && slate.count == end).then_some([when, amount])
    };
    let mut found = (end.saturating_sub(MOST_ROLLS)..=end).filter_map(from);
    found.next().filter(|_| found.next().is_none())
}

struct Slate<'a> {
    query: &'a PolicyQuery<'a>,
    /// The attacker's rolls so far.
    count: u64,
    /// The rolls of the operation at hand.
    rolled: Vec<u64>,
    notes: Vec<String>,
}

impl<'a> Slate<'a> {
    fn new(query: &'a PolicyQuery<'a>, count: u64) -> Self {
        Self { query, count, rolled: Vec::new(), notes: Vec::new() }
    }

    fn sample(&mut self, magnitude: &MagnitudeRule) -> Option<f32> {
        magnitude.formula.as_ref().map_or(Some(magnitude.constant), |formula| self.work(formula))
    }

    /// Lets the engine do one operation at a time, to see which rolls each takes.
    fn work(&mut self, formula: &Expression) -> Option<f32> {
        let Expression::Apply(operation, arguments) = formula else {
            return formula.evaluate(self).ok();
        };
        if let Operation::If = operation {
            let branch = if self.work(&arguments[0])? > 0.0 { 1 } else { 2 };
            return self.work(&arguments[branch]);
        }
        let values = arguments.iter().map(|own| self.work(own)).collect::<Option<Vec<_>>>()?;
        let constants = values.iter().copied().map(Expression::Constant).collect();
        let result = Expression::Apply(operation.clone(), constants).evaluate(self).ok()?;
        let rolled = std::mem::take(&mut self.rolled);
        match (&values[..], &rolled[..]) {
            (_, []) => {}
            (&[_, sides], _) => {
                let sides = (sides as u32).max(1);
                let faces: Vec<_> =
                    rolled.iter().map(|&own| rolls::die(own, sides).to_string()).collect();
                self.notes.push(format!("{}d{sides} rolled {}", faces.len(), faces.join(" + ")));
            }
            (&[chance], _) => {
                let verb = if result > 0.0 { "came" } else { "did not come" };
                self.notes.push(format!("a chance of {} {verb} up", number(chance)));
            }
            _ => self.notes.push(format!("random() rolled {}", number(result))),
        }
        Some(result)
    }
}

impl Setting for Slate<'_> {
    fn read(&mut self, reading: Reading) -> Result<f32, Fault> {
        let (query, names) = (self.query, self.query.view().definitions());
        let party = |party| match party {
            Around::Source => Some(("source", query.view().get(query.source()?)?)),
            _ => Some(("target", query.view().get(query.target())?)),
        };
        let valued =
            |name: String, value: f32| (Some(format!("{name} is {}", number(value))), value);
        let found = || match reading {
            Reading::Attribute(around, id) => {
                let (word, body) = party(around)?;
                Some(valued(format!("{word}.{}", names.name(id)), body.attribute(id)?))
            }
            Reading::Param(id) => {
                Some(valued(format!("param.{}", names.name(id)), query.context()?.param(id)?))
            }
            Reading::Tag(around, id) => {
                let (word, body) = party(around)?;
                let has = body.has_tag(id);
                Some((has.then(|| format!("{word} has {}", names.name(id))), has.into()))
            }
            Reading::Damage | Reading::Penetration => None,
        };
        let (note, value) = found().ok_or(Fault::SourceRequired)?;
        let note = note.filter(|note| !self.notes.contains(note));
        self.notes.extend(note);
        Ok(value)
    }

    fn roll(&mut self) -> Result<u64, Fault> {
        let roller = self.query.source().ok_or(Fault::SourceRequired)?;
        let bits = rolls::bits(self.query.view().seed(), roller, self.count);
        self.count += 1;
        self.rolled.push(bits);
        Ok(bits)
    }
}
