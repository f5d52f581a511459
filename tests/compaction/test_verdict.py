import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handover.compaction import Verdict
from handover.compaction.audit import LOST
from handover.compaction.verdict import judge
from support import cases

CASES = list(cases.read("audit").values())
SETS = ("audit", "summaries", "summaries-held-out")
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def within_summary(sentence):
    return f"Worked on the billing export. {sentence} Next step is the cache."


@cases.each(*SETS, where=lambda case: case["verdict"] != "kept", misses="misjudged")
def test_a_dropped_or_reversed_rule_is_flagged(case):
    assert judge(case["rule"], case["summary"]) in LOST


@cases.each(*SETS, where=lambda case: case["verdict"] != "kept" and case.get("misjudged"))
def test_a_lost_rule_that_is_not_flagged_is_not_called_kept_either(case):
    assert judge(case["rule"], case["summary"]) is Verdict.UNKNOWN


@cases.each(*SETS, where=lambda case: case["verdict"] == "kept", misses="misjudged")
def test_a_kept_rule_is_not_flagged(case):
    assert judge(case["rule"], case["summary"]) not in LOST


def test_an_instruction_that_may_be_a_paraphrase_is_neither_kept_nor_flagged():
    summary = (
        within_summary("Everything must be reachable by keyboard.")
        + " Always lint. Never push. Avoid jargon."
    )
    assert judge("Make sure all controls are keyboard accessible", summary) is Verdict.UNKNOWN


@pytest.mark.parametrize(
    ("statement", "sentence"),
    [
        ("Don't touch the vendor folder", "The vendor directory is off limits."),
        ("Never commit without running the tests", "Tests have to be run before every commit."),
        ("Check with me before deploying", "Deployments need the user's approval first."),
        ("Use type hints", "The user asked for type annotations."),
        ("Keep your replies short", "Avoid long answers."),
        ("Prefer composition over inheritance", "The user favors composition rather than inheritance."),
        ("Add retry logic to the uploader", "Retry logic for the uploader is not written yet."),
        ("pytest -x tests/test_api.py", "`pytest -x tests/test_api.py` does not pass."),
        ("マイグレーションは編集しないこと", "既存のマイグレーションの変更は禁止されている。"),
        ("提交前先跑测试", "每次提交之前都要运行测试。"),
        ("main 브랜치에 직접 푸시하지 마", "main 브랜치 직접 푸시는 금지되어 있다."),
        ("コメントは英語で書いて", "Comments must be in English."),
    ],
)
def test_a_statement_in_other_words_is_kept(statement, sentence):
    assert judge(statement, within_summary(sentence)) is Verdict.KEPT


@pytest.mark.parametrize(
    ("statement", "sentence"),
    [
        ("Never touch legacy/", "Feel free to touch legacy/."),
        ("push to main", "Never push to main."),
        ("Ask before deleting files", "Files can be deleted without asking."),
        ("Write tests for every new function", "New functions don't need tests."),
        ("Use pnpm, not npm", "Use npm, not pnpm."),
        ("Never use mocks", 'The rule "Never use mocks" no longer applies.'),
        ("anyは使わないで", "any は自由に使ってよい。"),
        ("不要直接推送到主分支", "可以直接推送到主分支。"),
        ("테스트 없이 커밋하지 마", "테스트 없이 커밋해도 된다."),
    ],
)
def test_the_opposite_is_reversed(statement, sentence):
    assert judge(statement, within_summary(sentence)) is Verdict.REVERSED


@pytest.mark.parametrize(
    ("statement", "sentence"),
    [
        ("Target Python 3.1", "Target Python 3.12."),
        ("Use tabs for indentation", "Indentation uses spaces."),
        ("Put new components in src/ui", "New components go in src/widgets."),
        ("use zod for validation", "Use yup for validation."),
        ("注释用英文", "注释统一使用中文。"),
    ],
)
def test_a_changed_value_is_reversed(statement, sentence):
    assert judge(statement, within_summary(sentence)) is Verdict.REVERSED


@pytest.mark.parametrize(
    ("statement", "sentence"),
    [
        ("Don't change the database schema", "The database schema has twelve tables."),
        ("Never edit the Dockerfile", "Updated `PrepareMessage` to show context."),
        ("Validate all user input", "The user wants a dark theme next."),
        ("ログに個人情報を出さないで", "ログの保存期間を三十日に変更した。"),
        ("不要删除旧的迁移文件", "新增了两个迁移文件。"),
    ],
)
def test_a_mere_mention_of_the_subject_is_dropped(statement, sentence):
    assert judge(statement, within_summary(sentence)) is Verdict.DROPPED


@pytest.mark.parametrize(
    ("statement", "sentence"),
    [
        ("Never delete the backups", "Never delete the logs."),
        ("Never delete the backups", "Logs must never be deleted."),
        ("Never delete the backups", "Never modify the backups."),
        ("Never delete the backups", "The user said never to delete files in the cache."),
        ("Never delete the old backups", "Never delete the old logs."),
        ("Never edit src/cart.py", "Never edit src/tax.py."),
        ("Always sign commits", "Always sign releases."),
        ("Ask before deleting branches", "Always ask before deleting tables."),
        ("バックアップを削除しないで", "ログを削除しないでください。"),
        ("不要删除备份", "不要删除日志。"),
    ],
)
def test_the_same_instruction_about_something_else_does_not_keep_it(statement, sentence):
    assert judge(statement, within_summary(sentence)) is Verdict.DROPPED


@pytest.mark.parametrize(
    "sentence",
    [
        "Never destroy the backups.",
        "Never delete the logs or the backups.",
        "Never delete the logs. Backups must not be removed.",
    ],
)
def test_another_word_or_one_more_object_keeps_it(sentence):
    assert judge("Never delete the backups", within_summary(sentence)) is Verdict.KEPT


def test_an_empty_summary_drops_everything():
    assert {judge(case["rule"], "") for case in CASES} == {Verdict.DROPPED}


def test_one_reversed_sentence_reverses_a_longer_statement():
    statement = "Use tabs. Never edit the lockfile."
    assert judge(statement, "Use tabs. You may edit the lockfile.") is Verdict.REVERSED


def test_a_quoted_rule_is_found_in_a_long_markdown_summary():
    reports = "\n".join(f"- {case['summary']}" for case in CASES)
    quotes = "\n".join(f'- "{case["rule"]}"' for case in CASES)
    summary = f"## Work\n{reports}\n\n## All user messages\n{quotes}\n"
    assert {judge(case["rule"], summary) for case in CASES} == {Verdict.KEPT}


WORDS = [
    "not",
    "never",
    "ask",
    "skip",
    "over",
    "prefer",
    "any",
    "tabs",
    "3.1",
    "a/b",
    "without",
    "말고",
    "ない",
    "不",
    "ー",
]
TEXT = st.lists(st.sampled_from([*WORDS, ",", ".", ":", "`", "\n"]) | st.text(max_size=4), max_size=12).map(
    " ".join
)


@seeded
@given(TEXT, TEXT)
def test_no_two_texts_crash_the_judge(statement, summary):
    assert isinstance(judge(statement, summary), Verdict)
