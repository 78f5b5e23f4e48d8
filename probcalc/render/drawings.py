"""Pictures in text. One that is too wide for the terminal becomes a list."""

from collections.abc import Iterator
from itertools import product

from probcalc.model.pictures import Branch, Graph, Listing, Picture, Tree, TwoWayTable, Venn
from probcalc.render.columns import aligned, padded, width_of
from probcalc.render.layers import reading_order


def draw(picture: Picture, width: int = 118) -> list[str]:
    match picture:
        case Listing(lines):
            return list(lines)
        case Tree():
            forms = _tree(picture, compact=False), _tree(picture, compact=True)
        case TwoWayTable(rows):
            cells = [
                (f"{row[0]}, {head}", cell) for row in rows[1:] for head, cell in zip(rows[0][1:], row[1:], strict=True)
            ]
            forms = _table(picture.fitted(width)), aligned(cells)
        case Venn():
            forms = (
                _venn(picture),
                aligned([(region_name(picture, inside), amount) for inside, amount in picture.regions.items()]),
            )
        case Graph(parents):
            forms = (
                _graph(picture, width),
                [f"{', '.join(parents[name])} -> {name}".removeprefix(" -> ") for name in reading_order(parents)],
            )
    return forms[not forms[0] or max(map(width_of, forms[0])) > width]


def region_name(venn: Venn, inside: tuple[bool, ...]) -> str:
    names = [name for name, is_in in zip(venn.names, inside, strict=True) if is_in]
    return (" and ".join(names) + " only" * (len(names) < len(inside))) if names else "outside"


def _tree(tree: Tree, compact: bool) -> list[str]:
    def rows(branches: tuple[Branch, ...], margin: str) -> Iterator[tuple[str, str]]:
        widest = max((width_of(branch.chance) for branch in branches), default=0)
        for branch in branches:
            last = branch is branches[-1]
            stem = "─ " if compact else f"─ {branch.chance} {'─' * (widest - width_of(branch.chance) + 1)} "
            label = f"{branch.label}: {branch.chance}" if compact else branch.label
            yield f"{margin}{'└' if last else '├'}{stem}{label}", branch.total and f"path {branch.total}"
            yield from rows(branch.branches, margin + (" " if last else "│") + " " * width_of(stem))

    return [*filter(None, [tree.root]), *aligned(list(rows(tree.branches, "")))]


def _table(rows: tuple[tuple[str, ...], ...]) -> list[str]:
    heads, totals = (max(width_of(row[side]) for row in rows) for side in (0, -1))
    inner = aligned([("", *row[1:-1]) for row in rows], right=True)
    middle = max(map(width_of, inner))
    lines = [
        f"{padded(row[0], heads)} │{padded(cells, middle)[1:]} │ {padded(row[-1], totals, right=True)}"
        for row, cells in zip(rows, inner, strict=True)
    ]
    rule = f"{'─' * (heads + 1)}┼{'─' * middle}┼{'─' * (totals + 1)}"
    return [lines[0], rule, *lines[1:-1], rule, lines[-1]]


class _Canvas:
    def __init__(self) -> None:
        self._cells: dict[tuple[int, int], str] = {}

    def text(self, x: int, y: int, text: str) -> None:
        self._cells |= {(y, x + at): "" for at in range(width_of(text))} | {(y, x): text}

    def centred(self, left: int, right: int, y: int, text: str) -> None:
        self.text((left + right + 1 - width_of(text)) // 2, y, text)

    def box(self, left: int, top: int, right: int, bottom: int) -> None:
        strokes = dict.fromkeys(product((top, bottom), range(left, right)), "─") | dict.fromkeys(
            product(range(top, bottom), (left, right)), "│"
        )
        strokes |= dict(zip(product((top, bottom), (left, right)), "┌┐└┘", strict=True))
        self._cells |= {place: "┼" if place in self._cells else stroke for place, stroke in strokes.items()}

    def lines(self) -> list[str]:
        height, width = (max(place[axis] for place in self._cells) + 1 for axis in (0, 1))
        return ["".join(self._cells.get((y, x), " ") for x in range(width)).rstrip() for y in range(height)]


def _venn(venn: Venn) -> list[str]:
    """Rectangles, which overlap as circles do."""
    canvas, three = _Canvas(), len(venn.names) == 3
    cell = max(*map(width_of, venn.regions.values()), *(width_of(name) + 1 for name in venn.names)) + 4
    x = (
        [0, 3, 3 + cell, 3 + 2 * cell, 3 + 3 * cell, 6 + 3 * cell]
        if three
        else [0, 0, cell, 2 * cell, 3 * cell, 3 * cell]
    )
    low = 6 if three else 4
    boxes = [(x[0], 0, x[3], low), (x[2], 1, x[5], low + 1), (x[1], 4, x[4], low + 3)][: len(venn.names)]
    for box in boxes:
        canvas.box(*box)
    for name, (left, y) in zip(venn.names, [(x[0], 0), (x[3], 1), (x[1], low + 3)], strict=False):
        canvas.text(left + 2, y, f" {name} ")
    for inside, amount in venn.regions.items():
        column = {(True, False): 1, (True, True): 2, (False, True): 3, (False, False): 2}[inside[0], inside[1]]
        if any(inside):
            canvas.centred(
                x[column], x[column + 1], 2 if not (three and inside[2]) else 5 if any(inside[:2]) else 8, amount
            )
    return [*canvas.lines(), f"outside: {venn.regions[(False,) * len(venn.names)]}"]


def _graph(graph: Graph, width: int) -> list[str]:
    """Each name has a lane that runs down from its first letter, and branches off to each child."""
    order = reading_order(graph.parents)
    last_child = {parent: name for name in order for parent in graph.parents[name]}
    lanes: dict[str, int] = {}
    lines = []
    for name in order:
        own = sorted(lanes[parent] for parent in graph.parents[name])
        start = max(lanes.values(), default=-2) + (4 if own else 2)
        if start > width:
            return []
        row = [" "] * start
        if own:
            row[own[0] : start - 1] = "─" * (start - 2 - own[0]) + "▶"
        for parent, lane in list(lanes.items()):
            ends = last_child[parent] == name
            row[lane] = "│" if lane not in own else ("└" if ends else "├") if lane == own[0] else "┴" if ends else "┼"
            if ends:
                del lanes[parent]
        lanes |= {name: start} if name in last_child else {}
        lines.append("".join(row) + name)
    return lines
