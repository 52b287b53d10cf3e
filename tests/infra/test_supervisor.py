import os
import signal
import threading

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beltline.errors import BeltlineError
from beltline.infra import supervisor as module
from beltline.infra.supervisor import Supervisor, next_delay_s
from tests.services.processes import alive, eventually, killed_afterwards


def shell(script, *arguments):
    return ["sh", "-c", script, "sh", *arguments]


def test_a_killed_child_is_restarted_and_the_reason_logged(caplog):
    with Supervisor() as supervisor:
        supervisor.start("sink", ["sleep", "600"])
        first = supervisor.pids()["sink"]
        os.kill(first, signal.SIGKILL)
        eventually(lambda: supervisor.pids().get("sink") not in (None, first))
    assert "sink was ended by signal 9" in caplog.text
    assert supervisor.pids() == {}


def test_bad_input_is_retried_slowly_and_does_not_delay_the_exit(caplog):
    with Supervisor() as supervisor:
        child = supervisor.start("worker", shell("exit 2"))
        eventually(lambda: "worker refused its input. It starts again in 30 s." in caplog.text)
    assert child.deaths == 1


@given(st.lists(st.sampled_from([-9, 0, 1]), min_size=6, max_size=30))
def test_delays_grow_to_a_limit_and_a_healthy_run_resets_them(statuses):
    delays_s = [0]
    for status in statuses:
        delays_s.append(next_delay_s(delays_s[-1], status, ran_s=1))
    assert delays_s == sorted(delays_s)
    assert delays_s[-1] == module.LONGEST_DELAY_S
    assert next_delay_s(delays_s[-1], statuses[0], ran_s=3600) == delays_s[1]


def test_children_stop_in_reverse_order(tmp_path):
    order = tmp_path / "order"
    script = """trap 'echo $2 >>"$1"; exit' TERM; touch "$1.$2"; sleep 600 & wait"""
    with Supervisor() as supervisor:
        for name in "abc":
            supervisor.start(name, shell(script, order, name))
        eventually(lambda: len(list(tmp_path.iterdir())) == 3)
    assert order.read_text().split() == ["c", "b", "a"]


def test_a_child_that_ignores_sigterm_is_killed_with_its_own_children(monkeypatch):
    monkeypatch.setattr(module, "GRACE_S", 0.1)
    with Supervisor() as supervisor:
        child = psutil.Process(
            supervisor.start("deaf", shell("trap '' TERM; sleep 600 & wait")).pid
        )
        (grandchild,) = eventually(child.children)
    assert not alive(child)
    eventually(lambda: not alive(grandchild))


def test_children_die_with_a_killed_parent():
    source = """
from beltline.infra.supervisor import Supervisor
with Supervisor() as supervisor:
    print(supervisor.start("busy", ["sh", "-c", "sleep 600 & wait"]).pid)
    input()
"""
    with killed_afterwards(source) as pid:
        eventually(psutil.Process(int(pid)).children)


def test_a_child_outlives_the_thread_that_started_it_and_misses_ctrl_c():
    with Supervisor() as supervisor:
        thread = threading.Thread(target=supervisor.start, args=("idle", ["sleep", "600"]))
        thread.start()
        thread.join()
        assert os.getpgid(supervisor.pids()["idle"]) != os.getpgrp()


def test_a_child_gets_one_thread_and_keeps_off_our_stdout(capfd, monkeypatch, tmp_path):
    monkeypatch.setenv("OMP_NUM_THREADS", "8")
    done = tmp_path / "done"
    script = 'echo "$OMP_NUM_THREADS $LINE"; touch "$1"; sleep 600'
    with Supervisor() as supervisor:
        supervisor.start("echo", shell(script, done), {"LINE": "pp"})
        eventually(done.exists)
    assert capfd.readouterr() == ("", "1 pp\n")


def test_a_missing_program_is_an_error_at_once(tmp_path):
    with Supervisor() as supervisor, pytest.raises(BeltlineError, match="Cannot start ghost"):
        supervisor.start("ghost", [tmp_path / "absent"])
