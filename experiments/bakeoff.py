"""Measure cascade.cfg on the Bakeoff corpora: the closed track, and the open track with word lists."""

from pathlib import Path
from statistics import mean

from benchmarks.measure import format_table
from scripts.runner import run_script

from .runs import TrainingRun, format_mean_and_range, run_experiments


def write_word_lists(directory: Path) -> list[Path]:
    from scripts.distillation.lists import read_cedict, read_jieba

    directory.mkdir(parents=True, exist_ok=True)
    lists = {
        directory / "jieba.txt": [f"{word} {entry.frequency}" for word, entry in read_jieba().items()],
        directory / "cedict.txt": sorted(read_cedict()),
    }
    for path, lines in lists.items():
        path.write_text("\n".join(lines), encoding="utf-8")
    return list(lists)


def main(
    data: Path,
    open_track: bool = True,
    seeds: int = 3,
    output: Path = Path("training/bakeoff"),
    jobs: int = 2,
) -> None:
    """Train on the Bakeoff files in DATA, PKU with several seeds. The open track needs the distil extra."""
    tracks = [("pku", "closed", []), *([("pku", "open", write_word_lists(output))] if open_track else [])]
    groups = {
        f"{corpus}, {track}": [
            TrainingRun(
                f"{corpus}-{track}-{seed}",
                corpus,
                "cascade",
                {"system.seed": seed, "paths.word_lists": list(map(str, lists))},
                refit=True,
            )
            for seed in range(seeds if corpus == "pku" else 1)
        ]
        for corpus, track, lists in [
            *tracks,
            ("msr", "closed", []),
            ("cityu", "closed", []),
            ("as", "closed", []),
        ]
    }
    runs_by_seed = sorted((run for runs in groups.values() for run in runs), key=lambda run: run.name[-1])
    results = run_experiments(runs_by_seed, data, output, jobs)
    rows = []
    for title, runs in groups.items():
        f1, linear, oov, dev = (
            [100 * results[run.name][key] for run in runs]
            for key in ("f1", "linear_f1", "oov_recall", "dev_f1")
        )
        first_result = results[runs[0].name]
        costs = (
            f"{first_result['training_seconds'] / 60:.1f} min, {first_result['peak_megabytes'] / 1024:.1f} GB"
        )
        rows.append(
            [
                title,
                format_mean_and_range(f1),
                f"{mean(linear):.2f}",
                f"{mean(oov):.1f}",
                f"{mean(dev):.2f}",
                costs,
            ]
        )
    print(
        format_table(
            ["corpus", "F1", "boundary model alone", "OOV recall", "development F1", "training"], rows
        )
    )


if __name__ == "__main__":
    run_script(main)
