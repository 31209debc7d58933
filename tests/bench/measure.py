"""Timing pipelines side by side, and finding each stage's peak memory."""
import os
import shutil
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional, Sequence, Union

from system import Command, Failed, Setting, require

Pipeline = Sequence[Sequence[Union[str, Path, "Substituted"]]]
Prefix = Callable[[str], Command]  # from a program's name, the words to put before it
Process = subprocess.Popen[bytes]


@dataclass(frozen=True)
class Substituted:
    """An argument that names a pipeline's output, as <(...) does in bash."""
    stages: Pipeline


@dataclass(frozen=True)
class Measurement:
    seconds: float  # wall time, the median of the runs
    peaks: dict[str, float]  # megabytes resident, by program
    messages: list[str]  # the standard error of each timed run


def pipeline(text: str, *files: Union[Path, Substituted]) -> Pipeline:
    """Split at spaces and bars. Each {} stands for the next file."""
    rest = iter(files)
    return [[next(rest) if word == "{}" else word for word in stage.split()]
            for stage in text.split(" | ")]


def empty_scratch(setting: Setting) -> None:
    shutil.rmtree(setting.scratch, ignore_errors=True)
    setting.scratch.mkdir(parents=True)


def start(setting: Setting, stages: Pipeline, sink: int, errors: int, processes: list[Process],
          prefix: Prefix) -> Process:
    """Add the stages to `processes`, and return the last."""
    last: Optional[Process] = None
    for number, stage in enumerate(stages, 1):
        feeds = [last.stdout] if last and last.stdout else []
        source = feeds[0] if feeds else subprocess.DEVNULL
        words: list[Union[str, Path]] = []
        for word in stage:
            if isinstance(word, Substituted):
                feed = start(setting, word.stages, subprocess.PIPE, errors, processes, prefix).stdout
                assert feed
                feeds.append(feed)
                word = f"/dev/fd/{feed.fileno()}"
            words.append(word)
        last = subprocess.Popen([*prefix(Path(words[0]).name), *words], stdin=source, stderr=errors,
                                stdout=sink if number == len(stages) else subprocess.PIPE,
                                pass_fds=[feed.fileno() for feed in feeds],
                                env=setting.environment(), cwd=setting.scratch)
        processes.append(last)
        for feed in feeds:
            feed.close()
    assert last
    return last


def execute(setting: Setting, stages: Pipeline, output: Optional[Path] = None,
            prefix: Prefix = lambda _: []) -> tuple[float, str]:
    """Return the wall time from the first start to the last exit, and the standard error."""
    errors = setting.scratch / "errors"
    processes: list[Process] = []
    with open(output or os.devnull, "wb") as sink, open(errors, "wb") as error_sink:
        began = time.perf_counter()
        start(setting, stages, sink.fileno(), error_sink.fileno(), processes, prefix)
        statuses = [process.wait() for process in processes]
        seconds = time.perf_counter() - began
    messages = errors.read_text(errors="replace")
    if any(statuses):
        raise Failed(f"the stages up to {stages[-1][0]} exited with {statuses}: "
                     f"{messages.strip()[-300:]}")
    return seconds, messages


def output_of(setting: Setting, stages: Pipeline) -> str:
    path = setting.scratch / "output"
    execute(setting, stages, path)
    return path.read_text(errors="replace")


def peak_memory(setting: Setting, stages: Pipeline) -> dict[str, float]:
    """Through GNU time, because a child of Python would count the interpreter's pages as its own."""
    reports: list[tuple[str, Path]] = []

    def under_time(program: str) -> Command:
        reports.append((program, setting.scratch / f"peak.{len(reports)}"))
        return [require("time"), "-f", "%M", "-o", reports[-1][1]]

    execute(setting, stages, prefix=under_time)
    peaks: dict[str, float] = {}
    for program, report in reports:
        peaks[program] = max(peaks.get(program, 0), int(report.read_text()) * 1024 / 1e6)
    return peaks


def side_by_side(setting: Setting, rivals: Sequence[Pipeline]) -> list[Measurement]:
    """The run that measures memory also fills the page cache. The timed ones then take turns."""
    peaks = [peak_memory(setting, rival) for rival in rivals]
    runs: list[list[tuple[float, str]]] = [[] for _ in rivals]
    for _ in range(setting.runs):
        for rival, own in zip(rivals, runs):
            empty_scratch(setting)
            own.append(execute(setting, rival))
    return [Measurement(statistics.median(seconds for seconds, _ in own), peak,
                        [messages for _, messages in own]) for own, peak in zip(runs, peaks)]
