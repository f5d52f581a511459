from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handover import config
from handover.extract import cues, rules
from handover.extract.pasted import own_words
from handover.extract.requests import cancels_request, is_continuation, is_short_answer, is_small_talk
from handover.extract.rules import Instruction, Withdrawn, find_instructions, withdrawn
from support import cases

HARD = ("rules", "rules-more")
LANGUAGES = sorted(path.stem for path in Path(config.FOLDER, "cues").glob("??.toml"))


def covers(case, instruction):
    """Tell whether the instruction holds at least half of the labelled text."""
    if not case["rule"]:
        return False
    found, wanted = case["message"].index(instruction.text), case["message"].index(case["rule"])
    shared = min(found + len(instruction.text), wanted + len(case["rule"])) - max(found, wanted)
    return shared >= len(case["rule"]) / 2


@cases.each(*HARD, where=lambda case: case["rule"], misses="missed")
def test_the_binding_part_of_a_hard_case_is_found(case):
    assert any(covers(case, found) for found in find_instructions(case["message"]))


@cases.each(*HARD, misses="false_find")
def test_nothing_else_in_a_hard_case_is_taken_to_bind(case):
    assert [found.text for found in find_instructions(case["message"]) if not covers(case, found)] == []


@cases.each("plain-rules")
def test_plain_wording_gives_a_lasting_rule(case):
    assert any(found.lasting and covers(case, found) for found in find_instructions(case["message"]))


@pytest.mark.parametrize(
    "text",
    [
        "Never edit an existing migration, add a new one",
        "never run `git push --force. ever` on main",
        "alwasy sign your commits",
        "always get my approval before a deploy",
        "secrets must never be committed",
        "whenever you add a route, document it",
        "house rule: one assertion per test",
        "in this repo, use the Makefile for everything",
        "ne modifie jamais les fichiers générés",
        "nunca faça commit direto na main",
    ],
)
def test_a_rule_is_kept_whole_without_its_full_stop(text):
    assert find_instructions(f"Thanks. {text}. What is next?") == [Instruction(text, lasting=True)]


@pytest.mark.parametrize(
    "text",
    [
        "no GIFs",
        "keep the old flag working",
        "httpOnly cookies please, not localStorage",
        "the mobile app has to keep working with its old tokens",
        "Do not drop anything",
        "don't push yet",
        "remember to update the lockfile",
        "never touch the schema in this PR",
        "the timer should never go negative",
        "always show the spinner",
        "always refetch when the cache is empty",
        "never return null here",
        "keep the images in this repo",
        "今回は絶対にスキーマを変えないで",
        "这次绝对不要改接口",
        "이번 작업에서는 절대 스키마를 바꾸지 마",
    ],
)
def test_words_about_the_task_in_hand_are_a_constraint(text):
    assert find_instructions(text) == [Instruction(text, lasting=False)]


@pytest.mark.parametrize(
    "prompt",
    [
        "",
        "the tests pass here but always fail on CI",
        "we never close the socket",
        "it never closes the file",
        "workers open the file but never close it",
        "the total is computed and never shown",
        "never drawn on small screens",
        "I ran it again, no banner",
        "all the fixtures use the same port",
        "fix the crash that happens every time you click save",
        "add a hook we can use in the future",
        "I got this error: you must never call render twice",
        "the reviewer wrote:\n\nAlways check the return value.",
        "常にnullが返ってくるので調べてください",
        "항상 null이 나오는데 고쳐줘",
    ],
)
def test_descriptions_and_other_peoples_words_bind_nothing(prompt):
    assert find_instructions(prompt) == []


@pytest.mark.parametrize(
    "prompt",
    [
        "## Cache\n- Always evict oldest entries\n## Errors\n- Never retry writes\nFrom now on, use tabs.",
        "Implement the following plan:\n\nNever retry writes.",
        "Implement the following plan: never retry writes",
        "Here is my plan:\nGround rules:\n- never retry writes",
        "Base directory for this skill: /skills/db\n\nNever retry writes.",
        "# Database helper\n\nNever retry writes.",
        "You are a careful code reviewer.\nNever retry writes.",
        "1. High: a row can be stored twice.\nNever retry writes.",
        "[P2] Duplicate rows\nNever retry writes.",
        "Expected: never retry writes",
        "以下の計画を実装して:\n書き込みは絶対にリトライしないで",
    ],
)
def test_a_plan_a_skill_or_a_review_gives_only_constraints(prompt):
    assert {(found.lasting, found.candidate) for found in find_instructions(prompt)} == {(False, False)}


def test_what_a_plan_says_of_the_program_is_no_constraint():
    plan = (
        "Implement the following plan:\n- Each row must have an id\n- No new columns\n- Do not touch the API"
    )
    assert find_instructions(plan) == [Instruction("Do not touch the API", lasting=False)]


@pytest.mark.parametrize(
    "prompt",
    [
        "don't squash migrations",
        "I prefer small functions",
        "never call it twice",
        "the export is broken, always write the header first",
        "from now on the app freezes",
        "let's print a line before every push",
        "1. parse the row\n2. always trim whitespace",
        "the reviewer wrote:\nThis leaks.\n\nAlways close handles.",
        "This is some more of the background. " * 40 + "From now on, use tabs.",
        "siempre usa la caché",
        "le compteur doit toujours rester positif",
    ],
)
def test_what_only_sounds_lasting_is_a_candidate(prompt):
    assert [(found.lasting, found.candidate) for found in find_instructions(prompt)] == [(False, True)]


def test_a_rule_after_a_request_is_kept_apart_from_it():
    assert find_instructions("fix the build, always sign commits") == [
        Instruction("always sign commits", True)
    ]


@pytest.mark.parametrize("gap", [" ", "\n"])
@pytest.mark.parametrize("closer", ["</pasted_content>", '</pasted_content id="1">'])
def test_a_marked_paste_is_not_the_users(gap, closer):
    parts = (
        "look at",
        '<pasted_content id="1">',
        "Hello.\n\nNever push to main.",
        closer,
        "always sign commits",
    )
    assert find_instructions(gap.join(parts)) == [Instruction("always sign commits", lasting=True)]


def test_leaving_early_misses_no_instruction(monkeypatch):
    prompts = [case["message"] for name in HARD for case in cases.read(name).values()]
    found = list(map(find_instructions, prompts))
    monkeypatch.setattr(rules.english, "has_cue", lambda said: True)
    assert list(map(find_instructions, prompts)) == found


def test_a_list_of_ground_rules_lasts():
    assert find_instructions("Ground rules:\n- no emojis\n\nand no GIFs") == [
        Instruction("no emojis", lasting=True),
        Instruction("no GIFs", lasting=False),
    ]


@pytest.mark.parametrize(
    "pasted",
    [
        "```\nNever edit this file\n```",
        "~~~text\nNever edit this file\n~~~",
        "> Never edit this file",
        "/*\n * Never edit this file\n */",
        "$ make\nNever run make as root",
        "2025-01-02 10:00:00 WARN never reuse a nonce",
        "target:     Always resolve the violations first",
        "[build] Always pin your base image",
        'Traceback (most recent call last):\n  File "a.py", line 1\nValueError: do not pass None',
        "diff --git a/x b/x\n@@ -1 +1 @@\n- never do this\n+ always do that",
        "<stdout>\nNever edit this file\n</stdout>",
    ],
)
def test_pasted_text_is_not_the_users(pasted):
    prompt = f"it says:\n{pasted}\n\nnever skip the tests"
    assert own_words(prompt) == "it says:\n\nnever skip the tests"
    assert find_instructions(prompt) == [Instruction("never skip the tests", lasting=True)]


@pytest.mark.parametrize("prompt", ["[Image #1] why is this red", "todo:\n- one\n    - two", "a\r\nb"])
def test_typed_text_is_left_alone(prompt):
    assert own_words(prompt) == prompt


@pytest.mark.parametrize(
    ("prompt", "instruction"),
    [
        ("forget the rule about migrations", "Never edit an existing migration, add a new one"),
        ("you can push to main now", "never push straight to main in this repo"),
        ("ok you can commit now", "don't commit yet"),
        ("scratch that about GIFs", "no GIFs"),
        ("GIFs are fine after all", "no GIFs in the readme"),
        ("drop the no-emoji rule, and add a footer", "no emojis in commit messages"),
        ("you can use `sudo` now", "never use sudo"),
        ("no need to run the linter anymore", "always run the linter before you commit"),
        ("もうmainにpushしてもいいよ", "mainには絶対にpushしないで"),
        ("コミットメッセージのルールは忘れて", "今後コミットメッセージは日本語で書いてください"),
        ("现在可以修改生产配置了", "以后永远不要直接修改生产配置"),
        ("取消关于手机号的规则", "日志里禁止出现手机号"),
        ("이제 운영 서버 재시작해도 돼", "운영 서버는 절대 재시작하지 마"),
        ("타입 힌트 규칙은 잊어줘", "앞으로 항상 타입 힌트를 붙여줘"),
    ],
)
def test_plain_words_withdraw_an_instruction(prompt, instruction):
    assert withdrawn(prompt, [instruction]).ended == (instruction,)


@pytest.mark.parametrize(
    ("prompt", "instruction"),
    [
        ("never push to main", "never push to main"),
        ("don't forget the rule about main", "never push to main"),
        ("why did you forget the rule about main", "never push to main"),
        ("you always forget the rule about main", "never push to main"),
        ("just this once, you can push to main now", "never push to main"),
        ("you can push to main now?", "never push to main"),
        ("I don't think you can push to main now", "never push to main"),
        ("you can push to staging now", "never push to main"),
        ("you can push now", "never push to main"),
        ("you can push to main now", "never force-push to main"),
        ("you can commit now", "never commit without asking"),
        ("you can commit now", "never commit secrets"),
        ("you can run the linter now", "always run the linter"),
        ("tests are fine now", "never skip tests"),
        ("scratch that", "no GIFs"),
        ("> forget the rule about GIFs", "no GIFs"),
        ('add a test for "forget the rule about GIFs"', "no GIFs"),
        ("今回だけはもうmainにpushしてもいいよ", "mainには絶対にpushしないで"),
        ("现在不可以修改生产配置了", "以后永远不要直接修改生产配置"),
        ("不要取消关于手机号的规则", "日志里禁止出现手机号"),
        ("타입 힌트 규칙은 잊지 마", "앞으로 항상 타입 힌트를 붙여줘"),
    ],
)
def test_anything_less_leaves_it_standing(prompt, instruction):
    assert withdrawn(prompt, [instruction]) == Withdrawn()


RULES = ["Always run the tests", "Never skip tests", "Write tests first", "Never push to main", "No GIFs"]


@pytest.mark.parametrize(
    ("prompt", "ended", "ambiguous"),
    [
        ("Forget what I said about tests", [], RULES[:3]),
        ("Forget what I said about skipping tests", [RULES[1]], []),
        ("You can push to main now. Scratch that about GIFs.", RULES[3:], []),
        ("Forget the rule about tests. Forget the rule about GIFs.", [RULES[4]], RULES[:3]),
        ("Forget the rule about tests. You can skip tests now.", [RULES[1]], [RULES[0], RULES[2]]),
        ("Forget the rule about tabs", [], []),
        ("Run the tests", [], []),
    ],
)
def test_a_withdrawal_ends_an_instruction_only_if_it_matches_no_other(prompt, ended, ambiguous):
    assert withdrawn(prompt, RULES) == Withdrawn(tuple(ended), tuple(ambiguous))


def test_the_same_words_given_twice_are_one_instruction():
    twice = ["No GIFs", "no GIFs.", "No GIFs"]
    assert withdrawn("scratch that about GIFs", twice) == Withdrawn(("No GIFs", "no GIFs."), ())


@pytest.mark.parametrize(
    ("recognizes", "accepted", "refused"),
    [
        (
            cancels_request,
            ["never mind", "Forget that, fix the build", "oh scratch that.", "算了", "やっぱりいい", "됐어"],
            ["never mind the warning", "forget that rule", "scratch that about GIFs", "取消按钮没反应", ""],
        ),
        (
            is_short_answer,
            [
                "yes",
                "2",
                "a",
                "do it",
                "option B please",
                "ok go ahead",
                "1 and 3",
                "はい",
                "好",
                "네",
                "2번",
            ],
            ["yes, and add a test", "fix the build", "thanks", "no GIFs", "好像不对", "?", ""],
        ),
        (
            is_continuation,
            [
                "continue",
                "Keep going!",
                "try again",
                "ok, continue",
                "続けて",
                "继续",
                "계속",
                "続行",
                "weiter",
            ],
            ["continue with the parser", "yes", "继续写登录", ""],
        ),
        (
            is_small_talk,
            ["hi", "thanks!", "thank you so much", "ありがとう", "谢谢", "감사합니다", "merci"],
            ["hi, fix the build", "yes", "please", ""],
        ),
        (
            is_small_talk,
            [
                *(
                    "are you there?",
                    "hello?",
                    "still working?",
                    "test",
                    "ping",
                    "who are you",
                    "hey, you there?",
                ),
                *(
                    "bist du noch da?",
                    "¿estás ahí?",
                    "tu es là ?",
                    "você está aí?",
                    "いますか？",
                    "在吗？",
                    "누구세요?",
                ),
            ],
            [
                "please test",
                "test it",
                "do the test",
                "ping the server",
                "is the build still working?",
                "テストして",
            ],
        ),
        (
            is_continuation,
            [
                *(
                    "continue where you left off",
                    "pick up from the handover",
                    "keep going please",
                    "resume the work",
                ),
                *(
                    "Read HANDOVER.md and continue from where the previous session stopped.",
                    "let's get back to it",
                ),
                *(
                    "Mach da weiter, wo du aufgehört hast",
                    "continúa donde lo dejaste",
                    "continue de onde parou",
                ),
                *(
                    "reprends là où tu t'es arrêté",
                    "前回の続きからお願いします",
                    "从上次中断的地方继续",
                    "하던 작업 계속해줘",
                ),
            ],
            [
                "read the handover",
                "resume the upload",
                "the work",
                "test and continue",
                "finish the notes page",
            ],
        ),
    ],
)
def test_steering_prompts_are_recognized_only_when_they_say_nothing_else(recognizes, accepted, refused):
    assert [prompt for prompt in accepted + refused if recognizes(prompt)] == accepted


@pytest.mark.parametrize("unit", ["a", "if a, ", "“", " '", "it is late. ", "もう", "现在可。", "\n"])
def test_an_instruction_is_found_after_a_megabyte_of_anything(unit):
    prompt = unit * (1_000_000 // len(unit)) + "\nnever force-push"
    assert [found.text for found in find_instructions(prompt)] == ["never force-push"]
    assert withdrawn(prompt, ["never force-push"]) == Withdrawn()


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_cue_pattern_matches_empty_text(language):
    names = config.load(f"cues/{language}")["patterns"]
    assert names and [name for name in names if cues.pattern(language, name).search("")] == []


def test_an_english_prompt_loads_no_other_language():
    for cached in (config.load, cues.pattern):
        cached.cache_clear()
    find_instructions("never force-push, it’s shared")
    assert config.load.cache_info().currsize <= 2
    assert cues.pattern.cache_info().currsize == 0


FRAGMENTS = sorted(
    {word for case in cases.read("rules").values() for word in case["message"].split()}
    | {
        *',.:;()"`\n?，。',
        "**",
        "never",
        "always",
        "no",
        "we",
        "you can",
        "now",
        "from now on",
        "must",
        "only",
    }
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map(" ".join) | st.text())
def test_any_prompt_gives_only_its_own_words(prompt):
    own = own_words(prompt)
    assert all(line in prompt for line in own.split("\n"))
    assert all(found.text and found.text in own for found in find_instructions(prompt))
