"""A fight that Python steps and gives orders to."""

import copy

import numpy as np
import pytest

import maniple as m
from maniple import frames


def of_kind(fight, template):
    units = frames.units(fight)
    return units.index[units["template"] == template]


def test_a_stepped_fight_with_a_log_and_a_listener_is_the_same_fight(muster):
    fight, heard = muster.start(5), []
    fight.world.log_events("damage_applied")
    fight.world.observe("entity_killed", lambda world, kill: heard.append(kill.entity))
    hits = 0
    while fight.step(3):
        hits += len(fight.world.drain_events())
    assert fight.result() == muster.fight(5) and fight.ending == "victory"
    assert (hits, fight.world.dropped_events) == (fight.result()["hits"], 0)
    units = fight.units()
    assert sorted(heard) == sorted(units["entity"][units["fallen"]]) != []


def test_units_walk_to_their_own_points_while_the_others_wait(muster):
    fight = muster.start()
    men, orcs = fight.survivors("men"), fight.survivors(1)
    before = fight.world.read_positions(orcs)
    points = np.outer(range(len(men)), [0, 1, 0]) - [12, 0, 0]
    fight.order(m.Wait(orcs))
    fight.order(m.Move(men, points))
    fight.step(20)
    assert np.allclose(fight.world.read_positions(men), points, atol=1e-5)
    assert np.array_equal(fight.world.read_positions(orcs), before)
    assert fight.result()["hits"] == 0
    fight.order(m.Resume(fight.units()["entity"]))
    assert fight.finish()["ending"] == "victory"


def test_an_ordered_attack_and_an_ordered_ability_hit_only_their_targets(muster):
    fight = muster.start()
    guards, mages, orcs = (of_kind(fight, kind) for kind in ("Guard", "Mage", "Orc"))
    fight.order(m.Wait(orcs))
    fight.order(m.Attack(guards, orcs[0]))
    fight.order(m.Use(mages, "bolt", target=orcs[1:3]))
    assert fight.can_obey(m.Use([mages[0], guards[0]], "bolt", target=orcs[0])).tolist() == [1, 0]
    fight.world.log_events("damage_applied")
    while orcs[0] in fight.world and orcs[1] in fight.world and orcs[2] in fight.world:
        fight.step()
    hits = frames.events(fight.world, fight.world.drain_events())
    assert set(hits["entity"][hits["source"].isin(guards)]) == {orcs[0]}
    shots = hits[hits["source"].isin(mages)]
    assert set(zip(shots["source"], shots["entity"], strict=True)) == {
        *zip(mages, orcs[1:3], strict=True)
    }


def test_requests_to_a_fights_world_count_in_its_result(muster):
    fight = muster.start()
    fight.world.apply_many(m.Destroy(fight.survivors("Men")))
    assert fight.step() and not fight.step()
    assert fight.result()["winner"] == "Orcs"


def test_only_the_fight_moves_its_world_through_time(muster):
    fight = muster.start()
    world, checkpoint, save = fight.world, fight.world.checkpoint(), fight.world.save()
    for call in (world.tick, lambda: world.restore(checkpoint), lambda: world.load(save)):
        with pytest.raises(m.WorldBusy, match="a fight drives"):
            call()
    copy.copy(world).tick()
    assert fight.finish() == muster.fight()
    with pytest.raises(TypeError, match="cannot be copied"):
        copy.copy(fight)


def test_an_exception_in_a_listener_comes_out_of_the_step(muster):
    fight = muster.start()
    fight.world.observe("damage_applied", lambda world, hit: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        fight.finish()
    assert len(fight.world) == muster.units


def test_bad_orders_name_their_cause(muster):
    fight = muster.start()
    men = fight.survivors("Men")
    for order, kind, words in [
        (m.Attack(men, men[0]), m.Refused, "ally"),
        (m.Attack(men, 0), m.Refused, "no unit of this fight"),
        (m.Attack(men, men[:2]), ValueError, "2 items"),
        (m.Move(men, [1, 2]), ValueError, "shape"),
        (m.Use(men, "blot"), m.UnknownName, "blot"),
        (m.Use(men, "bolt", target=men, point=[0, 0, 0]), ValueError, "not both"),
        (m.Destroy(men), TypeError, "expected an order"),
    ]:
        with pytest.raises(kind, match=words):
            fight.order(order)
    with pytest.raises(m.UnknownName, match="Men, Orcs"):
        fight.survivors("Elves")
    assert fight.finish() == muster.fight()
