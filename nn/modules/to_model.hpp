// From a module to what the rest of snug works with.
#pragma once

#include <snug/data/corpus.hpp>
#include <snug/nn/graph/model.hpp>
#include <snug/nn/modules/data_loader.hpp>
#include <snug/nn/modules/recurrent.hpp>

namespace snug::nn {

/// The graph of `module`, in its present mode, for one input of `shape`: to cost it, or to give it to
/// `train`. Throws if its `forward` uses an operation that a graph cannot hold.
Graph to_graph(Module& module, const MapShape& shape);

/// A picture classifier in eval mode, with a copy of its weights: to save, quantise, export or run. It
/// carries the class names, normalisation, framing and fingerprints of the data that it was trained on. The
/// module's own mode stays as it is.
Model to_model(Module& module, const DataLoader& training);
Model to_model(Module& module, const ImageSet& training, const Normalisation& normalisation);

/// A language model, with the vocabulary, token rule and fingerprints of its training text.
Model to_model(const LanguageModel& module, const Corpus& training);

}  // namespace snug::nn
