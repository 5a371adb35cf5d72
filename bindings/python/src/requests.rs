//! Requests, from the columns that `maniple._columns` makes of their fields.

use maniple::{ChangeTag, Damage, Definitions, Outcome, TagId, View};
use maniple_c::adapter::{entity, id_of_bits, made_by};
use maniple_c::*;
use pyo3::buffer::Element;
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyByteArray, PyDict, PyString};

use crate::arrays::{Column, bytes};
use crate::errors::{Raised, Result, invalid};
use crate::names;
use crate::world::World;

/// The fields of [`ManipleRequest`], for any number of rows. Its ids are the engine's, not C's.
struct Batch {
    blank: ManipleRequest,
    source: Column<u64>,
    target: Column<u64>,
    number: Column<u64>,
    source_id: Column<u64>,
    count: Column<i64>,
    id: Column<u32>,
    damage_type: Column<u32>,
    value: Column<f32>,
    penetration: Column<f32>,
    crit_roll: Column<f32>,
    shield_bypass: Column<f32>,
    position: [Column<f32>; 3],
    values: Vec<(u32, Column<f32>)>,
    snapshot: Option<ManipleSnapshot>,
    /// Whether the rows are hits with no type and no context.
    bare_hits: bool,
}

struct Fields<'a, 'py> {
    fields: &'a Bound<'py, PyDict>,
    names: &'a Definitions,
    rows: usize,
}

impl Fields<'_, '_> {
    fn column<T>(&self, key: &str, default: T) -> Result<Column<T>>
    where
        T: Element + for<'a, 'py> FromPyObject<'a, 'py>,
    {
        let given = self.fields.get_item(key)?;
        given.map_or(Ok(Column::constant(default)), |given| Column::new(&given, self.rows))
    }

    /// A pair of a kind and a name, or of a kind and ids.
    fn named(&self, pair: Option<Bound<PyAny>>) -> Result<Column<u32>> {
        let Some(pair) = pair else { return Ok(Column::constant(MANIPLE_NONE)) };
        let (kind, given): (Bound<PyString>, Bound<PyAny>) = pair.extract()?;
        match given.cast::<PyString>() {
            Ok(name) => names::id(self.names, kind.to_str()?, name.to_str()?).map(Column::constant),
            Err(_) => Column::new(&given, self.rows),
        }
    }
}

impl Batch {
    fn new(kind: u32, fields: &Bound<PyDict>, rows: usize, view: &View) -> Result<Self> {
        let own = Fields { fields, names: view.definitions(), rows };
        let mut blank = ManipleRequest::new(kind);
        blank.has_roll = fields.contains("crit_roll")?.into();
        blank.op = own.column("op", blank.op)?.get(0);
        let mut values = Vec::new();
        if let Some(given) = fields.get_item("values")? {
            for (name, value) in given.extract::<Vec<(Bound<PyAny>, Bound<PyAny>)>>()? {
                values.push((own.named(Some(name))?.get(0), Column::new(&value, rows)?));
            }
        }
        let snapshot = fields.get_item("snapshot")?.map(|json| -> Result<_> {
            let snapshot = serde_json::from_str(&json.extract::<String>()?);
            Ok(ManipleSnapshot(snapshot.map_err(invalid)?))
        });
        let attached = fields.contains("damage_type")? || fields.contains("source_id")?;
        Ok(Self {
            source: own.column("source", blank.source)?,
            target: own.column("target", blank.target)?,
            number: own.column("number", blank.number)?,
            source_id: own.column("source_id", blank.source_id)?,
            count: own.column("count", 1)?,
            id: own.named(fields.get_item("id")?)?,
            damage_type: own.named(fields.get_item("damage_type")?)?,
            value: own.column("value", blank.value)?,
            penetration: own.column("penetration", blank.penetration)?,
            crit_roll: own.column("crit_roll", blank.roll)?,
            shield_bypass: own.column("shield_bypass", blank.shield_bypass)?,
            position: [own.column("x", 0.0)?, own.column("y", 0.0)?, own.column("z", 0.0)?],
            snapshot: snapshot.transpose()?,
            bare_hits: kind == MANIPLE_REQUEST_DAMAGE && !attached && values.is_empty(),
            values,
            blank,
        })
    }

    /// The first `rows` rows, if they are `bare_hits`.
    #[inline(always)]
    fn hits(&self, rows: usize) -> impl Iterator<Item = Damage> {
        let [source, target] = [&self.source, &self.target].map(|own| own.cells(rows));
        let (definition, has_roll) = (self.id.cells(rows), self.blank.has_roll);
        let [amount, penetration, crit_roll, shield_bypass] =
            [&self.value, &self.penetration, &self.crit_roll, &self.shield_bypass]
                .map(|own| own.cells(rows));
        (0..rows).map(
            #[inline(always)]
            // SAFETY: each column was asked for `rows` cells.
            move |row| unsafe {
                ManipleHit {
                    source: source.get(row),
                    target: target.get(row),
                    definition: id_of_bits(definition.get(row)),
                    amount: amount.get(row),
                    penetration: penetration.get(row),
                    roll: crit_roll.get(row),
                    has_roll,
                    shield_bypass: shield_bypass.get(row),
                    damage_type: 0,
                }
                .request()
            },
        )
    }

    fn command(&self, row: usize, view: &View) -> Result<maniple::Command> {
        if self.blank.kind == MANIPLE_REQUEST_CHANGE_TAG {
            // C reads a count of 0 as the default of 1. In Python it is 0.
            let (target, tag) = (entity(self.target.get(row)), TagId::from_bits(self.id.get(row)));
            return Ok(ChangeTag::new(target, tag, self.count.get(row)).into());
        }
        let values = self
            .values
            .iter()
            .map(|(id, own)| ManipleValue { id: id_of_bits(*id), value: own.get(row) });
        let values: Vec<_> = values.collect();
        let request = ManipleRequest {
            source: self.source.get(row),
            target: self.target.get(row),
            number: self.number.get(row),
            source_id: self.source_id.get(row),
            id: id_of_bits(self.id.get(row)),
            damage_type: id_of_bits(self.damage_type.get(row)),
            value: self.value.get(row),
            penetration: self.penetration.get(row),
            roll: self.crit_roll.get(row),
            shield_bypass: self.shield_bypass.get(row),
            position: self.position.each_ref().map(|axis| axis.get(row)),
            values: values.as_ptr(),
            value_count: values.len(),
            snapshot: self.snapshot.as_ref().map_or(std::ptr::null(), std::ptr::from_ref),
            ..self.blank
        };
        // SAFETY: both pointers outlive the call.
        Ok(unsafe { request.command(view) }?)
    }
}

/// What `Request._result` takes.
#[derive(IntoPyObject)]
pub enum Returned {
    Number(u64),
    Values((f32, f32)),
    Counts((u32, u32)),
    Hit((f32, f32, f32, f32, f32, bool, bool)),
}

impl From<Outcome> for Returned {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Attribute(change) => Self::Values((change.old, change.new)),
            Outcome::Tag(change) => Self::Counts((change.old, change.new)),
            Outcome::Damage(hit) => Self::Hit((
                hit.final_damage,
                hit.shield_damage,
                hit.health_damage,
                hit.health_after,
                hit.overkill,
                hit.critical,
                hit.killed,
            )),
            other => Self::Number(made_by(&other)),
        }
    }
}

#[pyfunction]
pub fn submit(world: &World, kind: u32, fields: &Bound<PyDict>, queued: bool) -> Result<Returned> {
    world.change(|held| {
        changing!(held, |engine| {
            let command = Batch::new(kind, fields, 1, engine)?.command(0, engine)?;
            Ok(match queued {
                true => Returned::Number(engine.queue(command)?.number()),
                false => engine.apply(command)?.into(),
            })
        })
    })
}

/// A call in bulk stops at its first refusal, whose exception says how many rows came before.
fn stopped(py: Python, done: usize, refusal: maniple::Error) -> Raised {
    let Raised(error) = refusal.into();
    Raised(error.value(py).setattr("done", done).err().unwrap_or(error))
}

/// Returns what each row made.
#[pyfunction]
pub fn apply_many(
    world: &World,
    kind: u32,
    fields: &Bound<PyDict>,
    rows: usize,
) -> Result<Py<PyByteArray>> {
    let (py, mut made) = (fields.py(), Vec::new());
    made.try_reserve_exact(rows).map_err(|error| PyMemoryError::new_err(error.to_string()))?;
    world.change(|held| {
        changing!(held, |engine| {
            let batch = Batch::new(kind, fields, rows, engine)?;
            for row in 0..rows {
                match engine.apply(batch.command(row, engine)?) {
                    Ok(outcome) => made.push(made_by(&outcome)),
                    Err(refusal) => {
                        let Raised(error) = stopped(py, row, refusal);
                        error.value(py).setattr("_made", bytes(py, made.drain(..))?)?;
                        return Err(error.into());
                    }
                }
            }
            bytes(py, made.drain(..))
        })
    })
}

/// Returns the number of the first row's request.
#[pyfunction]
pub fn queue_many(
    world: &World,
    kind: u32,
    fields: &Bound<PyDict>,
    rows: usize,
) -> Result<Option<u64>> {
    let py = fields.py();
    let first = world.change(|held| {
        changing!(held, |engine| {
            let batch = Batch::new(kind, fields, rows, engine)?;
            if batch.bare_hits {
                let queued = engine.queue_all(batch.hits(rows));
                return match queued.refusal {
                    Some(refusal) => Err(stopped(py, queued.accepted, refusal)),
                    None => Ok(queued.first),
                };
            }
            let mut first = None;
            for row in 0..rows {
                let id = engine.queue(batch.command(row, engine)?);
                first.get_or_insert(id.map_err(|refusal| stopped(py, row, refusal))?);
            }
            Ok(first)
        })
    })?;
    Ok(first.filter(|_| rows > 0).map(|id| id.number()))
}

pub fn describe(module: &Bound<PyModule>) -> PyResult<()> {
    let kinds = [
        ("Spawn", MANIPLE_REQUEST_SPAWN),
        ("Destroy", MANIPLE_REQUEST_DESTROY),
        ("SetPosition", MANIPLE_REQUEST_SET_POSITION),
        ("AddAttribute", MANIPLE_REQUEST_ADD_ATTRIBUTE),
        ("RemoveAttribute", MANIPLE_REQUEST_REMOVE_ATTRIBUTE),
        ("BindActor", MANIPLE_REQUEST_BIND_ACTOR),
        ("UnbindActor", MANIPLE_REQUEST_UNBIND_ACTOR),
        ("ChangeAttribute", MANIPLE_REQUEST_CHANGE_ATTRIBUTE),
        ("ChangeTag", MANIPLE_REQUEST_CHANGE_TAG),
        ("ApplyEffect", MANIPLE_REQUEST_APPLY_EFFECT),
        ("RemoveEffect", MANIPLE_REQUEST_REMOVE_EFFECT),
        ("Damage", MANIPLE_REQUEST_DAMAGE),
        ("Launch", MANIPLE_REQUEST_LAUNCH),
        ("ReportImpact", MANIPLE_REQUEST_REPORT_IMPACT),
        ("CancelFlight", MANIPLE_REQUEST_CANCEL_FLIGHT),
        ("Grant", MANIPLE_REQUEST_GRANT),
        ("Revoke", MANIPLE_REQUEST_REVOKE),
        ("Activate", MANIPLE_REQUEST_ACTIVATE),
        ("Cancel", MANIPLE_REQUEST_CANCEL),
        ("Interrupt", MANIPLE_REQUEST_INTERRUPT),
        ("RestoreState", MANIPLE_REQUEST_RESTORE_STATE),
        ("RestoreAttributes", MANIPLE_REQUEST_RESTORE_ATTRIBUTES),
        ("SetSeed", MANIPLE_REQUEST_SET_SEED),
    ];
    let ops = [("add", MANIPLE_OP_ADD), ("set", MANIPLE_OP_SET), ("multiply", MANIPLE_OP_MULTIPLY)];
    module.add("REQUEST_KINDS", kinds.into_py_dict(module.py())?)?;
    module.add("OPS", ops.into_py_dict(module.py())?)?;
    module.add_function(wrap_pyfunction!(submit, module)?)?;
    module.add_function(wrap_pyfunction!(apply_many, module)?)?;
    module.add_function(wrap_pyfunction!(queue_many, module)?)
}
