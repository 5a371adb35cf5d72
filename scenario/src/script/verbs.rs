//! The keys of each kind of step.

use maniple_core::{InstanceId, Span};
use maniple_phases::AttributeSnapshot;

use super::reader::{Read, Reader, count};
use super::step::{Action, Request, Step};
use crate::FileProblem;
use crate::document::Table;

/// The most ticks in one step: 19 days at 60 a second.
const MOST_TICKS: u32 = 100_000_000;

type ReadAction = fn(&mut Reader, &mut Table) -> Read<Action>;

impl Reader<'_> {
    pub fn steps(&mut self, tables: Vec<Table>) -> Read<Vec<Step>> {
        tables.into_iter().map(|table| self.step(table)).collect()
    }

    fn step(&mut self, mut keys: Table) -> Read<Step> {
        let word: &str = keys.required("do")?;
        let Some(&(verb, read)) = VERBS.iter().find(|(verb, _)| verb.eq_ignore_ascii_case(word))
        else {
            let problem = FileProblem::unknown("step", word, &VERBS.map(|(verb, _)| verb));
            return Err(keys.error(&["do"], problem));
        };
        let action = read(self, &mut keys)?;
        if !matches!(action, Action::Request { queued: true, .. })
            && keys.optional("queued")? == Some(true)
        {
            let problem = FileProblem::invalid(format_args!("`{verb}` has no queue"));
            return Err(keys.error(&["queued"], problem));
        }
        keys.finish()?;
        Ok(Step { verb, action })
    }
}

/// Each value of `do`, and how its keys are read.
pub(super) const VERBS: [(&str, ReadAction); 22] = [
    ("spawn", |reader, keys| reader.spawn(keys)),
    ("find", |reader, keys| {
        let (name, template) = (keys.required("name")?, reader.id(keys, "template")?);
        Ok(Action::Find { name, template, owner: reader.maybe_who(keys, "owner")? })
    }),
    ("destroy", |reader, keys| direct(Request::Destroy { target: reader.who(keys, "target")? })),
    ("move", |reader, keys| {
        let target = reader.who(keys, "target")?;
        direct(Request::Move { target, position: keys.required("position")? })
    }),
    ("change", |reader, keys| {
        let request = Request::Change {
            target: reader.who(keys, "target")?,
            attribute: reader.id(keys, "attribute")?,
            op: keys.optional("op")?.unwrap_or_default(),
            value: keys.required("value")?,
        };
        queueable(request, keys)
    }),
    ("tag", |reader, keys| {
        let (target, tag) = (reader.who(keys, "target")?, reader.id(keys, "tag")?);
        queueable(Request::Tag { target, tag, count: keys.optional("count")?.unwrap_or(1) }, keys)
    }),
    ("apply", |reader, keys| {
        let (effect, context) = (reader.id(keys, "effect")?, reader.aimed_params(keys)?);
        let request = Request::Apply {
            effect,
            target: reader.target(keys, context.as_deref())?,
            source: reader.maybe_who(keys, "source")?,
            context,
            crit_roll: keys.optional("crit_roll")?,
        };
        queueable(request, keys)
    }),
    ("remove", |_, keys| {
        // No instance has the handle 0. It fails as any other does that was never issued.
        const NEVER_ISSUED: InstanceId = InstanceId::new(u64::MAX).unwrap();
        let handle = InstanceId::new(keys.required("handle")?).unwrap_or(NEVER_ISSUED);
        queueable(Request::Remove { handle }, keys)
    }),
    ("damage", |reader, keys| {
        let request = Request::Damage {
            definition: reader.id(keys, "definition")?,
            target: reader.who(keys, "target")?,
            source: reader.maybe_who(keys, "source")?,
            amount: keys.required("amount")?,
            penetration: keys.optional("penetration")?.unwrap_or(0.0),
            crit_roll: keys.optional("crit_roll")?,
            shield_bypass: keys.optional("shield_bypass")?.unwrap_or(0.0),
            damage_type: keys
                .optional::<&str>("type")?
                .map(|_| reader.id(keys, "type"))
                .transpose()?,
        };
        queueable(request, keys)
    }),
    ("seed", |_, keys| direct(Request::Seed { seed: keys.required("value")? })),
    ("launch", |reader, keys| {
        let (projectile, context) = (reader.id(keys, "projectile")?, reader.aimed_params(keys)?);
        direct(Request::Launch {
            projectile,
            source: reader.who(keys, "source")?,
            target: reader.target(keys, context.as_deref())?,
            context,
            crit_roll: keys.optional("crit_roll")?,
        })
    }),
    ("grant", |reader, keys| {
        let (source, ability) = (reader.who(keys, "source")?, reader.id(keys, "ability")?);
        queueable(Request::Grant { source, ability, params: reader.params(keys)? }, keys)
    }),
    ("revoke", |reader, keys| {
        let (source, ability) = (reader.who(keys, "source")?, reader.id(keys, "ability")?);
        queueable(Request::Revoke { source, ability }, keys)
    }),
    ("activate", |reader, keys| {
        let request = Request::Activate {
            source: reader.who(keys, "source")?,
            ability: reader.id(keys, "ability")?,
            target: reader.maybe_who(keys, "target")?,
            context: reader.aimed_params(keys)?,
            crit_roll: keys.optional("crit_roll")?,
        };
        queueable(request, keys)
    }),
    ("change_ability", |reader, keys| {
        let request = Request::ChangeAbility {
            source: reader.who(keys, "source")?,
            ability: reader.id(keys, "ability")?,
            op: keys.optional("op")?.unwrap_or_default(),
            operands: [
                keys.optional("cooldown")?,
                keys.optional("shared_cooldown")?,
                keys.optional("charges")?,
            ],
            params: reader.params(keys)?.map(|context| context.params.clone()).unwrap_or_default(),
        };
        queueable(request, keys)
    }),
    ("cancel", |reader, keys| {
        queueable(Request::Cancel { source: reader.who(keys, "source")? }, keys)
    }),
    ("interrupt", |reader, keys| {
        queueable(Request::Interrupt { source: reader.who(keys, "source")? }, keys)
    }),
    ("capture", |reader, keys| {
        let target = reader.who(keys, "target")?;
        Ok(Action::Capture { target, snapshot: reader.snapshots.intern(keys.required("as")?) })
    }),
    ("restore", |reader, keys| {
        let target = reader.who(keys, "target")?;
        let snapshot = reader.snapshots.intern(keys.required("snapshot")?);
        queueable(Request::Restore { target, snapshot }, keys)
    }),
    ("restore_attributes", |reader, keys| {
        let target = reader.who(keys, "target")?;
        let values = (reader.attribute_values(keys, "values")?.into_iter())
            .fold(AttributeSnapshot::new(), |values, (name, _, value)| {
                values.with_value(name, value)
            });
        queueable(Request::RestoreAttributes { target, values }, keys)
    }),
    ("tick", |_, keys| tick(keys)),
    ("inspect", |reader, keys| {
        let target = reader.who(keys, "target")?;
        Ok(Action::Inspect { target, full: keys.optional("full")?.unwrap_or(false) })
    }),
];

fn direct(request: Request) -> Read<Action> {
    Ok(Action::Request { request, queued: false })
}

fn queueable(request: Request, keys: &mut Table) -> Read<Action> {
    Ok(Action::Request { request, queued: keys.optional("queued")?.unwrap_or(false) })
}

fn tick(keys: &mut Table) -> Read<Action> {
    let count = count(keys, "ticks in one step", MOST_TICKS)?.unwrap_or(1);
    let delta = match keys.optional("delta")? {
        None => None,
        Some(Span::Fixed(delta)) => Some(delta),
        Some(_) => {
            return Err(keys.error(&["delta"], FileProblem::invalid("a tick cannot be infinite")));
        }
    };
    Ok(Action::Tick { count, delta })
}
