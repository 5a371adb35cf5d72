use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use maniple_archetypes::FloatMode;
use maniple_core::{
    AbilityAim, AbilityDefinition, Entity, Error, EventKind, EventKinds, Fault, FixedStep,
    TemplateId,
};
use maniple_phases::{Logged, Parallelism, SetSeed, TickReport, View, World};

use super::field::Field;
use super::losses::is_down;
use super::opponents::Opponents;
use super::order::Order;
use super::plan::{Orders, Plan, Squad};
use super::result::{BattleResult, Ending, count_armies};
use super::rolls::TickKey;
use super::search::{Scene, Searches};
use super::starts;
use super::summons::Recruits;
use super::tolls::{self, Share, Toll};
use super::turn::{Passed, Tactics, Turns};
use crate::caps::CapWatch;
use crate::story::Watch;

/// With this many units, the pool refreshes the trees that searches use.
const LEAST_SEARCHED_IN_PARALLEL: usize = 4096;

/// How many turns are taken before their requests are queued: on one thread, and for each of the pool's.
const BLOCK: usize = 1024;
const BLOCK_FOR_A_THREAD: usize = 16_384;
/// How far ahead the random targets of turns are loaded.
const TURNS_AHEAD: usize = 8;

/// One run of a [`Battle`](super::Battle), with a world of its own.
pub struct Fight {
    plan: Arc<Plan>,
    tactics: Option<Tactics>,
    seed: u64,
    world: World,
    field: Field,
    searches: Searches,
    /// `None` if no unit is choosy.
    opponents: Option<Opponents>,
    recruits: Recruits,
    caps: CapWatch,
    fixed_step: FixedStep,
    elapsed_nanoseconds: u64,
    /// Whether a turn may change the world at once, by a step or through the host's tactics.
    has_moves: bool,
    /// Kept only for a study.
    passed: Option<Mutex<Vec<Passed>>>,
    /// The hits that were logged, and so not counted as dropped.
    logged_hits: u64,
    /// The count of all hits, once the log is the host's.
    heard_hits: Option<Arc<AtomicU64>>,
    /// The host's orders, by the unit's number.
    given: Vec<Order>,
}

/// Who a unit is. It stays known after the unit has fallen.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unit<'a> {
    /// Its place in the order of deployment, from 0.
    pub number: usize,
    /// Its handle.
    pub entity: Entity,
    /// Its army's place in the file.
    pub army: usize,
    /// The place of its team's first army.
    pub team: usize,
    /// Its template.
    pub template: TemplateId,
    /// Its template's name.
    pub name: &'a str,
    /// Whether an effect spawned it.
    pub is_summoned: bool,
}

impl Fight {
    pub(super) fn new(plan: Arc<Plan>, tactics: Option<Tactics>, seed: u64) -> Result<Self, Error> {
        let mut world = plan.ruleset.world();
        world.apply(SetSeed::new(seed))?;
        let caps = CapWatch::default();
        // The host's tactics can queue any request.
        let requests = tactics.iter().map(|_| EventKind::RequestCompleted).collect::<EventKinds>();
        caps.listen(&mut world, plan.cap_events | requests);
        // A duel's count has met no limit yet, and the field takes room for every unit.
        if plan.units > world.definitions().limits().entities as usize {
            caps.note_fault(&world, Fault::EntityCapacity);
        }
        caps.check()?;
        world.watch_depletion(plan.lists_falls);
        let mut fight = Self {
            field: Field::new(&plan),
            searches: Searches::default(),
            opponents: plan.orders.iter().any(Orders::is_choosy).then(Opponents::default),
            recruits: Recruits::new(&mut world, &plan),
            caps,
            fixed_step: plan.ruleset.fixed_step(),
            has_moves: tactics.is_some() || plan.orders.iter().any(|orders| orders.speed.is_some()),
            plan,
            tactics,
            seed,
            world,
            elapsed_nanoseconds: 0,
            passed: None,
            logged_hits: 0,
            heard_hits: None,
            given: Vec::new(),
        };
        fight.begin_turns(TickKey::new(seed, 0))?;
        // A duel's armies have met no check yet.
        if fight.field.armies.iter().any(|army| army.withdrawn.is_some())
            && let Some((_, reason)) = starts::dead_army(&fight.plan)
        {
            return Err(Error::about(Fault::SourceDead, reason));
        }
        // A log with no room counts the hits and keeps none.
        fight.world.log_events(EventKind::DamageApplied);
        fight.world.set_log_capacity(0);
        Ok(fight)
    }

    /// Deploys the waves that are due, with the rolls of `key`, and finds who acts in the next tick.
    fn begin_turns(&mut self, key: TickKey) -> Result<(), Error> {
        let Self { plan, world, field, caps, .. } = self;
        let (now, earlier) = (self.elapsed_nanoseconds, field.register.records.len());
        let deployed = field.deploy(world, plan, (now, caps), key.shared_rolls());
        deployed.as_ref().err().inspect(|error| caps.note_fault(world, error.fault()));
        caps.check()?;
        if deployed? > 0 {
            field.suspect_from(world, plan, earlier);
            self.recruits.enlist(field, world, plan, now)?;
            field.count_losses(world, plan, now)?;
        }
        field.end_auras(world)?;
        field.advance(
            world,
            plan,
            now + self.fixed_step.delta(world.ticks()).as_nanos() as u64,
            caps,
        );
        Ok(())
    }

    /// Chooses where the calculations run. It never changes the result.
    pub fn set_parallelism(&mut self, parallelism: Parallelism) {
        self.world.set_parallelism(parallelism);
    }

    /// Lets the units whose turn it is act, then runs one tick. Once the fight is over, it does
    /// nothing and gives `None`.
    ///
    /// # Errors
    /// A cap refused or dropped work, or put off requests. To go on would falsify the result, so every
    /// later step fails too. The error names the key to raise. Or a listener or the tactics failed.
    pub fn step(&mut self) -> Result<Option<TickReport>, Error> {
        let _mode = FloatMode::standard();
        self.caps.check()?;
        if self.ending().is_some() {
            return Ok(None);
        }
        let tick = self.world.ticks();
        let delta = self.fixed_step.delta(tick);
        let key = TickKey::new(self.seed, tick + 1);
        self.field.risen.clear();
        self.take_turns(key, delta)?;
        self.caps.note_backlogs(&self.world);
        self.caps.check()?;
        let report = self.world.tick(delta)?;
        self.elapsed_nanoseconds += delta.as_nanos() as u64;
        let Self { field, world, plan, elapsed_nanoseconds: now, .. } = self;
        self.recruits.enlist(field, world, plan, *now)?;
        field.count_losses(world, plan, *now)?;
        if self.ending().is_none() {
            self.begin_turns(key)?;
        }
        self.caps.check().and(Ok(Some(report)))
    }

    fn take_turns(&mut self, key: TickKey, delta: Duration) -> Result<(), Error> {
        let Self { plan, world, field, searches, caps, .. } = self;
        let (scene, lasting) = (Scene { view: world, plan, field }, TickKey::new(self.seed, 0));
        let mut prepare = |in_pool| {
            searches.begin_tick(scene, in_pool);
            if let Some(opponents) = &mut self.opponents {
                opponents.settle(scene, [key, lasting], caps, in_pool);
            }
        };
        match world.workers(field.standing.len(), LEAST_SEARCHED_IN_PARALLEL) {
            Some(workers) => workers.run(|| prepare(true)),
            None => prepare(false),
        }
        let turns = Turns {
            plan,
            field,
            searches,
            tactics: self.tactics.as_ref(),
            given: &self.given,
            caps,
            tick_start: self.elapsed_nanoseconds,
            tick_end: self.elapsed_nanoseconds + delta.as_nanos() as u64,
            key,
            lasting,
            opponents: self.opponents.as_ref(),
            passed: self.passed.as_ref(),
            all_live: field.is_up_to_date(world),
        };
        // Until someone moves, no turn can tell that earlier requests are already queued. Blocks then
        // keep the requests in the cache on their way to the queues.
        let due = field.schedule.due();
        let block = match (self.has_moves, world.workers(due.len(), 2 * BLOCK)) {
            (true, _) => due.len().max(1),
            (false, Some(pool)) => BLOCK_FOR_A_THREAD * pool.run(rayon::current_num_threads),
            (false, None) => BLOCK,
        };
        for block in due.chunks(block) {
            let receipts = world.calculate_at(block, |place, body, output| {
                turns.take_turn(body, block.get(place + TURNS_AHEAD).copied(), output);
            })?;
            let faults: Vec<_> = receipts.refused.iter().map(|refused| refused.value).collect();
            faults.into_iter().for_each(|fault| caps.note_fault(world, fault));
        }
        Ok(())
    }

    /// Steps until the fight is over.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn finish(&mut self) -> Result<BattleResult, Error> {
        while self.step()?.is_some() {}
        Ok(self.result())
    }

    /// Why the fight is over, or `None` while it goes on.
    pub fn ending(&self) -> Option<Ending> {
        let armies = &self.plan.armies;
        let mut unbeaten =
            (0..armies.len()).filter(|&army| self.field.armies[army].withdrawn.is_none());
        let Some(army) = unbeaten.clone().next() else { return Some(Ending::Draw) };
        if unbeaten.clone().all(|other| armies[other].team == armies[army].team) {
            return Some(Ending::Victory { army });
        }
        (self.world.ticks() >= self.plan.tick_limit).then(|| {
            let holder = unbeaten.find(|&army| armies[army].wins_on_time);
            holder.map_or(Ending::TimeOut, |army| Ending::Victory { army })
        })
    }

    /// The units and summons that have arrived and not fallen, by number, of the army at this place in the file.
    /// For a beaten army they are those that stood when it was beaten. There are none past the last.
    pub fn survivors(&self, army: usize) -> &[Entity] {
        let Some(army) = self.field.armies.get(army) else { return &[] };
        army.withdrawn.as_deref().unwrap_or(&self.field.standing[army.own.clone()])
    }

    /// Whether `unit` has been deployed, and is now gone, dead, or out of [health](Self::health).
    pub fn has_fallen(&self, unit: Entity) -> bool {
        self.field.register.find(unit).is_some() && is_down(&self.world, &self.plan, unit)
    }

    /// The attribute that keeps a unit standing.
    pub fn health(&self) -> maniple_core::AttributeId {
        self.plan.health
    }

    /// The world, for reading.
    pub fn view(&self) -> &View {
        &self.world
    }

    /// The world, for adding listeners, listing stages or recording. The fight counts its hits with the
    /// event log, so [release](Self::release_log) that before you use it. Do not tick.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Leaves the world's event log to you, as a new world has it. A listener then counts the hits,
    /// which is slower.
    pub fn release_log(&mut self) {
        if self.heard_hits.is_some() {
            return;
        }
        let hits = Arc::new(AtomicU64::new(self.hits()));
        self.heard_hits = Some(Arc::clone(&hits));
        self.world.observe(EventKind::DamageApplied, move |_, _| {
            hits.fetch_add(1, Ordering::Relaxed);
        });
        self.world.log_events(EventKinds::default());
        self.world.set_log_capacity(usize::MAX);
    }

    fn hits(&self) -> u64 {
        match &self.heard_hits {
            Some(hits) => hits.load(Ordering::Relaxed),
            None => self.world.dropped_events() + self.logged_hits,
        }
    }

    /// Gives each of these units an order in place of its last. A unit that has fallen keeps it for
    /// when it is revived.
    ///
    /// # Errors
    /// A unit or a target was never in this fight, an attack is on an ally, a point is missing or
    /// not finite, or an ability is not defined. Then no order is given.
    pub fn give_orders(&mut self, orders: &[(Entity, Order)]) -> Result<(), Error> {
        let numbers = orders.iter().map(|&(unit, order)| self.check_order(unit, order));
        let numbers = numbers.collect::<Result<Vec<_>, _>>()?;
        self.given.resize(self.field.register.records.len(), Order::Usual);
        numbers.into_iter().zip(orders).for_each(|(number, own)| self.given[number] = own.1);
        Ok(())
    }

    /// Whether the order would make `unit` act now. It must stand, as must its target. To move it
    /// needs a speed, and an ability must be ready and allowed, and in range unless the unit can walk.
    pub fn can_obey(&self, unit: Entity, order: Order) -> bool {
        let stands = |unit| {
            self.field.register.find(unit).is_some_and(|(_, record)| !record.is_out)
                && !is_down(&self.world, &self.plan, unit)
        };
        let (Some(body), Some(squad)) = (self.world.get(unit), self.squad_of(unit)) else {
            return false;
        };
        let tick_end =
            self.elapsed_nanoseconds + self.fixed_step.delta(self.world.ticks()).as_nanos() as u64;
        stands(unit)
            && order.target().is_none_or(stands)
            && self.check_order(unit, order).is_ok()
            && order.suits(body, &self.plan, &self.plan.squads[squad], tick_end)
    }

    /// Returns the unit's number.
    fn check_order(&self, unit: Entity, order: Order) -> Result<usize, Error> {
        let find = |entity: Entity, fault| {
            let stranger = || Error::about(fault, format!("{entity} is no unit of this fight"));
            self.unit(entity).ok_or_else(stranger)
        };
        let unit = find(unit, Fault::StaleSource)?;
        let target = order.target().map(|target| find(target, Fault::StaleTarget)).transpose()?;
        if let (Order::Attack(ally), Some(true)) = (order, target.map(|own| own.team == unit.team))
        {
            let reason = format!("{ally} is an ally of {}, and cannot be attacked", unit.entity);
            return Err(Error::about(Fault::OutOfRange, reason));
        }
        if order.point().is_some_and(|point| !point.iter().all(|axis| axis.is_finite())) {
            return Err(Fault::NonFinite.into());
        }
        let definitions = self.world.definitions();
        if let Order::Use(ability) = order
            && definitions
                .get::<AbilityDefinition>(ability)
                .is_some_and(|own| own.aim == AbilityAim::Point)
        {
            let reason = format!(
                "`{}` is aimed at a point, and the order has none",
                definitions.name(ability)
            );
            return Err(Error::about(Fault::TargetRequired, reason));
        }
        match order.ability().map(|ability| definitions.name(ability)) {
            Some("") => Err(Fault::UnknownId.into()),
            _ => Ok(unit.number),
        }
    }

    /// Starts to follow a unit, as [`Watch::new`] does. The fight's result stays the same.
    ///
    /// # Errors
    /// As for [`Watch::new`].
    pub fn watch(&mut self, unit: Entity, hits: usize) -> Result<Watch, Error> {
        let health = self.health();
        Watch::new(self.world_mut(), unit, health, hits)
    }

    /// The unit that has or had this handle.
    pub fn unit(&self, entity: Entity) -> Option<Unit<'_>> {
        let (number, record) = self.field.register.find(entity)?;
        let (number, squad) = (number as usize, &self.plan.squads[record.squad as usize]);
        let team = self.plan.armies[squad.army].team;
        let name = self.plan.ruleset.definitions().name(squad.template);
        let Squad { army, template, is_summoned, .. } = *squad;
        Some(Unit { number, entity, army, team, template, name, is_summoned })
    }

    /// Every unit that has been deployed so far, standing or not, by number. A wave adds more.
    pub fn units(&self) -> impl Iterator<Item = Unit<'_>> {
        self.field.register.records.iter().filter_map(|record| self.unit(record.entity))
    }

    pub(crate) fn has_attacks(&self) -> bool {
        self.plan.orders.iter().any(|orders| orders.attack.is_some())
    }

    /// From now on, logs `kinds` and audits effects. The log must be cleared after each step.
    pub(crate) fn keep_log(&mut self, kinds: EventKinds) {
        self.world.log_events(kinds | EventKind::DamageApplied);
        self.world.set_log_capacity(usize::MAX);
        self.world.start_audit();
    }

    /// From now on, notes the abilities that are passed over.
    pub(crate) fn keep_passed(&mut self) {
        self.passed = Some(Mutex::default());
    }

    /// The abilities that were passed over since the last call.
    pub(crate) fn take_passed(&mut self) -> impl Iterator<Item = Passed> {
        self.passed.iter_mut().flat_map(Mutex::get_mut).flat_map(|list| list.drain(..))
    }

    /// The events since the log was cleared.
    pub(crate) fn logged(&self) -> Logged<'_> {
        self.world.logged()
    }

    pub(crate) fn clear_log(&mut self) {
        self.logged_hits += self.logged().damage_applied().len() as u64;
        self.world.clear_events();
    }

    pub(crate) fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The place among the plan's squads of the unit that has or had this handle.
    #[inline]
    pub(crate) fn squad_of(&self, entity: Entity) -> Option<usize> {
        Some(self.field.register.find(entity)?.1.squad as usize)
    }

    /// By squad.
    pub(crate) fn tolls(&self) -> &[Toll] {
        &self.field.tolls
    }

    /// By army.
    pub(crate) fn shares(&self) -> Vec<Share> {
        let standing = (0..self.plan.armies.len()).flat_map(|army| self.survivors(army));
        let standing = standing.filter_map(|&unit| {
            Some((self.squad_of(unit)?, tolls::health(&self.world, &self.plan, unit)))
        });
        tolls::shares(&self.plan, &self.field.tolls, standing)
    }

    /// The state so far. It hashes the whole world, so it is not for every tick.
    pub fn result(&self) -> BattleResult {
        let _mode = FloatMode::standard();
        let squads = self.field.tolls.iter().zip(&self.field.fallen);
        let by_squad = squads.map(|(toll, fallen)| (toll.arrived, toll.arrived - fallen));
        BattleResult {
            seed: self.seed,
            ending: self.ending(),
            ticks: self.world.ticks(),
            duration: Duration::from_nanos(self.elapsed_nanoseconds),
            hits: self.hits(),
            measure: self.plan.measure(),
            armies: count_armies(&self.plan, by_squad, &self.shares(), self.ending()),
            state_hash: self.world.state_hash(),
        }
    }
}
