"""Exceptions. Each can be pickled, so that it can come back from another process."""

import numpy as np
from numpy.typing import NDArray


class Error(Exception):
    """The base of Maniple's own exceptions."""

    def __str__(self) -> str:
        return str(self.args[0])


class Refused(Error):
    """The engine refused a request or a call, which changed nothing."""

    done: int = 0
    """How many rows of a call in bulk came before the refused one. They stand."""
    _made = b""

    def __init__(self, message: str, fault: str, code: int) -> None:
        super().__init__(message, fault, code)
        self.fault = fault
        """The permanent name, such as `"stale_target"`."""
        self.code = code
        """The permanent number."""

    @property
    def made(self) -> NDArray[np.uint64]:
        """What the rows of `apply_many` before the refused one made."""
        return np.frombuffer(self._made, np.uint64)


class WorldBusy(Refused):
    """Another thread is inside the world, or a callback may not make this call."""


class UnknownName(Error, LookupError):
    """Nothing has this name."""


class DefinitionError(Error, ValueError):
    """A definition file, a battle file or a roster is bad."""

    def __init__(self, message: str, file: str, line: int | None) -> None:
        super().__init__(message, file, line)
        self.file = file
        self.line = line


class SaveError(Error, ValueError):
    """A save or a replay cannot be made or read."""


class PatchError(Error, ValueError):
    """New rules do not suit the world, which is as it was."""


class NetError(Error):
    """A server or a client refused a packet or a call, which changed nothing."""

    def __init__(self, message: str, kind: str) -> None:
        super().__init__(message, kind)
        self.kind = kind
        """Such as `"stale"`, `"corrupt"` or `"not_owned"`."""


def _refusal(message: str, fault: str, code: int) -> Refused:
    return (WorldBusy if fault == "world_busy" else Refused)(message, fault, code)
