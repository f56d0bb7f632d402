#pragma once

#include <chrono>
#include <cstdlib>
#include <thread>

#include <gmock/gmock.h>

#include "host/model/recipe_file.hpp"
#include "host/train/device_choice.hpp"
#include "tests/support/scratch_folder.hpp"

namespace digitlab::test {

// Gives each test a home of its own, with no data sets and nowhere to get any.
class StudioTest : public testing::Test {
 protected:
  StudioTest() {
    setenv("XDG_DATA_HOME", (home / "data").c_str(), 1);
    setenv("XDG_CONFIG_HOME", (home / "config").c_str(), 1);
    setenv("DIGITLAB_DATA", (home / "sets").c_str(), 1);
    setenv("DIGITLAB_MIRROR", ("file://" + (home / "mirror").string()).c_str(), 1);
  }

  // Ten steps to an epoch.
  static Recipe small_spiral(double epochs) {
    Recipe recipe = load_recipe("spiral");
    recipe.spiral.points = 100;
    recipe.batch = 30;
    recipe.epochs = epochs;
    return recipe;
  }

  template <class Condition>
  static void wait_until(Condition condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(90);
    while (!condition()) {
      if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("waited in vain");
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  }

  static constexpr double kEndless = 1e6;  // epochs
  const DeviceChoice one_thread{.device = "cpu", .threads = 1};
  ScratchFolder home;
};

}  // namespace digitlab::test
