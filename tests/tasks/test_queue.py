import json
import time

import pytest

from support.machine import FORKS, kill, section, wait_for
from support.scenes import scene

DECISION = {"answer": {"add": [{"kind": "decision", "text": "Round once.", "turn": "LAST"}]}}


@scene
def shop(repo, machine):
    machine.script_model()
    return repo.on("--model")


def test_a_deadline_ends_the_whole_tree(shop, machine):
    machine.script_model({"code": FORKS}, timeout=1.5, attempts=1)
    shop.queue(shop.claude().turn("Add the tax"))
    out = shop.out("flush", exit=1)
    assert "0 done, 1 failed" in out and "no answer within 1.5 s" in out and "handover retry 1" in out
    shop.wait_until_idle()


def test_the_workers_death_ends_the_tree_and_the_next_hook_takes_over(shop, machine):
    machine.script_model({"code": FORKS}, DECISION, quiet_seconds=0)
    session = shop.claude().turn("Add the tax")
    shop.hook(session)
    wait_for(lambda: len(machine.named("sleep")) == 4)
    assert kill(shop.json("status")["worker"])
    shop.wait_until_idle()
    shop.hook(session, "UserPromptSubmit", prompt="go on")
    assert shop.wait_for_note("Round once.").count("Round once.") == 1


def test_facts_and_edits_do_not_wait_behind_a_call_and_flush_waits_for_it(shop, machine):
    machine.script_model({**DECISION, "until": str(machine.folder / "go")}, quiet_seconds=0)
    session = shop.claude().turn("Add the tax", todos=["Write docs"])
    shop.hook(session)
    wait_for(machine.prompts)
    shop.hook(session.turn("Add the discount"))
    shop.write("HANDOVER.md", shop.wait_for_note("Add the discount") + "\n## Mine\n\nKeep this.\n")
    flush = shop.begin("flush")
    assert b"1 running" in flush.stderr.readline()
    (machine.folder / "go").touch()
    assert flush.communicate()[0].startswith(b"2 done, 0 failed") and flush.returncode == 0
    assert "Keep this." in shop.note and "Round once." in shop.note


def test_many_deliveries_merge_into_one_call(shop, machine):
    session = shop.claude()
    for number in range(50):
        session.turn(f"Add feature {number}")
        shop.hook(session)
        shop.hook(session)
    assert shop.json("flush")["failed"] == [] and shop.job_states() == ["done"] * 50
    (prompt,) = machine.prompts()
    assert all(f"Add feature {number}\n" in prompt for number in range(50))


def test_nothing_new_means_no_call(shop, machine):
    shop.queue(session := shop.claude().turn("Add the tax"))
    shop.run("flush")
    shop.queue(session.turn("thanks!", "You're welcome."))
    shop.queue(session, "SessionEnd")
    shop.run("flush")
    assert len(machine.prompts()) == shop.json("status")["today"]["calls"] == 1


def test_a_quiet_spell_brings_the_call(shop, machine):
    machine.script_model(DECISION, quiet_seconds=0.5)
    shop.hook(shop.claude().turn("Add the tax"))
    shop.wait_for_note("Round once.")
    shop.wait_until_idle()
    assert len(machine.prompts()) == 1


def test_the_sessions_end_cuts_the_quiet_spell_short(shop, machine):
    shop.hook(session := shop.claude().turn("Add the tax"))
    assert wait_for(lambda: shop.json("status")["next_call"])["reason"] == "quiet"
    shop.hook(session, "SessionEnd")
    shop.wait_until_idle()
    assert len(machine.prompts()) == 1


def test_a_backlog_goes_in_parts_up_to_the_daily_cap(shop, machine):
    machine.script_model(daily_calls=2)
    session = shop.claude()
    for number in range(60):
        session.turn(f"Add feature {number}", "A long reply. " * 200)
    shop.queue(session)
    assert "daily cap" in shop.out("flush", exit=1) and len(machine.prompts()) == 2
    machine.script_model()
    shop.run("flush")
    assert max(map(len, machine.prompts())) < 70_000
    assert ["".join(machine.prompts()).count(f"USER: Add feature {number}\n") for number in range(60)] == [
        1
    ] * 60


@pytest.mark.parametrize(
    ("bad", "error"),
    [
        ({"print": "You've hit your usage limit"}, "usage limit"),
        ({"print": "boom", "exit": 1}, "boom"),
        ({"print": ""}, "it is empty"),
    ],
)
def test_a_bad_answer_is_retried_without_reaching_the_note(shop, machine, bad, error):
    machine.script_model(bad, DECISION)
    shop.queue(shop.claude().turn("Add the tax"))
    assert error in shop.out("flush", exit=1)
    assert shop.job_states() == ["retrying"] and "Add the tax" in shop.note and error not in shop.note
    shop.run("flush")
    assert "Round once." in shop.note and "Round once." in shop.out("jobs", 1)


@scene
def given_up(shop, machine):
    machine.script_model(
        {"exit": 1}, {"exit": 1}, {"exit": 1}, DECISION, attempts=3, retry_seconds=0.02, quiet_seconds=0
    )
    shop.hook(shop.claude().turn("Add the tax"))
    shop.wait_until_idle()


def test_retries_are_bounded(shop, machine, given_up):
    assert shop.job_states() == ["failed"] and len(machine.prompts()) == 3


def test_a_failed_job_is_reported(shop, given_up):
    assert shop.json("status")["last_error"]["job"] == 1 and "run_failed" in shop.out("logs")


def test_a_failed_job_can_be_retried_by_hand(shop, given_up):
    assert shop.json("retry", "--all") == {"retried": [1]}
    shop.wait_for_note("Round once.")


def test_after_a_usage_limit_the_first_command_past_the_reset_retries(shop, machine):
    clock = time.strftime("%I:%M%p", time.gmtime(time.time() + 7200))
    machine.script_model({"print": f"usage limit, resets {clock} (UTC)", "exit": 1}, DECISION)
    session = shop.claude().turn("Add the tax")
    shop.queue(session)
    shop.run("flush", exit=1)
    shop.hook(session.turn("Add the discount"))
    shop.wait_until_idle()
    assert "usage limit: it resets at" in shop.out("status") and len(machine.prompts()) == 1
    shop.sql("update hold set until = ?", time.time() - 1)
    shop.run("status")
    shop.wait_for_note("Round once.")


def test_hooks_that_the_summarizer_fires_make_no_job(shop, machine):
    inner = shop.claude().turn("Summarize")
    fire = f"subprocess.run({machine.hook_command('claude')!r}, shell=True, input={shop.payload(inner).encode()!r})"
    machine.script_model({"code": fire})
    shop.queue(shop.claude().turn("Add the tax"))
    shop.run("flush")
    assert shop.job_states() == ["done"] and "Summarize" not in shop.note


def test_a_line_that_is_finished_after_the_hook_reaches_the_note(shop):
    session = shop.claude().turn("Add the tax", "The late reply.")
    whole = session.path.read_bytes()
    session.path.write_bytes(whole[:-40])
    shop.hook(session)
    shop.wait_for_note("had not finished")
    session.path.write_bytes(whole)
    assert "answered" in shop.wait_for_note("The late reply.")


def test_a_turn_that_is_written_only_after_its_hook_reaches_the_note(shop):
    session = shop.claude().turn("Add the tax")
    shop.queue(session)
    shop.run("flush")
    shop.hook(session.write({"type": "mode"}), "StopFailure")
    wait_for(lambda: shop.sql("select 1 from job where not_before > 0"))
    session.user("Add the discount").limit()
    assert "> Add the discount" in shop.wait_for_note("usage limit")


def test_no_secret_and_nothing_private_is_stored_logged_or_sent(shop, machine):
    token, password, key = (
        "ghp_" + "aB3dE5fG7h" * 3 + "J9kL2m",
        "s3cr3tPa55w0rd",
        "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC",
    )
    text = f'{token} https://me:{password}@example.com password="Zq9"\n-----BEGIN PRIVATE KEY-----\n{key}\n-----END PRIVATE KEY-----'
    machine.script_model({"print": text, "exit": 1}, {"answer": {"title": token}})
    session = shop.claude().user(f"Fix the token bucket. <private>Always call Mum</private> {text}")
    session.run(f"deploy {text}", 1, f"error: {text}").reply(text)
    session.assistant(
        {"type": "tool_use", "id": "open", "name": "Bash", "input": {"command": text}}, "tool_use"
    )
    shop.queue(session, "SessionEnd", last_assistant_message=text)
    shop.run("flush", exit=1)
    shop.run("flush")
    everything = shop.stored_bytes() + json.dumps(machine.prompts()).encode()
    assert [secret for secret in (token, password, key, '"Zq9', "Mum") if secret.encode() in everything] == []
    assert "token bucket" in shop.note and "token bucket" in machine.prompts()[0]


@scene
def answered(shop, machine):
    """After one call, with a template and a prompt of the user's."""
    shop.write(".handover/template.md", "# T {{title}}\n## Rules\n## Next\n## Risks\nWhat could break.\n")
    shop.write(".handover/prompt.md", "Be terse.")
    quote = {"kind": "rule", "text": "KEEP amounts in cents around here", "turn": "LAST"}
    answer = {
        "title": "Tax",
        "add": [quote],
        "close": [{"id": "ID<Write docs>", "turn": "LAST"}],
        "sections": {"risks": "Rounding."},
    }
    machine.script_model({"answer": answer})
    shop.queue(
        shop.claude().turn("Add tax. Keep amounts in cents around here.", todos=["Write docs", "Ship"])
    )
    shop.run("flush")


def test_the_model_is_given_the_users_prompt(machine, answered):
    assert machine.prompts()[0].startswith("Be terse.")


def test_the_model_fills_a_section_of_the_users(shop, machine, answered):
    assert "What could break." in machine.prompts()[0] and "Rounding." in section(shop.note, "Risks")


def test_the_model_names_the_work(shop, answered):
    assert "# T Tax" in shop.note


def test_the_model_ticks_a_to_do(shop, answered):
    assert "[x] Write docs" in shop.note


def test_the_model_picks_a_rule_in_the_users_spelling(shop, answered):
    assert '"Keep amounts in cents around here"' in section(shop.note, "Rules")


def test_a_missing_client_fails_at_once_and_says_how_to_mend_it(repo):
    repo.machine.configure('[summarizer]\nagent = "claude"')
    repo.on("--model").queue(repo.claude().turn("Add the tax"))
    assert "HANDOVER_CLAUDE_BIN" in repo.out("flush", exit=1)
    assert repo.job_states() == ["failed"] and "Add the tax" in repo.note


def test_what_no_hook_recorded_is_not_read_even_by_a_rebuild(shop):
    session = shop.claude().turn("Add the tax")
    shop.queue(session)
    shop.run("off")
    shop.queue(session.turn("A private matter", files=["diary.txt"]))
    shop.on("--no-model")
    shop.claude().turn("An unreported session")
    shop.show(session.turn("Add the discount"))
    shop.run("flush")
    (shop.state / "handover.db").unlink()
    note = shop.show()
    assert "Add the tax" in note and "Add the discount" in note
    assert not any(words in shop.stored_bytes() for words in (b"private matter", b"diary", b"unreported"))
