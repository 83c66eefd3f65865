#!/usr/bin/env bash
# Exports an encoder-decoder to int8 ONNX, in the layout that `summarize --model FOLDER` reads.
# With no arguments it makes the model that the tests and the benchmark use. Needs micromamba.
set -euo pipefail

cache=${XDG_CACHE_HOME:-$HOME/.cache}/plumbline
model=${1:-google-t5/t5-small}
folder=${2:-$cache/exported/t5-small}
[ -e "$folder" ] && exit 0

# conda-forge has a PyTorch without CUDA, a fifth the size of PyPI's.
tools=$cache/exporter
if [ ! -x "$tools/bin/optimum-cli" ]; then
  micromamba create -q -y -p "$tools" -c conda-forge python=3.11 pip pytorch-cpu=2.8 'libblas=*=*openblas'
  "$tools/bin/pip" install -q --no-compile 'optimum-onnx[onnxruntime]==0.1.0'
fi

work=$folder.partial
rm -rf "$work"
"$tools/bin/optimum-cli" export onnx --model "$model" --task text2text-generation-with-past "$work"
mkdir "$work/onnx"
"$tools/bin/python" - "$work" <<'PYTHON'
import sys
from onnxruntime.quantization import quantize_dynamic

for graph in ("encoder_model", "decoder_model_merged"):
    quantize_dynamic(
        f"{sys.argv[1]}/{graph}.onnx",
        f"{sys.argv[1]}/onnx/{graph}_quantized.onnx",
        extra_options={"EnableSubgraph": True},
    )
PYTHON
mv "$work"/{encoder_model,decoder_model_merged}.onnx "$work/onnx"
rm "$work"/*.onnx
mv "$work" "$folder"
