#include "viewer/style/theme.hpp"

// Defines the bytes of a file as `name`, ending at `name_end`.
#define DIGITLAB_INCLUDE_FILE(name, path)                              \
  asm(".pushsection .rodata\n" #name ":\n.incbin \"" path "\"\n" #name \
      "_end:\n"                                                        \
      ".popsection");                                                  \
  extern "C" const char name[], name##_end[]  // NOLINT(bugprone-macro-parentheses): a declarator

DIGITLAB_INCLUDE_FILE(regular_font, DIGITLAB_FONT_UBUNTU_R);
DIGITLAB_INCLUDE_FILE(medium_font, DIGITLAB_FONT_UBUNTU_M);
DIGITLAB_INCLUDE_FILE(symbol_font, DIGITLAB_FONT_DEJAVUSANS);

namespace digitlab::viewer {
namespace {

void add_font(const char* begin, const char* end, bool fills_gaps) {
  ImFontConfig config;
  config.FontDataOwnedByAtlas = false;
  config.MergeMode = fills_gaps;
  // Dear ImGui only reads the bytes.
  ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<char*>(begin),
                                             static_cast<int>(end - begin), 0.0f, &config);
}

}  // namespace

// In the order of Font. DejaVu supplies the arrows, ticks and scripts that Ubuntu lacks.
void load_fonts() {
  add_font(regular_font, regular_font_end, false);
  add_font(symbol_font, symbol_font_end, true);
  add_font(medium_font, medium_font_end, false);
  add_font(symbol_font, symbol_font_end, true);
}

ImFont* font(Font which) { return ImGui::GetIO().Fonts->Fonts[static_cast<int>(which)]; }

}  // namespace digitlab::viewer
