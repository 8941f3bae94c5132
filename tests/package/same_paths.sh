#!/usr/bin/env bash
# usage: same_paths.sh SOURCE BINARY VIEW COMMAND...
#
# A compiler launcher for a project that holds tc-rewrite in SOURCE and builds it in BINARY. Paths are part of ccache's
# keys, so this gives tc-rewrite's sources those that they have in its own build: `../ir/type.cpp` and `-Iinclude`.
# VIEW has a link to each entry of SOURCE, and VIEW/build one to each of BINARY.
source=$1 binary=$2 view=$3
shift 3
[[ ${*: -1} == "$source"/* ]] || exec "$@"

command=() previous=
for word in "$@"; do
  if [[ $previous =~ ^-(o|MF)$ ]]; then
    word=$PWD/$word
  else
    word=${word/"$binary"\//}
    word=${word/"$source"\//../}
  fi
  command+=("$word")
  previous=$word
done
cd "$view/build" && exec "${command[@]}"
