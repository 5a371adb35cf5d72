//! Episodes in which a whole crowd does one thing.
//!
//! Timelines fill pages, fall back to a full sort and sweep out ended entries only past 64 entries.

use super::Generator;
use crate::scenario::{Action, Name};

const CROWD: &str = "crowd";

impl Generator<'_> {
    pub fn spawn_crowd(&mut self) {
        let spawn = self.spawn(CROWD.into(), Some(self.dice.pick(&[71, 79, 139])));
        self.direct(spawn);
        if self.mood.uses.areas || self.mood.uses.shots {
            self.scatter();
        }
    }

    /// Spreads some of the crowd over a lattice, where many distances tie.
    fn scatter(&mut self) {
        let pitch = self.dice.pick(&[1.0, 2.5, 0.3, 9.0]);
        for index in 0..self.dice.pick(&[20, 45, 70]) {
            let position =
                [index % 7, index % 2 + 3, index / 7].map(|step| f64::from(step - 3) * pitch);
            self.direct(Action::Move { target: format!("{CROWD}[{index}]").into(), position });
        }
    }

    pub fn crowd(&mut self) {
        let dice = self.dice;
        let first = Name::from(format!("{CROWD}[0]"));
        let action = match dice.below(12) {
            9.. => return self.pile_up(&first),
            0..4 => self.apply(self.lasting_effect(), first.clone()),
            4..7 => self.activate(first.clone(), self.ability_of(&first)),
            7 => self.damage(first.clone(), &[12.7, 60.0, 5_000.0]),
            _ => self.launch(first.clone()),
        };
        self.everyone(&action, dice.chance(30));
        if dice.chance(50) {
            self.tick(3);
        }
        match (dice.below(6), &action) {
            (0..3, _) => {}
            (3..5, Action::Activate { .. }) => self.everyone(&self.stop(first), dice.chance(30)),
            (3, _) => self.everyone(&action, dice.chance(30)),
            _ => self.replace_crowd(&first),
        }
        self.tick(6);
    }

    /// Most instances end long before their deadlines, and a few live on.
    fn pile_up(&mut self, member: &Name) {
        for target in [member.clone(), "a".into(), member.clone(), "B".into()] {
            let apply = self.apply(self.lasting_effect(), target.clone());
            if target == *member { self.everyone(&apply, false) } else { self.direct(apply) }
        }
        self.replace_crowd(member);
        self.tick(6);
    }

    fn replace_crowd(&mut self, member: &Name) {
        self.everyone(&Action::Destroy { target: member.clone() }, false);
        self.spawn_crowd();
    }

    /// Repeats `action` for each member, in an order that is seldom that of their handles.
    fn everyone(&mut self, action: &Action, queued: bool) {
        let names = self.memory.entities.keys().filter(|name| name.as_str().starts_with(CROWD));
        let count = names.count();
        // The count is a prime, so every stride visits everyone.
        let stride = self.dice.pick(&[1, count - 1, 2, 29]);
        for turn in 0..count {
            let mut action = action.clone();
            if let Action::Apply { target: Some(member), .. }
            | Action::Damage { target: member, .. }
            | Action::Launch { target: Some(member), .. }
            | Action::Destroy { target: member }
            | Action::Activate { source: member, .. }
            | Action::Cancel { source: member }
            | Action::Interrupt { source: member } = &mut action
            {
                *member = format!("{CROWD}[{}]", turn * stride % count).into();
            }
            if queued && action.has_queue() { self.queued(action) } else { self.direct(action) }
        }
    }
}
