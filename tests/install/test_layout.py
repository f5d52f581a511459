import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handover import agents
from handover.agents import hook_command
from handover.agents.hook_file import HookFile
from handover.agents.installers import JsonHooks
from handover.host.json_edit import Layout
from handover.install import launcher

EVENTS = ("Stop", "SessionEnd")
HANDLERS = st.lists(st.fixed_dictionaries({"command": st.text(max_size=5)}), min_size=1, max_size=2)
GROUPS = st.lists(st.fixed_dictionaries({"hooks": HANDLERS}, optional={"matcher": st.just("x")}), max_size=2)
KEYS = st.text('ab"é', max_size=2)
VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)
SETTINGS = st.fixed_dictionaries(
    {},
    optional={"a": VALUES, "hooks": st.dictionaries(st.sampled_from(["Stop", "Other"]), GROUPS), "z": VALUES},
)


def spelled(value, random):
    """As JSON, with any space wherever space may stand."""

    def space():
        return random.choice(["", "", " ", "\n  ", "\r\n\t", "\n\n"])

    if isinstance(value, dict):
        entries = [f"{spelled(key, random)}:{spelled(inner, random)}" for key, inner in value.items()]
        return f"{space()}{{{','.join(entries) or space()}}}{space()}"
    if isinstance(value, list):
        return f"{space()}[{','.join(spelled(inner, random) for inner in value) or space()}]{space()}"
    return space() + json.dumps(value, ensure_ascii=random.random() < 0.5) + space()


def add_and_remove(path):
    installer = agents.get("claude").installer
    installer.installing(path, launcher.command("claude"), EVENTS).apply()
    assert sorted(HookFile(path).events(hook_command.is_ours)) == sorted(EVENTS)
    installed = path.read_bytes()
    installer.removing(path, hook_command.is_ours).apply()
    return installed


@given(SETTINGS, st.randoms(use_true_random=False))
def test_adding_and_removing_ours_gives_the_same_bytes(machine, settings, random):
    (path := machine.folder / "settings.json").write_bytes(before := spelled(settings, random).encode())
    add_and_remove(path)
    assert path.read_bytes() == before


@given(VALUES, VALUES, st.randoms(use_true_random=False))
def test_a_changed_text_holds_the_new_value(old, new, random):
    assert json.loads(Layout(spelled({"a": old}, random)).holding({"a": new})) == {"a": new}


@pytest.mark.parametrize(
    "text",
    ["", "\n", "{}", "\ufeff{\r\n}\r\n", '{"hooks": null}', '{"n": 1.50, "e": 1E3, "u": "\\u00e9\\/"}'],
)
def test_an_empty_or_oddly_spelled_file_comes_back(machine, text):
    (path := machine.folder / "settings.json").write_bytes(text.encode())
    add_and_remove(path)
    assert path.read_bytes() == text.encode()


def test_our_entries_follow_the_files_indent_and_leave_inline_arrays_alone(machine):
    head = b'{\n    "permissions": { "deny": ["Read(.env)", "Bash(rm:*)"] }'
    (path := machine.folder / "settings.json").write_bytes(head + b"\n}\n")
    installed = add_and_remove(path)
    assert installed.startswith(head + b',\n    "hooks": {\n        "Stop": [\n            {\n')
    assert installed.endswith(b"\n        ]\n    }\n}\n")


def test_removing_a_hook_keeps_the_layout_of_its_neighbors(machine):
    kept = '{ "command":"mine",  "timeout":5 }'
    text = '{"hooks": {"Stop": [{"hooks": [{"command": "x"}]}, {"hooks": [{"command": "x"}, ' + kept + "]}]}}"
    (path := machine.folder / "settings.json").write_text(text)
    agents.get("claude").installer.removing(path, "x".__eq__).apply()
    assert path.read_text() == '{"hooks": {"Stop": [{"hooks": [' + kept + "]}]}}"


def test_a_client_with_other_names_for_the_events_is_told_ours(machine):
    installer, path = JsonHooks(), machine.folder / "settings.json"
    installer.event_names = {"Stop": "AfterAgent"}
    installer.installing(path, launcher.command("other"), ["Stop"]).apply()
    assert list(HookFile(path).data["hooks"]) == ["AfterAgent"]
    assert [(hook.event, " other Stop " in hook.command) for hook in installer.installed(path)] == [
        ("Stop", True)
    ]
    assert not installer.installing(path, launcher.command("other"), ["Stop"]).is_needed
    installer.removing(path, hook_command.is_ours, ["Stop"]).apply()
    assert not path.exists()
