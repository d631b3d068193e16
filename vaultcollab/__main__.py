"""The `vaultcollab` command."""

import sys

from vaultcollab.doors import hook


def main() -> None:
    arguments = sys.argv[1:]
    if hook.is_called(arguments):
        sys.exit(hook.run(arguments))
    from vaultcollab.doors import cli

    sys.exit(cli.run(arguments))


if __name__ == "__main__":
    main()
