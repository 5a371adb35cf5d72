//! Plays bindings/siege.toml, whose header describes the scene. Its arguments are that file and
//! siege-patched.toml.
//!
//! A real client is an app of its own with a `Replica`. Here it is a resource, and a call stands for the network.

use std::path::absolute;

use bevy_app::prelude::*;
use bevy_app::{ScheduleRunnerPlugin, TaskPoolPlugin};
use bevy_asset::prelude::*;
use bevy_asset::{LoadState, UnapprovedPathMode};
use bevy_ecs::prelude::*;
use bevy_maniple::prelude::*;
use bevy_time::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;
use maniple::net::{Action, Client, ClientId, Interest, Server, ServerSettings};
use maniple::{Activate, AttributeId, Column, PositionColumn, SetSeed, View, Writable};

const MAGES: u64 = 64;
const TICKS: u64 = 120;
const PLAYER: ClientId = ClientId(1);

/// A mage's place in the row.
#[derive(Component)]
struct Place(u64);

/// The mage that the client plays.
#[derive(Component)]
struct Hero;

#[derive(Resource)]
struct Drift(Column<f32>);

/// The rules from tick 60 on.
#[derive(Resource)]
struct Patched(Handle<Rules>);

#[derive(Resource)]
struct Network {
    server: Server,
    client: Client,
}

fn main() -> Result<AppExit> {
    let arguments: Vec<_> = std::env::args().collect();
    let [_, rules, patched] = &arguments[..] else {
        return Err("give the paths of siege.toml and siege-patched.toml".into());
    };
    // The files are outside the assets folder.
    let assets = AssetPlugin {
        unapproved_path_mode: UnapprovedPathMode::Allow,
        watch_for_changes_override: Some(false),
        ..AssetPlugin::default()
    };
    let mut app = App::new();
    app.add_plugins((
        TaskPoolPlugin::default(),
        TimePlugin,
        ScheduleRunnerPlugin::default(),
        assets,
    ))
    .add_plugins(ManiplePlugin::new(absolute(rules)?).with_events(Server::EVENTS))
    .insert_resource(Time::<Fixed>::from_hz(20.0))
    .add_combat_systems(CombatStage::Setup, muster)
    .add_combat_systems(CombatStage::Passes, (drift, give_orders))
    .add_combat_systems(CombatStage::BeforeTick, hear_client)
    .add_combat_systems(CombatStage::AfterTick, (tell_client, patch, report))
    .add_observer(admit_client)
    .add_systems(Update, (pace_frames, give_up));
    let patched = app.world().resource::<AssetServer>().load(absolute(patched)?);
    app.insert_resource(Patched(patched));
    Ok(app.run())
}

/// A game lets the clock decide how many ticks a frame has. This has one, once the patch is at hand.
fn pace_frames(
    patched: Res<Patched>,
    assets: Res<AssetServer>,
    mut frames: ResMut<TimeUpdateStrategy>,
) -> Result {
    let state = assets.load_state(&patched.0);
    if let LoadState::Failed(error) = state {
        return Err(error.into());
    }
    *frames = TimeUpdateStrategy::FixedTimesteps(state.is_loaded().into());
    Ok(())
}

fn give_up(mut refusals: MessageReader<RulesRefused>) -> Result {
    refusals.read().next().map_or(Ok(()), |refused| Err(refused.error.to_string().into()))
}

fn muster(mut combat: ResMut<Combat>, mut commands: Commands) -> Result {
    combat.world_mut().apply(SetSeed::new(7))?;
    let drift = combat.world_mut().register_column("drift")?;
    for place in 0..MAGES {
        let unit = Unit::new("mage")
            .with_attribute("team", (place % 2) as f32)
            .with_column(drift, (place % 4) as f32 / 16.0);
        let mut mage =
            commands.spawn((unit, Transform::from_xyz(2.0 * place as f32, 0.0, 0.0), Place(place)));
        mage.insert_if(Hero, || place == 0);
    }
    let client = Client::new(combat.definitions().clone())?;
    commands.insert_resource(Network { server: Server::new(ServerSettings::new())?, client });
    commands.insert_resource(Drift(drift));
    Ok(())
}

fn admit_client(
    added: On<Add<UnitId>>,
    heroes: Query<&UnitId, With<Hero>>,
    mut network: ResMut<Network>,
) -> Result {
    if let Ok(hero) = heroes.get(added.entity) {
        network.server.connect(PLAYER)?;
        network.server.set_owner(hero.get(), PLAYER)?;
        network.server.set_interest(PLAYER, Interest::around(hero.get(), 30.0))?;
    }
    Ok(())
}

fn drift(mut combat: ResMut<Combat>, drift: Res<Drift>) -> Result {
    let columns = (Writable(PositionColumn), drift.0, combat.id::<AttributeId>("pace")?);
    combat.world_mut().calculate_chunks(
        &maniple::Query::new(),
        columns,
        |_, (positions, drifts, paces)| {
            for row in 0..positions.len() {
                positions[row][1] += drifts[row] * paces[row];
            }
        },
    )?;
    Ok(())
}

/// The query is not sorted: the plugin puts the requests in order.
fn give_orders(combat: Res<Combat>, mages: Query<(&UnitId, &Place), Without<Hero>>) -> Result {
    for (mage, place) in mages.iter().filter(|(_, place)| place.0 % 8 == combat.ticks() % 8) {
        let [x, y, z] = combat.entity(mage.get())?.position().ok_or("a mage has a position")?;
        combat.queue(match place.0 % 5 {
            0 => Activate::new(mage.get(), combat.id("call")?),
            _ => Activate::new(mage.get(), combat.id("firepot")?).with_point([x + 6.0, y, z]),
        });
    }
    Ok(())
}

fn hear_client(
    mut combat: ResMut<Combat>,
    mut network: ResMut<Network>,
    heroes: Query<&UnitId, With<Hero>>,
) -> Result {
    let Network { server, client } = &mut *network;
    if combat.ticks() % 60 == 10 {
        let firepot = client.view().definitions().id("firepot")?;
        client
            .activate(Action::new(heroes.single()?.get(), firepot).with_point([8.0, 0.0, 0.0]))?;
    }
    Ok(server.receive(
        combat.world_mut(),
        PLAYER,
        client.send().ok_or("the client was refused")?,
    )?)
}

fn tell_client(combat: Res<Combat>, mut network: ResMut<Network>) -> Result {
    let Network { server, client } = &mut *network;
    let mut packets = Vec::new();
    server.publish(&combat);
    server.send(&combat, |_, packet| packets.push(packet.to_vec()));
    Ok(packets.iter().try_for_each(|packet| client.receive(packet))?)
}

/// The plugin makes the patch before the next tick.
fn patch(
    combat: Res<Combat>,
    (patched, assets): (Res<Patched>, Res<Assets<Rules>>),
    mut active: ResMut<ActiveRules>,
    mut network: ResMut<Network>,
) -> Result {
    if combat.ticks() == 60 {
        active.handle = patched.0.clone();
        network.client =
            Client::new(assets.get(&patched.0).ok_or("no patch")?.definitions().clone())?;
    }
    Ok(())
}

fn report(combat: Res<Combat>, network: Res<Network>, mut exit: MessageWriter<AppExit>) {
    if combat.ticks() == TICKS {
        let summary =
            |view: &View| format!("{} entities, hash {:016x}", view.len(), view.state_hash());
        println!("world: {}; replica: {}", summary(&combat), summary(network.client.view()));
        exit.write(AppExit::Success);
    }
}
