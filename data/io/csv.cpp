#include <csv.h>

#include <snug/data/io/csv.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

constexpr std::size_t max_cells = 10'000'000;  // which take 320 MB

/// Takes libcsv's calls. An exception cannot cross C everywhere, so `is_too_large` stands for one.
struct Collector {
  char delimiter;
  std::vector<CsvRow> rows;
  CsvRow row;
  std::size_t cells = 0;

  bool is_too_large() const { return cells > max_cells; }

  static void on_cell(void* text, std::size_t size, void* collector) {
    Collector& self = *static_cast<Collector*>(collector);
    std::string_view cell(static_cast<const char*>(text), size);
    cell = cell.substr(0, cell.find_last_not_of(" \t") + 1);  // libcsv trims only outside quotes
    while (cell.starts_with(' ') || cell.starts_with('\t')) cell.remove_prefix(1);
    ++self.cells;
    if (!self.is_too_large() && (self.delimiter != ' ' || !cell.empty())) self.row.emplace_back(cell);
  }

  static void on_row(int /*last_character*/, void* collector) {
    Collector& self = *static_cast<Collector*>(collector);
    while (!self.row.empty() && self.row.back().empty()) self.row.pop_back();
    if (!self.row.empty()) self.rows.push_back(self.row);
    self.row.clear();
  }
};

}  // namespace

std::vector<CsvRow> parse_csv(std::string_view text, char delimiter) {
  Collector collector{delimiter};
  csv_parser parser{};
  csv_init(&parser, 0);
  csv_set_delim(&parser, static_cast<unsigned char>(delimiter));
  csv_set_blk_size(&parser, 1 << 16);  // its buffer grows by this much, and an open quote takes all the rest
  const std::size_t parsed =
      csv_parse(&parser, text.data(), text.size(), Collector::on_cell, Collector::on_row, &collector);
  csv_fini(&parser, Collector::on_cell, Collector::on_row, &collector);
  csv_free(&parser);
  if (parsed < text.size()) throw std::bad_alloc();  // the only fault outside its strict mode
  if (collector.is_too_large())
    fail<InputError>("over the limit of ", max_cells / 1'000'000, " million cells");
  return std::move(collector.rows);
}

}  // namespace snug
