"""Strict stand-ins for the hosted services. They refuse what the real ones are documented to refuse."""

import html
import json
import re
from urllib.parse import parse_qs, urlsplit

DAY = 86400


class Mock:
    rate = (10**6, 1)
    per_day = 10**6
    ok = rate_limited = out_of_quota = too_long = bad_key = None

    def __init__(self, clock):
        self.clock = clock
        self.requests = []
        self.accepted = []
        self.messages = []
        self.refusals = []
        self.forced = None

    def answer(self, path, body):
        now = self.clock()
        self.requests.append(now)
        text, fits = self.read(body)
        refusal = (
            self.forced
            or (self.key not in path + body.decode() and self.bad_key)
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
    url = f"dingtalk://{key}"
    rate = (20, 60)
    ok = {"errcode": 0, "errmsg": "ok"}
    rate_limited = 200, {"errcode": 130101, "errmsg": "send too fast"}
    too_long = 200, {"errcode": 460101, "errmsg": "message too long"}
    bad_key = 200, {"errcode": 310000, "errmsg": "keywords not in content"}

    def read(self, body):
        return json.loads(body)["text"]["content"], len(body) <= 20_000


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


class PushPlus(Mock):
    host, key = "www.pushplus.plus", "9f" * 16
    url = f"pushplus://{key}"
    rate, per_day = (5, 60), 200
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


class WxPusher(Mock):
    host, key = "wxpusher.zjiecode.com", "AT_abcdefghijklmnopqrstuvwx"
    url = f"wxpusher://{key}/UID_someone"
    rate = (20, 10)
    ok = {"code": 1000, "data": [{"code": 1000}], "success": True}
    rate_limited = too_long = 200, {"code": 1005, "msg": "服务器内部错误"}
    bad_key = 200, {"code": 1000, "data": [{"code": 1001, "status": "用户未关注"}], "success": True}

    def read(self, body):
        fields = json.loads(body)
        return f"{fields['summary']}\n{fields['content']}", len(fields["content"]) <= 40_000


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


SERVICES = (WeCom, DingTalk, ServerChan, PushPlus, WxPusher, Telegram)


def redirect(monkeypatch, port):
    """apprise has these hosts built in, so requests for them are rewritten to loopback."""
    from requests.adapters import HTTPAdapter

    send = HTTPAdapter.send

    def to_loopback(adapter, request, **options):
        parts = urlsplit(request.url)
        if parts.hostname != "127.0.0.1":
            request.headers["X-Meant-For"] = parts.hostname
            request.url = f"http://127.0.0.1:{port}{parts.path}?{parts.query}"
        return send(adapter, request, **options)

    monkeypatch.setattr(HTTPAdapter, "send", to_loopback)
