//! Requests, from the columns that `maniple._columns` makes of their fields.

use maniple::{AbilityOp, ChangeOp, Command, Damage, Definitions, Outcome, View};
use maniple_c::adapter::{id_of_bits, made_by};
use maniple_c::*;
use pyo3::IntoPyObjectExt;
use pyo3::buffer::Element;
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyByteArray, PyDict, PyString};

use crate::arrays::{Column, bytes};
use crate::errors::{Raised, Result, invalid};
use crate::names;
use crate::records::Namer;
use crate::world::World;

/// What a hit reads of its source, kept for later.
#[pyclass(frozen, module = "maniple")]
pub struct CapturedSource(pub ManipleCapturedSource);

/// Writes one field of a request.
type Setter<T> = fn(&mut ManipleRequest, T);

type Axes = [Column<f32>; 3];

macro_rules! setters {
    ($($field:ident $(if $flag:ident)?),+) => {
        &[$((stringify!($field), |request, value| {
            request.$field = value;
            $(request.$flag = true;)?
        })),+]
    };
}

// The fields that a hit in bulk lacks.
const WHOLE: &[(&str, Setter<u64>)] =
    setters!(number, source_id, actor, source_actor, impact_detail);
const COUNTS: &[(&str, Setter<i64>)] = setters!(count if has_count);
const FLOATS: &[(&str, Setter<f32>)] = setters!(cooldown if has_cooldown, shared_cooldown if has_shared_cooldown, charges if has_charges);
const IDS: &[(&str, Setter<u32>)] = setters!(damage_type, credited_ability);
const POINTS: &[(&str, Setter<[f32; 3]>)] = setters!(
    position, point if has_point, direction if has_direction, origin if has_origin,
    impact if has_impact, impact_normal if has_impact
);
/// The fields that it has.
const OF_BARE_HITS: [&str; 7] =
    ["source", "target", "id", "value", "penetration", "roll", "shield_bypass"];

/// The fields of [`ManipleRequest`], for any number of rows. Its ids are the engine's, not C's.
pub struct Batch {
    blank: ManipleRequest,
    source: Column<u64>,
    target: Column<u64>,
    id: Column<u32>,
    value: Column<f32>,
    penetration: Column<f32>,
    crit_roll: Column<f32>,
    shield_bypass: Column<f32>,
    whole: Vec<(Setter<u64>, Column<u64>)>,
    counts: Vec<(Setter<i64>, Column<i64>)>,
    floats: Vec<(Setter<f32>, Column<f32>)>,
    ids: Vec<(Setter<u32>, Column<u32>)>,
    points: Vec<(Setter<[f32; 3]>, Axes)>,
    values: Vec<(u32, Column<f32>)>,
    snapshot: Option<ManipleSnapshot>,
    captured: Option<Py<CapturedSource>>,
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

    /// Those of `setters` whose fields are given, each with what `read` makes of its field.
    fn given<T, C>(
        &self,
        setters: &[(&str, Setter<T>)],
        read: impl Fn(Bound<PyAny>) -> Result<C>,
    ) -> Result<Vec<(Setter<T>, C)>> {
        let mut found = Vec::new();
        for (key, given) in self.fields {
            let key = key.extract::<&str>()?;
            if let Some(&(_, setter)) = setters.iter().find(|own| own.0 == key) {
                found.push((setter, read(given)?));
            }
        }
        Ok(found)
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
    pub fn new(kind: u32, fields: &Bound<PyDict>, rows: usize, view: &View) -> Result<Self> {
        let own = Fields { fields, names: view.definitions(), rows };
        let mut blank = ManipleRequest::new(kind);
        blank.has_roll = fields.contains("roll")?.into();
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
        let mut bare_hits = kind == MANIPLE_REQUEST_DAMAGE;
        for key in fields.keys() {
            bare_hits &= OF_BARE_HITS.contains(&key.extract()?);
        }
        let captured = fields.get_item("captured")?.map(|own| own.extract().map_err(PyErr::from));
        let axes = |axes: Bound<PyAny>| {
            let [x, y, z] =
                axes.extract::<[Bound<PyAny>; 3]>()?.map(|axis| Column::new(&axis, rows));
            Ok([x?, y?, z?])
        };
        Ok(Self {
            source: own.column("source", blank.source)?,
            target: own.column("target", blank.target)?,
            id: own.named(fields.get_item("id")?)?,
            value: own.column("value", blank.value)?,
            penetration: own.column("penetration", blank.penetration)?,
            crit_roll: own.column("roll", blank.roll)?,
            shield_bypass: own.column("shield_bypass", blank.shield_bypass)?,
            whole: own.given(WHOLE, |given| Column::new(&given, rows))?,
            counts: own.given(COUNTS, |given| Column::new(&given, rows))?,
            floats: own.given(FLOATS, |given| Column::new(&given, rows))?,
            ids: own.given(IDS, |given| own.named(Some(given)))?,
            points: own.given(POINTS, axes)?,
            snapshot: snapshot.transpose()?,
            captured: captured.transpose()?,
            bare_hits,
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

    /// Lends `body` one row, whose pointers are valid until it returns.
    pub fn row<T>(&self, row: usize, body: impl FnOnce(&ManipleRequest) -> T) -> T {
        let values = self.values.iter();
        let values =
            values.map(|(id, own)| ManipleValue { id: id_of_bits(*id), value: own.get(row) });
        let values: Vec<_> = values.collect();
        let mut request = ManipleRequest {
            source: self.source.get(row),
            target: self.target.get(row),
            id: id_of_bits(self.id.get(row)),
            value: self.value.get(row),
            penetration: self.penetration.get(row),
            roll: self.crit_roll.get(row),
            shield_bypass: self.shield_bypass.get(row),
            values: values.as_ptr(),
            value_count: values.len(),
            snapshot: self.snapshot.as_ref().map_or(std::ptr::null(), std::ptr::from_ref),
            captured: self.captured.as_ref().map_or(std::ptr::null(), |own| &raw const own.get().0),
            ..self.blank
        };
        self.whole.iter().for_each(|(set, own)| set(&mut request, own.get(row)));
        self.counts.iter().for_each(|(set, own)| set(&mut request, own.get(row)));
        self.floats.iter().for_each(|(set, own)| set(&mut request, own.get(row)));
        self.ids.iter().for_each(|(set, own)| set(&mut request, id_of_bits(own.get(row))));
        for (set, axes) in &self.points {
            set(&mut request, axes.each_ref().map(|axis| axis.get(row)));
        }
        body(&request)
    }

    fn command(&self, row: usize, view: &View) -> Result<Command> {
        // SAFETY: `row` keeps the request's pointers valid.
        Ok(self.row(row, |request| unsafe { request.command(view) })?)
    }
}

/// Returns a queued request's number, or else what the request made, or its outcome.
#[pyfunction]
pub fn submit(world: &World, kind: u32, fields: &Bound<PyDict>, queued: bool) -> Result<Py<PyAny>> {
    let py = fields.py();
    world.change(|held| {
        changing!(held, |engine| {
            let command = Batch::new(kind, fields, 1, engine)?.command(0, engine)?;
            if queued {
                return Ok(engine.queue(command)?.number().into_py_any(py)?);
            }
            Ok(match engine.apply(command)? {
                own @ (Outcome::Done
                | Outcome::Attribute(_)
                | Outcome::Tag(_)
                | Outcome::Damage(_)) => Namer(py, engine.definitions()).outcome(&own),
                own => made_by(&own).into_py_any(py),
            }?)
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
    let py = module.py();
    module.add(
        "REQUEST_KINDS",
        REQUESTS.iter().map(|own| (own.name, own.number)).into_py_dict(py)?,
    )?;
    // For the test that the package has each request that Rust has, with each of its fields.
    let fields = Command::KINDS.iter().map(|&name| {
        let shape = REQUESTS.iter().filter(|own| own.name == name);
        let fields = shape.flat_map(|own| own.required.iter().chain(own.optional));
        let fields = fields.flat_map(|own| match own.field {
            "context" => &CONTEXT_FIELDS[..],
            _ => std::slice::from_ref(&own.field),
        });
        (name, Vec::from_iter(fields))
    });
    module.add("REQUEST_FIELDS", fields.into_py_dict(py)?)?;
    let ops = [
        (
            MANIPLE_REQUEST_CHANGE_ATTRIBUTE,
            Vec::from_iter(ChangeOp::ALL.iter().map(|op| op.name())),
        ),
        (MANIPLE_REQUEST_CHANGE_ABILITY, Vec::from_iter(AbilityOp::ALL.iter().map(|op| op.name()))),
    ];
    module.add("OPS", ops.into_py_dict(py)?)?;
    module.add_class::<CapturedSource>()?;
    add!(module: submit apply_many queue_many);
    Ok(())
}
