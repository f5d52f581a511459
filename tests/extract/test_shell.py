import subprocess
import sys

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from handover.extract import shell, shell_syntax
from handover.extract.programs import Role


def families(line, positions=None):
    steps = shell.parse(line).steps
    return [step.family for index, step in enumerate(steps) if positions is None or index in positions]


@pytest.mark.parametrize(
    ("line", "changes"),
    [
        (
            "cat > a.py <<'EOF'\nx > y\nrm z\nEOF\necho 'a > b' >> \"c d.txt\" 2>&1",
            {"a.py": False, "c d.txt": False},
        ),
        ("cd src && sed -i '' -e 's/a/b/' x.go y.go > /dev/null", {"src/x.go": False, "src/y.go": False}),
        ("git mv a b/ && rm -f c *.tmp $X", {"a": True, "b/a": False, "c": True}),
        ("python - <<E\nopen('gen.json', 'w')\nE", {"gen.json": False}),
        ("sed -n 1p a; grep '>' b  # > c", {}),
        ("(cd web && touch a); touch b", {"web/a": False, "b": False}),
        ("bash -lc 'cd web; rm a' && cat <<E | tee b\nx\nE", {"web/a": True, "b": False}),
        ("[[ a > b ]] && (( 2 > 1 )) && sort < in >&2", {}),
        ("clean() { rm a; }", {}),
    ],
)
def test_files_that_a_command_changes(line, changes):
    assert dict(shell.parse(line).changes) == changes


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("env X=1 timeout -s INT 60 uv run --with rich python3.12 -m pytest -q", ["pytest"]),
        ("npx -y vitest@2 run; yarn jest; pnpm --filter web run lint", ["vitest", "jest", "pnpm lint"]),
        ("mise exec node@22 -- npm test", ["npm test"]),
        ("git -C web -c a=b status", ["git status"]),
        ("/bin/zsh -lc 'cd a && make -j 4 -C b test'", ["cd", "make test"]),
        (
            "make 2>&1 | sort | uniq\ncd x && go vet 2>&1 | tail",
            ["make", "sort", "uniq", "cd", "go vet", "tail"],
        ),
        ("python - <<E 2>&1 | tail\npytest\nE\nls", ["python -c", "tail", "ls"]),
        ("cat >a <<E; pytest\nmake\nE", ["cat", "pytest"]),
        ("git commit -m \"$(cat <<'E'\nit's (pytest\nE\n)\" && git push", ["git commit", "git push"]),
        ("for f in make tox; do wc $f; done; if true; then ls; fi", ["wc", "true", "ls"]),
        ("echo '日本 && pytest' && \\\n  ls", ["echo", "ls"]),
    ],
)
def test_the_steps_of_a_line(line, expected):
    assert families(line) == expected


@pytest.mark.parametrize(
    ("line", "proves", "blames"),
    [
        ("a && b", "ab", "ab"),
        ("a; b", "b", "b"),
        ("a | b", "b", "b"),
        ("a && b 2>&1 | c", "ac", "ac"),
        ("a || b", "", "b"),
        ("a || b && c", "c", "bc"),
        ("a && (b; c)", "ac", "ac"),
        ("a &", "", ""),
        ("! a", "", ""),
        ("for x in 1 2; do a; done", "", ""),
        ("a && while b; do c; done", "a", ""),
        ("bash -o pipefail -c 'a | b'", "ab", "ab"),
        ("sh -ec 'a; b || c; d'", "ad", "ad"),
        ("a && b 'unclosed", "", ""),
    ],
)
def test_an_exit_code_speaks_only_for_some_steps(line, proves, blames):
    exit = shell.parse(line).exit
    assert (families(line, exit.proves), families(line, exit.blames)) == (list(proves), list(blames))


@pytest.mark.parametrize(
    "line",
    [
        *(
            "make",
            "make clean test",
            "just lint",
            "task test:unit",
            "mise run ci",
            "npm run build",
            "tsc --noEmit",
        ),
        *("./gradlew :app:testDebugUnitTest", "mvn -q clean install", "dotnet test", "bundle exec rspec"),
        *("cargo +nightly fmt --check", "cargo nextest run", "node --test", "python manage.py test"),
        *(
            "scripts/test",
            "bash ci/run_tests.sh",
            "python test_tax.py",
            "golangci-lint run",
            "black --check .",
        ),
    ],
)
def test_tests_builds_and_lints_are_checks(line):
    assert shell.parse(line).main.role is Role.CHECK


@pytest.mark.parametrize(
    "line",
    [
        *("npm ci", "make install", "make -n test", "npm run test:watch", "playwright install", "cargo fmt"),
        *("pytest --version", "pytest --collect-only -q", "go test --help", "which pytest", "command -v tsc"),
        *("python -c 'import pytest'", "python /tmp/test_idea.py", "python tests/seed.py", "mkdir build"),
        *("grep -r test .", "git checkout test", "pip install pytest", "test -f a", "gh pr checks"),
    ],
)
def test_probes_searches_and_chores_are_no_checks(line):
    assert shell.parse(line).main.role is not Role.CHECK


def test_a_long_line_is_headed_by_the_step_that_it_was_run_for():
    assert (
        shell.headline(f"cd {'a/' * 50} && uv run pytest -k 'a or b' | tail") == "uv run pytest -k 'a or b'"
    )


def test_a_short_line_is_its_own_headline():
    assert shell.headline("ls  |  wc") == "ls  |  wc"


def test_plain_lines_do_not_load_the_parser():
    code = "import sys; from handover.extract import shell; shell.parse('ls -la src'); sys.exit('tree_sitter' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    "line", ["(" * 3000 + "a" + ")" * 3000, "a && " * 9000 + "b", "<<a " * 5000, "a \ud800 | b"]
)
def test_huge_and_broken_lines_prove_nothing_of_a_check(line):
    assert shell.parse(line).main.role < Role.CHECK


PIECES = [
    "pytest",
    "cd",
    "bash -c",
    "uv run",
    "set",
    "-e",
    "x",
    "''",
    "'",
    '"',
    "&&",
    "||",
    "|",
    ";",
    "(",
    ")",
]
PIECES += ["bash '-c x'"]
PIECES += ["{", "}", "<<E", "\nE\n", ">", "$(", "if", "then", "fi", "!", "\\", "é", "mv", "sed -i"]


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join))
def test_any_line_can_be_read(line):
    script = shell.parse(line)
    assert script.exit.proves | script.exit.blames <= set(range(len(script.steps)))


FLAT_WORDS = ["a", "-b", "x=1", "*.py", "2", "done", "if", "'c; d'", '"e\\|f"', "g'h'", "é", "export", "test"]
FLAT_JOINTS = [" ", " ", " ", " && ", "||", " | ", "; ", " > ", " 2>", " 2>&1 ", ">>"]


@settings(max_examples=400)
@given(st.lists(st.tuples(st.sampled_from(FLAT_WORDS), st.sampled_from(FLAT_JOINTS)), max_size=5))
def test_a_line_of_words_and_operators_reads_as_the_parser_reads_it(parts):
    line = "run " + "".join(word + joint for word, joint in parts) + "end"
    # Only the parser takes a comment.
    parsed = shell_syntax.calls(line + " # the same")
    assume(parsed[0].group is None)
    assert shell_syntax.calls(line) == parsed
