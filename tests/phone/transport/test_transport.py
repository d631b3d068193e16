import subprocess

import apprise
import pytest
import requests

from tests.support.home import python
from tests.support.services import SERVICES
from vaultcollab.format.config.model import Channel
from vaultcollab.phone.connectors import connect
from vaultcollab.phone.services.pushes import apprise_url
from vaultcollab.phone.transport.messages import Message
from vaultcollab.store.journal.outbox import Result

URLS = [
    *(apprise_url(service.url) for service in SERVICES),
    *("wechat://corp:secret@1000002/@all", "lark://ab-12"),
    *("ntfys://host/topic", "mailtos://me:secret@example.com", f"discord://{'1' * 24}/{'t' * 64}"),
    *("jsons://host/", "gotify://host/token", "pover://user@token"),
]


def test_each_url_gets_the_plugin_that_apprise_would_choose():
    for url in URLS:
        assert type(connect(Channel("", url))._plugin) is type(apprise.Apprise.instantiate(url)), url


def test_a_known_service_loads_no_other_plugin(phone):
    script = """
import sys
from vaultcollab.phone.transport.messages import Message
from vaultcollab.phone.connectors import connect
from vaultcollab.format.config.model import Channel
connectors = [connect(Channel("", url)) for url in sys.argv[1:]]
print(connectors[0].send(Message("t", "b")).result, "apprise.plugins.slack" in sys.modules)"""
    assert subprocess.check_output(python(script, phone.url, *URLS[:-1])).split() == [b"accepted", b"False"]


@pytest.mark.parametrize(("status", "result"), [(200, Result.ACCEPTED), (403, Result.MISCONFIGURED)])
def test_replies_are_heard_and_requests_is_left_as_it_is(phone, status, result):
    phone.status = lambda text: status
    assert connect(Channel("", phone.url)).send(Message("title", "body")).result is result
    assert requests.Session.send.__module__ == "requests.sessions"
