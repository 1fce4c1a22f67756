"""Tables for notebooks. Every text is escaped here, and nowhere else is markup written."""

from collections.abc import Iterable, Sequence
from html import escape

MOST_ROWS = 200


def section(headline: str, *tables: str) -> str:
    # A notebook would otherwise typeset what stands between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(headline)}</b></p>{"".join(tables)}</div>'


def link(text: str, url: str) -> str:
    return f'<a href="{escape(url)}" target="_blank" rel="noreferrer">{escape(text)}</a>'


def table(head: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    if not rows:
        return ""
    body = "".join(_row("td", row) for row in rows[:MOST_ROWS])
    if len(rows) > MOST_ROWS:
        body += _row("td", [f"and {len(rows) - MOST_ROWS:,} more"])
    return f"<table><thead>{_row('th', head)}</thead><tbody>{body}</tbody></table>"


def _row(tag: str, cells: Iterable[object]) -> str:
    marked = (f'<{tag} style="text-align:left">{escape(str(cell))}</{tag}>' for cell in cells)
    return f"<tr>{''.join(marked)}</tr>"
