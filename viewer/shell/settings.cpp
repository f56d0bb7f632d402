#include "viewer/shell/settings.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "host/support/error.hpp"
#include "host/support/files.hpp"
#include "host/support/folders.hpp"

namespace digitlab::viewer {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Settings, window_width, window_height, full_screen,
                                                zoom, sounds, brush, grid, every_layer, connections)

namespace {

std::filesystem::path settings_file() { return config_folder() / "viewer.json"; }

std::string saved_text() {
  constexpr std::size_t kLimit = 1 << 16;
  return std::filesystem::exists(settings_file()) ? read_file(settings_file(), kLimit) : "{}";
}

}  // namespace

Settings load_settings() {
  try {
    auto settings = nlohmann::json::parse(saved_text()).get<Settings>();
    settings.zoom = std::clamp(settings.zoom, kSmallestZoom, kLargestZoom);
    return settings;
  } catch (const nlohmann::json::exception& error) {
    throw Error("{} is damaged, so the default settings are in use: {}", settings_file().string(),
                error.what());
  }
}

void save_settings(const Settings& settings) {
  nlohmann::json saved = nlohmann::json::parse(saved_text(), nullptr, /*allow_exceptions=*/false);
  if (!saved.is_object()) saved = nlohmann::json::object();
  saved.update(settings);
  write_file(settings_file(), saved.dump(2) + '\n');
}

}  // namespace digitlab::viewer
