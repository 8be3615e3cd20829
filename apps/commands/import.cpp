#include <snug/apps/cli/options.hpp>
#include <snug/apps/cli/output.hpp>
#include <snug/apps/cli/units.hpp>
#include <snug/apps/commands/commands.hpp>
#include <snug/data/io/text_file.hpp>
#include <snug/nas/fit/summary/cost_rows.hpp>
#include <snug/nas/spaces/architecture_file.hpp>
#include <snug/nn/import/import.hpp>
#include <snug/nn/io/new_files.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

/// The parts of `text` without the space around them. Empty ones are left out.
std::vector<std::string> items(const std::string& text, char separator) {
  constexpr const char* space = " \t\r";
  std::vector<std::string> result;
  for (const std::string& part : split(text, separator)) {
    if (const std::size_t first = part.find_first_not_of(space); first != std::string::npos)
      result.push_back(part.substr(first, part.find_last_not_of(space) + 1 - first));
  }
  return result;
}

std::vector<std::string> parse_labels(const std::string& text) {
  std::error_code not_a_path;
  const bool is_list = text.find(',') != std::string::npos && !std::filesystem::exists(text, not_a_path);
  std::vector<std::string> labels = is_list ? items(text, ',') : items(read_text(text, ""), '\n');
  if (labels.empty()) fail<InputError>("'", text, "' names no class");
  return labels;
}

/// Such as "0.485,0.456,0.406" or "1/255".
template <double (*Parse)(const std::string&)>
std::vector<float> parse_per_channel(const std::string& text) {
  std::vector<float> numbers;
  for (const std::string& item : items(text, ',')) {
    const std::size_t slash = item.find('/');
    const double divisor = slash == std::string::npos ? 1 : parse_positive(item.substr(slash + 1));
    numbers.push_back(static_cast<float>(Parse(item.substr(0, slash)) / divisor));
  }
  if (numbers.empty()) fail<InputError>("expected one number, or one for each channel");
  return numbers;
}

class Import final : public Command {
 public:
  About about() const override {
    return {"import", "Read a picture classifier from an ONNX file",
            "snug import net.onnx --labels cat,dog --mean 0.5 --deviation 0.25 --out model.safetensors"};
  }

  std::vector<Option> options() override {
    return {required_text("FILE", "FILE", file_, "An .onnx file from PyTorch, tf2onnx or snug"),
            required_text("--out", "MODEL", out_, "The .safetensors file to write"),
            option("--labels", "A,B|FILE", settings_.labels, parse_labels,
                   "The classes in order, or a file with one on each line (default: numbers)"),
            option("--mean", "X|R,G,B", settings_.mean, parse_per_channel<parse_number>,
                   "Subtracted from pixels of 0 to 1 (default: 0)"),
            option("--deviation", "X|R,G,B", settings_.deviation, parse_per_channel<parse_positive>,
                   "Divides them then (default: 1; 1/255 gives pixels of 0 to 255)"),
            input_option("--resolution", "The height, or the size, of an input whose size is symbolic"),
            input_option("--frame", "For pictures of other proportions than the input's (default: squash)"),
            json_option(json_)};
  }

  void run(const Given& /*given*/) override {
    if (!out_.ends_with(".safetensors"))
      fail<InputError>("--out: a model's name ends in .safetensors, got '", out_, "'");
    settings_.frame = data_.input.frame;
    settings_.height = data_.input.height;
    settings_.width = data_.input.width;
    const Model model = import_onnx(file_, settings_);
    write_new_files({{out_, model_to_bytes(model)}});

    const Task task = model.graph.task();
    Summary summary;
    summary.json = {{"model", out_}, {"labels", model.labels}};
    add_input(summary.json, task.input);
    summary.row("input", kind_of(task).describe_input(task));
    summary.row("classes", std::to_string(task.classes));
    if (!model.credit.empty()) {
      summary.json["credit"] = model.credit;
      summary.row("credit", model.credit);
    }
    const Objective host{host_device()};
    add_costs(summary, cost(model.graph, host.device), host);
    summary.row("next", "snug predict " + shell_quoted(out_) + " PICTURE");
    print(summary, json_);
  }

 private:
  /// One of the options that shape a new model's input, with this command's help.
  Option input_option(const std::string& name, const char* help) {
    const std::vector<Option> all = input_options(data_);
    Option found = *std::ranges::find(all, name, &Option::name);
    found.help = help;
    found.group = Group::general;
    return found;
  }

  std::string file_, out_;
  DataSource data_;
  ImportSettings settings_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> import_command() { return std::make_unique<Import>(); }

}  // namespace snug
