#include <snug/nn/export/export.hpp>
#include <snug/nn/io/front_end_json.hpp>
#include <snug/nn/models/recurrent.hpp>

namespace snug {

std::string export_metadata(const Model& model) {
  const auto [input, classes, text] = model.graph.task();
  if (text) {  // the network alone, which takes the words without a row for <unk>
    const std::vector labels(model.labels.begin(), model.labels.begin() + embedding_of(model.graph).entries);
    return to_text({{"tokens", token_rule_names[static_cast<int>(model.tokens)]}, {"labels", labels}});
  }
  Json json{{"input", {input.height, input.width, input.channels}}};
  if (const std::optional<FrontEnd>& front_end = input.framing.front_end) {
    json["front_end"] = front_end_recipe(*front_end);
    if (input.runs_per_answer() > 1) json["runs"] = input.runs_per_answer();
  } else {
    json["resize"] = input.framing.resize_rule();
  }
  if (const ValueRange range = input.framing.range; range != ValueRange{})
    json["range"] = {range.low, range.high};
  json["labels"] = model.labels;
  if (!model.credit.empty()) json["credit"] = model.credit;
  return to_text(json);
}

}  // namespace snug
