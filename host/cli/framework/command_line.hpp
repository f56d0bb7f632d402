#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "host/cli/framework/terminal.hpp"

// A thin face on CLI11, which is too slow to compile in every command's file.

namespace CLI {
class App;
}

namespace digitlab::cli {

enum class ExitStatus { done = 0, failed = 1, wrong_usage = 2, interrupted = 130 };

struct Flag {
  std::string name;   // "--out"; one with no dashes, such as "RECIPE", is positional
  std::string value;  // what the help calls the value, such as "FILE"
  std::string help;
  bool required = false;
};

// Where a command declares its flags. A variable is written only if its flag is given.
class Flags {
 public:
  using Receiver = std::function<void(const std::string&)>;

  explicit Flags(CLI::App& app) : app_(app) {}

  // The heading of the flags that follow, in the help.
  void group(std::string title) { group_ = std::move(title); }

  void toggle(const Flag& flag, bool& value);
  void text(const Flag& flag, std::string& value);
  void texts(const Flag& flag, std::vector<std::string>& values);  // repeatable
  void choice(Flag flag, const std::vector<std::string>& choices, Receiver receive);

  // `receive` is called for each use of the flag, and throws UsageError at a wrong value.
  void each(const Flag& flag, Receiver receive);
  // The same for a flag that may stand alone, which then means "true".
  void each_switch(const Flag& flag, Receiver receive);

  template <std::integral Number>
  void number(const Flag& flag, Number& value, std::int64_t least, std::int64_t most) {
    each(flag, [&value, name = flag.name, least, most](const std::string& text) {
      value = static_cast<Number>(parse_number(name, text, least, most));
    });
  }

  static std::int64_t parse_number(const std::string& name, const std::string& text,
                                   std::int64_t least, std::int64_t most);

 private:
  CLI::App& app_;
  std::string group_ = "Options";
};

struct About {
  std::string name;
  std::string summary;
  std::string examples;  // lines that close the help
};

class Command {
 public:
  virtual ~Command() = default;

  virtual About about() const = 0;
  virtual void declare(Flags& flags) = 0;
  virtual ExitStatus run(Terminal& terminal) = 0;
};

// Each parses the arguments, runs the command, shows what it throws, and returns the exit status.
// The first is for a program that is a single command, such as the viewer. The second gives every
// command --json; its help also lists `elsewhere`, commands that other programs carry out.
int run_program(Command& command, int argc, char** argv);
int run_program(const About& program, std::span<const std::unique_ptr<Command>> commands,
                std::span<const About> elsewhere, int argc, char** argv);

}  // namespace digitlab::cli
