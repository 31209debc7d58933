// templates SECONDS: two threads parse, evaluate and index random expressions, each for that much
// CPU time. Parser combinators and the standard containers give deep, heavily inlined stacks.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <string>
#include <thread>
#include <unordered_map>
#include <variant>
#include <vector>

namespace syntax
{

struct Node;
using Tree = std::unique_ptr<Node>;

template <class Operation> struct Binary {
	Tree left, right;
};

using Sum = Binary<std::plus<uint64_t>>;
using Product = Binary<std::multiplies<uint64_t>>;

struct Node {
	std::variant<uint64_t, std::string, Sum, Product> value;
};

template <class Value> Tree make(Value &&value)
{
	return std::make_unique<Node>(Node{ std::forward<Value>(value) });
}

struct Input {
	std::string::const_iterator at, end;

	bool take(char wanted)
	{
		bool found = at != end && *at == wanted;
		at += found;
		return found;
	}
};

template <char Low, char High, class Convert> struct Token {
	static Tree parse(Input &in)
	{
		auto start = in.at;
		in.at = std::find_if(start, in.end, [](char c) { return c < Low || c > High; });
		return in.at == start ? nullptr : make(Convert()(std::string(start, in.at)));
	}
};

template <class... Choices> struct Either {
	static Tree parse(Input &in)
	{
		Tree tree;
		(void)((tree = Choices::parse(in)) || ...);
		return tree;
	}
};

template <class Inner> struct Bracketed {
	static Tree parse(Input &in)
	{
		if (!in.take('('))
			return nullptr;
		Tree tree = Inner::parse(in);
		return in.take(')') ? std::move(tree) : nullptr;
	}
};

template <class Operand, char Sign, class Result> struct Chain {
	static Tree parse(Input &in)
	{
		Tree tree = Operand::parse(in);
		while (in.take(Sign))
			tree = make(Result{ std::move(tree), Operand::parse(in) });
		return tree;
	}
};

struct ToNumber {
	uint64_t operator()(const std::string &text) const
	{
		return std::accumulate(
			text.begin(), text.end(), uint64_t(0),
			[](uint64_t sum, char digit) { return sum * 10 + (digit - '0'); });
	}
};

struct ToName {
	std::string operator()(std::string text) const
	{
		return text;
	}
};

struct Expression;
using Atom = Either<Token<'0', '9', ToNumber>, Token<'a', 'z', ToName>, Bracketed<Expression>>;
struct Expression : Chain<Chain<Atom, '*', Product>, '+', Sum> {
};

} // namespace syntax

template <class Variables> struct Evaluator {
	Variables variables;

	uint64_t operator()(const syntax::Tree &tree)
	{
		return std::visit(*this, tree->value);
	}

	uint64_t operator()(uint64_t number)
	{
		return number;
	}

	uint64_t operator()(const std::string &name)
	{
		return ++variables[name];
	}

	template <class Operation> uint64_t operator()(const syntax::Binary<Operation> &binary)
	{
		return Operation()((*this)(binary.left), (*this)(binary.right));
	}
};

template <int Depth, class Random> void write_expression(std::string &text, Random &random)
{
	auto pick = [&](int low, int high) {
		return std::uniform_int_distribution<int>(low, high)(random);
	};
	if constexpr (Depth > 0) {
		if (pick(0, 3)) {
			text += '(';
			write_expression<Depth - 1>(text, random);
			text += pick(0, 1) ? '+' : '*';
			write_expression<Depth - 1>(text, random);
			text += ')';
			return;
		}
	}
	if (pick(0, 1))
		text += std::to_string(pick(1, 99999));
	else
		std::generate_n(std::back_inserter(text), 2, [&] { return pick('a', 'z'); });
}

template <class Value> uint64_t digest(std::vector<Value> &values)
{
	std::sort(values.begin(), values.end());
	std::map<uint64_t, std::vector<Value>> groups;
	for (const Value &value : values)
		groups[value.first % 251].push_back(value);
	std::stable_sort(values.begin(), values.end(),
			 [](const Value &a, const Value &b) { return a.second < b.second; });
	return groups.size() + values.front().first;
}

static double thread_seconds()
{
	timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

template <class Variables, class Random> uint64_t work(double seconds)
{
	Random random(1);
	Evaluator<Variables> evaluate;
	uint64_t result = 0;
	while (thread_seconds() < seconds) {
		std::vector<std::pair<uint64_t, std::string>> values;
		for (int i = 0; i < 2000; i++) {
			std::string text;
			write_expression<5>(text, random);
			syntax::Input in{ text.begin(), text.end() };
			uint64_t value = evaluate(syntax::Expression::parse(in));
			values.emplace_back(value, std::move(text));
		}
		result += digest(values);
	}
	return result;
}

int main(int argc, char **argv)
{
	double seconds = argc > 1 ? std::strtod(argv[1], nullptr) : 1;
	uint64_t ordered = 0, hashed = 0;
	std::thread first(
		[&] { ordered = work<std::map<std::string, uint64_t>, std::mt19937>(seconds); });
	std::thread second([&] {
		hashed = work<std::unordered_map<std::string, uint64_t>, std::minstd_rand>(seconds);
	});
	first.join();
	second.join();
	std::printf("%llu\n", static_cast<unsigned long long>(ordered ^ hashed));
}
