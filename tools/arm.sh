#!/usr/bin/env bash
# Runs a tiny job, and the tests of the graphs and the sources, for linux/arm64 under emulation.
# It needs Debian's qemu-user and gcc-aarch64-linux-gnu. Its argument is a folder for the Arm system's files.
set -euo pipefail
root=$(realpath -m "$1")
emulate=(env -u POLYVIEW_ORT_LIB "XDG_CACHE_HOME=$root/cache" qemu-aarch64 -cpu neoverse-n1 -L "$root")
cd "$(dirname "$0")/.."
export GOARCH=arm64 CGO_ENABLED=1 CC=aarch64-linux-gnu-gcc
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# ONNX Runtime crashes on the host's /proc/cpuinfo, which QEMU 7 shows unless the Arm root has its own.
mkdir -p "$root/proc"
ln -sfn /usr/aarch64-linux-gnu/lib "$root/lib"
for ((core = 0; core < $(nproc --all); core++)); do
  printf 'processor\t: %d\nCPU implementer\t: 0x41\nCPU architecture: 8\nCPU variant\t: 0x4\nCPU part\t: 0xd0c\nCPU revision\t: 1\n\n' $core
done >"$root/proc/cpuinfo"

polyview() { "${emulate[@]}" "$scratch/polyview" "$@"; }
tests() { go test -vet=off -p 1 -timeout 1h -exec "${emulate[*]}" "$@"; }

go build -o "$scratch" ./cmd/polyview
polyview setup

inputs=orchestrator/testdata/c6b2345
polyview finetune --task ner --encoder $inputs/encoder --train $inputs/source.txt --epochs 30 --lr 0.01 --head-lr 0.01 --out "$scratch/model"
polyview extract --source "$scratch/model" --input $inputs/text.txt --precision int8 --store "$scratch/store"
for precision in fp32 int8; do
  polyview predict --model "$scratch/model" --input $inputs/source.txt --precision $precision --output "$scratch/$precision.txt"
done
cmp "$scratch/fp32.txt" "$scratch/int8.txt"

tests ./graphs ./orchestrator/source
