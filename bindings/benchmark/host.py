"""The Python host of compare.py."""

import sys
from time import perf_counter_ns

import numpy as np

from maniple import ChangeAttribute, ChangeTag, Damage, World

FULL = {"health": 11250.0, "shield": 3750.0}
# The layout of ManipleHit.
HIT = np.dtype(
    [("source", "u8"), ("target", "u8"), ("definition", "u4")]
    + [(name, "f4") for name in ("amount", "penetration", "crit_roll", "shield_bypass")]
    + [("damage_type", "u4"), ("has_roll", "u8")]
)
# The workload's hits have no type, and all have a roll.
GIVEN = [name for name in HIT.names or () if name not in ("damage_type", "has_roll")]
# The file has C's ids, which are this much above Python's.
FIRST_ID = 1


def main(definitions: str, save: str, path: str) -> None:
    world = World.from_file(definitions)
    world.load_file(save)
    world.log_events(["damage_applied", "request_completed"])
    for _ in sys.stdin:
        rows = np.fromfile(path, HIT)
        columns = {name: rows[name].copy() for name in GIVEN}
        columns["definition"] -= FIRST_ID
        start = perf_counter_ns()
        world.queue_many(Damage(**columns))  # type: ignore[arg-type]
        world.tick(0.016)
        ticked = perf_counter_ns()
        events = world.drain_events()
        drained = perf_counter_ns()

        words = events["entity"] + 3 * events["source"] + events["request"] + events["kind"]
        words += events["damage"].view(np.uint32) + events["status"].astype(np.uint64)
        checksum = (words * np.arange(1, len(events) + 1, dtype=np.uint64)).sum()
        for unit in events["entity"][events["killed"]]:
            for attribute, value in FULL.items():
                world.apply(ChangeAttribute(unit, attribute, "set", value))
            world.apply(ChangeTag(unit, "State.Dead", -1))
        del events
        print(ticked - start, drained - ticked, checksum, flush=True)
    print(f"{world.state_hash():016x}")


if __name__ == "__main__":
    main(*sys.argv[1:])
