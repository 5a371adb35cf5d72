use std::sync::Arc;

use super::Rules;
use super::check::{list, not_negative, number};
use super::expression::Expression;
use super::parser::{is_table_name, parse};
use super::scope::Scope;
use crate::authored::unlike_a_duration;
use crate::definition_error::{At, Checked, require};
use crate::formula::code::{Formula, Reading};
use crate::tags::Reader;
use crate::{
    Around, DefinitionProblem, Magnitude, Operand, ReadSet, Span, TableDefinition, TagId, time,
};

#[derive(Clone, Debug)]
pub struct MagnitudeRule {
    /// `None` for a constant.
    pub formula: Option<Arc<Formula>>,
    pub constant: f32,
    /// Where an application keeps the sampled value. A constant is not kept.
    pub captured_at: u16,
}

impl MagnitudeRule {
    /// Compiles a magnitude of a damage stage, which may read the hit.
    pub(super) fn in_stage(authored: &Magnitude, rules: &mut Rules) -> Checked<Self> {
        Self::in_scope(authored, &mut Scope::Defining(rules))
    }

    fn in_scope(authored: &Magnitude, rules: &mut Scope) -> Checked<Self> {
        let Some(operand) = &authored.of else {
            return Ok(Self { formula: None, constant: number(authored.base)?, captured_at: 0 });
        };
        let attribute = |party, name| {
            rules.attribute(name).map(|id| Expression::read(Reading::Attribute(party, id)))
        };
        let mut formula = match operand {
            Operand::Source(name) => attribute(Around::Source, name).at("of")?,
            Operand::Target(name) => attribute(Around::Target, name).at("of")?,
            Operand::Param(name) => Expression::read(Reading::Param(rules.param(name).at("of")?)),
            Operand::Formula(text) => parse(text, rules)?,
        };
        let (base, scale) =
            (number(authored.base).at("base")?, number(authored.scale).at("scale")?);
        if !authored.is_bare() {
            // A save holds it as one formula, which must also be within the limits.
            if let Operand::Formula(text) = operand {
                parse(&authored.around(text), rules)?;
            }
            let scaled = Expression::apply("*", vec![Expression::constant(scale), formula]);
            formula = Expression::apply("+", vec![Expression::constant(base), scaled]);
        }
        Ok(Self { formula: Some(Arc::new(formula.link())), constant: 0.0, captured_at: 0 })
    }

    pub(super) fn compile(authored: &Magnitude, rules: &mut Rules) -> Checked<Self> {
        Self::in_stage(authored, rules)?.outside_stage()
    }

    fn outside_stage(self) -> Checked<Self> {
        let reads_hit = self
            .readings()
            .any(|reading| matches!(reading, Reading::Damage | Reading::Penetration));
        require(!reads_hit, "only a damage stage can read `hit.`").and(Ok(self))
    }

    /// Compiles a magnitude and, unless it is a constant, gives it the next place among `captured`.
    pub(super) fn captured(
        authored: &Magnitude,
        rules: &mut Rules,
        captured: &mut u16,
    ) -> Checked<Self> {
        Ok(Self::compile(authored, rules)?.kept_at(captured))
    }

    /// Refuses a constant that fails `check`.
    pub(super) fn checked(self, check: impl Fn(f32) -> Checked<f32>) -> Checked<Self> {
        if self.formula.is_none() {
            check(self.constant)?;
        }
        Ok(self)
    }

    /// The place of the first of `tags` that the source matches, or else their number.
    pub(super) fn first_match(tags: &[TagId], rules: &mut Rules) -> Self {
        let (count, mut best) = (tags.len() as f32, Expression::constant(0.0));
        for (place, &tag) in tags.iter().enumerate() {
            let held = Expression::read(Reading::Tag(
                Around::Source,
                tag,
                rules.watch(tag, Reader::Formula),
            ));
            best = Expression::apply(
                "max",
                vec![
                    best,
                    Expression::apply("*", vec![held, Expression::constant(count - place as f32)]),
                ],
            );
        }
        let formula = Expression::apply("-", vec![Expression::constant(count), best]).link();
        Self { formula: Some(Arc::new(formula)), constant: 0.0, captured_at: 0 }
    }

    /// Gives it a place even if it is a constant, so that an instance can change its value.
    pub(super) fn variable_at(self, captured: &mut u16) -> Self {
        let formula =
            self.formula.or_else(|| Some(Arc::new(Expression::constant(self.constant).link())));
        Self { formula, ..self }.kept_at(captured)
    }

    /// Compiles a magnitude that is read without changing anything.
    pub(super) fn condition(authored: &Magnitude, rules: &mut Rules) -> Checked<Self> {
        let rule = Self::compile(authored, rules)?;
        require(!rule.reads().rolls(), "this cannot roll").and(Ok(rule))
    }

    pub(super) fn kept_at(self, captured: &mut u16) -> Self {
        let captured_at = *captured;
        *captured = captured.saturating_add(self.formula.is_some().into());
        Self { captured_at, ..self }
    }

    /// Compiles a magnitude that is read without changing anything, and whose constant is at least 0.
    pub(super) fn requirement(authored: &Magnitude, rules: &mut Rules) -> Checked<Self> {
        let rule = Self::compile(authored, rules)?.checked(not_negative)?;
        require(!rule.reads().rolls(), "a range or a cost cannot roll").and(Ok(rule))
    }

    #[inline]
    pub fn reads(&self) -> ReadSet {
        self.formula.as_ref().map_or(ReadSet::NONE, |formula| formula.reads)
    }

    pub fn readings(&self) -> impl Iterator<Item = Reading> {
        self.formula.iter().flat_map(|formula| formula.readings())
    }

    /// The value for an application that captured these values.
    #[inline]
    pub fn value(&self, captured: &[f32]) -> f32 {
        if self.formula.is_some() { captured[usize::from(self.captured_at)] } else { self.constant }
    }
}

/// A magnitude whose names have been looked up, for `View::estimate`.
#[derive(Clone, Debug)]
pub struct LinkedMagnitude(#[doc(hidden)] pub MagnitudeRule);

impl LinkedMagnitude {
    pub(crate) fn new(authored: &Magnitude, rules: &Rules) -> Checked<Self> {
        MagnitudeRule::in_scope(authored, &mut Scope::Asking(rules))?.outside_stage().map(Self)
    }

    pub(crate) fn for_sampling(authored: &Magnitude, rules: &mut Rules) -> Checked<Self> {
        MagnitudeRule::compile(authored, rules).map(Self)
    }
}

/// A time that is constant, or sampled in seconds.
#[derive(Clone, Debug, Default)]
pub struct TimeRule {
    /// The constant, or the least that a sample can come to.
    pub least: u64,
    pub sampled: Option<MagnitudeRule>,
}

impl TimeRule {
    /// `least` is 0 or 1.
    pub(super) fn compile(authored: &Span, least: u64, rules: &mut Rules) -> Checked<Self> {
        Ok(match authored {
            Span::Sampled(seconds) if seconds.of.is_some() => {
                let sampled = Some(MagnitudeRule::compile(seconds, rules)?);
                // A save may add brackets, which count toward the limits.
                if let Some(Operand::Formula(text)) = &seconds.of {
                    parse(&unlike_a_duration(seconds.around(text)), &mut Scope::Defining(rules))?;
                }
                Self { least, sampled }
            }
            Span::Sampled(seconds) => {
                Self { least: time::from_sample(not_negative(seconds.base)?, least), sampled: None }
            }
            Span::Fixed(duration) => {
                let count = time::nanoseconds(*duration)
                    .ok_or_else(|| DefinitionProblem::invalid("must be under 292 years"))?;
                require(count >= least, "must be above 0")?;
                Self { least: count, sampled: None }
            }
            Span::Infinite => {
                let problem = "only the duration of an effect can be infinite";
                return Err(DefinitionProblem::invalid(problem).into());
            }
        })
    }

    pub(super) fn kept_at(self, captured: &mut u16) -> Self {
        Self { sampled: self.sampled.map(|seconds| seconds.kept_at(captured)), ..self }
    }

    /// The time, where `sample` is what the magnitude came to, if there is one.
    #[inline(always)]
    pub fn nanoseconds(&self, sample: f32) -> u64 {
        if self.sampled.is_some() { time::from_sample(sample, self.least) } else { self.least }
    }

    /// The time for an application that captured these values.
    #[inline(always)]
    pub fn value(&self, captured: &[f32]) -> u64 {
        self.sampled
            .as_ref()
            .map_or(self.least, |seconds| time::from_sample(seconds.value(captured), self.least))
    }
}

impl Rules {
    pub(crate) fn add_table(&mut self, name: &str, table: TableDefinition) -> Checked<()> {
        self.table_names
            .get(name)
            .map_or(Ok(()), |place| Err(self.table_names.duplicate(place)))?;
        require(
            is_table_name(name),
            "a table's name is letters, digits and `_`, and no number, dice or function",
        )?;
        let TableDefinition { values, rows, points } = &table;
        let given = [values.is_empty(), rows.is_empty(), points.is_empty()]
            .into_iter()
            .filter(|empty| !empty);
        require(given.count() == 1, "a table needs exactly one of `values`, `rows` and `points`")?;
        let numbers = |numbers: &[f32]| list(numbers, |&value| number(value));
        numbers(values).at("values")?;
        let is_full = |row: &Vec<f32>| !row.is_empty() && row.len() == rows[0].len();
        list(rows, |row| {
            require(is_full(row), "all rows must be equally long, and not empty").and(numbers(row))
        })
        .at("rows")?;
        let mut last = None;
        list(points, |point @ &[x, y]| {
            numbers(point)?;
            let Some([run, rise]) = last.replace([x, y]).map(|last| [x - last[0], y - last[1]])
            else {
                return Ok(());
            };
            require(run > 0.0, "each point's x must be above the one before")?;
            require(run.is_finite() && rise.is_finite(), "it is too far from the point before")
        })
        .at("points")?;
        self.table_names.intern(name)?;
        self.tables.push(Arc::new(table));
        Ok(())
    }
}
