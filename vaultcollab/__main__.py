"""The `vaultcollab` command."""

import os
import sys

from vaultcollab.interface import hook


def main() -> None:
    arguments = sys.argv[1:]
    if sys.getfilesystemencoding() == "ascii":  # in which no Chinese file could be opened
        os.execv(sys.executable, [sys.executable, "-X", "utf8", "-P", "-m", "vaultcollab", *arguments])
    if hook.is_called(arguments):
        sys.exit(hook.run(arguments))
    import gc

    gc.disable()  # loading modules makes no garbage, and looking for it slows every command
    from vaultcollab.interface import cli

    gc.freeze()
    gc.enable()
    sys.exit(cli.run(arguments))


if __name__ == "__main__":
    main()
