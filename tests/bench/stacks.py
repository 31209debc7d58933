"""pd-aggregate -g where no two samples share a stack."""
import random
import statistics
from pathlib import Path

import totals
from measure import checked_run, in_turns, output_of, pipeline
from races import MOST_MB
from report import Report
from system import Command, Failed, Setting, require
from workloads import kept

AGGREGATE = "pd-aggregate --sort sym --children -g {}"
STACKS = 1_000_000
FUNCTIONS = 2000
CALLEES = 4
DEPTH = 20


def write_text(path: Path, count: int) -> None:
    """Distinct paths through a call graph in which each function has a few callees."""
    chance = random.Random(1)
    callees = [chance.sample(range(FUNCTIONS), CALLEES) for _ in range(FUNCTIONS)]
    with open(path, "w") as text:
        for choices in chance.sample(range(CALLEES ** DEPTH), count):
            function, names = 0, ["main"]
            for _ in range(DEPTH):
                choices, choice = divmod(choices, CALLEES)
                function = callees[function][choice]
                names.append(f"function{function}")
            text.write(f"1.0\tcycles\t0\t1\t1\tprogram\t1000\tprogram\t{names[-1]}\t"
                       f"{';'.join(names)}\t-\n")


def stream(setting: Setting, count: int) -> Path:
    def to_binary(path: Path) -> Command:
        write_text(setting.scratch / "text", count)
        return [require("sh"), "-c", 'pd-symbolize text >"$0"', path]

    return kept(setting, "stacks", setting.scale, to_binary)


def run(setting: Setting, report: Report) -> None:
    count = max(1, round(STACKS * setting.scale))
    report.heading(f"stacks: {count} distinct ones of {DEPTH + 1} frames", AGGREGATE.format("F"))
    path = stream(setting, count)
    flat = output_of(setting, pipeline("pd-aggregate --sort sym {}", path))
    counted = sum(int(row["samples"]) for row in totals.table_rows(flat))
    if counted != count:
        raise Failed(f"the table holds {counted} of {count} samples")
    rivals = [pipeline(AGGREGATE, path)]
    if setting.baseline:
        rivals.append([[require(str(setting.baseline / "pd-aggregate")), *rivals[0][0][1:]]])
    checked = [checked_run(setting, rival) for rival in rivals]
    if checked[0].digest != checked[-1].digest:
        raise Failed("the report differs from the baseline's")
    times = [statistics.median(run.seconds for run in runs)
             for runs in in_turns(setting, [(setting, rival) for rival in rivals])]
    peaks = [run.peaks["pd-aggregate"] for run in checked]
    report.row("", "seconds", "own MB")
    report.row("ours", f"{times[0]:.3f}", f"{peaks[0]:.0f}",
               remark=report.judged(peaks[0] <= MOST_MB, f"at most {MOST_MB} MB"))
    if setting.baseline:
        report.row("baseline", f"{times[1]:.3f}", f"{peaks[1]:.0f}")
        report.row("times as fast", f"{times[1] / times[0]:.1f}x", "",
                   remark=report.at_least(times[1] / times[0], 3))
