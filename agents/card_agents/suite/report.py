"""The files that a run of the suite leaves in its folder."""

import json
from pathlib import Path

from card_agents.files.tables import write_csv
from card_agents.files.writing import replacing, write_text
from card_agents.suite import plots, tables

_PLOTS = {
    "tasks.svg": ("runs", plots.tasks),
    "interquartile_mean.svg": ("interquartile_means", plots.interquartile_means),
    "profiles.svg": ("profiles", plots.profiles),
    "improvement.svg": ("improvements", plots.improvements),
}


def write(out: Path, whole: tables.Figures) -> None:
    write_text(out / "results.json", json.dumps(whole) + "\n")
    write_text(out / "results.md", tables.markdown(whole))
    write_text(out / "results.tex", tables.latex(whole))
    write_csv(out / "results.csv", tables.summary_rows(whole))
    write_csv(out / "runs.csv", tables.run_rows(whole))
    write_csv(out / "matrix.csv", tables.matrix_rows(whole))
    for name, (rows, plot) in _PLOTS.items():
        if not whole[rows]:
            (out / name).unlink(missing_ok=True)  # It would be an earlier command's.
            continue
        with replacing(out / name) as draft:
            plot(whole).savefig(draft, metadata={"Date": None})
