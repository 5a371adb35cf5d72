import dataclasses
import gc
import multiprocessing
import pickle
import sys
import threading
import weakref

import numpy as np
import pytest
from conftest import GAME

import maniple as m
from maniple import frames


class Oops(Exception):
    pass


def fail(*_):
    raise Oops


def heal(world, event):
    world.apply(m.ChangeAttribute(event.entity, "health", "add", 1))


def too_hard(world, hit):
    return hit.amount > world.attribute(hit.target, "health")


def test_a_listener_and_a_frame_name_the_numbers_of_the_log(world, units):
    a, b, c = units
    heard = []
    world.observe(m.EVENT_KINDS, lambda _, event: heard.append(event))
    world.log_events(m.EVENT_KINDS)
    world.apply(m.Spawn("unit"))
    world.apply(m.Grant(a, "smite"))
    world.apply(m.Activate(a, "smite", target=b, source_id=42))
    world.apply(m.ReportImpact(world.apply(m.Launch("bolt", a, b)), b))
    world.queue_many(m.Damage("blow", c, [101, 1]))
    world.tick()
    named = {(event.kind, event.name) for event in heard}
    assert named >= {
        ("entity_spawned", "unit"),
        ("ability_granted", "smite"),
        ("attribute_changed", "health"),
        ("tag_changed", "Marked.Deeply"),
        ("effect_applied", "mark"),
        ("projectile_finished", "bolt"),
        ("entity_killed", "blow"),
        ("entity_destroyed", None),
    }
    smite, _, kill = (event for event in heard if event.kind == "damage_applied")
    assert (smite.source, smite.ability, smite.source_id, smite.phase) == (a, "smite", 42, None)
    assert (kill.phase, kill.overkill, kill.killed, kill.request) == ("damage", 1, True, 1)
    ends = [(event.phase, event.fault) for event in heard if event.kind == "request_completed"]
    assert ends == [("damage", None), ("damage", "target_dead"), ("death_handling", None)]

    frame = frames.events(world, world.drain_events())
    for field in {own.name for own in dataclasses.fields(m.Event)} - {
        "position",
        "outcome",
        "context",
    }:
        column = frame[field].astype(object).where(frame[field].notna(), None)
        assert column.tolist() == [getattr(event, field) for event in heard], field
    assert frames.events(world, world.drain_events()).shape == (0, frame.shape[1])


def test_a_policy_sees_the_whole_hit_and_can_read_the_hash(world, units):
    a, b, _ = units
    asked, before = [], world.state_hash()
    world.register_policy("spy", "", lambda own, query: asked.append((query, own.state_hash())))
    numbers = {"amount": 3, "penetration": 2, "crit_roll": 0.75, "shield_bypass": 0.5}
    hit = {"definition": "blow", "source": a, "target": b, "source_id": 9, "damage_type": "Fire"}
    world.apply(m.Damage(**hit, **numbers))
    [(query, seen)] = asked
    assert {key: getattr(query, key) for key in hit | numbers} == hit | numbers
    assert (query.ability, query.context.source_id, seen) == (None, 9, before)
    world.apply(m.Grant(a, "smite"))
    world.apply(m.Activate(a, "smite", target=b))
    assert (asked[1][0].ability, asked[1][0].damage_type) == ("smite", None)


def test_a_full_log_counts_what_it_drops(world):
    world.log_events("entity_spawned", capacity=2)
    world.apply_many(m.Spawn("unit"), 5)
    assert (len(world.drain_events()), world.dropped_events) == (2, 3)


def test_a_reactor_acts_and_a_policy_denies_until_they_are_removed(world, units):
    reactor = world.react("damage_applied", heal)
    world.register_policy("mercy", "too hard", too_hard)
    world.apply(m.Damage("blow", units[0], 10))
    with pytest.raises(m.Refused, match="mercy: too hard"):
        world.apply(m.Damage("blow", units[0], 92))
    world.remove_listener(reactor)
    world.unregister_policy("MERCY")
    assert world.apply(m.Damage("blow", units[0], 92)).overkill == 1
    with pytest.raises(m.Refused):
        world.remove_listener(reactor)


@pytest.mark.parametrize("queued", [False, True])
@pytest.mark.parametrize("role", ["observe", "react", "policy", "nested"])
def test_an_exception_in_a_callback_reaches_the_caller(world, units, role, queued, capfd):
    start = world.checkpoint()
    if role == "policy":
        world.register_policy("broken", "", fail)
    elif role == "nested":
        world.react("damage_applied", lambda own, _: own.apply(m.Spawn("unit")))
        world.observe("entity_spawned", fail)
    else:
        getattr(world, role)("damage_applied", fail)
    with pytest.raises(Oops) as caught:
        (world.queue_many if queued else world.apply_many)(m.Damage("blow", units, 1))
        world.tick()
    assert caught.traceback[-1].name == "fail"
    with pytest.raises(m.Refused, match="Oops") as refused:
        world.tick()
    assert refused.value.fault == "host_failed"
    world.restore(start)
    world.tick()
    assert capfd.readouterr().err == ""


def test_a_listener_that_passes_a_refusal_on_does_not_end_the_game(world, units):
    heard = []
    world.react("entity_killed", lambda own, kill: own.apply(m.Damage("blow", kill.entity, 1)))
    world.observe("reactor_refused", lambda _, event: heard.append(event))
    world.log_events("reactor_refused")
    world.queue(m.Damage("blow", units[0], 100))
    world.tick()
    told = [(event.entity, event.detail, event.fault) for event in heard]
    assert told == [(units[0], "entity_killed", "target_dead")]
    assert frames.events(world, world.drain_events())["detail"].tolist() == ["entity_killed"]
    world.load(world.save())


def test_a_call_that_no_listener_may_make_is_no_refusal_to_pass_on(world, units):
    world.observe("damage_applied", lambda own, _: own.tick())
    with pytest.raises(m.WorldBusy):
        world.apply(m.Damage("blow", units[0], 1))


def test_the_fingerprint_is_of_the_rules_alone(world, units):
    other = m.World(GAME.replace("amount = 5", "amount = 6"))
    assert world.fingerprint() == m.World(GAME).fingerprint() != other.fingerprint()


def test_a_callback_finds_the_world_busy_for_what_it_may_not_do(world, units):
    start, calls = world.checkpoint(), []

    def check(own, reacts):
        forbidden = [own.tick, own.save, own.drain_events, lambda: own.restore(start)]
        forbidden += [lambda: own.remove_listener(0), lambda: pickle.dumps(own)]
        for call in forbidden + ([] if reacts else [lambda: own.apply(m.Spawn("unit"))]):
            with pytest.raises(m.WorldBusy):
                call()
        calls.append(len(own))

    world.observe("damage_applied", lambda own, _: check(own, reacts=False))
    world.react("damage_applied", lambda own, _: check(own, reacts=True))
    world.register_policy("looks", "", lambda own, _: check(own, reacts=False))
    world.apply(m.Damage("blow", units[0], 1))
    assert calls == [3, 3, 3]


def test_another_thread_runs_during_a_tick_and_finds_the_world_busy(world, units):
    busy, done = threading.Event(), threading.Event()

    def knock():
        while not done.wait(0.0001):
            try:
                len(world)
            except m.WorldBusy:
                busy.set()

    # With so long an interval, the other thread runs only when this one gives up the lock.
    interval, thread = sys.getswitchinterval(), threading.Thread(target=knock)
    sys.setswitchinterval(1000)
    thread.start()
    try:
        for _ in range(100):
            world.queue_many(m.Damage("blow", units[0], 0), 20_000)
            world.tick()
            if busy.is_set():
                break
    finally:
        done.set()
        thread.join()
        sys.setswitchinterval(interval)
    assert busy.is_set()


def test_a_world_is_freed_even_if_its_listener_refers_to_it():
    def make():
        world = m.World(GAME)
        world.react("entity_killed", lambda *_: len(world))
        return weakref.ref(world)

    reference = make()
    gc.collect()
    assert reference() is None


def test_a_pickle_keeps_state_callbacks_and_settings(world, units):
    world.remove_listener(world.observe("damage_applied", fail))
    reactor = world.react("damage_applied", heal)
    world.register_policy("mercy", "too hard", too_hard)
    world.unregister_policy("teams")
    world.log_events("request_completed", capacity=2)
    ally = world.apply(m.Spawn("unit"))
    world.queue_many(m.Damage("blow", units[0], [10, 500, 20], source=ally))
    copy = pickle.loads(pickle.dumps(world))
    for own in (world, copy):
        own.tick()
        assert own.attribute(units[0], "health") == 100 - 10 + 1 - 20 + 1
        faults = [m.FAULTS.get(status) for status in own.drain_events()["status"]]
        assert faults == [None, "policy_denied"]
        own.remove_listener(reactor)
    assert copy.state_hash() == world.state_hash()


def test_a_pickle_never_drops_a_callback(world):
    world.react("entity_killed", lambda *_: None)
    with pytest.raises((pickle.PicklingError, AttributeError), match="lambda"):
        pickle.dumps(world)


def test_a_save_file_loads_in_another_world(world, units, tmp_path):
    world.save_file(tmp_path / "game.save")
    other = m.World(GAME)
    other.load_file(tmp_path / "game.save")
    assert frames.entities(other).loc[units, "team"].tolist() == [0, 1, 2]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_large_tick_gives_one_state_and_keeps_callbacks_on_the_calling_thread(world, units):
    def large_tick():
        world.restore(start)
        world.queue_many(m.Damage("blow", np.resize(units, 9000), 1 / 1024))
        world.queue(m.Damage("blow", units[0], 100))
        world.tick()
        return world.state_hash()

    start, threads = world.checkpoint(), []
    unheard = large_tick()
    assert world.read_attribute(units[1:], "health").tolist() == [100 - 3000 / 1024] * 2
    world.observe("entity_killed", lambda *_: threads.append(threading.get_ident()))
    assert (large_tick(), threads) == (unheard, [threading.get_ident()])


def test_a_forked_process_ticks_without_its_parents_threads(world, units):
    def large_tick():
        world.queue_many(m.Damage("blow", units[0], 0), 50_000)
        world.tick()

    large_tick()
    child = multiprocessing.get_context("fork").Process(target=large_tick, daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0
