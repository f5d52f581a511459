"""A long request, from one real client to the other."""

import time

import pytest

pytestmark = pytest.mark.clients


@pytest.mark.parametrize(("first", "second"), [("claude", "codex"), ("codex", "claude")])
def test_fifteen_thousand_characters_of_japanese_reach_the_next_model(repo, clients, first, second):
    repo.on()
    repo.machine.configure('[sessions]\nunattended = "record"\n')
    lines = [
        f"{n}番目の要件として、請求書の種類ごとに税額と合計を小数点以下二桁で表示してください。"
        for n in range(340)
    ]
    clients.ask(first, "\n".join(lines), clients.api(first).limit(time.time() + 3600), exit=1)
    sent = clients.ask(second, "continue")
    assert sum(map(len, lines)) > 14_500 and [line for line in lines if f"> {line}" not in sent] == []
