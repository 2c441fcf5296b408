"""Runs what is left of a grid, and keeps its results up to date."""

import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from allennlp_slu.research.experiments.comparison import SPLITS, Outcomes, compare
from allennlp_slu.research.experiments.fairness import Notes, check_grid
from allennlp_slu.research.experiments.folder import cell_folders, opened, write_json
from allennlp_slu.research.experiments.grid import Grid
from allennlp_slu.research.experiments.plot import draw
from allennlp_slu.research.experiments.table import cautions, markdown
from allennlp_slu.research.experiments.workers import train_cells
from allennlp_slu.storage.whole_files import write_whole
from allennlp_slu.training.scores import describe


def run_grid(
    grid: Grid, output: Path, devices: Sequence[int], threads: int, packages: Sequence[str]
) -> int:
    """Prints the table, and returns how many cells failed."""
    notes = check_grid(grid)
    with opened(output):
        outcomes: dict[tuple[str, str, int], dict[str, Any]] = {}
        folders, waiting = cell_folders(output, grid.cells(), packages), []
        for folder in folders:
            if (scores := folder.scores()) is None:
                waiting.append(folder)
            else:
                outcomes[folder.cell[:3]] = scores
                folder.discard_run()
                folder.adopt_code()
        _tell(f"{len(folders)} cells: {len(outcomes)} done, {len(waiting)} to run in {output}")
        for caution in cautions(compare(grid, outcomes, notes)):
            _tell(caution)
        table = _write_results(grid, outcomes, notes, output)
        with closing(train_cells(waiting, devices, threads, packages)) as ending:
            for folder, failure in ending:
                outcome = outcomes[folder.cell[:3]] = folder.scores() or {"error": failure}
                news = f"FAILED: {failure} See {folder.log}"
                if "error" not in outcome:
                    news = f"dev {describe(outcome['dev'], '') or 'not scored'}"
                _tell(f"[{len(outcomes)}/{len(folders)}] {folder.cell}: {news}")
                table = _write_results(grid, outcomes, notes, output)
    print(table)
    reported = {name for each in outcomes.values() for s in SPLITS for name in each.get(s, {})}
    if reported and (absent := sorted(set(grid.metrics or ()) - reported)):
        _tell(f"No cell reports {', '.join(absent)}. They report: {', '.join(sorted(reported))}.")
    _tell(f"The table is in {output / 'results.md'}, beside results.json and results.png")
    return sum("error" in outcome for outcome in outcomes.values())


def _tell(news: str) -> None:
    print(news, file=sys.stderr, flush=True)


def _write_results(grid: Grid, outcomes: Outcomes, notes: Notes, output: Path) -> str:
    results = compare(grid, outcomes, notes)
    table = markdown(results)
    write_json(output / "results.json", results)
    write_whole(output / "results.md", table.encode())
    write_whole(output / "results.png", draw(results))
    return table
