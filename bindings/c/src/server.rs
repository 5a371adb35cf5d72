//! A server, which lets clients act in a world and keeps their replicas up to date. A client's id is any number
//! of yours.

use std::ffi::c_void;
use std::sync::Mutex;

use maniple::net::{ClientId, Interest, Server, ServerSettings, Visibility};
use maniple::{Fault, World};

use crate::arrays::sized;
use crate::boundary::{Status, bad, entity, free, guard, handle, items, lock, null, put, put_new};
use crate::ids::Id;
use crate::numbers::*;
use crate::types::*;
use crate::world::{ManipleWorld, whole};

/// The server of one world. One thread at a time can be inside it.
pub struct ManipleServer(Mutex<Server>);

/// A server's limits. 0 stands for the default of each.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManipleServerSettings {
    /// The size of this struct.
    pub size: u32,
    /// The most bytes in a packet, from 600 to 1,400. It is 1,200 by default.
    pub packet_bytes: u32,
    /// The most packets that one client is sent in an update, from 4 to 64. It is 32 by default.
    pub packets_per_update: u32,
    /// How many requests a client may make for each second of the world's time: 30 by default.
    pub requests_per_second: u32,
    /// How many requests a client that has been quiet may make at once: 32 by default.
    pub request_burst: u32,
    /// The most clients that are connected at once: 1,024 by default.
    pub clients: u32,
}

/// What a client sees besides the entities that it owns. With all else 0, it is nothing.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManipleInterest {
    /// The size of this struct.
    pub size: u32,
    /// The kind of region in which it sees all.
    pub region: ManipleRegion,
    /// The entity at the centre of MANIPLE_REGION_AROUND.
    pub around: ManipleEntity,
    /// The centre of MANIPLE_REGION_SPHERE.
    pub centre: [f32; 3],
    /// The radius of either.
    pub radius: f32,
    /// Entities that it sees wherever they are. It may be null if there are none.
    pub entities: *const u64,
    /// How many.
    pub entity_count: usize,
}

/// Takes one packet for a client. The bytes are valid until it returns. It must not throw or jump out.
pub type ManipleSender =
    Option<unsafe extern "C" fn(client: u64, bytes: *const u8, count: usize, user: *mut c_void)>;

impl ManipleServerSettings {
    fn settings(self) -> ServerSettings {
        let given = |number: u32| (number != 0).then_some(number);
        let size = |number| given(number).map(|number| number as usize);
        let mut settings = ServerSettings::new();
        settings.packet_bytes = size(self.packet_bytes).unwrap_or(settings.packet_bytes);
        settings.packets_per_update =
            size(self.packets_per_update).unwrap_or(settings.packets_per_update);
        settings.requests_per_second =
            given(self.requests_per_second).unwrap_or(settings.requests_per_second);
        settings.request_burst = given(self.request_burst).unwrap_or(settings.request_burst);
        settings.clients = size(self.clients).unwrap_or(settings.clients);
        settings
    }
}

unsafe fn serve(server: *const ManipleServer, body: impl FnOnce(&mut Server) -> Status) -> i32 {
    guard(|| body(&mut *lock(&unsafe { handle(server, "server") }?.0)?))
}

unsafe fn serve_world(
    server: *const ManipleServer,
    world: *const ManipleWorld,
    body: impl FnOnce(&mut Server, &mut World) -> Status,
) -> i32 {
    unsafe { whole(world, |own| body(&mut *lock(&handle(server, "server")?.0)?, &mut own.world)) }
}

/// Makes a server with no client. `settings` may be null for the defaults. The world must log
/// MANIPLE_SERVER_EVENTS.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_server_new(
    settings: *const ManipleServerSettings,
    server: *mut *mut ManipleServer,
) -> i32 {
    unsafe {
        guard(|| {
            put_new(server, "server", || {
                let settings = match settings.is_null() {
                    true => ServerSettings::new(),
                    false => sized(settings, "settings")?.settings(),
                };
                Ok(ManipleServer(Mutex::new(Server::new(settings)?)))
            })
        })
    }
}

/// Frees a server, unless it is busy. It may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_server_free(server: *mut ManipleServer) -> i32 {
    unsafe {
        let status = if server.is_null() { MANIPLE_OK } else { serve(server, |_| Ok(())) };
        if status != i32::from(Fault::WorldBusy.code()) {
            free(server);
        }
        status
    }
}

/// Awaits the handshake of a connection that your transport has accepted. A client that is already connected keeps
/// its entities and its interest, and its session ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_server_connect(server: *mut ManipleServer, client: u64) -> i32 {
    unsafe { serve(server, |server| Ok(server.connect(ClientId(client))?)) }
}

/// Forgets a client. Its entities stay in the world, with no owner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_server_disconnect(server: *mut ManipleServer, client: u64) -> i32 {
    unsafe { serve(server, |server| Ok(server.disconnect(ClientId(client))?)) }
}

/// Finds whether a client has passed the handshake, and its session has not ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_server_is_playing(
    server: *const ManipleServer,
    client: u64,
    playing: *mut bool,
) -> i32 {
    unsafe {
        serve(server, |server| put(playing, "playing", || Ok(server.is_playing(ClientId(client)))))
    }
}

/// Gives an entity to a client, which then always sees it and can ask for its abilities.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_server_set_owner(
    server: *mut ManipleServer,
    target: ManipleEntity,
    client: u64,
) -> i32 {
    unsafe { serve(server, |server| Ok(server.set_owner(entity(target), ClientId(client))?)) }
}

/// Takes an entity from the client that owns it, if any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_server_unset_owner(
    server: *mut ManipleServer,
    target: ManipleEntity,
) -> i32 {
    unsafe { serve(server, |server| Ok(server.set_owner(entity(target), None)?)) }
}

/// Says what a client sees from the next update on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_server_set_interest(
    server: *mut ManipleServer,
    client: u64,
    interest: *const ManipleInterest,
) -> i32 {
    unsafe {
        serve(server, |server| {
            let own = sized(interest, "interest")?;
            let interest = match own.region {
                MANIPLE_REGION_NOWHERE => Interest::new(),
                MANIPLE_REGION_SPHERE => Interest::sphere(own.centre, own.radius),
                MANIPLE_REGION_AROUND => Interest::around(entity(own.around), own.radius),
                MANIPLE_REGION_EVERYWHERE => Interest::everything(),
                _ => return Err(bad("region")),
            };
            let entities =
                items(own.entities, own.entity_count, "entities")?.iter().copied().map(entity);
            Ok(server.set_interest(ClientId(client), interest.with_entities(entities))?)
        })
    }
}

/// Says who is sent an attribute from the next update on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_server_set_visibility(
    server: *mut ManipleServer,
    attribute: ManipleAttributeId,
    visibility: ManipleVisibility,
) -> i32 {
    unsafe {
        serve(server, |server| {
            let visibility = match visibility {
                MANIPLE_VISIBILITY_EVERYONE => Visibility::Everyone,
                MANIPLE_VISIBILITY_OWNER => Visibility::Owner,
                MANIPLE_VISIBILITY_SERVER => Visibility::Server,
                _ => return Err(bad("visibility")),
            };
            server.set_visibility(Id::optional(attribute).ok_or(Fault::UnknownId)?, visibility);
            Ok(())
        })
    }
}

/// Takes one packet of `count` bytes from a client, and applies its new requests to the world at once. An error
/// has changed nothing, and is no reason to stop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_server_receive(
    server: *mut ManipleServer,
    world: *mut ManipleWorld,
    client: u64,
    bytes: *const u8,
    count: usize,
) -> i32 {
    unsafe {
        serve_world(server, world, |server, world| {
            Ok(server.receive(world, ClientId(client), items(bytes, count, "bytes")?)?)
        })
    }
}

/// Takes the hits and kills in the world's log for the next update, and leaves them there. Call it once before each
/// time that you clear or drain the log.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_server_publish(
    server: *mut ManipleServer,
    world: *const ManipleWorld,
) -> i32 {
    unsafe {
        serve_world(server, world, |server, world| {
            server.publish(world);
            Ok(())
        })
    }
}

/// Makes an update, and gives `sender` each client's packets, on this thread. Meanwhile the server and the world
/// are busy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_server_send(
    server: *mut ManipleServer,
    world: *const ManipleWorld,
    sender: ManipleSender,
    user: *mut c_void,
) -> i32 {
    unsafe {
        serve_world(server, world, |server, world| {
            let sender = sender.ok_or_else(|| null("sender"))?;
            server.send(world, |client, packet| {
                sender(client.0, packet.as_ptr(), packet.len(), user)
            });
            Ok(())
        })
    }
}
