"""Pictures as shapes with coordinates, for SVG and TikZ alike. Labels are monospaced, so their size is known."""

import math
from itertools import pairwise
from typing import NamedTuple

from probcalc.model.pictures import Branch, Graph, Tree, Venn
from probcalc.render.columns import width_of
from probcalc.render.layers import Place, layered

FONT = 13
_LETTER, _ROW, _MARGIN, _BOX = 0.62 * FONT, 34, 10, 26
Point = tuple[float, float]


class Text(NamedTuple):
    """`at` is halfway up the text, at its start or its middle."""

    at: Point
    text: str
    centred: bool = True
    faint: bool = False


class Stroke(NamedTuple):
    points: tuple[Point, ...]
    arrow: bool = False


class Circle(NamedTuple):
    centre: Point
    radius: float
    shade: int


class Box(NamedTuple):
    corner: Point
    size: Point


Shape = Text | Stroke | Circle | Box


class Scene(NamedTuple):
    size: Point
    shapes: list[Shape]


def scene_of(picture: Tree | Venn | Graph) -> Scene:
    return (
        _tree(picture)
        if isinstance(picture, Tree)
        else _venn(picture)
        if isinstance(picture, Venn)
        else _graph(picture)
    )


def _wide(*texts: str) -> float:
    return _LETTER * max(map(width_of, texts), default=0)


def _tree(tree: Tree) -> Scene:
    levels, level = [], tree.branches
    while level:
        levels.append(level)
        level = tuple(child for branch in level for child in branch.branches)
    # Each level has a fan, then a level stretch that carries the chance, then the label.
    starts, stretches = (
        [_MARGIN + _wide(tree.root) + 6],
        [_wide(*(each.chance for each in level)) + 16 for level in levels],
    )
    for level, stretch in zip(levels, stretches, strict=True):
        starts.append(starts[-1] + 36 + stretch + 6 + _wide(*(each.label for each in level)) + 8)
    shapes: list[Shape] = []
    leaves = 0

    def fan(branches: tuple[Branch, ...], depth: int) -> float:
        nonlocal leaves
        heights = []
        for branch in branches:
            leaves += not branch.branches
            heights.append(fan(branch.branches, depth + 1) if branch.branches else _MARGIN + _ROW * (leaves - 0.4))
        middle, left = (heights[0] + heights[-1]) / 2, starts[depth]
        for branch, y in zip(branches, heights, strict=True):
            end = left + 36 + stretches[depth]
            shapes.extend(
                [
                    Stroke(((left, middle), (left + 36, y), (end, y))),
                    Text((end - stretches[depth] / 2, y - 10), branch.chance, faint=True),
                ]
            )
            shapes.append(Text((end + 6, y), branch.label, centred=False))
            if branch.branches and (label_end := end + 12 + _wide(branch.label)) < starts[depth + 1] - 4:
                shapes.append(Stroke(((label_end, y), (starts[depth + 1], y))))
            if branch.total:
                shapes.append(Text((starts[-1] + 12, y), branch.total, centred=False, faint=True))
        return middle

    shapes.append(Text((_MARGIN, fan(tree.branches, 0)), tree.root, centred=False))
    return Scene(
        (starts[-1] + 12 + _wide(*(each.total for each in levels[-1])) + _MARGIN, 2 * _MARGIN + _ROW * leaves), shapes
    )


def _venn(venn: Venn) -> Scene:
    three = len(venn.names) == 3
    radius = max(90.0, (_wide(*venn.regions.values()) + 16) * (1.7 if three else 1.15))
    centres = [(-0.5, 0.0), (0.5, 0.0), (0.0, math.sqrt(3) / 2)][: len(venn.names)]
    spots: dict[tuple[bool, ...], Point] = {(True, False): (-1, 0), (True, True): (0, 0), (False, True): (1, 0)}
    if three:
        spots = {
            (True, False, False): (-0.95, -0.25),
            (False, True, False): (0.95, -0.25),
            (False, False, True): (0, 1.35),
        }
        spots |= {
            (True, True, False): (0, -0.33),
            (True, False, True): (-0.6, 0.72),
            (False, True, True): (0.6, 0.72),
            (True, True, True): (0, 0.25),
        }
    outside = f"outside: {venn.regions[(False,) * len(venn.names)]}"
    half = max(1.5 * radius + 20, _wide(*venn.names) + 30, _wide(outside) / 2 + 20)
    top = radius + 40
    height = top + radius * (1 + centres[-1][1]) + (62 if three else 40)

    def at(point: Point) -> Point:
        return half + radius * point[0], top + radius * point[1]

    shapes: list[Shape] = [Box((1, 1), (2 * half - 2, height - 2))]
    shapes += [Circle(at(centre), radius, shade) for shade, centre in enumerate(centres)]
    shapes += [Text(at(spot), venn.regions[inside]) for inside, spot in spots.items()]
    for side, name in zip((-1, 1), venn.names, strict=False):
        shapes.append(Text((half + side * max(0.6 * radius, _wide(name) / 2 + 12), 22), name))
    shapes += [Text((half, height - 46), venn.names[2])] if three else []
    return Scene((2 * half, height), [*shapes, Text((14, height - 18), outside, centred=False, faint=True)])


def _graph(graph: Graph) -> Scene:
    layers, arrows = layered(graph.parents)
    sizes = {place: _wide(place) + 20 if isinstance(place, str) else 0 for layer in layers for place in layer}
    spans = [sum(sizes[place] + 22 for place in layer) for layer in layers]
    width, step = max(spans) + 2 * _MARGIN, _BOX + max(44, min(max(spans) / 12, 160))
    centres: dict[Place, Point] = {}
    for depth, (layer, span) in enumerate(zip(layers, spans, strict=True)):
        x, slack = float(_MARGIN), (max(spans) - span) / (len(layer) + 1)
        for place in layer:
            centres[place] = x + slack + (sizes[place] + 22) / 2, _MARGIN + _BOX / 2 + depth * step
            x += slack + sizes[place] + 22
    shapes: list[Shape] = []
    for arrow in arrows:
        points: list[Point] = []
        for upper, lower in pairwise(arrow):
            (x0, y0), (x1, y1) = centres[upper], centres[lower]
            lean = max(-1, min(1, (x0 - x1) / 200)) * 0.35  # arrows from either side keep their heads apart
            points += [(x0 - lean * sizes[upper], y0 + _BOX / 2), (x1 + lean * sizes[lower], y1 - _BOX / 2)]
        shapes.append(Stroke(tuple(points), arrow=True))
    for name in graph.parents:
        x, y = centres[name]
        shapes += [Box((x - sizes[name] / 2, y - _BOX / 2), (sizes[name], _BOX)), Text((x, y), name)]
    return Scene((width, 2 * _MARGIN + _BOX + (len(layers) - 1) * step), shapes)
