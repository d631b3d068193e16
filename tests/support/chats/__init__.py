from tests.support.chats.feishu import FeishuApp
from tests.support.chats.ntfy import NtfyApp
from tests.support.chats.telegram import TelegramApp
from tests.support.chats.wechat import WeChatApp

APPS = {app.service: app for app in (WeChatApp, TelegramApp, FeishuApp, NtfyApp)}
