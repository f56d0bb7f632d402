#include "host/cli/bench_tables.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "host/bench/wording.hpp"
#include "host/cli/framework/wording.hpp"

namespace digitlab::cli {
namespace {

using namespace bench;

// A series, and whose it is.
struct Column {
  const Report* report;
  Series series;

  std::string origin() const { return report->file.empty() ? "" : origin_of(*report); }
};

std::string or_blank(std::optional<double> time) { return time ? duration(*time) : ""; }

void drop_empty_columns(Table& table) {
  for (std::size_t column = table.alignment.size(); column-- > 0;) {
    const auto is_blank = [=](const auto& row) { return row[column].empty(); };
    if (!std::all_of(table.rows.begin() + 1, table.rows.end(), is_blank)) continue;
    table.alignment.erase(column, 1);
    for (auto& row : table.rows) row.erase(row.begin() + column);
  }
}

void show_table(Table table, Terminal& terminal) {
  drop_empty_columns(table);
  terminal.table(table);
  terminal.line();
}

Table detail_table(const std::vector<Column>& columns, int batch) {
  Table table{"lrrrrrrrrrrl",
              {{fmt::format("batch {}", batch), "median", "p10", "p90", "GFLOP/s", "of peak",
                "first run", "set-up", "queued", "transfer", "end to end", ""}}};
  for (const Column& column : columns) {
    const Result* result = column.series.at(batch);
    if (result == nullptr) continue;
    const std::optional<double> share = share_of_peak(*column.report, *result);
    table.rows.push_back(
        {in_words(column.series.setup), duration(result->timing.median),
         duration(result->timing.p10), duration(result->timing.p90),
         three_figures(result->gigaflops()), share ? fmt::format("{:.0f}%", 100 * *share) : "",
         duration(result->first), duration(1e6 * result->setup_seconds), or_blank(result->queued),
         or_blank(result->transfer), or_blank(result->end_to_end), column.origin()});
  }
  return table;
}

// Medians, with a column for each batch. Only the setups that ran several have a row.
Table sweep_table(std::vector<Column> columns) {
  std::erase_if(columns, [](const Column& column) { return column.series.results.size() < 2; });
  std::set<int> batches;
  for (const Column& column : columns) {
    for (const Result* result : column.series.results) batches.insert(result->cell.batch);
  }
  Table table{'l' + std::string(batches.size(), 'r') + 'l', {{"median, by batch"}}};
  for (const int batch : batches) table.rows[0].push_back(grouped(batch));
  table.rows[0].emplace_back();
  for (const Column& column : columns) {
    auto& row = table.rows.emplace_back(1, in_words(column.series.setup));
    for (const int batch : batches) {
      const Result* result = column.series.at(batch);
      row.push_back(result == nullptr ? "-" : duration(result->timing.median));
    }
    row.push_back(column.origin());
  }
  return table;
}

void show_profile(const Result& result, Terminal& terminal) {
  double total = 0.0;
  for (const OperationTime& entry : result.profile) total += entry.time;
  Table table{"lllrrr", {{"pass", "layer", "operation", "time", "share", "GFLOP/s"}}};
  for (const OperationTime& entry : result.profile) {
    table.rows.push_back({entry.pass, entry.layer, entry.operation, duration(entry.time),
                          fmt::format("{:.1f}%", 100 * entry.time / total),
                          entry.flops > 0 ? three_figures(entry.flops / entry.time / 1e3) : ""});
  }
  table.rows.push_back({"", "", "all, one by one", duration(total), "", ""});
  table.rows.push_back({"", "", "all, as one program", duration(result.timing.median), "",
                        three_figures(result.gigaflops())});
  terminal.heading("profile of " + in_words(result.cell));
  show_table(table, terminal);
}

void show_job(std::span<const Report> reports, const Subject& subject, Job job,
              std::span<const int> batches, Terminal& terminal) {
  const int main = main_batch(reports.front(), subject, job);
  if (main == 0) return;
  std::vector<Column> columns;
  for (const Report& report : reports) {
    if (!has_same_network(report, subject)) continue;
    for (Series& series : series_of(report, subject.recipe, job)) {
      columns.push_back({&report, std::move(series)});
    }
  }
  terminal.heading(fmt::format("{} {} ({})", subject.recipe, in_words(job),
                               counted(subject.parameters, "parameter")));
  // The emulator runs a batch of its own.
  std::set<int> detailed(batches.begin(), batches.end());
  for (const Column& column : columns) {
    const std::vector<const Result*>& results = column.series.results;
    if (!batches.empty() || !column.origin().empty()) continue;
    detailed.insert(results.size() == 1 ? results.front()->cell.batch : main);
  }
  std::vector<Table> tables;
  tables.reserve(detailed.size() + 1);
  for (const int batch : detailed) tables.push_back(detail_table(columns, batch));
  tables.push_back(sweep_table(columns));
  for (const Table& table : tables) {
    if (table.rows.size() > 1) show_table(table, terminal);
  }
}

void show_machine(const Report& report, std::span<const Subject> subjects, Terminal& terminal) {
  if (!report.file.empty()) {
    terminal.heading(fmt::format("{} (not measured now: digitlab {}, {})", origin_of(report),
                                 report.version, report.date));
  }
  for (const Hardware& hardware : report.hardware) {
    terminal.field(hardware.device, in_words(hardware));
  }
  if (!report.file.empty() && !report.why_no_gpu.empty()) {
    terminal.field("no GPU", report.why_no_gpu);
  }
  terminal.field("check", agreement_in_words(report));
  for (const Subject& subject : subjects) {
    if (has_same_network(report, subject)) continue;
    terminal.field("not shown", fmt::format("it has no {} with these layers", subject.recipe));
  }
  terminal.line();
}

void show_headlines(const Report& report, Terminal& terminal) {
  Table table{"lrrrl", {{"", "batch", "fp32 against fp32", "each at its best", "the GPU"}}};
  for (const Headline& headline : headlines_of(report)) {
    table.rows.push_back({fmt::format("{} {}", headline.recipe, in_words(headline.job)),
                          grouped(headline.batch),
                          headline.fp32_ratio ? ratio_in_words(*headline.fp32_ratio) : "-",
                          ratio_in_words(headline.best_ratio), crossover_in_words(headline)});
  }
  if (table.rows.size() == 1) return;
  terminal.heading(fmt::format("the GPU's speed over the CPU's ({})", origin_of(report)));
  show_table(table, terminal);
}

}  // namespace

void show_reports(std::span<const Report> reports, std::span<const int> batches,
                  Terminal& terminal) {
  const Report& own = reports.front();
  for (const Report& report : reports) show_machine(report, own.subjects, terminal);
  for (const Subject& subject : own.subjects) {
    for (const Job job : {Job::train, Job::infer})
      show_job(reports, subject, job, batches, terminal);
  }
  for (const Result& result : own.results) {
    if (!result.profile.empty()) show_profile(result, terminal);
  }
  for (const Report& report : reports) show_headlines(report, terminal);
  for (const std::string& line : omissions_in_words(own)) terminal.field("left out", line);
  if (!own.why_no_gpu.empty()) terminal.field("no GPU", own.why_no_gpu);
}

}  // namespace digitlab::cli
