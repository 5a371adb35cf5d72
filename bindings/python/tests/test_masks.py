"""An item that is masked or missing is never read as a number."""

import numpy as np
import pandas as pd
import pytest

import maniple as m
from maniple import frames

GAPPED = {
    "masked": lambda items: np.ma.array(items, mask=[0, 1, 0]),
    "list of masked": lambda items: [items[0], np.ma.array(items[1], mask=True), items[2]],
    "list of NA": lambda items: [items[0], pd.NA, items[2]],
    "nullable": lambda items: pd.array([items[0], None, items[2]]),
    "series": lambda items: pd.Series(pd.array([items[0], None, items[2]])),
}


@pytest.mark.parametrize("kind", GAPPED)
def test_an_array_with_a_gap_is_refused_before_any_row(world, units, muster, kind):
    gapped, numbers, fight = GAPPED[kind], [1.5, 2.5, 3.5], muster.start()
    before = world.state_hash()
    for call in [
        lambda: world.apply_many(m.Damage("blow", gapped(units.tolist()), 1)),
        lambda: world.queue_many(m.Damage("blow", units, gapped(numbers))),
        lambda: world.apply_many(m.Damage(gapped([world.id("damage", "blow")] * 3), units, 1)),
        lambda: world.apply_many(m.Spawn("unit", attributes={"health": gapped(numbers)})),
        lambda: world.apply_many(m.SetPosition(units, [numbers, gapped(numbers), numbers])),
        lambda: world.read_attribute(gapped(units.tolist()), "health"),
        lambda: world.select(gapped(numbers)),
        lambda: fight.order(m.Wait(gapped(fight.survivors(0)[:3].tolist()))),
        lambda: muster.sweep("Orc.Health", gapped(numbers)),
    ]:
        with pytest.raises(ValueError, match="masked or missing"):
            call()
    assert world.state_hash() == before


def test_a_masked_single_value_is_refused(world, units, muster):
    unit, number = np.ma.array(units[0], mask=True), np.ma.array(3, mask=True)
    world.log_events("entity_destroyed")
    world.apply(m.Destroy(units[2]))
    for call in [
        lambda: world.apply(m.Destroy(unit)),
        lambda: world.attribute(unit, "health"),
        lambda: world.select([0, 0, 0], limit=number),
        lambda: world.entities(same={"team": np.ma.masked}),
        lambda: world.apply_many(m.Spawn("unit"), number),
        lambda: world.tick(np.ma.masked),
        lambda: muster.fight(number),
        lambda: muster.changed({"Orc.Health": np.ma.masked}),
        lambda: m.World.from_dict({"rate": number}),
        lambda: frames.events(world, np.ma.array(world.drain_events(), mask=True)),
    ]:
        with pytest.raises(ValueError, match="masked or missing"):
            call()


def test_an_array_that_could_have_gaps_and_has_none_is_read(world, units):
    world.apply_many(m.Damage("blow", pd.array(units), np.ma.array([1, 2, 3], mask=False)))
    places = pd.DataFrame(np.eye(3)).astype("Float64")
    world.apply_many(m.SetPosition(pd.Series(units, dtype="UInt64"), places))
    assert world.read_attribute(np.ma.array(units), "health").tolist() == [99, 98, 97]
    assert np.array_equal(world.read_positions(units), np.eye(3))
