/* Preloaded into a server that has no option for it, this keeps the server on 127.0.0.1. */
#include <netinet/in.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind_to_loopback(int fd, const struct sockaddr *address, socklen_t size) __asm__("bind");

int bind_to_loopback(int fd, const struct sockaddr *address, socklen_t size)
{
	union {
		struct sockaddr_storage any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	} copy = { 0 };
	memcpy(&copy, address, size < sizeof(copy) ? size : sizeof(copy));
	if (address->sa_family == AF_INET)
		copy.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	else if (address->sa_family == AF_INET6)
		memcpy(&copy.v6.sin6_addr, "\0\0\0\0\0\0\0\0\0\0\xff\xff\x7f\0\0\1", 16);
	return syscall(SYS_bind, fd, &copy, size);
}
