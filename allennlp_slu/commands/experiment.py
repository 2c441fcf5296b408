"""`allennlp-slu experiment`: trains a grid, and compares its methods."""

import argparse
import contextlib
import sys
from pathlib import Path

from allennlp_slu.commands.options import add_package_option
from allennlp_slu.errors import SluError, check_allennlp


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Trains each cell of a grid, and writes results.json, .md and .png. Run it again to resume."
    )
    parser.add_argument("grid", metavar="GRID", help="a jsonnet file")
    parser.add_argument(
        "-o", "--output", required=True, type=Path, metavar="FOLDER", help="where to write"
    )
    parser.add_argument(
        "--devices",
        metavar="0,1",
        help="one cell runs on each at a time: GPU numbers, or cpu,cpu to share the CPU between "
        "two (default: every GPU, or else the CPU)",
    )
    add_package_option(parser)


def run(args: argparse.Namespace) -> int:
    check_allennlp("experiment")
    import torch

    from allennlp_slu.predictors.archives import device_number, import_packages, usable_gpus
    from allennlp_slu.research.experiments.grid import read_grid
    from allennlp_slu.research.experiments.scheduler import run_grid

    grid = read_grid(args.grid)
    names = range(usable_gpus()) if args.devices is None else args.devices.split(",")
    devices = [device_number(str(name).strip()) for name in names] or [-1]
    packages = args.include_package or []
    with contextlib.redirect_stdout(sys.stderr):
        import_packages(["allennlp_slu.research", *packages])
    threads = max(1, torch.get_num_threads() // len(devices))
    try:
        failed = run_grid(grid, args.output.expanduser(), devices, threads, packages)
    except KeyboardInterrupt:
        print("\nStopped. To resume, run the same command.", file=sys.stderr)
        raise
    if failed:
        raise SluError(f"{failed} of the cells failed. The same command tries those again.")
    return 0
