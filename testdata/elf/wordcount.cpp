// Prints the most frequent words of its input. Most of its code is inlined from the standard library.
#include <algorithm>
#include <cctype>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

namespace words {

using Counts = std::map<std::string, int>;
using Ranking = std::vector<std::pair<std::string, int>>;

Counts count(std::FILE* in) {
  Counts counts;
  std::string word;
  for (int c; (c = std::fgetc(in)) != EOF;) {
    if (std::isalpha(c)) {
      word += static_cast<char>(std::tolower(c));
    } else if (!word.empty()) {
      ++counts[word];
      word.clear();
    }
  }
  return counts;
}

Ranking rank(const Counts& counts, std::size_t limit) {
  Ranking ranking(counts.begin(), counts.end());
  std::stable_sort(ranking.begin(), ranking.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  ranking.resize(std::min(limit, ranking.size()));
  return ranking;
}

}  // namespace words

int main() {
  for (const auto& [word, n] : words::rank(words::count(stdin), 10)) {
    std::printf("%7d %s\n", n, word.c_str());
  }
}
