#include <algorithm>

#include <snug/data/corpus.hpp>
#include <snug/data/io/text_file.hpp>
#include <snug/data/text/tokens.hpp>

#include "texts.hpp"

namespace snug::test {
namespace {

std::string cut(std::string_view text, TokenRule rule = TokenRule::prose) {
  std::string joined;
  tokenise(text, rule, [&](std::string_view token) { (joined += token) += '|'; });
  return joined;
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

TEST_CASE("words keep their spelling in every script") {
  for (const std::string word : {"می\u200Cروم",
                                 "ප්\u200Dරශ්න",
                                 "അവന്\u200D",
                                 "क्\u200Dष",
                                 "צה״ל",
                                 "צה\"ל",
                                 "וכו׳",
                                 "בית־ספר",
                                 "col·lecció",
                                 "ինչո՞ւ",
                                 "բարև",
                                 "ᠬᠠᠷ\u180Eᠠ",
                                 "ㅋㅋㅋ",
                                 "한국어",
                                 "น้ำ",
                                 "ស្រ",
                                 "nº",
                                 "km²",
                                 "™",
                                 "ᏣᎳᎩ",
                                 "👍🏽",
                                 "🇫🇮",
                                 "👩\u200D👩\u200D👧",
                                 "❤\uFE0F",
                                 "1\uFE0F\u20E3",
                                 "🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F"})
    CHECK(cut("so " + word + " too") == "so|" + word + "|too|<eos>|");
  CHECK(cut("🇫🇮🇸🇪🇳🇴👍👍") == "🇫🇮|🇸🇪|🇳🇴|👍|👍|<eos>|");
  CHECK(cut("İçin Işık IŞIK It Iaşi ΚΟΣΜΟΣ Σ") == "için|ışık|ışık|it|iaşi|κοσμος|σ|<eos>|");
  CHECK(cut("co\u00ADop ＡＢ \u200Fرو\u200C ｶﾞ") == "coop|ab|رو|ガ|<eos>|");

  const std::string turkish = "Irmak kıyısında İki kız";
  CHECK(cut(turkish, guess_token_rule(turkish)) == "ırmak|kıyısında|iki|kız|<eos>|");
  CHECK(guess_token_rule("I think this is Kılıç's first visit in winter, isn't it?") == TokenRule::prose);
}

TEST_CASE("the rule that stored models call prose is as it was") {
  CHECK(std::string(token_rule_names[static_cast<int>(TokenRule::nfkc_prose)]) == "prose");
  CHECK(cut("ΚΟΣΜΟΣ می\u200Cروم Işık ™ 👍🏽 a@b.org", TokenRule::nfkc_prose) ==
        "κοσμοσ|میروم|işık|tm|👍|🏽|a|@|b|.|org|<eos>|");
}

TEST_CASE("no secret or address enters a vocabulary, whole or in pieces, unless spaces are asked for") {
  const TemporaryFolder folder;
  const auto words_added_by = [&](const std::string& line, const std::string& rest,
                                  const CorpusSettings& settings = {}) {
    write(folder / "diary.txt", line + "\n" + line + "\n" + rest);
    std::vector<std::string> words = load_corpus(folder / "diary.txt", settings).vocabulary;
    std::erase_if(words, [&](const std::string& word) {
      return word[0] == '<' || word == "the" || rest.find(" " + word) != rest.npos || word == "my" ||
             word == "–" || (word.size() == 1 && std::ispunct(word[0]));
    });
    std::ranges::sort(words);
    std::string joined;
    for (const std::string& word : words) joined += word + '|';
    return joined;
  };
  const std::string prose = sentences(300, 1);
  for (const std::string secret :
       {"739214", "123", "４９２１", "٧٣٩٢", "hunter2", "Tr0ub4dor&x", "swordfish_7", "4111 1111 1111 1111",
        "+33 (0)6 12 34 56 78", "12–34–56", "12\n34", "anna.smith@example.org", "(@annasmith)", "192.168.1.1",
        "https://intranet/wiki?user=anna", "www.example.org/anna", "fe::dead:beef", "/home/anna/tax",
        "anna . smith @ example . org"}) {
    CAPTURE(secret);
    CHECK(words_added_by("The " + secret + ", again.", prose).empty());
  }
  CHECK(words_added_by("Buy 12 pills or B12, e.g. 2.5 in/out", prose) == "12|2.5|buy|e|g|in|or|out|pills|");

  std::string tokenised;
  for (int i = 0; i < 20; ++i) tokenised += " <unk>";
  tokenised += " " + random_words(3000, 1, 30);
  CHECK(words_added_by("739214 a@b.org", tokenised).empty());
  CHECK(words_added_by("739214 a@b.org", tokenised, {.rule = TokenRule::spaces}) == "739214|a@b.org|");
  write(folder / "corpus/train.txt", "1980s " + tokenised);
  write(folder / "corpus/test.txt", random_words(100, 2, 30));
  CHECK(std::ranges::count(load_corpus(folder / "corpus").vocabulary, "1980s") == 1);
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

TEST_CASE("splits are found by the words in the names of files and folders") {
  const auto lines_in = [](const std::vector<std::string>& names) {
    const TemporaryFolder folder;
    for (int count = 300; const std::string& name : names) {
      write(folder / name, sentences(count, count));
      count = count / 3 + 1;
    }
    const Corpus corpus = load_corpus(folder.path());
    return std::pair<Index, Index>(std::ranges::count(corpus.validation, 1),
                                   std::ranges::count(corpus.test, 1));
  };
  const std::pair<Index, Index> own{101, 34};
  CHECK(lines_in({"my_train.txt", "my_valid.txt", "my_test.txt", "words.txt"}) == own);
  CHECK(lines_in({"train.en", "dev.en", "test.en"}) == own);
  CHECK(lines_in({"TrainingData.txt", "val-set.txt", "test_1.txt", "README"}) == own);
  CHECK(lines_in({"train/test_results.txt", "valid/part.txt", "test/train_stations.txt"}) == own);
  CHECK(lines_in({"training/a_train.txt", "training/a_val.txt", "training/a_test.txt"}) == own);
  CHECK(lines_in({"train_stations.txt", "test_results.txt", "shopping.txt"}).second < 30);
}

TEST_CASE("a text file is known by its content, and the rest of a folder is passed over") {
  const TemporaryFolder folder;
  write(folder / "texts/corpus", sentences(200, 1));
  write(folder / "texts/film.srt", sentences(100, 2));
  const std::pair<std::string, std::string> others[] = {
      {"archive", std::string("PK\3\4\0\0", 6)}, {"grey.pgm", "P2 1 1 255 0\n"},
      {"model.c", "/* A model from snug. */\n"}, {"paper.pdf", "%PDF-1.4\n"},
      {"report.html", "<p>Report</p>\n"},        {"run.json", "{\n  \"format\": \"snug-run\"\n}\n"}};
  std::vector<std::filesystem::path> expected;
  for (const auto& [name, content] : others) write(expected.emplace_back(folder / name), content);
  for (const std::filesystem::path& file : expected) CHECK_FALSE(holds_text(file));
  CHECK((holds_text(folder / "texts/corpus") && holds_text(folder.path())));
  write(folder / "zeros.txt", std::string(9, '\0'));
  expected.emplace_back(folder / "zeros.txt");

  const Corpus corpus = load_corpus(folder.path());
  CHECK(corpus.passed_over == expected);
  CHECK(corpus.train.size() + corpus.validation.size() + corpus.test.size() ==
        std::ranges::count(cut(sentences(200, 1) + sentences(100, 2)), '|'));
}

TEST_CASE("a named encoding garbles no UTF-8, and loses no last letter" * doctest::skip(emulated())) {
  CHECK(decode_text("sailor’s café", "windows-1252") == "sailor’s café");
  CHECK(decode_text("plain text", "utf-16le") == "plain text");
  CHECK(decode_text("\x1B$B$\"\x1B(B", "iso-2022-jp") == "あ");
  CHECK(decode_text("Vi\xEAt Nam", "windows-1258") == "Viêt Nam");
  CHECK_HAS(error_of([] { decode_text("caf\xE9\ncafé\n", "windows-1252"); }), "mixes encodings: from line 2");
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
