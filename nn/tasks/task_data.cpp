#include <snug/nn/tasks/task_data.hpp>
#include <snug/tensor/error.hpp>

namespace snug {

Model TestData::quantised(const Model& /*model*/, const QuantiseSettings& /*settings*/) const {
  fail<InputError>("only a float32 picture model can be quantised");
}

Json TaskData::identity() const {
  return {{"data", checksum()},
          {"labels", snug::checksum(to_text(labels()))},
          {"test", test_checksum()},
          {"contents", contents()}};
}

}  // namespace snug
