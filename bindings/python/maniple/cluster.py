"""Studies on Dask. Each task fights a range of runs, and Dask repeats those that a worker loses."""

import pickle
from contextlib import ExitStack
from itertools import pairwise
from typing import Any

from . import _native
from .battles import Battle
from .errors import Error

try:
    import dask.config
    from distributed import Client, LocalCluster
except ModuleNotFoundError as error:
    error.add_note("`maniple.cluster` needs the extra `dask` of the package `maniple`")
    raise

__all__ = ["local_cluster", "study"]

_LOOPBACK = "127.0.0.1"
# Enough tasks that a slow or lost one costs little, also if more workers join later.
_TASKS_PER_THREAD = 8
_LEAST_TASKS = 64


def local_cluster(workers: int | None = None) -> LocalCluster:
    """Starts a scheduler and worker processes, by default one for each core, on loopback alone."""
    if workers is not None and workers < 1:
        raise ValueError("`workers` must be at least 1")
    # Dask opens its HTTP ports even with no dashboard, so they are given nothing to serve.
    with dask.config.set({f"distributed.{own}.http.routes": [] for own in ("scheduler", "worker")}):
        return LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            processes=True,
            host=_LOOPBACK,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},
        )


def study(
    battle: Battle, runs: int, seed: int | None = None, *, scheduler: str | Client | None = None
) -> dict[str, Any]:
    """What `battle.study(runs, seed)` gives, worked out on a cluster.

    `scheduler` is an address or a client. By default a local cluster lasts for this call.
    """
    plan = battle._study(runs, seed)
    if not isinstance(scheduler, str | Client | None):
        raise TypeError(f"`scheduler` must be an address or a client, not {type(scheduler)}")
    if scheduler == "":
        raise ValueError("`scheduler` is empty")
    with ExitStack() as stack:
        if isinstance(scheduler, Client):
            client = scheduler
        else:
            address = scheduler or stack.enter_context(local_cluster())
            client = stack.enter_context(Client(address, set_as_default=False))
        threads = sum(client.nthreads().values())
        tasks = min(runs, max(_LEAST_TASKS, _TASKS_PER_THREAD * threads))
        bounds = [runs * task // tasks for task in range(tasks + 1)]
        # Dask can run a task again when its worker dies, but cannot bring back scattered data.
        loaded = client.submit(_load, pickle.dumps(battle), pure=False)
        parts = [
            client.submit(_fight, loaded, plan, start, stop, _native.VERSION, pure=False)
            for start, stop in pairwise(bounds)
        ]
        stack.callback(client.cancel, [loaded, *parts])
        return battle._combine(plan, client.gather(parts))


def _load(battle: bytes) -> Any:
    return pickle.loads(battle)


def _fight(battle: Battle, plan: tuple[int, int], start: int, stop: int, version: str) -> str:
    if version != _native.VERSION:
        raise Error(f"a worker has Maniple {_native.VERSION}, but the study is from {version}")
    return battle._part(plan, range(start, stop), threads=1)
