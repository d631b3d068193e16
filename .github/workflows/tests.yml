name: tests
on: [push, pull_request]
permissions:
  contents: read

jobs:
  systems:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # the tests install each release from the history
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: The README's test line
        shell: bash
        run: eval "$(grep -m 1 'python -m pytest' README.md | tr -d '\r')"

  # With ntfy, Syncthing, PowerShell, Node, Wine and the agent hosts, so that nothing is skipped for want of them.
  everything:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # the tests install each release from the history
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0  # the hosts run in a namespace
      - run: bash .ci/run
