import json
import sys

import pytest

from support import CHECKOUT

pytestmark = pytest.mark.stories


def test_a_short_soak_loses_and_doubles_nothing(repo):
    command = [
        sys.executable,
        str(CHECKOUT / "scripts/soak.py"),
        "--turns=150",
        "--hooks=6",
        "--kills=15",
        "--seed=1",
    ]
    report = json.loads(repo.call(command, exit=None).stdout)
    assert report["faults"] == [] and report["acknowledged"] >= 135 and report["kills"]
    assert report["workers"]["worker"] and report["imported_turns"]
