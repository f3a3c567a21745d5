"""Recall against embedding cost, as an SVG picture."""

import math
from collections.abc import Sequence
from html import escape
from statistics import fmean

from chunkmill.evaluation.tuning import Trial, Tuning

_LEFT, _TOP, _RIGHT, _BOTTOM = 70, 70, 770, 420
_STYLE = """
svg { background: #fff; color: #1f2430; font: 13px system-ui, sans-serif }
text { fill: currentColor } line { stroke: currentColor; opacity: .12 }
circle { fill: #8792a6; opacity: .75 } .winner { fill: #0d9467; opacity: 1 } .current { fill: #d9730d; opacity: 1 }
@media (prefers-color-scheme: dark) { svg { background: #15171c; color: #e3e6ec } }
"""


class _Axis:
    def __init__(self, values: Sequence[float], start: int, end: int) -> None:
        rough = max(max(values) - min(values), 5) / 5
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        first = math.floor(min(values) / step)
        self.ticks: list[int] = [
            step * count for count in range(first, max(first + 1, math.ceil(max(values) / step)) + 1)
        ]
        self._start, self._end = start, end

    def __call__(self, value: float) -> int:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self._start + share * (self._end - self._start))


def plot(tuning: Tuning, budget: int) -> str:
    """A dot for each trial, over all the questions. Pointing at one shows its settings."""
    x = _Axis([trial.result.tokens for trial in tuning.trials], _LEFT, _RIGHT)
    y = _Axis([fmean(trial.result.recalls) for trial in tuning.trials], _BOTTOM, _TOP)

    def dot(trial: Trial, role: str = "") -> str:
        recall, tokens = fmean(trial.result.recalls), trial.result.tokens
        return (
            f'<circle class="{role}" cx="{x(tokens)}" cy="{y(recall)}" r="{7 if role else 5}">'
            f"<title>{escape(trial.label)}: {recall:.1f}% for {tokens:,} tokens</title></circle>"
        )

    parts = [f"<style>{_STYLE}</style>"]
    for tick in x.ticks:
        parts.append(f'<line x1="{x(tick)}" x2="{x(tick)}" y1="{_TOP}" y2="{_BOTTOM}"/>')
        parts.append(f'<text x="{x(tick)}" y="{_BOTTOM + 22}" text-anchor="middle">{tick:,}</text>')
    for tick in y.ticks:
        parts.append(f'<line x1="{_LEFT}" x2="{_RIGHT}" y1="{y(tick)}" y2="{y(tick)}"/>')
        parts.append(f'<text x="{_LEFT - 10}" y="{y(tick) + 4}" text-anchor="end">{tick}</text>')
    parts.append(f'<text x="{(_LEFT + _RIGHT) // 2}" y="{_BOTTOM + 48}" text-anchor="middle">Tokens to embed</text>')
    parts.append(
        f'<text transform="translate(24 {(_TOP + _BOTTOM) // 2}) rotate(-90)" text-anchor="middle">'
        f"Recall within {budget:,} tokens, all questions (%)</text>"
    )
    parts += map(dot, tuning.trials)
    for height, role, trial in ((46, "current", tuning.current), (26, "winner", tuning.winner)):
        parts += (
            dot(trial, role),
            f'<text class="{role}" x="{_LEFT}" y="{height}">● {role}: {escape(trial.label)}</text>',
        )
    return '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 820 485">\n' + "\n".join(parts) + "\n</svg>\n"
