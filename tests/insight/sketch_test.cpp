#include "host/ink/sketch.hpp"

#include <gtest/gtest.h>

namespace digitlab {
namespace {

using Tool = Sketch::Tool;

void stroke(Sketch& sketch, Tool tool, const Stroke& points, double width = 20) {
  sketch.begin_stroke(tool, points.front(), width);
  for (const PenPoint point : points) sketch.extend_stroke(point);
}

TEST(Sketch, UndoAndRedoWalkThroughEveryState) {
  Sketch sketch;
  std::vector<InkImage> states{sketch.ink()};
  stroke(sketch, Tool::pen, {{50, 50}, {300, 80}, {200, 400}});
  states.push_back(sketch.ink());
  stroke(sketch, Tool::eraser, {{170, 0}, {170, 120}});
  states.push_back(sketch.ink());
  sketch.clear();
  states.push_back(sketch.ink());
  EXPECT_TRUE(sketch.is_blank());
  EXPECT_NE(states[1], states[2]);

  for (int state = 2; state >= 0; --state) {
    sketch.undo();
    EXPECT_EQ(sketch.ink(), states[state]);
  }
  EXPECT_FALSE(sketch.can_undo());
  for (int state = 1; state <= 3; ++state) {
    sketch.redo();
    EXPECT_EQ(sketch.ink(), states[state]);
  }
  sketch.undo();
  stroke(sketch, Tool::pen, {{10, 10}});
  EXPECT_FALSE(sketch.can_redo());
}

TEST(Sketch, AViewPaintedBitByBitIsTheViewPaintedAtOnce) {
  Sketch watched;
  Sketch unwatched;
  watched.view(700);
  for (Sketch* sketch : {&watched, &unwatched}) {
    stroke(*sketch, Tool::pen, {{-30, 50}, {300, 80}, {200, 900}});
    stroke(*sketch, Tool::eraser, {{170, 0}, {170, 120}});
  }
  EXPECT_EQ(watched.view(700), unwatched.view(700));
  EXPECT_EQ(watched.view(700).at(300 * 700 / Sketch::kSide, 80 * 700 / Sketch::kSide), 255);
}

TEST(Sketch, StrokesLoseWhatWasErased) {
  Sketch sketch;
  const Stroke line{{50, 200}, {400, 200}};
  stroke(sketch, Tool::pen, line);
  EXPECT_EQ(sketch.strokes(), std::vector<Stroke>{line});

  stroke(sketch, Tool::eraser, {{220, 100}, {220, 300}}, 60);
  const std::vector<Stroke> parts = sketch.strokes();
  ASSERT_EQ(parts.size(), 2U);
  EXPECT_NEAR(parts[0].back().x, 190, 4);
  EXPECT_NEAR(parts[1].front().x, 250, 4);
  sketch.clear();
  EXPECT_TRUE(sketch.strokes().empty());
}

TEST(Sketch, APictureKeepsItsSizeUntilItIsDrawnOn) {
  Sketch sketch;
  stroke(sketch, Tool::pen, {{50, 50}});
  const InkImage drawing = sketch.ink();
  InkImage wide(896, 224);
  draw_line(wide, {100, 100}, {800, 100}, 30);
  sketch.set_picture(InkImage(28, 28));
  sketch.set_picture(wide);
  EXPECT_EQ(sketch.ink(), wide);
  const Region whole = sketch.on_canvas(region_of(wide.box()));
  EXPECT_EQ(std::vector({whole.x, whole.y, whole.width, whole.height}),
            std::vector({0.0, 168.0, 448.0, 112.0}));

  stroke(sketch, Tool::pen, {{20, 20}});
  EXPECT_EQ(sketch.ink().width, Sketch::kSide);
  EXPECT_EQ(sketch.ink().at(224, 218), 255);
  sketch.undo();
  sketch.undo();
  EXPECT_EQ(sketch.ink(), drawing);
}

}  // namespace
}  // namespace digitlab
