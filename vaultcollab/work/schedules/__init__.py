"""Schedules: cards that are never handed out, and open an ordinary task each time that their rule gives."""
