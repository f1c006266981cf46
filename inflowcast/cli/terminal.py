from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table


def print_table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    """Cells are plain text, and keep their width however narrow the terminal."""
    table = Table(*headings, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for column in table.columns[1:]:
        column.justify = "right"
    for row in rows:
        table.add_row(*row)
    print()
    Console(markup=False, emoji=False, highlight=False, width=1000).print(table)
    print()


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"Note: {note}")
