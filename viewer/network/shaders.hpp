#pragma once

// GLSL for the network's picture. No vertex has a position in a buffer: each is worked out from its
// number and its instance's.

namespace digitlab::viewer::shaders {

// Finds each block's largest magnitude, which its colours are scaled by, without the host seeing a
// value: every point covers a run of 64, and all land on one texel that keeps their maximum.
inline constexpr int kRangeRun = 64;
inline constexpr const char* kRangeVertex = R"(
uniform samplerBuffer values;
uniform ivec2 slice;  // offset, count
uniform float target;
flat out float largest;

void main() {
  float found = 0.0;
  int first = gl_VertexID * 64;
  for (int i = first; i < min(first + 64, slice.y); ++i) {
    found = max(found, abs(texelFetch(values, slice.x + i).r));
  }
  largest = found;
  gl_Position = vec4(target, 0.0, 0.0, 1.0);
}
)";
inline constexpr const char* kRangeFragment = R"(
flat in float largest;
out vec4 color;

void main() { color = vec4(largest); }
)";

inline constexpr const char* kCommon = R"(
uniform samplerBuffer values;
uniform sampler2D ranges;
uniform sampler2D colors;
uniform vec3 camera;  // offset, zoom
uniform vec2 view_size;
uniform float gain;
uniform bool backward;

float inverse_range(int range) { return 1.0 / max(texelFetch(ranges, ivec2(range, 0), 0).r, 1e-20); }
vec3 signed_color(float value) {
  return texelFetch(colors, ivec2(clamp(value, -1.0, 1.0) * gain * 255.0 + 255.5, 0), 0).rgb;
}
// Gradients are nowhere zero, so the small ones are dimmed to let the large stand out.
float emphasized(float value) { return backward ? value * sqrt(abs(value)) : value; }
vec2 project(vec2 point) { return point * camera.z + camera.xy; }
vec4 clip(vec2 point) { return vec4((point / view_size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0); }
)";

// An instance is one channel of a block: a feature map, or a neuron's disc.
inline constexpr const char* kTileVertex = R"(
uniform vec2 origin;
uniform vec2 tile;
uniform vec2 pitch;
uniform int columns;
uniform int range;
flat out int channel;
flat out float scale;
out vec2 within;

void main() {
  channel = gl_InstanceID;
  scale = inverse_range(range);
  within = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  vec2 place = vec2(channel % columns, channel / columns);
  gl_Position = clip(project(origin + place * pitch + within * tile));
}
)";
inline constexpr const char* kMapFragment = R"(
uniform ivec3 shape;  // width, height, channels
uniform int offset;
flat in int channel;
flat in float scale;
in vec2 within;
out vec4 color;

void main() {
  ivec2 cell = min(ivec2(within * vec2(shape.xy)), shape.xy - 1);
  int index = (cell.y * shape.x + cell.x) * shape.z + channel;
  color = vec4(signed_color(emphasized(texelFetch(values, offset + index).r * scale)), 1.0);
}
)";
inline constexpr const char* kDiscFragment = R"(
uniform vec2 tile;
uniform int offset;
uniform ivec3 shape;
uniform float temperature;  // 0, except for the logits
uniform vec3 rim;
flat in int channel;
flat in float scale;
in vec2 within;
out vec4 color;

// Only the differences between logits mean anything, so each is lit by its odds against the best.
// One that is switched off is exactly 0, and takes no part.
float odds(float logit) {
  if (logit == 0.0) return 0.0;
  float best = logit;
  for (int i = 0; i < shape.z; ++i) {
    float other = texelFetch(values, offset + i).r;
    if (other != 0.0) best = max(best, other);
  }
  return 0.75 * exp((logit - best) / temperature);
}

void main() {
  float raw = texelFetch(values, offset + channel).r;
  float value = temperature > 0.0 ? odds(raw) : emphasized(raw * scale);
  float inside = (0.5 - length(within - 0.5)) * tile.x * camera.z;
  vec3 lit = signed_color(value);
  color = vec4(mix(max(rim, lit), lit, clamp(inside - 1.0, 0.0, 1.0)), clamp(inside, 0.0, 1.0));
}
)";

// An instance is a connection, as a ribbon along an S-curve. It is as bright as the signal that it
// carries, and collapses when that is too faint to see.
inline constexpr int kCurveSegments = 16;
inline constexpr const char* kCurveVertex = R"(
layout(location = 0) in vec4 ends;
layout(location = 1) in ivec4 neurons;  // the value and range of its source, then of its target
layout(location = 2) in float strength;
uniform float unit;
flat out vec4 tint;
flat out float half_width;
out float across;

void main() {
  float signal = strength * texelFetch(values, neurons.x).r * inverse_range(neurons.y);
  float heard = neurons.z < 0 ? 2.2 : texelFetch(values, neurons.z).r * inverse_range(neurons.w);
  float weight = min(abs(signal * heard), 1.0);
  tint = vec4(signed_color(signal < 0.0 ? -0.62 : 0.68), 0.06 + 0.74 * weight);
  half_width = (0.4 + 0.6 * weight) * unit;

  vec2 from = project(ends.xy);
  vec2 span = project(ends.zw) - from;
  float t = float(gl_VertexID >> 1) / 16.0;
  vec2 point = from + span * vec2(t * (1.5 + t * (t - 1.5)), t * t * (3.0 - 2.0 * t));
  vec2 along = normalize(span * vec2(1.5 + 3.0 * t * (t - 1.0), 6.0 * t * (1.0 - t)));
  across = (float(gl_VertexID & 1) * 2.0 - 1.0) * (half_width + 0.5);
  gl_Position = weight < 0.08 ? vec4(2.0, 2.0, 0.0, 1.0)
                              : clip(point + vec2(-along.y, along.x) * across);
}
)";
inline constexpr const char* kCurveFragment = R"(
flat in vec4 tint;
flat in float half_width;
in float across;
out vec4 color;

void main() { color = vec4(tint.rgb, tint.a * clamp(half_width + 0.5 - abs(across), 0.0, 1.0)); }
)";

}  // namespace digitlab::viewer::shaders
