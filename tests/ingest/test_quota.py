"""Which of a limit and a reply has the last word on an account."""

import time

import pytest

from handover import agents
from handover.ingest import quota
from handover.model import events
from handover.project.quota import current


def limited_until(*found):
    agent = agents.get("opencode")
    quota.learn(agent, "", quota.Signs.among(found))
    return quota.limited_until(current(agent))


@pytest.mark.parametrize("lead", [-0.5, 0, 0.5])
def test_a_reply_before_a_limit_does_not_lift_it_however_it_is_dated(lead):
    now = time.time()
    limit = events.Ended(now, events.Ending.LIMIT, resets=now + 3600)
    assert limited_until(events.Reply(now + lead, "Looking.", False), limit) == limit.resets


def test_a_reply_after_a_limit_lifts_it():
    now = time.time()
    limit = events.Ended(now, events.Ending.LIMIT, resets=now + 3600)
    assert limited_until(limit, events.Reply(now + 1, "Done.", True)) == 0
