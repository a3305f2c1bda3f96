#!/bin/sh
# Prints the path of a library for POLYVIEW_ORT_TRAINING_LIB, building it on first need. Linux on x86-64 only.
# It is Microsoft's onnxruntime-training-cpu 1.19.2, unchanged, behind bridge.c. No Python runs in it.
set -eu
wheel_sha256=9b3cde497eb76af75ecae2eb2a4e3a8b2477da0b833315a3d5e2c63f0dc8d5d6
module=onnxruntime_pybind11_state.cpython-311-x86_64-linux-gnu.so
bridge=$(cd "$(dirname "$0")" && pwd)/bridge.c
dir=${XDG_CACHE_HOME:-$HOME/.cache}/polyview-dev/training-api-1.19.2

if [ ! -f "$dir/bridge.so" ]; then
  mkdir -p "$dir"
  scratch=$(mktemp -d "$dir/partial.XXXXXX")
  trap 'rm -rf "$scratch"' EXIT
  cd "$scratch"
  python3 -m pip download --quiet --no-deps --only-binary=:all: --python-version=3.11 \
    --platform=manylinux_2_28_x86_64 onnxruntime-training-cpu==1.19.2 >&2
  echo "$wheel_sha256 " ./*.whl | sha256sum --check --quiet >&2
  python3 -m zipfile --extract ./*.whl .
  mv "onnxruntime/capi/$module" .
  # The loader wants the interpreter's symbols, though the C API uses none.
  nm --dynamic --undefined-only "$module" | awk '$2 ~ /^_?Py/ { print "char " $2 "[1];" }' >unused.c
  cc -shared -fPIC -o bridge.so "$bridge" unused.c -L. -l":$module" -Wl,-rpath,'$ORIGIN'
  mv "$module" bridge.so "$dir"
fi
echo "$dir/bridge.so"
