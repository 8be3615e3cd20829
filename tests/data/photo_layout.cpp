// Layouts of photo folders. No picture is decoded here, so empty files do.
#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <sstream>

#include <snug/data/layout/photo_layout.hpp>

#include "support.hpp"

namespace snug::test {
namespace {

using Texts = std::map<std::string, std::string>;

/// A folder of `files`, which are apart by spaces and have "~" for a space, and of `texts` by their names.
struct Layout : TemporaryFolder {
  explicit Layout(const std::string& files, Texts texts = {}) {
    std::istringstream names(files);
    for (std::string name; names >> name;) {
      std::ranges::replace(name, '~', ' ');
      texts.emplace(name, "");
    }
    for (const auto& [name, text] : texts) {
      const std::filesystem::path file = *this / name;
      create_directories(file.parent_path());
      if (file.has_filename()) std::ofstream(file) << text;
    }
  }

  /// Such as "cat: 1 2v | dog: 3t": each class with its pictures' stems, marked for validation and test.
  std::string classes(const std::string& encoding = "") const {
    const PhotoLayout layout = find_photos(path(), encoding);
    std::string text;
    for (int label = 0; label < std::ssize(layout.classes); ++label) {
      text += (label > 0 ? " | " : "") + layout.classes[label] + ":";
      for (const PhotoFile& file : layout.files) {
        if (file.label == label)
          text += " " + file.path.stem().string() + std::array{"", "v", "t"}[file.part];
      }
    }
    return text;
  }

  std::string warnings() const {
    std::string text;
    for (const std::string& sentence : find_photos(path()).warnings) text += sentence + "\n";
    return text;
  }

  std::string error() const {
    return error_of([&] { find_photos(path()); });
  }
};

/// Two classes in each of two folders.
std::string two_splits(const std::string& first, const std::string& second) {
  return first + "/cat/1.jpg " + first + "/dog/2.jpg " + second + "/cat/3.jpg " + second + "/dog/4.jpg ";
}

constexpr const char* three_pictures = "images/1.jpg images/2.png images/3.jpg";

}  // namespace

TEST_CASE("splits are known under their usual names") {
  const std::pair<const char*, const char*> names[] = {
      {"training_set", "test_set"},
      {"seg_train/seg_train", "seg_test/seg_test"},
      {"train/train", "test/test"},
      {"Training", "Testing"},
      {"cars_train", "cars_test"},
      {"trainset", "testset"},
      {"train2017", "holdout"},
      {"archive/data/train/images", "archive/data/test/images"},
      {"images", "test"},
      {"learn", "test"},
      {"trainval", "test"},
      {"Final_Training/Images", "Final_Test/Images"},
      {"train", "test_from_the_field"},
      {".", "test"}};
  for (const auto& [training, test] : names) {
    const Layout layout(two_splits(training, test));
    const std::string name = training;
    CHECK_MESSAGE(layout.classes() + layout.warnings() == "cat: 1 3t | dog: 2 4t", name);
  }
  CHECK(Layout(two_splits("train", "eval")).classes() == "cat: 1 3v | dog: 2 4v");
  CHECK(Layout(two_splits("train", "eval") + "val/cat/5.jpg").classes() == "cat: 1 5v 3t | dog: 2 4t");
  CHECK(Layout(two_splits("train/train", "train/val") + "test/cat/5.jpg").classes() ==
        "cat: 1 3v 5t | dog: 2 4v");
}

TEST_CASE("classes that sound like splits stay classes") {
  CHECK(Layout("train/1.jpg bus/2.jpg car/3.jpg").classes() == "bus: 2 | car: 3 | train: 1");
  CHECK(Layout("train/old/1.jpg train/new/2.jpg bus/3.jpg car/4.jpg").classes() ==
        "bus: 3 | car: 4 | train: 2 1");
  CHECK(Layout("test~tube/1.jpg train~station/2.jpg").classes() == "test tube: 1 | train station: 2");
  CHECK(Layout("test~tube/1.jpg train/2.jpg").classes() == "test tube: 1 | train: 2");
  CHECK(Layout("valid/1.jpg invalid/2.jpg").classes() == "invalid: 2 | valid: 1");
  CHECK(Layout("train/train/1.jpg train/bus/2.jpg test/train/3.jpg").classes() == "bus: 2 | train: 1 3t");
  CHECK(Layout("train/1.jpg bus/2.jpg test/train/3.jpg test/bus/4.jpg").classes() ==
        "bus: 2 4t | train: 1 3t");
  CHECK(Layout("photos/1.jpg drawings/2.jpg").classes() == "drawings: 2 | photos: 1");
}

TEST_CASE("a split's name never becomes a class") {
  for (const char* files :
       {"train/1.jpg test/2.jpg", "train/1.jpg", "training/1.jpg testing/2.jpg extra/3.jpg",
        "cars_train/1.jpg cars_test/2.jpg", "train/images/1.jpg train/labels/1.txt valid/images/2.jpg"})
    CHECK_HAS(Layout(files).error(), "is a split and not a class");
  const Layout beside("cat/1.jpg dog/2.jpg test/3.jpg");
  CHECK(beside.classes() == "cat: 1 | dog: 2");
  CHECK(beside.warnings() == "Passed over 1 picture outside any class folder: test/3.jpg.\n");
  CHECK_HAS(Layout("images/1.jpg").error(), "loose pictures");
  CHECK_HAS(Layout(two_splits("a/train", "a/test") + two_splits("b/train", "b/val")).error(),
            "several data sets");
  CHECK(Layout(two_splits("a/train", "a/test") + "docs/chart.png").classes() == "cat: 1 3t | dog: 2 4t");
}

TEST_CASE("a folder to score may have one class, or only a test split") {
  CHECK(Layout("cat/1.jpg cat/2024/2.jpg").classes() == "cat: 1 2");
  CHECK(Layout("test/cat/1.jpg test/dog/2.jpg").classes() == "cat: 1t | dog: 2t");
  CHECK(Layout("train/cat/1.jpg train/dog/2.jpg test/cat/a/3.jpg test/cat/b/4.jpg").classes() ==
        "cat: 1 3t 4t | dog: 2");
}

TEST_CASE("all that is passed over is named, and a clean folder is calm") {
  CHECK(Layout("cat/1.jpg dog/2.jpg dog/Thumbs.db LICENSE.txt README.md .git/a.png").warnings().empty());
  CHECK_HAS(Layout(two_splits("lernen", "probe")).warnings(), "train/CLASS and test/CLASS): cat, dog.");
  const Layout layout(two_splits("train", "train_augmented") +
                      "train/New~folder/ train/cat/notes.txt test/unknown/5.jpg pred/6.jpg 7.jpg");
  CHECK(layout.classes() == "cat: 1 | dog: 2");
  CHECK(layout.warnings() ==
        "Passed over 1 file other than pictures: train/cat/notes.txt.\n"
        "Passed over 2 folders beside the splits: pred (1 picture), train_augmented (2 pictures).\n"
        "Passed over 1 folder without pictures: train/New folder.\n"
        "Passed over 1 picture outside any class folder: 7.jpg.\n"
        "Passed over 1 picture whose split has only the class 'unknown', which training lacks: "
        "test/unknown/5.jpg.\n");
}

TEST_CASE("snug's own run folders and exports are neither classes nor files") {
  const Layout layout("cat/1.jpg dog/2.jpg runs/fit-1/chart.png out/chart.png firmware/example.jpg",
                      {{"runs/fit-1/run.json", R"({"format": "snug-run"})"},
                       {"out/run.json", R"({"format": "snug-run"})"},
                       {"dog/run.json", R"({"format": "another tool's"})"},
                       {"firmware/model.h", "/* A model from snug. */"}});
  CHECK(layout.classes() == "cat: 1 | dog: 2");
  CHECK_HAS(layout.warnings(), "2 folders that snug wrote: firmware, out.");
  CHECK(visible_files(layout.path()).size() == 3);
}

TEST_CASE("a table of labels is read in its usual forms") {
  for (const char* table : {
           "file,label\n1.jpg,cat\n2.png,dog\n3.jpg,cat\n",
           "1.jpg,cat\n2.png,dog\n3.jpg,cat",
           "1,cat\n2,dog\n3,cat\n",
           "id,breed\n1,cat\n2,dog\n3,cat\n",
           "\xEF\xBB\xBF\"Label\";\"File Name\"\r\n\"cat \";\"1.JPG\"\r\n;\r\ndog;2.png\r\ncat;3.jpg\r\n",
           "images/1.jpg\tcat\n./images/2.png\tdog\nC:\\data\\images\\3.jpg\tcat\n",
           "1.jpg cat\n2.png   dog\n/content/old/3.jpg cat\n",
           "Our pets\n\nDatei;Tier\n1.jpg;cat\n2.png;dog\n3.jpg;cat\n",
           ",id,width,class_id,class_name\n1,3,9,0,cat\n2,1,8,0,cat\n3,2,7,1,dog\n",
           "filename, cat, dog\n1.jpg, 1, 0\n2.png, 0, 1\n3.jpg, 1, 0\n1.jpg, 1, 0\n",
       }) {
    const Layout layout(three_pictures, {{"labels.csv", table}});
    CHECK_MESSAGE(layout.classes() + layout.warnings() == "cat: 1 3 | dog: 2", std::string(table));
  }
  CHECK(Layout(three_pictures, {{"labels.csv", "id,label\n1,3\n2,1\n3,3\n"}}).classes() == "1: 2 | 3: 1 3");
  CHECK(Layout(three_pictures, {{"meta/a.csv", "1.jpg,\"tench, a fish\"\n2.png,hot dog\n3.jpg,dog"}})
            .classes() == "dog: 3 | hot dog: 2 | tench, a fish: 1");
  const Layout untidy(three_pictures, {{"labels.csv", "9,7\n1,7.0\n2,7\n"}});
  CHECK(untidy.classes() == "7: 1 2");
  CHECK_HAS(untidy.warnings(), "1 row of labels.csv without a picture: 9.");
  CHECK(Layout(three_pictures, {{"a.csv", "id,cat,dog\n1,1,0\n2,0,1\n3,1,0\nTotal,2,1"}}).classes() ==
        "cat: 1 3 | dog: 2");
  const Layout western(three_pictures, {{"labels.csv", "1.jpg,caf\xE9\n"}});
  CHECK_HAS(western.error(), "labels.csv: line 1, column 10 is not UTF-8");
  if (emulated()) return;  // a static program finds no converters there
  CHECK(western.classes("windows-1252") == "café: 1");
}

TEST_CASE("a table gives splits by a column or by its name") {
  for (const char* table :
       {"file,split,label\n1,train,cat\n2,val,dog\n3,test,cat", "TRAIN,1,cat\nVALIDATION,2,dog\nTEST,3,cat"})
    CHECK(Layout(three_pictures, {{"labels.csv", table}}).classes() == "cat: 1 3t | dog: 2v");
  CHECK(Layout(three_pictures, {{"a.csv", "path,label,is_valid\n1,0,False\n2,1,True"}}).classes() ==
        "0: 1 | 1: 2v");
  CHECK(Layout(three_pictures, {{"train.txt", "1.jpg 0\n2.png 1"}, {"test.txt", "3.jpg 0"}}).classes() ==
        "0: 1 3t | 1: 2");
  CHECK(
      Layout("cat/1.jpg dog/1.jpg", {{"a.csv", "path,label,split\ncat/1.jpg,cat,train\ndog/1.jpg,dog,test"}})
          .classes() == "cat: 1 | dog: 1t");

  // As Kaggle has it: the same ids in both folders, and made-up labels for the test pictures.
  const Layout kaggle("train/1.jpg train/2.jpg test/1.jpg test/3.jpg",
                      {{"train.csv", "id,label\n1,cat\n2,dog\n3,dog"},
                       {"test.csv", "id\n1\n3"},
                       {"sample_submission.csv", "id,label\n1,cat\n3,cat"}});
  CHECK(kaggle.classes() == "cat: 1 | dog: 2");
  CHECK_HAS(kaggle.warnings(), "2 pictures outside any class folder: test/1.jpg, test/3.jpg.");
  CHECK_HAS(kaggle.warnings(), "1 row of train.csv without a picture: 3.");
}

TEST_CASE("the layouts of Roboflow, Edge Impulse, Tiny ImageNet and GTSRB are read") {
  CHECK(Layout("train/1.jpg train/2.jpg train/3.jpg valid/1.jpg",
               {{"train/_classes.csv",
                 "filename, Unlabeled, box, label\n1.jpg, 0, 1, 0\n2.jpg, 0, 0, 1\n3.jpg, 1, 0, 0"},
                {"valid/_classes.csv", "filename, label\n1.jpg, 1"}})
            .classes() == "box: 1 | label: 2 1v");
  CHECK(Layout("training/1.jpg training/2.jpg testing/3.jpg", {{"info.labels", R"({"version": 1, "files": [
      {"path": "training/1.jpg", "category": "training", "label": {"type": "label", "label": "cat"}, "boundingBoxes": []},
      {"path": "training/2.jpg", "category": "split", "label": {"type": "unlabeled"}},
      {"path": "testing/3.jpg", "category": "testing", "label": {"type": "label", "label": "dog"}}]})"}})
            .classes() == "cat: 1 | dog: 3t");
  CHECK(Layout("train/n1/images/1.JPEG train/n2/images/2.JPEG val/images/3.JPEG test/images/4.JPEG",
               {{"val/val_annotations.txt", "3.JPEG\tn2\t0\t32\t44\t62\n"}})
            .classes() == "n1: 1 | n2: 2 3v");
  const std::string header = "Filename;Width;Roi.X1;ClassId\n";
  CHECK(Layout("Final_Training/Images/00000/1.ppm Final_Training/Images/00007/1.ppm Final_Test/Images/1.ppm",
               {{"Final_Training/Images/00000/GT-00000.csv", header + "1.ppm;30;5;0"},
                {"Final_Training/Images/00007/GT-00007.csv", header + "1.ppm;30;5;7"},
                {"Final_Test/Images/GT-final_test.csv", header + "1.ppm;30;5;7"}})
            .classes() == "00000: 1 | 00007: 1 1t");
}

TEST_CASE("folders stay classes unless a table of labels cuts across them") {
  const std::string files = "a/1.jpg a/2.jpg b/3.jpg b/4.jpg", as_folders = "a: 1 2 | b: 3 4";
  CHECK(Layout(files, {{"labels.csv", "1,cat\n2,dog\n3,cat\n4,dog"}}).classes() == "cat: 1 3 | dog: 2 4");
  CHECK(Layout(files, {{"a/labels.csv", "1,cat\n2,dog"}, {"b/labels.csv", "3,cat\n4,dog"}}).classes() ==
        "cat: 1 3 | dog: 2 4");
  CHECK(Layout(files, {{"labels.csv", "1,x\n2,x\n3,y\n4,y"}}).classes() == as_folders);
  CHECK(Layout(files, {{"a/labels.csv", "1,w\n2,x"}, {"b/labels.csv", "3,y\n4,z"}}).classes() == as_folders);
  CHECK(Layout(files, {{"credits.csv", "file,owner\n1,Ann\n2,Bo\n3,Ann\n4,Bo"}}).classes() == as_folders);
  const Layout differing(files, {{"labels.csv", "1,a\n2,b\n3,b\n4,b"}});
  CHECK(differing.classes() == "a: 1 | b: 3 4");
  CHECK_HAS(differing.warnings(), "whose folder and row give different classes: a/2.jpg.");
}

TEST_CASE("doubtful rows are named, and never guessed") {
  const Layout layout(
      "1.jpg 2.jpg 3.jpg 4.jpg 5.jpg 6.jpg 7.jpg 8.jpg 9.jpg 9.png 10.jpg",
      {{"labels.csv",
        "id,label,split\n1,cat\n2,dog\n3,cat "
        "dog\n4,cat|fox\n5,cat\n5,dog\n6,\n7,cat,spare\n9,cat\n11,cat\n10,cat,train\n10,cat,test"}});
  CHECK(layout.classes() == "cat: 1 | dog: 2");
  CHECK(layout.warnings() ==
        "Passed over 1 picture in a split that is not training, validation or test: 7.jpg.\n"
        "Passed over 1 picture whose row gives no label: 6.jpg.\n"
        "Passed over 2 pictures whose rows contradict each other: 10.jpg, 5.jpg.\n"
        "Passed over 2 pictures with several labels: 3.jpg, 4.jpg.\n"
        "Passed over 3 pictures without a row in the table of labels: 8.jpg, 9.jpg, 9.png.\n"
        "Passed over 1 row of labels.csv whose name fits several pictures: 9.\n"
        "Passed over 1 row of labels.csv without a picture: 11.\n");
}

TEST_CASE("a table that gives no classes is refused with the cause") {
  const auto error = [](const char* name, const char* text) {
    return Layout(three_pictures, {{name, text}}).error();
  };
  CHECK_HAS(error("_annotations.csv", "filename,class,xmin,ymin,xmax,ymax\n1.jpg,cat,1,2,3,4"),
            "boxes for detection");
  CHECK_HAS(error("info.labels", R"({"files": [{"path": "1.jpg", "boundingBoxes": [{"label": "cat"}]}]})"),
            "boxes for detection");
  CHECK_HAS(error("info.labels", "{"), "info.labels: it is not in Edge Impulse's format");
  CHECK_HAS(error("a.csv", "file,colour,size\n1.jpg,red,big\n2.png,red,small"),
            "columns 'colour', 'size' could hold");
  CHECK_HAS(error("a.csv", "1.jpg,1,2,3,4,cat"), "could hold the labels");
  CHECK_HAS(error("a.csv", "1.jpg,train\n2.png,test"), "no column of labels");
  CHECK_HAS(error("a.csv", "file,label\n1.jpg,0.31\n2.png,1.7\n3.jpg,2.25"), "measurements");
  CHECK_HAS(error("a.csv", "file,label\n1.jpg,\"cat\n2.png,dog\n"), "closing quote");
  CHECK_HAS(error("_classes.csv", "filename,cat,dog\n1.jpg,1,1"),
            "1 picture with several labels: images/1.jpg");
  CHECK_HAS(error("labels.csv", "file,label\nother.jpg,cat"), "without a picture: other.jpg");
}

}  // namespace snug::test
