#include <snug/apps/cli/team.hpp>
#include <snug/apps/cli/terminal.hpp>
#include <snug/apps/commands/commands.hpp>
#include <snug/apps/searching.hpp>

namespace snug {
namespace {

class Search final : public Command {
 public:
  About about() const override {
    return {"search", "Find the most accurate architecture within a budget",
            "snug search --data cifar-10-batches-bin --params 80k --time 10m --out runs/search"};
  }

  std::vector<Option> options() override {
    return join({run_.options(), search_.options(true), measuring_.options()});
  }

  void run(const Given& given) override {
    RunFolder folder("search", given, run_);
    Searching searching(search_, run_, measuring_, folder);
    folder.claim(searching.data().identity(),
                 {architecture_file, candidates_file, finalists_file, shared_weights_file});
    if (folder.finished()) return folder.print_again();

    const Summary summary = searching.run(run_.remaining(0)).summary;
    dismiss_others();
    folder.finish(summary, "snug train " + shell_quoted(folder / architecture_file) + " --data " +
                               shell_quoted(run_.data.path));
  }

 private:
  RunOptions run_;
  SearchOptions search_;
  Measuring measuring_;
};

}  // namespace

std::unique_ptr<Command> search_command() { return std::make_unique<Search>(); }

}  // namespace snug
