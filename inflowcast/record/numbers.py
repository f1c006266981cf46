"""Text cells to numbers. The decimal mark is settled by the whole column, and then by the whole table."""

import numpy as np
import pandas as pd

from inflowcast.errors import InputError

_GROUPING = "[ '\u2019\u00a0\u202f\u2009]"
# It may stand in brackets (negative), after "<" (below detection), or before a mark for an estimate.
NUMBER = rf"[(<']?[-+−–]?[.,]?\d(?:[\d.,]|{_GROUPING}\d\d\d)*(?:[eE][-+]?\d+)?\)?(?: ?[*eEAPr])?"
_PLAIN = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_OTHER = {".": ",", ",": "."}


def read_numbers(
    rows: pd.DataFrame, name: str, delimiter: str | None, decimal: str | None = None
) -> tuple[pd.Series, pd.Series]:
    """The column's numbers, with NaN for each cell that holds none; and the text of those cells."""
    plain = rows[name][rows[name] != ""]
    if decimal == "," or delimiter not in (None, ",") or not plain.str.fullmatch(_PLAIN).all():
        figures = _figures(plain)
        plain = _with_point(figures, decimal or _decimal_mark(figures, rows, name, delimiter))
    numbers = plain.astype(float).loc[np.isfinite]
    unread = rows[name].drop(numbers.index)
    garbled = unread[unread.str.contains(r"\d")]
    if len(garbled) > len(numbers) / 10:
        raise InputError(f"line {garbled.index[0]}: {garbled.iloc[0]!r} in {name!r} is not a number. Correct it.")
    return numbers.reindex(rows.index), unread[unread != ""]


def missing_codes(numbers: pd.Series) -> list[float]:
    """The codes such as -999 that stand in for a missing value. Those that could be readings must stand out."""
    values = pd.Series(numbers.dropna().unique())
    suspects = values[(values <= -99) | (values >= 9999)]
    nines = suspects[suspects.astype("str").str.fullmatch(r"-?9+\.(?:0|9+)")]
    others = values.drop(nines.index)
    low, high = min(others.min(), 0) if len(others) else 0, others.abs().max()
    return [code for code in nines if code <= -999 or code < 2 * low or code > 10 * high]


def _figures(cells: pd.Series) -> pd.Series:
    figures = cells[cells.str.fullmatch(NUMBER)]
    figures = figures.str.replace(rf"{_GROUPING}|^<|[*eEAPr]$", "", regex=True)
    return figures.str.replace(r"^\((.*)\)$|^[−–](.*)$", r"-\1\2", regex=True)


def _with_point(figures: pd.Series, mark: str) -> pd.Series:
    """The figures that make sense with this decimal mark, as Python writes them."""
    plain = figures.str.replace(_OTHER[mark], "", regex=False).str.replace(mark, ".", regex=False)
    grouped_well = ~figures.str.contains(rf"[{_OTHER[mark]}](?:\d{{0,2}}|\d{{4,}})(?:\D|$)")
    return plain[grouped_well & plain.str.fullmatch(_PLAIN)]


def _proofs(figures: pd.Series) -> dict[str, pd.Series]:
    """For each mark, the cells that make sense only if it is the decimal one."""
    proofs = {}
    for mark, other in _OTHER.items():
        not_grouping = figures.str.fullmatch(rf"[-+]?[\d{other}]*[{mark}]\d+(?:[eE].*)?") & ~figures.str.fullmatch(
            rf"[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}"
        )
        proofs[mark] = figures[not_grouping | figures.str.fullmatch(rf"[-+]?\d{{1,3}}(?:[{other}]\d{{3}}){{2,}}")]
    return {mark: cells for mark, cells in proofs.items() if len(cells)}


def _decimal_mark(figures: pd.Series, rows: pd.DataFrame, name: str, delimiter: str | None) -> str:
    marked = figures[figures.str.contains(r"[.,]\d")]
    if marked.empty:
        return "."
    proofs = _proofs(marked)
    if len(proofs) == 2:
        point, comma = (f"{cells.iloc[0]!r} on line {cells.index[0]}" for cells in proofs.values())
        raise InputError(f"{name!r} mixes decimal marks: {point} and {comma}. Use one throughout.")
    if proofs:
        return next(iter(proofs))

    # Every mark has three digits after it. Among whole hundreds, it would be grouping thousands.
    is_comma, among_hundreds = "," in marked.iloc[0], figures.str.fullmatch(r"[1-9]\d\d").any()
    if not is_comma and delimiter in (None, ","):
        return "."
    elsewhere = {mark for other in rows if other != name for mark in _proofs(_figures(rows[other]))}
    if len(elsewhere) == 1:
        return elsewhere.pop()
    if (among_hundreds or delimiter == ",") if is_comma else not (among_hundreds or delimiter == ";"):
        return "."
    raise InputError(
        f"line {marked.index[0]}: the mark in {marked.iloc[0]!r} ({name!r}) could be a decimal mark or could "
        "group thousands. Set data.decimal to the decimal mark, '.' or ','."
    )
