"""The output formats by name. A new one is a function from records to text, and a line here."""

from collections.abc import Sequence
from importlib import import_module

from probcalc.model.results import Record
from probcalc.render.document import Options

# Named rather than imported, so that no format slows down another.
_FORMATS = {
    "text": ("text", "to_text", ".txt"),
    "json": ("as_json", "to_json", ".json"),
    "markdown": ("markdown", "to_markdown", ".md"),
    "latex": ("latex", "to_latex", ".tex"),
    "html": ("html", "to_html", ".html"),
}
ENDINGS = {ending: name for name, (*_, ending) in _FORMATS.items()}


def render(records: Sequence[Record], name: str, options: Options) -> str:
    if name not in _FORMATS:
        raise ValueError(f"the formats are {', '.join(_FORMATS)}")
    module, function, _ = _FORMATS[name]
    text: str = getattr(import_module(f"probcalc.render.{module}"), function)(records, options)
    return text
