#include <algorithm>
#include <sstream>

#include <snug/nas/spaces/compact_description.hpp>
#include <snug/nas/spaces/cut_space.hpp>
#include <snug/nas/transfer/cut_description.hpp>
#include <snug/nas/transfer/source.hpp>
#include <snug/nn/pretrained/adaptation.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

constexpr std::string_view before_resolution = " at ", before_stop = " px up to ", before_widths = ", widths";

std::string_view between(std::string_view text, std::size_t begin, std::size_t end) {
  return text.substr(begin, end - begin);
}

/// Reads a width for each group that `cut` reaches. A "+" before an inner group's is only for the eye.
void read_widths(std::string widths, const Anatomy& anatomy, Cut& cut) {
  std::ranges::replace(widths, '+', ' ');
  std::istringstream words(widths);
  for (int index = 0; index < std::ssize(cut.widths); ++index) {
    if (!anatomy.uses(cut, index)) continue;
    const ChannelGroup& group = anatomy.groups()[index];
    std::string word;
    words >> word;
    const std::vector<int> possible = possible_widths(group);
    const auto width = std::ranges::find(possible, word, width_text);
    if (width == possible.end())
      fail<InputError>("expected the width of ", anatomy.graph()[group.first_layer].name, ", a multiple of ",
                       channel_step, " up to ", group.channels, ", but found '", word, "'");
    cut.widths[index] = *width;
  }
  if (std::string more; words >> more) fail<InputError>("there are too many widths, from '", more, "' on");
}

}  // namespace

bool describes_cut(std::string_view text) {
  const std::size_t stop = text.rfind(before_stop);
  return stop != std::string_view::npos && text.rfind(before_resolution, stop) != std::string_view::npos &&
         text.find(before_widths, stop) != std::string_view::npos;
}

Blueprint cut_blueprint(std::string_view text, const NetworkSize& size, const Observer& observer) {
  size.require_none("a cut of a pretrained network");
  const std::size_t stop_at = text.rfind(before_stop), resolution_at = text.rfind(before_resolution, stop_at),
                    widths_at = text.find(before_widths, stop_at);
  const std::string source(text.substr(0, resolution_at)),
      stop_name(between(text, stop_at + before_stop.size(), widths_at));
  int resolution = 0;
  std::istringstream(std::string(between(text, resolution_at + before_resolution.size(), stop_at))) >>
      resolution;
  if (resolution < 1 || resolution > compact_limits::max_resolution)
    fail<InputError>("expected 1 to ", compact_limits::max_resolution, " px");

  const Model whole = load_source(source, observer).model;
  const Anatomy anatomy(adapted_to(whole, whole.graph.task().input).graph);
  const auto stop = std::ranges::find(anatomy.stops(), stop_name,
                                      [&](int layer) { return last_filter_name(anatomy.graph(), layer); });
  if (stop == anatomy.stops().end()) fail<InputError>(source, " cannot stop at '", stop_name, "'");
  Cut cut = anatomy.uncut(resolution);
  cut.stop = *stop;
  read_widths(std::string(text.substr(widths_at + before_widths.size())), anatomy, cut);
  return {.build = [anatomy, cut](const Task& task, Purpose) { return anatomy.build(cut, task); },
          .input = {.height = resolution, .square = true, .fixed = true},
          .from = source};
}

}  // namespace snug
