import itertools
import os
import subprocess
import sys

import psutil
import pytest

from handover.host import child_process
from handover.host.child_process import ChildFailedError
from support.machine import ask, wait_for

# Its child is long at work on the second value.
BUSY_PARENT = """
import time
from handover.host import child_process
with child_process.running(map, time.sleep, [0, 300]) as values:
    next(values)
    print(flush=True)
    next(values)
"""


def test_the_values_come_in_order_whatever_their_size():
    wanted = [None, [], "x" * 10**6, *range(50)]
    with child_process.running(iter, wanted) as values:
        assert list(values) == wanted


def test_an_exception_comes_after_the_values_before_it():
    with child_process.running(map, int, ["1", "one"]) as values:
        assert next(values) == 1
        with pytest.raises(ChildFailedError):
            next(values)


def test_a_child_that_is_left_early_is_ended():
    with child_process.running(itertools.starmap, os.getpid, itertools.repeat(())) as values:
        pid = next(values)
    wait_for(lambda: not psutil.pid_exists(pid))


def test_a_busy_child_ends_when_its_parent_is_killed():
    with subprocess.Popen([sys.executable, "-P", "-c", BUSY_PARENT], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
    assert children
    gone = psutil.STATUS_ZOMBIE
    wait_for(lambda: all(ask(child, psutil.Process.status, gone) == gone for child in children))
