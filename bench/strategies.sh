#!/usr/bin/env bash
# bench/strategies.sh DATA TIME STEPS BUDGET... searches for TIME with each strategy and three seeds, trains each
# winner for STEPS, and prints its validation accuracy. Runs have one thread each, and go side by side.
set -euo pipefail
snug=$(dirname "$0")/../build/snug folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

one() {
  local strategy=$1 seed=$2 data=$3 time=$4 steps=$5 out=$folder/$1-$2
  local common=(--data "$data" --seed "$seed" --threads 1)
  "$snug" search "${common[@]}" --strategy "$strategy" --time "$time" "${@:6}" --out "$out" >/dev/null 2>&1
  "$snug" train "$out" "${common[@]}" --steps "$steps" --out "$out/trained" 2>/dev/null |
    sed -n "s/^validation /$strategy, seed $seed:/p"
}

for seed in 0 1 2; do
  for strategy in reinforce evolution random; do
    while (($(jobs -r | wc -l) >= $(nproc))); do wait -n; done
    one "$strategy" "$seed" "$@" &
  done
done
wait
