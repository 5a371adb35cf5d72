//! Formulas from text to trees. The text must be valid.

use crate::scenario::{Magnitude, Name, Party};

/// What a formula reads of the instances of an effect or a class.
#[derive(Clone, Copy, PartialEq)]
pub enum Tally {
    Stacks,
    OwnStacks,
    Count,
    Shield,
    TimeLeft,
}

#[derive(Clone, PartialEq)]
pub enum Formula {
    Number(f32),
    Attribute(Party, Name),
    Has(Party, Name),
    Param(Name),
    Instances(Party, Tally, Name),
    Distance,
    HitDamage,
    HitPenetration,
    /// An operator, a function or a table, in lower case, with its arguments.
    Call(String, Vec<Formula>),
}

/// From the loosest to the tightest. An operator comes before any that it begins with.
const OPERATORS: [&[&str]; 3] = [&["<=", ">=", "==", "!=", "<", ">"], &["+", "-"], &["*", "/"]];

impl Formula {
    pub fn of(magnitude: &Magnitude) -> Self {
        let number = |number: f64| Self::Number(number as f32);
        match magnitude {
            Magnitude::Constant(value) => number(*value),
            Magnitude::Formula(text) => {
                let mut parser = Parser { rest: text };
                let formula = parser.operation(0);
                assert!(parser.rest.trim().is_empty(), "`{text}` is not a formula");
                formula
            }
            Magnitude::Scaled { of, base, scale } => {
                let (owner, name) = of.split_once('.').expect("`of` has a dot");
                let scaled = call("*", [number(scale.unwrap_or(1.0)), Self::value(owner, name)]);
                call("+", [number(base.unwrap_or(0.0)), scaled])
            }
        }
    }

    fn value(owner: &str, name: &str) -> Self {
        match &*owner.to_ascii_lowercase() {
            "param" => Self::Param(name.into()),
            "event" | "area" => Self::Param(format!("{owner}.{name}").into()),
            "hit" if name.eq_ignore_ascii_case("damage") => Self::HitDamage,
            "hit" => Self::HitPenetration,
            _ => Self::Attribute(party(owner), name.into()),
        }
    }

    /// Whether it mentions dice.
    pub fn rolls(&self) -> bool {
        let Self::Call(name, arguments) = self else { return false };
        ["random", "chance", "roll"].contains(&name.as_str()) || arguments.iter().any(Self::rolls)
    }

    /// All that it reads, from left to right.
    pub fn readings(&self) -> Vec<Self> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Call(_, arguments) => arguments.iter().flat_map(Self::readings).collect(),
            reading => vec![reading.clone()],
        }
    }

    /// The attributes of `party` among those.
    pub fn attributes(&self, party: Party) -> Vec<Name> {
        let own = |reading| match reading {
            Self::Attribute(owner, name) if owner == party => Some(name),
            _ => None,
        };
        self.readings().into_iter().filter_map(own).collect()
    }

    /// The place of the first of `types` that the source matches under `parent`, or else -1.
    pub fn first_match(parent: &Name, types: &[Name]) -> Self {
        types.iter().enumerate().rfold(Self::Number(-1.0), |otherwise, (place, name)| {
            let held = Self::Has(Party::Source, format!("{parent}.{name}").into());
            call("if", [held, Self::Number(place as f32), otherwise])
        })
    }
}

fn party(owner: &str) -> Party {
    if owner.eq_ignore_ascii_case("source") { Party::Source } else { Party::Target }
}

fn call(name: &str, arguments: impl Into<Vec<Formula>>) -> Formula {
    Formula::Call(name.to_ascii_lowercase(), arguments.into())
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, sign: &str) -> bool {
        self.rest.trim_start().strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, sign: &str) {
        assert!(self.eat(sign), "`{sign}` is missing before `{}`", self.rest);
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|sign| !wanted(sign)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }

    /// Letters, digits, `_` and `.`, and then perhaps a part in quotes.
    fn word(&mut self) -> String {
        self.rest = self.rest.trim_start();
        let mut word =
            self.take_while(|sign| sign.is_alphanumeric() || "_.".contains(sign)).to_owned();
        if self.eat("'") {
            word += self.take_while(|sign| sign != '\'');
            self.expect("'");
        }
        word
    }

    fn operation(&mut self, level: usize) -> Formula {
        let Some(operators) = OPERATORS.get(level) else { return self.operand() };
        let mut left = self.operation(level + 1);
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator)) {
            left = call(operator, [left, self.operation(level + 1)]);
        }
        left
    }

    fn operand(&mut self) -> Formula {
        if self.eat("-") {
            return call("-", [self.operand()]);
        }
        if self.eat("(") {
            let inner = self.operation(0);
            self.expect(")");
            return inner;
        }
        let word = self.word();
        if !self.eat("(") {
            return self.literal(word);
        }
        if let Some((owner, function)) = word.split_once('.') {
            let name = self.word().into();
            self.expect(")");
            let tally = match &*function.to_ascii_lowercase() {
                "has" => return Formula::Has(party(owner), name),
                "stacks" => Tally::Stacks,
                "own_stacks" => Tally::OwnStacks,
                "count" => Tally::Count,
                "shield" => Tally::Shield,
                _ => Tally::TimeLeft,
            };
            return Formula::Instances(party(owner), tally, name);
        }
        if word.eq_ignore_ascii_case("distance") {
            self.expect(")");
            return Formula::Distance;
        }
        let mut arguments = Vec::new();
        while !self.eat(")") {
            arguments.push(self.operation(0));
            self.eat(",");
        }
        call(&word, arguments)
    }

    /// A named value, dice or a number.
    fn literal(&mut self, mut word: String) -> Formula {
        let number = |text: &str| Formula::Number(text.parse::<f64>().expect("a number") as f32);
        if word.starts_with(char::is_alphabetic)
            && let Some((owner, name)) = word.split_once('.')
        {
            return Formula::value(owner, name);
        }
        if let Some((count, sides)) = word.split_once(['d', 'D']) {
            let count = if count.is_empty() { "1" } else { count };
            return call("roll", [number(count), number(sides)]);
        }
        if word.ends_with(['e', 'E']) {
            word += self.take_while(|sign| "+-".contains(sign));
            word += &self.word();
        }
        number(&word)
    }
}
