"""Columns, resources and passes."""

import pickle

import numpy as np
import pytest

import maniple as m

PADDED = np.dtype([("kind", "u1"), ("goal", "3f4")], align=True)


def test_a_column_is_masked_where_an_entity_has_none_and_travels_in_a_pickle(world, units):
    world.register_column("speed", "3f4")
    world.register_resource("wind", "i2", 5)
    world.set_column(units[:2], "speed", [1, 2, 3])
    world.unset_column(units[0], "speed")
    world.set_resource("wind", world.resource("wind") + 1)
    other = pickle.loads(pickle.dumps(world))
    assert other.read_column(units, "speed").tolist() == [[None] * 3, [1, 2, 3], [None] * 3]
    assert (other.resource("wind"), other.diff(world)) == (6, None)
    other.set_resource("wind", 7)
    assert "wind" in other.diff(world) and other.state_hash() != world.state_hash()


def test_the_padding_of_a_structure_stays_out_of_the_hash(world, units):
    world.register_column("plan", PADDED)
    hashes = set()
    for filler in (0, 255):
        plans = np.full(3 * PADDED.itemsize, filler, np.uint8).view(PADDED)
        plans["kind"], plans["goal"] = 4, [1, 2, 3]
        world.set_column(units, "plan", plans)
        hashes.add(world.state_hash())
    assert len(hashes) == 1 and world.read_column(units, "plan")["kind"].tolist() == [4] * 3


def test_bad_data_changes_nothing(world, units):
    world.register_column("count", "u1")
    before = world.state_hash()
    for call, kind in [
        (lambda: world.set_column(units, "count", [1, 2, 256]), ValueError),
        (lambda: world.set_column(units, "count", [1, 2]), ValueError),
        (lambda: world.set_column(units, "count", 1.5), TypeError),
        (lambda: world.set_column(units, "count", np.ma.array([1] * 3, mask=True)), ValueError),
        (lambda: world.set_column([units[0], 0], "count", 1), m.Refused),
        (lambda: world.set_column(units, "cuont", 1), m.UnknownName),
        (lambda: world.register_column("count", "u2"), m.Refused),
        (lambda: world.register_column("any", object), TypeError),
        (lambda: world.set_positions(units, [[5, 0, 0], [5, 0, 0], [np.nan] * 3]), m.Refused),
        (lambda: world.set_positions(units, np.zeros((2, 3))), ValueError),
    ]:
        with pytest.raises(kind):
            call()
    assert world.state_hash() == before


def test_a_pass_has_the_entities_with_all_its_arrays_and_writes_back_what_changed(world, units):
    world.register_column("speed", "f4")
    world.set_column(units[1:], "speed", [10, 20])
    with world.calculate(positions=True, attributes="team", columns="speed") as rows:
        assert rows.entities.tolist() == units[1:].tolist()
        rows.positions[1, 1] += rows.columns["speed"][1] * rows.attributes["team"][1]
        rows.columns["speed"] = rows.columns["speed"] / 2
        world.apply(m.SetPosition(units[1], [7, 7, 7]))
        with pytest.raises(ValueError, match="read-only"):
            rows.attributes["team"][0] = 5
    assert world.read_positions(units).tolist() == [[0, 0, 0], [7, 7, 7], [2, 40, 0]]
    assert world.read_column(units, "speed").tolist() == [None, 5, 10]


def test_a_pass_survives_a_destroyed_entity_and_writes_nothing_if_it_raises(world, units):
    with world.calculate(positions=True, other={"team": 0}) as rows:
        rows.positions[:] = 9
        world.apply(m.Destroy(units[1]))
    with pytest.raises(ZeroDivisionError), world.calculate(positions=True) as rows:
        rows.positions[:] = 5
        rows.positions[0] = 1 / 0
    with world.calculate(positions=True, requires="Fire") as rows:
        assert rows.positions.shape == (0, 3)
    assert world.read_positions(units[::2]).tolist() == [[0, 0, 0], [9, 9, 9]]


def test_a_listener_that_reacts_writes_columns_and_resources(world, units):
    def count(world, hit):
        world.set_resource("hits", world.resource("hits") + 1)
        world.set_column([hit.entity], "attacker", hit.source)

    world.register_resource("hits", "u4")
    world.register_column("attacker", "u8")
    world.react("damage_applied", count)
    world.apply_many(m.Damage("blow", units[:2], 1, source=units[2]))
    assert world.resource("hits") == 2
    assert world.read_column(units, "attacker").tolist() == [units[2], units[2], None]


def test_a_pass_can_add_to_its_positions_or_replace_them(world, units):
    before = world.read_positions(units)
    with world.calculate(positions=True) as rows:
        rows.positions += 1
        rows.positions = rows.positions * 2
    assert world.read_positions(units).tolist() == ((before + 1) * 2).tolist()
