#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "host/ink/picture.hpp"

namespace digitlab {

// What is on a square canvas, with its history. Points and widths are in the canvas's own pixels,
// kSide to a side, whatever its size on the screen.
class Sketch {
 public:
  static constexpr int kSide = 448;

  enum class Tool { pen, eraser };

  // A stroke begins with a dot, and is one step of the history however far it is extended.
  void begin_stroke(Tool tool, PenPoint point, double width);
  void extend_stroke(PenPoint point);

  // Each starts a fresh sheet, in a step that can be undone.
  void clear();
  void set_picture(InkImage picture);
  void set_strokes(std::span<const Stroke> strokes);  // from any origin and unit
  // A picture, or a .jsonl file's first drawing.
  void load(const std::filesystem::path& file,
            PictureContent content = PictureContent::handwriting);

  bool can_undo() const { return done_ > 0; }
  bool can_redo() const { return done_ < marks_.size(); }
  void undo();
  void redo();

  bool is_blank() const { return ink_box(ink()).empty(); }

  // What there is to read. A picture that has not been drawn on keeps its own size, so that it
  // reads as its file does.
  const InkImage& ink() const;

  // A region of ink(), in the canvas's pixels.
  Region on_canvas(const Region& region) const;

  // The pen's strokes on this sheet, without their erased parts.
  std::vector<Stroke> strokes() const;

  // Where the pen or eraser last was, unless the sheet is fresh.
  std::optional<PenPoint> last_point() const;

  // The canvas as `side` pixels square. Calls that keep to one size paint only what is new.
  const InkImage& view(int side);

  // Grows with every change.
  int revision() const { return revision_; }

 private:
  struct Line {
    Tool tool = Tool::pen;
    Stroke points;
    double width = 0.0;
  };
  struct Mark {
    bool starts_sheet = false;
    std::shared_ptr<const InkImage> picture;
    std::vector<Line> lines;
  };

  static void paint_segment(InkImage& image, const Line& line, std::size_t end);
  std::span<const Mark> sheet() const;
  InkImage painted(int side) const;
  void push(Mark mark);
  void repaint();
  void paint_newest_segment();

  std::vector<Mark> marks_;
  std::size_t done_ = 0;  // the marks after these have been undone
  InkImage ink_{kSide, kSide};
  InkImage view_;
  int revision_ = 0;
};

}  // namespace digitlab
