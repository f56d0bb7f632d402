#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/exchange/draft.hpp"
#include "host/model/model_metadata.hpp"

// What a model is beside its layers and values. Our exports carry it along as text; for other
// programs' files it is made up.

namespace digitlab {

// The provenance key of a model from another program. Its value says which format it came in.
inline constexpr const char* kImportedKey = "imported";

// An export is made to be handed on, so this names no path on the user's machine.
Metadata exported_description(const Model& model);

// The input of the model that an export describes.
ModelInput described_input(const Model& described);

// Finishes a draft of one of our exports. Its layers may have been edited since: they win.
Model own_model(Draft draft, const Model& described);

// Finishes any other draft. `classes` are used if there is one for each output.
Model foreign_model(Draft draft, std::optional<OutputFunction> output,
                    std::vector<std::string> classes, std::string origin);

}  // namespace digitlab
