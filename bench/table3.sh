#!/usr/bin/env bash
# bench/table3.sh CIFAR SEARCH_STEPS TRAINING_STEPS is Table 3 of Cassimon et al. at a reduced size: ENAS's cells,
# and those of the paper's search without and with its limits. All are costed at the paper's size, and trained
# alike at 1 repeat and 8 filters.
set -euo pipefail
snug=$(dirname "$0")/../build/snug out=build/table3
common=(--data "$1" --flip yes --seed "${SEED:-1}")

"$snug" search "${common[@]}" --preset paper-cnn --no-limits --steps "$2" --out $out/unlimited >/dev/null
"$snug" search "${common[@]}" --preset paper-cnn --steps "$2" --out $out/limited >/dev/null
for cells in enas-cnn $out/unlimited $out/limited; do
  echo "$cells"
  "$snug" inspect "$cells" --device pi3b-paper | grep -E '^(RAM|latency)'
  "$snug" train "$cells" "${common[@]}" --repeats 1 --filters 8 --steps "$3" --out "$out/trained-${cells##*/}" | grep ^test
done
