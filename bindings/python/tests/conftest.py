import os
import runpy
from pathlib import Path

import pandas as pd
import pytest
from distributed import Client

from maniple import Battle, Spawn, World, cluster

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

RULES = """
rate = 2
tags = ["flies"]
attributes.health = { min = 0 }
damage.blow = { health = "health", crit_chance = 0.2, on_death = "destroy" }
effects.burn.damage = { definition = "blow", amount = 6 }
abilities.bolt = { range = 8, cooldown = "2s", target_effects = ["burn"] }
templates.body = { attributes.health = 7, position = true }

[battle]
tick_limit = 200
expect = [{ duel = ["Guard", "Orc"], winner = "Guard" }]

[battle.rosters.all]
file = "roster.csv"
template = "body"
army_column = "Army"
count_column = "Count"
abilities_column = "Abilities"
attributes.health = "Health"
tags.flies = "Flies"

[[battle.armies]]
name = "Men"
units = [{ roster = "all" }]
formation = { centre = [-8, 0, 0], size = [2, 6, 0] }
speed = 4
attack = { definition = "blow", amount = 4 }

[[battle.armies]]
name = "Orcs"
units = [{ roster = "all" }]
formation = { centre = [8, 0, 0], size = [2, 6, 0] }
speed = 4
attack = { definition = "blow", amount = 4 }
"""
ROSTER = pd.DataFrame(
    {
        "Name": ["Guard", "Mage", "Orc"],
        "Army": ["Men", "Men", "Orcs"],
        "Count": [3, 2, 6],
        "Health": [40, 20.5, 30],
        "Abilities": [None, "bolt", None],
        "Flies": [False, True, False],
    }
)
MUSTER = {"Men": {"Guard": 3, "Mage": 2}, "Orcs": {"Orc": 6}}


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


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """A battle.toml with `RULES`, and a roster.csv with `ROSTER`."""
    folder = tmp_path_factory.mktemp("muster")
    (folder / "battle.toml").write_text(RULES)
    ROSTER.to_csv(folder / "roster.csv", index=False)
    return folder


@pytest.fixture(scope="session")
def muster(folder):
    return Battle(folder)


@pytest.fixture(scope="session")
def two_workers():
    with cluster.local_cluster(2) as running:
        yield running


@pytest.fixture(scope="session")
def workers(two_workers):
    with Client(two_workers, set_as_default=False) as client, cluster.connect(client) as own:
        yield own
