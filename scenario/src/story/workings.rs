//! The dice and the values that went into a hit's formulas.
//!
//! The engine keeps no record of them. But a roll follows from its roller and its number, so a
//! formula can be worked again from the state in which its hit lands.

use maniple_core::Around;
use maniple_core::formula::arithmetic::{Arithmetic, look_up, power};
use maniple_core::formula::code::Family;
use maniple_core::formula::code::{Formula, Instruction, Operation, Reading};
use maniple_core::formula::motion::{length, offset};
use maniple_core::formula::rolls::Dice;
use maniple_core::rules::MagnitudeRule;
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
            let mut slate = Slate::new(query, Dice::default());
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
    let roller = query.view().get(query.source()?)?;
    let end = roller.rolls();
    let from = |start| {
        let mut slate = Slate::new(query, Dice::new(query.view().seed(), roller.entity(), start));
        let holds = rule.when.as_ref().map_or(Some(1.0), |when| slate.sample(when))? > 0.0;
        let when = std::mem::take(&mut slate.notes);
        let fits = holds && slate.sample(&hit.amount)? == query.amount();
        let amount = std::mem::take(&mut slate.notes);
        hit.crit_roll.as_ref().map_or(Some(0.0), |roll| slate.sample(roll))?;
        (fits && slate.dice.count == end).then_some([when, amount])
    };
    let mut found = (end.saturating_sub(MOST_ROLLS)..=end).filter_map(from);
    found.next().filter(|_| found.next().is_none())
}

struct Slate<'a> {
    query: &'a PolicyQuery<'a>,
    /// The attacker's.
    dice: Dice,
    notes: Vec<String>,
}

impl<'a> Slate<'a> {
    fn new(query: &'a PolicyQuery<'a>, dice: Dice) -> Self {
        Self { query, dice, notes: Vec::new() }
    }

    fn sample(&mut self, magnitude: &MagnitudeRule) -> Option<f32> {
        magnitude.formula.as_ref().map_or(Some(magnitude.constant), |formula| self.work(formula))
    }

    /// Steps through a formula's code, and notes what each step reads and rolls.
    fn work(&mut self, formula: &Formula) -> Option<f32> {
        let (mut registers, mut code) = (vec![[0.0]; formula.registers], formula.code.iter());
        while let Some(Instruction { operation, register, .. }) = code.next() {
            let operands: &mut [[f32; 1]; 3] =
                registers[usize::from(*register)..].first_chunk_mut()?;
            let [[first], [second], _] = *operands;
            match *operation {
                Operation::Constant(value) => operands[0] = [value],
                Operation::Read(reading) => operands[0] = [self.read(reading)?],
                Operation::Matchup([(ours, our_bit), (theirs, their_bit)]) => {
                    let source = self.read(Reading::Tag(Around::Source, ours, our_bit))?;
                    operands[0] =
                        [source * self.read(Reading::Tag(Around::Target, theirs, their_bit))?];
                }
                Operation::Arithmetic(arithmetic) => arithmetic.apply(operands),
                Operation::Power => operands[0] = [power(first, second)],
                Operation::Table(ref table) => operands[0] = [look_up(table, first, second)],
                Operation::Random => {
                    operands[0] = [self.dice.fraction()];
                    self.notes.push(format!("random() rolled {}", number(operands[0][0])));
                }
                Operation::Chance => operands[0] = [self.chance(first).into()],
                Operation::Dice => operands[0] = [self.roll(first, second) as f32],
                Operation::Then(length) | Operation::Else(length) => {
                    if (first > 0.0) != matches!(operation, Operation::Then(_)) {
                        code.by_ref().take(length.into()).for_each(drop);
                    }
                }
                Operation::EndIf => Arithmetic::Select.apply(operands),
                Operation::Captured(_) => return None,
            }
        }
        Some(registers[0][0])
    }

    fn chance(&mut self, chance: f32) -> bool {
        let came_up = self.dice.fraction() < chance;
        let verb = if came_up { "came" } else { "did not come" };
        self.notes.push(format!("a chance of {} {verb} up", number(chance)));
        came_up
    }

    fn roll(&mut self, dice: f32, sides: f32) -> u64 {
        let faces = Vec::from_iter(self.dice.faces(dice, sides));
        if !faces.is_empty() {
            let (listed, sides) =
                (Vec::from_iter(faces.iter().map(u64::to_string)), (sides as u32).max(1));
            self.notes.push(format!("{}d{sides} rolled {}", faces.len(), listed.join(" + ")));
        }
        faces.iter().sum()
    }

    fn read(&mut self, reading: Reading) -> Option<f32> {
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
            Reading::Area(id) => {
                Some(valued(names.name(id).to_owned(), query.context()?.param(id)?))
            }
            Reading::Instances(around, tally, family) => {
                let ((word, body), rules) = (party(around)?, names.rules());
                let name = match family {
                    Family::Effect(slot) => rules.effects.slot_name(slot)?,
                    Family::Class(tag) => names.name(tag),
                };
                let value = query.view().tally(body.entity(), tally, family, query.source());
                Some(valued(format!("{word}.{}({name})", tally.name()), value))
            }
            Reading::Distance => {
                let [from, to] =
                    [Around::Source, Around::Target].map(|around| party(around)?.1.position());
                Some(valued("distance()".to_owned(), length(offset(from?, to?))))
            }
            Reading::Tag(around, id, _) => {
                let (word, body) = party(around)?;
                let has = body.has_tag(id);
                Some((has.then(|| format!("{word} has {}", names.name(id))), has.into()))
            }
            Reading::Damage | Reading::Penetration => None,
        };
        let (note, value) = found()?;
        let note = note.filter(|note| !self.notes.contains(note));
        self.notes.extend(note);
        Some(value)
    }
}
