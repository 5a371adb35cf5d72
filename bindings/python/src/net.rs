//! A server, and a client with its replica.

use std::sync::Mutex;
use std::time::Duration;

use maniple::Fault;
use maniple::net::{
    self, ClientEvent, ClientId, Interest, NetError, Rejection, Status, Visibility,
};
use maniple_c::adapter::{Held, entity};
use maniple_c::{MANIPLE_REQUEST_ACTIVATE, ManipleWorld};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::{Result, invalid, unknown};
use crate::records::{Namer, Record, bits, point, record, variant};
use crate::requests::Batch;
use crate::rules::Rules;
use crate::world::World;

#[pyclass(frozen, module = "maniple._native")]
pub struct Server {
    server: Mutex<net::Server>,
    world: Py<World>,
}

impl Server {
    fn with<T>(&self, body: impl FnOnce(&mut net::Server) -> Result<T>) -> Result<T> {
        body(&mut *self.server.try_lock().map_err(|_| Fault::WorldBusy)?)
    }

    fn with_world<T: Send>(
        &self,
        py: Python,
        body: impl FnOnce(&mut net::Server, &mut maniple::World) -> Result<T> + Send,
    ) -> Result<T> {
        py.detach(|| self.world.get().whole(|own| self.with(|server| body(server, &mut own.world))))
    }
}

#[pymethods]
impl Server {
    #[new]
    fn new(world: Py<World>, limits: [Option<u32>; 5]) -> Result<Self> {
        let [packet_bytes, packets_per_update, requests_per_second, request_burst, clients] =
            limits;
        let (mut own, size) = (net::ServerSettings::new(), |number: u32| number as usize);
        own.packet_bytes = packet_bytes.map_or(own.packet_bytes, size);
        own.packets_per_update = packets_per_update.map_or(own.packets_per_update, size);
        own.requests_per_second = requests_per_second.unwrap_or(own.requests_per_second);
        own.request_burst = request_burst.unwrap_or(own.request_burst);
        own.clients = clients.map_or(own.clients, size);
        Ok(Self { server: net::Server::new(own)?.into(), world })
    }

    fn connect(&self, client: u64) -> Result {
        self.with(|server| Ok(server.connect(ClientId(client))?))
    }

    fn disconnect(&self, client: u64) -> Result {
        self.with(|server| Ok(server.disconnect(ClientId(client))?))
    }

    fn clients(&self) -> Result<Vec<u64>> {
        self.with(|server| Ok(server.clients().map(|client| client.0).collect()))
    }

    fn is_playing(&self, client: u64) -> Result<bool> {
        self.with(|server| Ok(server.is_playing(ClientId(client))))
    }

    fn set_owner(&self, target: u64, client: Option<u64>) -> Result {
        self.with(|server| Ok(server.set_owner(entity(target), client.map(ClientId))?))
    }

    fn owner(&self, target: u64) -> Result<Option<u64>> {
        self.with(|server| Ok(server.owner(entity(target)).map(|client| client.0)))
    }

    fn set_interest(
        &self,
        client: u64,
        around: Option<u64>,
        centre: Option<[f32; 3]>,
        radius: Option<f32>,
        everything: bool,
        entities: Vec<u64>,
    ) -> Result {
        let interest = match (around, centre, radius, everything) {
            (None, None, None, false) => Interest::new(),
            (None, None, None, true) => Interest::everything(),
            (Some(around), None, Some(radius), false) => Interest::around(entity(around), radius),
            (None, Some(centre), Some(radius), false) => Interest::sphere(centre, radius),
            _ => return Err(invalid("give `everything`, or a `radius` with `around` or `centre`")),
        };
        let interest = interest.with_entities(entities.into_iter().map(entity));
        self.with(|server| Ok(server.set_interest(ClientId(client), interest)?))
    }

    fn set_visibility(&self, py: Python, attribute: &str, to: &str) -> Result {
        let all = [
            ("everyone", Visibility::Everyone),
            ("owner", Visibility::Owner),
            ("server", Visibility::Server),
        ];
        let found = all.iter().find(|own| own.0 == to);
        let visibility =
            found.ok_or_else(|| unknown("visibility", to, all.iter().map(|own| own.0)))?.1;
        self.with_world(py, |server, world| {
            server.set_visibility(world.definitions().id(attribute)?, visibility);
            Ok(())
        })
    }

    fn receive(&self, py: Python, client: u64, packet: &[u8]) -> Result {
        self.with_world(py, |server, world| Ok(server.receive(world, ClientId(client), packet)?))
    }

    fn publish(&self, py: Python) -> Result {
        self.with_world(py, |server, world| {
            server.publish(world);
            Ok(())
        })
    }

    fn send(&self, py: Python) -> Result<Vec<(u64, Vec<u8>)>> {
        self.with_world(py, |server, world| {
            let mut packets = Vec::new();
            server.send(world, |client, packet| packets.push((client.0, packet.to_vec())));
            Ok(packets)
        })
    }
}

#[pyclass(frozen, module = "maniple._native")]
pub struct Client {
    /// It guards the client, and reads its replica.
    #[pyo3(get)]
    world: Py<World>,
}

impl Client {
    fn with<T>(&self, body: impl FnOnce(&mut net::Client) -> Result<T>) -> Result<T> {
        self.world.get().change(|held| match held {
            Held::Replica(client) => body(client),
            _ => Err(Fault::WorldBusy.into()),
        })
    }
}

#[deny(clippy::wildcard_enum_match_arm)]
fn news(namer: Namer, event: &ClientEvent) -> Record {
    match event {
        ClientEvent::Answer(answer) => record!(
            namer.0,
            Answer {
                key: answer.key.get(),
                fault: answer.result.as_ref().err().map(|rejection| {
                    if let Rejection::Fault(fault) = rejection {
                        fault.name().to_owned()
                    } else {
                        variant(rejection)
                    }
                }),
            }
        ),
        ClientEvent::Hit(hit) => record!(
            namer.0,
            SeenHit {
                target: hit.target.to_bits(),
                source: bits(hit.source),
                definition: namer.maybe(hit.definition),
                damage_type: namer.maybe(hit.damage_type),
                ability: namer.maybe(hit.ability),
                effect: namer.maybe(hit.effect),
                health_damage: hit.health_damage,
                shield_damage: hit.shield_damage,
                position: point(hit.position),
                critical: hit.critical,
                killed: hit.killed,
            }
        ),
        ClientEvent::Kill(kill) => record!(
            namer.0,
            SeenKill {
                entity: kill.entity.to_bits(),
                source: bits(kill.source),
                owner: bits(kill.owner),
                position: point(kill.position),
            }
        ),
        _ => unreachable!("with the lint above, each kind has its arm"),
    }
}

#[pymethods]
impl Client {
    #[new]
    fn new(py: Python, rules: &Rules) -> Result<Self> {
        let client = net::Client::new(rules.0.definitions().clone())?;
        let guard = ManipleWorld::of_client(client, rules.0.fixed_step());
        Ok(Self { world: Py::new(py, World::around(guard))? })
    }

    fn status(&self) -> Result<String> {
        self.with(|client| Ok(variant(client.status())))
    }

    fn send(&self) -> Result<Vec<u8>> {
        self.with(|client| {
            if let Status::Refused(refusal) = client.status() {
                return Err(NetError::Refused(refusal.clone()).into());
            }
            Ok(client.send().ok_or(NetError::NotPlaying)?.to_vec())
        })
    }

    fn receive(&self, packet: &[u8]) -> Result {
        self.with(|client| Ok(client.receive(packet)?))
    }

    fn advance(&self, seconds: f64) -> Result {
        self.with(|client| {
            client.advance(Duration::try_from_secs_f64(seconds).map_err(invalid)?);
            Ok(())
        })
    }

    /// An activation, or else a cancellation.
    fn request(&self, kind: u32, fields: &Bound<PyDict>) -> Result<u64> {
        self.with(|client| {
            let batch = Batch::new(kind, fields, 1, client.view())?;
            let key = match kind {
                // SAFETY: `row` keeps the request's pointers valid.
                MANIPLE_REQUEST_ACTIVATE => {
                    client.activate(batch.row(0, |own| unsafe { own.action() })?)
                }
                _ => client.cancel(entity(batch.row(0, |own| own.source))),
            };
            Ok(key?.get())
        })
    }

    fn owned(&self) -> Result<Vec<u64>> {
        self.with(|client| Ok(client.owned().map(|own| own.to_bits()).collect()))
    }

    fn drain_events(&self, py: Python) -> Result<Vec<Py<PyAny>>> {
        self.with(|client| {
            let events = Vec::from_iter(client.drain_events());
            let namer = Namer(py, client.view().definitions());
            Ok(events.iter().map(|event| news(namer, event)).collect::<PyResult<_>>()?)
        })
    }
}
