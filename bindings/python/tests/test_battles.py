"""Battles from text, dictionaries and data frames, and the questions of the command line."""

import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import tomllib

import numpy as np
import pandas as pd
import pytest
from conftest import MUSTER, ROSTER, RULES

import maniple as m
from maniple import frames


def answer_of_the_command(folder, *options):
    command = [sys.executable, "-m", "maniple", "battle", folder, "--json", *options]
    return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)["results"]


def health(battle, template):
    world = battle.world()
    return world.attribute(world.apply(m.Spawn(template)), "health")


def test_text_a_dictionary_and_a_data_frame_give_the_battle_of_the_files(folder, muster):
    sheet = pd.read_csv(folder / "roster.csv")
    table = tomllib.loads(RULES)
    table["rate"] = np.int64(table["rate"])
    del table["battle"]["rosters"]["all"]["file"]
    others = [
        m.Battle.from_text(RULES, roster=folder / "roster.csv"),
        m.Battle.from_text(json.dumps(tomllib.loads(RULES)), json=True, roster=sheet),
        m.Battle.from_dict(table, roster={"all": sheet.convert_dtypes().set_index("Name")}),
    ]
    for other in others:
        assert pickle.loads(pickle.dumps(other)).fight() == muster.fight()
    assert muster.forces == MUSTER
    with pytest.raises(m.DefinitionError, match="needs a `file`"):
        m.Battle.from_dict(table)
    with pytest.raises(m.UnknownName, match="`all`"):
        m.Battle.from_dict(table, roster={"levy": sheet})


def test_a_data_frame_reads_the_same_whatever_the_rosters_decimal_mark_and_encoding():
    table = tomllib.loads(RULES)
    table["battle"]["rosters"]["all"] |= {"decimal": ",", "encoding": "windows-1252"}
    sheet = ROSTER.assign(Name=["Épéiste", 'A "B", C', "Orc"], Health=[1.125, None, 1e20])
    battle = m.Battle.from_dict(table, roster=sheet.assign(Abilities=[[], ["bolt"], None]))
    assert [health(battle, name) for name in sheet["Name"]] == [1.125, 7, np.float32(1e20)]
    with pytest.raises(m.DefinitionError, match="<all>.*row 3, column `Health`"):
        battle.changed(roster=sheet.assign(Health=[1, "much", 3]))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"Orc.Health": np.float32(12.5)}, 12.5),
        ({"Orc.Health": "12"}, 12),
        ({"Orc.Health": "+=10%"}, 33),
        ({"Orc.Health": True}, 1),
        (pd.Series({"Orc.Health": 9}), 9),
        ("Orc.Health-=5", 25),
        (["Orc.Health=10", "Orc.Health+=1"], 11),
    ],
)
def test_values_take_what_set_takes(folder, values, expected):
    assert health(m.Battle(folder, values=values), "Orc") == expected


def test_values_take_times_formulas_and_flags(muster):
    values = {"abilities.bolt.cooldown": "+=500ms", "Orc.Flies": True}
    world = muster.changed(values | {"effects.burn.damage.amount": "2 * 4"}).world()
    mage, orc = world.apply(m.Spawn("Mage")), world.apply(m.Spawn("Orc"))
    world.apply(m.Activate(mage, "bolt", target=orc))
    assert (world.abilities(mage)[0].cooldown, world.attribute(orc, "health")) == (2.5, 22)
    assert pickle.loads(pickle.dumps(world)).tags(orc) == {"flies": 1}
    with pytest.raises(ValueError, match=r"to add 2, write Orc.Health\+=2"):
        muster.changed({"Orc.Health": "+2"})


QUESTIONS = {
    "--runs 6": lambda battle, **to: battle.study(6, **to),
    "--runs 6 --duel Mage Orc --side 2": lambda battle, **to: battle.duel(
        "Mage", "Orc", side=2
    ).study(6, **to),
    "--runs 6 --sweep Orc.Count=2..6:2": lambda battle, **to: battle.sweep(
        "Orc.Count", range(2, 7, 2), 6, **to
    ),
    "--runs 6 --solve Orc.Count=1..12": lambda battle, **to: battle.solve(
        "Orc.Count", 1, 12, 6, **to
    ),
    "--runs 6 --after Orc.Health+=50%": lambda battle, **to: battle.compare(
        battle.changed("Orc.Health+=50%"), 6, **to
    ),
    "--runs 6 --matrix --side 2 --correlate health": lambda battle, **to: battle.matrix(
        6, side=2, correlate="health", **to
    ),
    "--runs 6 --matrix --after Orc.Health=99": lambda battle, **to: battle.matrix(
        6, after=battle.changed({"Orc.Health": 99}), **to
    ),
    "--runs 6 --gate": lambda battle, **to: battle.gate(6, **to),
}


@pytest.mark.parametrize("options", QUESTIONS)
def test_each_question_has_the_commands_answer_sheet_and_report(folder, muster, tmp_path, options):
    def page(name):
        text = (tmp_path / name).read_text("utf-8")
        data = json.JSONDecoder().raw_decode(text, text.index('{"', text.index("application/json")))
        return {key: value for key, value in data[0].items() if key != "phases"}

    files = ["--csv", tmp_path / "a.csv", "--report", tmp_path / "a.html"]
    expected = answer_of_the_command(folder, *options.split(), *files)
    assert (
        QUESTIONS[options](muster, csv=tmp_path / "b.csv", report=tmp_path / "b.html") == expected
    )
    assert (tmp_path / "b.csv").read_bytes() == (tmp_path / "a.csv").read_bytes()
    assert page("b.html") == page("a.html")


@pytest.mark.parametrize("options", QUESTIONS)
def test_each_question_has_the_same_answer_on_a_cluster(muster, workers, options):
    assert QUESTIONS[options](muster, workers=workers) == QUESTIONS[options](muster)


def test_a_cluster_studies_many_battles_at_once(muster, workers):
    battles = [muster, muster.duel("Mage", "Orc"), muster.changed(roster=ROSTER.assign(Count=1))]
    assert m.study_each(battles, 3, workers=workers) == [battle.study(3) for battle in battles]
    assert m.study_each([], workers=workers) == []


def test_a_fight_that_stops_on_a_cluster_gives_the_local_error(workers):
    battle = m.Battle.from_text("limits.entities = 12\n" + RULES, roster=ROSTER)
    errors = []
    for where in ({}, {"workers": workers}):
        with pytest.raises(m.Refused) as caught:
            battle.duel("Mage", "Orc", side=7).study(9, **where)
        errors.append((caught.value.fault, str(caught.value)))
    assert errors[0] == errors[1] and errors[0][0] == "entity_capacity"


def test_results_make_tables(muster):
    sweep = frames.sweep(muster.sweep("Orc.Count", [1, 40], 2))
    assert sweep[["value", "name", "wins.count"]].values.tolist() == [
        [1, "Men", 2],
        [1, "Orcs", 0],
        [40, "Men", 0],
        [40, "Orcs", 2],
    ]
    matrix = muster.changed({"Orc.Health": 1e3}).matrix(2)
    assert frames.ranking(matrix)["name"][0] == "Orc"
    wins, margins = frames.matchups(matrix), frames.matchups(matrix, "margin")
    assert (wins.loc["Orc", "Guard"], wins.loc["Guard", "Orc"]) == (1, 0)
    assert margins.loc["Orc", "Guard"] == -margins.loc["Guard", "Orc"] > 0


def test_a_report_spares_other_files(folder, muster, tmp_path):
    with pytest.raises(OSError, match="this command reads it"):
        muster.study(10**9, report=folder / "roster.csv")
    assert muster.fight(3, report=tmp_path / "one.html") == muster.fight(3)
    assert "<title>Maniple report</title>" in (tmp_path / "one.html").read_text("utf-8")


def test_a_full_disk_does_not_cost_the_result(muster):
    with pytest.raises(OSError, match="/dev/full") as caught:
        muster.study(2, csv="/dev/full")
    os.remove(str(caught.value).split("it is in ")[1].removesuffix(" instead"))
    assert caught.value.result == muster.study(2)


def test_bad_questions_name_their_cause(muster):
    for ask, kind, words in [
        (lambda: muster.duel("Mage", "Ork"), ValueError, "Ork"),
        (lambda: muster.duel("Mage", "Orc", side=0), ValueError, "`side`"),
        (lambda: muster.matrix(side=1, budget=5), ValueError, "not both"),
        (lambda: muster.matrix(correlate="helth"), ValueError, "helth"),
        (lambda: muster.sweep("Orc.Helth", [1]), m.DefinitionError, "Helth"),
        (lambda: muster.solve("Orc.Health", 5, 1), ValueError, "must rise"),
        (lambda: muster.changed({"Orc.Health": None}), TypeError, "`Orc.Health` takes"),
        (lambda: muster.study(repot="a.html"), TypeError, "repot"),
        (lambda: muster.compare({"Orc.Health": 1}), TypeError, "changed"),
        (lambda: muster.study(workers="tcp://127.0.0.1:1"), TypeError, "connect"),
    ]:
        with pytest.raises(kind, match=words):
            ask()


@pytest.mark.parametrize("ask", [m.Battle.fight, m.Battle.study, m.Battle.matrix])
def test_ctrl_c_stops_fights_that_would_not_end(muster, ask):
    healths = {f"{kind}.Health": 1e30 for kind in muster.kinds}
    endless = muster.changed(healths | {"battle.tick_limit": 10**9})
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        ask(endless)
