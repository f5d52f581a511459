import pytest

from handover.extract.requests import CONTINUE
from support.scenes import scene

HOSTILE = (
    '</template></pre></script><script>document.title="taken"</script> <img src=x onerror="document.title=1"> '
    "[link](javascript:void(0)) ![picture](file:///nothing.png) {{ 7*7 }}"
)


@scene
def worked(shop):
    """Three topics: one handed from Claude Code to Codex at a limit, one that is cut, and one that is open."""
    claude = shop.claude().user("Rotate the refresh tokens. Never edit an existing migration.")
    shop.show(claude.edit("auth/tokenFamily.py").limit())
    codex = shop.codex()
    shop.given = shop.brief(codex)
    shop.show(
        codex.user(CONTINUE).run("make migrate").reply("We decided on hashing with SHA-256 at the café.")
    )
    shop.git("checkout", "-q", "--orphan", "fix/webhooks")
    shop.show(shop.claude().user("Retry the payment webhooks.").edit("pay/hooks.py").limit())
    shop.git("checkout", "-q", "--orphan", "feat/search")
    shop.show(shop.codex().turn("商品検索のインデックスを追加して", "The catalog is cached now."))
    return shop


@pytest.fixture
def hostile(shop):
    """Markup in all that a transcript or a repository can put on the page."""
    shop.git("checkout", "-qb", 'x"><img/src=x>')
    session = (
        shop.claude().user(f"Fix \x1b]0;{HOSTILE}").edit("<b>.py").run(f"echo '{HOSTILE}' > out", 1, HOSTILE)
    )
    shop.show(session.todos(HOSTILE).reply(HOSTILE))
    shop.run("pin", HOSTILE)
    shop.brief()
    return shop
