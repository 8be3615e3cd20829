#include <snug/nn/export/export.hpp>
#include <snug/nn/io/json.hpp>

namespace snug {

std::string export_metadata(const Model& model) {
  const auto [input, classes, text] = model.graph.task();
  if (text)
    return to_text({{"tokens", token_rule_names[static_cast<int>(model.tokens)]}, {"labels", model.labels}});
  Json json{{"input", {input.height, input.width, input.channels}}, {"resize", input.framing.resize_rule()}};
  if (const ValueRange range = input.framing.range; range != ValueRange{})
    json["range"] = {range.low, range.high};
  json["labels"] = model.labels;
  if (!model.credit.empty()) json["credit"] = model.credit;
  return to_text(json);
}

}  // namespace snug
