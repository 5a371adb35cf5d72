//! Working out magnitudes, with their tables and rolls.

use std::collections::BTreeMap;

use super::{
    effects::Context,
    fault::{Fault, Outcome},
    formula::{Formula, Tally},
    numbers::{difference, finite, length, seconds},
    places::Aiming,
    transaction::Transaction,
    world::{GROUND, Handle},
};
use crate::scenario::{Duration, Lookup, Magnitude, Name, Party, Table};

const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// How many rolls each roller has made.
pub type Rolls = BTreeMap<Handle, u64>;

/// What a formula can read.
#[derive(Clone, Copy, Default)]
pub struct Scope<'a> {
    pub source: Option<Handle>,
    pub target: Option<Handle>,
    pub params: Option<&'a Table<f64>>,
    /// For the parameters that those lack.
    pub other_params: Option<&'a Table<f64>>,
    pub aiming: Aiming,
    /// A captured source's values, which come before its live ones.
    pub carried: Option<&'a Table<f32>>,
    /// All that a pulse can read. Any other reading gives `NotFound`.
    pub readings: Option<&'a [(Formula, f32)]>,
    pub hit_damage: f32,
    pub hit_penetration: f32,
}

impl Scope<'_> {
    fn party(&self, party: Party) -> Outcome<Handle> {
        match party {
            Party::Source => self.source.ok_or(Fault::SourceRequired),
            Party::Target => self.target.ok_or(Fault::TargetRequired),
        }
    }
}

impl Context {
    pub fn scope(&self, target: impl Into<Option<Handle>>) -> Scope<'_> {
        Scope {
            source: self.source,
            target: target.into().and_then(Handle::entity),
            aiming: self.aiming,
            params: Some(&self.params),
            ..Scope::default()
        }
    }
}

fn mix(z: u64) -> u64 {
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

fn power(base: f32, exponent: f32) -> Outcome<f32> {
    let exponent = (exponent as i32).clamp(-1024, 1024);
    let product = finite((0..exponent.abs()).fold(1.0, |product, _| product * base))?;
    Ok(if exponent < 0 { 1.0 / product } else { product })
}

/// What a sampled time comes to, which is at least `least`.
pub fn nanoseconds(sample: f32, least: u64) -> u64 {
    decimal_nanoseconds(sample).clamp(least, i64::MAX as u64)
}

/// The nanoseconds of the decimal that a sampled time stands for.
fn decimal_nanoseconds(sample: f32) -> u64 {
    let (seconds, step) = (f64::from(sample), f64::from(sample.next_up() - sample));
    let in_units = |places: u32| seconds * f64::from(10_u32.pow(places));
    let rounded = |places| (in_units(places).round() as u64).saturating_mul(10_u64.pow(9 - places));
    if in_units(3).fract() == 0.0 {
        return rounded(3);
    }
    let is_near = |&decimal: &u64| (decimal as f64 - in_units(9)).abs() <= 2.0 * step * 1e9;
    (0..9).map(rounded).find(is_near).unwrap_or(rounded(9))
}

fn entry<T>(list: &[T], place: f32) -> &T {
    &list[(place.floor().max(0.0) as usize).min(list.len() - 1)]
}

fn look_up(table: &Lookup, arguments: &[f32]) -> f32 {
    let x = arguments[0];
    match table {
        Lookup::Values(values) => *entry(values, x) as f32,
        Lookup::Rows(rows) => *entry(entry(rows, x).as_slice(), arguments[1]) as f32,
        Lookup::Points(points) => {
            let point = |place: usize| points[place].map(|number| number as f32);
            match (0..points.len()).find(|&place| x < point(place)[0]) {
                None => point(points.len() - 1)[1],
                Some(0) => point(0)[1],
                Some(next) => {
                    let ([x0, y0], [x1, y1]) = (point(next - 1), point(next));
                    y0 + (y1 - y0) * ((x - x0) / (x1 - x0))
                }
            }
        }
    }
}

impl Transaction<'_> {
    pub fn sample(&mut self, magnitude: &Magnitude, scope: Scope) -> Outcome<f32> {
        self.evaluate(&Formula::of(magnitude), scope)
    }

    /// Whether a `when` is left out or above 0.
    pub fn holds(&mut self, when: Option<&Magnitude>, scope: Scope) -> Outcome<bool> {
        when.map_or(Ok(true), |when| Ok(self.sample(when, scope)? > 0.0))
    }

    /// Nanoseconds: 0 for a time that is left out, and at least `least` for a magnitude.
    pub fn sample_time(
        &mut self,
        time: Option<&Duration>,
        least: u64,
        scope: Scope,
    ) -> Outcome<u64> {
        time.map_or(Ok(0), Duration::constant)
            .or_else(|magnitude| Ok(nanoseconds(self.sample(&magnitude, scope)?, least)))
    }

    pub fn evaluate(&mut self, formula: &Formula, scope: Scope) -> Outcome<f32> {
        if let Some(readings) = scope.readings
            && !matches!(formula, Formula::Number(_) | Formula::Call(..))
        {
            let kept = readings.iter().find(|(reading, _)| reading == formula);
            return kept.map(|&(_, value)| value).ok_or(Fault::NotFound);
        }
        finite(match formula {
            Formula::Number(number) => *number,
            Formula::Attribute(party, name) => {
                let carried = scope.carried.filter(|_| *party == Party::Source);
                match carried.and_then(|carried| carried.get(name)) {
                    Some(value) => *value,
                    None => self.world.last_seen(scope.party(*party)?).value(name)?,
                }
            }
            Formula::Has(party, tag) => {
                self.world.last_seen(scope.party(*party)?).matches(tag).into()
            }
            Formula::Param(name) => {
                let mut tables = scope.params.into_iter().chain(scope.other_params);
                *tables.find_map(|params| params.get(name)).ok_or(Fault::MissingParam)? as f32
            }
            Formula::Instances(party, tally, name) => {
                self.tally(scope.party(*party)?, *tally, name, scope.source)
            }
            Formula::Distance => self.distance(scope)?,
            Formula::HitDamage => scope.hit_damage,
            Formula::HitPenetration => scope.hit_penetration,
            Formula::Call(name, arguments) if name == "if" => {
                let branch = if self.evaluate(&arguments[0], scope)? > 0.0 { 1 } else { 2 };
                self.evaluate(&arguments[branch], scope)?
            }
            Formula::Call(name, arguments) => {
                let values = arguments.iter().map(|argument| self.evaluate(argument, scope));
                let values: Vec<f32> = values.collect::<Outcome<_>>()?;
                self.call(name, &values, scope)?
            }
        })
    }

    /// An entity that has gone has no instances.
    fn tally(&self, entity: Handle, tally: Tally, name: &Name, source: Option<Handle>) -> f32 {
        let instances = self.world.get(entity).into_iter().flat_map(|entity| &entity.effects);
        instances.filter(|instance| !instance.renewed).fold(0.0, |total: f32, instance| {
            let effect = &self.rules.effects[&instance.effect];
            let left = instance.end.saturating_sub(self.world.effect_clock).min(i64::MAX as u64);
            match tally {
                Tally::Count => {
                    total + f32::from(effect.classes.iter().any(|it| it.is_within(name)))
                }
                _ if instance.effect != *name => total,
                Tally::OwnStacks if instance.captured.context.source != source => total,
                Tally::Stacks | Tally::OwnStacks => total + instance.stacks as f32,
                Tally::Shield => (total + instance.shield(effect)).min(f32::MAX),
                Tally::TimeLeft => total.max(seconds(left)),
            }
        })
    }

    fn distance(&self, scope: Scope) -> Outcome<f32> {
        let source = scope.party(Party::Source)?;
        let goal = match scope.target {
            Some(target) => self.world.position(target)?,
            None => self.world.point(Some(source), scope.aiming).ok_or(Fault::TargetRequired)?,
        };
        Ok(length(difference(goal, self.world.position(source)?)))
    }

    fn call(&mut self, name: &str, arguments: &[f32], scope: Scope) -> Outcome<f32> {
        Ok(match (name, arguments) {
            ("+", &[a, b]) => a + b,
            ("-", &[a, b]) => a - b,
            ("-", &[x]) => -x,
            ("*", &[a, b]) => a * b,
            ("/", &[a, b]) => a / b,
            ("<", &[a, b]) => (a < b).into(),
            ("<=", &[a, b]) => (a <= b).into(),
            (">", &[a, b]) => (a > b).into(),
            (">=", &[a, b]) => (a >= b).into(),
            ("==", &[a, b]) => (a == b).into(),
            ("!=", &[a, b]) => (a != b).into(),
            ("min", &[a, b]) => a.min(b),
            ("max", &[a, b]) => a.max(b),
            ("clamp", &[x, low, high]) => x.min(high).max(low),
            ("abs", &[x]) => x.abs(),
            ("floor", &[x]) => x.floor(),
            ("ceil", &[x]) => x.ceil(),
            ("sqrt", &[x]) => x.sqrt(),
            ("pow", &[x, n]) => power(x, n)?,
            ("random", []) => self.random(scope),
            ("chance", &[p]) => (self.random(scope) < p).into(),
            ("roll", &[count, sides]) => {
                let sides = (sides as u64).clamp(1, 1 << 24);
                let mut sum = 0;
                for _ in 0..(count as u64).min(1024) {
                    sum += 1 + (((self.roll(scope) >> 32) * sides) >> 32);
                }
                sum as f32
            }
            (table, _) => look_up(&self.rules.tables[&table.into()], arguments),
        })
    }

    pub fn random(&mut self, scope: Scope) -> f32 {
        (self.roll(scope) >> 40) as f32 / 16_777_216.0
    }

    fn roll(&mut self, scope: Scope) -> u64 {
        let roller = self.world.living(scope.source).or(self.world.living(scope.target));
        let roller = roller.unwrap_or(GROUND);
        let count = self.rolls.get(&roller).copied().unwrap_or(0);
        self.rolls.insert(roller, count + 1);
        let key = (roller.index as u64) << 32 | roller.serial;
        let stream = mix(mix(self.world.seed.wrapping_add(GOLDEN_RATIO)) ^ key);
        mix(stream.wrapping_add(count.wrapping_mul(GOLDEN_RATIO)))
    }
}
