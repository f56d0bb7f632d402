#pragma once

#include "host/insight/dissection.hpp"
#include "viewer/network/layout.hpp"

// The words and marks that go over a network's picture. The camera leads to the window.

namespace digitlab::viewer {

// Each block's name and size, in a row above the picture.
void draw_headings(Rect row, const Layout& layout, const Camera& camera);

// Arrows between the blocks, the classes' names, and crosses on what is switched off.
void draw_marks(const Dissection& dissection, const Layout& layout, const Camera& camera);

// The edge of the sample's ink, over the input's gradient.
void draw_ink_outline(const Samples& sample, const TileGrid& input, const Camera& camera);

// Rings a neuron, and frames what it sees of the block before it and of the input.
void draw_focus(const Network& network, Neuron neuron, const Layout& layout, const Camera& camera,
                ImU32 color);

}  // namespace digitlab::viewer
