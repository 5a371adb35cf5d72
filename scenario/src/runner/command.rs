use maniple_core::{Entity, Fault};
use maniple_phases::{
    Activate, ApplyEffect, Cancel, ChangeAbility, ChangeAttribute, ChangeTag, Command, Damage,
    Destroy, Grant, Interrupt, Launch, RemoveEffect, RestoreAttributes, RestoreState, Revoke,
    SetPosition,
};

use super::progress::Progress;
use crate::script::{Request, Who};

impl Progress {
    /// The engine's form of `request`, with what its names stand for now.
    pub(super) fn command(
        &self,
        request: &Request,
        subject: Option<Entity>,
    ) -> Result<Command, Fault> {
        let find = |who: Who| self.find(who, subject);
        Ok(match *request {
            Request::Destroy { target } => Destroy::new(find(target)?).into(),
            Request::Move { target, position } => SetPosition::new(find(target)?, position).into(),
            Request::Change { target, attribute, op, value } => {
                ChangeAttribute::new(find(target)?, attribute, op, value).into()
            }
            Request::Tag { target, tag, count } => ChangeTag::new(find(target)?, tag, count).into(),
            Request::Apply { effect, target, source, ref context, crit_roll } => {
                // The context has the aim.
                let apply = target
                    .map_or(Ok(ApplyEffect::at_point(effect, [0.0; 3])), |target| {
                        Ok(ApplyEffect::new(effect, find(target)?))
                    })?;
                let mut apply = crit_roll.into_iter().fold(apply, ApplyEffect::with_crit_roll);
                if let Some(source) = source {
                    apply = apply.with_source(find(source)?);
                }
                if let Some(context) = context {
                    apply = apply.with_context(context.clone());
                }
                apply.into()
            }
            Request::Remove { handle } => RemoveEffect::by_id(handle).into(),
            Request::Damage {
                definition,
                target,
                source,
                amount,
                penetration,
                crit_roll,
                shield_bypass,
                damage_type,
            } => {
                let mut damage = Damage::new(definition, find(target)?, amount)
                    .with_penetration(penetration)
                    .with_shield_bypass(shield_bypass);
                damage = crit_roll.into_iter().fold(damage, Damage::with_crit_roll);
                if let Some(source) = source {
                    damage = damage.with_source(find(source)?);
                }
                damage_type.into_iter().fold(damage, Damage::with_damage_type).into()
            }
            Request::Launch { projectile, source, target, ref context, crit_roll } => {
                let source = find(source)?;
                let launch = match target {
                    Some(target) => Launch::new(projectile, source, find(target)?),
                    None => Launch::at_point(projectile, source, [0.0; 3]),
                };
                let launch = context.iter().cloned().fold(launch, Launch::with_context);
                crit_roll.into_iter().fold(launch, Launch::with_crit_roll).into()
            }
            Request::Seed { seed } => maniple_phases::SetSeed::new(seed).into(),
            Request::Grant { source, ability, ref params } => {
                let params = params.iter().flat_map(|context| &context.params);
                params
                    .fold(Grant::new(find(source)?, ability), |grant, &(param, value)| {
                        grant.with_param(param, value)
                    })
                    .into()
            }
            Request::Revoke { source, ability } => Revoke::new(find(source)?, ability).into(),
            Request::Activate { source, ability, target, ref context, crit_roll } => {
                let mut activate = crit_roll
                    .into_iter()
                    .fold(Activate::new(find(source)?, ability), Activate::with_crit_roll);
                if let Some(target) = target {
                    activate = activate.with_target(find(target)?);
                }
                if let Some(context) = context {
                    activate = activate.with_context(context.clone());
                }
                activate.into()
            }
            Request::ChangeAbility { source, ability, op, operands, ref params } => {
                let setters = [
                    ChangeAbility::with_cooldown,
                    ChangeAbility::with_shared_cooldown,
                    ChangeAbility::with_charges,
                ];
                let change = ChangeAbility::new(find(source)?, ability, op);
                let change = setters
                    .into_iter()
                    .zip(operands)
                    .fold(change, |change, (set, operand)| operand.into_iter().fold(change, set));
                params
                    .iter()
                    .fold(change, |change, &(param, operand)| change.with_param(param, operand))
                    .into()
            }
            Request::Cancel { source } => Cancel::new(find(source)?).into(),
            Request::Interrupt { source } => Interrupt::new(find(source)?).into(),
            Request::Restore { target, snapshot } => {
                let snapshot = self.snapshots[snapshot].clone().ok_or(Fault::NotFound)?;
                RestoreState::new(find(target)?, snapshot).into()
            }
            Request::RestoreAttributes { target, ref values } => {
                RestoreAttributes::new(find(target)?, values.clone()).into()
            }
        })
    }
}
