"""parse_library.py SECONDS: parse, compile and dump the standard library, for that much CPU time.

Compiling alone would flatter pd: the parser's recursion gives most samples a stack of their own,
and perf pays for each.
"""
import ast
import itertools
import json
import sys
import sysconfig
import time
from pathlib import Path


def main(seconds: float) -> None:
    for path in itertools.cycle(sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))):
        tree = ast.parse(path.read_bytes())
        compile(tree, path, "exec")
        json.loads(json.dumps(ast.dump(tree).split("(")))
        if time.process_time() >= seconds:
            return


main(float(sys.argv[1]))
