"""The project's import graph, read from its source."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]


def imported_files(path):
    """The project's files that this one imports anywhere in it, as paths from the root."""
    modules = set()
    for node in ast.walk(ast.parse((ROOT / path).read_text())):
        if isinstance(node, ast.Import):
            modules |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            modules |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    files = {"stages/__init__.py" if module == "stages" else module.replace(".", "/") + ".py" for module in modules}
    return {file for file in files if (ROOT / file).is_file()}


def closure(path):
    found, waiting = set(), {path}
    while waiting:
        found |= waiting
        waiting = {file for source in waiting for file in imported_files(source)} - found
    return found
