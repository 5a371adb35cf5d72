"""Patches, replays and replicas."""

import copy
import pickle

import psutil
import pytest
from conftest import GAME

import maniple as m

RENAMED = GAME.replace("team", "side").replace("health = 100", "health = 150")
MIGRATION = m.Migration(rename={"attribute": {"team": "side"}})


def test_a_patch_needs_to_know_what_became_of_a_name(world, units):
    before, save = world.checkpoint(), world.save()
    with pytest.raises(m.PatchError, match="team"):
        world.patch(RENAMED)
    report = world.patch(RENAMED, MIGRATION)
    assert ("template", "unit") in report.changed and report.entities_updated == 3
    assert world.attributes(units[2]) == {"health": 150, "side": 2}

    other = m.World(RENAMED)
    other.load(save, MIGRATION)
    assert other.attributes(units[2]) == world.attributes(units[2])
    for own in (world, other):
        twin = pickle.loads(pickle.dumps(own))
        assert twin.state_hash() == own.state_hash()
        with pytest.raises(m.Refused, match="an ally"):
            twin.apply(m.Damage("blow", units[0], 1, source=twin.apply(m.Spawn("unit"))))
    world.restore(before)
    assert copy.copy(world).state_hash() == world.state_hash()


def test_a_migration_drops_names_and_can_leave_the_living_alone(world, units):
    world.apply(m.Grant(units[0], "pray"))
    rules = m.Rules(GAME.replace("abilities.pray", "#").replace("health = 100", "health = 150"))
    world.patch(rules, m.Migration(drop={"ability": "pray"}, follow=False))
    assert (world.abilities(units[0]), world.attribute(units[0], "health")) == ([], 100)
    assert world.fingerprint() == rules.fingerprint()
    with pytest.raises(m.UnknownName, match="abilty"):
        world.patch(rules, m.Migration(drop={"abilty": "pray"}))


def test_a_replay_plays_without_the_callbacks_that_were_recorded(world, units, tmp_path):
    world.react("damage_applied", lambda own, hit: own.apply(m.ChangeTag(hit.entity, "Fire")))
    world.start_recording()
    for _ in range(3):
        world.queue_many(m.Damage("blow", units, 5))
        world.tick()
    pickle.loads(pickle.dumps(world.finish_recording())).save_file(tmp_path / "game.replay")
    replay = m.Replay.from_file(tmp_path / "game.replay")
    played = replay.play()
    assert (played.ticks, played.divergence, replay.cut_short) == (3, None, False)
    assert played.world.diff(world) is None and played.world.tags(units[0]) == {"Fire": 3}
    with pytest.raises(m.SaveError):
        m.Replay(bytes(replay)[:-1])


def test_a_fight_with_orders_can_be_recorded(muster):
    fight = muster.start()
    fight.world.start_recording()
    fight.order(m.Move(fight.survivors(0), [0, 9, 0]))
    result, played = fight.finish(), fight.world.finish_recording().play()
    assert (played.divergence, f"{played.world.state_hash():016x}") == (None, result["state_hash"])
    with pytest.raises(m.WorldBusy, match="a fight drives"):
        fight.world.patch(muster.rules)


def exchange(server, client):
    server.receive(1, client.send())
    server.world.tick()
    server.publish()
    server.world.clear_events()
    for _, packet in server.send():
        client.receive(packet)


def test_a_client_sees_its_interest_predicts_and_is_answered(world, units):
    a, b, c = units
    world.apply(m.Grant(a, "smite"))
    world.log_events(m.Server.EVENTS)
    server, client = m.Server(world), m.Client(GAME)
    server.connect(1)
    server.set_owner(a, 1)
    server.set_interest(1, centre=[0, 0, 0], radius=1.5)
    server.set_visibility("team", "owner")
    assert client.status == "connecting"
    for _ in range(3):
        exchange(server, client)
    assert (client.status, server.is_playing(1), server.clients) == ("playing", True, [1])
    assert (client.owned().tolist(), client.entities().tolist()) == ([a], [a, b])
    assert "team" in client.attributes(a) and "team" not in client.attributes(b)

    key = client.request(m.Activate(a, "smite", target=b))
    client.advance(1)
    assert client.abilities(a)[0].cooldown == 2
    exchange(server, client)
    events = client.drain_events()
    [hit] = (own for own in events if isinstance(own, m.SeenHit))
    assert m.Answer(key=key, fault=None) in events and (hit.target, hit.health_damage) == (b, 5)
    assert client.attribute(b, "health") == 95

    key = client.request(m.Activate(a, "smite", target=c))
    exchange(server, client)
    assert m.Answer(key=key, fault="unseen_target") in client.drain_events()
    with pytest.raises(m.NetError) as caught:
        client.request(m.Cancel(b))
    assert pickle.loads(pickle.dumps(caught.value)).kind == "not_owned"
    for receive in (client.receive, lambda packet: server.receive(1, packet)):
        with pytest.raises(m.NetError):
            receive(b"not a packet")


def test_a_client_with_other_rules_is_told_why_it_is_refused(world):
    server, client = m.Server(world), m.Client(RENAMED)
    server.connect(1)
    with pytest.raises(m.NetError, match="fingerprint"):
        server.receive(1, client.send())
    with pytest.raises(m.NetError, match="fingerprint"):
        for _, packet in server.send():
            client.receive(packet)
        client.send()
    assert client.status == "refused"


def test_large_fights_use_only_threads_that_can_be_stopped():
    def threads():
        return {thread.id for thread in psutil.Process().threads()}

    fight = m.Battle.demo(scale=0.025).start()
    m.set_threads(3)
    before = threads()
    fight.step(2)
    started = threads() - before
    m.set_threads()
    assert len(started) == 3 and not started & threads()
