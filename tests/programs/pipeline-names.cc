// Two overloads, and a name with brackets and commas among its template arguments.
static volatile unsigned long sink;

void inner(long turns)
{
	while (turns--)
		sink = sink * 3 + 1;
}

namespace
{
template <class Signature> struct Call {
	void operator()(long turns)
	{
		inner(turns);
	}
};
} // namespace

void work(int)
{
	Call<int(int, int)>()(100);
}

void work(double)
{
	inner(100);
}

int main()
{
	work(1);
	work(1.0);
}
