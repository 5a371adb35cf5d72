"""Studies on Dask. Each task does a range of the fights, and Dask repeats those that a worker loses."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from typing import Any

from . import _native
from .battles import Battle, _fights, _seed
from .errors import Error

try:
    import dask.config
    from distributed import Client, LocalCluster
except ModuleNotFoundError as error:
    error.add_note("`maniple.cluster` needs the extra `dask` of the package `maniple`")
    raise

__all__ = ["Workers", "connect", "local_cluster", "study"]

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


class Workers:
    """A cluster, for the keyword `workers` of a study, sweep, matrix or other question."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def _spread(self, batches: list[tuple[str, int, int]]) -> list[list[str]]:
        client = self._client
        wanted = max(_LEAST_TASKS, _TASKS_PER_THREAD * sum(client.nthreads().values()))
        held, parts = [], []
        try:
            for text, first, end in batches:
                tasks = min(end - first, -(-wanted // len(batches)))
                bounds = [first + (end - first) * task // tasks for task in range(tasks + 1)]
                # Dask can run a task again when its worker dies, but cannot bring back scattered data.
                held.append(client.submit(_hold, text.encode(), pure=False))
                parts.append(
                    [
                        client.submit(_fight, held[-1], start, stop, _native.VERSION, pure=False)
                        for start, stop in pairwise(bounds)
                    ]
                )
            try:
                done: list[list[str]] = client.gather(parts)
            except Error:
                # The error is that of the first fight that stops, as on one machine.
                done = [[part.result() for part in own] for own in parts]
            return done
        finally:
            client.cancel([*held, *(part for own in parts for part in own)])


@contextmanager
def connect(scheduler: str | Client | None = None) -> Iterator[Workers]:
    """The workers of the scheduler at an address, or of a client, for a `with` block.

    By default a local cluster lasts for the block.
    """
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
        yield Workers(client)


def study(
    battle: Battle, runs: int, seed: int | None = None, *, scheduler: str | Client | None = None
) -> dict[str, Any]:
    """What `battle.study(runs, seed)` gives, on the cluster that `connect(scheduler)` gives."""
    # A bad argument should not cost the start of a cluster.
    _fights(runs, _seed(seed, battle.seed), {})
    with connect(scheduler) as workers:
        return battle.study(runs, seed, workers=workers)


def _hold(batch: bytes) -> bytes:
    return batch


def _fight(batch: bytes, start: int, stop: int, version: str) -> str:
    if version != _native.VERSION:
        raise Error(f"a worker has Maniple {_native.VERSION}, but the study is from {version}")
    return _native.run_part(batch.decode(), start, stop)
