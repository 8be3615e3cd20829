// A performance predictor: the accuracy that a picture network will have after training from scratch.
//
// It is a scaling law for the odds of an error, (1 - accuracy) / accuracy:
//
//   odds = exp(sum_i (capacity_i + data_i ln pictures) feature_i) + exp(sum_i learning_i feature_i) /
//   seen^exponent
//
// The first term is what no training can mend, and the second shrinks with the pictures that training has
// seen. bench/forecast/ fits the coefficients to real trainings.
//
// A search would exploit the law where few trainings hold it, so an unusual shape also counts against a
// network.
#pragma once

#include <snug/nn/graph/graph.hpp>

namespace snug {

/// How much training a network gets.
struct Effort {
  double pictures;     // in the training set
  double seen;         // steps x batch, or as many as the same time would allow at the full resolution
  bool rises = false;  // whether the recipe has a rising resolution
};

/// The logarithm of the odds of an error, on data of usual difficulty. Other data adds about the same to it
/// for every network.
double forecast_log_odds(const Graph& graph, const Effort& effort);

/// The time of a training step, in units that are the same for all networks on one machine.
double step_cost(const Graph& graph, int batch);

double accuracy_of(double log_odds);
/// For an `accuracy` on this many `examples`. Half a right and half a wrong answer are added to keep it
/// finite.
double log_odds_of(double accuracy, int examples);

}  // namespace snug
