import re

import pytest

from handover import config
from handover.extract.checks import checks_in, has_failed, result_line, same_tool, supersedes
from handover.model.events import Command

PYTEST_FAILURE = "E  assert 1 == 2\nFAILED tests/test_tax.py::test_rate - assert 1 == 2\n==== 2 failed, 10 passed in 0.31s ===="


def run(line, exit=0, output="", cwd="/srv/shop"):
    return Command(0, line, exit, output, cwd)


def outcomes(*arguments):
    return " ".join(check.outcome for check in checks_in(run(*arguments)))


@pytest.mark.parametrize(
    ("line", "failure", "success"),
    [
        ("pytest", "=== 2 errors in 0.10s ===", "3 passed, 1 xfailed in 0.10s"),
        ("pytest", "\x1b[31m2 failed\x1b[0m, \x1b[32m1 passed\x1b[0m", "\x1b[32m3 passed\x1b[0m in 1s\r"),
        ("pytest", "2 errors", "Traceback (most recent call last):\n3 passed in 0.1s"),
        ("python -m unittest", "FAILED (failures=1)", "Ran 3 tests in 0.1s\n\nOK"),
        (
            "ruff check --fix",
            "Found 3 errors (1 fixed, 2 remaining).",
            "Found 3 errors (3 fixed, 0 remaining).",
        ),
        (
            "mypy .",
            "Found 1 error in 1 file (checked 3 source files)",
            "Success: no issues found in 3 source files",
        ),
        ("go test ./...", "FAIL\tshop/tax\t0.1s\nok  \tshop/cart\t0.1s", "ok  \tshop/cart\t(cached)"),
        ("go build ./...", "# shop\n./tax.go:3:1: undefined: rate", ""),
        ("cargo test", "test result: FAILED. 1 passed; 1 failed", "test result: ok. 2 passed; 0 failed"),
        ("cargo clippy", "error: could not compile `shop`", "    Finished `dev` profile target(s) in 1s"),
        (
            "npx jest",
            "Test Suites: 1 failed, 2 total\nTests:  4 passed, 4 total",
            "Tests:  4 passed, 4 total",
        ),
        ("npm test", "      Tests  1 failed | 3 passed (4)", "      Tests  4 passed (4)"),
        ("npx mocha", "  3 passing (9ms)\n  1 failing", "  3 passing (9ms)"),
        ("npx tsc", "a.ts(1,1): error TS2304: Cannot find name 'x'.", ""),
        ("mvn test", "[ERROR] Tests run: 4, Failures: 0, Errors: 1, Skipped: 0", "[INFO] BUILD SUCCESS"),
        ("./gradlew test", "BUILD FAILED in 3s", "BUILD SUCCESSFUL in 3s"),
        ("dotnet test", "Failed!  - Failed: 1, Passed: 2", "Passed!  - Failed: 0, Passed: 3"),
        ("bundle exec rspec", "3 examples, 1 failure", "3 examples, 0 failures"),
        (
            "bin/rails test",
            "3 runs, 3 assertions, 0 failures, 1 errors",
            "3 runs, 3 assertions, 0 failures, 0 errors",
        ),
        ("make check", "3 passed in 0.1s\nmake: *** [Makefile:2: check] Error 1", "3 passed in 0.1s"),
        ("just test", "error: Recipe `test` failed on line 2", "ok  \tshop\t0.1s"),
        ("mise run test", "[test] --- FAIL: TestRate (0.00s)", "[test] ok  \tshop\t0.1s"),
    ],
)
def test_behind_a_pipe_the_output_decides(line, failure, success):
    piped = f"{line} 2>&1 | tail -5"
    assert [outcomes(piped, 0, text) for text in (failure, success, "working")] == [
        "failed",
        "passed",
        "unknown",
    ]
    assert [has_failed(run(piped, 0, text)) for text in (failure, success)] == [True, False]


@pytest.mark.parametrize(
    ("line", "exit", "output", "expected"),
    [
        ("pytest", 0, "", "passed"),
        ("cd api && pytest", 1, "", "failed"),
        ("pytest", None, "", "unknown"),
        ("pytest --cov", 1, "3 passed in 0.1s", "failed"),
        ("pytest", 0, "1 failed in 0.1s\n3 passed in 0.2s", "passed"),
        ("make test", 0, "1 failed in 0.1s", "failed"),
        ("pytest || true", 0, "", "unknown"),
        ("pytest; echo done", 0, "done", "unknown"),
        ("pytest | grep FAILED", 1, "", "unknown"),
        ("set -o pipefail; pytest | tail", 1, "", "failed"),
        ('pytest > log; echo "status $?"', 0, "status 1", "failed"),
        ('pytest | tail; echo "status $?"', 0, "status 0", "unknown"),
        ("mypy . && echo fine; ls", 0, "fine\na.py", "passed"),
        ("timeout 5 pytest", 124, "...", "unknown"),
        ("pytest", 0, "Command running in background with ID: b1", "unknown"),
        ("pytest && git push", 1, "3 passed in 0.1s\nfatal: no remote", "passed"),
        ("python gen.py && pytest", 1, "ValueError: bad", "unknown"),
        ("pytest | tail", 0, "ImportError while loading conftest 'a.py'.", "failed"),
        ("pytest", 1, "E  FileNotFoundError: No such file or directory\n1 failed in 0.1s", "failed"),
        ("cat old.log; pytest | tail", 0, "1 failed in 0.1s\n3 passed in 0.1s", "unknown"),
        ("go test ./... | head -1", 0, "ok  \tshop\t0.1s", "unknown"),
        ("go test ./... | grep ok", 0, "ok  \tshop\t0.1s", "unknown"),
        ("go build 2>/dev/null | head", 0, "", "unknown"),
        ("go build 2>&1 | head", 0, "go: updates to go.mod needed", "unknown"),
        ("ruff check | head", 0, "", "unknown"),
        ("ruff check && pytest", 0, "", "passed passed"),
        ("ruff check && pytest", 1, "", "unknown unknown"),
        ("ruff check && pytest", 1, "Found 2 errors.", "failed"),
        ("ruff check && pytest", 1, "2 failed in 0.1s", "passed failed"),
        ("ruff check; pytest", 0, "Found 2 errors.\n3 passed in 0.1s", "failed passed"),
        ("npm run lint && npm test", 1, "Tests:  1 failed, 1 total", "passed failed"),
        ("pytest a | tail; pytest b | tail", 0, "1 failed in 0.1s\n1 passed in 0.1s", "unknown unknown"),
        ("ruff check; pytest", 0, "bash: ruff: command not found", "passed"),
    ],
)
def test_no_more_is_claimed_than_the_evidence_shows(line, exit, output, expected):
    assert outcomes(line, exit, output) == expected


@pytest.mark.parametrize(
    ("line", "exit", "output"),
    [
        ("rg pytest", 1, ""),
        ("pytest --collect-only", 2, "1 error in 0.1s"),
        ("pytest", 1, "PreToolUse:Bash hook error: [guard.sh]: not now"),
        ("pytest", 127, ""),
        ("pytest | tail", 0, "zsh: command not found: pytest"),
        ("cd nope && pytest", 1, "bash: cd: nope: No such file or directory"),
        ("pytest nope.py", 4, "ERROR: file or directory not found: nope.py"),
        ("pytest --fast", 4, "pytest: error: unrecognized arguments: --fast"),
        ("pytest -k nope", 5, "3 deselected in 0.1s"),
        ("go test -run Nope", 0, "ok  \tshop\t0.1s [no tests to run]"),
        ("npm test", 1, 'npm error Missing script: "test"'),
        ("make test", 2, "make: *** No rule to make target 'test'.  Stop."),
        ("git stash && pytest; git stash pop", 0, "1 failed in 0.1s"),
    ],
)
def test_what_never_judged_the_work_is_no_check(line, exit, output):
    assert checks_in(run(line, exit, output)) == []


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cd web && CI=1 npx jest -t 'a b' 2>&1 | tail -3", ["cd web && CI=1 npx jest -t 'a b'"]),
        ("bash -lc 'uv run pytest -q > log'", ["uv run pytest -q"]),
        ("(cd 'a b' && make); make", ["cd 'a b' && make", "make"]),
        ("cd /srv/shop && pytest /srv/shop/tests", ["pytest tests"]),
        ("cd /srv/shop/a; make; cd ../../other; make", ["cd a && make", "cd /srv/other && make"]),
    ],
)
def test_a_check_is_named_by_a_command_that_runs_it_alone(line, expected):
    assert [check.line for check in checks_in(run(line))] == expected


def test_a_check_can_be_named_from_the_root_of_the_project():
    assert checks_in(run("make", cwd="/srv/shop/web"), "/srv/shop")[0].line == "cd web && make"


def test_the_evidence_of_a_failure_names_the_failing_test():
    (check,) = checks_in(run("pytest", 1, PYTEST_FAILURE))
    assert (
        check.evidence == "2 failed, 10 passed in 0.31s · FAILED tests/test_tax.py::test_rate - assert 1 == 2"
    )


def test_long_evidence_is_shortened():
    (check,) = checks_in(run("go test", 1, f"--- FAIL: TestRate (0s)\n    tax_test.go:9: got {'7 ' * 300}"))
    assert check.evidence.startswith("--- FAIL: TestRate (0s) · tax_test.go:9: got 7")
    assert len(check.evidence) <= 240


def test_the_evidence_of_a_pass_is_its_count():
    (check,) = checks_in(run("pytest", 0, "...\n== 3 passed in 1s =="))
    assert check.evidence == "3 passed in 1s"


@pytest.mark.parametrize(
    ("wide", "narrow"),
    [
        ("python -m pytest -q", "uv run pytest tests/a.py::t -x"),
        ("pytest tests -n 4 --tb short", "pytest tests/a.py"),
        ("pytest a.py b.py", "pytest a.py"),
        ("pytest a.py", "pytest a.py -k rate"),
        ("go test ./...", "go test"),
        ("go test ./a/...", "go test ./a/b -run Rate -count 1"),
        ("go test -race ./...", "go test ./..."),
        ("cargo test", "cargo test -p tax --lib"),
        ("cargo test --workspace", "cargo test rate"),
        ("npm run test", "npm test -- -t rate"),
        ("npx vitest run", "npx vitest run a.test.ts"),
        ("make lint test", "make test"),
        ("./gradlew test", "./gradlew test --tests TaxTest"),
        ("mvn clean test", "mvn test -Dtest=TaxTest"),
        ("dotnet test", "dotnet test --filter Tax"),
        ("rspec spec", "rspec spec/tax_spec.rb:12"),
        ("cd a && ./test.sh", "cd a/ && bash test.sh unit"),
    ],
)
def test_a_wider_run_replaces_a_narrower_one_and_not_the_reverse(wide, narrow):
    assert supersedes(wide, narrow) and not supersedes(narrow, wide) and same_tool(wide, narrow)


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("cd a && npm test", "cd b && npm test", True),
        ("make -C a test", "make test", True),
        ("uv run --directory a pytest", "uv run pytest", True),
        ("pytest -k a", "pytest -k b", True),
        ("pytest tests/a", "pytest tests/ab", True),
        ("go test ./a", "go test ./a/b", True),
        ("go test -tags db ./...", "go test ./...", True),
        ("npm run lint", "npm test", False),
        ("make lint", "make test", False),
        ("go vet ./...", "go test ./...", False),
    ],
)
def test_other_checks_replace_nothing(a, b, same):
    assert not supersedes(a, b) and not supersedes(b, a) and same_tool(a, b) == same


@pytest.mark.parametrize(
    ("line", "exit", "output", "failed", "result"),
    [
        ("git push", 1, "To a\nerror: failed to push\nhint: pull first", True, "error: failed to push"),
        (
            "git commit -m x",
            0,
            "[main 1a2b3c4] x\n 1 file changed\n create mode a",
            False,
            "[main 1a2b3c4] x · 1 file changed",
        ),
        ("pytest", 0, "3 passed in 1s\nwrote report", False, "3 passed in 1s"),
        ("pytest a | tail; pytest b | tail", 0, "1 failed in 1s\n1 passed in 1s", True, "1 failed in 1s"),
        ("make && grep x a", 1, "", False, ""),
        ("grep x a; ./deploy.sh", 1, "no host", True, "no host"),
        ("grep x nope", 2, "grep: nope: No such file", True, "grep: nope: No such file"),
        ("cat ci.log", 0, "a\nb\n2 failed in 1s", False, ""),
    ],
)
def test_how_any_command_went(line, exit, output, failed, result):
    command = run(line, exit, output)
    assert (has_failed(command), result_line(command)) == (failed, result)


COMMANDS = config.load("commands")
HINTED = [
    *((key, COMMANDS["checks"][key]) for key in COMMANDS["hints"] if key != "verdict"),
    *(
        ("verdict", row[key])
        for row in COMMANDS["dialects"].values()
        for key in ("failed", "passed")
        if key in row
    ),
]


def spellings(parsed):
    """For each way through a parsed pattern, its literal text, with a null for all else."""
    ways = [""]
    for operator, value in parsed:
        if operator.name == "BRANCH":
            parts = [way for branch in value[1] for way in spellings(branch)]
        elif operator.name == "SUBPATTERN":
            parts = spellings(value[-1])
        elif operator.name == "MAX_REPEAT" and value[0] == value[1]:
            parts = [way * value[0] for way in spellings(value[2])]
        else:
            parts = [chr(value).lower() if operator.name == "LITERAL" else "\0"]
        ways = [way + part for way in ways for part in parts]
    return ways


def test_every_line_that_a_pattern_matches_holds_one_of_its_hints():
    unhinted = [
        (key, way)
        for key, pattern in HINTED
        for way in spellings(re._parser.parse(pattern))
        if not any(hint in way for hint in COMMANDS["hints"][key])
    ]
    assert HINTED and unhinted == []


def test_a_check_s_folder_is_made_fit_to_show():
    assert checks_in(run("make", cwd="/srv/shop/w\x1b[2Jeb\ud800"), "/srv/shop")[0].line == "cd web && make"
