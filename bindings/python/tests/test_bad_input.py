import gc
import pickle

import numpy as np
import pytest
from conftest import GAME, ROOT

import maniple as m

CASES = [
    (TypeError, "request", lambda w, u: w.apply(None)),
    (TypeError, "request", lambda w, u: w.apply(m.Damage)),
    (TypeError, "`target`", lambda w, u: w.apply(m.Damage("blow", None, 1))),
    (TypeError, "`amount`", lambda w, u: w.apply(m.Damage("blow", u[0], "1"))),
    (TypeError, "apply_many", lambda w, u: w.apply(m.Damage("blow", u, 1))),
    (TypeError, "`target`", lambda w, u: w.queue_many(m.Damage("blow", u.astype(float), 1))),
    (TypeError, "`target`", lambda w, u: w.queue_many(m.Damage("blow", [1.0, 2.0], 1))),
    (TypeError, "`target`", lambda w, u: w.queue_many(m.Damage("blow", u > 0, 1))),
    (TypeError, "`amount`", lambda w, u: w.queue_many(m.Damage("blow", u, u.astype(complex)))),
    (TypeError, "`definition`", lambda w, u: w.queue_many(m.Damage(["blow"] * 3, u, 1))),
    (TypeError, "`attributes`", lambda w, u: w.apply(m.Spawn("unit", attributes=[1]))),
    (TypeError, "`entities`", lambda w, u: w.read_attribute(None, "health")),
    (TypeError, "function", lambda w, u: w.react("entity_killed", None)),
    (TypeError, "Checkpoint", lambda w, u: w.restore(None)),
    (ValueError, "2 items", lambda w, u: w.queue_many(m.Damage("blow", u, [1, 2]))),
    (ValueError, "3 items", lambda w, u: w.apply_many(m.Destroy(u), 4)),
    (ValueError, "dimension", lambda w, u: w.apply_many(m.Destroy(u.reshape(3, 1)))),
    (ValueError, "dimension", lambda w, u: w.exists(u[0])),
    (ValueError, "`target`", lambda w, u: w.apply_many(m.Destroy([u[0], -1]))),
    (ValueError, "`target`", lambda w, u: w.apply(m.Destroy(2**64))),
    (ValueError, "`position`", lambda w, u: w.apply_many(m.SetPosition(u, np.zeros((3, 2))))),
    (ValueError, "`position`", lambda w, u: w.apply_many(m.SetPosition(u, np.zeros((2, 3))))),
    (ValueError, "`actor`", lambda w, u: w.apply(m.BindActor(0, u[0]))),
    (ValueError, "`actor`", lambda w, u: w.apply_many(m.BindActor([1, 0, 2], u))),
    (ValueError, "`centre`", lambda w, u: w.select((0, 0))),
    (ValueError, "`box`", lambda w, u: w.select((0, 0, 0), 1, box=(1, 1, 1))),
    (ValueError, "negative", lambda w, u: w.apply_many(m.Spawn("unit"), -1)),
    (MemoryError, "alloc", lambda w, u: w.apply_many(m.Spawn("unit"), 2**62)),
    (ValueError, "negative", lambda w, u: w.tick(-1)),
    (ValueError, "NaN", lambda w, u: w.tick(float("nan"))),
    (m.UnknownName, "`health`", lambda w, u: w.read_attribute(u, "helth")),
    (m.UnknownName, "`blow`", lambda w, u: w.queue_many(m.Damage("blov", u, 1))),
    (m.UnknownName, "entity_killed", lambda w, u: w.log_events("killed")),
    (m.UnknownName, "multiply", lambda w, u: w.apply(m.ChangeAttribute(u[0], "health", "x", 1))),
    (m.SaveError, "cut short", lambda w, u: w.load(w.save()[:-1])),
    (FileNotFoundError, "no such save", lambda w, u: w.load_file(ROOT / "no such save")),
]


@pytest.mark.parametrize(("error", "message", "call"), CASES)
def test_bad_input_raises_and_changes_nothing(world, units, error, message, call):
    before = world.state_hash()
    with pytest.raises(error, match=message):
        call(world, units)
    assert world.state_hash() == before


def test_a_stale_or_made_up_handle_is_refused(world, units):
    world.apply(m.Destroy(units[0]))
    world.apply(m.Spawn("unit"))
    for handle in (units[0], 0, 2**64 - 1):
        for call, argument in [(world.apply, m.Damage("blow", handle, 1)), (world.tags, handle)]:
            with pytest.raises(m.Refused) as caught:
                call(argument)
            assert (caught.value.fault, caught.value.code) == ("stale_target", 10)
        assert np.isnan(world.read_attribute([handle], "health")).all()


def test_a_made_up_id_is_refused(world, units):
    for call in (lambda: world.apply(m.Damage(77, units[0], 1)), lambda: world.name("tag", 77)):
        with pytest.raises(m.Refused) as caught:
            call()
        assert caught.value.fault == "unknown_id"


def test_a_bad_file_is_named_with_its_line(tmp_path):
    path = tmp_path / "game.toml"
    with pytest.raises(FileNotFoundError, match="game.toml"):
        m.World.from_file(path)
    path.write_text("attributes.health = {}\ndamage.blow.health = 'helth'")
    with pytest.raises(m.DefinitionError, match="helth") as caught:
        m.World.from_file(path)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.file, error.line, str(error)) == (str(path), 2, str(caught.value))


def test_arrays_outlive_their_world_and_cannot_change_it():
    world = m.World(GAME)
    world.log_events("entity_spawned")
    units = world.apply_many(m.Spawn("unit"), 2)
    health, events = world.read_attribute(units, "health"), world.drain_events()
    health[0] = 1
    assert world.attribute(units[0], "health") == 100
    world.apply_many(m.Spawn("unit"), 1000)
    del world
    gc.collect()
    assert (health.tolist(), events["entity"].tolist()) == ([1, 100], units.tolist())
