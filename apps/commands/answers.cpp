#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include <snug/apps/cli/output.hpp>
#include <snug/apps/cli/terminal.hpp>
#include <snug/apps/commands/answers.hpp>
#include <snug/data/layout/passed_over.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/isa.hpp>

namespace snug {

std::vector<std::string> expand_folders(const std::vector<std::string>& paths, const Medium& medium) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    if (std::error_code absent; !std::filesystem::is_directory(path, absent)) {
      files.push_back(path);
      continue;
    }
    const std::size_t before = files.size();
    PassedOver passed_over(path);
    for (const std::filesystem::path& file : visible_files(path)) {
      if (medium.is_example(file)) {
        files.push_back(file);
      } else {
        passed_over.add_other_file(file, medium.noun);
      }
    }
    if (files.size() == before) fail<InputError>(path, ": holds no ", medium.noun, "s");
    for (const std::string& sentence : passed_over.sentences()) warn(sentence);
  }
  return files;
}

Summary describe_answer(const Answer& answer, const Model& model, const std::string& file,
                        const std::string& heading, std::optional<int> top) {
  const std::vector<float>& probabilities = answer.probabilities;
  std::vector<int> ranked(probabilities.size());
  std::iota(ranked.begin(), ranked.end(), 0);
  std::ranges::stable_sort(ranked, std::greater(), [&](int label) { return probabilities[label]; });
  ranked.resize(std::min<std::size_t>(top.value_or(1), ranked.size()));

  Json entry{{"input", file},
             {"label", model.labels[ranked[0]]},
             {"probability", probabilities[ranked[0]]},
             {"probabilities", probabilities}};
  if (answer.known) entry["known"] = *answer.known;
  std::string line = heading + ":";
  for (const int label : ranked) {
    line += fmt::format("{} {} ({:.1f}%)", label == ranked[0] ? "" : ",", model.labels[label],
                        100 * probabilities[label]);
    if (top) entry["top"].push_back({{"label", model.labels[label]}, {"probability", probabilities[label]}});
  }
  if (answer.known == false)
    line += fmt::format(", but unlike the training {}s", model.graph[0].framing.noun());
  return {entry, {line}};
}

void print_answers(Summary& summary, const std::vector<std::string>& errors, double seconds, bool as_json) {
  summary.json.update({{"seconds", seconds}, {"isa", isa().name}});
  if (!summary.lines.empty()) print(summary, as_json);
  for (std::size_t i = 0; i + 1 < errors.size(); ++i) say("snug: " + errors[i]);
  if (!errors.empty()) throw InputError(errors.back());
}

}  // namespace snug
