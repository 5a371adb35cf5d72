//! Single steps, between two members of the cast.

use serde_json::{Value, json};

use super::Batches;

/// What a run asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Hits,
    InstantEffects,
    LastingEffects,
    Activations,
    /// Activations with cooldowns, casts and channels.
    Rituals,
    Areas,
    Launches,
    /// Effects that launch.
    Shots,
}

impl Work {
    /// The name of its definitions, less the digit.
    pub fn stem(self) -> &'static str {
        match self {
            Self::Hits => "harm",
            Self::InstantEffects => "strike",
            Self::LastingEffects => "curse",
            Self::Activations => "skill",
            Self::Rituals => "ritual",
            Self::Areas => "blast",
            Self::Launches => "arrow",
            Self::Shots => "shoot",
        }
    }

    /// The queue in which its requests make a run, if they do.
    pub fn queue(self) -> Option<&'static str> {
        match self {
            Self::Hits => Some("damage"),
            Self::InstantEffects | Self::Shots => Some("instant_effect"),
            Self::LastingEffects => Some("persistent_effect"),
            Self::Activations | Self::Rituals => Some("ability"),
            Self::Areas | Self::Launches => None,
        }
    }
}

/// Requests for one kind of work, from a few of its definitions.
pub struct Run {
    pub work: Work,
    pub definitions: Vec<String>,
    pub length: usize,
    pub is_queued: bool,
    /// Whether requests have no more keys than they need.
    pub is_plain: bool,
}

impl Batches<'_> {
    pub fn request(&self, run: &Run, source: &str, target: &str) -> Value {
        let (dice, name) = (self.dice, self.dice.pick(&run.definitions));
        let extra = |percent| !run.is_plain && dice.chance(percent);
        let params = || json!({ "level": dice.between(1, 9) });
        let mut step = match run.work {
            Work::Hits => json!({
                "do": "damage", "definition": name, "amount": dice.pick(&[1.0, 3.0, 0.4, 2.2]),
                "type": self.damage_type().filter(|_| !run.is_plain),
                "penetration": extra(20).then_some(1.5),
            }),
            Work::Activations | Work::Rituals => {
                json!({ "do": "activate", "ability": name, "params": extra(30).then(params) })
            }
            Work::Launches => json!({ "do": "launch", "projectile": name }),
            _ => json!({ "do": "apply", "effect": name, "params": (!extra(2)).then(params) }),
        };
        let needs_source = step["do"] == "activate" || step["do"] == "launch";
        step["source"] = json!((needs_source || !extra(2)).then_some(source));
        step["target"] = target.into();
        step["crit_roll"] = json!(extra(30).then(|| dice.pick(&[0.1, 0.29, 0.9])));
        step
    }

    /// Members differ, so that a value read from the wrong row shows. A few die in any long run.
    pub fn spawn(&self, name: &str) -> Value {
        let dice = self.dice;
        json!({
            "do": "spawn", "name": name, "template": dice.pick(&["soldier", "soldier", "veteran"]),
            "position": self.place(),
            "attributes": {
                "power": dice.below(32) as f64 / 4.0,
                "team": dice.below(12),
                "health": dice.maybe(14, || dice.pick(&[4, 15, 60, 2, 1_048_580, 1_000_000_000])),
                "mana": dice.maybe(5, || 6),
            },
        })
    }

    pub fn place(&self) -> Value {
        json!([self.dice.below(16), 0, self.dice.below(16)])
    }
}
