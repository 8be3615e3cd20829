// What a run starts from: scratch, pretrained networks, or both.
#pragma once

#include <snug/nas/fit/run_folder.hpp>
#include <snug/nas/transfer/source.hpp>

namespace snug {

class Starts {
 public:
  /// Loads what `RunSettings::from` names, and tells `run` how a user's own model wants its data read.
  Starts(Run& run, RunFolder& folder);
  /// The same for a search. If its winner `will_train` and nothing is named, photos get the default networks
  /// beside scratch, unless a setting is meant for scratch or the run is too short to compare the two.
  Starts(const FitSettings& settings, Run& run, RunFolder& folder, bool will_train);

  bool include_scratch() const { return include_scratch_; }
  /// Final once the data has been read.
  bool include_pretrained() const { return !names_.empty(); }
  bool is_own_model() const { return continued_ || (!sources_.empty() && sources_[0].is_own); }

  /// A model that is not cut but goes on learning as it is, or null. Only picture models are cut.
  const Model* continued() const { return continued_ ? &*continued_ : nullptr; }

  /// For a HeightChooser: the heights for scratch, with those for cuts within `objective`. This downloads the
  /// default networks; if that fails, it says so, and only scratch is left.
  std::vector<int> add_heights(const HeightRequest& request, const Objective& objective,
                               std::vector<int> for_scratch);
  /// Those for cuts, of the heights at which `data` was prepared.
  std::vector<int> heights_in(const TaskData& data) const;

  /// A resumed run loads them only if it still needs them.
  const std::vector<PretrainedSource>& sources();
  /// Once the folder is claimed: lets a resumed run read its data the same way, online or not.
  void record() const;

 private:
  /// Returns whether any of the default networks could be had.
  bool download_defaults();

  Run& run_;
  RunFolder& folder_;
  bool include_scratch_ = true;
  std::vector<std::string> names_;
  std::vector<PretrainedSource> sources_;
  std::vector<int> heights_;
  std::optional<Model> continued_;
};

}  // namespace snug
