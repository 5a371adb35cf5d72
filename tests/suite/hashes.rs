//! The state hash: it sees all that `diff` does and nothing else, and changes do not cancel.

use std::collections::{BTreeSet, HashMap, HashSet};

use maniple::*;

use crate::patches_in_flight::{RULES, duel};
use crate::support::*;

/// The end of the table of abilities, and more effects.
const MORE: &str = r#"
volley = { cooldown = "4 + source.power", charges = { max = 3, recharge = "8 + source.power" }, shared_cooldown = { group = "all", duration = 7 } }
chant = { cast_time = 9 }
[effects.wounds]
duration = 5
period = 2
stacking = { limit = 3, expiry = "each" }
damage = { definition = "wound", amount = "d6" }
[effects.stance]
duration = 9
stacking = { limit = 3, expiry = "one" }
active_when = "target.has(Guarded)"
"#;

/// A world with some of every kind of state.
fn everything() -> World {
    let effects = "lava fire call ward staff banner shove throw wounds wounds stance stance";
    let effects = Vec::from_iter(effects.split(' '));
    let (mut world, [mage, rival]) = duel(&format!("{RULES}{MORE}"), &effects);
    let (column, gone) =
        (world.register_column("mood").unwrap(), spawn_at(&mut world, "wolf", 9.0));
    world.register_resource("score", 5_u32).unwrap();
    world.set(mage, column, [1_u32, 2]).unwrap();
    world.apply(BindActor::new(ActorId(4), mage)).unwrap();
    world.apply(world.tagging(mage, "Guarded")).unwrap();
    world.apply(world.effect("wounds", mage).with_source(gone)).unwrap();
    world.apply(Destroy::new(gone)).unwrap();
    world.apply(Grant::new(rival, world.id("kick"))).unwrap();
    for ability in ["bash", "volley", "chant"] {
        world.apply(Grant::new(mage, world.id(ability))).unwrap();
        world.apply(world.activation(mage, ability)).unwrap();
    }
    world.apply(Revoke::new(mage, world.id("bash"))).unwrap();
    let change = ChangeAbility::new(mage, world.id("cast"), AbilityOp::Set);
    world.apply(change.with_param(world.id("level"), 2.0)).unwrap();
    world.tick(5 * SECOND / 2).unwrap();
    world.queue(world.hit("wound", mage, 1.0)).unwrap();
    world
}

#[test]
fn two_worlds_have_the_same_hash_just_if_they_have_the_same_state() {
    let world = everything();
    let save = world.save().unwrap();
    // The state follows the names, which end with JSON.
    let start = save.as_bytes().windows(2).rposition(|pair| pair == b"\":").unwrap();
    let (mut fields, mut states) = (BTreeSet::new(), HashMap::new());
    for place in start..save.as_bytes().len() {
        for change in [1, 2, 8] {
            let (mut bytes, mut other) =
                (save.as_bytes().to_vec(), World::new(world.definitions().clone()));
            bytes[place] ^= change;
            if other.load(&Save::reseal(bytes).unwrap()).is_err() {
                continue;
            }
            let (difference, hash) = (world.diff(&other), other.state_hash());
            assert_eq!(difference.is_none(), hash == world.state_hash(), "{difference:?}");
            let state = other.save().unwrap().as_bytes().to_vec();
            assert!(*states.entry(hash).or_insert(state.clone()) == state, "{difference:?}");
            fields.extend(difference.map(|difference| difference.field));
        }
    }
    let expected = "ticks seed resources queues flights zones[0].values zones[1].end departed
        serial attributes[health] tags[Guarded] position actor columns[mood] rolls lifecycle
        effects[ward].magnitudes effects[banner].magnitudes effects[wounds].end effects[wounds].hit
        effects[wounds].next_pulse effects[wounds].pulses effects[wounds].source effects[stance].stacks
        effects[stance].end effects[stance].suspended effects[staff].rare.aura abilities[cast].params
        abilities[volley].cooldown recharges shared_cooldowns rare.revoked rare.lengths
        rare.group_lengths rare.tenure.owner rare.tenure.end rare.glide";
    let is_unseen = |part: &&str| !fields.iter().any(|field| field.starts_with(part));
    let unseen = Vec::from_iter(expected.split_whitespace().filter(is_unseen));
    assert!(unseen.is_empty(), "{unseen:?} are not among {fields:?}");
}

#[test]
fn an_ability_on_loan_does_not_hash_as_an_own_one() {
    let [(lent, _), (mut own, [_, mage])] = [(); 2].map(|()| duel(RULES, &["staff"]));
    own.apply(Grant::new(mage, own.id("bash"))).unwrap();
    assert_eq!(lent.diff(&own).unwrap().field, "rare");
    assert_ne!(lent.state_hash(), own.state_hash());
}

#[test]
fn no_values_cancel_within_an_entity_or_between_two() {
    let (mut world, mages) = duel(RULES, &[]);
    let column = world.register_column("mood").unwrap();
    let (mut hashes, mut start) = (HashSet::new(), Checkpoint::new());
    world.checkpoint(&mut start).unwrap();
    // Among all these states, any two values are swapped, and any changes are made together.
    for [low, high] in [[1.0, 2.0], [-1.0, 1.0]] {
        hashes.clear();
        for choices in 0..1 << 12 {
            world.restore(&start).unwrap();
            for (mage, choices) in mages.into_iter().zip([choices, choices >> 6]) {
                let value = |place: u32| if choices >> place & 1 == 0 { low } else { high };
                world.apply(world.setting(mage, "power", value(0))).unwrap();
                world.apply(world.setting(mage, "armor", value(1))).unwrap();
                world.set_positions(&[mage], &[[value(2), value(3), low]]).unwrap();
                world.set(mage, column, [value(4), value(5)]).unwrap();
            }
            // Either half of the hash is enough to tell them apart.
            let hash = world.state_hash();
            assert!(hashes.insert((0, hash as u32)) && hashes.insert((1, (hash >> 32) as u32)));
        }
    }
}

#[test]
fn instances_tags_and_loans_do_not_cancel_when_they_change_places() {
    let (mut world, mages) = duel(&format!("{RULES}{MORE}"), &[]);
    let (mut hashes, mut start) = (HashSet::new(), Checkpoint::new());
    world.checkpoint(&mut start).unwrap();
    for choices in 0..1 << 10 {
        world.restore(&start).unwrap();
        let mage = |place: usize| mages[choices >> place & 1];
        for first in [0, 4] {
            let effect = ["ward", "staff", "banner", "wounds"][choices >> first & 3];
            let request = world.effect(effect, mage(first + 2)).with_source(mage(first + 3));
            world.apply(request).unwrap();
        }
        world.apply(world.tagging(mage(8), "Guarded")).unwrap();
        world.apply(Grant::new(mage(9), world.id("kick"))).unwrap();
        assert!(hashes.insert(world.state_hash()), "{choices:b}");
    }
}

#[test]
fn the_hash_does_not_depend_on_where_rows_and_instances_lie() {
    let hashes = [false, true].map(|is_reversed| {
        let mut world = world_of(&format!("{RULES}{MORE}"));
        let mut units = Vec::from_iter((0..900).map(|x| spawn_at(&mut world, "mage", x as f32)));
        for (place, &unit) in units.iter().enumerate() {
            for effect in ["wounds", "ward", "stance", "banner"].iter().take(place % 5) {
                world.apply(world.effect(effect, unit).with_source(units[place / 2])).unwrap();
            }
        }
        // The last row fills each gap, and freed nodes are used again, the latest first.
        let mut doomed = Vec::from_iter(units.extract_if(.., |unit| unit.index() % 3 == 1));
        if is_reversed {
            doomed.reverse();
        }
        doomed.into_iter().for_each(|unit| world.apply(Destroy::new(unit)).map(drop).unwrap());
        units.extend((0..100).map(|x| spawn_at(&mut world, "wolf", x as f32)));
        for &unit in &units {
            world.apply(world.effect("ward", unit).with_source(unit)).unwrap();
        }
        world.tick(3 * SECOND).unwrap();
        reload(&mut world);
        world.state_hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}
