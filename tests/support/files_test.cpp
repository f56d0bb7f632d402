#include "host/support/files.hpp"

#include <gmock/gmock.h>

#include "host/support/error.hpp"
#include "tests/support/scratch_folder.hpp"

namespace digitlab {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Files, WritingMakesFoldersAndLeavesNoDraft) {
  const test::ScratchFolder folder;
  write_file(folder / "a/b", "old");
  write_file(folder / "a/b", "new");
  require_writable(folder / "a/c");
  EXPECT_EQ(read_file(folder / "a/b", 3), "new");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / "a"), {}), 1);
}

TEST(Files, KeepNeverReplaces) {
  const test::ScratchFolder folder;
  EXPECT_TRUE(write_file(folder / "a", "first", IfPresent::keep));
  EXPECT_FALSE(write_file(folder / "a", "second", IfPresent::keep));
  EXPECT_EQ(read_file(folder / "a", 100), "first");
}

TEST(Files, ErrorsNameTheFileAndTheCause) {
  const test::ScratchFolder folder;
  write_file(folder / "long", "12345");
  EXPECT_THAT([&] { read_file(folder / "long", 4); },
              ThrowsMessage<Error>(HasSubstr("long is too large")));
  EXPECT_THAT([&] { read_file(folder / "gone", 4); },
              ThrowsMessage<Error>(HasSubstr("gone: No such file")));
  EXPECT_THAT([&] { require_writable(folder / "long/below"); },
              ThrowsMessage<Error>(HasSubstr("below: Not a directory")));
}

}  // namespace
}  // namespace digitlab
