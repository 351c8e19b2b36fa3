#!/bin/sh
# Needs PyInstaller 6. The archive is what it adds to a program, but without an interpreter.
set -eu
cd "$(dirname "$0")"
python3 archive.py
