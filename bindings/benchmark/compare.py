"""Times the `damage` workload from Rust, C, C# and Python, and fails unless all do the same work.

Each host is a process that is given the definitions, a save and the path of a file of hits. For each
line on its input it reads that file, queues the hits, ticks, drains the log and revives the dead. It
answers with the nanoseconds of queueing and ticking, those of draining, and a checksum of the
events. At the end of its input it prints the state hash.
"""

import argparse
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from host import FIRST_ID, FULL, HIT
from numpy.typing import NDArray

from maniple import ChangeTag, Destroy, Spawn, World

HERE = Path(__file__).parent
UNITS, HITS, STALE_SHARE, IMMUNE_SHARE = 500_000, 200_000, 0.005, 0.03
WARM_UP_TICKS = 2

Handles = NDArray[np.uint64]
Host = subprocess.Popen[str]


def muster(world: World, count: int, random: np.random.Generator) -> Handles:
    life = 1 - random.random(count)
    attributes = {
        "health": FULL["health"] * life,
        "shield": FULL["shield"] * np.maximum(2 * life - 1, 0),
        "armor": random.uniform(0, 100, count),
        "power": random.uniform(5, 30, count),
        "crit_chance": random.uniform(0, 0.4, count),
        "crit_multiplier": random.uniform(1.5, 2.5, count),
    }
    templates = [world.id("template", name) for name in world.names("template")]
    units = world.apply_many(Spawn(random.choice(templates, count), attributes=attributes))
    immune = units[random.random(count) < IMMUNE_SHARE]
    tags = [world.id("tag", f"Status.Immune.{name}") for name in ("Warded", "Phased")]
    world.apply_many(ChangeTag(immune, random.choice(tags, len(immune))))
    return units


def draw(
    world: World, units: Handles, ghosts: Handles, count: int, random: np.random.Generator
) -> NDArray[np.void]:
    hits = np.zeros(count, HIT)
    for party in ("source", "target"):
        stale = random.random(count) < STALE_SHARE / 2
        hits[party] = np.where(stale, random.choice(ghosts, count), random.choice(units, count))
    definitions = [world.id("damage", name) for name in world.names("damage")]
    hits["definition"] = random.choice(definitions, count)
    hits["amount"] = random.uniform(10, 30, count)
    is_share = hits["definition"] == world.id("damage", "percent")
    hits["penetration"] = random.uniform(0, np.where(is_share, 0.2, 10))
    hits["crit_roll"] = random.random(count)
    hits["shield_bypass"] = random.integers(5, size=count) / 4
    hits["has_roll"] = 1
    hits["definition"] += FIRST_ID
    return hits


def step(host: Host) -> list[int]:
    assert host.stdin and host.stdout
    print(file=host.stdin, flush=True)
    return [int(word) for word in host.stdout.readline().split()]


def agree(what: str, values: dict[str, object]) -> None:
    if len(set(values.values())) != 1:
        sys.exit(f"error: {what} differ: {values}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rust", help="the program built from host.rs")
    parser.add_argument("c", help="the program built from host.c")
    parser.add_argument("csharp", help="Tests.dll, which has Host.cs")
    parser.add_argument("--ticks", type=int, default=60, help="how many ticks are timed")
    parser.add_argument("--scale", type=float, default=1, help="a factor on every count")
    options = parser.parse_args()
    if options.ticks < 1 or not 0.001 <= options.scale <= 10:
        parser.error("--ticks must be at least 1, and --scale from 0.001 to 10")
    count, hit_count = round(UNITS * options.scale), round(HITS * options.scale)

    random, world = np.random.default_rng(0), World.from_file(HERE / "damage.toml")
    units = muster(world, count, random)
    ghosts = muster(world, int(count * STALE_SHARE) + 1, random)
    world.apply_many(Destroy(ghosts))

    commands = {
        "Rust": [options.rust],
        "C": [options.c],
        "C#": ["dotnet", options.csharp, "benchmark"],
        "Python": [sys.executable, HERE / "host.py"],
    }
    times: dict[str, list[list[int]]] = {name: [] for name in commands}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        files = [HERE / "damage.toml", folder / "world.save", folder / "hits.bin"]
        world.save_file(files[1])
        pipe = subprocess.PIPE
        hosts = {
            name: stack.enter_context(Host([*command, *files], stdin=pipe, stdout=pipe, text=True))
            for name, command in commands.items()
        }
        for _ in range(WARM_UP_TICKS + options.ticks):
            draw(world, units, ghosts, hit_count, random).tofile(files[2])
            answers = {name: step(hosts[name]) for name in random.permutation([*hosts])}
            agree("the events", {name: answer[2] for name, answer in answers.items()})
            for name, answer in answers.items():
                times[name].append(answer[:2])
        hashes: dict[str, object] = {name: host.communicate()[0] for name, host in hosts.items()}
        agree("the states", hashes)

    print(f"{'':8}{'ns a hit':>10}{'to Rust':>9}{'draining':>10}{'both to Rust':>14}  state hash")
    rust = np.array(times["Rust"][WARM_UP_TICKS:])
    for name, rows in times.items():
        own = np.array(rows[WARM_UP_TICKS:])
        tick, drain = np.median(own, axis=0) / hit_count
        ratio, both = np.median(own[:, 0] / rust[:, 0]), np.median(own.sum(1) / rust.sum(1))
        print(f"{name:8}{tick:10.1f}{ratio:9.2f}{drain:10.1f}{both:14.2f}  {hashes[name]}", end="")


if __name__ == "__main__":
    main()
