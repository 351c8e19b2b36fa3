#!/bin/sh
# Builds libxul.so, whose sources seem to be in /builds/gecko. Needs g++ for x86-64.
set -eu
cd "$(dirname "$0")"
g++ -std=c++17 -O1 -g -fPIC -fno-exceptions -fcf-protection -I. -ffile-prefix-map="$PWD"=/builds/gecko \
	-shared -nostdlib -Wl,--build-id,-z,noseparate-code,-z,norelro \
	dom/base/Element.cpp layout/Frame.cpp random/Random.cpp domain/Domain.cpp -o libxul.so
