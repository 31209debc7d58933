#!/bin/sh
cp "$(dirname "$0")"/../../formats/samples-*.txt "$1"
