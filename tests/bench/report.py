"""Printing results as they come."""
from contextlib import contextmanager
from typing import Iterator

from system import Failed, Skipped


class Report:
    """Counts the targets that were missed, and the failures, which alone set the exit status."""

    def __init__(self) -> None:
        self.missed = 0
        self.failed = 0
        self.skipped = 0

    def heading(self, title: str, *lines: str) -> None:
        print(f"\n== {title}", *lines, sep="\n", flush=True)

    def row(self, name: str, *cells: str, remark: str = "") -> None:
        print(f"{name:<18}", *(f"{cell:>10}" for cell in cells), f" {remark}".rstrip(), flush=True)

    def judged(self, met: bool, target: str) -> str:
        self.missed += not met
        return f"{'meets' if met else 'MISSES'} {target}"

    def at_least(self, ratio: float, target: float) -> str:
        return self.judged(ratio >= target, f"{target:g}x")

    @contextmanager
    def attempt(self, name: str) -> Iterator[None]:
        """One measurement that is skipped or fails leaves the others to run."""
        try:
            yield
        except Skipped as why:
            self.skipped += 1
            self.row(name, remark=f"skipped: {why}")
        except Failed as why:
            self.failed += 1
            self.row(name, remark=f"FAILED: {why}")
