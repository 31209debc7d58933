"""What ten times the samples cost in time and memory."""
from typing import Sequence

import totals
from measure import pipeline, side_by_side
from races import RACES
from report import Report
from system import Setting
from workloads import recording

FLAT_STAGES = ("pd-decode", "pd-unwind")


def run(setting: Setting, report: Report, workloads: Sequence[str]) -> None:
    command = RACES["graph"].ours
    report.heading("scaling", command.format("F"))
    for workload in workloads:
        with report.attempt(workload):
            both = [pipeline(command, recording(setting, workload, times)) for times in (1, 10)]
            few, many = (totals.of_pipeline(setting, stages).samples for stages in both)
            short, long = side_by_side(setting, both)
            report.row(workload, "short", "long", "growth")
            report.row("  samples", str(few), str(many), f"{many / few:.1f}x")
            growth, limit = long.seconds / short.seconds, 1.1 * many / few
            report.row("  seconds", f"{short.seconds:.3f}", f"{long.seconds:.3f}", f"{growth:.1f}x",
                       remark=report.judged(growth <= limit, f"at most {limit:.1f}x"))
            for stage, peak in long.peaks.items():
                growth = peak / short.peaks[stage]
                verdict = report.judged(growth <= 1.5, "at most 1.5x") if stage in FLAT_STAGES else ""
                report.row(f"  {stage} MB", f"{short.peaks[stage]:.1f}", f"{peak:.1f}",
                           f"{growth:.2f}x", remark=verdict)
