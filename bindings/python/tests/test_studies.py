import os
import pickle
import shutil
import signal
import socket
import urllib.request

import dask.config
import psutil
import pytest
from conftest import ROOT
from distributed import Client, SchedulerPlugin

import maniple as m
from maniple import cluster, frames

RUNS, SEED = 70, 3


@pytest.fixture(scope="module")
def local(battle):
    return battle.study(RUNS, SEED)


def test_a_study_sums_its_fights(battle, local):
    assert local == battle.study(RUNS, SEED, threads=1)
    armies = frames.study(local)
    assert armies["name"].tolist() == battle.armies == ["Guards", "Bandits"]
    undecided = local["draws"]["count"] + local["time_outs"]["count"]
    assert armies["wins.count"].sum() + undecided == RUNS
    assert frames.study(local, "templates")["units"].tolist() == [3, 6]
    for outlier in frames.study(local, "outliers").itertuples():
        assert battle.fight(outlier.seed)["game_seconds"] == outlier.seconds
    assert local["outliers"]


def test_values_change_a_battle():
    values = {"templates.guard.attributes.health": 1e6}
    battle = m.Battle(ROOT / "examples/battles/ambush.toml", scale=0.1, values=values)
    frame = frames.fights(map(pickle.loads(pickle.dumps(battle)).fight, range(2)))
    assert frame[["seed", "army", "won", "survivors"]].values.tolist() == [
        [0, "Guards", True, 3],
        [0, "Bandits", False, 0],
        [1, "Guards", True, 3],
        [1, "Bandits", False, 0],
    ]


def test_a_pickled_battle_needs_no_file(tmp_path):
    folder = shutil.copytree(ROOT / "examples/battles", tmp_path / "battles")
    sheet = (folder / "border.csv").rename(folder / "other.csv")
    battle = m.Battle(folder / "border.toml", scale=0.0001, roster=sheet)
    shutil.rmtree(folder)
    assert pickle.loads(pickle.dumps(battle)).fight() == battle.fight()


@pytest.mark.parametrize("name", ["levy.xlsx", "levy.ods"])
def test_a_workbook_travels_in_a_pickle(tmp_path, name):
    workbook = shutil.copy(ROOT / "scenario/tests/workbooks" / name, tmp_path)
    armies = "".join(
        f"""[[battle.armies]]
        name = "{army}"
        attack = {{ definition = "blow", amount = 5 }}
        units = [{{ roster = "levy" }}]
        """
        for army in ("Red", "Blue")
    )
    (tmp_path / "battle.toml").write_text(f"""attributes.health = {{}}
        damage.blow.health = "health"
        [battle.rosters.levy]
        file = "{name}"
        army_column = "Army"
        count_column = "Count"
        attributes.health = "Hit Points"
        {armies}""")
    battle = m.Battle(tmp_path / "battle.toml")
    os.remove(workbook)
    assert battle.units == 12
    assert pickle.loads(pickle.dumps(battle)).study(2) == battle.study(2)


def test_bad_arguments_start_no_study(battle):
    for runs, seed in [(0, 1), (2**32, 1), (1, -1)]:
        for study in (m.Battle.study, cluster.study):
            with pytest.raises(ValueError, match="must be from"):
                study(battle, runs, seed)
    with pytest.raises(ValueError, match="empty"):
        cluster.study(battle, 1, scheduler="")
    with pytest.raises(m.DefinitionError):
        m.Battle(ROOT / "examples/battles/ambush.toml", values={"no.such.key": 1})


def test_an_address_with_no_scheduler_is_an_error(battle):
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(OSError, match="Timed out"):
            cluster.study(battle, 1, scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


def test_the_local_cluster_listens_on_loopback_and_serves_no_page(two_workers):
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    sockets = [own for process in processes for own in process.net_connections()]
    assert {own.laddr.ip for own in sockets if own.status == "LISTEN"} == {"127.0.0.1"}
    scheduler, opener = two_workers.scheduler, urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.HTTPHandler())
    ports = [worker.services["dashboard"] for worker in scheduler.workers.values()]
    for port in [scheduler.http_server.port, *ports]:
        for page in ("health", "status"):
            assert opener.open(f"http://127.0.0.1:{port}/{page}").status == 404


def test_a_study_on_two_workers_equals_the_local_one(battle, local, two_workers):
    assert cluster.study(battle, RUNS, SEED, scheduler=two_workers.scheduler_address) == local


class Assassin(SchedulerPlugin):
    """Kills the worker that finishes the tenth part, which takes its results with it."""

    def __init__(self, scheduler):
        self.scheduler, self.finished, self.victim = scheduler, [], None

    def transition(self, key, start, finish, *args, worker=None, **kwargs):
        if (start, finish) == ("processing", "memory") and "fight" in key:
            self.finished.append(key)
            if len(self.finished) == 10:
                self.victim = worker
                os.kill(self.scheduler.workers[worker].pid, signal.SIGKILL)


def test_a_study_outlives_a_worker_that_is_killed_midway(battle, local, two_workers):
    assassin = Assassin(two_workers.scheduler)
    two_workers.scheduler.add_plugin(assassin)
    with Client(two_workers) as client:
        assert cluster.study(battle, RUNS, SEED, scheduler=client) == local
    assert assassin.victim and assassin.victim not in two_workers.scheduler.workers
    assert assassin.finished.count(assassin.finished[9]) == 2
