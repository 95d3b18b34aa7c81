#!/bin/sh
# Lets a real model loop with and without `pawl proxy`, and prints the tokens that it generated.
# It needs dist/pawl, micromamba and Python 3, puts about 1.5 GB into .tools/, and keeps one core busy for minutes.
set -eu

cd "$(dirname "$0")/.."
scripts/tools.sh node js llama-cpp smollm2
exec nice .tools/node/bin/node benches/node/real-model.mjs .tools/llama-cpp/bin/llama-server .tools/smollm2/model.gguf
