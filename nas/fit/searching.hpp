// The search as `snug search` and `snug fit` run it: from their options to files in a run folder.
#pragma once

#include <snug/apps/cli/search_options.hpp>
#include <snug/apps/devices.hpp>
#include <snug/apps/run_files.hpp>
#include <snug/apps/run_folder.hpp>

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

  /// A network that fits, about as large as the winner will be.
  Graph first_guess() const;

  struct Winner {
    Summary summary;  // on the leader

    Graph graph;
  };
  /// Searches, unless the folder, which must be claimed, holds the finalists already, and times them if the
  /// limits call for that.
  Winner run(const Duration& duration);

 private:
  Problem problem() const { return {*space_, data_->task(), searched_}; }
  /// Takes the space of the search in `folder`, and returns its weights and the checksum of its data.
  std::pair<NamedTensors, Json> adopt_space(const std::filesystem::path& folder);
  void load_data();
  void set_objective(const std::vector<std::string>& labels, bool text, int examples);
  /// Throws NothingFits for the user's limits, and an InputError if only the time to train is in the way.
  Architecture require_fitting() const;
  SearchSettings search_settings(const Duration& duration);
  void search_and_save(const SearchSettings& settings);
  void save_first_guesses() const;
  /// Picks the winner among the finalists, and describes it.
  Architecture deliver(Summary& summary) const;

  const SearchOptions& options_;
  RunOptions& run_;
  const Measuring& measuring_;
  RunFolder& folder_;
  double training_seconds_;
  double trainable_macs_ = 0;  // of a network that can be trained well in that time
  Objective objective_, searched_;
  std::optional<Data> data_;
  std::unique_ptr<SearchSpace> space_;
  NamedTensors earlier_weights_;
};

}  // namespace snug
