#!/bin/sh
# Needs clang and lld.
set -eu
cd "$(dirname "$0")"
clang --target=wasm32 -O2 -Wall -Werror -nostdlib -Wl,--no-entry -o example/marker.wasm marker.c
belay handler pack example/marker.wasm manifest.cue
