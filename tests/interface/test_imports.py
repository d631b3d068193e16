"""import-linter sees circles between packages, but none within one that pass through its `__init__`."""

import ast
from graphlib import TopologicalSorter

from tests.support.needs import PROJECT

FILES = {
    ".".join(file.relative_to(PROJECT).with_suffix("").parts).removesuffix(".__init__"): file
    for file in (PROJECT / "vaultcollab").rglob("*.py")
}


def imported_by(module):
    """Also within functions, and for annotations only."""
    for node in ast.walk(ast.parse(FILES[module].read_bytes())):
        if isinstance(node, ast.ImportFrom):
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                yield name if name in FILES else node.module


def test_no_modules_import_each_other():
    graph = {one: set(imported_by(one)) for one in FILES}
    order = list(TopologicalSorter(graph).static_order())  # a circle raises an error that names it
    assert order.index("vaultcollab.errors") < order.index("vaultcollab.interface.cli")
