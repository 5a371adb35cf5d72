"""Aims, contexts, whole outcomes, stages, the receiver, and the reads of a HUD."""

import copy
import gc

import numpy as np
import pytest

import maniple as m
from maniple import frames

RULES = """
rate = 10
tags = ["Blessed"]
attributes = { health = { min = 0 }, mana = { min = 0 }, power = {}, armor = { modifiable = true } }
damage.blow = { health = "health", on_death = "destroy" }
damage.spell = { health = "health", power = "power" }
damage.odd = { health = "health", stages = [{ op = "host", name = "luck", by = 3 }] }
effects.burn.damage = { definition = "blow", amount = "2d6" }
effects.fire = { zone = true, duration = 3, period = 1, area = { radius = 2, effects = ["burn"] } }
effects.ward = { duration = 8, shield = 30, modifiers = [{ attribute = "armor", magnitude = 4 }] }
effects.bless = { changes = [{ attribute = "health", magnitude = "param.amount" }], add_tags = ["Blessed"] }
effects.call.spawn = { template = "wolf", lifetime = 3 }
projectiles.dart = { speed = 10, lifetime = 5, radius = 0.1, motion = "straight", effects = ["burn"] }
abilities.torch = { aim = "point", range = 20, cooldown = 4, cast_time = 1, target_effects = ["fire"] }
abilities.zap = { range = 5, cooldown = 2, costs = [{ attribute = "mana", amount = 7 }], target_effects = ["burn"] }
templates.wolf = { attributes.health = 20, position = true }

[templates.mage]
attributes = { health = 100, mana = 10, power = 0, armor = 1 }
abilities = ["torch", "zap"]
position = true
"""


@pytest.fixture
def world():
    return m.World(RULES)


@pytest.fixture
def mages(world):
    return world.apply_many(m.Spawn("mage", position=[[0, 0, 0], [4, 0, 0], [9, 0, 0]]))


def test_casts_at_points_show_as_casts_and_then_as_zones(world, mages):
    world.apply_many(m.Activate(mages[:2], "torch", point=[[0, 0, 0], [0, 7, 0]]))
    world.tick(0.25)
    cast = world.unit(mages[1]).cast
    assert (cast.ability, cast.time_left, cast.duration) == ("torch", 0.75, 1)
    assert cast.context.point == (0, 7, 0)
    world.tick(0.75)
    zones = world.zones()
    assert [(own.point, own.radius, own.duration) for own in zones] == [
        ((0, 0, 0), 2, 3),
        ((0, 7, 0), 2, 3),
    ]
    world.apply(m.RemoveEffect(0, zones[0].instance))
    assert world.zones() == zones[1:]


def test_a_shot_flies_in_its_direction(world, mages):
    flight = world.apply(m.Launch("dart", mages[0], direction=[0, 1, 0]))
    world.tick(0.5)
    [own] = world.flights()
    assert (own.flight, own.source, own.target, own.position) == (flight, mages[0], None, (0, 5, 0))
    with pytest.raises(ValueError, match="not both"):
        world.apply(m.Launch("dart", mages[0], point=[1, 0, 0], direction=[0, 1, 0]))


def test_a_summon_shows_its_owner_and_its_time(world, mages):
    world.apply(m.ApplyEffect("call", mages[0], source=mages[0]))
    world.tick(1)
    [wolf] = np.setdiff1d(world.entities(), mages)
    state = world.unit(wolf)
    assert (state.template, state.owner, state.life, state.dead) == ("wolf", mages[0], 20, False)
    assert 2 <= state.time_left <= 3 and world.attributes(wolf) == {"health": 20}


def test_change_ability_can_set_a_cooldown_to_zero(world, mages):
    def cooldown():
        return {own.name: own.cooldown for own in world.abilities(mages[0])}["zap"]

    world.apply(m.Activate(mages[0], "zap", target=mages[1]))
    world.apply(m.ChangeAbility(mages[0], "zap", "at_least", cooldown=5))
    assert cooldown() == 5
    world.apply(m.ChangeAbility(mages[0], "zap", "set", cooldown=0, params={"amount": 2}))
    assert (cooldown(), world.params(mages[0], "zap")) == (0, {"amount": 2})


def test_a_hits_whole_context_comes_back_in_its_outcome_its_event_and_its_record(world, mages):
    given = {
        "source_actor": 5,
        "source_id": 6,
        "credited_ability": "zap",
        "params": {"amount": 7},
        "origin": (0, 0, 0),
        "impact": (1, 2, 3),
        "impact_normal": (0, 1, 0),
        "impact_detail": 8,
    }
    heard = []
    world.observe("damage_applied", lambda _, event: heard.append(event))
    world.log_events("damage_applied")
    hit = world.apply(m.Damage("blow", mages[1], 130, **given))
    assert hit.context == m.Context(**given, point=None, direction=None) == heard[0].context
    assert (hit.requested, hit.health_before, hit.overkill, hit.killed) == (130, 100, 30, True)
    assert (hit.ability, hit.position, hit.death_policy) == ("zap", (4, 0, 0), "destroy")
    world.queue_many(m.Damage("blow", mages[0], 1, source=mages[2], origin=np.eye(3)[:2]))
    world.tick()
    records = world.drain_records()
    assert records == heard and records[0].outcome == hit
    assert [own.context.origin for own in records[1:]] == [(1, 0, 0), (0, 1, 0)]
    table = frames.hits(records)
    assert table["source"].fillna(0).tolist() == [0, mages[2], mages[2]]
    assert table["health_damage"].sum() == 102 and table["killed"].dtype == bool


def test_a_captured_source_outlives_its_entity(world, mages):
    world.apply(m.ChangeAttribute(mages[0], "power", "set", 9))
    captured = world.capture_source("spell", mages[0])
    world.apply(m.Destroy(mages[0]))
    world.queue_many(m.Damage("spell", mages[1:], 1, captured=captured))
    del captured
    gc.collect()
    world.tick()
    assert world.read_attribute(mages[1:], "health").tolist() == [90, 90]
    assert world.last_tick.operations["damage"] == 2
    with pytest.raises(TypeError, match="CapturedSource"):
        world.apply(m.Damage("blow", mages[1], 1, captured=3))


def add_operand(world, query, damage, by):
    return damage + by * world.attribute(query.target, "armor")


def test_a_stage_function_shapes_a_hit_also_in_a_copy(world, mages):
    world.register_stage("Luck", add_operand)
    world.set_stage_listing(True)
    [stage] = copy.copy(world).apply(m.Damage("odd", mages[0], 10)).stages
    assert (stage.op, stage.by, stage.before, stage.after) == ("host", 3, 10, 13)
    world.unregister_stage("luck")
    with pytest.raises(m.Refused):
        world.apply(m.Damage("odd", mages[0], 10))
    world.register_stage("luck", lambda *_: None)
    with pytest.raises(TypeError):
        world.apply(m.Damage("odd", mages[0], 10))


def test_the_receiver_takes_or_rejects_effects_on_actors_with_no_entity(world):
    got = []
    world.set_receiver(lambda _, effect: got.append(effect) if effect.actor == 7 else False)
    world.apply(m.ApplyEffect("bless", actor=7, params={"amount": 3}))
    world.apply(m.ApplyEffect("burn", actor=7))
    assert (got[0].changes, got[0].add_tags) == ([("health", "add", 3)], ["Blessed"])
    assert got[1].damage.definition == "blow" and 2 <= got[1].damage.amount <= 12
    with pytest.raises(m.Refused) as caught:
        world.apply(m.ApplyEffect("burn", actor=8))
    assert caught.value.fault == "receiver_rejected"
    world.remove_receiver()
    with pytest.raises(m.Refused):
        world.apply(m.ApplyEffect("burn", actor=7))
    assert len(got) == 2


def test_tooltips_change_nothing(world, mages):
    ward = world.apply(m.ApplyEffect("ward", mages[2]))
    before = world.state_hash()
    near, far = (world.preview(m.Activate(mages[0], "zap", target=own)) for own in mages[1:])
    assert (near.fault, near.costs, near.range, near.cooldown) == (None, {"mana": 7}, 5, 2)
    assert near.damage == m.Estimate(least=2, mean=7, greatest=12) and far.fault == "out_of_reach"
    estimate = world.estimate(
        "1d4 + source.mana + param.amount", source=mages[0], params={"amount": 1}
    )
    assert estimate == m.Estimate(least=12, mean=13.5, greatest=15)
    armor = world.breakdown(mages[2], "armor")
    [modifier] = armor.modifiers
    assert (armor.base, armor.value, modifier.instance, modifier.standing) == (1, 5, ward, "counts")
    assert [(own.shield, own.duration) for own in world.effects(mages[2])] == [(30, 8)]
    assert world.state_hash() == before


def test_a_history_tells_undone_events_from_new_ones(world, mages):
    history, start = m.EventHistory(8), world.checkpoint()
    world.log_events("damage_applied")
    world.apply_many(m.Damage("blow", mages[:2], 1))
    assert len(history.record(1, world)[0]) == 2
    world.restore(start)
    world.apply_many(m.Damage("blow", mages[::2], 1))
    assert [[own.entity for own in side] for side in history.record(1, world)] == [
        [mages[2]],
        [mages[1]],
    ]
