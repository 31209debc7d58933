#!/bin/sh
cp "$(dirname "$0")"/../../formats/samples-*.pd "$1"
