"""The servers of Feishu, and those of Lark, its twin outside China."""

from typing import NamedTuple


class Brand(NamedTuple):
    open: str
    accounts: str
    applink: str


FEISHU = Brand("https://open.feishu.cn", "https://accounts.feishu.cn", "https://applink.feishu.cn")
LARK = Brand("https://open.larksuite.com", "https://accounts.larksuite.com", "https://applink.larksuite.com")
