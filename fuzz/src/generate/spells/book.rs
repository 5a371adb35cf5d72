//! The plan of a scenario's effects, and the formulas that they can have.

use serde_json::{Value, json};

use crate::generate::dice::Dice;

pub const ABILITIES: [&str; 5] = ["bolt", "rain", "dash", "beam", "gift"];
pub const TAGS: [&str; 4] = ["Glow", "Stun", "Busy", "Deals.Fire"];
pub const CLASSES: [&str; 2] = ["Class.Harm", "Class.Boon"];

/// A group of keys. A scenario has one of them, a few or all.
#[derive(Clone, Copy, PartialEq)]
pub enum Theme {
    Ground,
    Selections,
    Flights,
    Moves,
    Summons,
    Instances,
    Shields,
    Reviews,
    Abilities,
}

const THEMES: [Theme; 9] = {
    use Theme::*;
    [Ground, Selections, Flights, Moves, Summons, Instances, Shields, Reviews, Abilities]
};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Instant,
    Lasting,
    /// An instant effect that needs no entity.
    Landing,
    Zone,
}

/// The values that an effect reads, and that whatever applies it should hand on.
#[derive(Clone, Copy, PartialEq)]
pub enum Given {
    Nothing,
    Area,
    Hit,
    Ending,
}

/// An effect that is yet to be written. Outside triggers, stages and `on_end` it names only those before it.
#[derive(Clone, Copy)]
pub struct Slot {
    pub place: usize,
    pub kind: Kind,
    pub given: Given,
}

impl Slot {
    pub fn name(self) -> String {
        let kind = ["blow", "mark", "fall", "zone"][self.kind as usize];
        format!("{kind}{}", self.place)
    }

    pub fn suits_ground(self) -> bool {
        matches!(self.kind, Kind::Landing | Kind::Zone)
    }

    pub fn reach(self) -> Reach {
        Reach { target: !self.suits_ground(), given: self.given, ..Reach::ANY }
    }
}

/// What a formula may read.
#[derive(Clone, Copy)]
pub struct Reach {
    pub target: bool,
    pub rolls: bool,
    /// `distance()` and `time_left`, which nothing live can follow.
    pub moving: bool,
    pub given: Given,
}

impl Reach {
    pub const ANY: Self = Self { target: true, rolls: true, moving: true, given: Given::Nothing };
    pub const STEADY: Self = Self { rolls: false, ..Self::ANY };

    pub fn live(self) -> Self {
        Self { rolls: false, moving: false, ..self }
    }
}

pub struct Book<'a> {
    pub dice: &'a Dice<'a>,
    themes: Vec<Theme>,
    pub slots: Vec<Slot>,
    /// The abilities that take a point.
    aimed: Vec<&'static str>,
}

impl<'a> Book<'a> {
    pub fn new(dice: &'a Dice<'a>) -> Self {
        let themes = match dice.below(4) {
            0 => THEMES.to_vec(),
            1 => vec![dice.pick(&THEMES)],
            _ => (0..4).map(|_| dice.pick(&THEMES)).collect(),
        };
        let mut book = Self { dice, themes, slots: Vec::new(), aimed: Vec::new() };
        book.aimed =
            ABILITIES.into_iter().filter(|_| book.has(Theme::Ground) && dice.chance(65)).collect();
        use {Given::*, Kind::*};
        let first = [(Instant, Nothing), (Lasting, Nothing), (Instant, Area), (Landing, Nothing)];
        let on_ground = if book.has(Theme::Ground) { [Landing, Zone] } else { [Instant, Lasting] };
        for place in 0..dice.between(10, 16) {
            let (kind, given) = first.get(place).copied().unwrap_or_else(|| {
                let kind =
                    dice.pick(&[Instant, Instant, Lasting, Lasting, on_ground[0], on_ground[1]]);
                (kind, if dice.chance(30) { dice.pick(&[Area, Ending, Hit]) } else { Nothing })
            });
            book.slots.push(Slot { place, kind, given });
        }
        book
    }

    pub fn has(&self, theme: Theme) -> bool {
        self.themes.contains(&theme)
    }

    pub fn is_aimed(&self, ability: &str) -> bool {
        self.aimed.contains(&ability)
    }

    pub fn maybe<T>(&self, theme: Theme, percent: u8, make: impl FnOnce() -> T) -> Option<T> {
        self.dice.maybe(if self.has(theme) { percent } else { 0 }, make)
    }

    pub fn some<T>(&self, theme: Theme, percent: u8, make: impl FnMut() -> T) -> Vec<T> {
        self.dice.some(if self.has(theme) { percent } else { 0 }, 2, make)
    }

    /// One of the effects before `end` that `fits`. It often reads what it is `given`, and never anything else.
    pub fn pick(&self, end: usize, given: Given, fits: impl Fn(Slot) -> bool) -> Option<String> {
        let reading = |given| {
            Vec::from_iter(self.slots.iter().take(end).filter(|it| it.given == given && fits(**it)))
        };
        let mut slots = reading(given);
        if slots.is_empty() || self.dice.chance(35) {
            slots.extend(reading(Given::Nothing));
        }
        (!slots.is_empty()).then(|| self.dice.pick(&slots).name())
    }

    /// Any effect that can be `given` that, and that suits the ground if it is `on_ground`.
    pub fn any(&self, given: Given, on_ground: bool) -> String {
        self.pick(usize::MAX, given, |it| !on_ground || it.suits_ground())
            .expect("the first few are plain")
    }

    pub fn lasting(&self) -> String {
        self.pick(usize::MAX, Given::Nothing, |it| it.kind == Kind::Lasting)
            .expect("the second is one")
    }

    fn party(&self, reach: Reach) -> &'static str {
        if reach.target && self.dice.chance(55) { "target" } else { "source" }
    }

    /// A value that is mostly from 0 to 3.
    pub fn term(&self, reach: Reach) -> String {
        let (dice, party) = (self.dice, self.party(reach));
        let handed: &[&str] = match reach.given {
            Given::Nothing => &[],
            Given::Area => &["area.hop", "area.count / 2", "area.distance / 2"],
            Given::Hit => {
                &["event.final / 8", "event.killed + event.critical", "event.shield_damage / 2"]
            }
            Given::Ending => &[
                "event.stacks",
                "event.shield / 4",
                "event.expired + 2 * event.removed + 3 * event.died",
                "event.cancelled + 2 * event.spent + 3 * event.lapsed + 4 * event.overflowed",
            ],
        };
        if !handed.is_empty() && dice.chance(65) {
            return dice.pick(handed).to_owned();
        }
        match dice.below(14) {
            0 | 1 if reach.rolls => dice.pick(&["d3", "2 * random()"]).to_owned(),
            2 if reach.moving => "distance() / 4".to_owned(),
            3 if reach.moving => format!("{party}.time_left({})", self.lasting()),
            4 | 5 => format!("{party}.stacks({})", self.lasting()),
            6 => format!("{party}.own_stacks({})", self.lasting()),
            7 => format!("{party}.count({})", dice.pick(&["Class", "Class.Harm"])),
            8 if self.has(Theme::Shields) => format!("{party}.shield({}) / 8", self.lasting()),
            9 => "param.level".to_owned(),
            10 => format!("{party}.has({})", dice.pick(&TAGS)),
            11 => format!("{party}.health / 32"),
            12 => format!("{party}.mana / 16"),
            _ => format!("{party}.power / 2"),
        }
    }

    /// One of `usual`, or a formula near it. Now and then that comes to 0 or less.
    pub fn number(&self, usual: &[f64], reach: Reach) -> Value {
        let usual = self.dice.pick(usual);
        match self.dice.chance(if reach.given == Given::Nothing { 35 } else { 70 }) {
            true => self.formula(usual, reach).into(),
            false => json!(usual),
        }
    }

    pub fn formula(&self, usual: f64, reach: Reach) -> String {
        let (start, term) = (self.dice.pick(&[1.0, 1.0, 0.5, 0.5, 0.0, -0.5]), self.term(reach));
        format!("{usual} * ({start} + ({term}) / 2)")
    }

    /// It holds more often than not.
    pub fn condition(&self, reach: Reach) -> String {
        let (dice, party) = (self.dice, self.party(reach));
        match dice.below(6) {
            0 => format!("1 - {party}.has({})", dice.pick(&TAGS)),
            1 => format!(
                "{party}.{}",
                dice.pick(&["health > 20", "mana >= 20", "power < 4", "power"])
            ),
            2 => format!("{party}.has({}) + {party}.stacks({})", dice.pick(&TAGS), self.lasting()),
            _ => format!("{} {}", self.term(reach), dice.pick(&["< 2", "<= 1", "!= 1", ">= 0.5"])),
        }
    }
}

/// Adds the keys of `more` that are not null.
pub fn extend(definition: &mut Value, more: Value) {
    let Value::Object(fields) = more else { return };
    for (key, value) in fields.into_iter().filter(|(_, value)| !value.is_null()) {
        definition[key] = value;
    }
}
