"""A million tracepoints: a table by field against perf script, and waits against perf sched."""
import re
import statistics
from collections import Counter
from pathlib import Path
from typing import Callable, Sequence

import peers
import totals
from measure import Pipeline, checked_run, in_turns, output_of, pipeline
from races import MOST_MB
from report import Report
from system import Failed, Setting, Skipped, require
from workloads import compiled, kept

COUNT = 1_000_000
FIELDS = "pd-decode {} | pd-aggregate --sort @fd"
# A perf that cannot evaluate the event's format prints fd=3 in place of fd: 0x00000003.
TALLY = ("match($0, /fd[:=] ?[0-9a-fx]+/) { n[substr($0, RSTART + 3, RLENGTH - 3)]++ } "
         "END { for (fd in n) print fd, n[fd] }")
WAITS = "pd-decode --off-cpu --event offcpu-time {} | pd-aggregate --sort comm,@state"
TIMEHIST = "perf sched timehist --state -i {}"
STATES = {"S": "sleeping", "R": "preempted"}
# The two sides differ over the waits at either end of a thread's life.
SPARE_WAITS = 4


def traced(setting: Setting, program: str, events: Sequence[str], rounds: int) -> Path:
    record = [require(setting.perfs[0]), "record", "-N", "-e", ",".join(events), "-m", "32M"]

    def command(path: Path) -> Sequence[str]:
        try:
            setting.run([*record, "-o", "probe.data", require("true")])
        except Failed:
            raise Skipped(f"{events[0]} cannot be recorded; it takes tracefs and privileges") from None
        return [*record, "-o", str(path),
                str(compiled(setting, "gcc", f"{program}.c", "-O2", "-D_GNU_SOURCE")),
                str(max(1, round(rounds * setting.scale)))]

    return kept(setting, program, setting.scale, command)


def race(setting: Setting, report: Report, ours: Pipeline, theirs: Pipeline, target: float,
         check: Callable[[list[dict[str, str]], str], str]) -> None:
    peer = peers.fastest(setting, setting.perfs, theirs)
    checked = check(totals.table_rows(output_of(setting, ours)), output_of(setting, peer.stages))
    peak = max(checked_run(setting, ours).peaks.values())
    runs = in_turns(setting, [(setting, ours), (setting, peer.stages)], peer.first_run)
    own, other = (statistics.median(run.seconds for run in side) for side in runs)
    report.row("", "ours (s)", "peer (s)")
    report.row("wall time", f"{own:.3f}", f"{other:.3f}", f"{other / own:.1f}x",
               remark=f"{report.at_least(other / own, target)}; {peer.name}")
    report.row("largest stage", f"{peak:.0f} MB",
               remark=report.judged(peak <= MOST_MB, f"at most {MOST_MB} MB"))
    report.row("checked", remark=checked)


def check_fields(rows: list[dict[str, str]], tally: str) -> str:
    ours = {int(row["@fd"]): int(row["samples"]) for row in rows}
    theirs = {int(fd, 16 if "x" in fd else 10): int(count)
              for fd, count in map(str.split, tally.splitlines())}
    if not ours or ours != theirs:
        raise Failed(f"we count these writes by descriptor: {ours}; perf {theirs}")
    return f"both count the same {sum(ours.values())} writes by descriptor"


def check_waits(rows: list[dict[str, str]], timehist: str) -> str:
    ours = Counter({(row["comm"], row["@state"]): int(row["samples"]) for row in rows})
    theirs = Counter((comm, STATES[state]) for comm, state in
                     re.findall(r" (p[io]ng)\[[\d/]+\][ \d.]+([SR])\+? *$", timehist, re.MULTILINE))
    if not theirs or any(abs(ours[key] - theirs[key]) > SPARE_WAITS for key in {*ours, *theirs}):
        raise Failed(f"we count these waits: {dict(ours)}; perf {dict(theirs)}")
    return f"both count about {sum(ours.values())} waits, alike by thread and state"


def fields(setting: Setting, report: Report) -> None:
    report.heading("fields", "ours: " + FIELDS.format("F"), f"peer: perf script -i F | awk '{TALLY}'")
    path = traced(setting, "writes", ["syscalls:sys_enter_write"], COUNT)
    race(setting, report, pipeline(FIELDS, path),
         [*pipeline("perf script -i {}", path), [require("awk"), TALLY]], 10, check_fields)


def waits(setting: Setting, report: Report) -> None:
    report.heading("waits", "ours: " + WAITS.format("F"), "peer: " + TIMEHIST.format("F"))
    # A round is two switches, and one or two wake-ups.
    path = traced(setting, "ping_pong", ["sched:sched_switch", "sched:sched_waking"], COUNT // 3)
    race(setting, report, pipeline(WAITS, path), pipeline(TIMEHIST, path), 3, check_waits)
