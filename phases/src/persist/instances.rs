//! An entity's effect instances, as they are written and read.
//!
//! They are most of a large save, so a file has them packed. Other sinks, and format 1, have each field
//! by itself.

use std::borrow::Cow;
use std::ops::{Deref, DerefMut};

use maniple_core::formula::damage::SourceValues;
use maniple_core::{EffectId, Entity, InstanceId};

use crate::codec::error::Loaded;
use crate::codec::field::{Field, Label, Sink, fields, in_range, write_items, write_list};
use crate::codec::reader::Reader;
use crate::read::entity_ref::EntityRef;
use crate::requests::damage::CapturedSource;
use crate::state::captures::{Aura, CapturedHit, CapturedHitRef};
use crate::state::effects::Instance;

/// An instance that is settled.
pub(crate) struct SavedInstance<'a> {
    pub effect: EffectId,
    pub id: InstanceId,
    pub source: Option<Entity>,
    pub stacks: u16,
    pub end: u64,
    pub next_pulse: u64,
    pub pulses: u64,
    pub backlog: u32,
    pub suspended: bool,
    pub magnitudes: Cow<'a, [f32]>,
    pub hit: Option<CapturedHit>,
    pub rare: Option<RareInstance>,
}

/// What few instances have.
pub(crate) struct RareInstance {
    /// What its pulses read as they roll again.
    pub readings: Vec<f32>,
    pub aura: Option<Aura>,
}

fields!(SavedInstance<'_> {
    effect, id, source, stacks, end, next_pulse, pulses, backlog, suspended, magnitudes, hit
} added { rare });
fields!(RareInstance { readings, aura });

#[derive(Default)]
pub(crate) struct SavedInstances<'a> {
    /// The entity whose instances are written. They go straight from the state to the sink.
    pub bearer: Option<EntityRef<'a>>,
    /// Those that have been read.
    list: Vec<SavedInstance<'a>>,
}

impl<'a> Deref for SavedInstances<'a> {
    type Target = Vec<SavedInstance<'a>>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.list
    }
}

impl DerefMut for SavedInstances<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.list
    }
}

impl Field for SavedInstances<'_> {
    #[inline(always)]
    fn write(&self, label: Label, sink: &mut impl Sink) {
        let unit = self.bearer.expect("only what was gathered is written");
        let nodes = unit.state.effects.instances.iter(unit.entity.index());
        let nodes = (nodes.clone().count(), nodes);
        write_items(label, nodes, sink, |(node, &instance), sink| {
            let (saved, hit) = gather(unit, node, instance);
            match sink.is_file() {
                true => write_packed(&saved, hit, sink),
                false => SavedInstance { hit: hit.map(From::from), ..saved }.write("", sink),
            }
        });
    }

    fn read(reader: &mut Reader) -> Loaded<Self> {
        let mut instances = Self::default();
        instances.read_over(reader).and(Ok(instances))
    }

    #[inline(always)]
    fn read_over(&mut self, reader: &mut Reader) -> Loaded<()> {
        if reader.format == 1 {
            return reader.aside(Vec::read).map(|list| self.list = list);
        }
        let count = reader.count()?;
        self.list.truncate(count);
        for place in 0..count {
            if place == self.list.len() {
                self.list.push(blank());
            }
            read_packed(&mut self.list[place], reader)?;
        }
        Ok(())
    }
}

/// An instance without its hit, and that hit.
#[inline(always)]
fn gather(
    unit: EntityRef<'_>,
    node: u32,
    mut instance: Instance,
) -> (SavedInstance<'_>, Option<CapturedHitRef<'_>>) {
    let (state, rule) = (unit.state, unit.rules().of(instance.effect));
    instance.settle(rule, state.effects.clock);
    let Instance { id, end, next, pulses, source, backlog, captured, effect, stacks } = instance;
    let (magnitudes, readings) = state.captures.values(captured).split_at(rule.magnitude_count());
    let is_rare = state.captures.has_aura(captured) || !readings.is_empty();
    let rare = || RareInstance { readings: readings.to_vec(), aura: state.captures.aura(captured) };
    let saved = SavedInstance {
        effect: unit.rules().id(effect),
        id,
        source,
        stacks,
        end,
        next_pulse: next,
        pulses,
        backlog,
        suspended: state.suspended.contains(node),
        magnitudes: magnitudes.into(),
        hit: None,
        rare: is_rare.then(rare),
    };
    (saved, state.captures.hit(captured, source))
}

/// What an instance's last packed number has below its stacks.
const SUSPENDED: u64 = 1;
const HAS_HIT: u64 = 2;
const HAS_RARE: u64 = 4;
const STACK: u64 = 8;

#[inline(always)]
fn write_packed(saved: &SavedInstance, hit: Option<CapturedHitRef>, sink: &mut impl Sink) {
    let SavedInstance {
        effect,
        id,
        source,
        stacks,
        end,
        next_pulse,
        pulses,
        backlog,
        suspended,
        ref magnitudes,
        hit: _,
        ref rare,
    } = *saved;
    let (index, serial) = source.map_or((0, 0), |source| (source.index(), source.serial()));
    let flags = u64::from(suspended) * SUSPENDED
        + u64::from(hit.is_some()) * HAS_HIT
        + u64::from(rare.is_some()) * HAS_RARE
        + u64::from(stacks) * STACK;
    // A time that never comes wraps to 0, which takes no byte.
    let [end, next] = [end.wrapping_add(1), next_pulse.wrapping_add(1)];
    sink.packed([id.get(), index.into(), serial.into(), end, next, pulses, backlog.into(), flags]);
    effect.write("", sink);
    magnitudes.write("", sink);
    if let Some(hit) = hit {
        let CapturedHitRef { definition, source: _, crit_roll, values, carried, ability, context } =
            hit;
        definition.write("", sink);
        [crit_roll, values.power, values.crit_chance, values.crit_multiplier].write("", sink);
        write_list("", carried.iter(), sink);
        ability.write("", sink);
        context.cloned().write("", sink);
    }
    rare.iter().for_each(|rare| rare.write("", sink));
}

#[inline(always)]
fn read_packed(saved: &mut SavedInstance, reader: &mut Reader) -> Loaded<()> {
    let [id, index, serial, end, next, pulses, backlog, flags] = reader.packed()?;
    let fits = (index | serial | backlog) >> u32::BITS == 0 && (flags / STACK) >> u16::BITS == 0;
    saved.id = in_range(InstanceId::new(id).filter(|_| fits))?;
    saved.source = Entity::from_parts(index as u32, serial as u32);
    (saved.end, saved.next_pulse) = (end.wrapping_sub(1), next.wrapping_sub(1));
    (saved.pulses, saved.backlog) = (pulses, backlog as u32);
    (saved.stacks, saved.suspended) = ((flags / STACK) as u16, flags & SUSPENDED != 0);
    saved.effect = Field::read(reader)?;
    saved.magnitudes.read_over(reader)?;
    if flags & HAS_HIT != 0 {
        read_hit(&mut saved.hit, saved.source, reader)?;
    } else if saved.hit.is_some() {
        saved.hit = None;
    }
    if flags & HAS_RARE != 0 {
        saved.rare = Some(reader.aside(Field::read)?);
    } else if saved.rare.is_some() {
        saved.rare = None;
    }
    Ok(())
}

#[inline(always)]
fn read_hit(
    hit: &mut Option<CapturedHit>,
    source: Option<Entity>,
    reader: &mut Reader,
) -> Loaded<()> {
    let definition = Field::read(reader)?;
    let hit = hit
        .get_or_insert_with(|| CapturedHitRef::new(definition, None, &[0.0; 4], None, None).into());
    let [crit_roll, power, crit_chance, crit_multiplier] = Field::read(reader)?;
    (hit.source.definition, hit.source.entity, hit.crit_roll) = (definition, source, crit_roll);
    hit.source.values = SourceValues { power, crit_chance, crit_multiplier };
    hit.source.carried.fill(CapturedSource::NOT_CARRIED);
    for value in in_range(hit.source.carried.get_mut(..reader.count()?))? {
        *value = reader.float()?;
    }
    hit.ability = Field::read(reader)?;
    hit.context.read_over(reader)
}

/// One to read into.
#[cold]
fn blank() -> SavedInstance<'static> {
    SavedInstance {
        effect: EffectId::from_bits(0),
        id: InstanceId::issue(&mut 0),
        source: None,
        stacks: 0,
        end: 0,
        next_pulse: 0,
        pulses: 0,
        backlog: 0,
        suspended: false,
        magnitudes: Vec::new().into(),
        hit: None,
        rare: None,
    }
}
