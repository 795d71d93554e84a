"""Command-line parameters that the benchmarks and the experiments share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

DataDirectory = Annotated[Path, Argument(help="The data directory; benchmarks/README.md gives its layout.")]
ModelSource = Annotated[str, Option(help="A model directory, or default for the bundled model.")]
Scale = Annotated[float, Option(help="The fraction of each input to use, such as 0.05.")]
ProcessCount = Annotated[int, Option(min=1, help="The number of new processes for each row.")]
UseCpuTime = Annotated[
    bool, Option("--cpu-time", help="Measure CPU time, not wall time: for a busy machine.")
]
UseDevSets = Annotated[bool, Option("--dev", help="Score the development data, to choose settings.")]
