#!/usr/bin/env bash
# Runs the tests that touch ONNX Runtime, and a tiny job, for linux/arm64 under emulation.
# It needs Debian's qemu-user and gcc-aarch64-linux-gnu. Its argument is a folder for the runtime's Arm build.
set -euo pipefail
emulate=(env -u POLYVIEW_ORT_LIB "XDG_CACHE_HOME=$(realpath -m "$1")" qemu-aarch64 -L /usr/aarch64-linux-gnu)
cd "$(dirname "$0")/.."
export GOARCH=arm64 CGO_ENABLED=1 CC=aarch64-linux-gnu-gcc
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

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

tests ./graphs ./graphs/encoder ./graphs/task ./orchestrator/network ./orchestrator/source
tests ./runtime -run 'AdamW|Weight'
tests ./orchestrator -run 'TestEveryMethodComputesWhatIsPinned/ner|Released'
