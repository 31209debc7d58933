"""Holds pd-symbolize against llvm-symbolizer on addresses drawn from the functions of ELF files.

An address agrees if every level of its inline chain has the same function, file and line. Names are
compared mangled, since the demanglers differ in spelling, and any alias of the symbol will
do. Fails below 99.5%, or, with --race, if a peer is faster.
"""
import argparse
import bisect
import itertools
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple, Sequence

LEAST_AGREEMENT = 99.5
RUNS = 5


class Level(NamedTuple):
    function: str
    file: str
    line: int


class Function(NamedTuple):
    start: int
    size: int


def output_of(command: Sequence[str], text: str = "") -> str:
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def with_symbols(path: Path) -> Path:
    """The file's separate debug file, if it has one."""
    found = re.search(r"Build ID: (\w\w)(\w+)", output_of(["readelf", "-n", str(path)]))
    debug = Path(f"/usr/lib/debug/.build-id/{found[1]}/{found[2]}.debug") if found else path
    return debug if debug.exists() else path


def functions_of(path: Path) -> dict[Function, set[str]]:
    names: dict[Function, set[str]] = defaultdict(set)
    for line in output_of(["nm", "-S", "--defined-only", str(with_symbols(path))]).splitlines():
        fields = line.split()
        if len(fields) == 4 and fields[2] in "TtWi":
            names[Function(int(fields[0], 16), int(fields[1], 16))].add(fields[3].split("@")[0])
    return names


def draw(functions: Sequence[Function], count: int) -> list[int]:
    ends = list(itertools.accumulate(size for _, size in functions))
    addresses = []
    for byte in random.Random(1).sample(range(ends[-1]), min(count, ends[-1])):
        index = bisect.bisect(ends, byte)
        addresses.append(functions[index].start + functions[index].size - (ends[index] - byte))
    return addresses


def stream_of(path: Path, addresses: Sequence[int]) -> str:
    headers = output_of(["readelf", "-lW", str(path)])
    loads = [[int(number, 16) for number in found] for found in
             re.findall(r"LOAD +(\w+) +(\w+) +\w+ +(\w+)", headers)]
    lines = []
    for address in addresses:
        offset = next(address - start + at for at, start, size in loads if 0 <= address - start < size)
        name = f"file+{offset:#x}"
        lines.append(f"-\tevent\t-\t-\t-\t-\t1\tfile\t{name}\t{name}\t-"
                     f"\tframes=1|{offset:#x}|-\tmodules=file|file|{path}\n")
    return "".join(lines)


def level(function: str, file: str, line: int) -> Level:
    return Level(function, os.path.basename(file) if file != "-" else "", line)


def our_chains(stream: str) -> list[list[Level]]:
    chains = []
    for frame in re.findall(r"\tframes=([^\t]*)", output_of(["pd-symbolize", "--no-demangle", "--text"], stream)):
        parts = [re.sub(r"\\x(\w\w)", lambda code: chr(int(code[1], 16)), part) for part in frame.split("|")[6:]]
        chains.append([level(function, file, int(place.split(":")[0]))
                       for function, file, place in zip(parts[::3], parts[1::3], parts[2::3])])
    return chains


def their_chains(path: Path, listing: str) -> list[list[Level]]:
    # Given the stripped file, it would read the debug file's DWARF but not its symbols.
    answers = output_of(["llvm-symbolizer", f"--obj={with_symbols(path)}", "--no-demangle", "--output-style=JSON"], listing)
    return [[level(entry["FunctionName"], entry["FileName"], entry["Line"])
             for entry in reversed(json.loads(answer)["Symbol"])] for answer in answers.splitlines()]


def agree(ours: list[Level], theirs: list[Level], aliases: set[str]) -> bool:
    if not ours or ours[1:] != theirs[1:] or {ours[0].function, theirs[0].function.split("@")[0]} - aliases:
        return False
    # Without a line, llvm-symbolizer may take a file from the symbol table.
    return ours[0].line == theirs[0].line and (ours[0].file == theirs[0].file or not ours[0].line)


def best_seconds(command: Sequence[str], text: str) -> float:
    with tempfile.TemporaryFile("w+") as source:
        source.write(text)
        times = []
        for _ in range(RUNS):
            source.seek(0)
            started = time.perf_counter()
            subprocess.run(command, stdin=source, stdout=subprocess.DEVNULL, check=True)
            times.append(time.perf_counter() - started)
    return min(times)


def race(path: Path, stream: str, listing: str) -> tuple[str, bool]:
    """Everyone reads text, and writes inlines, lines and demangled names in their usual format."""
    ours = best_seconds(["pd-symbolize"], stream)
    peers = {"llvm-symbolizer": best_seconds(["llvm-symbolizer", f"--obj={path}"], listing),
             "addr2line": best_seconds(["addr2line", "-fiC", "-e", str(path)], listing)}
    words = "".join(f", {name} {seconds:.3f} s ({seconds / ours:.1f}x)" for name, seconds in peers.items())
    return f"; pd-symbolize {ours:.3f} s{words}", ours < min(peers.values())


def check(path: Path, options: argparse.Namespace) -> bool:
    names = functions_of(path)
    functions = sorted(names)
    if not functions:
        print(f"{path.name}: skipped, since it has no symbols and no debug file")
        return True
    addresses = draw(functions, options.addresses)
    stream, listing = stream_of(path, addresses), "".join(f"{address:#x}\n" for address in addresses)
    agreed = inlined = 0
    for address, ours, theirs in zip(addresses, our_chains(stream), their_chains(path, listing), strict=True):
        inlined += len(theirs) > 1
        if agree(ours, theirs, names[functions[bisect.bisect(functions, (address, 1 << 64)) - 1]]):
            agreed += 1
        elif options.explain:
            print(f"{address:#x}\n  ours   {[*map(tuple, ours)]}\n  theirs {[*map(tuple, theirs)]}")
    percent = 100 * agreed / len(addresses)
    times, won = race(path, stream, listing) if options.race else ("", True)
    print(f"{path.name}: {percent:.2f}% of {len(addresses)} addresses agree ({inlined} inlined){times}", flush=True)
    return won and percent >= LEAST_AGREEMENT


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--addresses", type=int, default=1000)
    parser.add_argument("--race", action="store_true", help="time the three tools")
    parser.add_argument("--explain", action="store_true", help="print each disagreement")
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()
    return not all([check(path.resolve(), options) for path in options.files])


if __name__ == "__main__":
    sys.exit(main())
