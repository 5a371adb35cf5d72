//! Notices the work that a world's caps refuse or drop, and names the keys to raise.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use maniple_core::{
    DeathPolicy, Definitions, EntityKilled, Error, Event, EventData, EventKind, EventKinds, Fault,
    Queue, QueueLimits, TagId, TemplateId,
};
use maniple_phases::{View, World};

/// The caps that one world has met: what to do about each, with its fault.
#[derive(Clone, Default)]
pub(crate) struct CapWatch(Arc<Mutex<BTreeMap<String, Fault>>>);

/// The kinds of event in which a cap can show, if all requests are hits and activations.
///
/// A listener takes its kind off the bulk paths. So the kinds that are no failures are here only if
/// these definitions can fill an entity's tags or the death queue.
pub(crate) fn telling_events(definitions: &Definitions) -> EventKinds {
    use EventKind as Kind;
    let mut kinds = EventKinds::from([
        Kind::AbilityFailed,
        Kind::EffectFailed,
        Kind::ImpactFailed,
        Kind::ChainCut,
    ]);
    let tags = definitions.ids::<TagId>().len();
    let can_fill =
        |template: TemplateId| (definitions.rules().of(template).tag_capacity as usize) < tags;
    if definitions.ids::<TemplateId>().into_iter().any(can_fill) {
        kinds = kinds | Kind::EffectPulsed | Kind::RequestCompleted | Kind::EntityKilled;
    }
    if definitions.limits().queue(Queue::Death).pending < QueueLimits::default().pending {
        kinds = kinds | Kind::EntityKilled;
    }
    kinds
}

impl CapWatch {
    /// From now on, notes the caps that events of these kinds show.
    pub fn listen(&self, world: &mut World, kinds: EventKinds) {
        let watch = self.clone();
        world.observe(kinds, move |view, event| watch.note_event(view, event));
    }

    fn note_event(&self, view: &View, event: &Event) {
        let fault = match &event.data {
            EventData::AbilityFailed(failed) => Some(failed.fault),
            EventData::EffectFailed(failed) => Some(failed.fault),
            EventData::ImpactFailed(failed) => Some(failed.fault),
            EventData::EffectPulsed(pulse) => pulse.result.err(),
            EventData::RequestCompleted(request) => request.result.as_ref().err().copied(),
            EventData::EntityKilled(kill) => return self.note_kill(view, kill),
            EventData::ChainCut(_) => {
                return self.note(Fault::QueueFull, "raise `limits.follow_ups`");
            }
            _ => None,
        };
        fault.into_iter().for_each(|fault| self.note_fault(view, fault));
    }

    /// A kill stands even if its death tag or its destruction finds no room, so no fault tells of those.
    fn note_kill(&self, view: &View, kill: &EntityKilled) {
        let Some(body) = view.get(kill.entity) else { return };
        let rules = view.definitions().rules();
        let (rule, template) = (rules.of(kill.definition), rules.of(body.template()));
        if let Some(&tag) = rule.death_tag.tags.first()
            && !body.has_tag(tag)
            && body.tags().count() >= template.tag_capacity as usize
        {
            self.note_fault(view, Fault::tag_capacity(tag));
        }
        let policy = template.on_death.unwrap_or(rule.on_death);
        if policy == DeathPolicy::Destroy && !body.is_awaiting_destruction() {
            self.note_fault(view, Fault::QueueFull);
        }
    }

    /// Notes a fault that has just arisen, if it is a cap's.
    pub fn note_fault(&self, view: &View, fault: Fault) {
        match fault {
            Fault::EffectCapacity => self.note(fault, "raise `limits.effects_per_entity`"),
            Fault::EntityCapacity => self.note(fault, "raise `limits.entities`"),
            Fault::ProjectileCapacity => self.note(fault, "raise `limits.projectiles`"),
            Fault::TagCapacity { .. } => self.note(fault, "raise its template's `tag_capacity`"),
            Fault::QueueFull => {
                self.note_queues(view, "pending", |waiting, most| waiting >= most.pending as usize)
            }
            _ => {}
        }
    }

    /// Notes the queues that hold more than the next tick will run.
    pub fn note_backlogs(&self, view: &View) {
        self.note_queues(view, "per_tick", |waiting, most| waiting > most.per_tick as usize);
    }

    fn note_queues(&self, view: &View, key: &str, is_met: impl Fn(usize, &QueueLimits) -> bool) {
        for &queue in Queue::ALL {
            if is_met(view.waiting(queue), view.definitions().limits().queue(queue)) {
                self.note(Fault::QueueFull, &format!("raise `limits.{queue}.{key}`"));
            }
        }
    }

    /// Notes a cap that was met.
    #[cold]
    pub fn note(&self, fault: Fault, advice: &str) {
        self.met().insert(advice.to_owned(), fault);
    }

    fn met(&self) -> MutexGuard<'_, BTreeMap<String, Fault>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// An error for each cap that was met, in the order of their advice.
    pub fn errors(&self) -> Vec<Error> {
        self.met().iter().map(|(advice, &fault)| Error::about(fault, &**advice)).collect()
    }

    /// The first of the [`errors`](Self::errors).
    pub fn check(&self) -> Result<(), Error> {
        self.errors().into_iter().next().map_or(Ok(()), Err)
    }
}
