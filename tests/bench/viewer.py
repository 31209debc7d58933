"""How long the flame graph's viewer takes to answer, in the browsers that the tests use."""
from pathlib import Path

import stacks
from measure import execute, pipeline
from report import Report
from system import ROOT, Setting, Skipped, require

MOST_MILLISECONDS = 100
ROWS = 45


def write_columns(path: Path, count: int) -> None:
    """Stacks that share no frame, so that the window is full of thin boxes."""
    with open(path, "w") as text:
        for column in range(count):
            names = [f"function{column}_{row}" for row in range(ROWS)]
            text.write(f"1.0\tcycles\t0\t1\t1\tprogram\t1000\tprogram\t{names[-1]}\t"
                       f"{';'.join(names)}\t-\n")


def run(setting: Setting, report: Report) -> None:
    report.heading("viewer", "milliseconds until the next frame is painted: the slowest of five keys, "
                             "and of a zoom in and out")
    modules = setting.build / "consumers/node_modules"
    if not modules.is_dir():
        raise Skipped("make test-consumers has not installed the browsers' driver")
    browsers = [f"NODE_PATH={modules}", f"CHROMIUM={require('chromium')}",
                f"FIREFOX={require('firefox-esr')}"]
    samples, picture = setting.scratch / "samples", setting.scratch / "flame.svg"
    report.row("", "engine", "MB", "open", "key", "zoom")
    for name, write, count in (("54,000 frames", write_columns, 1200),
                               ("2-pixel boxes", write_columns, 550),
                               ("100,000 stacks", stacks.write_text, 100_000),
                               ("1,000,000 stacks", stacks.write_text, 1_000_000)):
        write(samples, max(1, round(count * setting.scale)))
        execute(setting, pipeline("pd-format --flamegraph {}", samples), picture)
        for engine in ("chrome", "firefox"):
            opening, key, zoom = map(float, setting.run(
                ["env", *browsers, f"ENGINE={engine}", require("node"),
                 ROOT / "tests/bench/viewer.js", picture]).split())
            report.row(name, engine, f"{picture.stat().st_size / 1e6:.1f}",
                       *(f"{time:.0f}" for time in (opening, key, zoom)),
                       remark=report.judged(max(key, zoom) < MOST_MILLISECONDS,
                                            f"under {MOST_MILLISECONDS} ms"))
