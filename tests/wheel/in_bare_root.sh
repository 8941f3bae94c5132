#!/usr/bin/env bash
# in_bare_root.sh ROOT WHEEL NEIGHBOURS: runs test_wheel.py in a Debian 12 that has Python and nothing else. ROOT is
# made on first use. NEIGHBOURS is a folder that holds a wheel of z3-solver.
set -euo pipefail
readonly root=$1 wheel=$2 neighbours=$3
here=$(dirname "${BASH_SOURCE[0]}")

if [[ ! -f $root/complete ]]; then
  rm -rf --one-file-system "$root"
  debootstrap --variant=minbase --include=python3,python3-venv bookworm "$root"
  touch "$root/complete"
fi

readonly work=$root/check
rm -rf "$work"
mkdir -p "$work/wheels" "$work/llvm"
cp "$wheel" "$neighbours"/*.whl "$work/wheels"
cp "$here"/*.py "$here/../../examples/bias_clamp.ir" "$work"

# Another LLVM, with the libraries that the root lacks, where only a test that asks for it finds it.
readonly llvm=/usr/lib/llvm-19/lib/libLLVM.so.19.1
for library in "$llvm" $(ldd "$llvm" | awk '$2 == "=>" { print $3 }'); do
  [[ -e $root$library ]] || cp "$library" "$work/llvm"
done

# The mount of /proc ends with the namespace.
unshare --mount --pid --fork --mount-proc="$root/proc" chroot "$root" \
  env -i --chdir=/check PATH=/usr/bin:/usr/sbin HOME=/check python3 test_wheel.py --verbose
