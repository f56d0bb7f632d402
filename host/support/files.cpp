#include "host/support/files.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <random>

#include <fcntl.h>
#include <unistd.h>

#include "host/support/error.hpp"

namespace digitlab {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

// A hidden file beside its destination, since a rename is atomic only within one file system.
class Draft {
 public:
  explicit Draft(const fs::path& destination)
      : destination_(destination),
        path_(destination.parent_path() / fmt::format(".digitlab-{:08x}", std::random_device{}())) {
    std::error_code error;
    if (fs::is_directory(destination, error) || !destination.has_filename()) fail(EISDIR);
    if (fs::is_other(destination, error)) {
      throw Error("cannot write {}: it is not a regular file", destination.string());
    }
    if (!fs::create_directories(fs::absolute(destination).parent_path(), error) && error) {
      fail(error.value());
    }
    file_.reset(std::fopen(path_.c_str(), "wbx"));
    if (!file_) fail(errno);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { unlink(path_.c_str()); }

  void write(std::string_view contents) {
    if (std::fwrite(contents.data(), 1, contents.size(), file_.get()) != contents.size() ||
        std::fflush(file_.get()) != 0 || fsync(fileno(file_.get())) != 0) {
      fail(errno);
    }
  }

  bool publish(IfPresent if_present) {
    if (if_present == IfPresent::keep) {
      // Unlike rename, link refuses a name that is taken.
      if (link(path_.c_str(), destination_.c_str()) == 0) return true;
      if (errno == EEXIST || fs::exists(destination_)) return false;
    }
    if (std::rename(path_.c_str(), destination_.c_str()) != 0) fail(errno);
    return true;
  }

 private:
  [[noreturn]] void fail(int code) const {
    throw Error("cannot write {}: {}", destination_.string(), std::strerror(code));
  }

  fs::path destination_;
  fs::path path_;
  File file_;
};

}  // namespace

std::string read_file(const fs::path& path, std::size_t limit) {
  std::error_code error;
  const std::size_t size = fs::file_size(path, error);
  if (error) throw Error("cannot read {}: {}", path.string(), error.message());
  if (size > limit) {
    throw Error("{} is too large: {} bytes, and the limit is {}", path.string(), size, limit);
  }
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) throw Error("cannot read {}: {}", path.string(), std::strerror(errno));
  std::string contents(size, '\0');
  if (std::fread(contents.data(), 1, size, file.get()) != size) {
    throw Error("cannot read {}: it ended early", path.string());
  }
  return contents;
}

bool write_file(const fs::path& path, std::string_view contents, IfPresent if_present) {
  Draft draft(path);
  draft.write(contents);
  return draft.publish(if_present);
}

void require_writable(const fs::path& path) { const Draft draft(path); }

}  // namespace digitlab
