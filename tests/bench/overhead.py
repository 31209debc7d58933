"""What pd-report adds to the pipeline that it prints, on a recording so short that this shows."""
import dataclasses
import statistics

import cache
from measure import in_turns, output_of, pipeline
from report import Report
from system import Failed, Setting, require
from workloads import recording

MOST_MILLISECONDS = 10
SHORT = 0.02
KINDS = {
    "table": "--sort sym {}",
    "call graph": "--children -g {}",
    "annotation": "--annotate --top 1 {}",
    "flame graph": "--flamegraph {}",
    "diff": "--diff {} {}",
    "every stage": "--strict --stitch --short-names --children -g --csv --pid 1-9999999 {}",
}


def run(setting: Setting, report: Report) -> None:
    report.heading("overhead", "pd-report against bash -c with the output of its --dry-run, warm")
    path = recording(dataclasses.replace(setting, scale=SHORT), "cxx")
    report.row("", "bare (ms)", "added (ms)")
    with cache.empty_cache(dataclasses.replace(setting, runs=8 * setting.runs)) as cached:
        for name, flags in KINDS.items():
            ours = pipeline(f"pd-report {flags}", path, path)
            bare = [[require("bash"), "-c", output_of(cached, [[*ours[0], "--dry-run"]])]]
            if output_of(cached, ours) != output_of(cached, bare):
                raise Failed(f"the {name} differs from that of the printed pipeline")
            with_script, without = (1000 * statistics.median(run.seconds for run in runs)
                                    for runs in in_turns(cached, [(cached, ours), (cached, bare)]))
            added = with_script - without
            report.row(name, f"{without:.1f}", f"{added:.1f}",
                       remark=report.judged(added < MOST_MILLISECONDS, f"under {MOST_MILLISECONDS} ms"))
