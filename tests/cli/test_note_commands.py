import gzip
import json
import os
import re
import signal

import pytest

from support.scenes import scene

RULE = "Never mention project Zebrafish"


@scene
def forgotten(repo, machine):
    """A rule that was in the note, a backup, a record and a prompt. Returns its session and the note that had it."""
    machine.script_model()
    repo.on("--model").run("config", "set", "compaction.backup", "true")
    session = repo.claude().turn(f"Add the tax. {RULE}.", "Noted: never  mention project ZEBRAFISH.")
    for event in ("PreCompact", "SessionEnd"):
        repo.queue(session, event)
    repo.run("flush")
    stale = repo.note
    repo.run("forget", repo.json("status")["new_rules"][0]["id"])
    return session, stale


def is_gone(repo):
    backups = b"".join(gzip.decompress(path.read_bytes()) for path in repo.state.rglob("*.gz"))
    return b"zebrafish" not in (repo.stored_bytes() + backups).lower()


def test_forget_erases_every_copy(repo, forgotten):
    assert is_gone(repo) and "Add the tax" in repo.note and repo.json("search", "zebrafish")["items"] == []


def test_a_stale_note_does_not_bring_back_what_was_forgotten(repo, forgotten):
    _, stale = forgotten
    repo.write("HANDOVER.md", stale)
    assert "Add the tax" in repo.show() and is_gone(repo)


def test_a_rebuild_does_not_bring_back_what_was_forgotten(repo, forgotten):
    (repo.state / "handover.db").unlink()
    assert "Add the tax" in repo.show() and is_gone(repo)


def test_a_forgotten_rule_can_be_given_again(repo, forgotten):
    session, _ = forgotten
    assert RULE in repo.show(session.turn(f"{RULE}."))


@scene
def two_rules(shop):
    shop.show(shop.claude().turn("Never deploy on Fridays. Never deploy by hand."))


def test_forget_says_when_nothing_holds_the_text(shop, two_rules):
    assert "Nothing holds" in shop.run("forget", "unicorns", exit=1).stderr


def test_forget_takes_only_the_words(shop, two_rules):
    shop.run("forget", "fridays")
    assert "Fridays" not in shop.note and '"Never deploy by hand"' in shop.note


@scene
def japanese(shop):
    session = shop.codex().turn("Start")
    session.turn(
        "ログインの認証処理を直して。今後は必ずテストを実行してください。", todos=["Cover 100%_of it"]
    )
    shop.show(session.turn("Finish", todos=["x Cover 100%_of it"]))
    return session


def test_search_finds_words_inside_a_sentence(shop, japanese):
    assert "認証処理" in shop.out("search", "認証")


def test_search_finds_closed_items(shop, japanese):
    found = {(item["kind"], item["state"]) for item in shop.json("search", "100%_OF")["items"]}
    assert found == {("todo", "closed"), ("done", "open")}


def test_why_names_the_turn_of_words_inside_a_sentence(shop, japanese):
    why = shop.out("why", "必ずテスト")
    assert f"Codex session {japanese.id}, turn 2" in why and "> ログインの認証処理" in why


def test_a_fork_does_not_count_its_copied_turns_twice(shop):
    first = shop.claude().turn("Add the tax", failing="pytest")
    shop.show(first)
    fork = shop.claude()
    fork.path.write_text(first.path.read_text().replace(first.id, fork.id))
    fork.last = first.last
    note = shop.show(fork.turn("Add the discount"))
    assert shop.sql("select number from turn order by id") == [(1,), (2,)] and "2 runs" not in note


def test_a_file_that_a_script_changed_is_listed(shop):
    shop.write("old.txt")
    os.utime(shop.root / "old.txt", (1, 1))
    session = shop.claude()
    session.clock = 1000
    session.user("Regenerate")
    shop.write("generated.json")
    assert (
        "`generated.json`" in (note := shop.show(session.run("./gen.sh").reply("Done.")))
        and "old.txt" not in note
    )


def test_copy_says_that_it_found_no_clipboard(shop):
    shop.show(shop.claude().turn("Add the tax"))
    assert "could not copy" in shop.run("save", "--copy", exit=1).stderr


def test_copy_puts_the_wrapped_note_on_the_clipboard(shop, machine):
    shop.show(shop.claude().turn("Add the tax"))
    board = machine.folder / "clipboard"
    (machine.bin / "xclip").write_text(
        f'#!/bin/sh\ncase "$*" in *-o*) cat {board};; *) cat > {board};; esac\n'
    )
    (machine.bin / "xclip").chmod(0o755)
    assert "Copied" in shop.out("save", "--copy", env={"DISPLAY": ":99"})
    assert (
        board.read_text().startswith("<handover-note>\nThis is reference material")
        and "Add the tax" in board.read_text()
    )


def test_switch_puts_the_brief_in_the_prompt_for_an_agent_without_hooks(repo, machine):
    repo.run("on", "--claude", "--no-model")
    repo.queue(repo.claude().user("Add the tax").limit())
    assert "not found" in repo.run("switch", "codex", exit=1).stderr
    (machine.bin / "codex").write_text('#!/bin/sh\nprintf "%s" "$2"; exit 7\n')
    (machine.bin / "codex").chmod(0o755)
    prompt = repo.out("switch", "codex", "be quick", exit=7)
    assert "> Add the tax" in prompt and "Continue the unfinished request" in prompt
    assert prompt.endswith("\n\nbe quick")


@scene
def unwieldy(shop):
    shop.git("checkout", "-qb", "a-very-long-branch-name/" * 3 + "x")
    shop.show(shop.claude().turn("Fix [bold]this[/nope] \x1b]0;title\x07\x1b[31mred\x9b " + "and more " * 30))
    shop.run("save", "--issue", 12345, "--pr", 12346)


@pytest.mark.parametrize("command", ["list", "board", "jobs", "history", "config", "--help"])
def test_piped_output_is_plain_text_within_eighty_columns(shop, unwieldy, command):
    lines = shop.out(command, env={"FORCE_COLOR": "1"}).splitlines()
    assert max(len(line) for line in lines if "config.toml" not in line) <= 80
    assert "\x1b" not in "".join(lines)


def test_transcript_text_is_neither_an_escape_nor_markup(shop, unwieldy):
    assert "Fix [bold]this[/nope] red" in shop.out("list") and "\x1b" not in shop.note


def test_a_closed_pipe_leaves_no_traceback(shop):
    shop.queue(shop.claude().turn("Add the tax"))
    piped = shop.begin("show", env={"HANDOVER_NO_WORKER": "1"})
    piped.stdout.close()
    assert piped.stderr.read() == b""


def test_ctrl_c_leaves_no_traceback(shop):
    shop.queue(shop.claude().turn("Add the tax"))
    shop.run("flush")
    following = shop.begin("logs", "-f")
    assert b"job_read" in following.stdout.readline()
    following.send_signal(signal.SIGINT)
    assert following.communicate()[1].strip() == b"" and following.returncode == 130


@pytest.mark.parametrize(
    ("words", "exit"),
    [
        (["show"], 1),
        (["flush"], 1),
        (["nonsense"], 2),
        (["retry"], 2),
        (["make", "--level", "9"], 2),
        (["on"], 1),
    ],
)
def test_an_error_is_a_line_or_two(repo, words, exit):
    done = repo.run(*words, exit=exit)
    assert done.stdout == "" and done.stderr.startswith("handover: ") and done.stderr.count("\n") <= 2


def test_status_has_its_keys_where_handover_is_off(repo):
    state = repo.json("status")
    assert {"enabled", "note", "database", "queue", "worker", "agents"} <= set(
        state
    ) and not repo.state.exists()


def test_the_shell_completes_a_command(repo):
    assert "_HANDOVER_COMPLETE" in repo.out("completion", "bash")
    asking = {"_HANDOVER_COMPLETE": "bash_complete", "COMP_WORDS": "handover sw", "COMP_CWORD": "1"}
    assert repo.out(env=asking) == "plain,switch\n"


def test_the_demo_shows_what_each_agent_was_told(repo):
    brief, news, note = re.split(r"(?m)^\d\. .*:$", repo.out("demo"))[1:]
    assert "hit its usage limit" in brief and "Codex" in news and "## Rules" in note


def test_the_demo_touches_nothing(repo, machine):
    before = set(machine.folder.rglob("*"))
    assert "hit its usage limit" in repo.out("demo") and set(machine.folder.rglob("*")) == before


@scene
def healthy(repo, machine):
    (machine.bin / "claude").symlink_to("/bin/true")
    repo.run("on", "--claude", "--no-model")


def test_doctor_finds_no_fault_after_on(repo, healthy):
    assert repo.json("doctor")["ok"]


def test_doctor_finds_missing_hooks(repo, machine, healthy):
    machine.hook_file("claude").write_text("{}")
    assert "Missing from" in repo.out("doctor", exit=1)
    assert repo.json("doctor", "--fix")["ok"]


def test_doctor_finds_a_session_that_no_hook_reported_until_it_is_named(repo, healthy):
    session = repo.claude().turn("Add the tax")
    assert "No hook reported 1 session" in repo.out("doctor", "--fix", exit=1)
    repo.run("on", "--claude", "--session", session.id[:8])
    assert repo.json("doctor")["ok"] and "Add the tax" in repo.note


def test_doctor_warns_that_a_format_may_have_changed(repo, healthy):
    session = repo.claude().turn("Add the tax")
    for _ in range(5):
        session.write({"type": "brand-new"})
    repo.run("on", "--claude", "--session", session.id)
    report = repo.json("doctor")
    assert report["ok"] and "may have changed" in json.dumps(report)


def test_config_set_keeps_a_comment(shop, machine):
    machine.configure("# mine\n[note]\nlevel = 1\n")
    shop.run("config", "set", "note.budget", "3000")
    assert "# mine" in (machine.home / ".config/handover/config.toml").read_text()


def test_config_names_each_source(shop, machine):
    machine.configure("[note]\nlevel = 1\n")
    shop.run("config", "set", "note.budget", "3000")
    shop.run("config", "set", "--project", "note.level", "2")
    listed = shop.json("config", env={"HANDOVER_CLAUDE_MODEL": "opus"})["settings"]
    keys = ("redact", "note.budget", "note.level", "summarizer.enabled", "claude.model")
    assert [listed[key]["level"] for key in keys] == ["package", "user", "project", "local", "environment"]


def test_config_suggests_the_key_that_was_meant(shop):
    assert "Did you mean note.level" in shop.run("config", "get", "note.levle", exit=1).stderr


def test_config_names_each_mistake_in_a_file(shop, machine):
    machine.configure('[summarizer]\ntimout = 5\nattempts = "x"\n')
    error = shop.run("config", exit=1).stderr
    named = ("config.toml", "summarizer.timout", "summarizer.attempts must be a whole number")
    assert [words for words in named if words not in error] == []


def test_a_repositorys_settings_can_run_nothing_and_reach_nothing(shop):
    for name in ("../out.md", "/tmp/out.md", ".git/x.md", "CLAUDE.md", "docs/../../x.md"):
        hostile = f'redact = false\nclaude.bin = "./evil"\nsummarizer.command = ["touch", "pwned"]\nrecords.folder = "/x"\nnote.file = "{name}"\n'
        shop.write(".handover/config.toml", hostile)
        report = json.loads(shop.out("config", "--json", exit=1))
        assert len(report["problems"]) == 5 and all(
            entry["level"] != "project" for entry in report["settings"].values()
        )
    assert "hunter22x" not in shop.show(shop.claude().turn('Use password="hunter22x"'))


def test_a_forgotten_to_do_is_gone_from_the_sessions_state_too(shop):
    session = shop.claude().turn("Plan it", todos=["Ask about Zebrafish"])
    shop.show(session)
    shop.run("forget", "Ask about Zebrafish")
    assert b"Zebrafish" not in shop.stored_bytes()


def test_a_call_and_its_result_may_be_read_apart(shop):
    call = "toolu_01Xb37mSUCeut6FNAUaQAqutZ9y8X7w6V5"
    session = shop.claude().user("Add the tax")
    shop.show(
        session.assistant(
            {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": "pytest"}}, "tool_use"
        )
    )
    session.user([{"type": "tool_result", "tool_use_id": call, "content": "Exit code 1", "is_error": True}])
    assert "`pytest` failed at" in shop.show()


def test_a_session_with_no_real_work_changes_nothing(shop):
    shop.show(shop.claude().turn("Add the tax", todos=["Round it"]))
    shop.commit("later.py")
    note = shop.show()
    assert shop.show(shop.codex().turn("hi", "Hello!")) == note and "1 commit since" in shop.brief()


def test_the_help_of_on_begins_with_the_options_that_most_people_need(repo):
    options = re.findall(r"(?m)^  (--[a-z-]+)", repo.out("on", "--help"))
    assert options[:6] == ["--everywhere", "--history", "--model", "--file", "--mcp", "--claude"]
