// `snug predict` for models of sound or sensors.
#pragma once

#include <snug/apps/commands/picture_predictions.hpp>

namespace snug {

/// A file's answer is the mean over its windows, and a file of several also gets a timeline. A live stream is
/// WAV for sound, or a line of readings for each sample, and gets an answer for each window. `encoding` is
/// that of CSV files.
void predict_recordings(const Model& model, const PictureRequest& request, const std::string& encoding);

}  // namespace snug
