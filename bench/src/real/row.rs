//! Which cases are compared with which.

use maniple::HostError;

use super::Case;
use super::hits::Spelling;
use super::nearest::{GROWTH, Search};

/// A case on Maniple, and those that it is judged against. It has the name of its subject.
#[derive(Clone, Debug)]
pub struct Row {
    /// The case on Maniple.
    pub subject: Case,
    /// The cases by whose times the subject's is divided.
    pub(super) references: Vec<(Reference, Case)>,
}

/// What a case is to the subject of its row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reference {
    Bevy,
    Floor,
    PlainHit,
    /// The same search among fewer units.
    Fewer,
    /// The subject on another build of the engine.
    Baseline,
}

impl Reference {
    /// What turns a ratio of times for one operation into the ratio that is reported.
    pub fn factor(self) -> f64 {
        if self == Self::Fewer { GROWTH as f64 } else { 1.0 }
    }
}

impl Row {
    /// Every row, in the order in which they are reported.
    pub fn all() -> Vec<Self> {
        let row = |subject, references: &[_]| Self { subject, references: references.to_vec() };
        let by_hand = [
            #[cfg(feature = "peers")]
            (Reference::Bevy, Case::SrdBevy),
            (Reference::Floor, Case::SrdLoop),
        ];
        let mut rows = vec![row(Case::Srd, &by_hand), row(Case::Demo, &[])];
        rows.extend(Spelling::ALL.map(|spelling| match spelling {
            Spelling::Plain => row(Case::Hit(spelling), &[]),
            _ => row(Case::Hit(spelling), &[(Reference::PlainHit, Case::Hit(Spelling::Plain))]),
        }));
        let on_a_vec = [(Reference::Floor, Case::SteeringVec)];
        rows.extend([Case::Steering, Case::SteeringByEntity].map(|case| row(case, &on_a_vec)));
        rows.extend(Search::all().map(|search| {
            let fewer = Case::Nearest(search.among_fewer());
            row(Case::Nearest(search), &[(Reference::Fewer, fewer)])
        }));
        rows
    }

    /// The row called `name`, or else those whose names start with it.
    pub fn matching(name: &str) -> Result<Vec<Self>, HostError> {
        let all = Self::all();
        let names: Vec<_> = all.iter().map(|row| row.subject.to_string()).collect();
        let is_exact = names.iter().any(|own| own == name);
        let is_wanted = |own: &str| if is_exact { own == name } else { own.starts_with(name) };
        let rows: Vec<_> =
            all.into_iter().filter(|row| is_wanted(&row.subject.to_string())).collect();
        if rows.is_empty() {
            return Err(format!("no row starts with `{name}`: {}", names.join(", ")).into());
        }
        Ok(rows)
    }

    /// The row without its references.
    #[must_use]
    pub fn alone(self) -> Self {
        Self { references: Vec::new(), ..self }
    }
}
