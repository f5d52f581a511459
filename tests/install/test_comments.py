"""Settings with comments, which Gemini CLI and Qwen Code accept."""

import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handover import agents
from handover.agents import hook_command
from handover.errors import HandoverError
from handover.host.json_edit import Layout, blanked, comments
from handover.install import launcher

GAPS = ["", "", " ", "\n  ", "\r\n\t", ' // it\'s "a", } \n', "/* [b], // */", "\n/* c\n */ ", "// d /*\r\n"]
VALUES = st.recursive(
    st.none() | st.integers() | st.sampled_from(["http://x", "/* no */", '\\"//']),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner, max_size=3),
    max_leaves=8,
)
GROUPS = st.lists(st.just({"hooks": [{"command": "curl http://x"}]}), max_size=2)
HOOKS = st.dictionaries(st.sampled_from(["Stop", "Other"]), GROUPS)
SETTINGS = st.fixed_dictionaries({}, optional={"a": VALUES, "hooks": HOOKS, "z": VALUES})
RANDOMS = st.randoms(use_true_random=False)


def spelled(value, random):
    """As JSON, with space or a comment wherever one may stand."""
    inside, text = random.choice(GAPS), json.dumps(value)
    if isinstance(value, dict):
        entries = [f"{spelled(key, random)}:{spelled(inner, random)}" for key, inner in value.items()]
        text = f"{{{','.join(entries) or inside}}}"
    if isinstance(value, list):
        text = f"[{','.join(spelled(inner, random) for inner in value) or inside}]"
    return random.choice(GAPS) + text + random.choice(GAPS)


def add(path, name="qwen"):
    agents.get(name).installer.installing(path, launcher.command(name), ("Stop", "SessionEnd")).apply()
    return path.read_bytes().decode()


def remove(path):
    agents.get("qwen").installer.removing(path, hook_command.is_ours).apply()
    return path.read_bytes().decode()


@given(SETTINGS, RANDOMS)
def test_comments_stay_while_our_hooks_are_there_and_the_same_bytes_come_back(machine, settings, random):
    (path := machine.folder / "settings.json").write_bytes((before := spelled(settings, random)).encode())
    installed = add(path)
    assert Counter(comments(installed)) == Counter(comments(before))
    assert hook_command.is_ours(json.loads(blanked(installed))["hooks"]["Stop"][-1]["hooks"][0]["command"])
    assert remove(path) == before


@given(VALUES, VALUES, RANDOMS)
def test_no_change_loses_a_comment(old, new, random):
    before = spelled({"a": old}, random)
    after = Layout(before).holding({"a": new})
    assert json.loads(blanked(after)) == {"a": new}
    assert Counter(comments(after)) == Counter(comments(before))


def test_a_comment_stays_on_the_line_that_it_is_about(machine):
    (path := machine.folder / "settings.json").write_text('{\n  "vim": true // for now\n  // "x": 1\n}\n')
    assert add(path).startswith('{\n  "vim": true, // for now\n  // "x": 1\n  "hooks": {\n    "Stop"')


def test_a_comment_written_among_our_hooks_outlasts_them_and_the_file_that_we_made(machine):
    path = machine.folder / "settings.json"
    path.write_text(add(path).replace('"Stop": [', '"Stop": [ // ask Ana'))
    left = remove(path)
    assert comments(left) == ["// ask Ana"] and not blanked(left).strip(" \n{}")


@pytest.mark.parametrize(("name", "text"), [("claude", b"{} // mine"), ("qwen", b'// mine\r{"a": 1}')])
def test_a_file_that_its_client_cannot_read_is_refused(machine, name, text):
    (path := machine.folder / "settings.json").write_bytes(text)
    with pytest.raises(HandoverError, match="not valid JSON"):
        add(path, name)
