"""Checked rules, and what becomes of names from one version of them to the next."""

import dataclasses
from collections.abc import Mapping
from typing import Any, Self

from . import _native
from ._origin import Origin, Path, text_of_dict
from .view import Names, listed


class Rules:
    """The contents of a definition file, for worlds, patches and clients. They never change."""

    def __init__(self, definitions: str, *, json: bool = False) -> None:
        """Checks the text of a definition file."""
        self.__setstate__(("<text>", definitions, json))

    @classmethod
    def from_file(cls, path: Path) -> Self:
        """Reads a `.toml` or `.json` file."""
        text = _native.read_document(path)
        return cls._of(text, _native.Rules(text))

    @classmethod
    def from_dict(cls, table: Mapping[str, Any]) -> Self:
        """Checks a dictionary with the keys of a definition file."""
        text = ("<dict>", text_of_dict(table), True)
        return cls._of(text, _native.Rules(text))

    @classmethod
    def _of(cls, origin: "_native._Text | Origin", native: _native.Rules) -> Self:
        rules = cls.__new__(cls)
        rules._origin, rules._rules = origin, native
        return rules

    def __getstate__(self) -> "_native._Text | Origin":
        return self._origin

    def __setstate__(self, origin: "_native._Text | Origin") -> None:
        self._origin = origin
        self._rules = (
            origin.source().load().rules() if isinstance(origin, Origin) else _native.Rules(origin)
        )

    @property
    def _name(self) -> str:
        text = self._origin.text if isinstance(self._origin, Origin) else self._origin
        return "the demo" if text is None else text[0]

    def __repr__(self) -> str:
        return f"<maniple.Rules of {self._name}>"

    @property
    def rate(self) -> int:
        """The ticks in a second."""
        return self._rules.rate()

    def fingerprint(self) -> int:
        """A hash of the rules, for peers to compare."""
        return self._rules.fingerprint()


def checked(rules: str | Rules, json: bool = False) -> Rules:
    """Rules, or the text of their file."""
    return rules if isinstance(rules, Rules) else Rules(rules, json=json)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Migration:
    """What became of the names that new rules lack. Both dictionaries go by the kind of name."""

    rename: Mapping[str, Mapping[str, str]] = dataclasses.field(default_factory=dict)
    """Such as `{"attribute": {"hp": "health"}}`."""
    drop: Mapping[str, Names] = dataclasses.field(default_factory=dict)
    """Such as `{"effect": ["curse"]}`. All that cannot run without them goes too."""
    follow: bool = True
    """Whether the living and their endless effects take on the new rules."""


def fates(migration: Migration | None) -> "_native._Migration":
    """A migration as the native module reads it."""
    own = migration or Migration()
    names: list[tuple[str, str, str | None]] = []
    names += [(kind, *pair) for kind, pairs in own.rename.items() for pair in pairs.items()]
    names += [(kind, name, None) for kind, gone in own.drop.items() for name in listed(gone)]
    return names, own.follow
