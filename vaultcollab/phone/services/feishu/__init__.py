"""Feishu (飞书) and Lark: an app's bot that is paired, or a group's bot that only sends."""
