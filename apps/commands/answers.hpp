// What `snug predict` does alike for every classifier.
#pragma once

#include <snug/data/io/folders.hpp>
#include <snug/nn/graph/model.hpp>
#include <snug/nn/reporting/summary.hpp>

namespace snug {

struct Answer {
  std::vector<float> probabilities;  // by label
  std::optional<bool> known;         // if the model has a novelty test
};

/// Each folder among `paths` gives way to the examples in it, at any depth.
std::vector<std::string> expand_folders(const std::vector<std::string>& paths, const Medium& medium);

/// As one JSON object about `file`, and as one line that begins with `heading`. `top` labels are shown.
Summary describe_answer(const Answer& answer, const Model& model, const std::string& file,
                        const std::string& heading, std::optional<int> top);

/// Prints what could be classified. Then throws an InputError if there are `errors`.
void print_answers(Summary& summary, const std::vector<std::string>& errors, double seconds, bool as_json);

}  // namespace snug
