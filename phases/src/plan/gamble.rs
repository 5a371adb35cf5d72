//! The critical roll of a hit that has no other.

use maniple_core::Entity;
use maniple_core::formula::damage::Assessment;
use maniple_core::formula::rolls::Dice;

use super::stages::ROLL_WORDS;

/// What a hit comes to if it is critical. Its plan has what it comes to if not.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Gamble {
    /// It is 0 for a hit that makes no roll.
    pub chance: f32,
    pub pre_mitigation: f32,
    /// It is infinite if any step is.
    pub final_damage: f32,
    /// 1 if its source exists, and so is its roller.
    pub by_source: u32,
}

impl Gamble {
    /// The one at the start of a plan's words.
    #[inline(always)]
    pub fn of(words: &[u32]) -> Self {
        bytemuck::cast(*words.first_chunk::<ROLL_WORDS>().expect("the plan has a gamble"))
    }

    /// Who rolls, unless no one does.
    #[inline(always)]
    pub fn roller(&self, source: Option<Entity>, target: Entity) -> Option<Entity> {
        (self.chance > 0.0).then(|| source.filter(|_| self.by_source != 0).unwrap_or(target))
    }

    /// Makes the next roll of `dice`, and `assessment` a critical one if that comes up.
    #[inline(always)]
    pub fn settle(&self, mut dice: Dice, assessment: &mut Assessment) {
        let critical = dice.fraction() < self.chance;
        let [lucky, usual] = [
            [self.pre_mitigation, self.final_damage],
            [assessment.pre_mitigation, assessment.final_damage],
        ];
        [assessment.pre_mitigation, assessment.final_damage] =
            std::hint::select_unpredictable(critical, lucky, usual);
        assessment.critical = critical;
    }
}
