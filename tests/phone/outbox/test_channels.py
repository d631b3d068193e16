import pytest

from tests.support.services import Bark, PushPlus, WeCom, WeComApp
from vaultcollab import RefusedError, UsageError
from vaultcollab.phone.services.pushes import service_of
from vaultcollab.phone.transport.http_responses import Response, judge
from vaultcollab.store.journal.outbox import Result

BOT = "123456789:AAH" + "x" * 32


@pytest.mark.parametrize(
    ("pasted", "stored", "service", "per_day"),
    [
        ("https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=ab-12", "wecombot://ab-12", "WeCom bot", None),
        ("https://oapi.dingtalk.com/robot/send?access_token=ab12", "dingtalk://ab12", "DingTalk", None),
        ("https://open.feishu.cn/open-apis/bot/v2/hook/ab-12", "feishu://ab-12", "Feishu", None),
        ("https://sctapi.ftqq.com/SCT1Tab12.send", "schan://SCT1Tab12", "ServerChan", 5),
        (f"https://api.telegram.org/bot{BOT}/sendMessage?chat_id=-7", f"tgram://{BOT}/-7", "Telegram", None),
        ("https://api.day.app/ab12/Hello", "barks://api.day.app/ab12", "Bark", None),
        ("https://api.day.app/ab12/Hi?group=a%20b", "barks://api.day.app/ab12?group=a%20b", "Bark", None),
        (
            f"https://api.telegram.org/bot{BOT}/sendMessage?chat_id=-7&text=hi&message_thread_id=5",
            f"tgram://{BOT}/-7?topic=5",
            "Telegram",
            None,
        ),
        ("https://ntfy.sh/ab12", "ntfys://ntfy.sh/ab12", "ntfy", 250),
        (
            f"pushplus://{'a' * 32}?channel=clawbot",
            f"pushplus://{'a' * 32}?channel=clawbot",
            "WeChat ClawBot",
            10,
        ),
    ],
    ids=range(10),
)
def test_add_takes_the_url_that_the_service_shows(home, pasted, stored, service, per_day):
    added = home.space.channel_add("phone", pasted)
    assert (home.ctx.config.channels["phone"].url, added.service, added.per_day) == (stored, service, per_day)


@pytest.mark.parametrize(
    "url", ["wecom://" + "s3cr3t" * 6, f"tgram://{BOT}", "https://example.com/s3cr3t", "s3cr3t"], ids=range(4)
)
def test_add_catches_the_traps_without_showing_the_url(home, url):
    before = home.config.read_bytes()
    with pytest.raises(UsageError) as refusal:
        home.space.channel_add("phone", url)
    assert (
        "s3cr3t" not in str(refusal.value)
        and BOT not in str(refusal.value)
        and home.config.read_bytes() == before
    )


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("wechat://corp:s3cr3t@1000002", "nobody"),
        ("wxpusher://AT_s3cr3t/", "nobody"),
        ("https://ntfy.sh/topic?auth=s3cr3t", "“auth”"),
        ("https://api.day.app/s3cr3t?ciphertext=x", "“ciphertext”"),
    ],
    ids=range(4),
)
def test_add_refuses_by_name_what_would_be_lost(home, url, cause):
    refusal = home.call("channel", "add", "phone", url, status=2)
    assert cause in refusal
    assert "s3cr3t" not in refusal


def test_a_stored_url_with_a_foreign_parameter_still_sends(home, serve):
    (bark,) = serve(Bark)
    home.configure(channels={"phone": f"{Bark.url}&autoCopy=1"})
    assert home.space.channel_test().ok
    assert bark.fields["group"] == "agents"


def test_a_wecom_app_with_a_wrong_secret_is_misconfigured(home, serve):
    serve(WeComApp)
    home.configure(channels={"phone": WeComApp.url.replace("s3cr3t", "wrong")})
    assert home.space.channel_test().channels[0].result == Result.MISCONFIGURED


def test_no_two_messages_to_pushplus_are_alike(home, serve):
    (pushplus,) = serve(PushPlus)
    for _ in range(5):
        home.clock.advance(60)
        home.space.channel_test()
    assert len(pushplus.messages) == 5


def test_what_pushplus_refuses_counts_toward_its_quota(home, serve, turn):
    (pushplus,) = serve(PushPlus, per_day=10)
    pushplus.forced = PushPlus.rate_limited
    home.write("Exchange Log/n.md", "x")
    for _ in range(23):
        turn(3600)
    assert 0 < len(pushplus.requests) <= 10


def test_add_test_list_and_remove_keep_the_comments(home, ntfy):
    home.config.write_bytes(b"# mine\n" + home.config.read_bytes() + b"scan_every: 1m  # often\n")
    before = home.config.read_bytes()
    printed = home.run("channel", "add", "phone", "-", stdin=ntfy.url.encode())
    printed += home.call("channel", "test") + home.call("channel", "list") + home.call("doctor")
    assert "accepted: HTTP 200" in printed and "s3cr3t" not in printed and len(ntfy.messages()) == 1
    home.reopen()
    with pytest.raises(RefusedError):
        home.space.channel_add("again", ntfy.url)
    home.space.channel_remove("PHONE")
    assert home.config.read_bytes().startswith(before) and home.space.channel_list().channels == []


def test_test_tells_what_the_service_answered(home, serve):
    (wecom,) = serve(WeCom)
    wecom.forced = WeCom.bad_key
    (tried,) = home.space.channel_test().channels
    assert not tried.ok and "93000" in tried.answer and WeCom.key not in tried.answer


@pytest.mark.parametrize(
    ("scheme", "status", "text", "result"),
    [
        ("wecombot", 200, '{"errcode": 0, "invaliduser": "me"}', Result.MISCONFIGURED),
        ("wecombot", 200, "{}", Result.FAILED),
        ("feishu", 200, '{"code": 0}', Result.ACCEPTED),
        ("feishu", 200, '{"code": 19021}', Result.MISCONFIGURED),
        (
            "bark",
            400,
            '{"code": 400, "message": "failed to get device token"}',
            Result.MISCONFIGURED,
        ),
        ("feishu", 200, '{"code": 9499, "msg": "too many request"}', Result.WAIT),
        ("feishu", 200, '{"code": 9499, "msg": "Bad Request"}', Result.UNSENDABLE),
        ("bark", 500, '{"code": 500, "message": "push failed: Unregistered"}', Result.MISCONFIGURED),
        ("bark", 500, '{"code": 500, "message": "push failed: timeout"}', Result.FAILED),
        ("ntfy", 429, '{"code": 42908}', Result.OUT_OF_QUOTA),
        ("ntfy", 429, '{"code": 42901}', Result.WAIT),
        (
            "schan",
            400,
            '{"code": 40001, "message": "超过当天的发送次数限制"}',
            Result.OUT_OF_QUOTA,
        ),
    ],
    ids=range(12),
)
def test_replies(scheme, status, text, result):
    assert judge(Response(status, text), service_of(f"{scheme}://key").read).result == result


def test_remove_takes_nothing_but_the_channel(home):
    kept = home.config.read_bytes() + b"channels:\n  one: json://a/\n", b"\n# about scans\nscan_every: 1m\n"
    home.config.write_bytes(b"  two:\n    url: json://b/  # its own\n".join(kept))
    home.reopen()
    home.space.channel_remove("two")
    assert home.config.read_bytes() == b"".join(kept)
