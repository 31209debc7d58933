"""Profiles for compilers against LLVM's own converters, from recording to result."""
import re
from pathlib import Path

from measure import execute, pipeline
from races import Ratios, compare, comparison_heading
from report import Report
from system import Failed, Setting, require
from workloads import compiled, kept

OURS = "pd-decode {} | pd-symbolize --code | pd-format --dsos branchy"
PROFGEN = "llvm-profgen-19 --binary {} --perfdata {} --format text -o theirs"
PERF2BOLT = "perf2bolt-19 -aggregate-only {} -p {} -o theirs"
COUNT = 300_000
TARGET = Ratios(10, 10)
LEAST_OVERLAP = 99


def race(setting: Setting, report: Report, name: str, peer: str) -> tuple[Path, Path]:
    """Return our profile and the peer's."""
    samples = max(1, round(COUNT * setting.scale))
    command = f"{OURS} --{name}-profile"
    report.heading(f"{name}: {samples} samples of 32 branches", f"ours: {command.format('F')}",
                   f"peer: {peer.format('PROGRAM', 'F')}")
    converter = require(peer.split()[0])
    require("perf")  # which both converters run
    program = compiled(setting, "clang-19", "branchy.c", "-O2", "-fdebug-info-for-profiling",
                       "-Wl,-q")
    path = kept(setting, "branches-clang", setting.scale, lambda path: [
        setting.build / "tests/recorder", "-o", path, "-b", "32", "-e", "cycles", "-c", "200",
        "--jitter", "100", "--samples", str(samples), program])
    ours, theirs = pipeline(command, path), pipeline(peer, program, path)
    comparison_heading(report)
    compare(setting, report, "profile", ours, [converter], theirs, TARGET)
    execute(setting, ours, setting.scratch / "ours")
    execute(setting, theirs)
    return setting.scratch / "ours", setting.scratch / "theirs"


def llvm(setting: Setting, report: Report) -> None:
    profiles = race(setting, report, "llvm", PROFGEN)
    said = setting.run([require("llvm-profdata-19"), "overlap", "--sample", *profiles])
    found = re.search(r"Whole program profile similarity: ([\d.]+)%", said)
    if not found or float(found[1]) < LEAST_OVERLAP:
        raise Failed(f"the profiles differ: {said.strip()[:300]}")
    report.row("checked", remark=f"the profiles overlap by {found[1]}%")


def edges(path: Path) -> set[str]:
    """BOLT makes up a name for the start of the PLT, which has no symbol."""
    return {line for line in path.read_text().splitlines()
            if not re.search(r"PSEUDO_\.plt|^1 \S+@PLT ", line)}


def bolt(setting: Setting, report: Report) -> None:
    ours, theirs = map(edges, race(setting, report, "bolt", PERF2BOLT))
    if ours != theirs:
        raise Failed(f"the profiles differ, as in: {min(ours ^ theirs)}")
    report.row("checked", remark=f"both have the same {len(ours)} edges and counts")
