#include <algorithm>
#include <cerrno>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <snug/nas/fit/run_files.hpp>
#include <snug/nas/fit/run_folder.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/nn/io/new_files.hpp>
#include <snug/nn/reporting/formatting.hpp>
#include <snug/nn/train/broadcast.hpp>

namespace snug {
namespace {

namespace fs = std::filesystem;

/// The options that shape the result, or those that name its inputs. The latter count by their contents.
Json options_to_json(const CommandLine& given, bool inputs) {
  Json options = Json::object();
  for (const auto& [name, value] : given) {
    const bool idle = name == "--out" || name == "--json" || name == "--threads" ||
                      name == "--checkpoint-every" || name.starts_with("--measure-");
    if (!idle && inputs == (name == "--data" || name == "ARCH")) options[name] = value;
  }
  return options;
}

bool same(const Json& a, const Json& b, const char* key) {
  return to_text(a.value(key, Json())) == to_text(b.value(key, Json()));
}

}  // namespace

Json read_record(const fs::path& folder) {
  return parse_file(folder / record_file, [](const std::string& text) {
    Json record = parse_json(text);
    require_format(record, run_format, run_version);
    return record;
  });
}

bool FolderLock::take(const fs::path& folder) {
  release();
  descriptor_ = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  // A file system without such locks is no reason to refuse.
  return descriptor_ < 0 || flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

void FolderLock::release() {
  if (descriptor_ >= 0) close(std::exchange(descriptor_, -1));
}

RunFolder::RunFolder(const std::string& command, const CommandLine& options, Run& run)
    : run_(run),
      record_{{"format", run_format},
              {"version", run_version},
              {"command", command},
              {"options", options_to_json(options, false)},
              {"sources", options_to_json(options, true)},
              {"inputs", nullptr},
              {"recorded", Json::object()}},
      checkpoints_(
          run.clock,
          [this] {
            return claimed_ &&
                   (should_stop() || since_checkpoint_.seconds() >= run_.settings.checkpoint_seconds);
          },
          [this](const TensorFile& file) { write_checkpoint(file); }) {
  const Json begun = json_from_leader([&] {
    run.settings.out.empty() ? choose_folder(true) : open(run.settings.out);
    return is_same_command() ? Json{{"version", earlier_["version"]},
                                    {"recorded", earlier_.value("recorded", Json::object())}}
                             : Json::object();
  });
  has_begun_ = !begun.empty();
  record_.update(begun);
  if (is_of_first_version()) run.data.keep_first_defaults();
  if (run.time_limit()) ignore_suspensions();
}

void RunFolder::open(const fs::path& path) {
  path_ = path;
  if (!lock_.take(path)) fail<InputError>(path.string(), ": another snug is running in this folder");
  std::error_code absent;
  earlier_ = exists(path / record_file, absent) ? read_record(path) : Json::object();
}

void RunFolder::choose_folder(bool may_resume) {
  for (int number = 1;; ++number) {
    const fs::path path = "runs/" + record_["command"].get<std::string>() + "-" + std::to_string(number);
    if (std::error_code absent; !exists(path, absent)) return open(path);
    if (!may_resume) continue;
    try {
      open(path);
      if (is_same_command() && same(earlier_, record_, "sources") && !earlier_.contains("result")) return;
    } catch (const InputError&) {
      continue;  // in use, or not a run that this snug can go on with
    }
  }
}

bool RunFolder::is_same_command() const {
  return same(earlier_, record_, "command") && same(earlier_, record_, "options");
}

void RunFolder::claim(const Json& inputs, const std::vector<std::string>& files) {
  const Json taken = json_from_leader([&] {
    take(inputs, files);
    return Json{{"inputs", inputs}, {"recorded", record_["recorded"]}, {"finished", finished_.has_value()}};
  });
  if (to_text(taken["inputs"]) != to_text(inputs))
    fail<InputError>("this machine's data or network is not the same as rank 0's");
  if (taken["finished"]) return run_.dismiss_other_ranks();
  record_["recorded"] = taken["recorded"];
  run_.forgive_loading();
  claimed_ = is_leader();
  if (claimed_) write_record();
  since_checkpoint_ = {};
  if (run_.observer.on_start) run_.observer.on_start();
}

std::string RunFolder::changed_inputs() const {
  const Json before = earlier_.value("inputs", Json::object()), &now = record_["inputs"];
  const auto differs = [&](const char* key) { return before.contains(key) && !same(before, now, key); };
  if (differs("contents"))
    return "the data has changed: it held " + before.value("contents", "") + ", and now holds " +
           now.value("contents", "");
  if (differs("labels")) return "the data has changed: its labels or words are not the same";
  if (differs("data")) return "the data has changed: its training examples are not the same";
  if (differs("test")) return "the data has changed: its test split is not the same";
  return differs("graph") ? "the network has changed" : "";
}

void RunFolder::take(const Json& inputs, std::vector<std::string> files) {
  record_["inputs"] = inputs;
  const std::string change = is_same_command() ? changed_inputs() : "";
  // The first version recorded too little to tell changed data from data that is now split or read better.
  const bool read_anew = !change.empty() && is_of_first_version() && !earlier_["inputs"].contains("contents");
  const auto is_same_run = [&] { return is_same_command() && (read_anew || changed_inputs().empty()); };
  if (run_.settings.out.empty() && !is_same_run()) {
    const fs::path stopped = path_;
    choose_folder(false);
    if (!change.empty())
      run_.observer.warn("The stopped run in " + stopped.string() + " cannot go on, since " + change +
                         ". It stays as it is, and this one starts afresh in " + path_.string() + ".");
  }
  make_folder(path_);
  open(path_);

  files.insert(files.end(), {checkpoint_file, details_file, report_file});
  if (!is_same_run()) {
    if (earlier_.contains("result") ||
        std::ranges::any_of(files, [&](const std::string& file) { return exists(path_ / file); })) {
      if (change.empty())
        fail<InputError>(path_.string(), ": holds the results of another command; choose another --out");
      fail<InputError>(path_.string(), ": since this run began, ", change,
                       ". Put that back to go on, or choose another --out");
    }
    if (!change.empty() && is_same_command())
      run_.observer.warn("Since the run in " + path_.string() + " began, " + change +
                         ". It had saved nothing, and starts afresh.");
    // Of what another run recorded, only this has had a part in the inputs.
    Json& recorded = record_["recorded"];
    recorded = recorded.contains(training_speed_key)
                   ? Json{{training_speed_key, recorded[training_speed_key]}}
                   : Json::object();
  } else if (earlier_.contains("result") && exists(path_ / files.at(0))) {
    finished_ = {earlier_["result"], earlier_.at("summary")};
    run_.observer.note(path_.string() + " holds the finished results of this command.");
    if (read_anew)
      run_.observer.warn(
          "The data has changed, or is split differently by this release. These results are for the data as "
          "it was; choose another --out for new ones.");
  } else if (read_anew) {
    set_progress_aside("the data has changed, or is split differently by this release");
  }
}

void RunFolder::set_progress_aside(const std::string& reason) {
  run_.observer.warn("The " +
                     std::string(exists(path_ / finalists_file)
                                     ? "search in " + path_.string() + " is kept, but its training"
                                     : "run in " + path_.string()) +
                     " starts again, since " + reason + ".");
  record_["recorded"].erase("training");
  if (!is_leader()) return;
  for (const char* file : {checkpoint_file, model_file, float_file}) {
    if (exists(path_ / file)) fs::rename(path_ / file, path_ / ("earlier-" + std::string(file)));
  }
}

void RunFolder::restore_report() const {
  if (run_.observer.draw_report && !exists(path_ / report_file))
    write_file(path_ / report_file, run_.observer.draw_report(path_, earlier_));
}

void RunFolder::resume() {
  if (std::exchange(has_resumed_, true) || !has(checkpoint_file)) return;
  const double before = run_.clock.seconds();
  const std::string bytes = from_leader([&] { return read_file(path_ / checkpoint_file, UINT64_MAX); });
  try {
    checkpoints_.restore(bytes);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& damage) {
    fail<InputError>((path_ / checkpoint_file).string(), ": ", cause_of(damage),
                     ". Without that file, the run starts its search or its training again");
  }
  run_.observer.note("Going on from the checkpoint in " + path_.string() + ", made after " +
                     format_clock(run_.clock.seconds() - before) + ".");
}

bool RunFolder::has(const std::string& file) const {
  return json_from_leader([&] { return exists(path_ / file); });
}

Json RunFolder::once(const std::string& name, const std::function<Json()>& find) {
  if (!has_recorded(name)) record(name, json_from_leader(find));
  return record_["recorded"][name];
}

RecordedAnswer RunFolder::recorded_answers() {
  return [this](const char* name, const std::function<std::optional<bool>()>& find) {
    const Json answer = once(name, [&] {
      const std::optional<bool> found = find();
      return found ? Json(*found) : Json();
    });
    return answer.is_null() ? std::nullopt : std::optional(answer == true);
  };
}

void RunFolder::record(const std::string& name, const Json& value) {
  record_["recorded"][name] = value;
  if (claimed_) write_record();
}

void RunFolder::forget(const std::string& name) { record_["recorded"].erase(name); }

void RunFolder::write_record() const { write_file(path_ / record_file, to_text(record_, 2) + '\n'); }

void RunFolder::write_checkpoint(const TensorFile& file) {
  if (should_stop() && run_.observer.on_stopping) run_.observer.on_stopping();
  try {
    write_safetensors(path_ / checkpoint_file, file);
  } catch (const std::runtime_error& error) {
    fail<std::runtime_error>(error.what(),
                             ". Once that is mended, the same command goes on from the last checkpoint");
  }
  since_checkpoint_ = {};
  if (should_stop())
    fail<Interrupted>("stopped, and saved in ", path_.string(), "; the same command goes on from there");
}

Summary RunFolder::finish(Summary summary, const std::string& next) {
  const auto& draw_report = run_.observer.draw_report;
  if (draw_report) {
    summary.json["report"] = (path_ / report_file).string();
    summary.row("report", path_ / report_file);
  }
  summary.row("next", next);
  summary.json["warnings"] = run_.warnings();
  record_["result"] = summary.json;
  record_["summary"] = summary.lines;
  write_file(path_ / details_file, to_text(summary.details) + '\n');
  if (draw_report) write_file(path_ / report_file, draw_report(path_, parse_json(to_text(record_))));
  write_record();
  fs::remove(path_ / checkpoint_file);
  fs::remove((path_ / checkpoint_file) += ".partial");  // of a process that was killed as it wrote
  return summary;
}

}  // namespace snug
