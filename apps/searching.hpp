// The search as `snug search` and `snug fit` run it: from their options to files in a run folder.
#pragma once

#include <snug/apps/devices.hpp>
#include <snug/apps/run_files.hpp>
#include <snug/apps/run_folder.hpp>
#include <snug/apps/search_options.hpp>

namespace snug {

class Searching {
 public:
  /// Loads the data and sets up the space. With `training_seconds`, that leaves out networks that would be
  /// too slow to train in them. Throws NothingFits.
  Searching(const SearchOptions& options, RunOptions& run, const Measuring& measuring, RunFolder& folder,
            double training_seconds = 0);

  Data& data() { return *data_; }
  /// With the user's limits alone.
  const Objective& objective() const { return objective_; }

  struct Winner {
    Summary summary;  // on the leader

    Graph graph;
  };
  /// Searches, unless the folder, which must be claimed, holds the finalists already, and times them if the
  /// limits call for that.
  Winner run(const Duration& duration);

 private:
  Problem problem() const { return {*space_, data_->task(), searched_}; }
  void load_data(const std::unique_ptr<SearchSpace>& earlier, double training_seconds);
  void search_and_save(const Duration& duration);
  /// Picks the winner among the finalists, and describes it.
  Architecture deliver(Summary& summary) const;

  const SearchOptions& options_;
  RunOptions& run_;
  const Measuring& measuring_;
  RunFolder& folder_;
  Objective objective_, searched_;
  std::optional<Data> data_;
  std::unique_ptr<SearchSpace> space_;
  NamedTensors earlier_weights_;
};

}  // namespace snug
