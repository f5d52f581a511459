import json

import pytest

from handover.host.json_decoder import decode_json
from support import SAMPLES

ODD = [b'"\\ud83d"', b"[NaN, 1e999]", b"[-0, 1.0, 123456789012345678901234567890]", b'{"a":1,"a":2}']


def test_values_are_those_that_the_standard_library_gives():
    for line in [*ODD, *(SAMPLES / "claude/plain.jsonl").read_bytes().splitlines()]:
        assert repr(decode_json(line)) == repr(json.loads(line))


@pytest.mark.parametrize(("line", "value"), [(b'"a\tb"', "a\tb"), (b'"\xff"', "\ufffd")])
def test_damaged_text_is_taken_only_when_that_is_asked_for(line, value):
    assert decode_json(line, lenient=True) == value
    with pytest.raises(ValueError):
        decode_json(line)


def test_half_a_line_is_refused():
    with pytest.raises(ValueError):
        decode_json(b'{"half', lenient=True)
