"""The files that a run of the suite leaves in its folder."""

import json
from pathlib import Path

from card_agents.files.tables import write_csv
from card_agents.files.writing import replacing, write_text
from card_agents.suite import plots, tables

_TEXTS = {
    "results.json": lambda whole: json.dumps(whole) + "\n",
    "results.md": tables.markdown,
    "results.tex": tables.latex,
}
_SHEETS = {
    "results.csv": tables.summary_rows,
    "runs.csv": tables.run_rows,
    "matrix.csv": tables.matrix_rows,
    "curves.csv": tables.curve_rows,
}
_PLOTS = {
    "tasks": plots.tasks,
    "curves": plots.curves,
    "interquartile_mean": plots.interquartile_means,
    "profiles": plots.profiles,
    "improvement": plots.improvements,
}
_NO_DATES = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}  # PDF is for LaTeX.


def write(out: Path, whole: tables.Figures, keeps_files: bool = False) -> None:
    """With `keeps_files`, only the missing files are written."""
    kept = {path.name for path in out.iterdir()} if keeps_files else set()
    for name in _TEXTS.keys() - kept:
        write_text(out / name, _TEXTS[name](whole))
    for name in _SHEETS.keys() - kept:
        if rows := _SHEETS[name](whole):
            write_csv(out / name, rows)
        else:
            (out / name).unlink(missing_ok=True)  # It would be an earlier command's.
    with plots.style():
        for stem, plot in _PLOTS.items():
            figure = plot(whole)
            for ending, metadata in _NO_DATES.items():
                if (path := out / f"{stem}.{ending}").name in kept:
                    continue
                if figure is None:
                    path.unlink(missing_ok=True)
                    continue
                with replacing(path) as draft:
                    figure.savefig(draft, metadata=metadata)
