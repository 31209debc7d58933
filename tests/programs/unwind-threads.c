/* A thread that makes system calls for a quarter of a second, after main has gone. */
#include <pthread.h>
#include <time.h>
#include <unistd.h>

static void *work(void *unused)
{
	while (clock() < CLOCKS_PER_SEC / 4)
		for (int i = 0; i < 1000; i++)
			getppid();
	return unused;
}

int main(void)
{
	pthread_t thread;
	if (pthread_create(&thread, NULL, work, NULL))
		return 1;
	pthread_exit(NULL);
}
