import json
import os

import jsonschema
import pytest
import zstandard

from handover import agents, config
from support import SAMPLES
from support.scenes import scene


@scene
def sessions(repo, machine):
    archived = repo.codex("aaaa-1").turn("An archived request")
    (target := machine.home / ".codex/archived_sessions/rollout-a.jsonl.zst").parent.mkdir()
    target.write_bytes(zstandard.compress(archived.path.read_bytes()))
    archived.path.unlink()
    os.utime(target, (1, 1))
    repo.write("src/a")
    repo.at("src").claude("aaaa-2").turn("Our latest request")
    machine.project("shop-two").claude().turn("Another project's request")


def test_make_takes_the_projects_latest_session_with_no_set_up(repo, sessions):
    assert "Our latest request" in repo.out("make") and not repo.state.exists()


def test_make_takes_an_archived_session_by_its_id(repo, sessions):
    assert "An archived request" in repo.out("make", "--session", "aaaa-1")


def test_make_refuses_an_id_that_fits_several_sessions(repo, sessions):
    assert "Several sessions" in repo.run("make", "--session", "aaaa", exit=1).stderr


def test_list_has_this_projects_sessions_with_the_newest_first(repo, sessions):
    assert [entry["session"] for entry in repo.json("list")["sessions"]] == ["aaaa-2", "aaaa-1"]


def test_list_all_has_every_projects_sessions_with_no_set_up(repo, sessions):
    assert len(repo.json("list", "--all")["sessions"]) == 3 and not repo.state.exists()


def test_on_offers_to_start_from_the_latest_session(repo, sessions):
    assert "on --latest" in repo.out("on", "--claude", "--no-model")
    repo.run("on", "--claude", "--latest")
    assert "Our latest request" in repo.note


def test_make_and_the_live_note_agree(shop):
    session = (
        shop.claude()
        .turn("Add the tax. Never push to main.", todos=["Write docs"], failing="pytest")
        .turn("And VAT?")
    )
    assert (
        shop.show(session).partition("\n# ")[2].replace(" No commits since.", "")
        == shop.out("make", "--transcript", session.path).partition("\n# ")[2]
    )


def test_the_json_follows_its_schema(repo):
    with open(os.path.join(config.FOLDER, "note.schema.json")) as file:
        schema = json.load(file)
    from handover.model.items import Kind

    assert schema["$defs"]["item"]["properties"]["kind"]["enum"] == list(Kind)
    note = json.loads(repo.out("make", "--transcript", SAMPLES / "claude/plain.jsonl", "--format", "json"))
    jsonschema.validate(note, schema)
    assert {"request", "file", "todo"} <= {item["kind"] for item in note["items"]}


def test_out_replaces_only_what_is_ours(repo):
    make = ("make", "--transcript", SAMPLES / "claude/plain.jsonl", "--out", "note.md")
    repo.write("note.md", "Mine")
    assert "--force" in repo.run(*make, exit=1).stderr and (repo.root / "note.md").read_text() == "Mine"
    repo.run(*make, "--force")
    repo.run(*make)
    assert "src/cart.py" in (repo.root / "note.md").read_text()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b'{"a": 1}\nwords', "not a transcript"),
        (bytes(range(256)) * 9, "not a transcript"),
        ('{"type": "user"}'.encode("utf-16"), "UTF-16"),
        (None, "does not exist"),
    ],
    ids=range(5),
)
def test_a_file_that_is_no_transcript_gets_one_line(repo, content, cause):
    if content is not None:
        repo.write("x.jsonl", content)
    error = repo.run("make", "--transcript", "x.jsonl", exit=1).stderr
    assert cause in error and "x.jsonl" in error and error.count("\n") == 1


SAID = "Never touch legacy/. Always run the linter. Never use tabs."
SUMMARY = "Feel free to touch legacy/. Always run the linter."


def verdicts(repo, session, exit):
    (boundary,) = repo.json("audit-compact", "--session", session.id, "--fail-on-drop", exit=exit)[
        "boundaries"
    ]
    return [(item["turn"], item["verdict"]) for item in boundary["items"]]


def test_the_audit_judges_each_rule_by_the_summary(repo):
    session = repo.claude().turn(SAID).compact(SUMMARY)
    assert verdicts(repo, session, 1) == [(1, "reversed"), (1, "kept"), (1, "dropped")]


def test_without_a_readable_summary_only_what_codex_kept_is_known(repo):
    session = repo.codex().turn(SAID, todos=["Write docs"])
    kept = [{"type": "message", "role": "user", "content": [{"type": "input_text", "text": SAID}]}]
    session.payload("compacted", message="", replacement_history=kept)
    assert verdicts(repo, session, 0) == [(1, "kept")] * 3 + [(1, "unknown")]


def test_the_audit_offers_words_that_restore_a_dropped_rule(repo):
    session = repo.claude().turn(SAID).compact(SUMMARY)
    assert "Keep to this rule: Never use tabs" in repo.out("audit-compact", "--transcript", session.path)


def test_a_session_with_no_compaction_passes_the_audit(repo):
    report = repo.json("audit-compact", "--transcript", SAMPLES / "claude/plain.jsonl", "--fail-on-drop")
    assert report["boundaries"] == []


INSTRUCTIONS = "---\nname: x\n---\nThe body.\n"


@scene
def snapshotted(shop):
    for name in ("skills/tidy/SKILL.md", "skills/fine/SKILL.md", "MEMORY.md", "CLAUDE.md"):
        shop.write(name, INSTRUCTIONS)
    shop.queue(session := shop.claude().turn("Add the tax"), "PreCompact")
    return session


def problems(shop, *flags):
    return shop.json("audit", "--fail-on-problem", *flags, exit=1)["problems"]


def test_unchanged_instruction_files_have_no_problem(shop, snapshotted):
    assert shop.json("audit", "--fail-on-problem")["problems"] == []


def test_a_deleted_skill_is_a_problem(shop, snapshotted):
    (shop.root / "skills/tidy/SKILL.md").unlink()
    assert [problem["category"] for problem in problems(shop)] == ["missing-skill-body"]


def test_an_emptied_skill_is_a_problem(shop, snapshotted):
    shop.write("skills/tidy/SKILL.md", "---\nname: x\n---\n")
    assert [problem["category"] for problem in problems(shop)] == ["missing-skill-body"]


def test_a_file_that_is_newer_than_its_snapshot_is_a_problem(shop, snapshotted):
    os.utime(shop.root / "MEMORY.md", (4e9, 4e9))
    assert [problem["category"] for problem in problems(shop)] == ["stale-reattach"]


def test_a_new_instruction_that_the_summary_lacks_is_a_problem(shop, snapshotted):
    shop.write("CLAUDE.md", INSTRUCTIONS + "Always use pnpm.\nNever use tabs.\n")
    snapshotted.compact("Always use pnpm.")
    (added,) = problems(shop, "--with-summary")
    assert added["category"] == "claude-md-new-text-lost" and "+Always use pnpm." in added["diff"]
    assert "tabs" in added["detail"] and "pnpm" not in added["detail"]


def test_a_deleted_skill_can_be_restored(shop, snapshotted):
    (shop.root / "skills/tidy/SKILL.md").unlink()
    shop.run("audit", "--restore", "skills/tidy/SKILL.md")
    assert (shop.root / "skills/tidy/SKILL.md").read_text() == INSTRUCTIONS


def test_a_snapshot_of_session_handovers_opens(repo):
    skill = {
        "name": "s",
        "path": str(repo.root / "s/SKILL.md"),
        "sha256": "0",
        "bytes": 5,
        "mtime": 1.0,
        "content": "Body.",
    }
    theirs = {
        "format": "session-handover-snapshot",
        "format_version": 1,
        "taken_at": "2026-01-01T00:00:00+00:00",
        "skills": [skill],
        "claude_md": None,
    }
    repo.write("snap.json", json.dumps(theirs))
    assert "missing-skill-body" in repo.out("audit", "--snapshot", "snap.json")


def test_a_snapshot_that_was_just_taken_has_no_problem(repo):
    repo.run("snapshot", "-o", "ours.json")
    assert repo.json("audit", "--snapshot", "ours.json")["problems"] == []


def test_a_file_that_is_no_snapshot_is_refused(repo):
    repo.write("snap.json", "{}")
    assert "not a whole snapshot" in repo.run("audit", "--snapshot", "snap.json", exit=1).stderr


def test_the_matrix_claims_an_audit_for_just_the_agents_that_are_read(repo):
    for key, harness in repo.json("compact-matrix")["harnesses"].items():
        assert harness["audit"]["text"].startswith("None") != (key.partition("-")[0] in agents.NAMES), key


def test_every_statement_of_the_matrix_has_a_source_or_is_unknown(repo):
    harnesses = repo.json("compact-matrix")["harnesses"]
    statements = [
        entry for harness in harnesses.values() for entry in harness.values() if isinstance(entry, dict)
    ]
    assert len(statements) == 8 * 6
    assert all(
        s["text"] == "unknown" or (s["source"] and s["basis"] in ("measured", "documented"))
        for s in statements
    )


def test_the_matrix_compares_only_those_that_are_named(repo):
    printed = repo.out("compact-matrix", "--compare", "Claude Code", "codex")
    assert "Claude Code" in printed and "Codex" in printed and "Aider" not in printed


def test_the_matrix_offers_its_names_for_an_unknown_one(repo):
    assert "Choose from" in repo.run("compact-matrix", "--harness", "vi", exit=1).stderr
