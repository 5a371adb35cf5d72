"""The PettingZoo environment."""

import pickle

import numpy as np
import pytest
from conftest import ROSTER, RULES
from pettingzoo.test import parallel_api_test, parallel_seed_test

import maniple as m
from maniple.environment import BattleEnv


@pytest.fixture(scope="module")
def waves():
    text = RULES.replace('name = "Orcs"', 'name = "Orcs"\narrives = "3s"')
    return m.Battle.from_text(text, roster=ROSTER)


def seen(env, observation):
    rows = observation["observation"].reshape(-1, len(env.feature_names))
    return [dict(zip(env.feature_names, row, strict=True)) for row in rows]


def allowed(env, observation):
    return [
        name for name, can in zip(env.action_names, observation["action_mask"], strict=True) if can
    ]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["muster", "waves", "battle"])
def test_it_passes_pettingzoos_own_tests(request, name):
    battle = request.getfixturevalue(name)
    parallel_api_test(BattleEnv(battle), num_cycles=40)
    parallel_seed_test(lambda: BattleEnv(battle, battle.armies[0]), num_cycles=2)


def test_agents_with_no_action_fight_the_files_fight_and_earn_its_margin(muster):
    env = pickle.loads(pickle.dumps(BattleEnv(muster, win_reward=10)))
    env.reset(seed=4)
    earned = dict.fromkeys(env.agents, 0)
    while env.agents:
        observations, rewards, ended, cut, infos = env.step({})
        earned = {agent: earned[agent] + reward for agent, reward in rewards.items()}
        assert all(env.observation_space(own).contains(observations[own]) for own in earned)
        assert env.state_space.contains(env.state())
    result = muster.fight(4)
    assert env.fight.result() == result and all(ended.values()) and not any(cut.values())
    for army, agent in zip(result["armies"], ["Men/Mage/1", "Orcs/Orc/0"], strict=True):
        assert earned[agent] == pytest.approx(army["margin"] + (10 if army["won"] else -10))
        assert infos[agent]["won"] == army["won"]


def test_an_agent_sees_its_nearest_enemies_in_order_and_moves_as_it_says(muster):
    env = BattleEnv(muster, enemies=7, allies=1, max_cycles=2)
    before = env.reset(seed=1)[0]["Men/Guard/0"]
    own, *enemies, ally = seen(env, before)
    assert (own["Guard"], own["health"], ally["Orc"], ally["standing"]) == (1, 1, 0, 1)
    distances = [enemy["distance"] for enemy in enemies[:6]]
    assert distances == sorted(distances) and all(enemy["x"] > 0 for enemy in enemies[:6])
    assert not any(enemies[6].values())
    assert allowed(env, before)[9:] == [f"attack enemy {rank}" for rank in range(6)]

    north = dict.fromkeys(env.agents, env.action_names.index("move north"))
    after = seen(env, env.step(north)[0]["Men/Guard/0"])[0]
    assert after["y"] > own["y"] and after["x"] == pytest.approx(own["x"])
    _, _, ended, cut, _ = env.step(north)
    assert all(cut.values()) and not any(ended.values()) and not env.agents


def test_an_ability_is_masked_while_it_cools_down(muster):
    env = BattleEnv(muster.changed({"abilities.bolt.range": 99, "abilities.bolt.cooldown": 9}))
    assert "use bolt on enemy 0" in allowed(env, env.reset(seed=1)[0]["Men/Mage/0"])
    actions = dict.fromkeys(env.agents, env.action_names.index("use bolt on enemy 0"))
    observations, rewards, *_ = env.step(actions)
    assert "use bolt on enemy 0" not in allowed(env, observations["Men/Mage/0"])
    # Only the two mages could obey, and the others waited.
    assert env.fight.result()["hits"] == 2 and rewards["Men/Guard/0"] == -rewards["Orcs/Orc/0"] > 0


def test_an_agent_whose_wave_has_not_come_sees_nothing_and_can_only_wait(waves):
    env = BattleEnv(waves, "Orcs", seconds=4)
    observations, infos = env.reset(seed=1)
    orc = observations["Orcs/Orc/0"]
    assert not orc["observation"].any() and allowed(env, orc) == ["wait"]
    assert not infos["Orcs/Orc/0"]["standing"] and env.step({})[4]["Orcs/Orc/0"]["standing"]


def test_episodes_after_a_seed_differ_and_come_again(muster):
    def starts(env):
        return [(env.reset(seed=seed), env.state())[1].tobytes() for seed in (3, None, None)]

    first = starts(BattleEnv(muster))
    assert first == starts(BattleEnv(muster)) and len(set(first)) == 3


def test_bad_actions_name_their_cause(muster):
    env = BattleEnv(muster, "Men")
    with pytest.raises(RuntimeError, match="reset"):
        env.step({})
    env.reset()
    with pytest.raises(ValueError, match="no agent `Orcs/Orc/0`"):
        env.step({"Orcs/Orc/0": 0})
    with pytest.raises(ValueError, match="from 0 to"):
        env.step({"Men/Mage/0": np.int64(-1)})
