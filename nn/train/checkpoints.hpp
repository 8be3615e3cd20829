// The state of the loops that are running, as one file. docs/formats.md describes it.
#pragma once

#include <functional>
#include <memory>

#include <snug/nn/train/state.hpp>
#include <snug/tensor/stopwatch.hpp>

namespace snug {

class Checkpoints {
 public:
  using Keep = std::function<void(const State&)>;

  /// Whenever a loop could be saved and `due` says so, `write` gets the file. It may throw to end the run.
  /// `clock` is the whole run's, and is saved too.
  Checkpoints(Stopwatch& clock, std::function<bool()> due, std::function<void(const TensorFile&)> write);
  ~Checkpoints();

  /// Loops that start after this go on from where `bytes` has them. Throws an InputError if it is damaged.
  void restore(std::string_view bytes);

  /// While it lives, every checkpoint calls `keep`. So does its constructor, if there is a state to go on
  /// from. Loops may nest. Without `checkpoints` it does nothing.
  class Loop {
   public:
    Loop(Checkpoints* checkpoints, const std::string& name, Keep keep);
    ~Loop();
    Loop(const Loop&) = delete;
    Loop& operator=(const Loop&) = delete;

    /// Call where the state is whole: running on from it must give what running on from here does.
    void offer() const;

   private:
    Checkpoints* checkpoints_;
  };

 private:
  void save();

  Stopwatch& clock_;
  std::function<bool()> due_;
  std::function<void(const TensorFile&)> write_;
  std::vector<std::pair<std::string, Keep>> running_;  // outermost first, by paths such as "search/training/"
  std::unique_ptr<nlohmann::json> earlier_;            // by the same paths
  NamedTensors earlier_tensors_;
};

}  // namespace snug
