// Reading and scoring text, as the commands show it.
#pragma once

#include <snug/apps/cli/summary.hpp>
#include <snug/data/corpus.hpp>
#include <snug/nn/graph/model.hpp>

namespace snug {

/// Says what it found, and what it passed over.
Corpus read_corpus(const std::string& path, const CorpusSettings& settings, bool by_position);

/// On the test split.
void add_perplexity(Summary& summary, const Model& model, const Corpus& corpus);

/// On all the text at `path` that `model` has not seen.
void add_unseen_perplexity(Summary& summary, const Model& model, const std::string& path,
                           const std::string& encoding);

}  // namespace snug
