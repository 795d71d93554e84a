"""Reproduce the experiments of Cai et al. 2017. The reference figures are from its Tables 3 to 5."""

from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.measure import format_table
from scripts.runner import run_script

from .runs import LEARNER, RunResult, TrainingRun, format_mean_and_range, run_experiments

BEAMS = [1, 2, 4, 8]
SEEDS = [0, 1, 2]
PROTOCOLS = ["f1", "clauses_f1", "authors_f1"]
WORD_TABLE_FRACTIONS = [0, 0.25, 0.5, 0.75, 1]
UPDATES = {"standard": (95.6, 50), "early": (95.8, 30), "laso": (95.7, 45)}  # F1 and epochs
CORPORA = {"pku": (95.4, 95.8), "msr": (97.0, 97.1), "cityu": (95.4, 95.6), "as": (95.2, 95.3)}
ABLATIONS = {
    "no-dropout": {"training.dropout": 0, f"{LEARNER}.scorer_training.word_dropout": 0},
    "no-long-words": {f"{LEARNER}.cutting.long_words": False},
    "sgd-at-0.2": {
        "training.optimizer.@optimizers": "SGD.v1",
        "training.optimizer.learn_rate.base_rate": 0.2,
    },
}


def plan_runs(vectors: Path) -> tuple[list[TrainingRun], dict[str, str]]:
    """Return the runs, and a map from each variation that equals paper.cfg to the run that covers it."""
    variations = {
        **{f"beam-{beam}": {f"{LEARNER}.cutting.beam": beam} for beam in reversed(BEAMS)},  # slowest first
        **{f"update-{name}": {f"{LEARNER}.scorer_training.update": name} for name in UPDATES},
        **{
            f"table-{fraction}": {f"{LEARNER}.scorer_training.word_table_share": fraction}
            for fraction in WORD_TABLE_FRACTIONS
        },
        **ABLATIONS,
    }
    aliases = dict.fromkeys(["update-early", "table-0.5", "beam-1"], "pku")
    runs = [
        TrainingRun(f"pku-all-lines-{seed}", "pku", "paper", {"system.seed": seed}, refit=True)
        for seed in SEEDS
    ]
    for corpus in CORPORA:
        runs.append(TrainingRun(corpus, corpus, "paper", {}))
        runs.append(
            TrainingRun(f"{corpus}-pretrained", corpus, "paper", {"paths.character_vectors": str(vectors)})
        )
    runs += [
        TrainingRun(name, "pku", "paper", overrides)
        for name, overrides in variations.items()
        if name not in aliases
    ]
    return runs, aliases


def format_tables(results: dict[str, RunResult]) -> str:
    def format_percent(name: str, key: str = "f1") -> str:
        return f"{100 * results[name][key]:.2f}"

    def format_times(name: str) -> list[str]:
        return [f"{results[name]['training_seconds'] / 60:.1f} min", f"{results[name]['test_seconds']:.2f} s"]

    all_lines = format_mean_and_range([100 * results[f"pku-all-lines-{seed}"]["f1"] for seed in SEEDS])
    sections = {
        "Figure 3": format_table(
            ["beam", "F1", "training", "test"],
            [[k, format_percent(f"beam-{k}"), *format_times(f"beam-{k}")] for k in BEAMS],
        ),
        "Table 3": format_table(
            ["update", "F1", "epochs", "paper's F1", "paper's epochs"],
            [
                [name, format_percent(f"update-{name}"), results[f"update-{name}"]["epochs"], *reference]
                for name, reference in UPDATES.items()
            ],
        ),
        "Figure 4": format_table(
            ["word table", "F1", "OOV recall", "epochs"],
            [
                [
                    f"{s:.0%}",
                    format_percent(f"table-{s}"),
                    format_percent(f"table-{s}", "oov_recall"),
                    results[f"table-{s}"]["epochs"],
                ]
                for s in WORD_TABLE_FRACTIONS
            ],
        ),
        "Table 4": format_table(
            ["run", "F1", "training", "test"],
            [
                *([name, format_percent(name), *format_times(name)] for name in ("pku", "pku-pretrained")),
                ["pku-all-lines", all_lines, *format_times("pku-all-lines-0")],
            ],
        ),
        "Like for like": format_table(
            ["run", "raw text", "gold punctuation", "and gold long words"],
            [
                [name, *(format_percent(name, key) for key in PROTOCOLS)]
                for name in ("pku", "pku-all-lines-0")
            ],
        ),
        "Table 5": format_table(
            ["corpus", "F1", "pre-trained", "paper's F1", "paper's, pre-trained"],
            [
                [name, format_percent(name), format_percent(f"{name}-pretrained"), *reference]
                for name, reference in CORPORA.items()
            ],
        ),
        "Departures": format_table(
            ["run", "development F1", "F1"],
            [[name, format_percent(name, "dev_f1"), format_percent(name)] for name in ("pku", *ABLATIONS)],
        ),
    }
    return "\n".join(f"## {title}\n\n{section}" for title, section in sections.items())


def plot_results(results: dict[str, RunResult], path: Path) -> None:
    figure = Figure(figsize=(10, 3), layout="constrained")
    panels = [
        ("beam", BEAMS, "f1", "beam width", "F1"),
        ("table", WORD_TABLE_FRACTIONS, "f1", "word table's share of the vocabulary", "F1"),
        ("table", WORD_TABLE_FRACTIONS, "oov_recall", "word table's share of the vocabulary", "OOV recall"),
    ]
    for axes, (prefix, values, key, x_label, y_label) in zip(figure.subplots(1, 3), panels, strict=True):
        axes.plot(values, [100 * results[f"{prefix}-{value}"][key] for value in values], marker="o")
        axes.set(xlabel=x_label, ylabel=f"{y_label} on PKU (%)", xticks=values)
        axes.margins(y=0.5)
    figure.savefig(path, dpi=110)


def main(data: Path, vectors: Path, output: Path = Path("training/reproduce"), jobs: int = 2) -> None:
    """Train on the Bakeoff files in DATA, with the character VECTORS, and write the tables and plots."""
    runs, aliases = plan_runs(vectors)
    results = run_experiments(runs, data, output, jobs)
    results |= {alias: results[name] for alias, name in aliases.items()}
    (output / "tables.md").write_text(format_tables(results))
    plot_results(results, output / "paper.png")
    print(f"{format_tables(results)}\nThe tables and plots are in {output}")


if __name__ == "__main__":
    run_script(main)
