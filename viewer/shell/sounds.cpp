#include "viewer/shell/sounds.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include <AL/al.h>
#include <AL/alc.h>

namespace digitlab::viewer {
namespace {

constexpr int kSampleRate = 44100;

std::vector<float> pitches(Sound sound) {
  switch (sound) {
    case Sound::sure: return {659.3f, 880.0f};
    case Sound::unsure: return {392.0f, 370.0f};
    case Sound::clear: return {293.7f};
    case Sound::done: return {523.3f, 659.3f, 784.0f};
  }
  return {};
}

// Soft bell notes, each starting while the last dies away.
std::vector<std::int16_t> synthesize(Sound sound) {
  constexpr int kSpacing = kSampleRate * 8 / 100;
  constexpr int kLength = kSampleRate * 3 / 10;
  const std::vector<float> notes = pitches(sound);
  std::vector<std::int16_t> samples((notes.size() - 1) * kSpacing + kLength);
  for (std::size_t note = 0; note < notes.size(); ++note) {
    for (int i = 0; i < kLength; ++i) {
      const float time = static_cast<float>(i) / kSampleRate;
      const float envelope = std::min(time / 0.005f, 1.0f) * std::exp(-20.0f * time);
      const float wave = std::sin(2.0f * std::numbers::pi_v<float> * notes[note] * time);
      samples[note * kSpacing + i] += static_cast<std::int16_t>(6000.0f * envelope * wave);
    }
  }
  return samples;
}

}  // namespace

class Sounds::Speaker {
 public:
  Speaker() : device_(alcOpenDevice(nullptr)) {
    if (device_) context_ = alcCreateContext(device_, nullptr);
    if (!context_) return;
    alcMakeContextCurrent(context_);
    alGenBuffers(1, &buffer_);
    alGenSources(1, &source_);
  }
  Speaker(const Speaker&) = delete;
  Speaker& operator=(const Speaker&) = delete;
  ~Speaker() {
    if (context_) {
      alDeleteSources(1, &source_);
      alDeleteBuffers(1, &buffer_);
      alcMakeContextCurrent(nullptr);
      alcDestroyContext(context_);
    }
    if (device_) alcCloseDevice(device_);
  }

  void play(const std::vector<std::int16_t>& samples) const {
    if (!context_) return;
    alSourceStop(source_);
    alSourcei(source_, AL_BUFFER, 0);  // a buffer cannot be refilled while a source holds it
    alBufferData(buffer_, AL_FORMAT_MONO16, samples.data(),
                 static_cast<ALsizei>(samples.size() * sizeof(std::int16_t)), kSampleRate);
    alSourcei(source_, AL_BUFFER, static_cast<ALint>(buffer_));
    alSourcePlay(source_);
  }

 private:
  ALCdevice* device_;
  ALCcontext* context_ = nullptr;
  ALuint buffer_ = 0;
  ALuint source_ = 0;
};

Sounds::Sounds() = default;
Sounds::~Sounds() = default;

void Sounds::play(Sound sound) {
  if (!speaker_) speaker_ = std::make_unique<Speaker>();
  speaker_->play(synthesize(sound));
}

}  // namespace digitlab::viewer
