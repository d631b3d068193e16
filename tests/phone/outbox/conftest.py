import pytest

from tests.support import services
from tests.support.servers import http_server
from vaultcollab.phone.outbox.courier import Courier
from vaultcollab.scan.scanner import refresh
from vaultcollab.scan.stillness import settle
from vaultcollab.watcher.jobs import hand_over


@pytest.fixture
def serve(home, monkeypatch):
    """Puts strict mocks behind their real hosts' names, and a channel for each into the configuration."""
    mocks = {}

    def answer(path, headers, body):
        return mocks[headers["X-Meant-For"]].answer(path, body)

    def start(*kinds, **settings):
        mocks.update({kind.host: kind(home.clock) for kind in kinds})
        home.configure(channels={kind.__name__: {"url": kind.url, **settings} for kind in kinds})
        return [mocks[kind.host] for kind in kinds]

    with http_server(answer) as port:
        services.redirect(monkeypatch, port)
        yield start


@pytest.fixture
def turn(home):
    """One round of the watcher that never sleeps, so that the test's clock rules."""
    couriers = {}

    def go_round(seconds=0, only=None):
        home.clock.advance(seconds)
        refresh(home.ctx, only)
        settle(home.ctx)
        for _ in range(2):
            hand_over(home.ctx, print)
            for name, channel in home.ctx.config.channels.items():
                courier = couriers.setdefault(name, Courier())
                while (plan := courier.deliver(home.ctx, channel)) and plan.at <= home.clock():
                    pass

    return go_round
