//! `docs/reference/limits.md` has every limit of the code, at the value that the code gives it.

use std::collections::BTreeSet;
use std::fs;

use maniple::scenario::{Format, parse_definitions};
use maniple::{ChangeTag, Limits, Queue, World};

use crate::reference::{assert_lists, read, rows};

const PAGE: &str = "reference/limits.md";

/// How a row of the page begins, and the file and name of its constant.
const STATED: &str = "
    The greatest value of        | core/src/limits.rs MOST_ENTITIES
    Different tags on one        | core/src/authored/template.rs DEFAULT_TAG_CAPACITY
    Host columns, and            | phases/src/state/host_data.rs MOST_OF_A_KIND
    Bytes in one value           | phases/src/state/host_data.rs LARGEST_COLUMN_BYTES
    Attributes, and likewise     | phases/src/pass/untyped.rs MOST_UNTYPED
    Policies                     | phases/src/host/policy.rs MOST_POLICIES
    Listener calls               | phases/src/run/engine.rs DEEPEST_LISTENER
    Effects that one preview     | phases/src/read/forecast.rs MOST_EFFECTS
    Different reasons            | phases/src/state/denials.rs RECENT
    Bytes in a name              | core/src/names.rs LONGEST_NAME
    Names of one kind            | core/src/names.rs MOST_NAMES
    Entries in one list          | core/src/rules/check.rs LONGEST_LIST
    Formulas in one effect       | core/src/rules/effect.rs MOST_CAPTURED
    Bytes in a formula           | core/src/rules/parser.rs LONGEST_FORMULA
    Levels of nesting            | core/src/rules/parser.rs DEEPEST_NESTING
    Values read by               | core/src/rules/reroll.rs MOST_READINGS
    Attributes in a damage       | core/src/rules/damage.rs MOST_CARRIED
    Versions of one kind of definition at once | core/src/registry.rs MOST_INDEXES
    Versions of one kind of definition in the  | core/src/registry.rs LAST_ID
    Dice in one roll             | core/src/formula/rolls.rs MOST_DICE
    Dice in one roll             | scenario/src/roster/dice.rs MOST_DICE
    Sides of a die               | core/src/formula/rolls.rs MOST_SIDES
    Sides of a die               | scenario/src/roster/dice.rs MOST_SIDES
    The exponent                 | core/src/formula/arithmetic.rs LARGEST_EXPONENT
    A shot's pierce              | core/src/rules/projectile.rs MOST_PIERCED
    Shots in a fan               | core/src/rules/projectile.rs MOST_IN_FAN
    A chain's jumps              | core/src/rules/area.rs MOST_JUMPS
    Summons                      | core/src/rules/steps.rs MOST_SUMMONED
    A definition file            | scenario/src/document/bytes.rs MOST_BYTES
    Tables and lists             | scenario/src/document/node.rs DEEPEST
    Ticks in one step            | scenario/src/script/verbs.rs MOST_TICKS
    Rows of a roster             | scenario/src/roster/grid.rs MOST_ROWS
    Title rows                   | scenario/src/roster/grid.rs MOST_TITLE_ROWS
    A workbook                   | scenario/src/roster/workbook/package.rs MOST_UNPACKED_BYTES
    Cells in a sheet             | scenario/src/roster/workbook/cells.rs MOST_CELLS
    The text in those cells      | scenario/src/roster/workbook/cells.rs MOST_TEXT_BYTES
    A save or a replay           | phases/src/codec/envelope.rs MOST_BYTES
    Old versions                 | phases/src/persist/adoption.rs MOST_ADDED
    Memory that loading          | phases/src/persist/load/rows.rs MOST_ARCHETYPE_BYTES
    Armies                       | scenario/src/battle/outline.rs MOST_ARMIES
    Groups, in all               | scenario/src/battle/outline.rs MOST_GROUPS
    Groups times                 | scenario/src/battle/muster.rs MOST_SQUADS
    An attack's hits             | scenario/src/battle/plan.rs MOST_HITS
    Kinds of unit                | scenario/src/study/pairs.rs MOST_KINDS
    Steps in a sweep             | scenario/src/study/sweep.rs MOST_STEPS
    Bytes in one of a client's   | net/src/wire/envelope.rs LEAST_PACKET_BYTES
    The greatest packet_bytes    | net/src/wire/envelope.rs MOST_PACKET_BYTES
    A client's packets           | net/src/server/session.rs MOST_PACKETS_BETWEEN_UPDATES
    A client's requests          | net/src/wire/input.rs MOST_PENDING
    A client's predictions       | net/src/client/replica.rs MOST_PREDICTIONS
    One entity's attributes      | net/src/wire/parts.rs MOST_LISTED
    Hits and kills that wait     | net/src/server/mod.rs MOST_REPORTS
    Updates for which            | net/src/server/reports.rs MOST_AGE_UPDATES
    Events that wait             | net/src/client/mod.rs MOST_WAITING_EVENTS
    Entity indexes               | net/src/client/replica.rs USUAL_SLOTS
    Archetypes on a replica      | phases/src/world/replica.rs MOST_TABLES";

/// The constants that are named as limits, and refuse nothing that a user can ask for. They tune an
/// algorithm, shorten a message, or follow from a limit that is stated.
const UNSTATED: &str = "
    core: MOST_COUNTERPARTS MOST_KINDS_OF_DICE MOST_REGISTERS MOST_RESERVED MOST_TOLERANCE MOST_VALUES
    phases: LONGEST_WITH_ACTORS MOST MOST_BACKLOG MOST_BYTES MOST_COUNTED MOST_LAUNCH_VALUES MOST_LINKS
    phases: MOST_LISTED MOST_PACKED MOST_ROUNDS
    net: MOST_BATCHES MOST_FRAGMENTS MOST_FRAGMENT_HEADER_BYTES MOST_HEAD_BYTES MOST_IN_FLIGHT
    net: MOST_OVERHEAD_BYTES MOST_PROPS MOST_RELEASE_BYTES
    scenario: LONGEST_CONDITION LONGEST_QUOTE LONGEST_TURN MOST_BINS MOST_BYTES MOST_HEALTH_ROWS MOST_MISFITS
    scenario: MOST_NAMED MOST_OF_A_KIND MOST_ROLLS MOST_TESTED MOST_USUAL_PICKS";

/// Each row's beginning, and the file and name of its constant.
fn stated() -> impl Iterator<Item = (&'static str, (&'static str, &'static str))> {
    let lines = STATED.lines().filter_map(|line| line.split_once(" | "));
    lines.map(|(row, constant)| (row.trim(), constant.split_once(' ').unwrap()))
}

/// The names and expressions of a file's constants.
fn constants(file: &str) -> Vec<(String, String)> {
    let constant = |line: &str| {
        let (name, rest) = line.split_once("const ")?.1.split_once(": ")?;
        Some((name.to_owned(), rest.split_once(" = ")?.1.trim_end_matches(';').to_owned()))
    };
    read(file).lines().filter_map(constant).collect()
}

/// The value of a number as the page or the code writes it.
fn number(text: &str) -> u64 {
    let text = text.replace(" MiB", " << 20").replace(" GiB", " << 30").replace(" as usize", "");
    match (text.split(' ').collect::<Vec<_>>().as_slice(), &*text) {
        ([left, "<<", right], _) => number(left) << number(right),
        ([left, ">>", right], _) => number(left) >> number(right),
        (_, "i16::MAX") => i16::MAX as u64,
        (_, "u16::MAX") => u16::MAX.into(),
        (_, "u32::MAX") => u32::MAX.into(),
        _ => text.trim_end_matches(".0").replace([',', '_'], "").parse().expect(&text),
    }
}

fn constant((file, name): (&str, &str)) -> u64 {
    number(&constants(file).iter().find(|one| one.0 == name).expect(name).1)
}

/// The greatest value of a flag of the command.
fn greatest_in(file: &str) -> u64 {
    number(read(file).split_once(".range(1..=").unwrap().1.split_once(')').unwrap().0)
}

/// The greatest number that can stand for `N` in `rules`.
fn greatest_accepted(rules: &str) -> u64 {
    let is_accepted = |number: &u64| {
        parse_definitions(&rules.replace('N', &number.to_string()), Format::Toml).is_ok()
    };
    Vec::from_iter(1..1 << 17).partition_point(is_accepted) as u64
}

fn greatest_count_of_a_tag() -> u64 {
    let rules = parse_definitions("tags = ['mark']\ntemplates.unit = {}", Format::Toml).unwrap();
    let (unit, mark) = (rules.id("unit").unwrap(), rules.id("mark").unwrap());
    let mut world = World::new(rules);
    let one_more = ChangeTag::new(world.spawn(unit).unwrap(), mark, 1);
    (0..1 << 17).take_while(|_| world.apply(&one_more).is_ok()).count() as u64
}

#[test]
fn each_row_of_the_limits_has_the_value_of_the_code() {
    let (limits, queue) = (Limits::default(), Limits::default().queue(Queue::Damage).clone());
    assert!(Queue::ALL.iter().all(|&other| *limits.queue(other) == queue));
    let settings = read("net/src/settings.rs");
    let defaults = settings.split_once("Self {\n            ").unwrap().1.lines();
    let defaults = defaults.map_while(|line| line.trim().strip_suffix(',')?.split_once(": "));
    let defaults = defaults.filter(|(name, _)| *name != "visibility");

    let mut real = vec![
        ("entities", limits.entities.into()),
        ("effects_per_entity", limits.effects_per_entity.into()),
        ("projectiles", limits.projectiles.into()),
        ("catch_up", limits.catch_up.into()),
        ("follow_ups", limits.follow_ups.into()),
        ("QUEUE.per_tick", queue.per_tick.into()),
        ("QUEUE.pending", queue.pending.into()),
        (
            "An effect's stacking.limit",
            greatest_accepted("effects.a = { duration = 1, stacking.limit = N }"),
        ),
        (
            "An ability's charges.max",
            greatest_accepted("abilities.a.charges = { max = N, recharge = 1 }"),
        ),
        ("The count of one tag", greatest_count_of_a_tag()),
        ("Archetypes: ", 1 << (8 * size_of::<maniple_archetypes::TableId>())),
        // Words of four bytes have 32-bit addresses.
        ("The attributes, positions", 4 << u32::BITS),
        (
            "The attributes and positions",
            4 * constant(("phases/src/world/replica.rs", "MOST_WORDS")),
        ),
        ("Years", maniple_core::time::LATEST / 1_000_000_000 / (365 * 24 * 60 * 60)),
        ("Units on each side", greatest_in("cli/src/commands/battle/source.rs")),
        ("Threads", greatest_in("cli/src/threads.rs")),
    ];
    real.extend(defaults.map(|(name, value)| (name, number(value))));
    real.extend(stated().map(|(row, place)| (row, constant(place))));

    let listed = rows(PAGE, "").into_iter().map(|row| {
        let known = real.iter().find(|(start, _)| row[0].starts_with(start));
        format!("{} = {}", known.map_or(&*row[0], |known| known.0), number(&row[1]))
    });
    assert_lists(listed, real.iter().map(|(row, value)| format!("{row} = {value}")));
}

#[test]
fn each_constant_that_is_named_as_a_limit_is_stated_or_known_to_refuse_nothing() {
    let mut found = BTreeSet::new();
    let mut paths =
        Vec::from(["core", "phases", "net", "scenario"].map(|one| format!("{one}/src")));
    while let Some(path) = paths.pop() {
        if let Ok(entries) = fs::read_dir(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))) {
            paths.extend(
                entries.map(|one| format!("{path}/{}", one.unwrap().file_name().display())),
            );
            continue;
        }
        for (name, _) in constants(&path) {
            let is_limit =
                ["MOST", "LONGEST", "LARGEST", "DEEPEST"].iter().any(|word| name.starts_with(word));
            // A replica's words are stated in bytes.
            if is_limit && name != "MOST_WORDS" && !stated().any(|one| one.1 == (&path, &name)) {
                found.insert(format!("{}: {name}", path.split('/').next().unwrap()));
            }
        }
    }
    let lines = UNSTATED.lines().filter_map(|line| line.trim().split_once(' '));
    let known = lines
        .flat_map(|(folder, names)| names.split(' ').map(move |name| format!("{folder} {name}")));
    assert_lists(known, found.into_iter());
}
