"""`switch` and `run`, with scripted stand-ins for the clients."""

import json
import time

import pytest

from support import fake_client
from support.clients import Terminal
from support.fake_client import starts
from support.machine import wait_for
from support.scenes import scene

pytestmark = pytest.mark.stories

HOUR = 3600


@pytest.fixture
def script(shop, machine):
    def install(claude=(), codex=()):
        fake_client.install(machine, "claude", *claude)
        fake_client.install(machine, "codex", *codex)

    return install


def run(shop, *flags, exit=0):
    return shop.run("run", "claude", "codex", "--print", "--prompt", "Add the tax", *flags, exit=exit)


def test_switch_asks_for_the_agent_if_none_is_limited(shop, script):
    script()
    assert "Name the agent: claude, codex" in shop.run("switch", exit=1).stderr


@scene
def switched(shop, machine):
    fake_client.install(machine, "claude")
    fake_client.install(machine, "codex", *[{"reply": "Half of it."}] * 2)
    shop.queue(shop.claude().user("Add the tax").edit("a.py").limit(int(time.time() + HOUR)))
    shop.run("switch", "--", "--model", "big")


def test_switch_takes_the_agent_that_is_not_limited(machine, switched):
    (start,) = starts(machine)
    assert start["agent"] == "codex" and "Add the tax" in start["told"]


def test_switch_to_a_limited_agent_says_so_and_starts_it(shop, machine, switched):
    fake_client.install(machine, "claude", {"reply": "Done."})
    assert "Claude Code was at its usage limit, which resets" in shop.run("switch", "claude").stderr
    assert starts(machine)[-1]["agent"] == "claude"


def test_switch_passes_arguments_on(machine, switched):
    assert starts(machine)[0]["arguments"][:3] == ["--model", "big", "--"]


def test_switch_resumes_the_agents_session_on_the_topic(shop, machine, switched):
    shop.run("switch", "codex", "Now round it")
    first, again = starts(machine)
    assert again["arguments"] == ["resume", first["id"], "--", "Now round it"]


def test_switch_new_resumes_nothing(shop, machine, switched):
    shop.run("switch", "codex", "--new")
    assert starts(machine)[1]["arguments"] == []


@scene
def there_and_back(shop, machine, script):
    """A run in which both meet their limits, and Claude Code's ends first."""
    machine.configure('[launch]\ncodex = ["-s", "read-only"]')
    shop.write(".handover/config.toml", '[launch]\nclaude = ["--dangerously-skip-permissions"]')
    script([{"limit": 8}, {"reply": "The tax is in.", "exit": 7}], [{"limit": HOUR}])
    return run(shop, exit=7)


def test_only_the_last_answer_is_printed(there_and_back):
    assert there_and_back.stdout == "The tax is in.\n" and "Handing over to Codex" in there_and_back.stderr


def test_only_the_users_own_settings_add_flags(machine, there_and_back):
    first, second, _ = starts(machine)
    assert first["arguments"] == ["--print", "--", "Add the tax"]
    assert second["arguments"][:3] == ["exec", "-s", "read-only"]


def test_each_agent_is_told_what_the_other_did(machine, there_and_back):
    first, second, third = starts(machine)
    assert "Add the tax" in second["told"]
    assert third["arguments"][1:3] == ["--resume", first["id"]] and "codex.py" in third["told"]


def test_a_run_with_no_terminal_counts_as_the_users_own(shop, machine, script):
    shop.show(shop.codex().turn("Rename the cart. Never use tabs."))
    script([{"reply": "The tax is in."}])
    run(shop)
    assert "Never use tabs" in starts(machine)[0]["told"] and "# Handover: Add the tax" in shop.show()


def test_a_client_with_no_terminal_that_waits_out_its_limit_is_ended(shop, machine, script):
    script([{"limit": HOUR, "sleeps": True}], [{"reply": "The tax is in."}])
    assert run(shop).stdout == "The tax is in.\n" and sleepers(machine) == []


def test_a_prompt_that_begins_no_topic_is_answered_all_the_same(shop, machine, script):
    script([{"limit": HOUR}], [{"reply": "You are welcome."}])
    assert shop.out("run", "--print", stdin="thanks") == "You are welcome.\n"
    assert starts(machine)[1]["arguments"] == ["exec", "--", "thanks"]


def test_a_session_that_starts_while_the_database_is_busy_is_still_followed(shop, machine, script):
    script([{"limit": HOUR, "busy": True}], [{"reply": "The tax is in."}])
    assert run(shop).stdout == "The tax is in.\n"


def test_a_crash_is_no_reason_to_switch(shop, machine, script):
    script([{"exit": 3}])
    assert run(shop, exit=3).stdout == "no answer\n" and len(starts(machine)) == 1


def test_a_recorded_limit_is_tried_once_before_any_wait_and_the_wait_is_bounded(shop, machine, script):
    script([{"limit": HOUR}] * 2 + [{"reply": "It was lifted."}], [{"limit": 2 * HOUR}] * 2)
    for _ in range(2):
        assert "The first to reset is Claude Code" in run(shop, "--max-wait", 60, exit=75).stderr
    assert len(starts(machine)) == 4 and "at its usage limit until" in shop.out("status")
    assert run(shop, "--max-wait", 0).stdout == "It was lifted.\n"


def log_in(machine, account, folder=""):
    (machine.home / folder).mkdir(exist_ok=True)
    (machine.home / folder / ".claude.json").write_text(
        json.dumps({"oauthAccount": {"accountUuid": account}})
    )


def is_limited(shop, **env):
    return "claude (limited" in shop.out("switch", "--dry-run", env=env)


def test_a_limit_belongs_to_the_login_in_whatever_home_folder(shop, machine, script):
    script([{"reply": "On the other login."}])
    log_in(machine, "work")
    shop.show(shop.claude().user("Add the tax").limit(int(time.time() + 100 * HOUR)))
    log_in(machine, "work", "second")
    assert is_limited(shop) and is_limited(shop, CLAUDE_CONFIG_DIR=str(machine.home / "second"))
    assert not is_limited(shop, ANTHROPIC_API_KEY="dummy")
    log_in(machine, "personal")
    assert not is_limited(shop) and run(shop).stdout == "On the other login.\n"
    log_in(machine, "work")
    assert is_limited(shop)


def test_a_limit_that_is_read_after_another_login_is_not_charged_to_that_one(shop, machine, script):
    script()
    log_in(machine, "work")
    shop.queue(shop.claude().user("Add the tax").limit(int(time.time() + 100 * HOUR)))
    log_in(machine, "personal")
    assert not is_limited(shop)


def test_a_limit_of_one_model_counts_only_where_that_model_is_chosen(shop, machine, script):
    script()
    quota = {"status": "rejected", "resetsAt": int(time.time() + HOUR), "rateLimitType": "seven_day_opus"}
    notice = {"type": "text", "text": "You've hit your limit"}
    session = shop.claude().user("Add the tax")
    assert "usage limit" in shop.show(
        session.assistant(notice, None, isApiErrorMessage=True, quotaLimits=quota)
    )
    assert not is_limited(shop)
    machine.configure('[launch]\nclaude = ["--model=claude-opus-5"]')
    assert is_limited(shop)


def test_a_run_that_prints_needs_a_request(shop, script):
    script()
    assert "needs a request" in shop.run("run", "claude", "--print", exit=1).stderr


def test_an_agent_that_is_off_is_left_out(shop, script):
    script([{"reply": "The tax is in."}])
    shop.run("off", "--codex")
    done = run(shop)
    assert "Run `handover on --codex`" in done.stderr and done.stdout == "The tax is in.\n"


def test_with_no_agent_named_it_takes_those_that_are_on(shop, machine, script):
    script([{"limit": HOUR}], [{"reply": "The tax is in."}] * 2)
    assert shop.out("run", "--print", stdin="Add the tax") == "The tax is in.\n"
    shop.run("off", "--claude")
    shop.run("run", "--print", stdin="Add the discount")
    assert [start["agent"] for start in starts(machine)] == ["claude", "codex", "codex"]


def test_with_no_agent_on_it_says_what_to_do(repo):
    assert "Run `handover on`" in repo.run("run", exit=1).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_piped_text_is_part_of_the_prompt(shop, machine, script, encoding):
    script([{"reply": "Mended."}])
    shop.run(
        "run", "--print", "--prompt", "Mend this", stdin="Fehler: größer\r\nZeile 2\r\n".encode(encoding)
    )
    assert starts(machine)[0]["arguments"][-1] == "Mend this\n\nFehler: größer\nZeile 2"


def test_piped_text_that_is_too_long_for_an_argument_arrives_whole(shop, machine, script):
    script([{"reply": "Mended."}])
    shop.run("run", "--print", "--prompt", "Mend this", stdin="a line of the log\n" * 9000 + "END")
    piped = starts(machine)[0]["piped"]
    assert piped.startswith("Mend this") and piped.endswith("END") and piped.count("line") == 9000


def test_arguments_go_to_the_first_agent_alone_and_only_its_options_come_back(shop, machine, script):
    machine.configure('[launch]\nclaude = ["--model", "haiku", "--verbose"]')
    script([{"limit": 5}, {"reply": "The tax is in."}], [{"limit": HOUR}])
    typed = ["-pc", "--model", "opus", "Explain this", "--add-dir", "a", "b"]
    done = shop.run("run", "claude", "codex", "--max-wait", 60, "--", "-p", *typed, stdin=" It is 20%.")
    first, second, third = starts(machine)
    assert first["arguments"] == ["--verbose", "-p", *typed] and first["piped"] == " It is 20%."
    assert second["arguments"][:2] == ["exec", "--"] and "It is 20%" in second["told"]
    options = ["--print", "--verbose", "--model", "opus", "--add-dir", "a", "b"]
    assert third["arguments"][:-2] == [*options, "--resume", first["id"]]
    assert done.stdout == "The tax is in.\n"


def test_an_agent_that_is_given_arguments_is_started_even_if_it_was_limited(shop, machine, script):
    script([{"reply": "It was lifted."}])
    shop.show(shop.claude().user("Add the tax").limit(int(time.time() + HOUR)))
    assert shop.out("run", "claude", "codex", "--", "-p", "--", "Round it") == "It was lifted.\n"


@pytest.fixture
def echoing(machine):
    for name in ("claude", "codex"):
        (machine.bin / name).write_text('#!/bin/sh\necho "$@$HANDOVER_RUN"; cat; exit 9\n')
        (machine.bin / name).chmod(0o755)


@pytest.mark.parametrize(
    "typed",
    [
        "claude mcp list",
        "claude --version",
        "claude -h",
        "claude --model opus plugin list",
        "claude -p hello --output-format json",
        "claude hello",
        "codex -c a=b login status",
        "codex exec --json hello",
        "codex -V",
    ],
)
def test_what_has_no_session_to_follow_passes_through_in_silence(shop, echoing, typed):
    agent, *words = typed.split()
    done = shop.run("run", agent, "codex", "--", *words, stdin="piped", exit=9)
    assert (done.stdout, done.stderr) == (" ".join(words) + "\npiped", "")


def test_where_handover_is_off_the_client_simply_runs(repo, machine, echoing):
    for folder in (repo, machine.project("plain", git=False)):
        done = folder.run("run", "claude", "codex", "--", "-p", "hello", exit=9)
        assert (done.stdout, done.stderr) == ("-p hello\n", "")
    assert "Run `handover on --claude`" in repo.run("run", "claude", exit=9).stderr
    assert not repo.state.exists()


def test_broken_settings_do_not_keep_the_client_from_running(shop, machine, echoing):
    machine.configure("[launch")
    machine.hook_file("claude").write_text("{")
    assert shop.out("run", "claude", "codex", "--", "-p", "hello", exit=9) == "-p hello\n"


@pytest.fixture
def shell(shop, has_tmux):
    terminal = Terminal(shop, ["env", "PS1=shell>", "bash", "--norc"])
    terminal.wait("shell>")
    return terminal


def sleepers(machine):
    return [process for process in machine.processes() if process.cmdline() == ["sleep", "300"]]


COUNTDOWN = "Press any key to cancel that and stay in Claude Code"


def test_a_key_leaves_the_same_process_repainted_and_its_next_limit_hands_over(shop, machine, script, shell):
    script([{"limit": HOUR, "open": True}], [{"reply": "Going on."}])
    shell.type("stty -g > before; handover run claude codex; stty -g | cmp - before && echo SAME$?")
    shell.wait(COUNTDOWN)
    shell.keys("Enter")
    shell.wait("size 140")
    assert COUNTDOWN not in shell.screen() and "key" not in shell.screen() and len(sleepers(machine)) == 1

    shell.keys("-l", "Round it too\r")
    shell.wait(COUNTDOWN)
    shell.keys("-l", "\x1b[<35;10;10M\x1b[O\x1b[I")  # The mouse moves, and the focus leaves and returns.
    shell.wait("SAME0")
    _, second = starts(machine)
    assert second["agent"] == "codex" and "Round it too" in second["told"]
    assert "size" not in shell.screen() and sleepers(machine) == []


def test_a_draft_that_was_begun_before_the_limit_is_left_alone(shop, machine, script, shell):
    script([{"held limit": HOUR, "open": True}, {"limit": HOUR, "open": True}])
    shell.type("handover run claude codex")
    shell.wait("ready")
    shell.keys("-l", "and then")
    shell.wait("key b'n'")
    shop.write("go")
    shell.wait("limited")
    # A second terminal, which meets its limit later, shows when the first would have counted down.
    Terminal(shop, ["handover", "run", "claude", "codex", "--", "--verbose"]).wait("In 3 s")
    assert COUNTDOWN not in shell.screen()
    shell.keys("z")
    shell.wait("key b'z'")


def test_while_every_agent_is_limited_the_client_stays_open_until_one_is_free(shop, machine, script, shell):
    script([{"held limit": HOUR, "open": True}], [{"reply": "Going on."}])
    shell.type("handover run claude codex")
    shell.wait("ready")
    shop.show(shop.codex().user("Rename the cart").limit(int(time.time() + 9)))
    shop.write("go")
    shell.wait("Leave Claude Code open")
    assert len(sleepers(machine)) == 1
    shell.wait("Going on.")
    assert "Add the tax" in starts(machine)[1]["told"]


def test_a_key_starts_an_agent_that_is_recorded_as_limited(shop, machine, script, shell):
    script([{"reply": "It was lifted."}])
    shop.show(shop.claude().user("Add the tax").limit(int(time.time() + HOUR)))
    shell.type("handover run claude codex --")
    shell.wait("Press any key to start Claude Code anyway")
    shell.keys("x")
    shell.wait("It was lifted.")


def test_keys_signals_and_sizes_reach_the_client(shop, machine, script, shell):
    script([{"open": True}])
    shell.type("handover run claude codex")
    shell.wait("ready")
    shell.keys("a")
    shell.wait("key b'a'")
    shell.resize(99)
    shell.wait("size 99")
    shell.keys("C-z")
    shell.wait("Stopped")
    shell.type("fg; echo CODE$?")
    shell.wait(r"key b'\x1a'")
    shell.keys("C-c")
    shell.wait("CODE130")
    assert len(starts(machine)) == 1


def test_ending_run_ends_its_client(shop, machine, script, shell):
    script([{"open": True}])
    shell.type("handover run claude; echo CODE$?")
    shell.wait("ready")
    min(
        (p for p in machine.processes() if p.cmdline()[-2:] == ["run", "claude"]), key=lambda p: p.pid
    ).terminate()
    shell.wait("CODE143")
    wait_for(lambda: not sleepers(machine))
