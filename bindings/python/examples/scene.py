"""Plays bindings/scene.toml from Python. Halfway it goes on with a pickle of the world."""

import pickle
import sys

import numpy as np

from maniple import Activate, ChangeAttribute, Damage, Event, SetSeed, Spawn, World

SOLDIERS, TICKS = 64, 120


def reward(world: World, kill: Event) -> None:
    # The killer may have died since it lit the fire.
    if kill.source in world:
        world.apply(ChangeAttribute(kill.source, "power", "add", 1))


def main(path: str) -> None:
    world = World.from_file(path)
    world.apply(SetSeed(7))
    world.react("entity_killed", reward)
    places = np.arange(SOLDIERS)
    teams, positions = places % 2, np.outer(places, [2, 0, 0])
    row = world.apply_many(Spawn("soldier", position=positions, attributes={"team": teams}))

    for tick in range(TICKS):
        if tick == TICKS // 2:
            world = pickle.loads(pickle.dumps(world))
        sources, targets = [], []
        for place in places[(places % 4 == tick % 4) & world.exists(row)]:
            for enemy in world.select(positions[place], limit=1, other={"team": teams[place]}):
                sources.append(row[place])
                targets.append(enemy)
        world.queue_many(Damage("blow", targets, 3, source=sources))
        world.queue_many(Activate(sources, "ignite", target=targets))
        world.tick(0.016)
    print(f"{len(world)} survivors, hash {world.state_hash():016x}")


if __name__ == "__main__":
    main(sys.argv[1])
