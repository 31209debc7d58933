#!/bin/sh
cp "$(dirname "$0")"/../../formats/samples-* "$1"
