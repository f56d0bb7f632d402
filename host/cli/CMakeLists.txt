find_package(CLI11 CONFIG REQUIRED)
find_package(indicators CONFIG REQUIRED)

# Flags, help, output and signals. The viewer's program uses them too.
digitlab_sources(sources framework)
add_library(digitlab_command_line STATIC ${sources})
target_link_libraries(digitlab_command_line
  PUBLIC digitlab_host
  PRIVATE CLI11::CLI11 indicators::indicators)
# Parsing a dozen arguments is not worth the optimiser's half minute.
set_source_files_properties(framework/command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
