"""Inboxes, receipts, tasks and phone pushes for AI agents that share an Obsidian vault."""

TYPE_CHECKING = False  # importing `typing` would double the hook's cost
if TYPE_CHECKING:
    from vaultcollab.errors import RefusedError, UsageError, VaultcollabError, WaitTimeoutError
    from vaultcollab.interface.space import Space

__all__ = ["RefusedError", "Space", "UsageError", "VaultcollabError", "WaitTimeoutError"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(
        import_module("vaultcollab.interface.space" if name == "Space" else "vaultcollab.errors"), name
    )
