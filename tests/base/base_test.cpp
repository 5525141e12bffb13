#include <gtest/gtest.h>
#include <sys/stat.h>

#include "core/base/file.h"
#include "core/base/text.h"
#include "tests/support/support.h"

namespace borescope {
namespace {

using testing::contents;
using testing::Scratch;

TEST(Printable, EscapesWhatATerminalWouldObey) {
  EXPECT_EQ(printable("a\x1b[2J\nb"), "a\\x1b[2J\\nb");
  EXPECT_EQ(printable("\u009b\u202e"), "\\u009b\\u202e");
  EXPECT_EQ(printable("naïve → \"x\""), "naïve → \"x\"");
  EXPECT_EQ(printable("\x9b\xe2"), "\ufffd\ufffd");
}

TEST(JsonString, IsValidForAnyBytes) {
  std::string json;
  append_json_string(json, "\"\\\n\xff");
  EXPECT_EQ(json, "\"\\\"\\\\\\n\ufffd\"");
}

TEST(ReadFile, RefusesAFilePastTheLimit) {
  const Scratch scratch;
  const std::string path = scratch.write("five", "12345");
  EXPECT_EQ(read_file(path, 5).value(), "12345");
  EXPECT_FALSE(read_file(path, 4));
  EXPECT_FALSE(read_file("/dev/zero", 1 << 20));
  EXPECT_FALSE(read_file(scratch.folder(), 1 << 20));
}

TEST(OutputFile, ReplacesTheEarlierFileOnlyOnCommit) {
  const Scratch scratch;
  const std::string path = scratch.write("out", "earlier");
  OutputFile::create(path)->write("abandoned");
  EXPECT_EQ(contents(path), "earlier");

  Result<OutputFile> file = OutputFile::create(path);
  file->write("later");
  ASSERT_TRUE(file->commit());
  EXPECT_EQ(contents(path), "later");
  struct stat status = {};
  stat(path.c_str(), &status);
  EXPECT_EQ(status.st_mode & 0777, 0600U);
}

TEST(OutputFile, ReportsAFullDisk) {
  Result<OutputFile> file = OutputFile::create("/dev/full");
  file->write("bytes");
  EXPECT_EQ(file->commit().error().message, "cannot write /dev/full: No space left on device");
}

}  // namespace
}  // namespace borescope
