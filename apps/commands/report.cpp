#include <snug/apps/cli/options.hpp>
#include <snug/apps/cli/output.hpp>
#include <snug/apps/commands/commands.hpp>
#include <snug/apps/report/page.hpp>
#include <snug/nas/fit/run_files.hpp>
#include <snug/nn/io/files.hpp>

namespace snug {
namespace {

class Report final : public Command {
 public:
  About about() const override { return {"report", "Draw a run as one HTML page", "snug report runs/fit"}; }

  std::vector<Option> options() override {
    return {
        required_text("DIR", "DIR", folder_, "The folder of a fit, a search or a training, finished or not"),
        json_option(json_)};
  }

  void run(const Given& /*given*/) override {
    const std::filesystem::path folder = folder_, path = folder / report_file;
    if (std::error_code absent; !exists(folder / record_file, absent))
      fail<InputError>(folder_, ": not a run folder: it has no ", record_file);
    write_file(path, report_page(folder, read_record(folder)));
    Summary summary{{{"report", path.string()}}};
    summary.row("report", path);
    summary.row("next", "open it in a browser; it needs no network");
    print(summary, json_);
  }

 private:
  std::string folder_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> report_command() { return std::make_unique<Report>(); }

}  // namespace snug
