//! What a battle file expects of its fights.

/// One fight, and what should hold of it.
#[derive(Clone, Debug)]
pub(crate) struct Expectation {
    /// The squad and the count of each side, or `None` for the whole battle.
    pub duel: Option<[(usize, usize); 2]>,
    /// Words that follow a claim to say which duel it is about.
    pub setting: String,
    pub claims: Vec<Claim>,
}

/// An `army` is a place in the fight's armies, and a `band` the least and the most.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Claim {
    Winner { army: usize },
    WinRate { army: usize, band: [f64; 2] },
    Margin { army: usize, band: [f64; 2] },
}
