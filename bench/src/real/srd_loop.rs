//! The SRD battle as a plain loop, which is its floor.

use maniple::HostError;

use super::Trial;
use super::monsters::{self, Monster, Muster, strike};

pub(super) struct SrdLoop {
    muster: Muster,
    monsters: Vec<Monster>,
    attacks: u64,
    hits: u64,
}

impl SrdLoop {
    pub fn new(muster: Muster) -> Self {
        Self { muster, monsters: Vec::new(), attacks: 0, hits: 0 }
    }
}

impl Trial for SrdLoop {
    fn prepare(&mut self) -> Result<(), HostError> {
        self.monsters.clone_from(&self.muster.monsters);
        Ok(())
    }

    fn work(&mut self) -> Result<(), HostError> {
        let (all, mut attacks, mut hits, mut queue) = (&mut self.monsters[..], 0, 0, Vec::new());
        let mut order: Vec<u32> = (0..all.len() as u32).collect();
        for _ in 0..self.muster.ticks {
            order.retain(|&unit| all[unit as usize].0.0 > 0.0);
            let standing = [0, 1].map(|side| {
                let is_on_side = |&unit: &u32| all[unit as usize].5.0 == side;
                order.iter().copied().filter(is_on_side).collect::<Vec<_>>()
            });
            if standing.iter().any(Vec::is_empty) {
                break;
            }
            for &source in &order {
                let (_, _, _, weapon, dice, side) = &mut all[source as usize];
                let enemies = &standing[1 - side.0];
                let aim = |_| (source, enemies[dice.below(enemies.len() as u64) as usize]);
                queue.extend((0..weapon.attacks).map(aim));
            }
            for (source, target) in queue.drain(..) {
                attacks += 1;
                let (health, armor, defences, ..) = all[target as usize];
                let (_, _, _, weapon, dice, _) = &mut all[source as usize];
                let damage = strike(weapon, dice, &armor, &defences);
                if let Some(damage) = damage.filter(|_| health.0 > 0.0) {
                    all[target as usize].0.0 = (health.0 - damage).max(0.0);
                    hits += 1;
                }
            }
        }
        (self.attacks, self.hits) = (attacks, hits);
        Ok(())
    }

    fn finish(&mut self) -> u64 {
        self.attacks
    }

    fn checksum(&self) -> u64 {
        let health = self.monsters.iter().map(|(health, ..)| health.0);
        monsters::checksum(self.attacks, self.hits, health.filter(|&health| health > 0.0))
    }
}
