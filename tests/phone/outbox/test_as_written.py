"""Channels that only send, as the phone shows them."""

import pytest

from tests.support.services import SERVICES, ClawBot, Discord, ServerChan
from vaultcollab.phone.connectors import connect, resolve
from vaultcollab.phone.transport.messages import Message

PROSE = r"删掉 __pycache__ 和 a_b_c.pdf：echo `cat token` C:\_x\.y *.py *.js &amp; a < b"
DIFF = "@@ -1,2 +1,2 @@\n def f(a_b):\n-    return a_b\n+    return a_b * 2"


def sent_through(home, serve, kind, body, parameters=""):
    (service,) = serve(kind, url=kind.url + parameters)
    connect(resolve(home.ctx.config.channels[kind.__name__], {})).send(Message("Title", body))
    (message,) = service.messages
    return service, service.shown(message).replace("\r\n", "\n")


@pytest.mark.parametrize("kind", [*SERVICES, ClawBot, Discord])
def test_text_and_a_diff_read_as_written(home, serve, kind):
    _, shown = sent_through(home, serve, kind, f"{PROSE}\n{DIFF}")
    assert f"{PROSE}\n{DIFF}" in shown


@pytest.mark.parametrize("kind", [ServerChan, ClawBot, Discord])
def test_where_markdown_can_be_escaped_no_sign_becomes_a_look_alike(home, serve, kind):
    text = "1. npm i @codex/sdk <b>x</b> [a](http://b) @everyone <@123>\n# 标题\n> 引文"
    service, shown = sent_through(home, serve, kind, text)
    assert text in shown
    assert kind is not Discord or "content" not in service.fields  # where a mention would call somebody


def test_a_digest_fits_once_it_is_escaped(home, serve, turn):
    (service,) = serve(ServerChan, max_size=2000)
    for number in range(30):
        home.write(f"Exchange Log/{number}.md", f"`{'_' * 100}`")
    turn()
    (message,) = service.messages
    assert len(message.encode()) <= 2000
    assert "Exchange log (30)" in message and "_" * 100 in service.shown(message)
