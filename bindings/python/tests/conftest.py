import os
import runpy
from pathlib import Path

import pytest

from maniple import Battle, Spawn, World

ROOT = Path(__file__).parents[3]
LOOPBACK = Path(__file__).parent / "loopback"

GAME = """
rate = 10
tags = ["Marked.Deeply", "Fire"]
attributes = { health = { min = 0 }, team = {}, luck = {} }
damage.blow = { health = "health", crit_chance = 1e-6, on_death = "destroy" }
damage.sure = { health = "health", crit_chance = 1 }
effects.mend = { changes = [{ attribute = "health", magnitude = "param.amount" }] }
effects.mark = { duration = 9, grants = ["Marked.Deeply"] }
effects.wound = { damage = { definition = "blow", amount = 5 } }
effects.gamble = { changes = [{ attribute = "health", op = "set", magnitude = "1d1000000" }] }
abilities.smite = { cooldown = 3, target_effects = ["wound", "mark"] }
abilities.pray = { cast_time = 1 }
templates.unit = { attributes = { health = 100, team = 0 }, position = true }
policies = [{ id = "teams", reason = "an ally", deny_if_same = "team" }]

[projectiles.bolt]
speed = 0
lifetime = 9
motion = "host"
damage = { definition = "blow", amount = 5 }
"""


def pytest_configure():
    """Holds this process, and each that it starts, to loopback."""
    runpy.run_path(str(LOOPBACK / "sitecustomize.py"))
    os.environ["PYTHONPATH"] = str(LOOPBACK)


@pytest.fixture
def world():
    return World(GAME)


@pytest.fixture
def units(world):
    """Three units with 100 health at x = 0, 1 and 2, in the teams 0, 1 and 2."""
    positions = [[x, 0, 0] for x in range(3)]
    return world.apply_many(Spawn("unit", position=positions, attributes={"team": range(3)}))


@pytest.fixture(scope="session")
def battle():
    return Battle(ROOT / "examples/battles/ambush.toml", scale=0.1)
