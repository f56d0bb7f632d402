#include "host/studio/workspace_file.hpp"

#include <cmath>

#include <nlohmann/json.hpp>

#include "host/model/model_file.hpp"
#include "host/model/recipe_file.hpp"
#include "host/support/error.hpp"
#include "host/support/files.hpp"
#include "host/support/folders.hpp"

namespace digitlab {
namespace {

using nlohmann::json;

constexpr int kFormatVersion = 1;
constexpr std::size_t kLargestFile = std::size_t{16} << 20;

json encoded(const Recipe& recipe) { return {{"name", recipe.name}, {"toml", to_toml(recipe)}}; }

Recipe decoded_recipe(const json& object) {
  Recipe recipe = parse_recipe(object.at("toml").get<std::string>(), "its recipe");
  recipe.name = object.at("name");
  return recipe;
}

json encoded(const Curve& curve) {
  json points = json::array();
  for (const auto& [step, seconds, score] : curve.points()) {
    if (!std::isfinite(score.summed_loss)) continue;
    points.push_back({step, seconds, score.correct, score.total, score.summed_loss});
  }
  return points;
}

Curve decoded_curve(const json& points) {
  Curve curve;
  for (const json& point : points) {
    curve.add({point.at(0), point.at(1), {point.at(2), point.at(3), point.at(4)}});
  }
  return curve;
}

json encoded(const RunRecord& record) {
  json object{{"recipe", encoded(record.recipe)},
              {"step", record.step},
              {"total_steps", record.total_steps},
              {"steps_per_epoch", record.curves.steps_per_epoch},
              {"samples_per_second", record.samples_per_second},
              {"training", encoded(record.curves.training)},
              {"held_out", encoded(record.curves.held_out)},
              {"held_out_name", record.curves.held_out_name},
              {"log", record.log},
              {"train_command", record.train_command},
              {"device_flags", record.device_flags},
              {"file", record.file.string()},
              {"error", record.error}};
  if (record.result) object["result"] = {record.result->correct, record.result->total};
  return object;
}

// The saved model becomes the one snapshot. If it has gone, the curves are all that is left.
void attach_model(RunRecord& record) try {
  Model model = load_model(record.file);
  model.state.reset();
  model.temperature = 1.0f;
  const std::vector<CurvePoint>& points = record.curves.training.points();
  const CurvePoint last = points.empty() ? CurvePoint{} : points.back();
  record.timeline =
      Timeline({last.step, last.seconds, std::make_shared<const std::vector<float>>(model.values)},
               last.step);
  record.model = std::make_shared<const Model>(std::move(model));
} catch (const Error& error) {
  record.log.emplace_back(error.what());
  record.file.clear();
}

RunRecord decoded_record(const json& object) {
  RunRecord record{.recipe = decoded_recipe(object.at("recipe")),
                   .step = object.at("step"),
                   .total_steps = object.at("total_steps"),
                   .samples_per_second = object.at("samples_per_second"),
                   .log = object.at("log"),
                   .train_command = object.at("train_command"),
                   .device_flags = object.at("device_flags"),
                   .file = object.at("file").get<std::string>(),
                   .error = object.at("error")};
  record.curves = {.seed = record.recipe.seed,
                   .steps_per_epoch = std::max(1, object.at("steps_per_epoch").get<int>()),
                   .training = decoded_curve(object.at("training")),
                   .held_out = decoded_curve(object.at("held_out")),
                   .held_out_name = object.at("held_out_name")};
  record.state = record.step < record.total_steps ? RunState::stopped : RunState::finished;
  if (!record.error.empty()) record.state = RunState::failed;
  if (object.contains("result")) record.result = {object["result"].at(0), object["result"].at(1)};
  if (!record.file.empty()) attach_model(record);
  return record;
}

std::vector<Slot> decode_slots(std::string_view text) {
  const json root = json::parse(text);
  if (root.at("version") > kFormatVersion) throw Error("a later release wrote it");
  if (root.at("models").size() > Workspace::kMostSlots) throw Error("it has too many models");
  std::vector<Slot> slots;
  for (const json& object : root.at("models")) {
    Slot slot{object.at("name"), decoded_recipe(object.at("recipe")), object.at("device"),
              object.at("on"), static_cast<int>(slots.size())};
    if (object.contains("run")) {
      slot.record = std::make_shared<const RunRecord>(decoded_record(object["run"]));
    }
    slots.push_back(std::move(slot));
  }
  return slots;
}

}  // namespace

std::filesystem::path workspace_file() { return config_folder() / "workspace.json"; }

std::string encode_slots(std::span<const Slot> slots) {
  json models = json::array();
  for (const Slot& slot : slots) {
    models.push_back({{"name", slot.name},
                      {"recipe", encoded(slot.recipe)},
                      {"device", slot.device},
                      {"on", slot.on}});
    if (slot.record && slot.record->ended()) models.back()["run"] = encoded(*slot.record);
  }
  return json{{"version", kFormatVersion}, {"models", models}}.dump(-1, ' ', false,
                                                                    json::error_handler_t::replace);
}

std::vector<Slot> load_slots() {
  const std::filesystem::path file = workspace_file();
  std::error_code ignored;
  if (!std::filesystem::exists(file, ignored)) return {};
  try {
    return decode_slots(read_file(file, kLargestFile));
  } catch (const std::exception& failure) {
    const std::string aside = file.string() + ".unread";
    std::filesystem::rename(file, aside, ignored);
    throw Error("cannot use {}: {}. It is kept as {}", file.string(), failure.what(), aside);
  }
}

}  // namespace digitlab
