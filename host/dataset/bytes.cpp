#include "host/dataset/bytes.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

#include <fcntl.h>
#include <fmt/ranges.h>
#include <libdeflate.h>
#include <openssl/sha.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/support/error.hpp"

namespace digitlab {
namespace {

// Returns false, with errno set, on failure.
bool map(int descriptor, ByteSpan& bytes) {
  struct stat status{};
  if (descriptor < 0 || fstat(descriptor, &status) != 0) return false;
  if (status.st_size == 0) return true;
  const void* start = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (start == MAP_FAILED) return false;
  bytes = {static_cast<const std::uint8_t*>(start), static_cast<std::size_t>(status.st_size)};
  return true;
}

bool is_gzip(ByteSpan bytes) { return bytes.size() >= 4 && bytes[0] == 0x1F && bytes[1] == 0x8B; }

// A gzip file ends with its unpacked size, but in a cut-off file those four bytes are noise.
std::size_t likely_size(ByteSpan gzip, std::size_t limit) {
  std::uint32_t stated = 0;
  std::memcpy(&stated, gzip.last(sizeof stated).data(), sizeof stated);
  return std::min({std::size_t{stated}, 12 * gzip.size(), limit});
}

[[noreturn]] void too_large(std::string_view name, std::size_t limit) {
  throw Error("{} is too large: the limit is {} bytes, unpacked", name, limit);
}

}  // namespace

MappedFile::MappedFile(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int failure = map(descriptor, bytes_) ? 0 : errno;
  if (descriptor >= 0) close(descriptor);
  if (failure) throw Error("cannot read {}: {}", path.string(), std::strerror(failure));
}

MappedFile::MappedFile(std::FILE* file) {
  if (std::fflush(file) != 0 || !map(fileno(file), bytes_)) throw Error("{}", std::strerror(errno));
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<std::uint8_t*>(bytes_.data()), bytes_.size());
}

std::vector<std::uint8_t> unpacked(ByteSpan bytes, std::string_view name, std::size_t limit) {
  if (bytes.size() > limit) too_large(name, limit);
  if (!is_gzip(bytes)) return {bytes.begin(), bytes.end()};

  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  std::vector<std::uint8_t> contents(likely_size(bytes, limit));
  std::size_t size = 0;
  while (is_gzip(bytes)) {  // parallel compressors write several members
    std::size_t read = 0;
    std::size_t written = 0;
    const libdeflate_result result = libdeflate_gzip_decompress_ex(
        inflater.get(), bytes.data(), bytes.size(), contents.data() + size, contents.size() - size,
        &read, &written);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE) {
      if (contents.size() == limit) too_large(name, limit);
      contents.resize(std::min(2 * contents.size() + 4096, limit));
    } else if (result == LIBDEFLATE_SUCCESS) {
      bytes = bytes.subspan(read);
      size += written;
    } else {
      throw Error("{} is damaged or cut off: it does not unpack", name);
    }
  }
  contents.resize(size);
  return contents;
}

std::string sha256(ByteSpan bytes) {
  std::array<std::uint8_t, SHA256_DIGEST_LENGTH> digest{};
  SHA256(bytes.data(), bytes.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace digitlab
