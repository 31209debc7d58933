#include "cmd/pd-symbolize/kernel/kernel_state.h"

#include <stdio.h>
#include <unistd.h>

#include "cmd/pd-symbolize/kernel/kallsyms.h"
#include "common/io/files.h"

/* Enough to get past the first per-CPU symbols, which are at 0 for everyone. */
#define FIRST_LINES_SIZE 1024

/* Whether addresses are shown depends on two sysctls, a capability, the user namespace and any
 * security module. The first lines of the list are the kernel's own verdict on all of those. */
static bool add_first_lines(const char *root, struct buffer *out)
{
	AUTO_FREE char *path = xasprintf("%s/proc/kallsyms", root);
	struct stat status;
	const int fd = open_regular_file(path, &status);
	if (fd < 0)
		return false;
	AUTO_BUFFER text = { 0 };
	const ssize_t got = read(fd, buffer_room(&text, FIRST_LINES_SIZE), FIRST_LINES_SIZE);
	close(fd);
	text.size = got > 0 ? got : 0;
	buffer_add(out, text.bytes, text.size);
	AUTO(kallsyms) *list = kallsyms_new();
	kallsyms_parse(list, &text, false);
	return kallsyms_is_usable(list);
}

char *kernel_boot_state(const char *root)
{
	AUTO_BUFFER state = { 0 };
	AUTO_FREE char *path = xasprintf("%s/proc/sys/kernel/random/boot_id", root);
	if (!read_regular_file(path, &state) || !state.size || !add_first_lines(root, &state))
		return NULL;
	return xstrdup(buffer_text(&state));
}

/* The line is "NAME SIZE USE_COUNT USERS STATE ADDRESS", in which the third and fourth do not
 * matter. Another build may be loaded at the same address, but its folder is then a new inode. */
static bool add_module(const char *root, const char *line, struct buffer *out)
{
	char name[64], size[24], state[16], address[24];
	if (sscanf(line, "%63s %23s %*s %*s %15s %23s", name, size, state, address) != 4 ||
	    strcmp(state, "Live") != 0)
		return false;
	AUTO_FREE char *folder = xasprintf("%s/sys/module/%s", root, name);
	struct stat status;
	if (stat(folder, &status))
		return false;
	buffer_printf(out, "%s %s %s %ju\n", name, size, address, (uintmax_t)status.st_ino);
	return true;
}

char *kernel_modules_state(const char *root)
{
	AUTO_BUFFER text = { 0 };
	AUTO_BUFFER state = { 0 };
	AUTO_FREE char *path = xasprintf("%s/proc/modules", root);
	if (!read_regular_file(path, &text))
		return NULL;
	char *rest = buffer_text(&text);
	for (const char *line; (line = strsep(&rest, "\n"));) {
		if (*line && !add_module(root, line, &state))
			return NULL;
	}
	return xstrdup(buffer_text(&state));
}
