// Instantiates much of the standard library, for the variety of its inlined code.
#include <algorithm>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <sstream>
#include <unordered_map>
#include <vector>
#ifdef WITH_REGEX
#include <regex>
#endif

namespace
{
struct Word {
	std::string text;
	int count;
};
} // namespace

namespace census
{
static std::vector<Word> rank(const std::unordered_map<std::string, int> &counts)
{
	std::vector<Word> words;
	for (const auto &entry : counts)
		words.push_back({ entry.first, entry.second });
	std::stable_sort(words.begin(), words.end(),
			 [](const Word &a, const Word &b) { return a.count > b.count; });
	return words;
}

void print(const std::vector<Word> &words, const std::function<bool(const Word &)> &wanted)
{
	std::map<size_t, std::shared_ptr<std::ostringstream>> by_length;
	for (const Word &word : words) {
		auto &line = by_length[word.text.size()];
		if (!line)
			line = std::make_shared<std::ostringstream>();
		if (wanted(word))
			*line << word.text << ' ';
	}
	for (const auto &entry : by_length)
		std::cout << entry.second->str() << '\n';
}
} // namespace census

int main(int argc, char **argv)
{
	std::unordered_map<std::string, int> counts;
	for (std::string text; std::cin >> text;)
		counts[text]++;
	std::string pattern = argc > 1 ? argv[1] : "";
	census::print(census::rank(counts), [&](const Word &word) {
#ifdef WITH_REGEX
		return std::regex_search(word.text, std::regex(pattern));
#else
		return word.text.find(pattern) != std::string::npos;
#endif
	});
}
