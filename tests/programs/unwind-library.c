/* A library that puts two frames between its caller and a callback. */
int call_back(int (*callback)(int), int argument);

__attribute__((noinline)) static int relay(int (*callback)(int), int argument)
{
	return callback(argument) + argument;
}

int call_back(int (*callback)(int), int argument)
{
	return relay(callback, argument + 1) + argument;
}
