// As compilers-main.c, for C++: virtual calls, templates, lambdas and the library's inlined code.
#include <algorithm>
#include <cstdio>
#include <map>
#include <memory>
#include <vector>

namespace shapes
{
struct Shape {
	virtual ~Shape() = default;
	virtual unsigned area(unsigned scale) const = 0;
};

struct Square : Shape {
	unsigned side;
	explicit Square(unsigned side) : side(side)
	{
	}
	unsigned area(unsigned scale) const override
	{
		return side * side * scale;
	}
};

struct Stairs : Shape {
	std::vector<unsigned> steps;
	explicit Stairs(unsigned count) : steps(count, 2)
	{
	}
	unsigned area(unsigned scale) const override
	{
		unsigned sum = 0;
		for (unsigned step : steps)
			sum = sum * 3 + step * scale;
		return sum;
	}
};

// It has a part that runs only if something throws.
struct Tally {
	std::map<unsigned, unsigned> counts;
	__attribute__((noinline)) Tally()
	{
		counts[0] = counts[1] = 1;
	}
	void add(unsigned value)
	{
		counts[value % 13]++;
	}
};

template <unsigned DEPTH> unsigned fold(unsigned value)
{
	if constexpr (DEPTH == 0)
		return value;
	else
		return value & 1 ? fold<DEPTH - 1>(value * 3 + 1) : fold<DEPTH - 1>(value / 2);
}
} // namespace shapes

namespace
{
__attribute__((noinline)) unsigned median(std::vector<unsigned> values)
{
	std::sort(values.begin(), values.end(), [](unsigned a, unsigned b) { return a > b; });
	return values[values.size() / 2];
}
} // namespace

int main()
{
	using namespace shapes;
	std::vector<std::unique_ptr<Shape>> all;
	for (unsigned i = 0; i < 20; i++)
		if (i % 5)
			all.push_back(std::make_unique<Square>(i));
		else
			all.push_back(std::make_unique<Stairs>(i + 3));

	unsigned sum = 1;
	Tally tally;
	for (unsigned turn = 0; turn < 6; turn++) {
		std::vector<unsigned> areas;
		for (const auto &shape : all) {
			areas.push_back(fold<3>(shape->area(sum % 9 + 1)));
			tally.add(areas.back());
		}
		sum += median(areas) + tally.counts[turn];
	}
	std::printf("%u\n", sum);
}
