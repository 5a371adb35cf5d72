from dataclasses import FrozenInstanceError

import numpy as np
import pytest
from conftest import GAME

import maniple as m


def fault(world, request):
    with pytest.raises(m.Refused) as caught:
        world.apply(request)
    return caught.value.fault


def test_attributes_tags_positions_and_actors(world, units):
    a, b, _ = units
    assert world.apply(m.ChangeAttribute(a, "health", "add", -20)) == m.AttributeOutcome(
        old=100, new=80
    )
    assert world.apply(m.ChangeAttribute(a, "health", "multiply", 0.5)).new == 40
    assert world.apply(m.ChangeAttribute(a, "health", "set", 7)).new == 7
    world.apply(m.AddAttribute(a, "luck", 3))
    np.testing.assert_array_equal(world.read_attribute([a, b], "luck"), [3, np.nan])
    world.apply(m.RemoveAttribute(a, "luck"))
    assert fault(world, m.ChangeAttribute(a, "luck", "add", 1)) == "missing_attribute"
    assert world.apply(m.ChangeTag(b, "Marked.Deeply", 2)) == m.TagOutcome(old=0, new=2)
    assert world.tags(b) == {"Marked.Deeply": 2}
    assert world.read_tag(units, "Marked").tolist() == [False, True, False]
    world.apply(m.SetPosition(a, (4, 5, 6)))
    assert world.read_positions([a, b]).tolist() == [[4, 5, 6], [1, 0, 0]]
    world.apply(m.BindActor(2**64 - 1, b))
    assert (world.bound_entity(2**64 - 1), world.actor(b)) == (b, 2**64 - 1)
    world.apply(m.UnbindActor(2**64 - 1))
    assert world.actor(b) is None
    world.apply(m.Destroy(b))
    assert (len(world), a in world, b in world) == (2, True, False)


def test_a_zero_in_python_is_no_default(world, units):
    a, b, _ = units
    assert world.id("damage", "blow") == 0
    assert world.apply(m.ChangeTag(b, "Fire", 0)) == m.TagOutcome(old=0, new=0)
    rolls = [None, 0]
    hits = [m.Damage("blow", b, 10, source=a, crit_roll=roll) for roll in rolls]
    assert [world.apply(hit).critical for hit in hits] == [False, True]
    world.log_events("damage_applied")
    for roll in rolls:
        world.queue_many(m.Damage("blow", units[:1], 10, crit_roll=roll))
    world.tick(0.1)
    events = world.drain_events()
    assert events["critical"].tolist() == [False, True]
    assert events["id"].tolist() == [0, 0]


def test_the_world_rolls_for_a_hit_that_is_given_no_roll(world, units):
    assert world.apply(m.Damage("sure", units[0], 10)).critical
    world.queue_many(m.Damage("sure", units[1:], 10))
    world.tick()
    assert world.read_attribute(units, "health").tolist() == [80] * 3


def test_hits_effects_and_flights(world, units):
    a, b, _ = units
    critical = world.apply(m.Damage("blow", b, 10, source=a, crit_roll=1e-7, damage_type="Fire"))
    assert (critical.damage, critical.health_after, critical.critical) == (20, 80, True)
    assert world.apply(m.ApplyEffect("mend", b, params={"amount": 3})) == 0
    mark = world.apply(m.ApplyEffect("mark", b, source=a))
    [state] = world.effects(b)
    assert (state.name, state.instance, state.source, state.time_left) == ("mark", mark, a, 9)
    world.apply(m.RemoveEffect(b, mark))
    assert world.effects(b) == []
    landed, cancelled = world.apply_many(m.Launch("bolt", a, b), 2)
    world.apply(m.ReportImpact(landed, b))
    world.apply(m.CancelFlight(cancelled))
    world.tick()
    assert world.attribute(b, "health") == 80 + 3 - 5
    assert fault(world, m.CancelFlight(cancelled)) == "not_found"


def test_abilities(world, units):
    a, b, _ = units
    world.apply_many(m.Grant(a, [world.id("ability", name) for name in ("smite", "pray")]))
    world.apply(m.Activate(a, "smite", target=b))
    world.tick(1)
    assert world.attribute(b, "health") == 95
    idle = {"charges": None, "recharge": None, "recharge_length": None, "lifecycle": None}
    cooling = m.AbilityState(name="smite", cooldown=2, cooldown_length=3, **idle)
    assert cooling in world.abilities(a)
    reasons = []
    world.observe("ability_ended", lambda _, event: reasons.append(event.detail))
    for end in (m.Cancel(a), m.Interrupt(a), m.Revoke(a, "pray")):
        cast = world.apply(m.Activate(a, "pray"))
        assert ("pray", cast) in [(own.name, own.lifecycle) for own in world.abilities(a)]
        world.apply(end)
    assert reasons == ["cancelled", "interrupted", "revoked"]


def test_a_result_is_frozen_and_has_no_order_of_fields_to_rely_on(world, units):
    change = world.apply(m.ChangeTag(units[0], "Fire"))
    with pytest.raises(FrozenInstanceError):
        change.new = 2
    for by_position in (lambda: tuple(change), lambda: m.TagOutcome(0, 1)):
        with pytest.raises(TypeError):
            by_position()


def test_restores(world, units):
    a, b, c = units
    world.apply(m.RestoreAttributes(a, {"health": 12, "team": 5}))
    world.apply_many(m.RestoreState([b, c], world.snapshot(a)))
    assert world.read_attribute(units, "health").tolist() == [12] * 3


def test_the_seed_decides_the_rolls():
    def roll(seed):
        world = m.World(GAME, parallel=False)
        world.apply(m.SetSeed(seed))
        unit = world.apply(m.Spawn("unit"))
        world.apply(m.ApplyEffect("gamble", unit))
        return world.attribute(unit, "health")

    assert roll(1) == roll(1) != roll(2)


@pytest.mark.parametrize("source_id", [None, 9])
def test_a_call_in_bulk_equals_its_rows_one_by_one(world, units, source_id):
    amounts, rolls = np.array([5, 0, 7, 0, 9], ">f8")[::-2], np.float32([0, 1, 0])
    hits = m.Damage("blow", units[::-1], amounts, crit_roll=rolls, source_id=source_id)
    start = world.checkpoint()
    assert world.queue_many(hits) == 1
    world.tick()
    assert world.read_attribute(units, "health").tolist() == [100 - 2 * 5, 100 - 7, 100 - 2 * 9]
    expected = world.state_hash()
    world.restore(start)
    for number, (unit, amount, roll) in enumerate(zip(units[::-1], amounts, rolls, strict=True), 1):
        hit = m.Damage("blow", unit, amount, crit_roll=roll, source_id=source_id)
        assert world.queue(hit) == number
    world.tick()
    assert world.state_hash() == expected


def test_a_call_in_bulk_stops_at_the_first_refusal(world, units):
    with pytest.raises(m.Refused) as caught:
        world.apply_many(m.Spawn("unit", attributes={"health": [1, 2, np.nan, 4]}))
    assert (caught.value.fault, caught.value.done, len(world)) == ("non_finite", 2, 5)
    assert world.read_attribute(caught.value.made, "health").tolist() == [1, 2]

    small = m.World("limits.damage.pending = 2\n" + GAME)
    with pytest.raises(m.Refused) as caught:
        small.queue_many(m.Damage("blow", small.apply(m.Spawn("unit")), 1), 3)
    assert (caught.value.fault, caught.value.done) == ("queue_full", 2)


def test_no_rows_do_nothing(world):
    assert world.queue_many(m.Damage("blow", [], 1)) is None
    assert len(world.apply_many(m.Spawn("unit"), 0)) == len(world) == 0
    assert world.read_positions([]).shape == (0, 3)


def test_selectors_and_queries(world, units):
    a, b, c = units
    world.apply(m.ChangeTag(b, "Fire"))
    assert world.entities(blocks="Fire").tolist() == [a, c]
    assert world.entities(requires=["Fire"], same={"team": 1}).tolist() == [b]
    world.apply(m.ChangeTag(c, "Marked.Deeply"))
    assert world.entities(requires_any=["Fire", "Marked"]).tolist() == [b, c]
    assert world.select((2, 0, 0), requires_any=["Fire", "Marked"]).tolist() == [c, b]
    assert world.select((2, 0, 0), 1).tolist() == [c, b]
    assert world.select((2, 0, 0), limit=1, without=c, other={"team": 1}).tolist() == [a]
    assert world.select((0.5, 0, 0), 9, cone=((1, 0, 0), 90)).tolist() == [b, c]
    assert world.select((0, 0, 0), box=(2, 1, 1)).tolist() == [a, b]


def test_a_tick_is_by_default_one_step_of_the_rate(world):
    world.tick()
    world.tick(0.4)
    assert (world.ticks, world.elapsed) == (2, 0.5)
