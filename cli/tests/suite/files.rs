//! `maniple run` and `maniple check`.

use std::process::Stdio;

use crate::support::Folder;

const SCENARIO: &str = r#"templates.unit = {}
steps = [
  { do = "spawn", name = "a", template = "unit" },
  { do = "destroy", target = "nobody" },
  { do = "tick", count = 2 },
]
"#;

const TRACE: &str = r#"{"tick":0,"phase":null,"event":"entity_spawned","entity":"0:1","template":"unit"}
{"tick":0,"phase":null,"event":"step","do":"spawn","result":"ok"}
{"tick":0,"phase":null,"event":"step","do":"destroy","result":"not_found"}
{"tick":2,"phase":null,"event":"step","do":"tick","result":"ok"}
"#;

#[test]
fn a_failed_request_is_in_the_trace_and_not_in_the_exit_status() {
    let folder = Folder::new("trace").with("a.toml", SCENARIO);
    for threads in ["", "--threads 1", "--threads 3"] {
        let ended = folder.run(&format!("run a.toml --trace - {threads}"));
        assert_eq!((ended.status, &*ended.stdout, &*ended.stderr), (0, TRACE, ""));
    }
}

#[test]
fn the_summary_is_printed_unless_the_trace_takes_standard_output() {
    let folder = Folder::new("summary").with("a.toml", SCENARIO);
    let summary = folder.run("run a.toml").stdout;
    assert!(summary.starts_with("ran 3 steps and 2 ticks; 1 entity left\n1 step gave not_found\n"));
    assert_eq!(folder.run("run a.toml --trace out.jsonl").stdout, summary);
    assert_eq!(folder.read("out.jsonl"), TRACE);
}

#[test]
fn an_empty_file_runs_with_a_warning() {
    let ended = Folder::new("empty").with("a.toml", "").run("run a.toml --trace -");
    assert_eq!((ended.status, &*ended.stdout), (0, ""));
    assert_eq!(ended.stderr, "warning: a.toml has no steps\n");
}

#[test]
fn check_lists_what_a_file_holds() {
    let folder = Folder::new("check")
        .with("a.toml", SCENARIO.replace("nobody", "a"))
        .with("b.json", r#"{"tags": ["A.B"]}"#);
    assert_eq!(folder.run("check a.toml").stdout, "a.toml: ok: 1 template, 3 steps\n");
    assert_eq!(folder.run("check b.json").stdout, "b.json: ok: 2 tags\n");
}

#[test]
fn a_bad_file_or_call_exits_2_with_the_cause_and_changes_nothing() {
    let folder = Folder::new("bad")
        .with("a.toml", SCENARIO)
        .with("a.txt", SCENARIO)
        .with("kept.jsonl", "kept")
        .with("latin.toml", b"rate = 60\n# caf\xe9\n")
        .with("typo.toml", SCENARIO.replace("\"unit\"", "\"unti\""));
    let typo = "typo.toml:3: steps.0.template: unknown template `unti`; did you mean `unit`?\n  3 |   { do =";
    let table = [
        ("check typo.toml", typo),
        ("run typo.toml --trace -", typo),
        ("run typo.toml --trace kept.jsonl", typo),
        ("run absent.toml", "absent.toml: cannot read the file"),
        ("check a.txt", "a.txt: the file's name must end in .toml or .json"),
        ("check latin.toml", "latin.toml:2: the file is not UTF-8"),
        ("run a.toml --trace absent/out.jsonl", "--trace: cannot write absent/out.jsonl"),
        ("run a.toml --trace ./a.toml", "this command reads it"),
        ("run a.toml --threads 0", "--threads"),
        ("run a.toml --threads 100000", "--threads"),
        ("run", "<FILE>"),
        ("", "Usage"),
    ];
    for (arguments, cause) in table {
        let ended = folder.run(arguments);
        assert_eq!((ended.status, &*ended.stdout), (2, ""), "{arguments}");
        assert!(ended.stderr.contains(cause), "{arguments}: {}", ended.stderr);
    }
    assert_eq!((&*folder.read("a.toml"), &*folder.read("kept.jsonl")), (SCENARIO, "kept"));
}

#[test]
fn a_reader_that_leaves_early_ends_the_run_quietly() {
    let many = SCENARIO.replace("name = \"a\"", "name = \"a\", count = 1000000");
    let mut command = Folder::new("pipe").with("a.toml", many).command("run a.toml --trace -");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
