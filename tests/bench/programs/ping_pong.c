/* ping_pong COUNT: two processes on one CPU send a byte to and fro that often. */
#include <sched.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	cpu_set_t cpus;
	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	int there[2], back[2];
	if (argc != 2 || sched_setaffinity(0, sizeof(cpus), &cpus) || pipe(there) || pipe(back))
		return 1;
	const pid_t child = fork();
	if (child < 0)
		return 1;
	prctl(PR_SET_NAME, child ? "ping" : "pong");
	char byte = 0;
	for (long i = strtol(argv[1], NULL, 10); i > 0; i--)
		if (child ? write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1
			  : read(there[0], &byte, 1) != 1 || write(back[1], &byte, 1) != 1)
			return 1;
	return child && wait(NULL) < 0;
}
