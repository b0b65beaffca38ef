"""The demo runs to its end, and leaves nothing behind."""

import re
import signal
import subprocess
import sys

from harness import PROGRAM, ROOT, Api, run
from harness.program import environment

DEMO = [sys.executable, ROOT / "scripts/demo.py"]


def test_the_demo_beats_random_choice_and_cleans_up(tmp_path):
    shown = run(*DEMO, env={"TMPDIR": str(tmp_path), "FEDBANDIT_PROGRAM": str(PROGRAM)}).stdout

    assert float(re.search(r"([\d.]+) times random", shown)[1]) > 2
    assert "Restored" in shown
    assert not list(tmp_path.iterdir())


def test_the_demo_stays_up_on_a_file_of_ones_own_until_ctrl_c(table, tmp_path):
    command = [*DEMO, table(600), "--label", "label", "--stay"]
    env = environment({"TMPDIR": str(tmp_path), "FEDBANDIT_PROGRAM": str(PROGRAM)})

    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as demo:
        try:
            line = next(line for line in demo.stdout if "Dashboard" in line)
            coordinator = Api(re.search(r"http://(.*)/", line)[1])
            assert coordinator.rewards() == 600
        finally:
            demo.send_signal(signal.SIGINT)

    assert not coordinator.is_ready()
    assert not list(tmp_path.glob("fedbandit-demo-*"))
