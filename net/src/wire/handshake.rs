//! The body of a hello and of a refusal: which release and rules its sender has.

use maniple_core::Definitions;

use super::bytes::{Read, Reader, Writer, ensure};
use super::envelope::{self, PacketKind};
use crate::error::{NetError, Refusal};

/// The number after the `+` rises whenever a format changes between two versions.
const RELEASE: &str = concat!(env!("CARGO_PKG_VERSION"), "+1");
const MOST_RELEASE_BYTES: usize = 64;

#[derive(Clone, Copy)]
pub(crate) struct Identity<'a> {
    release: &'a str,
    fingerprint: u64,
}

impl<'a> Identity<'a> {
    pub fn of(definitions: &Definitions) -> Self {
        Self { release: RELEASE, fingerprint: definitions.fingerprint() }
    }

    /// Makes `packet` a whole packet of this `kind`.
    pub fn write(self, packet: &mut Vec<u8>, kind: PacketKind, session: u32) {
        packet.clear();
        envelope::begin(packet, kind, session);
        packet.extend(self.fingerprint.to_le_bytes());
        packet.number(self.release.len() as u64);
        packet.extend(self.release.as_bytes());
        envelope::reseal(packet);
    }

    pub fn read(mut body: Reader<'a>) -> Read<Self> {
        let (fingerprint, length) = (u64::from_le_bytes(body.array()?), body.number()?);
        ensure(length <= MOST_RELEASE_BYTES, "the name of the release is too long")?;
        // A host will print it.
        let release = str::from_utf8(body.bytes(length)?).ok();
        let release = release.filter(|name| name.bytes().all(|byte| byte.is_ascii_graphic()));
        let release = release.ok_or(NetError::Malformed("the name of the release is not plain"))?;
        body.finish().and(Ok(Self { release, fingerprint }))
    }
}

pub(crate) fn compare(server: Identity, client: Identity) -> Result<(), Refusal> {
    if server.release != client.release {
        Err(Refusal::Release { server: server.release.into(), client: client.release.into() })
    } else if server.fingerprint != client.fingerprint {
        Err(Refusal::Rules { server: server.fingerprint, client: client.fingerprint })
    } else {
        Ok(())
    }
}
