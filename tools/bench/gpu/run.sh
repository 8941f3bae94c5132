#!/bin/sh
# Builds the kernels for this machine's GPU, then checks and times them. It needs only nvcc.
set -eu
cd "$(dirname "$0")"
"${NVCC:-nvcc}" -std=c++17 -arch="${ARCH:-native}" -diag-suppress=177,550 main.cu O0.cu O2.cu -o check
exec ./check "$@"
