/* Makes system calls for a quarter of a second: in a thread, after main has gone, or with
 * IN_HANDLER in a signal handler. */
#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

__attribute__((noinline)) void *work(void *unused);

void *work(void *unused)
{
	while (clock() < CLOCKS_PER_SEC / 4)
		for (int i = 0; i < 1000; i++)
			getppid();
	return unused;
}

#ifdef IN_HANDLER
static volatile sig_atomic_t done;

static void handler(int number)
{
	done = work(NULL) ? 0 : number;
}

int main(void)
{
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handler }, NULL);
	raise(SIGUSR1);
	return !done;
}
#else
int main(void)
{
	pthread_t thread;
	if (pthread_create(&thread, NULL, work, NULL))
		return 1;
	pthread_exit(NULL);
}
#endif
