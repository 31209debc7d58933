"""make bench [BENCH='PART...'] [SETTING=VALUE...]

Parts, all but `record` by default:
  graph inlines flat report first samply
                              the pipeline against its peers, cold and with a warm PD_CACHE_DIR;
                              `report` is pd-report and `first` all four stages, against perf's
                              flat table
  overhead                    what pd-report adds to the pipeline that it runs
  cache                       reports with a damaged cache, and with eight runs filling one
  stacks                      pd-aggregate -g on a million distinct stacks
  viewer                      a key and a zoom in large flame graphs; run make test-consumers first
  scaling                     ten times the samples (on cxx)
  engines                     libunwind without and with its cache, libdw, ours (on stress and cxx)
  branches                    branch history and block diff against perf 6.12 or later
  annotate                    against perf annotate (on ceph and python)
  llvm bolt                   profiles for compilers against llvm-profgen and perf2bolt, of LLVM 19
  fields waits                a million tracepoints: a table by field against perf script and awk,
                              and pd-decode --off-cpu against perf sched timehist
  symbolize                   pd-symbolize against llvm-symbolizer and addr2line
  record                      only make the recordings

Settings:
  WORKLOADS      some of: stress cxx python gcc cxx-fp ceph cxx-z
  RUNS           timed runs of each side, of which the median is shown (5); a side that
                 has taken 8 s in all is not run again
  SCALE          length of the recordings (1); 0.1 gives a quick look
  PERF           one perf or several; the first records, and each race is against the fastest.
                 `unstable` stands for that of Debian unstable (perf unstable)
  SAMPLY         samply 0.13.1
  BENCH_PYTHON   the interpreter to record, which should have debug info
  BASELINE       a folder with the programs of pd 0.1.0, for `stacks` to race
  BENCH_DATA     where recordings are kept and reused (build/bench); they take about 5 GB

The ceph workload and the perf `unstable` are downloaded with apt-get, once, and unpacked in
BENCH_DATA. Nothing is installed. A stage's own memory is its anonymous memory, without mapped files.

The exit status is 1 if a command failed or a total or a report differed.
A missed target is only shown.
"""
import dataclasses
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Callable, Collection, NoReturn, Sequence

import annotation
import branches
import cache
import compilers
import debian
import engines
import overhead
import races
import scaling
import stacks
import tracepoints
import viewer
from measure import ENOUGH_SECONDS, empty_scratch, pipeline
from report import Report
from system import ROOT, Failed, Setting, require
from totals import Totals
from workloads import WORKLOADS, recording


def misuse(text: str) -> NoReturn:
    print(f"bench: {text}", file=sys.stderr)
    sys.exit(2)


def among(words: Sequence[str], valid: Collection[str], what: str) -> Sequence[str]:
    for word in words:
        if word not in valid:
            misuse(f"unknown {what} '{word}'; choose from {' '.join(valid)}")
    return words


def positive(name: str, default: str, pattern: str) -> float:
    text = os.environ.get(name) or default
    if not re.fullmatch(pattern, text) or not float(text):
        misuse(f"{name} must be a positive number such as {default}, not '{text}'")
    return float(text)


def setting_from_environment() -> Setting:
    build = Path(os.environ.get("PD_BUILD") or ROOT / "build").resolve()
    data = Path(os.environ.get("BENCH_DATA") or build / "bench").resolve()
    baseline = os.environ.get("BASELINE")
    return Setting(build=build, data=data, scratch=data / f"scratch.{os.getpid()}",
                   perfs=os.environ.get("PERF", "").split() or ["perf", "unstable"],
                   samply=os.environ.get("SAMPLY") or "samply",
                   python=os.environ.get("BENCH_PYTHON", ""),
                   runs=int(positive("RUNS", "5", r"\d+")),
                   scale=positive("SCALE", "1", r"\d*\.?\d+"),
                   baseline=Path(baseline).resolve() if baseline else None)


def with_perfs_fetched(setting: Setting, report: Report) -> Setting:
    perfs = []
    for perf in setting.perfs:
        with report.attempt(f"perf {perf}"):
            perfs.append(debian.unstable_perf(setting) if perf == "unstable" else perf)
    return dataclasses.replace(setting, perfs=perfs or ["perf"])


def describe_machine(setting: Setting) -> None:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    print(f"{model[1] if model else os.uname().machine}, {os.cpu_count()} cores, "
          f"Linux {os.uname().release}, load {os.getloadavg()[0]:.1f}")
    for path in map(require, filter(shutil.which, [*setting.perfs, setting.samply])):
        print(f"{path}: {setting.run([path, '--version']).strip()}")
    print(f"Wall times are medians of {setting.runs} runs, or of as many as start within "
          f"{ENOUGH_SECONDS} s, taken in turns, with the files in the page cache. "
          f"Scale {setting.scale:g}.", flush=True)


def record(setting: Setting, report: Report, workloads: Sequence[str]) -> None:
    report.heading("record")
    for workload in workloads:
        with report.attempt(workload):
            path = recording(setting, workload)
            report.row(workload, f"{path.stat().st_size / 1e6:.0f} MB", remark=str(path))


def check_cache(setting: Setting, report: Report, workloads: Sequence[str]) -> None:
    command = races.RACES["inlines"].ours
    report.heading("cache", command.format("F"),
                   f"cold, {cache.AT_ONCE} at once, warm, with bytes flipped, and with entries cut")
    report.row("", "files", "MB", remark="reports")
    for workload in workloads:
        with report.attempt(workload):
            cache.check(setting, report, workload, pipeline(command, recording(setting, workload)))


def symbolize(report: Report) -> None:
    report.heading("symbolize")
    status = subprocess.run([ROOT / "tests/bench/symbolize.sh"], cwd=ROOT).returncode
    if status:
        raise Failed(f"symbolize.sh exited with {status}")


def main(words: Sequence[str]) -> int:
    if {"help", "--help"} & set(words):
        print(__doc__, end="")
        return 0
    setting, report = setting_from_environment(), Report()
    chosen = among(os.environ.get("WORKLOADS", "").split(), WORKLOADS, "workload")
    perf_totals: dict[Path, Totals] = {}

    def race(name: str) -> Callable[[], None]:
        return lambda: races.run(setting, report, name, chosen or list(WORKLOADS), perf_totals)

    parts: dict[str, Callable[[], None]] = {
        **{name: race(name) for name in races.RACES},
        "cache": lambda: check_cache(setting, report, chosen or list(WORKLOADS)),
        "stacks": lambda: stacks.run(setting, report),
        "overhead": lambda: overhead.run(setting, report),
        "viewer": lambda: viewer.run(setting, report),
        "scaling": lambda: scaling.run(setting, report, chosen or ["cxx"]),
        "engines": lambda: engines.run(setting, report, chosen or ["stress", "cxx"]),
        "branches": lambda: branches.run(setting, report),
        "annotate": lambda: annotation.run(setting, report, chosen or ["ceph", "python"]),
        "llvm": lambda: compilers.llvm(setting, report),
        "bolt": lambda: compilers.bolt(setting, report),
        "fields": lambda: tracepoints.fields(setting, report),
        "waits": lambda: tracepoints.waits(setting, report),
        "symbolize": lambda: symbolize(report),
        "record": lambda: record(setting, report, chosen or list(WORKLOADS)),
    }
    names = among(words, parts, "part") or [name for name in parts if name != "record"]
    empty_scratch(setting)
    try:
        setting = with_perfs_fetched(setting, report)
        describe_machine(setting)
        for name in names:
            with report.attempt(name):
                parts[name]()
    finally:
        shutil.rmtree(setting.scratch)
    print(f"\nbench: {report.missed} targets missed, {report.skipped} skipped, {report.failed} failed")
    return 1 if report.failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
