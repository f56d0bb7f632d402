# Sets `variable` to every .cpp file in the given folders.
function(digitlab_sources variable)
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# Writes `output`, which defines embedded_files() of host/support/embedded.hpp.
function(digitlab_embed output)
  file(GLOB paths CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
       "${PROJECT_SOURCE_DIR}/data/*.toml" "${PROJECT_SOURCE_DIR}/models/*.toml")
  set(entries "")
  foreach(path IN LISTS paths)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${path}")
    file(READ "${PROJECT_SOURCE_DIR}/${path}" contents)
    string(APPEND entries "{\"${path}\", R\"embedded(${contents})embedded\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT "${output}" @ONLY CONTENT [[
#include "host/support/embedded.hpp"

std::span<const digitlab::EmbeddedFile> digitlab::embedded_files() {
  static constexpr EmbeddedFile kFiles[] = {@entries@};
  return kFiles;
}
]])
endfunction()
