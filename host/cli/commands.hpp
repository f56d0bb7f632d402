#pragma once

#include <memory>

#include "host/cli/framework/command_line.hpp"

namespace digitlab::cli {

std::unique_ptr<Command> train_command();
std::unique_ptr<Command> eval_command();
std::unique_ptr<Command> predict_command();
std::unique_ptr<Command> teach_command();
std::unique_ptr<Command> compare_command();
std::unique_ptr<Command> bench_command();
std::unique_ptr<Command> inspect_command();
std::unique_ptr<Command> convert_command();
std::unique_ptr<Command> doctor_command();

}  // namespace digitlab::cli
