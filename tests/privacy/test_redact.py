import random
import re
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handover import config
from handover.privacy.redact import redact, strip_private
from support import cases

ALNUM = string.ascii_letters + string.digits
ALPHABETS = {
    "alnum": ALNUM,
    "hex": "0123456789abcdef",
    "upper": string.ascii_uppercase + string.digits,
    "b64": ALNUM + "+/",
    "b64url": ALNUM + "-_",
    "digit": string.digits,
}
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


def generate(recipe, seed=0):
    """Return a secret made from `recipe`, and its random parts."""
    generator, parts = random.Random(seed), []

    def fill(match):
        parts.append("".join(generator.choices(ALPHABETS[match[1]], k=int(match[2]))))
        return parts[-1]

    return re.sub(r"<(\w+):(\d+)>", fill, recipe), parts


def leaks(case, seed):
    secret, parts = generate(case["secret"], f"{case['text']} {seed}")
    result = redact(case["text"].replace("{S}", secret))
    return any(part[index : index + 8] in result for part in parts for index in range(len(part) - 7))


@cases.each("secrets")
def test_a_secret_case_is_masked(case):
    assert [seed for seed in range(30) if leaks(case, seed)] == []


@cases.each("harmless")
def test_a_harmless_case_is_left_alone(case):
    assert redact(case["text"]) == case["text"]


@pytest.mark.parametrize(
    ("template", "recipe"),
    [
        ('password="{S}"', "x"),
        ('password: "{S}"', "abc"),
        ("passphrase = '{S}' # four words", "correct horse battery staple"),
        ("DB_PASSWORD={S} make run", "hunter"),
        ("db:\n  password: {S}\n  port: 5432", "swordfish"),
        ("the password is {S}.", "hunter2"),
        ("<password>{S}</password>", "<alnum:14>"),
        ('<add key="SmtpPassword" value="{S}" />', "<alnum:12>"),
        ("define('DB_PASSWORD', '{S}');", "<alnum:8>#<alnum:8>"),
        ("const apiToken: string = '{S}';", "<hex:32>"),
        ('os.environ["WANDB_API_KEY"] = "{S}"', "<hex:40>"),
        ("client-key-data: {S}", "<b64:900>"),
        ("jdbc:postgresql://db/app?password={S}&ssl=true", "<alnum:14>"),
        ("https://{S}@git.example.com/a/b", "<hex:40>"),
        ("postgres://app:{S}@db/main", "<alnum:6>@<alnum:6>"),
        ("https://files.example.net/f?sp=r&sig={S}", "<alnum:43>"),
        ("redis-cli -h cache -a {S} ping", "<alnum:18>"),
        ("echo {S} | docker login --password-stdin", "<alnum:12>"),
        ("sqlplus scott/{S}@orcl", "<alnum:12>"),
        ("CREATE ROLE app WITH LOGIN PASSWORD '{S}';", "<alnum:14>"),
        ('get(url, auth=("bob", "{S}"))', "<alnum:14>"),
        ("try {S} for the new vendor", "zq_live_<alnum:36>"),
        ("{S} is the staging password", "<alnum:16>"),
        ("here is the key:\n{S}", "<hex:64>"),
        ("İİİ token={S}", "<hex:32>"),
        ("数据库密码是{S}，别提交", "<alnum:12>"),
        ("APIキーは{S}です", "<alnum:28>"),
        ("비밀번호는 {S} 입니다", "<alnum:12>"),
        ("The admin login is admin / {S}", "Winter2026!"),
        ("The admin login is admin/{S}, try it", "Winter2026!"),
        ("Credentials for the staging box are deploy:{S}.", "Summer2025"),
        ("**Login:** `qa@example.com` / `{S}`", "P@ssw0rd"),
        ("log in as Administrator with {S}", "Welcome1!"),
        ("Sign in with jo@example.com / {S} and look", "correct#horse9"),
        ("username/password: bob / {S}", "Tr0ub4dor&3"),
        ("use the test account (demo / {S})", "Demo1234"),
        ("creds: root / {S}", "hunter2"),
        ("user admin, password {S}", "Winter2026!"),
        ("the password is {S}.", "tovqxmaderlk"),
        ("pw {S} for the demo", "riTanwkoMbel"),
        ("db_password = {S}", "woHdesqaNterb"),
    ],
)
def test_the_secret_goes_and_the_words_around_it_stay(template, recipe):
    assert redact(template.replace("{S}", generate(recipe)[0])) == template.replace("{S}", "[redacted]")


@pytest.mark.parametrize("template", ["{begin}\n{S}\n{end}\nthanks", "{begin}\n{S}", "{S}\n{end}"])
def test_a_private_key_is_masked_even_when_cut_off(template):
    marks = {edge.lower(): f"-----{edge} EC PRIVATE KEY-----" for edge in ("BEGIN", "END")}
    body = generate("<b64:64>\n<b64:64>\n<b64:10>==")[0]
    assert redact(template.format(S=body, **marks)) == template.format(S="[redacted]", **marks)


def test_every_listed_prefix_marks_a_secret():
    prefixes = config.load("redaction")["tokens"]["prefixes"].split()
    body = generate("<hex:32>")[0]
    assert {redact(f"see {prefix}{body} there") for prefix in prefixes} == {"see [redacted] there"}


@pytest.mark.parametrize(
    "text",
    [
        "use a token bucket for rate limiting",
        "max_tokens: 4096",
        "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}",
        "PWD=/home/dev/project",
        "connect(user=user, password=password)",
        'password = input("Password: ").strip()',
        '"password": "Enter your password"',
        "the --password flag is deprecated",
        "the password is argon2id hashed",
        "https://github.com/acme/auth/pull/1234",
        "rename getAuthTokenV2ForS3 to fetchToken",
        "ssh -p 2222 git@host.example.com",
        "密码长度至少8位",
        "the password is awkward to type",
        "password strengths are scored",
        "the password is enjoyable to nobody",
        "password = userInputField",
        "the password SQLAlchemy reads",
    ],
)
def test_talk_about_secrets_is_left_alone(text):
    assert redact(text) == text


@seeded
@given(st.binary(min_size=20, max_size=20), st.uuids())
def test_commit_hashes_and_uuids_survive_near_secret_words(commit, uuid):
    text = f"the token refresh broke in {commit.hex()}\nprimary key is {uuid}\nopen /tmp/auth/{uuid}/key.json"
    assert redact(text) == text


FRAGMENTS = [
    "password",
    "token",
    "api_key",
    "密码",
    "--pw",
    " is ",
    "=",
    ": ",
    " ",
    '"',
    "'",
    "\n",
    "\\",
    "@",
]
FRAGMENTS += ["://", ":", "/", "Bearer ", "[redacted]", "abc", "mysql -p", "İ", "curl -u "]
GENERATED = st.builds(
    lambda size, seed: generate(f"<alnum:{size}>", seed)[0], st.integers(4, 44), st.integers()
)


@seeded
@given(st.lists(st.sampled_from(FRAGMENTS) | GENERATED | st.text(max_size=3), max_size=25).map("".join))
def test_redacting_twice_changes_nothing_more(text):
    once = redact("note " + text)
    assert redact(once) == once
    assert once.startswith("note ")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a <private>b</private> c", "a [private] c"),
        ("a <PRIVATE>b\nb</Private> c <private>d</private>", "a [private] c [private]"),
        ("a <private>b <private>c</private> d</private> e", "a [private] e"),
        ("a <private>b <private>c</private> d", "a [private]"),
        ("<private> tag 7 is mine", "[private]"),
        ("Fix it. <private>tags: mine", "Fix it. [private]"),
        ('say "<private>mine', 'say "[private]'),
        ("a <private> tag 7 is mine</private> b", "a [private] b"),
        ("Use `<private>` so: <private>mine</private> b", "Use `<private>` so: [private] b"),
        ("a <private>the `<private>` tag</private> b", "a [private] b"),
        ("Use `<private>` so: <private>mine", "Use `<private>` so: [private]"),
        ("a <private> tag 7</private> tag it", "a [private] tag it"),
        ("a </private> b <privateer>", "a </private> b <privateer>"),
    ],
)
def test_private_passages_are_replaced(text, expected):
    assert strip_private(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Wrap it in a `<private>` tag, and then fix the login",
        "Wrap it in a <private> tag, and then fix the login",
        'Support "<private>", and then fix the login',
        "Put it between `<private>` and `</private>`, and then fix the login",
        "これを<private>タグで囲んで、ログインを直して",
    ],
)
def test_a_mention_of_the_private_tag_hides_nothing(text):
    assert strip_private(text) == text


@seeded
@given(st.text().filter(lambda text: "<" not in text), st.text().filter(lambda text: "</" not in text))
def test_nothing_after_an_unclosed_private_tag_remains(before, after):
    assert strip_private(f"{before}\n<private>{after}") == f"{before}\n[private]"


@pytest.mark.parametrize(
    "text",
    [
        "The login is email / password",
        "The login is in src/Login2024.tsx",
        "login: pages/Login2024/index.ts",
        "Sign in with Google / Microsoft",
        "Sign in with Google and Office365",
        "The login is broken / Error500",
        "account: prod / useast1",
        "The login is admin / $ADMIN_PASSWORD",
        "credentials: read/write",
        "login at localhost:3000",
    ],
)
def test_a_pair_of_words_near_a_login_is_no_password(text):
    assert redact(text) == text
