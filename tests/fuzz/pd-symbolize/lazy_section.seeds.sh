#!/usr/bin/env bash
set -eu
python3 - "$1" <<'END'
import struct, sys, zlib
for unit, count in (40, 5), (69905, 31):
    plain = (struct.pack("<I", unit - 4) + b"u" * (unit - 4)) * count
    with open(f"{sys.argv[1]}/units-{count}", "wb") as seed:
        seed.write(struct.pack("<I", len(plain) - 1) + zlib.compress(plain))
END
