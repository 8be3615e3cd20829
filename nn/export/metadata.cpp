#include <snug/nn/export/export.hpp>
#include <snug/nn/graph/json.hpp>

namespace snug {

std::string export_metadata(const Model& model) {
  const auto [input, classes, text] = model.graph.task();
  if (text)
    return to_text({{"tokens", token_rule_names[static_cast<int>(model.tokens)]}, {"labels", model.labels}});
  return to_text({{"input", {input.height, input.width, input.channels}},
                  {"resize", input.framing.resize_rule()},
                  {"labels", model.labels}});
}

}  // namespace snug
