//! What a client may see, worked out from the manual, and the comparison of that with a replica.
//!
//! Both sides are read through the public API and described by names, because their ids can differ.

use std::collections::BTreeSet;

use maniple::net::{Interest, ServerSettings, Visibility};
use maniple::{
    AbilityId, Context, Definitions, EffectId, Entity, EntityRef, Flight, NamedId, ProjectileId,
    Query, TagId, TemplateId, View, ZoneState,
};

/// What the description of a projectile or a zone starts with.
const SCENERY: &str = "the projectile or zone ";

/// How many effects of one entity a replica shows.
const MOST_EFFECTS: usize = 2048;

/// A client's interest and entities.
#[derive(Clone, Debug, Default)]
pub struct Sight {
    /// Whether it sees the whole world.
    pub is_everything: bool,
    /// An entity, and the radius around it.
    pub around: Option<(Entity, f32)>,
    /// The set.
    pub listed: Vec<Entity>,
    /// What it owns.
    pub owned: BTreeSet<Entity>,
}

impl Sight {
    /// All of a world.
    pub fn everything() -> Self {
        Self { is_everything: true, ..Self::default() }
    }

    /// The same, for a server.
    pub fn interest(&self) -> Interest {
        let region = match self.around {
            _ if self.is_everything => Interest::everything(),
            Some((entity, radius)) => Interest::around(entity, radius),
            None => Interest::new(),
        };
        region.with_entities(self.listed.iter().copied())
    }

    fn holds(&self, world: &View, point: Option<[f32; 3]>) -> bool {
        let is_within = || {
            let ((entity, radius), point) = (self.around?, point?);
            let centre = world.get(entity)?.position()?;
            let [x, y, z] = [0, 1, 2].map(|axis| point[axis] - centre[axis]);
            Some(((x * x + y * y) + z * z).sqrt() <= radius)
        };
        self.is_everything || is_within() == Some(true)
    }

    /// Whether `entity` lives, and may be seen.
    pub fn sees(&self, world: &View, entity: Entity) -> bool {
        let is_named = self.owned.contains(&entity) || self.listed.contains(&entity);
        world.get(entity).is_some_and(|unit| is_named || self.holds(world, unit.position()))
    }

    /// Whether it may know a point that the seen `entity` aims at, or is moved to.
    fn sees_point(&self, world: &View, entity: Option<Entity>, point: [f32; 3]) -> bool {
        let is_named = |entity| self.owned.contains(&entity) || self.listed.contains(&entity);
        entity.is_some_and(is_named) || self.holds(world, Some(point))
    }

    fn sees_scenery(&self, world: &View, point: [f32; 3], parties: &[Entity]) -> bool {
        let living = Vec::from_iter(parties.iter().filter(|&&party| world.contains(party)));
        let sees_all = !living.is_empty() && living.iter().all(|&&party| self.sees(world, party));
        self.holds(world, Some(point)) || !self.listed.is_empty() && sees_all
    }

    /// The first thing that `replica` lacks, has wrong or should not have.
    pub fn difference(
        &self,
        world: &View,
        settings: &ServerSettings,
        replica: &View,
    ) -> Option<String> {
        let (expected, found) = (
            Describer { sight: Some((self, settings)), world }.lines(world),
            Describer { sight: None, world }.lines(replica),
        );
        // The manual's figures: what does not fit in half of an update is left out.
        let bytes = 40 * world.zones().count() + 24 * world.flights().count();
        let has_room = bytes <= settings.packet_bytes * settings.packets_per_update / 2;
        let mut lacking = expected.difference(&found);
        let lacking = lacking.find(|line| has_room || !line.starts_with(SCENERY));
        let lacking = lacking.map(|line| format!("lacks {line}"));
        let unwanted = found.difference(&expected).next().map(|line| format!("has {line}"));
        let both = Vec::from_iter(lacking.into_iter().chain(unwanted));
        (!both.is_empty()).then(|| format!("the replica {}", both.join(", and ")))
    }
}

struct Describer<'a> {
    /// What limits the description. That of a replica has all that it holds.
    sight: Option<(&'a Sight, &'a ServerSettings)>,
    /// The server's.
    world: &'a View,
}

/// A projectile's hidden party is a handle that no entity has.
pub(super) fn is_placeholder(entity: Entity) -> bool {
    entity.index() == u32::MAX
}

fn name<I: NamedId>(rules: &Definitions, id: I) -> String {
    rules.name(id).to_ascii_lowercase()
}

/// The name of `id`, unless that is unloaded.
fn loaded<I: NamedId>(rules: &Definitions, id: I) -> Option<String> {
    rules.id::<I>(rules.name(id)).is_ok().then(|| name(rules, id))
}

impl Describer<'_> {
    fn seen(&self, entity: impl Into<Option<Entity>>) -> Option<Entity> {
        let sees = |entity| self.sight.is_none_or(|(sight, _)| sight.sees(self.world, entity));
        entity.into().filter(|&entity| !is_placeholder(entity) && sees(entity))
    }

    fn sees_point(&self, entity: Entity, point: [f32; 3]) -> bool {
        self.sight.is_none_or(|(sight, _)| sight.sees_point(self.world, self.seen(entity), point))
    }

    fn lines(&self, view: &View) -> BTreeSet<String> {
        let mut lines = BTreeSet::from([format!("tick {} at {:?}", view.ticks(), view.elapsed())]);
        for unit in view.entities(&Query::new()).filter(|unit| self.seen(unit.entity()).is_some()) {
            lines.extend(
                self.facts(unit).into_iter().map(|fact| format!("{}: {fact}", unit.entity())),
            );
        }
        let flights = view.flights().filter_map(|flight| self.flight(view.definitions(), &flight));
        let zones = view.zones().filter_map(|zone| self.zone(view.definitions(), zone));
        lines.extend(flights.chain(zones).map(|line| format!("{SCENERY}{line}")));
        lines
    }

    fn facts(&self, unit: EntityRef) -> Vec<String> {
        let rules = unit.view().definitions();
        let template = loaded::<TemplateId>(rules, unit.template());
        let (position, is_doomed) = (unit.position(), unit.is_awaiting_destruction());
        let mut facts = vec![format!("{template:?} at {position:?}, doomed: {is_doomed}")];
        let (owner, time_left) = (self.seen(unit.owner()), unit.time_left());
        let moved = unit.forced_move().filter(|&(to, _)| self.sees_point(unit.entity(), to));
        facts.push(format!(
            "dead: {}, of {owner:?} for {time_left:?}, moved {moved:?}",
            unit.is_dead()
        ));

        let may_see = |attribute| {
            self.sight.is_none_or(|(sight, settings)| match settings.visibility(attribute) {
                Visibility::Everyone => true,
                Visibility::Owner => sight.owned.contains(&unit.entity()),
                _ => false,
            })
        };
        for (id, value) in unit.attributes().filter(|&(id, _)| may_see(id)) {
            facts.push(format!("{} = {value:?} from {:?}", name(rules, id), unit.base(id)));
        }
        for tag in rules.ids::<TagId>().into_iter().filter(|&tag| unit.has_tag(tag)) {
            facts.push(format!("tag {} x {}", name(rules, tag), unit.tag_count(tag)));
        }
        let has_room =
            self.world.get(unit.entity()).is_none_or(|own| own.effects().count() <= MOST_EFFECTS);
        for mut effect in unit.effects().filter(|_| has_room) {
            if let Some(name) = loaded(rules, effect.effect) {
                (effect.effect, effect.source) = (EffectId::from_bits(0), self.seen(effect.source));
                facts.push(format!("{name} {effect:?}"));
            }
        }
        for mut ability in unit.abilities() {
            let name =
                name(rules, std::mem::replace(&mut ability.ability, AbilityId::from_bits(0)));
            facts.push(format!("{name} {ability:?}"));
        }
        facts.extend(self.lifecycle(unit));
        facts
    }

    fn lifecycle(&self, unit: EntityRef) -> Option<String> {
        let mut run = unit.lifecycle()?;
        let name = loaded(unit.view().definitions(), run.ability)?;
        run.target = self.seen(run.target);
        if self.sight.is_some() {
            let point = run.context.and_then(|context| context.point);
            let point = point.filter(|&point| self.sees_point(unit.entity(), point));
            run.context = point.map(|point| Context::new().with_point(point).into());
            run.crit_roll = 1.0;
        }
        run.ability = AbilityId::from_bits(0);
        Some(format!("{name} {run:?}"))
    }

    fn flight(&self, rules: &Definitions, flight: &Flight) -> Option<String> {
        let (&Flight { id, position, .. }, parties) = (flight, [flight.source, flight.target]);
        let name = loaded::<ProjectileId>(rules, flight.projectile)?;
        let is_seen = |(sight, _): (&Sight, _)| sight.sees_scenery(self.world, position, &parties);
        let parties = parties.map(|party| self.seen(party));
        let point = flight.point.filter(|&point| self.sees_point(flight.source, point));
        let line = || format!("{name} {id} {parties:?} at {position:?} for {point:?}");
        self.sight.is_none_or(is_seen).then(line)
    }

    fn zone(&self, rules: &Definitions, mut zone: ZoneState) -> Option<String> {
        let name = loaded(rules, std::mem::replace(&mut zone.effect, EffectId::from_bits(0)))?;
        let sees = |(sight, _): (&Sight, _)| {
            sight.sees_scenery(self.world, zone.point, zone.source.as_slice())
        };
        let is_seen = self.sight.is_none_or(sees);
        zone.source = self.seen(zone.source);
        is_seen.then(|| format!("{name} {zone:?}"))
    }
}
