"""Strict stand-ins for the hosted services. They refuse what the real ones are documented to refuse."""

import base64
import hmac
import html
import json
import re
from urllib.parse import parse_qs, parse_qsl, urlsplit

from tests.support.rendering import as_commonmark, in_wechat

DAY = 86400


class Mock:
    rate = (10**6, 1)
    per_day = most_alike = 10**6
    ok = rate_limited = out_of_quota = too_long = bad_key = None

    def __init__(self, clock):
        self.clock = clock
        self.requests = []
        self.accepted = []
        self.messages = []  # as they were sent
        self.refusals = []
        self.forced = None

    def answer(self, path, body):
        now = self.clock()
        self.requests.append(now)
        text, fits = self.read(body)
        refusal = (
            self.forced
            or (not self.is_authorised(path, body) and self.bad_key)
            or (self.messages.count(text) >= self.most_alike and self.rate_limited)
            or (sum(at > now - self.rate[1] for at in self.requests) > self.rate[0] and self.rate_limited)
            or (sum(at > now - DAY for at in self.accepted) >= self.per_day and self.out_of_quota)
            or (not fits and self.too_long)
        )
        if refusal:
            self.refusals.append(refusal)
            return refusal
        self.accepted.append(now)
        self.messages.append(text)
        return 200, self.ok

    def is_authorised(self, path, body):
        return self.key in path + body.decode()

    def shown(self, message):
        return message


class WeCom(Mock):
    host, key = "qyapi.weixin.qq.com", "693a91f6-7aaa-4bc4-97a0-0ec2sifa5aaa"
    url = f"wecombot://{key}"
    rate = (20, 60)
    ok = {"errcode": 0, "errmsg": "ok"}
    rate_limited = 200, {"errcode": 45009, "errmsg": "api freq out of limit"}
    too_long = 200, {"errcode": 40058, "errmsg": "text.content exceed max length"}
    bad_key = 200, {"errcode": 93000, "errmsg": f"invalid webhook url, key {key}"}

    def read(self, body):
        text = json.loads(body)["text"]["content"]
        return text, len(text.encode()) <= 2048


class DingTalk(Mock):
    host, key = "oapi.dingtalk.com", "d1n6" * 16
    secret = "SEC" + "5e" * 32
    url = f"dingtalk://{secret}@{key}"
    rate = (20, 60)
    ok = {"errcode": 0, "errmsg": "ok"}
    rate_limited = 200, {"errcode": 130101, "errmsg": "send too fast"}
    too_long = 200, {"errcode": 460101, "errmsg": "message too long"}
    bad_key = 200, {"errcode": 310000, "errmsg": "sign not match"}

    def read(self, body):
        return json.loads(body)["text"]["content"], len(body) <= 20_000

    def is_authorised(self, path, body):
        query = dict(parse_qsl(urlsplit(path).query))
        digest = hmac.digest(self.secret.encode(), f"{query['timestamp']}\n{self.secret}".encode(), "sha256")
        return query["access_token"] == self.key and query["sign"] == base64.b64encode(digest).decode()


class ServerChan(Mock):
    host, key = "sctapi.ftqq.com", "SCT12345TabcdefghijKLMNOP"
    url = f"schan://{key}"
    per_day = 5
    ok = {"code": 0, "message": "", "data": {"errno": 0}}
    out_of_quota = 400, {"code": 40001, "message": "[AUTH]超过当天的发送次数限制[5]，请稍后再试"}
    too_long = 400, {"code": 20001, "message": "title too long"}
    bad_key = 400, {"code": 40001, "message": "[AUTH]错误的Key"}

    def read(self, body):
        fields = {key: values[0] for key, values in parse_qs(body.decode()).items()}
        fits = 0 < len(fields["title"]) <= 32 and len(fields["desp"].encode()) <= 32 * 1024
        return f"{fields['title']}\n{fields['desp']}", fits

    def shown(self, message):
        title, _, markdown = message.partition("\n")
        return f"{title}\n{as_commonmark(markdown)}"


class PushPlus(Mock):
    host, key = "www.pushplus.plus", "9f" * 16
    url = f"pushplus://{key}"
    rate, per_day, most_alike = (5, 60), 200, 3
    ok = {"code": 200, "msg": "请求成功"}
    rate_limited = 200, {"code": 999, "msg": "请求过快"}
    out_of_quota = 200, {"code": 900, "msg": "用户账号使用受限"}
    too_long = 200, {"code": 600, "msg": "数据异常"}
    bad_key = 200, {"code": 903, "msg": "无效的用户令牌"}

    def read(self, body):
        fields = json.loads(body)
        fits = (
            fields["template"] == "txt" and len(fields["title"]) <= 100 and len(fields["content"]) <= 20_000
        )
        return f"{fields['title']}\n{fields['content']}", fits


class ClawBot(PushPlus):
    url = f"{PushPlus.url}?channel=clawbot"

    def shown(self, message):
        return in_wechat(message)


class Discord(Mock):
    host, key = "discord.com", "t" * 64
    url = f"discord://{'1' * 24}/{key}"
    ok = {"id": "1"}
    too_long = 400, {"code": 50035}

    def read(self, body):
        self.fields = json.loads(body)
        (embed,) = self.fields["embeds"]
        return f"{embed['title']}\n{embed['description']}", len(embed["description"]) <= 4096

    def shown(self, message):
        return as_commonmark(message, line_break="\n")


class WxPusher(Mock):
    host, key = "wxpusher.zjiecode.com", "AT_abcdefghijklmnopqrstuvwx"
    url = f"wxpusher://{key}/UID_someone"
    rate = (20, 10)
    ok = {"code": 1000, "data": [{"code": 1000}], "success": True}
    rate_limited = too_long = 200, {"code": 1005, "msg": "服务器内部错误"}
    bad_key = 200, {"code": 1000, "data": [{"code": 1001, "status": "用户未关注"}], "success": True}

    def read(self, body):
        fields = json.loads(body)
        fits = fields["contentType"] == 1 and len(fields["content"]) <= 40_000
        return f"{fields['summary']}\n{fields['content']}", fits


class Telegram(Mock):
    host, key = "api.telegram.org", "123456789:AAH" + "x" * 32
    url = f"tgram://{key}/4242"
    rate = (1, 1)
    ok = {"ok": True, "result": {"message_id": 1}}
    rate_limited = 429, {"ok": False, "error_code": 429, "parameters": {"retry_after": 120}}
    too_long = 400, {"ok": False, "error_code": 400, "description": "Bad Request: can't parse entities"}
    bad_key = 401, {"ok": False, "error_code": 401, "description": "Unauthorized"}

    def read(self, body):
        markup = re.sub("^<b>(.*?)</b>", r"\1", json.loads(body)["text"])
        text = html.unescape(markup)
        return text, "<" not in markup and len(text.encode("utf-16-le")) <= 2 * 4096


class Feishu(Mock):
    host, key = "open.feishu.cn", "0f3e1c52-7b1d-4c1e-9a55-5d2b8e6f7a10"
    url = f"https://open.feishu.cn/open-apis/bot/v2/hook/{key}"
    rate = (5, 1)
    ok = {"code": 0, "data": {}, "msg": "success"}
    rate_limited = 200, {"code": 9499, "msg": "too many request"}
    too_long = 200, {"code": 9499, "msg": "Bad Request"}
    bad_key = 200, {"code": 19001, "msg": "param invalid: incoming webhook access token invalid"}

    def read(self, body):
        return json.loads(body)["content"]["text"], len(body) <= 20 * 1024


class Bark(Mock):
    host, key = "api.day.app", "Xk3vB7qLmN9pR2sT5uW8yZ"
    url = f"https://api.day.app/{key}/Sample?group=agents"
    ok = {"code": 200, "message": "success"}
    rate_limited = 429, {"code": 429, "message": "too many requests"}
    too_long = 500, {"code": 500, "message": "push failed: APNS push failed: PayloadTooLarge"}
    bad_key = 500, {"code": 500, "message": "push failed: APNS push failed: BadDeviceToken"}

    def read(self, body):
        self.fields = json.loads(body)
        fits = len(json.dumps(self.fields, ensure_ascii=False).encode()) <= 4096
        return f"{self.fields['title']}\n{self.fields['body']}", fits


class WeComApp(WeCom):
    host, key = "qyapi.weixin.qq.com/app", "s3cr3t-of-the-app-" + "k" * 25
    url = f"wechat://ww0123456789abcdef:{key}@1000002/someone"
    access_token = "acce55-" + "t" * 40
    rate = (30, 60)
    bad_key = 200, {"errcode": 48001, "errmsg": "api forbidden"}

    def answer(self, path, body):
        if not path.startswith("/cgi-bin/gettoken"):
            return super().answer(path, body)
        granted = {"errcode": 0, "errmsg": "ok", "access_token": self.access_token, "expires_in": 7200}
        return 200, granted if self.key in path else {"errcode": 40001, "errmsg": "invalid credential"}

    def is_authorised(self, path, body):
        return self.access_token in path and json.loads(body)["touser"] == "someone"


SERVICES = (WeCom, WeComApp, DingTalk, Feishu, ServerChan, PushPlus, WxPusher, Telegram, Bark)


def redirect(monkeypatch, port):
    """apprise has these hosts built in, so requests for them are rewritten to loopback."""
    from requests.adapters import HTTPAdapter

    send = HTTPAdapter.send

    def to_loopback(adapter, request, **options):
        parts = urlsplit(request.url)
        if parts.hostname != "127.0.0.1":
            is_for_an_app = parts.path.startswith(("/cgi-bin/gettoken", "/cgi-bin/message"))
            request.headers["X-Meant-For"] = parts.hostname + "/app" * is_for_an_app
            request.url = f"http://127.0.0.1:{port}{parts.path}?{parts.query}"
        return send(adapter, request, **options)

    monkeypatch.setattr(HTTPAdapter, "send", to_loopback)
