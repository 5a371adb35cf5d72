"""Plays bindings/siege.toml from Python. Its arguments are that file and siege-patched.toml."""

import sys

import numpy as np

from maniple import Activate, Client, Rules, Server, SetSeed, Spawn, View, World

MAGES, TICKS, PLAYER = 64, 120, 1


def summary(view: View) -> str:
    return f"{len(view)} entities, hash {view.state_hash():016x}"


def main(path: str, patched_path: str) -> None:
    rules = Rules.from_file(path)
    world, client = World(rules), Client(rules)
    world.apply(SetSeed(7))
    world.register_column("drift", np.float32)
    places = np.arange(MAGES)
    line = np.outer(places, [2, 0, 0])
    mages = world.apply_many(Spawn("mage", position=line, attributes={"team": places % 2}))
    world.set_column(mages, "drift", places % 4 / 16)
    server = Server(world)
    world.log_events(Server.EVENTS)
    server.connect(PLAYER)
    server.set_owner(mages[0], PLAYER)
    server.set_interest(PLAYER, around=mages[0], radius=30)

    for tick in range(TICKS):
        if tick == 60:
            rules = Rules.from_file(patched_path)
            client = Client(rules)
            world.patch(rules)
        with world.calculate(positions=True, attributes="pace", columns="drift") as units:
            units.positions[:, 1] += units.columns["drift"] * units.attributes["pace"]
        for place in places[(places > 0) & (places % 8 == tick % 8) & world.exists(mages)]:
            if place % 5 == 0:
                world.queue(Activate(mages[place], "call"))
            else:
                point = world.read_positions([mages[place]])[0] + [6, 0, 0]
                world.queue(Activate(mages[place], "firepot", point=point))
        if tick % 60 == 10:
            client.request(Activate(mages[0], "firepot", point=[8, 0, 0]))
        server.receive(PLAYER, client.send())
        world.tick(0.05)
        server.publish()
        world.clear_events()
        for _, packet in server.send():
            client.receive(packet)
    print(f"world: {summary(world)}; replica: {summary(client)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
