#include <algorithm>
#include <cstdlib>

#include <cxxabi.h>

#include <snug/nas/signal/signal_space.hpp>
#include <snug/nas/spaces/registry.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

std::deque<SpaceKind>& registry() {
  static std::deque<SpaceKind> kinds{compact_space_kind(),  cell_space_kind(),      cut_space_kind(),
                                     language_space_kind(), recurrent_space_kind(), signal_space_kind()};
  return kinds;
}

std::string class_name(const SearchSpace& space) {
  const char* mangled = typeid(space).name();
  const std::unique_ptr<char, void (*)(void*)> readable(
      abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr), std::free);
  return readable ? readable.get() : mangled;
}

}  // namespace

const std::deque<SpaceKind>& space_kinds() { return registry(); }

void register_space(SpaceKind kind) {
  if (kind.name.empty() || !kind.task || !kind.make || !kind.read)
    fail("register_space: a space needs a name, a task, `make` and `read`");
  if (find_space(kind.name)) fail("register_space: there is a space '", kind.name, "' already");
  registry().push_back(std::move(kind));
}

const SpaceKind* find_space(const std::string& name) {
  const auto found = std::ranges::find(registry(), name, &SpaceKind::name);
  return found == registry().end() ? nullptr : &*found;
}

std::string space_list() {
  std::string list;
  for (const SpaceKind& kind : registry())
    list += (list.empty() ? "" : &kind == &registry().back() ? " or " : ", ") + kind.name;
  return list;
}

const SpaceKind& kind_of(const SearchSpace& space) {
  const std::string name = space.registered_name();
  if (const SpaceKind* kind = find_space(name)) return *kind;
  fail<InputError>(
      "the search space '", name.empty() ? class_name(space) : name,
      "' cannot be saved, since it is not registered; give it a registered_name, and call register_space");
}

std::vector<int> sizes_from(const JsonField& list, int largest) {
  std::vector<int> sizes;
  for (const JsonField& size : list.items(1)) sizes.push_back(size.whole_number(1, largest));
  return sizes;
}

std::pair<int, int> range_from(const JsonField& range, int lowest, int highest) {
  const std::vector<JsonField> ends = range.items(2, 2);
  const int minimum = ends[0].whole_number(lowest, highest);
  return {minimum, ends[1].whole_number(minimum, highest)};
}

void refuse_cell_range(const std::optional<std::pair<int, int>>& option) {
  if (option) fail<InputError>("--blocks is for the cells space, and --nodes for the recurrent one");
}

}  // namespace snug
