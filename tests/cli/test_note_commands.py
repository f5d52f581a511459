import json
import os
import signal

import pytest

from support.machine import wait_for


def test_forget_erases_every_copy_and_a_rebuild_brings_none_back(repo, machine):
    machine.script_model()
    repo.on("--model").run("config", "set", "compaction.backup", "true")
    rule = "Never mention project Zebrafish"
    session = repo.claude().turn(f"Add the tax. {rule}.", "Noted: never  mention project ZEBRAFISH.")
    for event in ("PreCompact", "SessionEnd"):
        repo.queue(session, event)
    repo.run("flush")
    stale = repo.note

    repo.run("forget", repo.json("status")["new_rules"][0]["id"])

    def gone():
        import gzip

        backups = b"".join(gzip.decompress(path.read_bytes()) for path in repo.state.rglob("*.gz"))
        return b"zebrafish" not in (repo.stored_bytes() + backups).lower()

    assert gone() and "Add the tax" in repo.note and repo.json("search", "zebrafish")["items"] == []
    repo.write("HANDOVER.md", stale)
    assert "Add the tax" in repo.show() and gone()
    (repo.state / "handover.db").unlink()
    assert "Add the tax" in repo.show() and gone()
    assert rule in repo.show(session.turn(f"{rule}."))


def test_forget_takes_only_the_words_and_names_a_text_that_is_unknown(shop):
    shop.show(shop.claude().turn("Never deploy on Fridays. Never deploy by hand."))
    assert "Nothing holds" in shop.run("forget", "unicorns", exit=1).stderr
    shop.run("forget", "fridays")
    assert "Fridays" not in shop.note and '"Never deploy by hand"' in shop.note


def test_why_and_search_find_closed_items_and_words_inside_a_sentence(shop):
    session = (
        shop.codex()
        .turn("Start")
        .turn("ログインの認証処理を直して。今後は必ずテストを実行してください。", todos=["Cover 100%_of it"])
    )
    shop.show(session.turn("Finish", todos=["x Cover 100%_of it"]))
    assert "認証処理" in shop.out("search", "認証")
    assert {(item["kind"], item["state"]) for item in shop.json("search", "100%_OF")["items"]} == {
        ("todo", "closed"),
        ("done", "open"),
    }
    assert (
        f"Codex session {session.id}, turn 2" in (why := shop.out("why", "必ずテスト"))
        and "> ログインの認証処理" in why
    )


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


def test_copy_puts_the_wrapped_note_on_the_clipboard_or_says_that_it_could_not(shop, machine):
    shop.show(shop.claude().turn("Add the tax"))
    assert "could not copy" in shop.run("save", "--copy", exit=1).stderr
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


def test_transcript_text_is_neither_an_escape_nor_markup_and_tables_fit(shop):
    shop.git("checkout", "-qb", "a-very-long-branch-name/" * 3 + "x")
    shop.show(shop.claude().turn("Fix [bold]this[/nope] \x1b]0;title\x07\x1b[31mred\x9b " + "and more " * 30))
    shop.run("save", "--issue", 12345, "--pr", 12346)
    for words in (["list"], ["board"], ["jobs"], ["history"], ["config"], ["--help"]):
        lines = [
            line
            for line in shop.out(*words, env={"FORCE_COLOR": "1"}).split("\n")
            if "config.toml" not in line
        ]
        assert max(map(len, lines)) <= 80 and "\x1b" not in "".join(lines), words
    assert "Fix [bold]this[/nope] red" in shop.out("list") and "\x1b" not in shop.note


def test_a_closed_pipe_and_ctrl_c_leave_no_traceback(shop):
    shop.hook(shop.claude().turn("Add the tax"))
    wait_for(lambda: "job_read" in shop.logs())
    command = [shop.machine.python, "-m", "handover"]
    piped = shop.start([*command, "show"])
    piped.stdout.close()
    assert piped.stderr.read() == b""
    following = shop.start([*command, "logs", "-f"])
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


def test_status_has_its_keys_anywhere_and_the_shell_completes(repo):
    state = repo.json("status")
    assert {"enabled", "note", "database", "queue", "worker", "agents"} <= set(
        state
    ) and not repo.state.exists()
    assert "_HANDOVER_COMPLETE" in repo.out("completion", "bash")
    asking = {"_HANDOVER_COMPLETE": "bash_complete", "COMP_WORDS": "handover sw", "COMP_CWORD": "1"}
    assert repo.out(env=asking) == "plain,switch\n"


def test_the_demo_shows_a_note_and_touches_nothing(repo, machine):
    before = set(machine.folder.rglob("*"))
    assert "hit its usage limit" in repo.out("demo") and set(machine.folder.rglob("*")) == before


def test_doctor_finds_missing_hooks_unreported_sessions_and_a_changed_format(repo, machine):
    (machine.bin / "claude").symlink_to("/bin/true")
    repo.run("on", "--claude", "--no-model")
    assert repo.json("doctor")["ok"]
    machine.hook_file("claude").write_text("{}")
    session = repo.claude().turn("Add the tax")
    for _ in range(5):
        session.write({"type": "brand-new"})
    assert all(
        words in repo.out("doctor", exit=1) for words in ("Missing from", "No hook reported 1 session")
    )
    repo.run("doctor", "--fix", exit=1)
    repo.run("on", "--claude", "--session", session.id[:8])
    report = repo.json("doctor")
    assert report["ok"] and "may have changed" in json.dumps(report) and "Add the tax" in repo.note


def test_config_names_each_source_and_each_mistake(shop, machine):
    machine.configure("# mine\n[note]\nlevel = 1\n")
    shop.run("config", "set", "note.budget", "3000")
    shop.run("config", "set", "--project", "note.level", "2")
    assert "# mine" in (machine.home / ".config/handover/config.toml").read_text()
    listed = shop.json("config", env={"HANDOVER_CLAUDE_MODEL": "opus"})["settings"]
    assert [
        listed[key]["level"]
        for key in ("redact", "note.budget", "note.level", "summarizer.enabled", "claude.model")
    ] == ["package", "user", "project", "local", "environment"]
    assert "Did you mean note.level" in shop.run("config", "get", "note.levle", exit=1).stderr
    machine.configure('[summarizer]\ntimout = 5\nattempts = "x"\n')
    error = shop.run("config", exit=1).stderr
    assert all(
        words in error
        for words in ("config.toml", "summarizer.timout", "summarizer.attempts must be a whole number")
    )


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
