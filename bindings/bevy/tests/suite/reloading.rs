//! Rules from a file that is edited during play.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use bevy_app::{App, AppExit, FixedUpdate};
use bevy_asset::{AssetPlugin, AssetServer};
use bevy_ecs::prelude::*;
use bevy_maniple::RulesError;
use bevy_maniple::prelude::*;
use bevy_time::{Fixed, Time};
use maniple::{AttributeId, Migration, PatchError, TemplateId};

use crate::support::*;

/// An app that follows `game.toml` in a folder of its own, and that file.
fn app_on_disk(folder: &str, bytes: impl AsRef<[u8]>, is_watched: bool) -> (App, PathBuf) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(folder);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("game.toml"), bytes).unwrap();
    let mut app = app_with(ManiplePlugin::new("game.toml"));
    app.add_plugins(AssetPlugin {
        file_path: folder.to_str().unwrap().into(),
        watch_for_changes_override: Some(is_watched),
        ..AssetPlugin::default()
    });
    app.finish();
    (app, folder.join("game.toml"))
}

fn until<T>(app: &mut App, mut found: impl FnMut(&mut App) -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        app.update();
        if let Some(found) = found(app) {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "the asset server is silent");
        thread::sleep(Duration::from_millis(1));
    }
}

fn next<M: Message>(app: &mut App) -> M {
    until(app, |app| app.take().pop())
}

fn with_orc(app: &mut App) -> Entity {
    let orc = app.orc(0.0);
    until(app, |app| app.world().get::<UnitId>(orc).map(|_| orc))
}

fn edit(app: &App, file: &Path, bytes: impl AsRef<[u8]>) {
    fs::write(file, bytes).unwrap();
    app.world().resource::<AssetServer>().reload("game.toml");
}

#[test]
fn saving_the_file_patches_the_fight() {
    let (mut app, file) = app_on_disk("saved", GAME, true);
    let orc = with_orc(&mut app);
    fs::write(file, GAME.replace("health = 60", "health = 80")).unwrap();
    let patched = next::<RulesPatched>(&mut app);
    assert_eq!((patched.report.entities_updated, app.value(orc, "health")), (1, 80.0));
}

#[test]
fn a_bad_edit_is_reported_and_the_fight_plays_on_until_it_is_mended() {
    let (mut app, file) = app_on_disk("bad", GAME, false);
    let orc = with_orc(&mut app);
    let bad_edits: [(Vec<u8>, &[&str]); 3] = [
        (GAME.replace("cast_time", "cast_tim").into(), &["game.toml:8", "cast_tim"]),
        ([GAME.as_bytes(), b"# caf\xe9"].concat(), &["game.toml", "UTF-8"]),
        (GAME.replace("templates.orc", "templates.ogre").into(), &["still uses", "orc"]),
    ];
    for (bytes, words) in bad_edits {
        edit(&app, &file, bytes);
        let error = next::<RulesRefused>(&mut app).error.to_string();
        assert!(words.iter().all(|word| error.contains(word)), "{error}");
        let ticks = app.combat().ticks();
        app.update();
        assert_eq!((app.combat().ticks(), app.take::<RulesRefused>().len()), (ticks + 1, 0));
    }
    edit(&app, &file, GAME);
    assert_eq!(next::<RulesPatched>(&mut app).report, maniple::PatchReport::default());
    edit(&app, &file, GAME.replace("health = 60", "health = 80"));
    next::<RulesPatched>(&mut app);
    assert_eq!(app.value(orc, "health"), 80.0);
}

#[test]
fn a_migration_lets_a_refused_edit_through_and_what_it_drops_is_despawned() {
    let (mut app, file) = app_on_disk("migrated", GAME, false);
    let spirit = app.world_mut().spawn(Unit::new("spirit")).id();
    let orc = with_orc(&mut app);
    edit(&app, &file, GAME.replace("power", "might").replace("templates.spirit", "# "));
    let refused = next::<RulesRefused>(&mut app);
    assert!(matches!(refused.error, RulesError::Patch(PatchError::Missing { .. })));
    app.world_mut().resource_mut::<ActiveRules>().migration = Migration::new()
        .with_rename::<AttributeId>("power", "might")
        .with_drop::<TemplateId>("spirit");
    app.update();
    assert_eq!((app.value(orc, "might"), app.exists(spirit)), (1.0, false));
}

#[test]
fn fixed_updates_wait_for_rules_that_load() {
    let (mut app, file) = app_on_disk("waiting", "not TOML", false);
    app.add_systems(FixedUpdate, |combat: Res<Combat>, mut runs: Local<u64>| {
        assert_eq!(combat.ticks(), *runs);
        *runs += 1;
    });
    assert!(matches!(next::<RulesRefused>(&mut app).error, RulesError::Load(_)));
    assert_eq!(app.world().resource::<Time<Fixed>>().elapsed(), Duration::ZERO);
    edit(&app, &file, GAME);
    with_orc(&mut app);
    assert_eq!(app.combat().ticks(), 1);
}

#[test]
fn a_file_as_windows_saves_it_has_the_same_rules() {
    let text = format!("\u{feff}{}", GAME.replace('\n', "\r\n"));
    let wide = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for (folder, bytes) in [("utf-8", text.into_bytes()), ("utf-16", wide)] {
        let (mut app, _) = app_on_disk(folder, bytes, false);
        with_orc(&mut app);
        assert_eq!(app.combat().definitions().fingerprint(), rules(GAME).fingerprint());
    }
}

#[test]
fn the_files_rate_is_the_fixed_step_and_its_policies_hold() {
    let policy = r#"policies = [{ id = "kin", reason = "of one power", deny_if_same = "power" }]"#;
    let (mut app, _) = app_on_disk("rate", format!("rate = 3\n{policy}\n{GAME}"), false);
    let [first, second] = [app.orc(1.0), with_orc(&mut app)];
    app.combat().apply(app.hit(first, 1.0).with_source(app.unit(second)));
    assert_eq!(next::<RequestRefused>(&mut app).error.fault().name(), "policy_denied");
    until(&mut app, |app| (app.combat().ticks() == 6).then_some(()));
    assert_eq!(app.combat().elapsed(), Duration::from_secs(2));
}

#[test]
fn removing_the_combat_starts_a_new_fight() {
    let (mut app, _) = app_on_disk("again", GAME, false);
    let old = with_orc(&mut app);
    app.world_mut().remove_resource::<Combat>();
    let new = with_orc(&mut app);
    assert_eq!(
        (app.exists(old), app.shown(), app.combat().ticks()),
        (false, vec![(new, "orc".into())], 1)
    );
}

#[test]
fn an_app_that_cannot_load_its_rules_exits_with_an_error() {
    let mut app = app_with(ManiplePlugin::new("game.toml"));
    app.finish();
    assert_eq!(app.should_exit(), Some(AppExit::error()));
}
