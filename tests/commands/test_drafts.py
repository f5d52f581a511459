"""Telling from the keys whether a client's input holds a draft."""

import time

import pytest

from handover.host.keyboard import Draft, Keyboard

MOUSE, PASTE = "\x1b[<35;10;10M", "\x1b[200~one\rtwo\x1b[201~"


def after(*reads):
    keyboard, draft = Keyboard(), Draft()
    for data in reads:
        for found in keyboard.split(data.encode()):
            if found.is_typed:
                draft.see(found)
    return draft


@pytest.mark.parametrize(
    "keys",
    [
        "and th",
        "a\x7fb",
        "日本\x7f",
        PASTE,
        "one\x1b[13;2u",
        "one\x1b\r",
        "one\ntwo\x15",
        "ab\x1b[D\x7f\x7f",
        "\x1b[A",
        "see @sr\r",
        "one\\\r",
        "next\t",
    ],
)
def test_words_that_the_client_has_not_taken_are_a_draft(keys):
    draft = after(keys)
    draft.follow(taken=time.time() - 60, moved=time.time() + 1)
    assert draft.exists


@pytest.mark.parametrize(
    "keys",
    [
        "",
        "ab\x7f\x7f",
        "one two\x15",
        "one two\x17\x17",
        "one\x03",
        "one\x1b[99;5u",
        "one\x1b[27;5;99~",
        "/model\r\x1b[B\x1b[A\r",
        "1",
        "y",
        "12\r",
        "\x1b[Z",
        "\x1b",
    ],
)
def test_what_was_erased_or_answered_a_dialog_is_no_draft(keys):
    draft = after(keys)
    draft.follow(taken=0, moved=time.time() + 1)
    assert not draft.exists


def test_a_request_ends_the_draft_that_was_sent_and_not_the_next():
    sent, going_on = after(PASTE + " mend it\r"), after("mend it\rand")
    for draft in (sent, going_on):
        draft.follow(taken=time.time(), moved=time.time())
    assert not sent.exists and going_on.exists


@pytest.mark.parametrize(
    "report", [MOUSE, "\x1b[I", "\x1b[?997;1n", "\x1b[12;40R", "\x1b]11;rgb:00/00/00\x1b\\", "\x1b[13;1:3u"]
)
def test_a_terminals_own_report_is_no_key_wherever_a_read_splits_it(report):
    for at in (1, *range(3, len(report))):
        assert not after(MOUSE + report[:at], report[at:]).typed, at
