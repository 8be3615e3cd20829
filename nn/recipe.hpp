#pragma once

#include <snug/data/batches.hpp>
#include <snug/nn/optimiser.hpp>
#include <snug/nn/schedule.hpp>

namespace snug {

/// How to train, apart from for how long.
struct Recipe {
  int batch = 128;
  /// A larger batch is run in parts of at most this many, each with its own batch norm statistics, and their
  /// gradients are added. 0 for no limit.
  int micro_batch = 0;
  int epochs = 20;  // if the user names no duration
  OptimiserSettings optimiser;
  Schedule schedule;
  Augmentation augmentation;
  float label_smoothing = 0;
  float drop_path = 0;         // reached at the end of the run, rising from zero
  float auxiliary_weight = 0;  // of the auxiliary tower's loss
  Start start = Start::random;
};

/// For runs of minutes on a processor. Only colour pictures are mirrored: grey ones are often writing.
/// The rate grows with `batch`; 0 is the default batch.
Recipe short_recipe(const MapShape& pictures, int batch = 0);

/// The final training of DARTS (Liu et al. 2019), at the batch and epochs that Cassimon et al. used.
Recipe darts_recipe();

}  // namespace snug
