#include <algorithm>
#include <fstream>

#include <snug/data/corpus.hpp>
#include <snug/data/text_file.hpp>
#include <snug/data/tokens.hpp>

#include "support.hpp"

namespace snug::test {
namespace {

std::string cut(std::string_view text, TokenRule rule = TokenRule::prose) {
  std::string joined;
  tokenise(text, rule, [&](std::string_view token) { (joined += token) += '|'; });
  return joined;
}

void write(const std::string& path, const std::string& text) {
  std::filesystem::create_directories(std::filesystem::path(path).parent_path());
  std::ofstream(path, std::ios::binary) << text;
}

std::string replaced(const std::string& text, const std::string& line_end) {
  std::string result;
  for (const char c : text) result += c == '\n' ? line_end : std::string(1, c);
  return result;
}

}  // namespace

TEST_CASE("prose is cut into lower-case words, numbers and marks") {
  CHECK(cut("“Don’t,” said Zoë — it's 3.5 km (well-known), 'ok'?") ==
        "\"|don't|,|\"|said|zoë|—|it's|3.5|km|(|well-known|)|,|'|ok|'|?|<eos>|");
  CHECK(cut("CAFE\u0301 ﬁn\u00A0Straße") == "café|fin|straße|<eos>|");
  CHECK(cut("Привет, МИР! नमस्ते दुनिया 你好，AI。") == "привет|,|мир|!|नमस्ते|दुनिया|你|好|,|ai|。|<eos>|");
  CHECK(cut("a <eos> b") == "a|<|eos|>|b|<eos>|");
}

TEST_CASE("a line ends with an end token unless an editor wrapped it") {
  const std::string half = "this line is long enough to have been wrapped by an editor";
  const std::string text = cut(half + "\nand goes on\n\n\n" + half + "\n\nshort\n" + half);
  CHECK_HAS(text, "editor|and|goes|on|<eos>|this|");
  CHECK_HAS(text, "editor|<eos>|short|<eos>|this|");
  CHECK(text.ends_with("editor|<eos>|"));
}

TEST_CASE("tokenised corpora are recognised, and keep their tokens") {
  std::string tokenised;
  for (int i = 0; i < 20; ++i) tokenised += " The U.S. does n't , N @-@ times . Ok , so , far , good . \n";
  CHECK(guess_token_rule(tokenised) == TokenRule::spaces);
  CHECK(guess_token_rule(sentences(50, 1)) == TokenRule::prose);
  CHECK(cut(" The <unk> n't \n\n$ N", TokenRule::spaces) == "The|<unk>|n't|<eos>|<eos>|$|N|<eos>|");
}

TEST_CASE("byte-order marks and line ends change no token, and the splits share no text") {
  const TemporaryFolder folder;
  const std::string text = sentences(400, 1) + "Onlyonce onlytwice onlytwice.\n";
  write(folder / "plain.txt", text);
  const Corpus corpus = load_corpus(folder / "plain.txt");
  for (const std::string& variant :
       {"\xEF\xBB\xBF" + replaced(text, "\r\n"), replaced(text, "\r"), text.substr(0, text.size() - 1)}) {
    write(folder / "other.txt", variant);
    const Corpus other = load_corpus(folder / "other.txt");
    CHECK(
        (other.vocabulary == corpus.vocabulary && other.train == corpus.train && other.test == corpus.test));
  }
  const std::string all = cut(text);
  CHECK(std::ssize(corpus.train) + std::ssize(corpus.validation) + std::ssize(corpus.test) ==
        std::ranges::count(all, '|'));
  CHECK(corpus.train.size() / corpus.test.size() >= 17);
  CHECK(std::ranges::count(corpus.vocabulary, "onlytwice") == 0);  // it stands in the test split alone
  CHECK(load_corpus(folder / "plain.txt", {.words = 12}).vocabulary ==
        std::vector(corpus.vocabulary.begin(), corpus.vocabulary.begin() + 12));
}

TEST_CASE("named splits are used as they are, and other folders are read whole") {
  const TemporaryFolder folder;
  write(folder / "wiki/wiki.train.tokens", sentences(300, 1));
  write(folder / "wiki/wiki.valid.tokens", sentences(10, 2));
  write(folder / "wiki/wiki.test.tokens", sentences(20, 3));
  write(folder / "wiki/README.txt", "about");
  const Corpus named = load_corpus(folder / "wiki");
  const auto lines = [](const std::vector<int>& part) { return std::ranges::count(part, 1); };
  CHECK((lines(named.train) == 300 && lines(named.validation) == 10 && lines(named.test) == 20 &&
         named.passed_over.size() == 1));

  write(folder / "notes/a.TXT", sentences(200, 1));
  write(folder / "notes/deep/train.md", sentences(100, 2));
  write(folder / "notes/.hidden.txt", "\xFF");
  write(folder / "notes/photo.jpg", "\xFF");
  const Corpus notes = load_corpus(folder / "notes");
  CHECK(lines(notes.train) + lines(notes.validation) + lines(notes.test) == 300);
  CHECK(notes.passed_over.size() == 1);
}

TEST_CASE("other encodings are read when named, and located when not") {
  CHECK_HAS(error_of([] { decode_text("ok\r\nZoë caf\xE9", ""); }),
            "line 2, column 8 is not UTF-8 (byte 0xE9); name the encoding, such as --encoding");
  const std::string wide("\xFF\xFEh\0\xE9\0", 6);
  CHECK_HAS(error_of([&] { decode_text(wide, ""); }), "--encoding utf-16");
  CHECK_HAS(error_of([] { decode_text("a", "klingon"); }), "'klingon' is unknown");
  if (emulated()) return;  // a static program finds no converters there
  CHECK(decode_text("caf\xE9 \x93", "windows-1252") == "café “");
  CHECK(decode_text(wide, "utf-16") == "hé");
  CHECK_HAS(error_of([] { decode_text("a\nb\xE9", "ascii"); }), "line 2, column 2 is not ascii");
}

TEST_CASE("an empty, tiny, monotonous or binary corpus is refused with the cause") {
  const TemporaryFolder folder;
  const auto error = [&](const std::string& text) {
    write(folder / "a.txt", text);
    return error_of([&] { load_corpus(folder / "a.txt"); });
  };
  CHECK_HAS(error(" \n\n"), "a.txt: the text is empty");
  CHECK_HAS(error("Too few words."), "it has 5 tokens");
  CHECK_HAS(error(replaced(std::string(900, '\n'), "yes no\n")), "only 2 different words");
  CHECK_HAS(error(std::string("PK\3\4\0\0", 6)), "binary");
  CHECK_HAS(error_of([&] { load_corpus(folder / "absent.txt"); }), "No such file");
}

}  // namespace snug::test
