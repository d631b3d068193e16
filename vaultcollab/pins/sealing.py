"""Pinning a secret file. A short secret's plain hash can be reversed, so the vault gets a keyed one."""

import hmac
import secrets

from vaultcollab.pins.record import SEALED
from vaultcollab.store.context import Context
from vaultcollab.store.vault.writes import replace_file


def seal(ctx: Context, digest: str) -> str:
    """Empty for a file that is not there."""
    return digest and SEALED + hmac.new(_key(ctx), digest.encode(), "sha256").hexdigest()


def _key(ctx: Context) -> bytes:
    """It never leaves this machine. If it is lost, secret files have to be signed for again."""
    file = ctx.state / "sealing.key"
    if not file.exists():
        with ctx.writing():
            if not file.exists():
                replace_file(file, secrets.token_bytes(32), durable=True)
    return file.read_bytes()
