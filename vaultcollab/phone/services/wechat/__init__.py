"""Personal WeChat, through the iLink protocol of Tencent's bots."""
