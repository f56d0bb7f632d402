#include "host/support/folders.hpp"

#include <cstdlib>

#include "host/support/error.hpp"

namespace digitlab {
namespace {

namespace fs = std::filesystem;

fs::path path_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value ? value : "";
}

fs::path user_folder(const char* variable, const char* under_home) {
  if (const fs::path base = path_in(variable); base.is_absolute()) return base / "digitlab";
  const fs::path home = path_in("HOME");
  if (home.empty()) throw Error("set HOME or {} to a folder for digitlab's files", variable);
  return home / under_home / "digitlab";
}

fs::path user_data() { return user_folder("XDG_DATA_HOME", ".local/share"); }

}  // namespace

fs::path data_folder() {
  const fs::path chosen = path_in("DIGITLAB_DATA");
  return chosen.empty() ? user_data() / "data" : chosen;
}

fs::path models_folder() { return user_data() / "models"; }
fs::path drawings_folder() { return user_data() / "drawings"; }
fs::path config_folder() { return user_folder("XDG_CONFIG_HOME", ".config"); }
fs::path program_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

}  // namespace digitlab
