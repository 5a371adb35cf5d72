//! What units cost, and how many of them a budget buys.

use maniple_core::{AttributeId, TemplateId};

use super::measure::Measure;
use super::plan::{Plan, start_value};
use super::scope::Scope;
use crate::FileError;

/// Keeps a budget of 0.3 at three units of 0.1, which a float makes a little dearer.
const SLACK: f64 = 1.0 + 1e-7;

pub(super) const NO_COST: &str =
    "a budget needs costs; name their attribute in [battle], as in `cost = \"gold\"`";

impl Plan {
    /// Whether shares are of cost. They are of health unless every army costs something.
    pub(crate) fn measures_cost(&self) -> bool {
        let mut has_cost = vec![false; self.armies.len()];
        for squad in self.squads.iter().filter(|squad| squad.count > 0) {
            has_cost[squad.army] |= squad.cost.is_some_and(|cost| cost > 0.0);
        }
        !has_cost.contains(&false)
    }

    pub(crate) fn measure(&self) -> Measure {
        if self.measures_cost() { Measure::Cost } else { Measure::Health }
    }

    /// What a template gives its units of `attribute`.
    pub(crate) fn start_value(&self, template: TemplateId, attribute: AttributeId) -> Option<f32> {
        start_value(self.ruleset.definitions(), template, attribute)
    }

    /// Says that a kind of unit lacks an attribute. `purpose` is what needs it.
    pub(super) fn lack(
        &self,
        template: TemplateId,
        attribute: AttributeId,
        purpose: &str,
    ) -> String {
        let definitions = self.ruleset.definitions();
        let (kind, name) = (definitions.name(template), definitions.name(attribute));
        let advice = match self.ruleset.rows.contains_key(&template) {
            true => "; name its column in the roster's `attributes`",
            false => "",
        };
        format!("`{kind}` lacks the attribute `{name}`, which {purpose}{advice}")
    }
}

/// The number that was written, and not the float that is nearest to it.
pub(crate) fn as_written(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

/// The units that a group takes from one template.
pub(super) struct Member {
    pub template: TemplateId,
    pub count: u64,
    /// Of one unit, if the battle has costs.
    pub cost: Option<f64>,
}

impl Member {
    /// `set` has the start values that the group sets, and then those that its army does.
    pub(super) fn new(
        scope: &Scope,
        plan: &Plan,
        (template, count): (TemplateId, u64),
        set: &[(AttributeId, f32)],
    ) -> Result<Self, FileError> {
        let Some(attribute) = plan.cost else { return Ok(Self { template, count, cost: None }) };
        let set = set.iter().find(|(own, _)| *own == attribute).map(|&(_, value)| value);
        let kind = scope.definitions.name(template);
        match set.or_else(|| plan.start_value(template, attribute)) {
            Some(cost) if cost >= 0.0 => Ok(Self { template, count, cost: Some(as_written(cost)) }),
            Some(cost) => Err(scope.invalid(format!("`{kind}` costs {cost}, which is below 0"))),
            None => Err(scope.invalid(plan.lack(template, attribute, "the battle counts as cost"))),
        }
    }
}

/// Gives the groups of the army at `scope` the counts that `budget` buys.
pub(super) fn spend(
    scope: &Scope,
    groups: &mut [Vec<Member>],
    budget: f64,
) -> Result<(), FileError> {
    scope.require(budget > 0.0 && budget.is_finite(), "the budget must be a number above 0")?;
    let squads = groups.iter().flatten().map(|member| Some((member.cost?, member.count)));
    let mut squads = squads.collect::<Option<Vec<_>>>().ok_or_else(|| scope.invalid(NO_COST))?;
    fit(&mut squads, budget).map_err(|least| match least > 0.0 {
        true => {
            scope.invalid(format!("one of each kind costs {least}, and the budget is {budget}"))
        }
        false => scope.invalid("the army costs nothing, so a budget cannot size it"),
    })?;
    groups.iter_mut().flatten().zip(squads).for_each(|(member, (_, count))| member.count = count);
    Ok(())
}

/// How many units of one kind `budget` buys.
pub(super) fn affordable(budget: f64, cost: f64) -> u64 {
    (budget * SLACK / cost) as u64
}

/// Changes the counts of `squads`, each a cost and a count, in proportion, so that they come as near
/// to `budget` as they can without passing it. No count falls to 0. The error is what one of each costs.
fn fit(squads: &mut [(f64, u64)], budget: f64) -> Result<(), f64> {
    let scaled = |count: u64, factor: f64| ((count as f64 * factor) as u64).max(count.min(1));
    let total = |squads: &[(f64, u64)], factor| -> f64 {
        squads.iter().map(|&(cost, count)| cost * scaled(count, factor) as f64).sum()
    };
    let (least, budget) = (total(squads, 0.0), budget * SLACK);
    if least > budget || least == 0.0 {
        return Err(least);
    }
    let (mut fits, mut passes) = (0.0, budget / total(squads, 1.0) + 1.0);
    for _ in 0..100 {
        let factor = (fits + passes) / 2.0;
        *if total(squads, factor) <= budget { &mut fits } else { &mut passes } = factor;
    }
    // What is over buys one more of the kinds that are next in line.
    let mut over = budget - total(squads, fits);
    let mut line: Vec<_> = squads.iter_mut().filter(|(_, count)| *count > 0).collect();
    let next_at = |count: u64| (scaled(count, fits) + 1) as f64 / count as f64;
    line.sort_by(|left, right| next_at(left.1).total_cmp(&next_at(right.1)));
    for (cost, count) in line {
        let has_room = *cost > 0.0 && *cost <= over;
        over -= if has_room { *cost } else { 0.0 };
        *count = scaled(*count, fits).saturating_add(has_room.into());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts<const N: usize>(mut squads: [(f64, u64); N], budget: f64) -> Result<[u64; N], f64> {
        fit(&mut squads, budget).map(|()| squads.map(|(_, count)| count))
    }

    #[test]
    fn a_budget_keeps_proportions_and_is_never_passed() {
        assert_eq!(counts([(10.0, 2), (30.0, 1)], 500.0), Ok([20, 10]));
        assert_eq!(counts([(10.0, 5), (10.0, 5)], 75.0), Ok([4, 3]));
        assert_eq!(counts([(0.1, 1), (7.0, 0)], 0.3), Ok([3, 0]));
        // The hero stays, and the rest pay for it.
        assert_eq!(counts([(100.0, 1), (1.0, 1000)], 150.0), Ok([1, 50]));
        assert_eq!(counts([(100.0, 1), (1.0, 1000)], 100.0), Err(101.0));
    }
}
