"""Scenes as SVG. Colours come from the page, so that a picture suits a dark notebook too."""

import math
from html import escape

from probcalc.render.scenes import FONT, Box, Circle, Point, Scene, Shape, Stroke, Text

_SHADES = ("#3b82f6", "#f59e0b", "#10b981")


def to_svg(scene: Scene) -> str:
    width, height = map(math.ceil, scene.size)
    frame = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    look = f'font-family="monospace" font-size="{FONT}" fill="currentColor"'
    shapes = "".join(map(_shape, scene.shapes))
    return f'<svg xmlns="http://www.w3.org/2000/svg" role="img" {frame} {look}>\n{shapes}</svg>'


def _points(points: tuple[Point, ...]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def _shape(shape: Shape) -> str:
    match shape:
        case Text((x, y), text, centred, faint):
            look = ' text-anchor="middle"' * centred + ' opacity=".75"' * faint
            return f'<text x="{x:.1f}" y="{y + FONT * 0.35:.1f}"{look}>{escape(text)}</text>\n' if text else ""
        case Stroke(points, arrow):
            head = _head(*points[-2:]) if arrow else ""
            return f'<polyline points="{_points(points)}" fill="none" stroke="currentColor" opacity=".6"/>{head}\n'
        case Circle((x, y), radius, shade):
            look = f'fill="{_SHADES[shade]}" fill-opacity=".18" stroke="{_SHADES[shade]}"'
            return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}" {look}/>\n'
        case Box((x, y), (width, height)):
            look = 'rx="6" fill="none" stroke="currentColor"'
            return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" {look}/>\n'


def _head(start: Point, tip: Point) -> str:
    angle = math.atan2(start[1] - tip[1], start[0] - tip[0])
    barbs = tuple((tip[0] + 9 * math.cos(angle + turn), tip[1] + 9 * math.sin(angle + turn)) for turn in (-0.38, 0.38))
    return f'<polygon points="{_points((tip, *barbs))}"/>'
