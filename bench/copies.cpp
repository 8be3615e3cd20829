// snug_copies FOLDER...
// For each folder of photos: the time to find copies beside the time to decode, on one thread, and the share
// of the pictures that end in a group with others.
#include <cstdio>
#include <map>

#include <snug/data/copies/photo_groups.hpp>
#include <snug/data/picture_file.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/tensor/stopwatch.hpp>
#include <snug/tensor/threads.hpp>

using namespace snug;

int main(int argc, char** argv) try {
  set_threads(1);
  std::printf("pictures  decoding, us  copies, us  ratio  joined  folder\n");
  for (const char* folder : std::span(argv, argc).subspan(1)) {
    const PhotoLayout layout = find_photos(folder);
    std::vector<Photo> photos;
    double decoding = 0, finding = 0;
    for (const PhotoFile& file : layout.files) {
      const Stopwatch clock;
      const auto [picture, fingerprint] = decode_and_identify(read_file(file.path), 32);
      const Picture input = fit_picture(picture, {{32, 32, 3}, {Frame::squash}});
      const double decoded = clock.seconds();
      photos.push_back({.file = file, .thumbnail = Thumbnail(picture), .fingerprint = fingerprint});
      decoding += decoded;
      finding += clock.seconds() - decoded;
    }
    const Stopwatch clock;
    const Groups groups = PhotoGroups(photos, static_cast<int>(layout.classes.size())).all();
    finding += clock.seconds();

    std::map<int, int> sizes;
    for (const int group : groups) ++sizes[group];
    const auto joined =
        static_cast<double>(std::ranges::count_if(groups, [&](int group) { return sizes[group] > 1; }));
    const auto count = static_cast<double>(photos.size());
    std::printf("%8.0f  %12.1f  %10.1f  %5.2f  %5.2f%%  %s\n", count, 1e6 * decoding / count,
                1e6 * finding / count, finding / decoding, 100 * joined / count, folder);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
