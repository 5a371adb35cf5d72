//! `--report`: one HTML page that needs no other file and no network. Its scripts draw it from JSON.

mod map;
mod matrix;
mod packed;

use maniple::scenario::{Battle, Study, StudyResult, Sweep, SweepPoint};
use serde_json::{Value, json};

use super::findings::{self, After, Findings};
use super::single::{self, Notes, Run};
use super::source::Source;
use crate::commands::replay::Recorder;
use crate::failure::Failure;
use crate::output::Kind;

pub(super) const KIND: Kind = Kind {
    option: "--report",
    name: "a report",
    recognizes: |head| String::from_utf8_lossy(head).contains("<title>Maniple report</title>"),
};

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = concat!(
    include_str!("basics.js"),
    include_str!("looks.js"),
    include_str!("table.js"),
    include_str!("charts.js"),
    include_str!("crowd.js"),
    include_str!("map.js"),
    include_str!("study.js"),
    include_str!("versions.js"),
    include_str!("pairs.js"),
    include_str!("matrix.js"),
    include_str!("page.js"),
);

pub(super) fn of_one(source: &Source, battle: &Battle, study: &StudyResult, run: &Run) -> String {
    assemble(source, battle, study.seed, &study.headline, detail(source, study, run))
}

/// Fights the first run again for the map: that of a sweep's most even value, or that after a change.
pub(super) fn of_many(
    source: &Source,
    battle: &Battle,
    study: &Study,
    findings: &Findings,
) -> Result<String, Failure> {
    let filmed = |source: &Source, result: &StudyResult| -> Result<_, Failure> {
        let notes = Notes { is_filmed: true, is_counted: false };
        let run = single::fight(&source.load()?, result.seed, &Recorder::default(), notes)?;
        Ok(detail(source, result, &run))
    };
    let mut data;
    match findings {
        Findings::Runs(result) => data = filmed(source, result)?,
        Findings::Matrix(found) => {
            data = json!({ "matrix": matrix::data(source, battle, study, found)? });
        }
        Findings::MatrixComparison(found, After { source: changed, changes }) => {
            let after = matrix::data(changed, &changed.load_whole()?, study, &found.after)?;
            data = json!({ "matrix": after });
            data["matrix_comparison"] = json!({
                "changes": changes,
                "matchups": found.changes, "before": found.before.ranking,
                "added": found.added, "removed": found.removed,
            });
        }
        Findings::Gate(found) => data = json!({ "gate": found }),
        Findings::Comparison(found, After { source: changed, changes }) => {
            data = filmed(changed, &found.after)?;
            data["comparison"] = json!({
                "changes": changes,
                "before": found.before, "outliers": outliers(source, &found.before),
                "armies": found.armies, "seconds": found.seconds,
            });
        }
        Findings::Sweep(found @ Sweep { key, points, even, nearest, .. }) => {
            let has_sizes = found.sizes_differ();
            let SweepPoint { value, study: result, .. } = &points[*nearest];
            data = filmed(&findings::at_value(source, key, *value), result)?;
            let points = points.iter().map(|SweepPoint { value, study: result, .. }| {
                let (time, point) = (&result.duration, findings::at_value(source, key, *value));
                json!({
                    "value": value,
                    "sizes": has_sizes.then(|| super::columns::sizes(result)),
                    "wins": result.armies.iter().map(|army| &army.wins).collect::<Vec<_>>(),
                    "margins": result.armies.iter().map(|army| &army.margin).collect::<Vec<_>>(),
                    "undecided": result.draws.rate + result.time_outs.rate,
                    "seconds": time.p50,
                    "command": format!("{} --runs {} --seed {}", point.command(), result.runs, result.seed),
                })
            });
            data["sweep"] = json!({
                "key": key, "shown": value, "even_point": even,
                "points": points.collect::<Vec<_>>(),
            });
        }
    }
    Ok(assemble(source, battle, study.seed(), findings.headline(), data))
}

fn detail(source: &Source, study: &StudyResult, run: &Run) -> Value {
    let busy = run.timing.phases.iter().filter(|total| total.operations > 0);
    let phases = (busy.map(|total| (total.phase.name(), total.time)))
        .chain([("turns and roll call", run.timing.driver())])
        .map(|(name, time)| json!({ "name": name, "seconds": time.as_secs_f64() }));
    let explain = format!("{} --seed {}", source.explain_command(), study.seed);
    json!({
        "study": study, "outliers": outliers(source, study),
        "film": run.film.as_ref().map(map::data), "explain": explain,
        "phases": phases.collect::<Vec<_>>(),
    })
}

fn outliers(source: &Source, study: &StudyResult) -> Vec<Value> {
    let rows = study.outliers.iter().map(|outlier| {
        let mut row = json!(outlier);
        row["command"] = format!("{} --seed {}", source.command(), outlier.seed).into();
        row
    });
    rows.collect()
}

fn assemble(
    source: &Source,
    battle: &Battle,
    seed: u64,
    headline: &str,
    mut data: Value,
) -> String {
    (data["headline"], data["header"]) = (headline.into(), source.header(battle).into());
    // JavaScript would round a large seed that came as a number.
    data["seed"] = seed.to_string().into();
    // With no `<`, no name can end the element. The data goes in last, so none can pass for a marker.
    let data = data.to_string().replace('<', "\\u003c");
    PAGE.replace("/*style*/", STYLE).replace("/*script*/", SCRIPT).replacen("/*data*/", &data, 1)
}
