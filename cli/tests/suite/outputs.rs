//! The rules that every option which writes a file follows.

use std::fs::{self, File, Permissions};
use std::io::Read;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::process::{Command, Stdio};
use std::thread;

use crate::studies::{BATTLE, farm};
use crate::support::Folder;

const SCENARIO: &str = "templates.unit = {}
    steps = [{ do = 'spawn', name = 'a', template = 'unit', count = 2000 }, { do = 'tick' }]";

/// Each command up to its path, how its file starts, and part of what it prints.
const OPTIONS: [(&str, &str, &str); 7] = [
    ("battle . --runs 2 --csv", "\"case\",", "2 fights"),
    ("battle . --runs 2 --matrix --csv", "\"rank\",", "2 fights"),
    ("battle . --runs 2 --report", "<!doctype html>", "2 fights"),
    ("battle . --report", "<!doctype html>", "Winner: Blue"),
    ("battle . --record", "MNPLPLAY", "Winner: Blue"),
    ("run scene.toml --record", "MNPLPLAY", "ran 2 steps"),
    ("run scene.toml --trace", "{\"tick\":0,", "ran 2 steps"),
];

fn folder(test: &str) -> Folder {
    farm(test).with("scene.toml", SCENARIO)
}

fn starts_with(folder: &Folder, name: &str, start: &str) -> bool {
    fs::read(folder.path(name)).unwrap().starts_with(start.as_bytes())
}

fn make_pipe(folder: &Folder, name: &str) {
    assert!(Command::new("mkfifo").arg(folder.path(name)).status().unwrap().success());
}

#[test]
fn an_output_does_not_replace_a_roster_that_the_battle_names_but_does_not_read() {
    // An empty file is of no kind, so only its name protects it.
    let folder = folder("named")
        .with("other.toml", BATTLE.replace("file = \"units.csv\"", "FILE = 'named.csv'"))
        .with("named.csv", "");
    symlink("named.csv", folder.path("link")).unwrap();
    for arguments in [
        "other.toml --roster units.csv --csv named.csv",
        "other.toml --roster units.csv --record link",
        "other.toml --set battle.rosters.all.file=units.csv --report named.csv",
        ". --after other.toml --after units.csv --csv named.csv",
    ] {
        let ended = folder.run(&format!("battle {arguments}"));
        assert!(ended.status == 2 && ended.stderr.contains("names it"), "{arguments}: {ended:?}");
    }
    assert_eq!(folder.read("named.csv"), "");
}

#[test]
fn an_output_does_not_replace_a_file_of_another_kind() {
    let files = [
        ("roster.csv", "Name,Health\nOx,4\n"),
        ("index.html", "<!doctype html><title>Mine</title>"),
        ("log.jsonl", "{\"level\":1}\n"),
        ("game.save", "MNPLSAVE"),
        ("note", "M"),
    ];
    let folder = files.iter().fold(folder("kinds"), |all, (name, text)| all.with(name, text));
    for (command, ..) in OPTIONS {
        for (name, text) in files {
            let ended = folder.run(&format!("{command} {name}"));
            assert_eq!((ended.status, &*ended.stdout, &*folder.read(name)), (2, "", text));
            assert!(ended.stderr.contains("it exists and is not a"), "{command}: {ended:?}");
        }
    }
}

#[test]
fn an_output_keeps_the_mode_of_the_file_that_it_replaces() {
    for (command, start, _) in OPTIONS {
        let folder = folder("mode");
        let mode = |name| folder.path(name).metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!(folder.run(&format!("{command} out")).status, 0);
        assert_eq!(mode("out"), mode("units.csv"), "{command}");
        fs::set_permissions(folder.path("out"), Permissions::from_mode(0o660)).unwrap();
        assert_eq!(folder.run(&format!("{command} out")).status, 0);
        assert!(mode("out") == 0o660 && starts_with(&folder, "out", start), "{command}");
    }
}

#[test]
fn an_output_follows_a_link_even_to_a_file_that_is_not_there_yet() {
    for (command, start, _) in OPTIONS {
        let folder = folder("link");
        fs::create_dir(folder.path("links")).unwrap();
        symlink("../out", folder.path("links/latest")).unwrap();
        for _ in 0..2 {
            assert_eq!(folder.run(&format!("{command} links/latest")).status, 0);
            assert!(folder.path("links/latest").is_symlink(), "{command}");
            assert!(starts_with(&folder, "out", start), "{command}");
        }
    }
}

#[test]
fn an_output_writes_to_a_pipe() {
    for (command, start, _) in OPTIONS {
        let folder = folder("fifo");
        make_pipe(&folder, "pipe");
        let pipe = folder.path("pipe");
        let reader = thread::spawn(|| fs::read(pipe).unwrap());
        assert_eq!(folder.run(&format!("{command} pipe")).status, 0);
        assert!(folder.path("pipe").metadata().unwrap().file_type().is_fifo(), "{command}");
        assert!(reader.join().unwrap().starts_with(start.as_bytes()), "{command}");
    }
}

#[test]
fn an_output_to_dev_stdout_adds_to_the_log_that_the_shell_opened() {
    for (command, start, printed) in OPTIONS {
        let folder = folder("log").with("log", "earlier\n");
        let log = File::options().append(true).open(folder.path("log")).unwrap();
        let status = folder.command(&format!("{command} /dev/stdout")).stdout(log).status();
        assert!(
            status.unwrap().success() && starts_with(&folder, "log", &format!("earlier\n{start}"))
        );
        assert!(String::from_utf8_lossy(&fs::read(folder.path("log")).unwrap()).contains(printed));
    }
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_the_work() {
    let folder = folder("early");
    symlink("loop", folder.path("loop")).unwrap();
    symlink("absent/out", folder.path("astray")).unwrap();
    let names = folder.names();
    let long = "n".repeat(300);
    for (command, ..) in OPTIONS {
        // Not even root can make a file in /proc.
        for path in ["loop", "astray", "absent/", "units.csv/out", "/proc/out", &long] {
            let ended = folder.run(&format!("{command} {path}"));
            assert_eq!((ended.status, &*ended.stdout), (2, ""), "{command} {path}");
            assert!(ended.stderr.contains(&format!("cannot write {path}: ")), "{ended:?}");
        }
    }
    assert_eq!(folder.names(), names);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_does_not_throw_the_results_away() {
    for (command, start, printed) in OPTIONS {
        let folder = folder("full");
        let ended = folder.run(&format!("{command} /dev/full"));
        assert!(ended.status == 1 && ended.stdout.contains(printed), "{command}: {ended:?}");
        assert!(ended.stderr.contains("cannot write /dev/full: No space"), "{ended:?}");
        assert!(!ended.stdout.contains("Wrote"), "{ended:?}");
        // A trace goes out as it is made, so there is no copy of it.
        if !command.ends_with("--trace") {
            let copy =
                folder.names().into_iter().find(|name| name.starts_with("maniple-")).unwrap();
            assert!(ended.stderr.contains(&copy) && starts_with(&folder, &copy, start));
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_output_that_fails_does_not_cost_the_others() {
    for (arguments, start) in [
        ("battle . --runs 2 --csv /dev/full --report out", "<!doctype html>"),
        ("battle . --record /dev/full --report out", "<!doctype html>"),
        ("run scene.toml --trace /dev/full --record out", "MNPLPLAY"),
    ] {
        let folder = folder("others");
        assert!(folder.run(arguments).status == 1 && starts_with(&folder, "out", start));
    }
}

#[test]
fn a_reader_that_leaves_the_trace_does_not_cost_the_replay() {
    let folder = folder("left");
    let mut command = folder.command("run scene.toml --trace - --record out");
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
    assert!(folder.run("replay out").stdout.starts_with("played 1 tick as recorded"));
}

#[test]
fn a_file_that_appears_during_the_work_is_not_replaced() {
    let folder = folder("appears");
    let mut command = folder.command("run scene.toml --trace - --record out");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // The trace is longer than a pipe holds, so the run waits for the rest of it to be read.
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    let folder = folder.with("out", "mine");
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), &*folder.read("out")), (Some(1), "mine"));
    let error = String::from_utf8(ended.stderr).unwrap();
    let copy = folder.names().into_iter().find(|name| error.contains(&format!("{name} instead")));
    assert_eq!(folder.run(&format!("replay {}", copy.unwrap())).status, 0);
}
