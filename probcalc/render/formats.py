"""The output formats by name. A new one is a function from records to text, and a line here."""

from collections.abc import Sequence
from importlib import import_module

from probcalc.model.results import Record
from probcalc.render.document import Options

# Named rather than imported, so that no format slows down another.
_FORMATS = {
    "text": ("text", "to_text"),
    "json": ("as_json", "to_json"),
    "markdown": ("markdown", "to_markdown"),
    "latex": ("latex", "to_latex"),
    "html": ("html", "to_html"),
}


def render(records: Sequence[Record], name: str, options: Options) -> str:
    module, function = _FORMATS[name]
    text: str = getattr(import_module(f"probcalc.render.{module}"), function)(records, options)
    return text
