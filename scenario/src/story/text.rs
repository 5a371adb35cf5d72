//! A story as text for people.

use std::fmt::{self, Display, Formatter};

use maniple_core::{Entity, ModifierOp, TemplateId};
use maniple_phases::{AttributeBreakdown, ModifierStanding};

use super::number::number;
use super::record::{DrainStory, HitStory, Story};

const MOST_HEALTH_ROWS: usize = 12;
const BAR_WIDTH: f32 = 40.0;

/// A line that quotes the file, with no control character.
fn line(formatter: &mut Formatter, text: fmt::Arguments) -> fmt::Result {
    writeln!(formatter, "{}", text.to_string().replace(char::is_control, " "))
}

impl Display for Story {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        line(formatter, format_args!("Health of {}", self.label(self.unit, self.template)))?;
        let peak = self.health.iter().fold(f32::MIN_POSITIVE, |peak, own| peak.max(own.1));
        let rows = self.health.len().min(MOST_HEALTH_ROWS);
        for row in 0..rows {
            let (tick, left) = self.health[row * (self.health.len() - 1) / (rows - 1).max(1)];
            let bar = "#".repeat((left / peak * BAR_WIDTH).ceil() as usize);
            let row = format!("  tick {tick:>6} {:>10}  {bar}", number(left));
            writeln!(formatter, "{}", row.trim_end())?;
        }
        let losses = self.last_losses();
        write!(formatter, "\nHits taken: {}.", self.hit_count)?;
        if self.drain_count > 0 {
            write!(formatter, " Drains: {}.", self.drain_count)?;
        }
        match losses.len() {
            0 => writeln!(formatter)?,
            shown => writeln!(formatter, " The last {shown}:")?,
        }
        losses.into_iter().try_for_each(|loss| match loss {
            Loss::Hit(hit) => self.write_hit(formatter, hit),
            Loss::Drain(drain) => self.write_drain(formatter, drain),
        })
    }
}

enum Loss<'a> {
    Hit(&'a HitStory),
    Drain(&'a DrainStory),
}

impl Story {
    /// The last hits and drains together, oldest first.
    fn last_losses(&self) -> Vec<Loss<'_>> {
        let drains = self.drains.iter().map(|drain| (drain.hits_before, Loss::Drain(drain)));
        let hits = (self.hit_count - self.hits.len() as u64..).zip(self.hits.iter().map(Loss::Hit));
        let mut losses: Vec<_> = drains.chain(hits).collect();
        losses.sort_by_key(|&(hits_before, _)| hits_before);
        let older = losses.len().saturating_sub(self.most_kept);
        losses.into_iter().skip(older).map(|(_, loss)| loss).collect()
    }

    fn write_drain(&self, formatter: &mut Formatter, drain: &DrainStory) -> fmt::Result {
        let &DrainStory { tick, before, after, .. } = drain;
        let source = drain.source.map_or("nobody".into(), |own| self.label(own, drain.attacker));
        let effect = self.definitions.name(drain.effect);
        let verb = if before > 0.0 && after <= 0.0 { "killed" } else { "drained" };
        writeln!(formatter)?;
        line(formatter, format_args!("tick {tick}: {verb} by {source} (effect {effect})"))?;
        let [before, lost, after] = [before, before - after, after].map(number);
        writeln!(formatter, "  {:<10} {after:>9}   {before} - {lost}, a drain", "health")
    }

    fn label(&self, unit: Entity, template: Option<TemplateId>) -> String {
        let name = template.map_or("unit", |template| self.definitions.name(template));
        match unit.serial() {
            1 => format!("{name} #{}", unit.index()),
            serial => format!("{name} #{}.{serial}", unit.index()),
        }
    }

    fn write_hit(&self, formatter: &mut Formatter, hit: &HitStory) -> fmt::Result {
        let (outcome, names) = (&hit.outcome, &self.definitions);
        let mut attacker =
            outcome.source.map_or("nobody".into(), |own| self.label(own, hit.attacker));
        if let Some((owner, template)) = hit.owner {
            attacker += &format!(", a summon of {}", self.label(owner, template));
        }
        let causes = [
            outcome.cause.ability.map(|id| format!("ability {}", names.name(id))),
            outcome.cause.effect.map(|id| format!("effect {}", names.name(id))),
            outcome.cause.flight.map(|_| "a projectile".to_owned()),
            Some(format!("damage {}", names.name(outcome.definition))),
            outcome.damage_type.map(|id| format!("type {}", names.name(id))),
        ];
        let causes = causes.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let verb = if outcome.killed { "killed" } else { "hit" };
        writeln!(formatter)?;
        line(formatter, format_args!("tick {}: {verb} by {attacker} ({causes})", hit.tick))?;
        for step in &hit.steps {
            let result = if step.name == "when" { "holds".to_owned() } else { number(step.result) };
            let row = format!("  {:<10} {result:>9}   {}", step.name, step.arithmetic);
            line(formatter, format_args!("{}", row.trim_end()))?;
            if !step.inputs.is_empty() {
                line(formatter, format_args!("{:27}{}", "", step.inputs.join(", ")))?;
            }
        }
        for (whose, all) in [("attacker", &hit.attacker_modifiers), ("own", &hit.target_modifiers)]
        {
            for breakdown in all {
                line(formatter, format_args!("  {whose} {}", self.describe(breakdown)))?;
            }
        }
        Ok(())
    }

    fn describe(&self, breakdown: &AttributeBreakdown) -> String {
        let name = self.definitions.name(breakdown.attribute);
        let mut text =
            format!("{name} is {}: base {}", number(breakdown.value), number(breakdown.base));
        for modifier in &breakdown.modifiers {
            let change = modifier.magnitude.map(|magnitude| {
                let sign = if magnitude < 0.0 { "" } else { "+" };
                match modifier.op {
                    ModifierOp::Add => format!(" {sign}{}", number(magnitude)),
                    ModifierOp::Percent => format!(" {sign}{}%", number(magnitude * 100.0)),
                    ModifierOp::Multiply => format!(" *{}", number(magnitude)),
                    _ => format!(" ={}", number(magnitude)),
                }
            });
            let effect = self.definitions.name(modifier.effect);
            text += &format!(", {effect}{}", change.unwrap_or_default());
            if modifier.stacks > 1 {
                text += &format!(" for each of {} stacks", modifier.stacks);
            }
            text += match modifier.standing {
                ModifierStanding::Counts => "",
                ModifierStanding::Outranked => " (outranked)",
                ModifierStanding::Overridden => " (overridden)",
                ModifierStanding::Suspended => " (suspended)",
                _ => " (left out)",
            };
        }
        for (bound, name) in [(breakdown.min, "minimum"), (breakdown.max, "maximum")] {
            if bound == Some(breakdown.value) {
                text += &format!(", at its {name}");
            }
        }
        text
    }
}
