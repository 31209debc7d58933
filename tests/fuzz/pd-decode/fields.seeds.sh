#!/bin/bash
# fields.seeds.sh DIR: the evaluator's target takes the same input.
exec "$(dirname "$0")/../pd-format/print_fmt.seeds.sh" "$1"
