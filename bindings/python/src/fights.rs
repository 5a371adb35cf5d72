//! One fight, whole or step by step.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use maniple::scenario::{self, Ending, Order};
use maniple::{AbilityId, Entity};
use maniple_c::adapter::{entity, optional};
use maniple_cli::fight_json;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::arrays::{Column, bytes};
use crate::battles::Battle;
use crate::errors::{Result, invalid};
use crate::threads::interruptibly;
use crate::world::World;

#[pyfunction]
pub fn fight(py: Python, battle: &Battle, seed: u64, threads: usize) -> Result<String> {
    let is_stopped = AtomicBool::new(false);
    let work = || -> std::result::Result<_, maniple::Error> {
        let mut fight = battle.0.start(seed)?;
        while fight.ending().is_none() && !is_stopped.load(Ordering::Relaxed) {
            fight.step()?;
        }
        Ok(fight.result())
    };
    let result = interruptibly(py, threads, work, || is_stopped.store(true, Ordering::Relaxed))??;
    Ok(fight_json(&result, None).to_string())
}

/// Between calls, the fight's world is in `world`, where Python can use it as any other.
#[pyclass(frozen, module = "maniple._native")]
pub struct Fight {
    fight: Mutex<scenario::Fight>,
    #[pyo3(get)]
    world: Py<World>,
}

/// A fight that has its world, until this is dropped.
struct Reunited<'a>(&'a mut scenario::Fight, &'a mut maniple::World);

impl Drop for Reunited<'_> {
    fn drop(&mut self) {
        std::mem::swap(self.0.world_mut(), self.1);
    }
}

impl Fight {
    fn with<T>(&self, body: impl FnOnce(&mut scenario::Fight) -> Result<T>) -> Result<T> {
        self.world.get().whole(|own| {
            // The world's guard lets in one call at a time.
            let mut fight = self.fight.lock().unwrap_or_else(PoisonError::into_inner);
            std::mem::swap(fight.world_mut(), &mut own.world);
            body(Reunited(&mut fight, &mut own.world).0)
        })
    }
}

/// An order's kind and its rows, and then its units, targets, abilities and the axes of its points.
#[derive(FromPyObject)]
struct Orders<'py>(String, usize, [Bound<'py, PyAny>; 3], Option<[Bound<'py, PyAny>; 3]>);

impl Orders<'_> {
    fn read(self) -> Result<Vec<(Entity, Order)>> {
        let Self(kind, rows, [units, targets, abilities], axes) = self;
        let (units, targets) = (Column::new(&units, rows)?, Column::new(&targets, rows)?);
        let abilities = Column::new(&abilities, rows)?;
        let axes = axes.iter().flatten().map(|axis| Column::new(axis, rows));
        let axes = axes.collect::<Result<Vec<_>>>()?;
        let order = |row| {
            let point = axes.as_array::<3>().map(|axes| axes.each_ref().map(|own| own.get(row)));
            let ability = AbilityId::from_bits(abilities.get(row));
            let order = match (&*kind, optional(targets.get(row)), point) {
                ("resume", ..) => Order::Usual,
                ("wait", ..) => Order::Wait,
                ("move", _, Some(point)) => Order::Move(point),
                ("attack", ..) => Order::Attack(entity(targets.get(row))),
                ("use", None, None) => Order::Use(ability),
                ("use", Some(target), None) => Order::UseOn(ability, target),
                ("use", None, Some(point)) => Order::UseAt(ability, point),
                _ => return Err(invalid("an order has a `target` or a `point`, and not both")),
            };
            Ok((entity(units.get(row)), order))
        };
        (0..rows).map(order).collect()
    }
}

#[pymethods]
impl Fight {
    #[new]
    fn new(py: Python, battle: &Battle, seed: u64, parallel: bool) -> Result<Self> {
        let mut fight = interruptibly(py, usize::from(!parallel), || battle.0.start(seed), || ())??;
        fight.release_log();
        let world = World::of_fight(battle.0.ruleset(), fight.world_mut(), parallel)?;
        Ok(Self { fight: fight.into(), world: Py::new(py, world)? })
    }

    fn step(&self, py: Python) -> Result<bool> {
        py.detach(|| self.with(|fight| Ok(fight.step()?.is_some())))
    }

    fn ending(&self) -> Result<Option<&'static str>> {
        self.with(|fight| Ok(fight.ending().map(Ending::name)))
    }

    fn result(&self) -> Result<String> {
        self.with(|fight| Ok(fight_json(&fight.result(), None).to_string()))
    }

    /// The fields of `UNIT_DTYPE` for each unit.
    fn units(&self, py: Python) -> Result<Py<PyByteArray>> {
        self.with(|fight| {
            let rows = fight.units().flat_map(|unit| {
                let (army, team, template) =
                    (unit.army as u64, unit.team as u64, unit.template.to_bits());
                [
                    unit.entity.to_bits(),
                    army,
                    team,
                    template.into(),
                    unit.is_summoned.into(),
                    fight.has_fallen(unit.entity).into(),
                ]
            });
            bytes(py, Vec::from_iter(rows).into_iter())
        })
    }

    fn survivors(&self, py: Python, army: usize) -> Result<Py<PyByteArray>> {
        self.with(|fight| bytes(py, fight.survivors(army).iter().map(|unit| unit.to_bits())))
    }

    fn give_orders(&self, orders: Orders) -> Result {
        let orders = orders.read()?;
        self.with(|fight| Ok(fight.give_orders(&orders)?))
    }

    fn can_obey(&self, py: Python, orders: Orders) -> Result<Py<PyByteArray>> {
        let orders = orders.read()?;
        self.with(|fight| bytes(py, orders.iter().map(|&(unit, own)| fight.can_obey(unit, own))))
    }
}
