find_package(glad CONFIG REQUIRED)
find_package(glfw3 CONFIG REQUIRED)
find_package(imgui CONFIG REQUIRED)
find_package(implot CONFIG REQUIRED)
find_package(OpenAL CONFIG REQUIRED)
find_package(PNG REQUIRED)

# The fonts are compiled in, so the program needs no files beside it.
foreach(font Ubuntu-R Ubuntu-M DejaVuSans)
  string(MAKE_C_IDENTIFIER "DIGITLAB_FONT_${font}" variable)
  string(TOUPPER ${variable} variable)
  find_file(${variable} ${font}.ttf REQUIRED
            PATH_SUFFIXES fonts share/fonts/truetype/ubuntu share/fonts/truetype/dejavu)
  set_property(SOURCE style/fonts.cpp APPEND PROPERTY COMPILE_DEFINITIONS
               "${variable}=\"${${variable}}\"")
endforeach()

# Compiled once, and linked here with the CUDA back end and in the tests with the emulated one.
file(GLOB sources CONFIGURE_DEPENDS "*/*.cpp")
add_library(digitlab_viewer STATIC ${sources})
target_compile_definitions(digitlab_viewer PUBLIC GLFW_INCLUDE_NONE IMGUI_DEFINE_MATH_OPERATORS=)
# Panels only arrange calls into Dear ImGui; optimising them further just slows the build.
target_compile_options(digitlab_viewer PRIVATE -Og)
target_link_libraries(digitlab_viewer
  PUBLIC digitlab_host glad::glad imgui::imgui
  PRIVATE digitlab_command_line glfw implot::implot OpenAL::OpenAL PNG::PNG)

add_library(digitlab_viewer_main OBJECT main.cpp)
target_link_libraries(digitlab_viewer_main PUBLIC digitlab_viewer digitlab_command_line)

add_executable(digitlab-viewer)
target_link_libraries(digitlab-viewer PRIVATE digitlab_viewer_main digitlab_cuda)
