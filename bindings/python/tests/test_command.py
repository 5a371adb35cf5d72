"""What the wheel carries beside the package."""

import importlib.metadata
import signal
import subprocess
import sysconfig

from conftest import ROOT

import maniple

COMMAND = f"{sysconfig.get_path('scripts')}/maniple"


def run(*arguments):
    # With no PATH, it can find neither Rust nor another `maniple`.
    return subprocess.run(
        [COMMAND, *arguments], capture_output=True, text=True, env={}, check=False
    )


def test_the_wheel_carries_both_licences():
    files = {file.name: file for file in importlib.metadata.files("maniple")}
    for name in ("LICENSE-APACHE", "LICENSE-MIT"):
        assert files[name].read_binary() == (ROOT / name).read_bytes()


def test_the_command_has_its_exit_statuses(tmp_path):
    assert run("--version").stdout == f"maniple {maniple.__version__}\n"
    assert [run(*words).returncode for words in (["init", tmp_path], ["check", tmp_path])] == [0, 0]
    for words in (["init", tmp_path], ["batle"]):
        refused = run(*words)
        assert refused.returncode == 2 and refused.stderr.startswith("error: ")


def test_ctrl_c_ends_the_command_with_no_traceback(folder, tmp_path):
    # The warning of an unused tag shows that the command has begun.
    text = (folder / "battle.toml").read_text().replace('"flies"]', '"flies", "unused"]')
    (tmp_path / "battle.toml").write_text(text)
    words = [COMMAND, "battle", tmp_path, "--roster", folder / "roster.csv", "--runs", "4000000000"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr.readline().startswith("warning")
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == -signal.SIGINT
        finally:
            process.kill()
        assert "Traceback" not in process.stderr.read()
