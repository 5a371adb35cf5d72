//! The Rust host of compare.py. It times only the `maniple` crate's own API.

use std::time::{Duration, Instant};

use maniple::*;
use maniple_c::adapter::bits_of_id;
use maniple_c::{ManipleEvent, ManipleHit};

struct Hit {
    source: Entity,
    target: Entity,
    definition: DamageId,
    numbers: [f32; 4],
}

impl Hit {
    fn read(bytes: &[u8]) -> Option<Self> {
        let entity = |at: usize| Entity::from_bits(u64::from_ne_bytes(*bytes[at..].first_chunk()?));
        let (words, _) = bytes[16..].as_chunks();
        Some(Self {
            source: entity(0)?,
            target: entity(8)?,
            definition: DamageId::from_bits(bits_of_id(u32::from_ne_bytes(words[0]))),
            numbers: [1, 2, 3, 4].map(|place| f32::from_ne_bytes(words[place])),
        })
    }

    fn request(&self) -> Damage {
        let [amount, penetration, crit_roll, shield_bypass] = self.numbers;
        Damage::new(self.definition, self.target, amount)
            .with_source(self.source)
            .with_penetration(penetration)
            .with_crit_roll(crit_roll)
            .with_shield_bypass(shield_bypass)
    }
}

fn word(event: &Event) -> u64 {
    let ManipleEvent { entity, source, request, kind, damage, status, .. } =
        ManipleEvent::of(event);
    entity + 3 * source + request + u64::from(kind) + u64::from(damage.to_bits()) + status as u64
}

fn run() -> Result<(), HostError> {
    let arguments: Vec<_> = std::env::args().collect();
    let [_, definitions, save, path] = &arguments[..] else {
        return Err("compare.py runs this program".into());
    };
    let game = load_definitions(definitions)?;
    let (health, shield, dead) = (game.id("health")?, game.id("shield")?, game.id("State.Dead")?);
    let (mut world, mut events) = (World::new(game), Vec::new());
    world.load(&Save::read(save)?)?;
    world.log_events(EventKind::DamageApplied | EventKind::RequestCompleted);
    for _ in std::io::stdin().lines() {
        let bytes = std::fs::read(path)?;
        let hits = bytes.chunks_exact(size_of::<ManipleHit>()).map(Hit::read);
        let hits: Vec<_> = hits.collect::<Option<_>>().ok_or("a handle is 0")?;
        let start = Instant::now();
        let queued = world.queue_all(hits.iter().map(Hit::request));
        world.tick(Duration::from_millis(16))?;
        let ticked = Instant::now();
        events.extend(world.drain_events());
        let drained = ticked.elapsed();

        assert_eq!(queued.refusal, None);
        let mut checksum = 0_u64;
        for (place, event) in (1..).zip(events.drain(..)) {
            checksum = checksum.wrapping_add(word(&event).wrapping_mul(place));
            if let EventData::DamageApplied(DamageOutcome { target, killed: true, .. }) = event.data
            {
                world.apply(ChangeAttribute::new(target, health, ChangeOp::Set, 11250.0))?;
                world.apply(ChangeAttribute::new(target, shield, ChangeOp::Set, 3750.0))?;
                world.apply(ChangeTag::new(target, dead, -1))?;
            }
        }
        println!("{} {} {checksum}", (ticked - start).as_nanos(), drained.as_nanos());
    }
    println!("{:016x}", world.state_hash());
    Ok(())
}

fn main() -> Result<(), HostError> {
    // Inside the pool, as the benchmarks of Rust alone are. The other hosts call from outside it.
    rayon::scope(|_| run())
}
