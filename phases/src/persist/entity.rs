//! The logical state of one entity: what it is made of, and how it is gathered.

use std::borrow::Cow;
use std::sync::Arc;

use maniple_core::archive::Kind;
use maniple_core::{ActorId, AttributeId, Context, CooldownGroupId, NameSlot, TagId, TemplateId};

use super::attributes::{SavedAttributes, Shapes};
use super::instances::SavedInstances;
use super::names::Keys;
use crate::codec::error::Loaded;
use crate::codec::field::{Field, Label, Sink, fields};
use crate::codec::names::{ColumnNumber, Space};
use crate::codec::reader::Reader;
use crate::codec::requests::SpentCharges;
use crate::read::entity_ref::EntityRef;
use crate::state::glides::Glide;
use crate::state::lifecycles::{PulseCount, Run};
use crate::state::summons::Tenure;
use crate::state::timers::{Note, Timer, TimerKey};

/// Declares a struct that is a [`Field`]. A field after `=>` is one that format 1 lacks.
macro_rules! saved {
    ($($(#[$meta:meta])* $type:ident $(<$life:lifetime>)? {
        $($(#[$field_meta:meta])* $field:ident: $value:ty,)+
    } $(=> { $(#[$added_meta:meta])* $added:ident: $added_value:ty, })?)+) => {$(
        $(#[$meta])*
        pub(crate) struct $type $(<$life>)? {
            $($(#[$field_meta])* pub $field: $value,)+
            $($(#[$added_meta])* pub $added: $added_value,)?
        }

        saved!(@fields $type $($life)? { $($field),+ } $(added { $added })?);
    )+};
    (@fields $type:ident $life:lifetime $($fields:tt)+) => { $crate::codec::field::fields!($type<'_> $($fields)+); };
    (@fields $type:ident $($fields:tt)+) => { $crate::codec::field::fields!($type $($fields)+); };
}

pub(super) use saved;

saved! {
    /// Lists of named things are in the order of their [`Keys`].
    SavedEntity<'a> {
        template: TemplateId,
        attributes: SavedAttributes,
        tags: Vec<SavedTag>,
        position: Option<[f32; 3]>,
        actor: Option<ActorId>,
        columns: Vec<(ColumnNumber, Cow<'a, [u8]>)>,
        effects: SavedInstances<'a>,
        abilities: Vec<SavedGrant>,
        recharges: Vec<SavedRecharge>,
        /// The time left on each that still runs.
        shared_cooldowns: Vec<(CooldownGroupId, u64)>,
        lifecycle: Option<Run>,
        rolls: u64,
    } => {
        rare: Option<RareEntity>,
    }

    /// What few entities have.
    #[derive(Default)]
    RareEntity {
        is_corpse: bool,
        remainders: Vec<(AttributeId, f64)>,
        /// The time left on the cooldown of each ability that was revoked.
        revoked: Vec<(NameSlot, u64)>,
        lent: Vec<NameSlot>,
        /// The notes on the cooldown and the recharge of an ability, as far as those run. 0 is for none.
        lengths: Vec<(NameSlot, (u64, u64))>,
        /// The starter of a shared cooldown that runs, or else its length.
        group_lengths: Vec<(CooldownGroupId, (Option<NameSlot>, u64))>,
        tenure: Option<Tenure>,
        glide: Option<Glide>,
    }

    SavedTag {
        tag: TagId,
        loose: u16,
        granted: u16,
    }

    SavedGrant {
        ability: NameSlot,
        /// The time left.
        cooldown: u64,
        params: Option<Arc<Context>>,
    }

    /// A recharge with the returns that are due counted in, so that an edited ability cannot count
    /// them again by its own rule. While another version's cast may still ask, it is as last written.
    SavedRecharge {
        ability: NameSlot,
        spent: SpentCharges,
        deadline: u64,
    }
}

impl Field for PulseCount {
    #[inline(always)]
    fn write(&self, label: Label, sink: &mut impl Sink) {
        self.get().write(label, sink);
    }

    #[inline(always)]
    fn read(reader: &mut Reader) -> Loaded<Self> {
        Field::read(reader).map(Self::new)
    }
}

fields!(Run { ability, id, target, start, pulses, sampled, crit_roll, context } added { sampled_cast });
fields!(Tenure { owner, end });
fields!(Glide { from, to, start, end });

impl SavedEntity<'_> {
    /// One to gather or read into.
    pub fn blank() -> Self {
        Self {
            template: TemplateId::from_bits(0),
            attributes: SavedAttributes::default(),
            tags: Vec::new(),
            position: None,
            actor: None,
            columns: Vec::new(),
            effects: SavedInstances::default(),
            abilities: Vec::new(),
            recharges: Vec::new(),
            shared_cooldowns: Vec::new(),
            lifecycle: None,
            rolls: 0,
            rare: None,
        }
    }
}

/// Writes slots, with one set of buffers for all.
pub(super) struct Slots<'a> {
    keys: &'a Keys<'a>,
    saved: SavedEntity<'a>,
    shapes: Shapes,
}

impl<'a> Slots<'a> {
    pub fn new(keys: &'a Keys<'a>) -> Self {
        Self { keys, saved: SavedEntity::blank(), shapes: Shapes::default() }
    }

    #[inline]
    pub fn write(&mut self, index: u32, sink: &mut impl Sink) {
        let state = self.keys.state;
        let instances = &state.effects.instances;
        instances.prefetch_node(instances.last_or_any(index + 12));
        instances.prefetch_depth(index + 8, 1);
        for (node, instance) in instances.iter(index + 4).take(4) {
            instances.prefetch_node(node);
            state.captures.prefetch(instance.captured);
        }
        if index.is_multiple_of(8) {
            state.storage.prefetch_row(index + 32);
        }
        let occupant = state.storage.occupant(index);
        occupant.is_some().write("alive", sink);
        state.storage.last_serial(index).write("serial", sink);
        if let Some((entity, row)) = occupant {
            self.gather(EntityRef { state, entity, row });
            self.saved.write("", sink);
        }
    }

    fn gather(&mut self, unit: EntityRef<'a>) {
        let (EntityRef { state, entity, row }, keys) = (unit, self.keys);
        let (saved, index) = (&mut self.saved, entity.index());
        let key = |kind, number| keys.of(Space::Name(kind), number);
        saved.template = unit.template();
        saved.position = state.positions.get(entity);
        saved.actor = state.actors.actor(entity);
        saved.rolls = unit.rolls();
        match state.lifecycles.active(index) {
            None => saved.lifecycle = None,
            Some(run) => saved.lifecycle = Some(run.clone()),
        }

        let slot = state.storage.find(entity).expect("it lives");
        self.shapes.gather(keys, slot, row, &mut saved.attributes);

        let tags = (state.tags.held(index, unit.template_rule())).map(|(tag, count)| SavedTag {
            tag,
            loose: count.loose,
            granted: count.granted,
        });
        refill(&mut saved.tags, tags, |saved| key(Kind::Tag, saved.tag.to_bits()));

        let columns = row.signature().columns.iter().filter_map(|&(column, _)| {
            let bytes: &[u8] = bytemuck::cast_slice(state.storage.column(row.column(column)?));
            let size = state.host_data.columns[usize::from(column)].1;
            Some((ColumnNumber(column), Cow::Borrowed(&bytes[..size])))
        });
        refill(&mut saved.columns, columns, |saved| keys.of(Space::Column, saved.0.0.into()));

        saved.effects.bearer = Some(unit);
        self.gather_timers(unit);
    }

    /// Gathers only an entity's abilities, its cooldowns and its rare parts.
    #[inline(always)]
    pub fn gather_timers(&mut self, unit: EntityRef) -> &SavedEntity<'a> {
        let (EntityRef { state, entity, .. }, keys) = (unit, self.keys);
        let (saved, index) = (&mut self.saved, entity.index());
        let key = |kind, number| keys.of(Space::Name(kind), number);
        let mut rare = RareEntity {
            is_corpse: state.corpses.contains(index),
            tenure: state.tenures.get(&index).copied(),
            glide: state.glides.get(&entity).copied(),
            ..RareEntity::default()
        };
        rare.remainders.extend(state.remainders.0.iter(index).map(|(_, &own)| own));
        saved.abilities.clear();
        saved.recharges.clear();
        saved.shared_cooldowns.clear();
        for timer in unit.timers() {
            match (timer.key(), timer.deadline.saturating_sub(state.lifecycles.clock)) {
                (TimerKey::Grant(ability), cooldown) => saved.abilities.push(SavedGrant {
                    ability,
                    cooldown,
                    params: unit.grant_params(ability).cloned(),
                }),
                (TimerKey::Recharge(ability), _) => {
                    let Some((recharge, length)) = settled_recharge(unit, ability, timer) else {
                        continue;
                    };
                    saved.recharges.push(recharge);
                    rare.lengths.extend(length.map(|length| (ability, (0, length))));
                }
                (TimerKey::Group(_) | TimerKey::Revoked(_), 0) | (TimerKey::Sample(_), _) => {}
                (TimerKey::Revoked(ability), left) => rare.revoked.push((ability, left)),
                (TimerKey::Group(group), left) => {
                    saved.shared_cooldowns.push((group, left));
                    let length = timer
                        .starter()
                        .is_none()
                        .then(|| unit.note(Note::GroupLength, group.to_bits() as u16))
                        .flatten();
                    rare.group_lengths.extend(
                        (timer.starter().is_some() || length.is_some())
                            .then_some((group, (timer.starter(), length.unwrap_or(0)))),
                    );
                }
                // Notes come after the timers that they are about.
                (TimerKey::Note(note, number), _) => {
                    rare.add_note(saved, note, NameSlot(number), timer.deadline)
                }
            }
        }
        saved.abilities.sort_unstable_by_key(|saved| key(Kind::Ability, saved.ability.0.into()));
        saved.recharges.sort_unstable_by_key(|saved| key(Kind::Ability, saved.ability.0.into()));
        saved.shared_cooldowns.sort_unstable_by_key(|saved| key(Kind::Group, saved.0.to_bits()));
        if rare.is_empty() {
            saved.rare = None;
        } else {
            rare.remainders.sort_unstable_by_key(|own| key(Kind::Attribute, own.0.to_bits()));
            rare.revoked.sort_unstable_by_key(|own| key(Kind::Ability, own.0.0.into()));
            rare.lent.sort_unstable_by_key(|own| key(Kind::Ability, own.0.into()));
            rare.lengths.sort_unstable_by_key(|own| key(Kind::Ability, own.0.0.into()));
            rare.group_lengths.sort_unstable_by_key(|own| key(Kind::Group, own.0.to_bits()));
            saved.rare = Some(rare);
        }
        saved
    }
}

impl RareEntity {
    fn is_empty(&self) -> bool {
        let Self { is_corpse, remainders, revoked, lent, lengths, group_lengths, tenure, glide } =
            self;
        let listed =
            remainders.len() + revoked.len() + lent.len() + lengths.len() + group_lengths.len();
        !is_corpse && listed == 0 && tenure.is_none() && glide.is_none()
    }

    /// Keeps a note on an ability, if it still counts.
    fn add_note(&mut self, saved: &SavedEntity, note: Note, name: NameSlot, value: u64) {
        let is_cooling =
            saved.abilities.iter().any(|grant| grant.ability == name && grant.cooldown > 0)
                || self.revoked.iter().any(|own| own.0 == name);
        match note {
            Note::Lent => self.lent.push(name),
            Note::Length if is_cooling && value > 0 => {
                match self.lengths.iter_mut().find(|own| own.0 == name) {
                    Some(own) => own.1.0 = value,
                    None => self.lengths.push((name, (value, 0))),
                }
            }
            _ => {}
        }
    }
}

/// It comes with the whole length of the return under way, if that was sampled.
fn settled_recharge(
    unit: EntityRef,
    name: NameSlot,
    recharge: Timer,
) -> Option<(SavedRecharge, Option<u64>)> {
    let (abilities, lifecycles) = (&unit.rules().abilities, &unit.state.lifecycles);
    let running = lifecycles.active(unit.entity.index()).map(|run| run.ability.to_bits());
    let running = running.filter(|&version| abilities.slot(version) == Some(name));
    let current =
        abilities.resolve(name).filter(|&current| running.is_none_or(|own| own == current));
    let charges = current.and_then(|current| abilities.rule(current).charges.as_ref());
    let (timers, index) = (&unit.state.timers, unit.entity.index());
    let length = timers.sampled_length(
        index,
        recharge,
        charges,
        if current.is_some() { lifecycles.clock } else { 0 },
    );
    let recharge = match current {
        Some(_) => timers.recharged(index, recharge, charges, lifecycles.clock)?,
        None => recharge,
    };
    let sample = timers.sample_behind(index, recharge, charges).unwrap_or(0);
    let spent = SpentCharges { count: recharge.spent.into(), sample };
    Some((SavedRecharge { ability: name, spent, deadline: recharge.deadline }, length))
}

#[inline(always)]
fn refill<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>, key: impl Fn(&T) -> u64) {
    list.clear();
    list.extend(items);
    list.sort_unstable_by_key(key);
}
