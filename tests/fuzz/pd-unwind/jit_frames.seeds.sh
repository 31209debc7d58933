#!/usr/bin/env bash
set -eu
[[ $(uname -m) == x86_64 ]] || exit 0
cc "${BASH_SOURCE[0]%/*}/../../programs/runtimes-jit.c" -o "$1/writer"
cd "$1"
./writer dump tables
rm writer
# A negative address would look like a long number, which the target passes over.
perl -0777 -pi -e 's/\xc8\xff\xff\xff/\0\0\0\0/' jit-*.dump
# The size chooses the machine.
truncate -s %4 jit-*.dump
