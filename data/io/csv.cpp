#include <csv.h>

#include <snug/data/io/csv.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

constexpr std::size_t max_cells = 10'000'000;  // held at once, which take 320 MB

void require_few_cells(std::size_t cells) {
  if (cells > max_cells) fail<InputError>("over the limit of ", max_cells / 1'000'000, " million cells");
}

/// Takes libcsv's calls. An exception cannot cross C everywhere, so it waits in `error`.
struct Collector {
  char delimiter;
  const std::function<void(const CsvRow&)>& body;
  CsvRow row;
  std::exception_ptr error;

  static void on_cell(void* text, std::size_t size, void* collector) {
    Collector& self = *static_cast<Collector*>(collector);
    std::string_view cell(static_cast<const char*>(text), size);
    cell = cell.substr(0, cell.find_last_not_of(" \t") + 1);  // libcsv trims only outside quotes
    while (cell.starts_with(' ') || cell.starts_with('\t')) cell.remove_prefix(1);
    if (self.row.size() <= max_cells && (self.delimiter != ' ' || !cell.empty())) self.row.emplace_back(cell);
  }

  static void on_row(int /*last_character*/, void* collector) {
    Collector& self = *static_cast<Collector*>(collector);
    try {
      require_few_cells(self.row.size());
      while (!self.row.empty() && self.row.back().empty()) self.row.pop_back();
      if (!self.row.empty() && !self.error) self.body(self.row);
    } catch (...) {
      self.error = std::current_exception();
    }
    self.row.clear();
  }
};

}  // namespace

void for_each_csv_row(std::string_view text, char delimiter, const std::function<void(const CsvRow&)>& body) {
  constexpr std::size_t piece = 1 << 16;
  Collector collector{delimiter, body};
  csv_parser parser{};
  csv_init(&parser, 0);
  csv_set_delim(&parser, static_cast<unsigned char>(delimiter));
  csv_set_blk_size(&parser, piece);  // its buffer grows by this much, and an open quote takes all the rest
  for (std::size_t done = 0; done < text.size() && !collector.error; done += piece) {
    const std::size_t size = std::min(piece, text.size() - done);
    if (csv_parse(&parser, text.data() + done, size, Collector::on_cell, Collector::on_row, &collector) <
        size)
      collector.error = std::make_exception_ptr(std::bad_alloc());  // the only fault outside its strict mode
  }
  csv_fini(&parser, Collector::on_cell, Collector::on_row, &collector);
  csv_free(&parser);
  if (collector.error) std::rethrow_exception(collector.error);
}

std::vector<CsvRow> parse_csv(std::string_view text, char delimiter) {
  std::vector<CsvRow> rows;
  std::size_t cells = 0;
  for_each_csv_row(text, delimiter, [&](const CsvRow& row) {
    require_few_cells(cells += row.size());
    rows.push_back(row);
  });
  return rows;
}

}  // namespace snug
