"""Whatever state the cache is in, a report is the same."""
import dataclasses
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator, Sequence

from measure import Pipeline, checked_run
from report import Report
from system import Failed, Setting

AT_ONCE = 8


@contextmanager
def empty_cache(setting: Setting) -> Iterator[Setting]:
    """The setting, with a cache of its own that lasts as long as the block."""
    with tempfile.TemporaryDirectory(prefix="cache.", dir=setting.data) as folder:
        yield dataclasses.replace(setting, cache=Path(folder))


def entries(setting: Setting) -> list[Path]:
    assert setting.cache
    return [path for path in setting.cache.rglob("*") if path.is_file()]


def expect_same(cold: str, digests: Sequence[str], state: str) -> None:
    if set(digests) != {cold}:
        raise Failed(f"the report differs {state}")


def flip_bytes(content: bytes) -> bytes:
    flipped = bytearray(content)
    middle = slice(len(content) // 2, None, 997)
    flipped[middle] = bytes(byte ^ 0xff for byte in content[middle])
    return bytes(flipped)


def cut_short(content: bytes) -> bytes:
    return content[:len(content) // 2]


def check(setting: Setting, report: Report, name: str, stages: Pipeline) -> None:
    cold = checked_run(setting, stages).digest
    with empty_cache(setting) as warm, ThreadPoolExecutor(AT_ONCE) as pool:
        runs = pool.map(lambda _: checked_run(warm, stages).digest, range(AT_ONCE))
        expect_same(cold, list(runs), f"when {AT_ONCE} runs fill one cache")
        expect_same(cold, [checked_run(warm, stages).digest], "with a warm cache")
        sizes = [path.stat().st_size for path in entries(warm)]
        for damage in (flip_bytes, cut_short):
            for path in entries(warm):
                content = damage(path.read_bytes())
                path.chmod(0o600)
                path.write_bytes(content)
            expect_same(cold, [checked_run(warm, stages).digest], "with a damaged cache")
    report.row(name, str(len(sizes)), f"{sum(sizes) / 1e6:.1f}", remark="the same")
