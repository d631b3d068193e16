"""Telegram: a bot, which is either paired or only sends."""
