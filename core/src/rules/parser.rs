//! Reads a formula's text.

use super::area::AREA_VALUES;
use super::expression::{Expression, FUNCTIONS, operation};
use super::scope::Scope;
use super::trigger::{END_VALUES, EVENT_VALUES};
use crate::authored::narrow;
use crate::definition_error::{Checked, require};
use crate::formula::code::{Family, Operation, Reading, Tally};

use super::ward::WARD_VALUES;
use crate::{Around, DefinitionError, DefinitionProblem, likely_spelling};

const LONGEST_FORMULA: usize = 1024;
const DEEPEST_NESTING: usize = 32;

/// What triggers, the ends of instances and their stages hand on.
fn event_values() -> impl Iterator<Item = &'static str> {
    EVENT_VALUES.into_iter().chain(END_VALUES).chain(WARD_VALUES)
}

/// From the loosest to the tightest. A longer sign comes before one that it starts with.
const LEVELS: [&[&str]; 3] = [&["<=", ">=", "==", "!=", "<", ">"], &["+", "-"], &["*", "/"]];

struct Parser<'a> {
    rest: &'a str,
    rules: Scope<'a>,
    depth: usize,
}

pub(super) fn parse(text: &str, rules: &mut Scope) -> Checked<Expression> {
    if text.len() > LONGEST_FORMULA {
        return Err(DefinitionProblem::too_many("bytes in a formula", LONGEST_FORMULA).into());
    }
    let mut parser = Parser { rest: text.trim(), rules: rules.reborrow(), depth: 0 };
    let expression = parser.level(0)?;
    if parser.rest.is_empty() { Ok(expression) } else { Err(parser.expected("an operator")) }
}

pub(crate) fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '.')
}

/// The count and sides in `2d6` or `d20`.
fn dice(word: &str) -> Option<[u32; 2]> {
    let (count, sides) = word.split_once(['d', 'D'])?;
    Some([if count.is_empty() { 1 } else { count.parse().ok()? }, sides.parse().ok()?])
}

/// Whether a formula can call a table of this name.
pub(super) fn is_table_name(name: &str) -> bool {
    let plain = name.chars().all(|character| is_in_word(character) && character != '.');
    let taken = operation(&name.to_ascii_lowercase()).is_some() || dice(name).is_some();
    plain && !taken && !name.starts_with(|first: char| first.is_ascii_digit())
}

fn unknown<'a>(
    kind: &'static str,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> DefinitionError {
    let suggestion = likely_spelling(name, known).map(str::to_owned);
    DefinitionProblem::unknown(kind, name, suggestion).into()
}

impl<'a> Parser<'a> {
    fn expected(&self, what: &str) -> DefinitionError {
        let place =
            if self.rest.is_empty() { "its end".to_owned() } else { format!("`{}`", self.rest) };
        DefinitionProblem::invalid(format!("the formula needs {what} at {place}")).into()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    fn eat(&mut self, sign: &str) -> bool {
        self.rest.starts_with(sign) && !self.take(sign.len()).is_empty()
    }

    fn close(&mut self) -> Checked<()> {
        if self.eat(")") { Ok(()) } else { Err(self.expected("`)`")) }
    }

    fn level(&mut self, level: usize) -> Checked<Expression> {
        let Some(signs) = LEVELS.get(level) else { return self.nested(Self::operand) };
        let mut left = self.level(level + 1)?;
        while let Some(sign) = signs.iter().find(|sign| self.eat(sign)) {
            left = Expression::apply(sign, vec![left, self.level(level + 1)?]);
            if level == 0 {
                break;
            }
        }
        Ok(left)
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Checked<Expression>) -> Checked<Expression> {
        if self.depth > DEEPEST_NESTING {
            return Err(DefinitionProblem::too_many("levels in a formula", DEEPEST_NESTING).into());
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn word(&mut self) -> &'a str {
        let end = |text: &str| text.find(|character| !is_in_word(character)).unwrap_or(text.len());
        let mut length = end(self.rest);
        // The sign of an exponent, as in `1e-3`.
        let (word, after) = self.rest.split_at(length);
        if word.strip_suffix(['e', 'E']).is_some_and(|digits| digits.parse::<f64>().is_ok())
            && after.starts_with(['+', '-'])
        {
            length += 1 + end(&after[1..]);
        }
        self.take(length)
    }

    /// `bare`, or if that is empty, the name in quotes that follows.
    fn name(&mut self, bare: &'a str) -> Checked<&'a str> {
        if !bare.is_empty() {
            return Ok(bare);
        }
        let quoted = self.rest.strip_prefix('\'').and_then(|rest| rest.split_once('\''));
        let (name, _) = quoted.ok_or_else(|| self.expected("a name"))?;
        self.take(name.len() + 2);
        Ok(name)
    }

    fn operand(&mut self) -> Checked<Expression> {
        if self.eat("-") {
            return Ok(Expression::apply(
                "-",
                vec![Expression::constant(0.0), self.nested(Self::operand)?],
            ));
        }
        if self.eat("(") {
            let inner = self.level(0)?;
            return self.close().and(Ok(inner));
        }
        let before = self.rest;
        let word = self.word();
        if let Some(numbers) = dice(word) {
            require(
                numbers[0] <= 1024 && (1..=1 << 24).contains(&numbers[1]),
                "there are up to 1,024 dice, of 1 to 16,777,216 sides",
            )?;
            return Ok(Expression::apply(
                "roll",
                numbers.map(|number| Expression::constant(number as f32)).into(),
            ));
        }
        if word.is_empty() || word.starts_with(|first: char| first.is_ascii_digit() || first == '.')
        {
            let number = word.parse::<f64>().map_err(|_| {
                self.rest = before;
                self.expected("a number, dice or a name")
            })?;
            return super::check::number(narrow(number)).map(Expression::constant);
        }
        match word.split_once('.') {
            Some((owner, name)) => self.reading(owner, name).map(Expression::read),
            // A table of this name takes a value.
            None if word.eq_ignore_ascii_case("distance") && self.eat("()") => Ok(Expression::read(Reading::Distance)),
            None if self.eat("(") => self.call(word),
            None => Err(DefinitionProblem::invalid(format!(
                "`{word}` cannot stand alone in a formula: write `source.{word}`, `target.{word}` or `param.{word}`"
            ))
            .into()),
        }
    }

    fn reading(&mut self, owner: &str, bare: &'a str) -> Checked<Reading> {
        let name = self.name(bare)?;
        let party = match (&*owner.to_ascii_lowercase(), &*name.to_ascii_lowercase()) {
            ("source", _) => Around::Source,
            ("target", _) => Around::Target,
            ("param", _) => {
                return self.rules.param(name).map(Reading::Param);
            }
            ("event", value) if event_values().any(|own| own == value) => {
                return self.rules.param(&format!("event.{value}")).map(Reading::Param);
            }
            ("event", _) => {
                return Err(unknown("value of an event", name, event_values()));
            }
            ("area", value) => {
                let place = AREA_VALUES.iter().position(|known| *known == value);
                let place = place.ok_or_else(|| unknown("value of an area", name, AREA_VALUES))?;
                return self.rules.area_param(place).map(Reading::Area);
            }
            ("hit", "damage") => return Ok(Reading::Damage),
            ("hit", "penetration") => return Ok(Reading::Penetration),
            ("hit", _) => return Err(unknown("value of a hit", name, ["damage", "penetration"])),
            _ => {
                return Err(unknown(
                    "owner of a value",
                    owner,
                    ["source", "target", "param", "event", "hit", "area"],
                ));
            }
        };
        if !self.eat("(") {
            return Ok(Reading::Attribute(party, self.rules.attribute(name)?));
        }
        let tally = Tally::ALL.into_iter().find(|tally| tally.name().eq_ignore_ascii_case(name));
        if tally.is_none() && !name.eq_ignore_ascii_case("has") {
            return Err(unknown(
                "question",
                name,
                Tally::ALL.map(Tally::name).into_iter().chain(["has"]),
            ));
        }
        let bare = self.word();
        let name = self.name(bare)?;
        self.close()?;
        Ok(match tally {
            None => {
                let tag = self.rules.tag(name)?;
                Reading::Tag(party, tag, self.rules.bit(tag))
            }
            Some(Tally::Count) => {
                Reading::Instances(party, Tally::Count, Family::Class(self.rules.tag(name)?))
            }
            Some(tally) => {
                Reading::Instances(party, tally, Family::Effect(self.rules.effect_slot(name)?))
            }
        })
    }

    fn call(&mut self, name: &str) -> Checked<Expression> {
        let names = &self.rules.table_names;
        let table = names.get(name).map(|place| &self.rules.tables[place as usize]);
        let table = table.map(|table| {
            (Operation::Table(table.clone()), 1 + usize::from(!table.rows.is_empty()))
        });
        let (operation, count) =
            operation(&name.to_ascii_lowercase()).or(table).ok_or_else(|| {
                let tables = (0..).map_while(|place| names.name(place)).map(|name| &**name);
                unknown("function or table", name, tables.chain(FUNCTIONS))
            })?;
        let mut arguments = Vec::new();
        while !self.rest.starts_with(')') && (arguments.is_empty() || self.eat(",")) {
            arguments.push(self.level(0)?);
        }
        self.close()?;
        let plural = if count == 1 { "" } else { "s" };
        require(
            arguments.len() == count,
            &format!("`{name}` takes {count} value{plural}, not {}", arguments.len()),
        )?;
        Ok(Expression(operation, arguments))
    }
}
