//! Lets every pulse of a battle run on time.

use maniple_core::{AbilityId, EffectId};
use serde::Deserialize;

use super::plan::SECOND;
use crate::document::Table;
use crate::{Document, FileError, FileProblem, Ruleset};

/// A battle's default `catch_up`. The engine's own guards a game's frame rate, which a battle lacks.
/// This one only keeps a tick from running without end.
const CATCH_UP: u32 = 1 << 20;

#[derive(Deserialize)]
struct GivenLimits {
    catch_up: Option<u32>,
}

/// Reads the rules, with a battle's `catch_up` unless the file has its own.
pub(super) fn read_rules(document: &Document, root: &mut Table) -> Result<Ruleset, FileError> {
    // The rules report a bad value.
    let limits: Option<GivenLimits> = document.root().optional("limits").unwrap_or_default();
    if limits.is_some_and(|limits| limits.catch_up.is_some()) {
        return Ruleset::read(root);
    }
    let ruleset = Ruleset::read_with(root, |set| set.limits.catch_up = CATCH_UP)?;
    let (definitions, rules) = (ruleset.definitions(), ruleset.definitions().rules());
    let effects = definitions.ids::<EffectId>().into_iter().filter_map(|effect| {
        let period = rules.of(effect).persistence.period?;
        Some((vec!["effects", definitions.name(effect), "period"], period))
    });
    let channels = definitions.ids::<AbilityId>().into_iter().filter_map(|ability| {
        let period = &rules.of(ability).channel.as_ref()?.period;
        let path = vec!["abilities", definitions.name(ability), "channel", "period"];
        period.sampled.is_none().then_some((path, period.least))
    });
    let longest_tick = SECOND.div_ceil(ruleset.fixed_step().rate().into());
    let is_too_short = |&(_, period): &(_, u64)| longest_tick.div_ceil(period) > CATCH_UP.into();
    if let Some((path, _)) = effects.chain(channels).find(is_too_short) {
        let reason = format!("this is over {CATCH_UP} pulses in a tick; raise `limits.catch_up`");
        return Err(document.error(&path, FileProblem::invalid(reason)));
    }
    Ok(ruleset)
}
