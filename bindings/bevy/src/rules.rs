//! Definition files as assets, and keeping the fight under the newest version of one.

use std::sync::Arc;

use bevy_asset::io::Reader;
use bevy_asset::{
    Asset, AssetLoadError, AssetLoadFailedEvent, AssetLoader, Assets, AsyncReadExt, Handle,
    LoadContext,
};
use bevy_ecs::prelude::*;
use bevy_reflect::TypePath;
use bevy_time::{Fixed, Time};
use maniple::scenario::{Document, FileError, Format, Ruleset};
use maniple::{Definitions, FixedStep, Migration, PatchError, PatchReport};

use crate::combat::Combat;

/// A definition file, in TOML or JSON, as an asset.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct Rules {
    ruleset: Ruleset,
    has_rate: bool,
}

impl Rules {
    /// Checks a parsed file, for rules that do not come from the asset server.
    ///
    /// # Errors
    /// The first fault in the file.
    pub fn from_document(document: &Document) -> Result<Self, FileError> {
        Ok(Self { ruleset: Ruleset::from_document(document)?, has_rate: document.has_key("rate") })
    }

    /// The checked definitions, such as for a `Client`.
    pub fn definitions(&self) -> &Arc<Definitions> {
        self.ruleset.definitions()
    }
}

/// The rules that [`Combat`] follows. When the asset changes, or you put another handle here, the
/// world is patched before the next tick.
#[derive(Resource, Clone, Debug)]
#[non_exhaustive]
pub struct ActiveRules {
    /// The asset.
    pub handle: Handle<Rules>,
    /// What became of the names that a patch renames or drops. A refused patch is tried again when it changes.
    pub migration: Migration,
}

impl ActiveRules {
    /// Follows `handle`, with no renames.
    pub fn new(handle: Handle<Rules>) -> Self {
        Self { handle, migration: Migration::new() }
    }
}

/// The fight goes on under the rules as they were last saved. If an edit was undone, nothing may have changed.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct RulesPatched {
    /// What changed.
    pub report: PatchReport,
}

/// The [`ActiveRules`] cannot be used. A fight that has begun goes on under the rules that it had.
#[derive(Message, Debug)]
#[non_exhaustive]
pub struct RulesRefused {
    /// Why.
    pub error: RulesError,
}

/// Why the [`ActiveRules`] cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RulesError {
    /// The file is missing or has a fault. The text names the file, the line and the key.
    #[error(transparent)]
    Load(AssetLoadError),
    /// The file is sound, but the fight does not fit it.
    #[error(transparent)]
    Patch(PatchError),
}

#[derive(Default, TypePath)]
pub(crate) struct RulesLoader;

impl AssetLoader for RulesLoader {
    type Asset = Rules;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<Rules> {
        let name = context.path().to_string();
        let format = Format::of(context.path().path())
            .ok_or_else(|| format!("{name}: the name must end in .toml or .json"))?;
        let mut bytes = Vec::new();
        reader.take(Document::MOST_BYTES as u64 + 1).read_to_end(&mut bytes).await?;
        if bytes.len() > Document::MOST_BYTES {
            return Err(format!("{name}: a file has at most {} bytes", Document::MOST_BYTES).into());
        }
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed {
            return Err(format!("{name}: the file is not Unicode; save it as UTF-8").into());
        }
        Ok(Rules::from_document(&Document::parse(&name, &text, format)?)?)
    }

    /// A load that names the type takes any name. Plain `toml` and `json` are left to other loaders.
    fn extensions(&self) -> &[&str] {
        &["rules.toml", "rules.json"]
    }
}

/// The `rate` of the rules that the fight is under, if their file has one.
#[derive(Resource, Default)]
pub(crate) struct Rate(Option<FixedStep>);

/// Starts the fight, or patches it. It compares versions and reads no `AssetEvent`, because those come
/// once in a frame, and a patch has to come between the same two ticks at any frame rate.
pub(crate) fn follow(
    (active, assets): (If<Res<ActiveRules>>, If<Res<Assets<Rules>>>),
    combat: Option<ResMut<Combat>>,
    mut rate: ResMut<Rate>,
    mut time: ResMut<Time<Fixed>>,
    (mut patches, mut refusals): (MessageWriter<RulesPatched>, MessageWriter<RulesRefused>),
    mut commands: Commands,
) {
    let Some(rules) = assets.get(&active.handle) else { return };
    let version = rules.definitions();
    let is_tried = |combat: &Combat| {
        combat.tried.as_ref().is_some_and(|tried| Arc::ptr_eq(tried.definitions(), version))
    };
    match combat {
        None => {
            let mut combat = Combat::new(rules.ruleset.world());
            combat.tried = Some(rules.ruleset.clone());
            commands.insert_resource(combat);
        }
        Some(combat) if is_tried(&combat) && !active.is_changed() => return,
        Some(mut combat) => {
            let is_reloaded = combat.tried.is_some() && !is_tried(&combat);
            let old = combat.tried.replace(rules.ruleset.clone());
            if old.map_or(0, |old| old.policy_count()) + rules.ruleset.policy_count() > 0 {
                log::warn!(
                    "a patch leaves the policies as they are; the file's hold from the next fight"
                );
            }
            match combat.world_mut().patch_with(version.clone(), &active.migration) {
                Ok(report) if report == PatchReport::default() && !is_reloaded => {}
                Ok(report) => {
                    log::info!("the rules were patched: {report}");
                    patches.write(RulesPatched { report });
                }
                Err(error) => {
                    log::error!("the fight goes on under its old rules: {error}");
                    refusals.write(RulesRefused { error: RulesError::Patch(error) });
                    return;
                }
            }
        }
    }
    let new = rules.has_rate.then(|| rules.ruleset.fixed_step());
    if let Some(new) = new.as_ref().filter(|_| new != rate.0) {
        time.set_timestep(new.delta(0));
    }
    rate.0 = new;
}

/// The asset server has logged these already.
pub(crate) fn report_failed_loads(
    active: If<Res<ActiveRules>>,
    mut failures: If<MessageReader<AssetLoadFailedEvent<Rules>>>,
    mut refusals: MessageWriter<RulesRefused>,
) {
    for failure in failures.read().filter(|failure| failure.id == active.handle.id()) {
        refusals.write(RulesRefused { error: RulesError::Load(failure.error.clone()) });
    }
}

/// Ticks by Bevy's fixed step. Under a file's `rate` some ticks are a nanosecond longer, as on the
/// command line, so that a second's ticks add up to one second.
pub(crate) fn tick(mut combat: ResMut<Combat>, time: Res<Time<Fixed>>, rate: Res<Rate>) -> Result {
    let rate = rate.0.as_ref().filter(|rate| rate.delta(0) == time.timestep());
    let delta = rate.map_or(time.timestep(), |rate| rate.delta(combat.ticks()));
    combat.world_mut().tick(delta)?;
    Ok(())
}
