"""The chart of F1 against speed."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from .baselines import OUR_NAME


def plot_f1_against_speed(points: dict[str, tuple[float, float]], path: Path) -> None:
    """Save the chart to `path`. `points` maps a segmenter to its characters per second and mean F1."""
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    for rank, (name, point) in enumerate(sorted(points.items(), key=lambda item: item[1])):
        axes.scatter(*point, color="tab:red" if name == OUR_NAME else "tab:gray", zorder=2)
        # Labels alternate above and below, because the ports of jieba have almost the same F1.
        axes.annotate(name, point, (0, 7 if rank % 2 else -15), textcoords="offset points", ha="center")
    axes.set(
        xscale="log", xlabel="million characters per second, one core", ylabel="mean F1, seven test sets"
    )
    axes.xaxis.set_major_formatter(FuncFormatter(lambda speed, _: f"{speed / 1e6:g}"))
    axes.margins(0.14)
    axes.grid(alpha=0.3)
    figure.savefig(path, metadata={"Date": None})
