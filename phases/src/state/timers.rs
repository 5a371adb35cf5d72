//! Granted abilities, with their cooldowns and charges. All are deadlines, so they cost nothing per tick.

use maniple_archetypes::Lists;
use maniple_core::rules::{ChargeRule, TemplateRule};
use maniple_core::{CooldownGroupId, NameSlot};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TimerKey {
    /// An ability's own cooldown. To have this timer is to have the ability.
    Grant(NameSlot),
    /// When a spent charge returns. It is absent until one is spent.
    Recharge(NameSlot),
    Group(CooldownGroupId),
    /// What a sampled recharge last came to, for the returns after the one under way. It may linger
    /// when it no longer counts: see [`Timers::sample_behind`].
    Sample(NameSlot),
    /// The cooldown that an ability had when it was revoked.
    Revoked(NameSlot),
    Note(Note, u16),
}

/// What few grants and groups have beside their deadlines. It is for an ability's name or a group's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Note {
    /// The grant is an effect's, and ends with it.
    Lent = 3,
    /// The whole length of a cooldown that was sampled or changed. It counts only while that runs.
    Length,
    /// The same for a group that has no starter.
    GroupLength,
    /// The same for the return that a recharge was last written with, if that was sampled.
    RechargeLength,
}

/// Names have 15 bits, which leaves one to mark the other kinds.
const GROUP: u16 = 1 << 15;

#[derive(Clone, Copy, Debug, Hash)]
#[repr(C, packed(4))]
pub(crate) struct Timer {
    /// In a sample or a note it is a length of time.
    pub deadline: u64,
    name: u16,
    /// A count in a recharge. In the other kinds it tells them apart.
    pub spent: u16,
}

impl Timer {
    pub fn grant(ability: NameSlot, deadline: u64) -> Self {
        Self { deadline, name: ability.0, spent: 0 }
    }

    /// `spent` is above 0.
    pub fn recharge(ability: NameSlot, deadline: u64, spent: u16) -> Self {
        Self { deadline, name: ability.0, spent }
    }

    /// `starter` is the ability whose constant is its whole length.
    #[inline]
    pub fn group(group: CooldownGroupId, deadline: u64, starter: Option<NameSlot>) -> Self {
        Self {
            deadline,
            name: group.to_bits() as u16 | GROUP,
            spent: starter.map_or(0, |name| name.0 | GROUP),
        }
    }

    /// Of a group.
    pub fn starter(&self) -> Option<NameSlot> {
        self.spent.checked_sub(GROUP).map(NameSlot)
    }

    pub fn note(note: Note, number: u16, value: u64) -> Self {
        Self { deadline: value, name: number | GROUP, spent: note as u16 }
    }

    /// `interval` is above 0.
    pub fn sample(ability: NameSlot, interval: u64) -> Self {
        Self { deadline: interval, name: ability.0 | GROUP, spent: 1 }
    }

    pub fn revoked(ability: NameSlot, deadline: u64) -> Self {
        Self { deadline, name: ability.0 | GROUP, spent: 2 }
    }

    #[inline(always)]
    pub fn key(&self) -> TimerKey {
        match (self.name, self.spent) {
            (name @ GROUP.., 0 | GROUP..) => {
                TimerKey::Group(CooldownGroupId::from_bits((name - GROUP).into()))
            }
            (name @ GROUP.., 1) => TimerKey::Sample(NameSlot(name - GROUP)),
            (name @ GROUP.., 2) => TimerKey::Revoked(NameSlot(name - GROUP)),
            (name @ GROUP.., note) => {
                let notes = [Note::RechargeLength, Note::Lent, Note::Length, Note::GroupLength];
                TimerKey::Note(notes[usize::from(note - 2) % 4], name - GROUP)
            }
            (name, 0) => TimerKey::Grant(NameSlot(name)),
            (name, _) => TimerKey::Recharge(NameSlot(name)),
        }
    }
}

/// Each entity's timers, in order of key. An entity shares its template's grants until one changes.
#[derive(Debug, Default)]
pub(crate) struct Timers(pub Lists<Timer>);

maniple_archetypes::clone_in_place!(Timers(_));

fn of_template(abilities: &[NameSlot]) -> impl Iterator<Item = Timer> + Clone {
    abilities.iter().map(|&ability| Timer::grant(ability, 0))
}

impl Timers {
    #[inline]
    pub fn all<'a>(
        &'a self,
        index: u32,
        template: &'a TemplateRule,
    ) -> impl Iterator<Item = Timer> + Clone {
        let shared = if self.0.is_untouched(index) { &template.abilities[..] } else { &[] };
        of_template(shared).chain(self.0.iter(index).map(|(_, timer)| *timer))
    }

    #[inline]
    pub fn get(&self, index: u32, template: &TemplateRule, key: TimerKey) -> Option<Timer> {
        self.all(index, template).find(|timer| timer.key() == key)
    }

    /// `recharge` after the returns that are due at `now`, unless all charges are back.
    #[inline]
    pub fn recharged(
        &self,
        index: u32,
        recharge: Timer,
        rule: Option<&ChargeRule>,
        now: u64,
    ) -> Option<Timer> {
        let rule = rule?;
        let spent = recharge.spent.min(rule.max);
        let Some(overdue) = now.checked_sub(recharge.deadline) else {
            return Some(Timer { spent, ..recharge });
        };
        let interval = match rule.recharge.sampled {
            // Charges that were spent under another rule have no sample, and return together.
            Some(_) => self.sample_behind(index, recharge, Some(rule))?,
            None => rule.recharge.least,
        };
        let returned = overdue / interval + 1;
        let spent = u64::from(spent).checked_sub(returned).filter(|&spent| spent > 0)? as u16;
        Some(Timer { deadline: recharge.deadline + returned * interval, spent, ..recharge })
    }

    /// The sample that times the returns after `recharge`. It counts only while there are such
    /// returns, and not under a `rule` that is constant.
    #[inline(never)]
    pub fn sample_behind(
        &self,
        index: u32,
        recharge: Timer,
        rule: Option<&ChargeRule>,
    ) -> Option<u64> {
        if recharge.spent < 2 || rule.is_some_and(|rule| rule.recharge.sampled.is_none()) {
            return None;
        }
        let key = TimerKey::Sample(NameSlot(recharge.name));
        self.0.iter(index).find(|(_, timer)| timer.key() == key).map(|(_, timer)| timer.deadline)
    }

    /// The whole length of the return that is under way at `now`, if it was sampled.
    pub fn sampled_length(
        &self,
        index: u32,
        recharge: Timer,
        rule: Option<&ChargeRule>,
        now: u64,
    ) -> Option<u64> {
        if recharge.deadline <= now {
            return self.sample_behind(index, recharge, rule);
        }
        let key = TimerKey::Note(Note::RechargeLength, recharge.name);
        self.0.iter(index).find(|(_, timer)| timer.key() == key).map(|(_, timer)| timer.deadline)
    }

    /// Sets or removes a timer, and returns the old one.
    #[inline(always)]
    pub fn put(
        &mut self,
        index: u32,
        template: &TemplateRule,
        key: TimerKey,
        timer: Option<Timer>,
    ) -> Option<Timer> {
        if self.0.is_untouched(index) {
            self.0.replace(index, of_template(&template.abilities));
        }
        self.0.put(index, key, Timer::key, timer)
    }

    pub fn shrink(&mut self) {
        self.0.shrink();
    }
}
