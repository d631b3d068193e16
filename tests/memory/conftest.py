from tests.phone.chat.conftest import talk, team, wechat  # noqa: F401
