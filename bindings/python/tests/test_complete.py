"""Python has every request, field, event and fault that Rust has."""

import dataclasses
import re

import pytest
from conftest import ROOT

import maniple as m
from maniple import _native
from maniple._columns import Columns


def sample(name):
    if name in ("attributes", "params", "snapshot"):
        return {}
    if name in ("position", "point", "direction", "origin", "impact", "impact_normal"):
        return [0, 0, 0]
    return "add" if name == "op" else 1


@pytest.mark.parametrize("name", _native.REQUEST_FIELDS)
def test_each_request_of_the_engine_has_a_class_with_all_its_fields(name):
    kind = getattr(m, name)
    request = kind(**{field.name: sample(field.name) for field in dataclasses.fields(kind)})
    assert Columns(request).fields.keys() == set(_native.REQUEST_FIELDS[name]) != set()


def test_the_manual_lists_each_request():
    page = (ROOT / "docs/hosts/python.md").read_text("utf-8")
    assert set(_native.REQUEST_FIELDS) <= set(re.findall(r"`(\w+)\(", page))


def test_the_events_and_faults_are_those_of_the_c_header():
    header = (ROOT / "bindings/c/include/maniple.h").read_text("utf-8")

    def numbered(prefix):
        found = re.findall(rf"#define MANIPLE_{prefix}_(\w+) (\d+)\n", header)
        return {int(number): name.lower() for name, number in found}

    assert dict(enumerate(m.EVENT_KINDS)) == numbered("EVENT")
    assert m.FAULTS and m.FAULTS.items() <= numbered("ERROR").items()


def test_an_event_has_each_field_of_the_c_struct():
    header = (ROOT / "bindings/c/include/maniple.h").read_text("utf-8")
    body = header.split("struct ManipleEvent {")[1].split("}")[0]
    fields = re.findall(r"^ +\w+ (\w+)(?:\[\d+\])?;", body, re.MULTILINE)
    assert [name for name in fields if name != "reserved"] == list(m.EVENT_DTYPE.names)
